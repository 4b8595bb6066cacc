"""A batch of calls that an outside chooser takes through one action at a time.

The tabular learners, Gymnasium and functions given to `evaluate` all go through `Stepper`.
"""

from typing import NamedTuple

import numpy as np

from sayagain.acts import ACCEPT
from sayagain.compiler.entry import entry
from sayagain.dialog.action import Action
from sayagain.dialog.allowed import askable_together, call_acts, slot_acts
from sayagain.dialog.belief import Belief
from sayagain.dialog.views import MOST_SLOTS
from sayagain.kernels import Array, kernel, subroutine
from sayagain.models.tables import Model
from sayagain.policy.controller import VIEWS, Controller
from sayagain.policy.decide import decide, fill_from_step, state_number
from sayagain.policy.observation import observation_names, observe
from sayagain.policy.strategy import Step, Strategy, numbered_steps
from sayagain.sets import NONE, bit, has
from sayagain.simulation.calls import Calls, Models, SimulatedCall, advance, begin, call_at, new_calls
from sayagain.simulation.outcome import ONGOING
from sayagain.simulation.simulator import Simulator

BEGIN, WAIT = -1, -2
"""In place of an action: begin a call with the row's caller; leave the row as it is."""


class Board(NamedTuple):
    """A row for each call. The chooser writes the first two arrays. One that has no rows is skipped."""

    actions: Array
    callers: Array
    """The number of the caller that BEGIN draws."""
    rewards: Array
    illegal: Array
    """The action was not allowed, so nothing happened."""
    ended: Array
    masks: Array
    """[row, action] After a call's end they stay as they were, so that something can still be drawn."""
    observations: Array
    states: Array
    """As `dialog.views` numbers them."""
    advice: Array
    """The action that the strategy would take, or NONE if it is not on the list."""


class Stepper:
    """`strategy` says which value the agent holds for a slot, and gives the advice."""

    def __init__(
        self,
        simulator: Simulator,
        strategy: Strategy,
        steps: tuple[Step, ...],
        count: int,
        view: str = "belief",
        *,
        observes: bool = True,
        advises: bool = False,
    ) -> None:
        task = simulator.task
        self.steps, self.numbered_steps = steps, numbered_steps(task, steps)
        self.player, self.calls = simulator.player(strategy), new_calls(simulator.world, count)
        self._view = VIEWS.index(view)
        self.board = Board(
            actions=np.full(count, BEGIN, np.int64),
            callers=np.arange(count, dtype=np.int64),
            rewards=np.zeros(count),
            illegal=np.zeros(count, bool),
            ended=np.zeros(count, bool),
            masks=np.zeros((count, len(self.steps)), bool),
            observations=np.zeros((count * observes, len(observation_names(task.slots))), np.float32),
            states=np.zeros(count * (view != "belief" and len(task.slots) <= MOST_SLOTS), np.int64),
            advice=np.zeros(count * advises, np.int64),
        )

    def step(self, seed: int) -> None:
        """Take the board's actions. A caller depends on `seed` and their number, as in the batch loop."""
        _step(*self.player, self.calls, self.numbered_steps, self.board, self._view, seed)


@entry
def _step(
    models: Models, controller: Controller, calls: Calls, steps: Array, board: Board, view: int, seed: int
) -> None:
    for row in range(len(board.actions)):
        if board.actions[row] != WAIT:
            _step_call(models, controller, call_at(calls, row), steps, board, row, view, seed)


@kernel
def _step_call(
    models: Models,
    controller: Controller,
    call: SimulatedCall,
    steps: Array,
    board: Board,
    row: int,
    view: int,
    seed: int,
) -> None:
    board.rewards[row], board.illegal[row] = 0.0, False
    is_listed = call.result.outcome == ONGOING and 0 <= board.actions[row] < len(steps)
    if board.actions[row] == BEGIN:
        begin(models, call, controller.settings, seed, board.callers[row])
    elif is_listed and fill_from_step(
        models.agent, call.belief, call.workspace.action, steps[board.actions[row]]
    ):
        before = call.result.reward
        advance(models, call)
        board.rewards[row] = call.result.reward - before
    else:
        board.illegal[row] = True
        return
    board.ended[row] = call.result.outcome != ONGOING
    if len(board.observations):
        observe(models.agent, call.belief, board.observations[row])
    if len(board.states):
        board.states[row] = state_number(models.agent, call.belief, view)
    if not board.ended[row]:
        _mark_allowed(models.agent, call.belief, steps, board.masks[row])
        if len(board.advice):
            board.advice[row] = _advise(models.agent, controller, call, steps)


@kernel
def _mark_allowed(model: Model, belief: Belief, steps: Array, mask: Array) -> None:
    """Mark each action that is allowed, working out each slot's acts only once."""
    slot, acts = NONE, call_acts(model, belief)
    barred = ~askable_together(model, belief)
    for number in range(len(steps)):
        step = steps[number]
        if step.slot != slot:
            slot = step.slot
            acts = call_acts(model, belief) if slot == NONE else slot_acts(model, belief, slot)
        mask[number] = has(acts, step.act) & (step.others & barred == 0)


@subroutine
def _advise(model: Model, controller: Controller, call: SimulatedCall, steps: Array) -> int:
    """Find the strategy's action or, if the list leaves out `accept`, the one that would follow accepting."""
    action, accepted = call.workspace.action, call.belief.call.accepted
    while True:
        decide(model, controller, call.belief, call.workspace.activations, action)
        number = number_of(steps, action)
        if number != NONE or action.act != ACCEPT:
            call.belief.call.accepted = accepted
            return number
        call.belief.call.accepted |= bit(action.slot)


@kernel
def number_of(steps: Array, action: Action) -> int:
    """Find an action's place on the list, or NONE."""
    for number in range(len(steps)):
        step = steps[number]
        if step.act == action.act and (step.slot == action.slot or step.slot == NONE):
            if step.others == 0 or step.others == action.asks:
                return number
    return NONE
