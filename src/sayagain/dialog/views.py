"""The papers' states, as views of the belief: Young's levels, and Pietquin and Dutoit's flags."""

import numpy as np

from sayagain.dialog.belief import LIKELIEST, Belief
from sayagain.kernels import kernel
from sayagain.models.tables import Model
from sayagain.sets import has

UNKNOWN, LOW, MEDIUM, HIGH, CLOSED = range(5)
LEVEL_COUNT = 5
FLAG_UNKNOWN, FLAG_LOW, FLAG_HIGH = range(3)
FLAG_COUNT = 3
NOT_QUERIED, NO_MATCH, FEW_MATCHES, MANY_MATCHES, FIRST_TURN = range(5)
"""What `flags` knows of the call as a whole. The greeting is possible only at the first turn."""
MOST_SLOTS = 25
"""So that a state's number fits in 63 bits."""


@kernel
def level(model: Model, belief: Belief, slot: int, score: float) -> int:
    """Give Young's level for a slot. One with no score is medium, and an absent optional one is closed."""
    call = belief.call
    if not has(call.held, slot):
        return UNKNOWN if has(call.required, slot) else CLOSED
    if has(call.accepted | call.confirmed, slot):
        return CLOSED
    if has(call.disputed, slot) or score < model.channel.low_below:
        return LOW
    return HIGH if score >= model.channel.high_from else MEDIUM


@kernel
def _level_in_state(model: Model, belief: Belief, slot: int) -> int:
    """Give the level that a table goes by. It ignores the score if the agent holds the likeliest value."""
    score = np.nan if belief.call.holding == LIKELIEST else belief.slots[slot].score
    return level(model, belief, slot, score)


@kernel
def levels_state(model: Model, belief: Belief) -> np.int64:
    """Number a state as Σ level · 5^slot."""
    state = np.int64(0)
    for slot in range(len(model.slots) - 1, -1, -1):
        state = state * LEVEL_COUNT + _level_in_state(model, belief, slot)
    return state


@kernel
def flags_state(model: Model, belief: Belief) -> np.int64:
    """Number a state as Σ flag · 3^slot, plus 3^slots times what the last query found."""
    call = belief.call
    state = np.int64(FIRST_TURN if call.turns == 0 and not call.queried else NOT_QUERIED)
    if call.queried:
        many = call.matches > model.form.results and call.narrows_most >= 0
        state = np.int64(NO_MATCH if call.matches == 0 else MANY_MATCHES if many else FEW_MATCHES)
    for slot in range(len(model.slots) - 1, -1, -1):
        flag = FLAG_UNKNOWN
        if has(call.held, slot):
            flag = FLAG_HIGH if _level_in_state(model, belief, slot) >= HIGH else FLAG_LOW
        state = state * FLAG_COUNT + flag
    return state
