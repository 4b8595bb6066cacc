"""A Pipecat processor that collects a task's values and then steps aside."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from sayagain.extras import missing_extra
from sayagain.integrations.turns import Digression, NBest, Timing, TurnTaker
from sayagain.runtime.call import Call

try:
    from pipecat.frames import frames
    from pipecat.processors.aggregators.llm_response_universal import LLMUserAggregatorParams
    from pipecat.processors.frame_processor import FrameDirection, FrameProcessor
except ImportError as error:
    raise ImportError(missing_extra("the Pipecat adapter", "pipecat")) from error

_STARTS = frames.VADUserStartedSpeakingFrame, frames.ProposedUserStartedSpeakingFrame
_STOPS = frames.VADUserStoppedSpeakingFrame, frames.ProposedUserStoppedSpeakingFrame


@dataclass
class CollectFrame(frames.SystemFrame):
    """Hands a call to the `Collector`, from either side of it."""

    call: Call


def provider_n_best(frame: frames.TranscriptionFrame) -> NBest:
    """Scores exist only in the provider's raw result. This knows Deepgram, Google, Azure and AssemblyAI."""
    result = frame.result
    alternatives = _field(_field(result, "channel") or result, "alternatives") or ()
    n_best = [(_field(each, "transcript"), _field(each, "confidence")) for each in alternatives]
    if isinstance(detailed := _field(_field(result, "result"), "json"), str) and detailed:
        n_best = [
            (each.get("Display"), each.get("Confidence")) for each in json.loads(detailed).get("NBest", ())
        ]
    if n_best and all(isinstance(text, str) for text, _ in n_best):
        return n_best
    scores = [_field(word, "confidence") for word in _field(result, "words") or ()]
    return [(frame.text, min(scores) if scores and None not in scores else None)]


def _field(item: Any, name: str) -> Any:
    return item.get(name) if isinstance(item, Mapping) else getattr(item, name, None)


class Collector(FrameProcessor):
    """Goes right after the recognizer, before the user aggregator, which discards scores.

    During a call it keeps transcripts and keys from the rest of the pipeline, and has prompts spoken.
    At other times it passes everything on. The event `on_call_ended` gets the finished call.
    """

    def __init__(
        self,
        *,
        timing: Timing | None = None,
        digression: Digression | None = None,
        n_best: Callable[[frames.TranscriptionFrame], NBest] = provider_n_best,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self._timing, self._digression, self._n_best = timing or Timing(), digression, n_best
        self._turns: TurnTaker | None = None
        self._recoveries: list[tuple[LLMUserAggregatorParams, Any]] = []
        self._register_event_handler("on_call_ended")

    async def process_frame(self, frame: frames.Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        if isinstance(frame, CollectFrame | frames.EndFrame | frames.CancelFrame):
            await self._end()
        if isinstance(frame, CollectFrame):
            self._suspend_recovery()
            self._turns = TurnTaker(frame.call, self._say, self._timing, self._digression)
            await self._say(frame.call.prompt.text)
        elif self._turns is None or not await self._takes(self._turns, frame):
            while self._recoveries and isinstance(frame, frames.TranscriptionFrame):
                params, recovery = self._recoveries.pop()
                params.empty_user_turn = recovery
            await self.push_frame(frame, direction)

    def _suspend_recovery(self) -> None:
        """The aggregator gets no words from us, and would have the language model answer each barge-in."""
        processor = self.next
        while processor:
            params = getattr(processor, "_params", None)
            if isinstance(params, LLMUserAggregatorParams):
                self._recoveries.append((params, params.empty_user_turn))
                params.empty_user_turn = None
            processor = processor.next

    async def _takes(self, turns: TurnTaker, frame: frames.Frame) -> bool:
        """Whether the frame stops here."""
        if isinstance(frame, frames.TranscriptionFrame):
            turns.add_speech(self._n_best(frame))
        elif isinstance(frame, frames.InterimTranscriptionFrame):
            turns.restart_timer()
        elif isinstance(frame, frames.InputDTMFFrame):
            turns.add_key(frame.button.value)
        else:
            if isinstance(frame, _STARTS + _STOPS):
                turns.caller_speaks(isinstance(frame, _STARTS))
            elif isinstance(frame, frames.BotStartedSpeakingFrame | frames.BotStoppedSpeakingFrame):
                turns.agent_speaks(isinstance(frame, frames.BotStartedSpeakingFrame))
            return False
        return True

    async def _say(self, text: str) -> None:
        await self.push_frame(frames.TTSSpeakFrame(text))
        if self._turns and self._turns.call.outcome is not None:
            await self._end()

    async def _end(self) -> None:
        turns, self._turns = self._turns, None
        if turns:
            turns.hang_up()
            await self._call_event_handler("on_call_ended", turns.call)
