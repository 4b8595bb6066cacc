"""Listed values that share a name, such as two towns called Newton, and the details that tell them apart."""

from collections.abc import Iterator, Mapping, Sequence

from sayagain.inputs.listed import Value
from sayagain.language.meaning import Move
from sayagain.language.utterance import Utterance
from sayagain.slots.slot import Slot

MOST_NAMED = 4
"""A question about more namesakes than this does not read out their details."""


def offered_namesakes(slots: Mapping[str, Slot], move: Move) -> list[Value]:
    """Return the values that a move asks the caller to tell apart, or none if it is another move."""
    if len(move.offered) < 2:
        return []
    names = [str(parts[0]) for parts in move.offered]
    group = {each.value: each for each in slots[move.asks[0]].namesakes_of(names[0])}
    return [group[name] for name in names] if group.keys() >= {*names} else []


def namesakes_in_question(slots: Mapping[str, Slot], move: Move) -> Iterator[tuple[str, tuple[Value, ...]]]:
    """Yield each slot for which a detail alone would answer a move, with the values that it may be of."""
    put = {move.asks[0]: move.offered or move.options} if move.asks else {}
    for name, values in (put or {name: (value,) for name, value in move.reads.items()}).items():
        if len(groups := {slots[name].namesakes_of(value[0]) for value in values}) == 1 and all(groups):
            yield name, groups.pop()


def known_by_detail(namesakes: Sequence[Value]) -> list[Value]:
    """Give the values with their details as other ways to say them, in place of the name that they share."""
    return [
        each.model_copy(update={"synonyms": (each.detail, f"{each.detail} {each.name}")})
        for each in namesakes
    ]


def wants_the_other(said: Utterance) -> bool:
    """Tell whether a reply asks for "the other one" or "the other Newton", unlike "the other day"."""
    for start in range(len(said)):
        end = said.skip("the_other", start)
        if end > start and (said.pause_before(end) or not said.is_stray(end)):
            return said.pause_before(start) or said.role(start - 1) != "negation"
    return False
