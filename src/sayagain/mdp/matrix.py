"""Young's model as the paper states it: an explicit process over all 6ⁿ states, with cf in view.

This is for study and for checking. The matrix grows about eightfold with each slot, so `solve` uses
`matrix_free` instead.
"""

import numpy as np
from scipy.sparse import csr_array

from sayagain.kernels import Array
from sayagain.mdp.explicit import Mdp
from sayagain.mdp.form import CLOSED, CLOSED_WRONG, UNKNOWN, VISIBLE_LEVELS, Form
from sayagain.mdp.moves import all_levels

BASE = CLOSED_WRONG + 1


def explicit_model(form: Form) -> tuple[Mdp, Array, Array]:
    """Write out a form's process, whose states are Σ level · 6^slot.

    Returns the process, each pair's key as the agent sees it, and each pair's place in `form.actions`.
    """
    levels = all_levels(len(form.slots), BASE)
    states, actions, widths, followers, probabilities = [], [], [], [], []
    for number, action in enumerate(form.actions):
        ready = True if action.other is None else levels[:, action.other] == UNKNOWN
        for level in range(CLOSED):
            if outcomes := form.outcomes(action, level):
                here = np.flatnonzero((levels[:, action.slot] == level) & ready).astype(np.int32)
                steps = [
                    (outcome.level - level) * BASE**action.slot
                    + outcome.other_level * BASE ** (action.other or 0)
                    for outcome in outcomes
                ]
                states.append(here)
                actions.append(np.full(len(here), number, dtype=np.int16))
                widths.append(np.full(len(here), len(outcomes), dtype=np.int32))
                followers.append((here[:, None] + np.array(steps, dtype=np.int32)).ravel())
                probabilities.append(np.tile([outcome.probability for outcome in outcomes], len(here)))
    order = np.argsort(np.concatenate(states), kind="stable")
    pair_state, pair_action = np.concatenate(states)[order], np.concatenate(actions)[order]
    row_starts = np.concatenate([[0], *widths]).cumsum().astype(np.int32)
    transition = csr_array(
        (np.concatenate(probabilities), np.concatenate(followers), row_starts),
        shape=(len(order), len(levels)),
    )[order]
    success = (levels == CLOSED).all(axis=1)
    final_reward = np.where(success, form.success, form.wrong) * (levels >= CLOSED).all(axis=1)
    takes_turn = np.array([action.act != "accept" for action in form.actions])[pair_action]
    mdp = Mdp(pair_state, transition, form.turn * takes_turn + transition @ final_reward, takes_turn, success)
    keys = np.minimum(levels, CLOSED) @ VISIBLE_LEVELS ** np.arange(len(form.slots))
    return mdp, keys[pair_state], pair_action
