"""Keeping Pipecat's user turns going while its aggregator is given no words.

The aggregator has no public way to do this, so every use of its private parts is here.
"""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from pipecat.frames import frames
from pipecat.processors.aggregators.llm_response_universal import LLMUserAggregator

from sayagain.runtime.masking import MASK


class _ErrandFrame(frames.ControlFrame):
    """Holds a place in the aggregator's queue, so that work is done in order and in its own task."""


class UserTurns:
    """A user aggregator whose strategies go on deciding barge-in, with no call to the language model."""

    def __init__(self, aggregator: LLMUserAggregator, on_passed_over: Callable[[], None]) -> None:
        """`on_passed_over` is called when a strategy finds that the speech so far is no turn."""
        self._aggregator, self._controller = aggregator, aggregator._user_turn_controller
        self._on_reset = lambda *_: on_passed_over()
        self._recovery = None

    async def borrow(self) -> None:
        """Take over the aggregator until `give_back`."""
        self._controller.add_event_handler("on_reset_aggregation", self._on_reset)
        await self._send(self._suspend_recovery)

    async def show(self, frame: frames.TranscriptionFrame | frames.InterimTranscriptionFrame) -> None:
        """Let the strategies see a transcript's length. Some would send its words to a model."""
        masked = replace(frame, text=" ".join(MASK for _ in frame.text.split()), result=None)
        await self._send(lambda: self._controller.process_frame(masked))

    async def end_turn(self) -> None:
        """Close the user's turn, since only a new one can interrupt."""
        await self._send(self._end_turn)

    async def interrupt(self) -> None:
        """Stop the voice from beyond the aggregator, which drops interruptions while the user is muted."""
        await self._aggregator.push_frame(frames.InterruptionFrame())

    async def give_back(self) -> None:
        """Close the last turn before the language model could be asked to recover it."""
        self._controller.remove_event_handler("on_reset_aggregation", self._on_reset)
        await self.end_turn()
        await self._send(self._resume_recovery)

    async def _suspend_recovery(self) -> None:
        """Stop the aggregator from having the language model ask again after each turn that seems empty."""
        params = self._aggregator._params
        self._recovery, params.empty_user_turn = params.empty_user_turn, None

    async def _resume_recovery(self) -> None:
        self._aggregator._params.empty_user_turn = self._recovery

    async def _end_turn(self) -> None:
        await self._controller._trigger_user_turn_stop(None, self._controller._user_turn_stop_params())

    async def _send(self, errand: Callable[[], Awaitable[None]]) -> None:
        async def run(*_: Any) -> None:
            await errand()

        frame = _ErrandFrame()
        frame.interruptible = False
        await self._aggregator.queue_frame(frame, callback=run)
