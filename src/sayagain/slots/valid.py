"""A slot's valid values as a small automaton over its parts, which is all that kernels know of a kind."""

from collections.abc import Hashable
from datetime import date
from typing import NamedTuple

import numpy as np

from sayagain.slots.slot import Slot

MOST_STATES = 128
"""At one position. A check digit with a ranged length takes 101: a sum for even lengths times one for odd
lengths, and a state for a number that has ended."""


class NoValidValue(ValueError):
    """The slot allows no value at all on that day."""


class ValidValues(NamedTuple):
    priors: list[np.ndarray]
    """For each position, the chance of each value: by the kind's weights, and 0 if no valid value has it."""
    transitions: list[np.ndarray] | None
    """For each position, an int32 array [state, value] of the state at the next position, or -1 for none.

    The first position has one state, every state leads to the end, and the end is state 0.
    It is None if every combination of values with a positive prior is valid.
    """


def valid_values(slot: Slot, today: date) -> ValidValues:
    """Work out the priors and the automaton from the slot's `weights` and `follow`."""
    weights = [slot.weights(part) for part in slot.parts]
    transitions = None
    if type(slot).follow is not Slot.follow:  # which saves a walk over a long list
        tables = _without_dead_ends(_explored(slot, today))
        if not len(tables[0]):
            raise NoValidValue(f"no {slot.type} is valid when today is {today}")
        used = [(table >= 0).any(axis=0) for table in tables]
        weights = [each * is_used for each, is_used in zip(weights, used, strict=True)]
        if any((table[:, is_used] < 0).any() for table, is_used in zip(tables, used, strict=True)):
            transitions = tables
    return ValidValues([each / each.sum() for each in weights], transitions)


def _explored(slot: Slot, today: date) -> list[np.ndarray]:
    """Number the states that can be reached at each position, and return the transitions between them."""
    tables, follow = [], slot.follow
    states: dict[Hashable, int] = {(): 0}
    for position, part in enumerate(slot.parts):
        if len(states) > MOST_STATES:
            raise ValueError(
                f"{type(slot).__name__}.follow gives {len(states)} states before part {position + 1}, and "
                f"the limit is {MOST_STATES}; keep in a state only what later parts depend on"
            )
        reached = [follow(state, position, piece, today) for state in states for piece in part.values]
        states = {}
        numbers = [-1 if state is None else states.setdefault(state, len(states)) for state in reached]
        tables.append(np.array(numbers, np.int32).reshape(-1, len(part.values)))
    return tables


def _without_dead_ends(tables: list[np.ndarray]) -> list[np.ndarray]:
    """Drop the states from which no value can be finished, and merge those with the same futures."""
    kept = []
    renumbered = [0] * (tables[-1].max(initial=-1) + 1)
    for table in reversed(tables):
        rows = np.array([*renumbered, -1], np.int32)[table].tolist()
        distinct: dict[tuple[int, ...], int] = {}
        renumbered = [distinct.setdefault(tuple(row), len(distinct)) if max(row) >= 0 else -1 for row in rows]
        kept.append(np.array(list(distinct), np.int32).reshape(-1, table.shape[1]))
    return kept[::-1]
