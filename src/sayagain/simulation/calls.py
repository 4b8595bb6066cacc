"""Simulated calls in progress, and the step that takes one through an action."""

from typing import NamedTuple

import numpy as np

from sayagain.acts import FINISH, TRANSFER
from sayagain.dialog.action import Action, takes_turn
from sayagain.dialog.belief import Belief, CallBelief, PartBelief, SlotBelief
from sayagain.dialog.numbered import NumberedReply, new_reply
from sayagain.dialog.reward import silent_reward, turn_reward
from sayagain.dialog.scratch import Scratch, new_scratch
from sayagain.dialog.tracker import start, update
from sayagain.kernels import Array, kernel, pasted
from sayagain.models.tables import Model
from sayagain.policy.controller import Settings, new_activations
from sayagain.simulation.caller import Caller, Knowledge, Mind, Wish
from sayagain.simulation.generation import hear_prompt
from sayagain.simulation.goal import draw_caller
from sayagain.simulation.outcome import ONGOING, CallResult, close
from sayagain.simulation.recognition import recognize
from sayagain.simulation.utterance import speak


class Models(NamedTuple):
    world: Model
    """How callers and the recognizer behave."""
    agent: Model
    """How the agent believes that they do. It has the same slots and values."""


class Workspace(NamedTuple):
    """What lasts for one turn only, and so is shared by a thread's calls."""

    action: Action
    said: NumberedReply
    heard: NumberedReply
    scratch: Scratch
    activations: Array


class Calls(NamedTuple):
    """Some calls' states, a row each, for one thread."""

    beliefs: Array
    slot_beliefs: Array
    part_beliefs: Array
    minds: Array
    knowledge: Array
    wishes: Array
    results: Array
    memory: tuple[Array, ...]
    """The arrays above as plain numbers, since Numba takes a minute to compile the copying of a record."""
    workspace: Workspace


class SimulatedCall(NamedTuple):
    belief: Belief
    caller: Caller
    result: CallResult
    workspace: Workspace


def new_calls(model: Model, count: int) -> Calls:
    slots, parts = len(model.slots), len(model.parts)
    tables = (
        CallBelief.zeros(count),
        SlotBelief.zeros(count, slots),
        PartBelief.zeros(count, parts),
        Mind.zeros(count),
        Knowledge.zeros(count, slots + 1),
        Wish.zeros(count, parts + 2),
        CallResult.zeros(count),
    )
    memory = tuple(table.reshape(count, -1).view(np.int64) for table in tables)
    workspace = Workspace(
        Action.new(), new_reply(model), new_reply(model), new_scratch(model), new_activations()
    )
    return Calls(*tables, memory, workspace)


@pasted
def call_at(calls: Calls, row: int) -> SimulatedCall:
    belief = Belief(calls.beliefs[row], calls.slot_beliefs[row], calls.part_beliefs[row])
    caller = Caller(calls.minds[row], calls.knowledge[row], calls.wishes[row])
    return SimulatedCall(belief, caller, calls.results[row], calls.workspace)


@kernel
def copy_call(calls: Calls, source: int, target: int) -> None:
    for table in calls.memory:
        original, copy = table[source], table[target]
        for position in range(len(original)):
            copy[position] = original[position]


@kernel
def begin(models: Models, call: SimulatedCall, settings: Settings, seed: int, number: int) -> None:
    """Start a call with the caller of this seed and number."""
    draw_caller(models.world, call.caller, seed, number)
    start(models.agent, call.belief, settings.holding, settings.penalty)
    result = call.result
    result.outcome, result.turns, result.reward, result.seconds = ONGOING, 0, 0.0, 0.0
    result.staying, result.believed_success = 1.0, np.nan


@kernel
def respond(world: Model, belief: Belief, caller: Caller, workspace: Workspace) -> None:
    """Draw the reply to an action, by one factor of eq. 5 after another."""
    hear_prompt(world, belief, workspace.action, caller)
    if not caller.mind.hung_up:
        speak(world, belief, workspace.action, caller, workspace.said)
        recognize(world, workspace.action, caller, workspace.said, workspace.heard)


@kernel
def advance(models: Models, call: SimulatedCall) -> None:
    """Take the workspace's action. The call's result gains its reward, and says if the call is over."""
    action, mind, result = call.workspace.action, call.caller.mind, call.result
    if takes_turn(action):
        respond(models.world, call.belief, call.caller, call.workspace)
    if action.act == FINISH or action.act == TRANSFER or mind.hung_up:
        close(models.world, call.belief, action, call.caller, result)
        return
    update(models.agent, call.belief, action, call.workspace.heard, call.workspace.scratch)
    if takes_turn(action):
        result.turns += 1
        result.seconds += mind.seconds
        if mind.stays:
            result.reward += result.staying * mind.hang_up_chance * models.world.reward.abandoned
            result.staying *= 1.0 - mind.hang_up_chance
        reward = turn_reward(models.world, call.belief, action, mind.seconds, mind.corrected)
    else:
        reward = silent_reward(models.world, action.act)
    result.reward += result.staying * reward
