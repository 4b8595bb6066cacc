"""`decide`: the best allowed action, by thresholds, by table or by the scorer."""

from typing import NamedTuple

import numpy as np

from sayagain.acts import ASK_OPEN
from sayagain.dialog.action import Action, aim
from sayagain.dialog.allowed import is_allowed
from sayagain.dialog.belief import Belief
from sayagain.dialog.views import flags_state, levels_state
from sayagain.kernels import Array, Record, kernel, subroutine
from sayagain.models.tables import Model
from sayagain.policy.features import describe
from sayagain.policy.focus import aim_at_focus, focus, open_question
from sayagain.policy.scorer import Activity, best_act, worth_scoring
from sayagain.policy.thresholds import Habits, by_thresholds
from sayagain.sets import NONE, SlotSet, member

BELIEF, LEVELS, FLAGS = range(3)
STATES = ("belief", "levels", "flags")


class Choice(Record):
    """An action as `aim` takes it. An open question with no `others` is about the next few slots."""

    act: int
    slot: int
    others: SlotSet


class Outlook(Record):
    holding: int
    state: int
    """The view of the belief that the table goes by."""
    penalty: float


class Controller(NamedTuple):
    """A strategy as kernels read it."""

    outlook: Outlook
    habits: Habits
    thresholds: Array
    layers: Array
    states: Array
    """Rising."""
    choices: Array


@kernel
def decide(model: Model, controller: Controller, belief: Belief, activity: Activity, action: Action) -> None:
    belief.call.penalty = controller.outlook.penalty
    if len(controller.states) and _by_table(model, controller, belief, action):
        return
    slot = focus(model, belief)
    if len(controller.layers) == 0:
        act = by_thresholds(model, belief, controller.habits, controller.thresholds, slot)
    else:
        acts = worth_scoring(model, belief, slot)
        if acts & (acts - 1):
            describe(model, belief, slot, activity.units[0])
            act = best_act(controller.layers, activity, acts)
        else:
            act = member(SlotSet(acts), 0)
    aim_at_focus(model, belief, action, act, slot)


@kernel
def state_number(model: Model, belief: Belief, state: int) -> np.int64:
    return levels_state(model, belief) if state == LEVELS else flags_state(model, belief)


@kernel
def aim_choice(model: Model, belief: Belief, action: Action, choice: Choice) -> None:
    others = choice.others
    if choice.act == ASK_OPEN and others == 0:
        others = open_question(model, belief)
    aim(model, belief, action, choice.act, choice.slot, others)


@subroutine
def _by_table(model: Model, controller: Controller, belief: Belief, action: Action) -> bool:
    row = _row_of(controller.states, state_number(model, belief, controller.outlook.state))
    if row == NONE:
        return False
    choice = controller.choices[row]
    if not is_allowed(model, belief, choice.act, choice.slot, choice.others):
        return False
    aim_choice(model, belief, action, choice)
    return True


@kernel
def _row_of(states: Array, state: np.int64) -> int:
    low, high = 0, len(states)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if states[middle] < state else (low, middle)
    return low if low < len(states) and states[low] == state else NONE
