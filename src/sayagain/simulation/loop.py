"""The compiled batch loop. It also branches calls to try other acts, so training compiles nothing more."""

from typing import Annotated

import numpy as np

from sayagain.acts import ACTS
from sayagain.compiler.entry import entry
from sayagain.kernels import Array, Int64, Record, kernel, subroutine
from sayagain.policy.decide import Controller, decide
from sayagain.policy.features import describe
from sayagain.policy.focus import aim_at_focus, focus
from sayagain.policy.scorer import WIDTH, worth_scoring
from sayagain.sets import SlotSet, has, member, size_of
from sayagain.simulation.calls import Calls, Models, SimulatedCall, advance, begin, call_at, copy_call
from sayagain.simulation.outcome import ONGOING
from sayagain.simulation.random import Stream, below, uniform

_MAIN, _BRANCH = range(2)
_EVERY_STEP = 2**30


class Batch(Stream):
    """Its own random stream is for branching."""

    seed: Int64
    first: Int64
    """The number of the first caller."""
    callers_stay: bool
    acts: Annotated[Array, np.int64, ACTS]
    """How often each was taken."""
    branching: float
    """The share of decisions at which every act is tried."""
    wandering: float
    """The share of decisions made at random, to meet states that the policy would not."""
    trials: int


class Trial(Record):
    """What each act led to, from one state with one caller."""

    features: Annotated[Array, np.float32, WIDTH]
    acts: int
    rewards: Annotated[Array, np.float32, ACTS]
    believed_rewards: Annotated[Array, np.float32, ACTS]


@entry
def run_calls(
    models: Models, controller: Controller, calls: Calls, batch: Batch, results: Array, trials: Array
) -> None:
    """Fill `results`, one caller after another, and `trials` as far as they go. `calls` needs two rows."""
    _run_calls(
        models, controller, calls, call_at(calls, _MAIN), call_at(calls, _BRANCH), batch, results, trials
    )


@kernel
def _run_calls(
    models: Models,
    controller: Controller,
    calls: Calls,
    call: SimulatedCall,
    branch: SimulatedCall,
    batch: Batch,
    results: Array,
    trials: Array,
) -> None:
    for number in range(len(results)):
        begin(models, call, controller.outlook.holding, batch.seed, batch.first + number)
        call.caller.mind.stays = batch.callers_stay
        while call.result.outcome == ONGOING:
            is_aimed = batch.trials < len(trials) and _explore(
                models, controller, calls, call, branch, batch, trials[batch.trials]
            )
            _play(models, controller, call, batch, is_aimed, 1 if len(trials) else _EVERY_STEP)
        results[number] = call.result


@subroutine
def _play(
    models: Models, controller: Controller, call: SimulatedCall, batch: Batch, is_aimed: bool, steps: int
) -> None:
    """Follow the policy, after the action in the scratch if it `is_aimed`."""
    while call.result.outcome == ONGOING and steps > 0:
        if not is_aimed:
            decide(models.agent, controller, call.belief, call.scratch.activity, call.scratch.action)
        batch.acts[call.scratch.action.act] += 1
        advance(models, call)
        is_aimed, steps = False, steps - 1


@subroutine
def _explore(
    models: Models,
    controller: Controller,
    calls: Calls,
    call: SimulatedCall,
    branch: SimulatedCall,
    batch: Batch,
    trial: Trial,
) -> bool:
    """Perhaps try every act from here. Returns whether a random one is aimed for the call itself."""
    slot = focus(models.agent, call.belief)
    acts = worth_scoring(models.agent, call.belief, slot)
    if acts & (acts - 1) == 0:
        return False
    if uniform(batch) < batch.branching:
        describe(models.agent, call.belief, slot, trial.features)
        trial.acts = acts
        batch.trials += 1
        for act in range(ACTS):
            if has(acts, act):
                copy_call(calls, _MAIN, _BRANCH)
                branch.caller.mind.stays, branch.result.reward = True, 0.0
                aim_at_focus(models.agent, branch.belief, branch.scratch.action, act, slot)
                _play(models, controller, branch, batch, True, _EVERY_STEP)
                trial.rewards[act], trial.believed_rewards[act] = (
                    branch.result.reward,
                    branch.result.believed_reward,
                )
    if uniform(batch) >= batch.wandering:
        return False
    act = member(SlotSet(acts), below(batch, size_of(SlotSet(acts))))
    aim_at_focus(models.agent, call.belief, call.scratch.action, act, slot)
    return True
