"""Counting the records that match what is held, exactly, with the index of `models.records`."""

from sayagain.dialog.belief import SAMPLE, Belief
from sayagain.dialog.offers import held_value
from sayagain.kernels import Int64, kernel, subroutine
from sayagain.models.tables import WORD, Holders, Model
from sayagain.sets import NONE, SlotSet, bit, members, size_of


@kernel
def holders_of_held(model: Model, belief: Belief, slot: int) -> Holders:
    index = model.record_index
    return index.holders[index.first_value[slot] + held_value(model, belief, slot)]


@kernel
def constraints(model: Model, belief: Belief) -> SlotSet:
    """Find the slots that hold a value other than "don't care"."""
    slots = belief.call.held
    for slot in members(belief.call.held):
        if held_value(model, belief, slot) == model.slots[slot].any_value:
            slots &= ~bit(slot)
    return slots


@kernel
def count_matches(model: Model, belief: Belief) -> None:
    """Bring the belief's count and sample up to date."""
    call = belief.call
    if call.matches_stale:
        call.matches = matching(model, belief, constraints(model, belief), SAMPLE)
        call.sampled, call.matches_stale = min(call.matches, SAMPLE), False


@subroutine
def matching(model: Model, belief: Belief, slots: SlotSet, kept: int) -> int:
    """Count the records that match on `slots`. The first `kept` of them go into the belief's sample."""
    rarest, fewest = NONE, len(model.records) + 1
    for slot in members(slots):
        if holders_of_held(model, belief, slot).number < fewest:
            rarest, fewest = slot, holders_of_held(model, belief, slot).number
    if rarest == NONE:
        for record in range(min(kept, len(model.records))):
            belief.call.sample[record] = record
        return len(model.records)
    holders = holders_of_held(model, belief, rarest)
    if holders.bit_row == NONE:
        return _along_list(model, belief, holders, slots & ~bit(rarest), kept)
    return _by_bits(model, belief, slots, kept)


@kernel
def _along_list(model: Model, belief: Belief, holders: Holders, others: SlotSet, kept: int) -> int:
    found = 0
    for position in range(holders.start, holders.start + holders.number):
        record, is_match = model.record_index.lists[position], True
        for slot in members(others):
            is_match &= model.records[record, slot] == held_value(model, belief, slot)
        if is_match and found < kept:
            belief.call.sample[found] = record
        found += is_match
    return found


@kernel
def _by_bits(model: Model, belief: Belief, slots: SlotSet, kept: int) -> int:
    found = 0
    for word in range(model.record_index.bits.shape[1]):
        matches = Int64(-1)
        for slot in members(slots):
            matches &= model.record_index.bits[holders_of_held(model, belief, slot).bit_row, word]
        for place in members(matches if found < kept else 0):
            if found < kept:
                belief.call.sample[found] = word * WORD + place
                found, matches = found + 1, matches & (matches - 1)
        found += size_of(matches)
    return found
