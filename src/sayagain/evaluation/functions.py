"""Scoring a policy that was trained outside: a function from observations and masks to actions."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from sayagain.acts import ACTS
from sayagain.errors import InputError
from sayagain.kernels import Array
from sayagain.policy.actions import label, steps_of
from sayagain.policy.strategy import Rule, Strategy
from sayagain.simulation.simulator import Chunk, Player, Simulator
from sayagain.simulation.stepping import BEGIN, WAIT, Stepper

BatchPolicy = Callable[[Array, Array], Any]
"""`(observations, masks) -> actions`, a row for each call in progress. Rows come and go between steps."""

_CALLS_AT_ONCE = 2_000


def outside_stepper(simulator: Simulator, count: int) -> Stepper:
    """Return a stepper in the one layout that Gymnasium and `evaluate` share.

    In the papers' states it holds the last value heard, and otherwise the likeliest.
    """
    task = simulator.task
    strategy = Strategy(name="outside", rule=Rule(holds="likeliest" if task.state == "belief" else "last"))
    return Stepper(simulator, strategy, steps_of(task, simulator.world), count, task.state)


def run_beside(
    simulator: Simulator, contenders: Sequence[Player | BatchPolicy], dialogs: int, seed: int
) -> Iterator[list[Chunk]]:
    """Run calls as `Simulator.run` does, where some contenders are functions to call on this thread."""
    stepper = outside_stepper(simulator, min(dialogs, _CALLS_AT_ONCE))
    stepper.step(seed)  # so that loading it is not timed

    def chunks() -> Iterator[list[Chunk]]:
        for first in range(0, dialogs, _CALLS_AT_ONCE):
            count = min(_CALLS_AT_ONCE, dialogs - first)
            yield [
                simulator.play(each, count, seed=seed, first=first)
                if isinstance(each, Player)
                else _play(stepper, each, count, seed, first)
                for each in contenders
            ]

    return chunks()


def _play(stepper: Stepper, function: BatchPolicy, count: int, seed: int, first: int) -> Chunk:
    board, acts = stepper.board, np.zeros(ACTS, np.int64)
    board.actions[:count], board.actions[count:] = BEGIN, WAIT
    board.callers[:] = first + np.arange(len(board.callers))
    stepper.step(seed)
    while len(going := np.flatnonzero(~board.ended[:count])):
        masks = board.masks[going]
        actions = _checked(function(board.observations[going], masks.astype(np.int8)), masks, stepper)
        board.actions[:] = WAIT
        board.actions[going] = actions
        acts += np.bincount(stepper.numbered_steps["act"][actions], minlength=ACTS)
        stepper.step(seed)
    return Chunk(stepper.calls.results[:count].copy(), acts, np.zeros(0))


def _checked(returned: Any, masks: Array, stepper: Stepper) -> Array:
    actions = np.asarray(returned)
    if actions.shape != (len(masks),) or actions.dtype.kind not in "iu":
        raise InputError(
            f"the policy must return one whole number for each of its {len(masks)} rows, "
            f"not {actions.dtype} in the shape {actions.shape}"
        )
    if actions.min() < 0 or actions.max() >= masks.shape[1]:
        raise InputError(f"the policy chose an action outside 0 to {masks.shape[1] - 1}")
    if len(forbidden := actions[~masks[np.arange(len(masks)), actions]]):
        name = label(stepper.steps[forbidden[0]])
        raise InputError(f"the policy chose action {forbidden[0]}, {name}, where the mask forbids it")
    return actions
