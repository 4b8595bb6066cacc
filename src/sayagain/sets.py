"""Small sets of slots, acts or positions, each held as an integer with a bit for each member."""

from collections.abc import Iterable, Iterator

from sayagain.kernels import Int64, kernel

NONE = -1
"""No value, slot or position."""
SlotSet = Int64


def set_of(members: Iterable[int]) -> int:
    return sum(1 << member for member in set(members))


def lowest(bits: int) -> int:
    """Find the lowest member of a set that is not empty."""
    return (bits & -bits).bit_length() - 1


@kernel
def members(bits: int) -> Iterator[int]:
    """List the members of a set, lowest first."""
    remaining = int(bits)
    while remaining:
        yield lowest(remaining)
        remaining &= remaining - 1


@kernel
def bit(member: int) -> SlotSet:
    """Make the set that has only this member."""
    return Int64(1) << Int64(member)


@kernel
def has(bits: SlotSet, member: int) -> bool:
    return (int(bits) >> int(member)) & 1 == 1


@kernel
def with_member(bits: SlotSet, member: int, belongs: bool) -> SlotSet:
    """Add a member to a set, or take it out if it does not belong."""
    return bits | bit(member) if belongs else bits & ~bit(member)


@kernel
def size_of(bits: SlotSet) -> int:
    count, remaining = 0, int(bits)
    while remaining:
        remaining &= remaining - 1
        count += 1
    return count


@kernel
def member(bits: SlotSet, rank: int) -> int:
    """Find the member that has `rank` others before it, or NONE."""
    for each in members(bits):
        if rank == 0:
            return each
        rank -= 1
    return NONE
