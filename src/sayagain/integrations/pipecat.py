"""A Pipecat processor that collects a task's values and then steps aside."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from sayagain.extras import missing_extra
from sayagain.integrations.hooks import AfterTurn, Digression
from sayagain.integrations.playback import now
from sayagain.integrations.scores import NBest, n_best_in
from sayagain.integrations.timing import Timing
from sayagain.integrations.turns import TurnTaker
from sayagain.runtime.call import Call

try:
    from pipecat.frames import frames
    from pipecat.processors.frame_processor import FrameDirection, FrameProcessor

    from sayagain.integrations.pipecat_line import PipecatLine
except ImportError as error:
    raise ImportError(missing_extra("the Pipecat adapter", "pipecat")) from error

_STARTS = frames.VADUserStartedSpeakingFrame, frames.ProposedUserStartedSpeakingFrame
_STOPS = frames.VADUserStoppedSpeakingFrame, frames.ProposedUserStoppedSpeakingFrame
_TRANSCRIPTS = frames.TranscriptionFrame, frames.InterimTranscriptionFrame
_CALLERS_WORDS = (
    *_TRANSCRIPTS,
    frames.EagerTranscriptionFrame,
    frames.TranslationFrame,
    frames.UserBackchannelFrame,
    frames.InputDTMFFrame,
)
_ENDS = frames.EndFrame, frames.CancelFrame, frames.StopFrame


@dataclass
class CollectFrame(frames.SystemFrame):
    """Hands a call to the `Collector`, from either side of it."""

    call: Call = field(repr=False)


def provider_n_best(frame: frames.TranscriptionFrame) -> NBest:
    """Return a transcript's alternatives and scores, which exist only in the provider's raw result."""
    return n_best_in(frame.result, frame.text)


@dataclass
class _Collection:
    """A call in progress, with all that runs it."""

    turns: TurnTaker
    line: PipecatLine
    task: asyncio.Task[None] | None = None
    next_call: Call | None = None
    """A call that waits until this one has taken, and masked, what the caller is saying."""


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
        after_turn: AfterTurn | None = None,
        n_best: Callable[[frames.TranscriptionFrame], NBest] = provider_n_best,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self._timing, self._n_best = timing or Timing(), n_best
        self._digression, self._after_turn = digression, after_turn
        self._collection: _Collection | None = None
        self._lag = 0.0
        self._has_voice = self._is_muted = self._caller_speaks = False
        self._register_event_handler("on_call_ended")

    async def queue_frame(self, frame: frames.Frame, *arguments: Any, **options: Any) -> None:
        if self._collection and isinstance(frame, _TRANSCRIPTS):
            frame.interruptible = False  # or the barge-in that a reply causes could discard its words
        await super().queue_frame(frame, *arguments, **options)

    async def process_frame(self, frame: frames.Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        self._learn_from(frame)
        if isinstance(frame, CollectFrame):
            await self._begin(frame.call)
            return
        if isinstance(frame, _ENDS):
            await self._stop()
        if collection := self._collection:
            collection.line.watch(frame)
            await self._listen(collection, frame)
        if not (collection and isinstance(frame, _CALLERS_WORDS)):
            await self.push_frame(frame, direction)

    async def cleanup(self) -> None:
        await self._stop()
        await super().cleanup()

    def _learn_from(self, frame: frames.Frame) -> None:
        """Keep what a later call will need to know of the pipeline."""
        if isinstance(frame, frames.STTMetadataFrame):
            self._lag = frame.ttfs_p99_latency
        elif isinstance(frame, frames.OutputTransportReadyFrame | frames.BotStartedSpeakingFrame):
            self._has_voice = True
        elif isinstance(frame, frames.UserMuteStartedFrame | frames.UserMuteStoppedFrame):
            self._is_muted, self._caller_speaks = isinstance(frame, frames.UserMuteStartedFrame), False
        elif isinstance(frame, _STARTS + _STOPS):
            self._caller_speaks = isinstance(frame, _STARTS) and not self._is_muted

    async def _listen(self, collection: _Collection, frame: frames.Frame) -> None:
        turns, speech = collection.turns, collection.turns.speech
        speech.lag = self._lag
        if isinstance(frame, frames.InputDTMFFrame):
            turns.keypad.press(frame.button.value)
        elif isinstance(frame, (*_STOPS, frames.UserMuteStartedFrame)):
            speech.stop()
        elif self._is_muted:
            return
        elif isinstance(frame, _STARTS):
            speech.start(getattr(frame, "start_secs", 0.0))
        elif isinstance(frame, _TRANSCRIPTS) and frame.text.strip():
            counts = turns.counts(speech.next_words_began())
            if isinstance(frame, frames.TranscriptionFrame):
                speech.add(self._n_best(frame), frame.finalized)
            else:
                speech.add_interim()
            # Late words for an earlier prompt must not cut this one off.
            if counts and collection.line.user_turns:
                await collection.line.user_turns.show(frame)
        else:
            return
        turns.wake()

    async def _begin(self, call: Call) -> None:
        earlier = self._collection
        if earlier and earlier.turns.call is call:
            return  # a running call notices the host's changes by itself
        if earlier and earlier.turns.may_be_hearing_a_secret():
            await self._queue_after(earlier, call)
            return
        await self._stop()

        def on_other_speech() -> None:
            turns.voice_last_busy = now()

        def on_passed_over() -> None:
            if turns.is_playing():
                turns.speech.pass_over()

        line = PipecatLine(self, self._has_voice, on_other_speech, on_passed_over)
        turns = TurnTaker(call, line, self._timing, self._digression, self._after_turn)
        if self._caller_speaks:
            turns.speech.start()
        self._collection = collection = _Collection(turns, line)
        await line.open()
        collection.task = self.create_task(self._collect(collection))

    async def _collect(self, collection: _Collection) -> None:
        await collection.turns.run()
        await self._hand_back(collection)
        if call := collection.next_call:
            await self._begin(call)

    async def _queue_after(self, earlier: _Collection, call: Call) -> None:
        """End a call, but leave it to mask what the caller is saying before the next begins."""
        if earlier.task:
            await self.cancel_task(earlier.task)
        earlier.turns.hang_up()
        if earlier.next_call is not call:
            await self._drop_next(earlier)
        earlier.next_call = call
        earlier.task = self.create_task(self._collect(earlier))

    async def _drop_next(self, collection: _Collection) -> None:
        """Hang up a waiting call that will now never begin, and report its end."""
        if call := collection.next_call:
            if call.outcome is None:
                call.hang_up()
            await self._call_event_handler("on_call_ended", call)

    async def _stop(self) -> None:
        if collection := self._collection:
            if collection.task:
                await self.cancel_task(collection.task)
            await self._hand_back(collection)
            await self._drop_next(collection)

    async def _hand_back(self, collection: _Collection) -> None:
        if collection is self._collection:
            self._collection = None
            collection.turns.hang_up()
            await collection.line.close()
            await self._call_event_handler("on_call_ended", collection.turns.call)
