"""The Python loop: a simulated caller phones a live `Call`.

It runs the same kernels as the batch loop, and with the simulated recognizer gives the same results.
What lies between the caller's meaning and the agent is pluggable: words, audio, or a log.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from sayagain import acts
from sayagain.dialog.exchange import Reply
from sayagain.dialog.reward import silent_reward, turn_reward
from sayagain.kernels import Array
from sayagain.language.meaning import Move
from sayagain.models.tables import Model
from sayagain.runtime.call import Call
from sayagain.runtime.policy import Policy
from sayagain.runtime.records import CallRecord
from sayagain.runtime.values import HostValue
from sayagain.simulation.calls import call_at, new_calls
from sayagain.simulation.generation import hear_prompt
from sayagain.simulation.goal import draw_caller
from sayagain.simulation.outcome import SIMULATED_OUTCOMES, CallResult, close
from sayagain.simulation.recognition import recognize
from sayagain.simulation.simulator import Chunk
from sayagain.simulation.utterance import speak


class SimulatedCaller:
    """The same seed and number give the same caller as in the batch loop."""

    def __init__(self, world: Model, call: Call, seed: int, number: int) -> None:
        self.world, self.call, self.seed, self.number = world, call, seed, number
        _, self.truth, _, self._workspace = call_at(new_calls(world, 1), 0)
        draw_caller(world, self.truth, seed, number)

    @property
    def goal(self) -> dict[str, str | None]:
        """Give what the caller now wants. A value that is not on the list is UNHEARD."""
        names, values = self.call.policy.names, self.call.policy.values
        return {
            name: values.text(name, tuple(names.value(part, self.truth.wishes[part].goal) for part in parts))
            for name, parts in names.parts.items()
        }

    def speak(self) -> Reply | None:
        """Draw what the caller means in reply to the prompt, or None if they hang up."""
        belief, action = self.call.engine.belief, self.call.engine.action
        hear_prompt(self.world, belief, action, self.truth)
        if self.truth.mind.hung_up:
            return None
        speak(self.world, belief, action, self.truth, self._workspace.said)
        return self.call.policy.names.reply(self._workspace.said)

    def recognized(self) -> Reply:
        """Draw what the simulated recognizer makes of the last thing said."""
        said, heard = self._workspace.said, self._workspace.heard
        recognize(self.world, self.call.engine.action, self.truth, said, heard)
        return self.call.policy.names.reply(heard)


Line = Callable[[SimulatedCaller, Reply], Reply]
"""Carries what a caller means to their call, and returns what the agent takes from it."""


class CastingLine(ABC):
    """A line that also has a say in who the caller is, or in what they want."""

    @abstractmethod
    def cast(self, caller: SimulatedCaller) -> None:
        """Set up a caller, before they first speak."""

    @abstractmethod
    def __call__(self, caller: SimulatedCaller, said: Reply) -> Reply: ...


def through_simulated_recognizer(caller: SimulatedCaller, said: Reply) -> Reply:
    return caller.recognized()


@dataclass(frozen=True)
class Exchange:
    move: Move
    said: Reply
    heard: Reply
    reason: str = ""
    """Why the agent made the move."""
    prompt: str = ""
    beliefs: dict[str, list[tuple[HostValue, float]]] | None = None
    """After the reply. These two are filled in only for `converse(..., detailed=True)`."""


@dataclass(frozen=True)
class Conversation:
    caller: SimulatedCaller
    exchanges: list[Exchange]
    result: CallResult
    acts: Array

    @property
    def outcome(self) -> str:
        return SIMULATED_OUTCOMES[self.result.outcome]

    def record(self) -> CallRecord:
        """Give the call's own record, with the truth added."""
        record = self.caller.call.unmasked_record()
        return replace(
            record,
            turns=tuple(
                replace(turn, said=exchange.said)
                for turn, exchange in zip(record.turns, self.exchanges, strict=True)
            ),
            speaker=f"{self.caller.seed}-{self.caller.number}",
            reward=float(self.result.reward),
            goal=self.caller.goal,
            success=self.outcome == "success",
        )


def converse(
    world: Model,
    policy: Policy,
    seed: int,
    number: int,
    line: Line = through_simulated_recognizer,
    detailed: bool = False,
) -> Conversation:
    """Play one whole call. Its closing words and the reason for them are on `.caller.call`."""
    call = Call(policy, date.today())  # as a new caller, in a task that identifies them
    caller = SimulatedCaller(world, call, seed, number)
    if isinstance(line, CastingLine):
        line.cast(caller)
    engine, mind, exchanges = call.engine, caller.truth.mind, []
    result, counts = CallResult.new(staying=1.0, believed_success=np.nan), np.zeros(acts.ACTS, np.int64)
    while True:
        for action in (*call.course.passed, engine.action):
            counts[action.act] += 1
            result.reward += silent_reward(world, action.act)
        if call.outcome is not None:
            break
        move, action, said = call.move, engine.action, caller.speak()
        if said is None:
            call.hang_up()
            break
        reason, prompt = call.reason, call.prompt.text if detailed else ""
        heard = call.take(line(caller, said))
        exchanges.append(Exchange(move, said, heard, reason, prompt, call.beliefs if detailed else None))
        result.turns += 1
        result.seconds += mind.seconds
        result.reward += turn_reward(world, engine.belief, action, mind.seconds, mind.corrected)
    close(world, engine.belief, engine.action, caller.truth, result)
    return Conversation(caller, exchanges, result, counts)


def run_on_line(
    world: Model, policies: Sequence[Policy], dialogs: int, seed: int, line: Line
) -> Iterator[list[Chunk]]:
    """Yield every policy's result with each caller, as `Simulator.run` does for the batch loop."""
    for number in range(dialogs):
        calls = [converse(world, policy, seed, number, line) for policy in policies]
        yield [Chunk(np.array([call.result], CallResult.dtype), call.acts, np.zeros(0)) for call in calls]
