"""A batch of calls that an outside chooser takes through one action at a time.

The tabular learners, Gymnasium and functions given to `evaluate` all go through `Stepper`.
"""

from typing import NamedTuple

import numpy as np

from sayagain.acts import ACCEPT
from sayagain.compiler.entry import entry
from sayagain.dialog.action import Action
from sayagain.dialog.allowed import call_acts, empty_slots, is_allowed, slot_acts
from sayagain.dialog.belief import Belief
from sayagain.dialog.views import MOST_SLOTS
from sayagain.kernels import Array, kernel, subroutine
from sayagain.models.tables import Model
from sayagain.policy.actions import choices_of
from sayagain.policy.decide import STATES, Controller, aim_choice, decide, state_number
from sayagain.policy.observation import observation_names, observe
from sayagain.policy.strategy import Step, Strategy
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
        self.steps, self.choices = steps, choices_of(task, steps)
        self.player, self.calls = simulator.player(strategy), new_calls(simulator.world, count)
        self._view = STATES.index(view)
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
        _step(*self.player, self.calls, self.choices, self.board, self._view, seed)


@entry
def _step(
    models: Models, controller: Controller, calls: Calls, choices: Array, board: Board, view: int, seed: int
) -> None:
    for row in range(len(board.actions)):
        if board.actions[row] != WAIT:
            _step_call(models, controller, call_at(calls, row), choices, board, row, view, seed)


@kernel
def _step_call(
    models: Models,
    controller: Controller,
    call: SimulatedCall,
    choices: Array,
    board: Board,
    row: int,
    view: int,
    seed: int,
) -> None:
    board.rewards[row], board.illegal[row] = 0.0, False
    if board.actions[row] == BEGIN:
        begin(models, call, controller.outlook.holding, seed, board.callers[row])
    elif _aim(models.agent, call, choices, board.actions[row]):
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
        _mark_allowed(models.agent, call.belief, choices, board.masks[row])
        if len(board.advice):
            board.advice[row] = _advise(models.agent, controller, call, choices)


@kernel
def _aim(model: Model, call: SimulatedCall, choices: Array, number: int) -> bool:
    """Returns whether the action is allowed."""
    if call.result.outcome != ONGOING or not 0 <= number < len(choices):
        return False
    choice = choices[number]
    if not is_allowed(model, call.belief, choice.act, choice.slot, choice.others):
        return False
    aim_choice(model, call.belief, call.scratch.action, choice)
    return True


@kernel
def _mark_allowed(model: Model, belief: Belief, choices: Array, mask: Array) -> None:
    """`is_allowed` for every action, working out each slot's acts once."""
    slot, acts, filled = NONE, call_acts(model, belief), ~empty_slots(model, belief)
    for number in range(len(choices)):
        choice = choices[number]
        if choice.slot != slot:
            slot = choice.slot
            acts = call_acts(model, belief) if slot == NONE else slot_acts(model, belief, slot)
        mask[number] = has(acts, choice.act) & (choice.others & filled == 0)


@subroutine
def _advise(model: Model, controller: Controller, call: SimulatedCall, choices: Array) -> int:
    """Where the list leaves out `accept`, this is what the strategy would do after accepting."""
    action, accepted = call.scratch.action, call.belief.call.accepted
    while True:
        decide(model, controller, call.belief, call.scratch.activity, action)
        number = number_of(choices, action)
        if number != NONE or action.act != ACCEPT:
            call.belief.call.accepted = accepted
            return number
        call.belief.call.accepted |= bit(action.slot)


@kernel
def number_of(choices: Array, action: Action) -> int:
    """An action's place on the list, or NONE."""
    for number in range(len(choices)):
        choice = choices[number]
        if choice.act == action.act and (choice.slot == action.slot or choice.slot == NONE):
            if choice.others == 0 or choice.others == action.asks:
                return number
    return NONE
