"""A grammar as a weighted finite automaton, with few states, since a decoder's work grows with them."""

from itertools import count
from typing import NamedTuple

from sayagain.speech.grammar import Maybe, OneOf, Pattern, Phrase, Repeated, Seldom, Series

START, END = 0, 1
_SELDOM = 0.03
"""The weight of a rare alternative beside a usual one."""


class Arc(NamedTuple):
    source: int
    target: int
    chance: float
    phrase: Phrase | None
    """None where nothing is said."""


def arcs_of(pattern: Pattern) -> list[Arc]:
    """Return a pattern's arcs.

    A run of silent arcs is also there as one, since PocketSphinx follows only one.
    """
    arcs: list[Arc] = []
    silent: dict[tuple[int, int], float] = {}
    states = count(END + 1)

    def add(pattern: Pattern, source: int, target: int, chance: float) -> None:
        match pattern:
            case Phrase():
                arcs.append(Arc(source, target, chance, pattern))
            case Seldom(item):
                add(item, source, target, chance)
            case OneOf(items):
                weights = [_SELDOM if isinstance(item, Seldom) else 1.0 for item in items]
                total = sum(weights)
                for item, weight in zip(items, weights, strict=True):
                    add(item, source, target, chance * weight / total)
            case Series(items):
                for item in items[:-1]:
                    middle = next(states)
                    add(item, source, middle, chance)
                    source, chance = middle, 1.0
                add(items[-1], source, target, chance)
            case Maybe(item):
                silent[source, target] = chance / 2
                add(item, source, target, chance / 2)
            case Repeated(item):
                first, last = next(states), next(states)
                silent.update({(source, first): chance, (last, first): 0.5, (last, target): 0.5})
                add(item, first, last, 1.0)

    add(pattern, START, END, 1.0)
    for middle in range(next(states)):
        into = [(source, chance) for (source, target), chance in silent.items() if target == middle]
        out_of = [(target, chance) for (source, target), chance in silent.items() if source == middle]
        for source, before in into:
            for target, after in out_of:
                silent[source, target] = max(silent.get((source, target), 0.0), before * after)
    return arcs + [Arc(*ends, chance, None) for ends, chance in silent.items() if ends[0] != ends[1]]
