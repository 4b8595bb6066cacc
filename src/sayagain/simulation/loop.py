"""The compiled batch loop. It also branches calls to try other acts, so training compiles nothing more."""

from typing import Annotated, NamedTuple

import numpy as np

from sayagain.acts import ACTS, GREET
from sayagain.compiler.entry import entry
from sayagain.dialog.action import takes_turn
from sayagain.kernels import Array, Record, kernel, subroutine
from sayagain.models.tables import NO
from sayagain.policy.controller import WIDTH, Controller
from sayagain.policy.decide import decide
from sayagain.policy.features import describe
from sayagain.policy.focus import fill_at_focus, focus
from sayagain.policy.scorer import worth_scoring
from sayagain.sets import SlotSet, bit, has, member, members, size_of
from sayagain.simulation.calls import Calls, Models, SimulatedCall, advance, begin, call_at, copy_call
from sayagain.simulation.outcome import ONGOING
from sayagain.simulation.random import Stream, below, uniform

_MAIN, _BRANCH = range(2)
_EVERY_STEP = 2**30
ENDED = -1
"""In place of an act, for what a slot held when the call ended."""


class Batch(Stream):
    """What to play, and counts of what was played. Its own random stream is for branching."""

    seed: int
    first: int
    """The number of the first caller."""
    callers_stay: bool
    """See `Mind.stays`."""
    branching: float
    """The share of decisions at which every act is tried."""
    wandering: float
    """The share of decisions made at random, to meet states that the policy would not."""
    acts: Annotated[Array, np.int64, ACTS]
    trials: int
    visits: int
    """The loop counts in these three: how often each act was taken, and the rows of `Outputs` filled."""


class Trial(Record):
    """What each act led to, from one state with one caller."""

    features: Annotated[Array, np.float32, WIDTH]
    acts: int
    rewards: Annotated[Array, np.float32, ACTS]
    believed_rewards: Annotated[Array, np.float32, ACTS]
    believed_losses: Annotated[Array, np.float32, ACTS]


class Visit(Record):
    """A prompt about a slot, with how sure the agent was of that slot beforehand."""

    call: int
    slot: int
    act: int
    is_asked: bool
    is_held: bool
    probability: float
    score: float
    is_answered: bool
    """The caller did not hang up. The rest is about their reply, as it was heard."""
    is_named: bool
    is_refused: bool
    """The reply is a no, and the prompt read out this slot alone or the reply names it."""


class Outputs(NamedTuple):
    """The loop fills all the results, and the other two as far as they go."""

    results: Array
    trials: Array
    visits: Array


class _Run(NamedTuple):
    models: Models
    controller: Controller
    calls: Calls
    main: SimulatedCall
    branch: SimulatedCall
    batch: Batch
    outputs: Outputs


@entry
def run_calls(models: Models, controller: Controller, calls: Calls, batch: Batch, outputs: Outputs) -> None:
    """Play one caller after another. `calls` needs two rows."""
    _run(_Run(models, controller, calls, call_at(calls, _MAIN), call_at(calls, _BRANCH), batch, outputs))


@kernel
def _run(run: _Run) -> None:
    call, batch, outputs = run.main, run.batch, run.outputs
    is_watched = len(outputs.trials) + len(outputs.visits) > 0
    for number in range(len(outputs.results)):
        begin(run.models, call, run.controller.settings, batch.seed, batch.first + number)
        call.caller.mind.stays = batch.callers_stay
        while call.result.outcome == ONGOING:
            first_visit = batch.visits
            is_decided = is_watched and _watch(run, number)
            _play(run, call, is_decided, 1 if is_watched else _EVERY_STEP)
            if batch.visits > first_visit and not call.caller.mind.hung_up:
                _note_reply(run, first_visit)
        if len(outputs.visits):
            _note_visits(run, number, ENDED, bit(len(call.belief.slots)) - 1, 0)
        outputs.results[number] = call.result


@subroutine
def _play(run: _Run, call: SimulatedCall, is_decided: bool, steps: int) -> None:
    """Follow the policy for some steps. If the first `is_decided`, it is the workspace's action."""
    while call.result.outcome == ONGOING and steps > 0:
        if not is_decided:
            _decide(run, call)
        run.batch.acts[call.workspace.action.act] += 1
        advance(run.models, call)
        is_decided, steps = False, steps - 1


@subroutine
def _decide(run: _Run, call: SimulatedCall) -> None:
    decide(run.models.agent, run.controller, call.belief, call.workspace.activations, call.workspace.action)


@kernel
def _watch(run: _Run, number: int) -> bool:
    """Record a trial or the visits for the coming decision, and return whether that chose the action."""
    if len(run.outputs.visits) == 0:
        return run.batch.trials < len(run.outputs.trials) and _explore(run)
    _decide(run, run.main)
    action = run.main.workspace.action
    if takes_turn(action):
        slots = bit(len(run.main.belief.slots)) - 1 if action.act == GREET else action.asks | action.reads
        _note_visits(run, number, action.act, slots, action.asks)
    return True


@subroutine
def _note_visits(run: _Run, number: int, act: int, slots: SlotSet, asked: SlotSet) -> None:
    belief, batch = run.main.belief, run.batch
    for slot in members(slots):
        if batch.visits < len(run.outputs.visits):
            visit = run.outputs.visits[batch.visits]
            visit.call, visit.slot, visit.act = number, slot, act
            visit.is_asked, visit.is_held = has(asked, slot), has(belief.call.held, slot)
            visit.probability, visit.score = belief.slots[slot].probability, belief.slots[slot].score
            batch.visits += 1


@subroutine
def _note_reply(run: _Run, first_visit: int) -> None:
    workspace = run.main.workspace
    reads, is_no = workspace.action.reads, workspace.heard.head.answer == NO
    for position in range(first_visit, run.batch.visits):
        visit = run.outputs.visits[position]
        visit.is_answered, visit.is_named = True, has(workspace.scratch.turn.mentioned, visit.slot)
        visit.is_refused = is_no and has(reads, visit.slot) and (reads == bit(visit.slot) or visit.is_named)


@subroutine
def _explore(run: _Run) -> bool:
    """Perhaps try every act from here, and perhaps choose one at random. Return whether one was chosen."""
    model, belief, batch, branch = run.models.agent, run.main.belief, run.batch, run.branch
    slot, penalty = focus(model, belief), run.controller.settings.penalty
    acts = worth_scoring(model, belief, slot, penalty)
    if acts & (acts - 1) == 0:
        return False
    if uniform(batch) < batch.branching:
        trial = run.outputs.trials[batch.trials]
        trial.acts, batch.trials = acts, batch.trials + 1
        describe(model, belief, slot, penalty, trial.features)
        for act in members(acts):
            copy_call(run.calls, _MAIN, _BRANCH)
            branch.caller.mind.stays, branch.result.reward = True, 0.0
            fill_at_focus(model, branch.belief, branch.workspace.action, act, slot)
            _play(run, branch, True, _EVERY_STEP)
            trial.rewards[act] = branch.result.reward
            trial.believed_rewards[act] = branch.result.believed_reward
            trial.believed_losses[act] = branch.result.believed_loss
    if uniform(batch) >= batch.wandering:
        return False
    fill_at_focus(model, belief, run.main.workspace.action, member(acts, below(batch, size_of(acts))), slot)
    return True
