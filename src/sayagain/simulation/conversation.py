"""The Python loop: a simulated caller phones a live `Call`.

It runs the same kernels as the batch loop, and with the simulated recognizer gives the same results.
What lies between the caller's meaning and the agent is pluggable: words, audio, or a log.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sayagain.dialog.action import Action
from sayagain.dialog.belief import Belief
from sayagain.dialog.evidence import Evidence
from sayagain.dialog.exchange import Move, Reply
from sayagain.dialog.reward import silent_reward, turn_reward
from sayagain.jit import Array, entry
from sayagain.models import acts
from sayagain.models.tables import Model
from sayagain.references import refer
from sayagain.runtime.call import Call
from sayagain.runtime.policy import Policy
from sayagain.simulation.caller import Caller
from sayagain.simulation.calls import call_at, new_calls
from sayagain.simulation.generation import hear_prompt
from sayagain.simulation.goal import draw_caller
from sayagain.simulation.outcome import OUTCOMES, Result, close
from sayagain.simulation.recognition import recognize
from sayagain.simulation.simulator import Chunk
from sayagain.simulation.utterance import speak


@entry
def _draw(world: Model, caller: Caller, seed: int, number: int, scratch: Array) -> None:
    draw_caller(refer(world), refer(caller), seed, number, scratch)


@entry
def _speak(world: Model, belief: Belief, action: Action, caller: Caller, said: Evidence) -> None:
    hear_prompt(refer(world), refer(belief), action, refer(caller))
    if not caller.mind.hung_up:
        speak(refer(world), refer(belief), action, refer(caller), refer(said))


@entry
def _recognize(
    world: Model, belief: Belief, action: Action, caller: Caller, said: Evidence, heard: Evidence
) -> None:
    recognize(refer(world), refer(belief), action, refer(caller), refer(said), refer(heard))


class SimulatedCaller:
    """The same seed and number give the same caller as in the batch loop."""

    def __init__(self, world: Model, call: Call, seed: int, number: int) -> None:
        self.world, self.call, self.seed, self.number = world, call, seed, number
        _, self.truth, _, self._scratch = call_at(new_calls(world, 1), 0)
        _draw(world, self.truth, seed, number, call.engine.belief.call.combination)

    @property
    def goal(self) -> dict[str, str | None]:
        """What the caller now wants. A value that is not on the list is UNHEARD."""
        names, values = self.call.policy.names, self.call.policy.values
        return {
            name: values.text(name, tuple(names.value(part, self.truth.wishes[part].goal) for part in parts))
            for name, parts in names.parts.items()
        }

    def speak(self) -> Reply | None:
        """What the caller means in reply to the prompt, or None if they hang up."""
        _speak(self.world, self.call.engine.belief, self.call.engine.action, self.truth, self._scratch.said)
        return None if self.truth.mind.hung_up else self.call.policy.names.reply(self._scratch.said)

    def recognized(self) -> Reply:
        """What the simulated recognizer makes of the last thing said."""
        engine, scratch = self.call.engine, self._scratch
        _recognize(self.world, engine.belief, engine.action, self.truth, scratch.said, scratch.heard)
        return self.call.policy.names.reply(scratch.heard)


Line = Callable[[SimulatedCaller, Reply], Reply]
"""Carries what a caller means to their call, and returns what the agent takes from it."""


def through_simulated_recognizer(caller: SimulatedCaller, said: Reply) -> Reply:
    return caller.recognized()


@dataclass(frozen=True)
class Exchange:
    move: Move
    said: Reply
    heard: Reply


@dataclass(frozen=True)
class Conversation:
    caller: SimulatedCaller
    exchanges: list[Exchange]
    result: Result
    acts: Array

    @property
    def outcome(self) -> str:
        return OUTCOMES[self.result.outcome]


def converse(
    world: Model, policy: Policy, seed: int, number: int, line: Line = through_simulated_recognizer
) -> Conversation:
    call = policy.start()
    caller = SimulatedCaller(world, call, seed, number)
    engine, mind, exchanges = call.engine, caller.truth.mind, []
    result, counts = Result.new(staying=1.0, believed_success=np.nan), np.zeros(acts.ACTS, np.int64)
    while True:
        for action in (*call.passed, engine.action):
            counts[action.act] += 1
            result.reward += silent_reward(world, action.act)
        if call.outcome is not None:
            break
        move, action, said = call.move, engine.action, caller.speak()
        if said is None:
            call.hang_up()
            break
        exchanges.append(Exchange(move, said, call.take(line(caller, said))))
        result.turns += 1
        result.seconds += mind.seconds
        result.reward += turn_reward(world, engine.belief, action, mind.seconds, mind.corrected)
    close(world, engine.belief, engine.action, caller.truth, result)
    return Conversation(caller, exchanges, result, counts)


def run_on_line(
    world: Model, policies: Sequence[Policy], dialogs: int, seed: int, line: Line
) -> Iterator[list[Chunk]]:
    """As `Simulator.run` does for the batch loop: for each caller, every policy's result with them."""
    for number in range(dialogs):
        calls = [converse(world, policy, seed, number, line) for policy in policies]
        yield [Chunk(np.array([call.result], Result.dtype), call.acts, np.zeros(0)) for call in calls]
