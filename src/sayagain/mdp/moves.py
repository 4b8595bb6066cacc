"""Young's model as small arrays that kernels step through, in place of a matrix.

A *key* is what the agent sees: Σ level · 5^slot. Which closed slot is wrong changes nothing that
follows, so the 6ⁿ states merge exactly into 2 · 5ⁿ: state = 2 · key + *spoiled*, where spoiled says
that some closed slot is wrong. A *move* is an action at one level of its slot.
"""

from typing import NamedTuple, TypeVar

import numpy as np

from sayagain.kernels import Array, kernel
from sayagain.mdp.form import CLOSED, CLOSED_WRONG, UNKNOWN, VISIBLE_LEVELS, Form
from sayagain.sets import NONE

Index = TypeVar("Index", int, Array)


class Moves(NamedTuple):
    levels: Array
    """[key, slot]. The last key is the end of the dialog."""
    slot: Array
    """[action]"""
    other: Array
    """[action] The slot that must be unknown, or `NONE`."""
    reward: Array
    """[action]"""
    outcomes: Array
    """[action, level] How many there are; none where the action does not apply."""
    tries: Array
    """[action, level] How often it is taken in a row before the level changes; 1 if that is never."""
    probability: Array
    """[action, level, outcome], as are the next two."""
    step: Array
    """What is added to the state."""
    spoils: Array
    final_reward: Array
    """[spoiled]"""


def all_levels(slots: int, base: int = VISIBLE_LEVELS) -> Array:
    """Return each slot's level in every key."""
    return np.indices((base,) * slots, dtype=np.int8).reshape(slots, -1)[::-1].T.copy()


def moves_of(form: Form) -> Moves:
    """Tabulate a form's outcomes for every action at every level."""
    actions = form.actions
    most = max(len(form.outcomes(action, level)) for action in actions for level in range(VISIBLE_LEVELS))
    shape = len(actions), VISIBLE_LEVELS, most
    moves = Moves(
        levels=all_levels(len(form.slots)),
        slot=np.array([action.slot for action in actions]),
        other=np.array([NONE if action.other is None else action.other for action in actions]),
        reward=np.array([0.0 if action.act == "accept" else form.turn for action in actions], dtype=float),
        outcomes=np.zeros(shape[:2], dtype=np.int64),
        tries=np.ones(shape[:2]),
        probability=np.zeros(shape),
        step=np.zeros(shape, dtype=np.int64),
        spoils=np.zeros(shape, dtype=np.int64),
        final_reward=np.array([form.success, form.wrong], dtype=float),
    )
    for number, action in enumerate(actions):
        for level in range(VISIBLE_LEVELS):
            outcomes = form.outcomes(action, level)
            moves.outcomes[number, level] = len(outcomes)
            leaving = sum(outcome.probability for outcome in outcomes if outcome.level != level)
            moves.tries[number, level] = 1 / (leaving or 1)
            for place, outcome in enumerate(outcomes):
                key_step = (min(outcome.level, CLOSED) - level) * VISIBLE_LEVELS**action.slot
                key_step += outcome.other_level * VISIBLE_LEVELS ** (action.other or 0)
                moves.probability[number, level, place] = outcome.probability
                moves.step[number, level, place] = 2 * key_step
                moves.spoils[number, level, place] = outcome.level == CLOSED_WRONG
    return moves


def applies(moves: Moves, key: Index, action: Index) -> Array:
    """Tell whether an action can be taken in a key. Both may be numbers or arrays."""
    other = moves.other[action]
    has_outcomes = moves.outcomes[action, moves.levels[key, moves.slot[action]]] > 0
    return has_outcomes & ((other == NONE) | (moves.levels[key, other] == UNKNOWN))


@kernel
def follower(moves: Moves, state: Index, action: Index, level: Index, outcome: Index) -> Index:
    """Return the state after one outcome of a move. From Python it also takes arrays."""
    return (state + moves.step[action, level, outcome]) | moves.spoils[action, level, outcome]


def successors(moves: Moves, states: Array, actions: Array) -> tuple[Array, Array]:
    """Return the states that follow each state and action, a row for each, and their probabilities.

    Rows are padded with the state itself, at probability 0.
    """
    levels = moves.levels[states // 2, moves.slot[actions]]
    outcomes = np.arange(moves.probability.shape[-1])
    following = follower(moves, states[:, None], actions[:, None], levels[:, None], outcomes)
    return following, moves.probability[actions, levels]
