"""The compiled tracker and policy, driven one step at a time from Python."""

from collections import deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from sayagain.acts import ACCEPT, ACTS, ASK_CONFIRM, ASK_OPEN, CONFIRM, FINISH, QUERY, TRANSFER
from sayagain.dialog.action import Action, aim, asks_yes_or_no, takes_turn
from sayagain.dialog.allowed import is_allowed
from sayagain.dialog.belief import new_belief
from sayagain.dialog.evidence import Evidence, new_evidence
from sayagain.dialog.tracker import know, start, update
from sayagain.models.tables import Model
from sayagain.policy.decide import Controller, decide
from sayagain.policy.scorer import Activity
from sayagain.sets import NONE

_ASKING_OTHERS = ASK_CONFIRM, ASK_OPEN


class Step(NamedTuple):
    """An action as `aim` takes it."""

    act: int
    slot: int
    others: int


class Engine:
    """One call's belief and its current action."""

    def __init__(self, model: Model, controller: Controller, script: Iterable[Step] = ()) -> None:
        """The steps of `script` are taken before the controller is asked for any."""
        self.model, self.controller, self.script = model, controller, deque(script)
        self.belief, self.action = new_belief(model), Action.new()
        self.steps: list[Step] = []
        self._activity, self._nothing = Activity.new(), new_evidence(model)
        start(model, self.belief, controller.outlook.holding)

    def know(self, slot: int, values: Sequence[int]) -> None:
        know(self.model, self.belief, slot, np.array(values, np.int32))

    def decide(self, guessed: int = 0) -> list[Action]:
        """Go on to the next action that takes a turn or ends the call. Returns the silent ones on the way.

        The slots in `guessed` are confirmed, however likely their values are.
        """
        passed: list[Action] = []
        while True:
            if self.script:
                self.impose(self.script.popleft())
            else:
                self.action = Action.new()
                decide(self.model, self.controller, self.belief, self._activity, self.action)
                self._confirm_first(guessed & ~int(self.belief.call.confirmed))
            act = int(self.action.act)
            slot = NONE if act in (QUERY, TRANSFER) else int(self.action.slot)
            self.steps.append(Step(act, slot, int(self.action.asks) if act in _ASKING_OTHERS else 0))
            if takes_turn(act) or act in (FINISH, TRANSFER):
                return passed
            passed.append(self.action)
            self.update(self._nothing)

    def _confirm_first(self, slots: int) -> None:
        if self.action.act == ACCEPT:
            slots &= 1 << int(self.action.slot)
        if slots and self.action.act in (ACCEPT, FINISH):
            confirming = Step(CONFIRM, slots.bit_length() - 1, 0)
            may_confirm = is_allowed(self.model, self.belief, *confirming)
            self.impose(confirming if may_confirm else Step(TRANSFER, NONE, 0))

    def impose(self, step: Step) -> None:
        """Make a step the current action. It is checked, since kernels check no bounds."""
        slots, action = len(self.model.slots), Action.new()
        if not (
            0 <= step.act < ACTS
            and NONE <= step.slot < slots
            and 0 <= step.others < 1 << slots
            and bool(step.others) == (step.act in _ASKING_OTHERS)
            and is_allowed(self.model, self.belief, *step)
        ):
            raise ValueError("the action is not allowed here")
        aim(self.model, self.belief, action, *step)
        self.action = action

    def update(self, evidence: Evidence) -> None:
        update(self.model, self.belief, self.action, evidence)

    def pass_turn(self) -> bool:
        """Count a turn that told us nothing about any value. Returns whether another is left."""
        self.belief.call.turns += 1
        self.belief.call.unanswered = asks_yes_or_no(self.action.act)
        return bool(self.belief.call.turns < self.model.form.max_turns)
