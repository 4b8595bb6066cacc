"""The compiled tracker and policy, driven one step at a time from Python."""

from collections.abc import Sequence

import numpy as np

from sayagain.dialog.action import Action, takes_turn
from sayagain.dialog.belief import Belief, new_belief
from sayagain.dialog.evidence import Evidence, new_evidence
from sayagain.dialog.tracker import know, start, update
from sayagain.jit import Array, entry
from sayagain.models.acts import FINISH, TRANSFER
from sayagain.models.tables import Model
from sayagain.policy.decide import Controller, decide
from sayagain.policy.scorer import Activity
from sayagain.references import refer


@entry
def _start(model: Model, belief: Belief, holding: int) -> None:
    start(refer(model), refer(belief), holding)


@entry
def _know(model: Model, belief: Belief, slot: int, values: Array) -> None:
    know(refer(model), refer(belief), slot, values)


@entry
def _decide(model: Model, controller: Controller, belief: Belief, activity: Activity, action: Action) -> None:
    decide(refer(model), refer(controller), refer(belief), activity, action)


@entry
def _update(model: Model, belief: Belief, action: Action, evidence: Evidence) -> None:
    update(refer(model), refer(belief), action, refer(evidence))


class Engine:
    """One call's belief and its current action."""

    def __init__(self, model: Model, controller: Controller) -> None:
        self.model, self.controller = model, controller
        self.belief, self.action = new_belief(model), Action.new()
        _start(model, self.belief, controller.outlook.holding)

    def know(self, slot: int, values: Sequence[int]) -> None:
        _know(self.model, self.belief, slot, np.array(values, np.int32))

    def decide(self) -> list[Action]:
        """Go on to the next action that takes a turn or ends the call. Returns the silent ones on the way."""
        passed: list[Action] = []
        while True:
            self.action = Action.new()
            _decide(self.model, self.controller, self.belief, Activity.new(), self.action)
            if takes_turn(self.action.act) or self.action.act in (FINISH, TRANSFER):
                return passed
            passed.append(self.action)
            self.update(new_evidence(self.model))

    def update(self, evidence: Evidence) -> None:
        _update(self.model, self.belief, self.action, evidence)
