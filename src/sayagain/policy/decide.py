"""Choosing the next action, by table, by the scorer or by thresholds. It only reads the belief."""

import numpy as np

from sayagain.acts import ASK_OPEN
from sayagain.dialog.action import Action, fill_action
from sayagain.dialog.allowed import is_allowed
from sayagain.dialog.belief import Belief
from sayagain.dialog.views import flags_state, levels_state
from sayagain.kernels import Array, kernel, subroutine
from sayagain.models.tables import Model
from sayagain.policy.controller import LEVELS, Controller, NumberedStep
from sayagain.policy.features import describe
from sayagain.policy.focus import fill_at_focus, focus, open_question
from sayagain.policy.scorer import best_act, worth_scoring
from sayagain.policy.thresholds import by_thresholds
from sayagain.sets import NONE, member


@kernel
def decide(model: Model, controller: Controller, belief: Belief, activations: Array, action: Action) -> None:
    """Fill in the best allowed action."""
    if len(controller.states) and _by_table(model, controller, belief, action):
        return
    slot, penalty = focus(model, belief), controller.settings.penalty
    if len(controller.layers) == 0:
        act = by_thresholds(model, belief, controller.settings, controller.thresholds, slot)
    else:
        acts = worth_scoring(model, belief, slot, penalty)
        act = member(acts, 0)
        if acts & (acts - 1):
            describe(model, belief, slot, penalty, activations[0])
            act = best_act(controller.layers, activations, acts)
    fill_at_focus(model, belief, action, act, slot)


@kernel
def state_number(model: Model, belief: Belief, view: int) -> np.int64:
    return levels_state(model, belief) if view == LEVELS else flags_state(model, belief)


@kernel
def fill_from_step(model: Model, belief: Belief, action: Action, step: NumberedStep) -> bool:
    """Fill in an action from a table's step, and return whether it is allowed."""
    if not is_allowed(model, belief, step.act, step.slot, step.others):
        return False
    others = open_question(model, belief) if step.act == ASK_OPEN and step.others == 0 else step.others
    fill_action(model, belief, action, step.act, step.slot, others)
    return True


@subroutine
def _by_table(model: Model, controller: Controller, belief: Belief, action: Action) -> bool:
    row = _row_of(controller.states, state_number(model, belief, controller.settings.table_view))
    return row != NONE and fill_from_step(model, belief, action, controller.steps[row])


@kernel
def _row_of(states: Array, state: np.int64) -> int:
    low, high = 0, len(states)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if states[middle] < state else (low, middle)
    return low if low < len(states) and states[low] == state else NONE
