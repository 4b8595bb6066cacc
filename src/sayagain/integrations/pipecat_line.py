"""Speaking a call's prompts in a Pipecat pipeline, and following how far each has played."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from pipecat.frames import frames
from pipecat.processors.aggregators.llm_response_universal import LLMUserAggregator
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.services.tts_service import TTSService
from pipecat.transports.base_output import BaseOutputTransport

from sayagain.integrations.pipecat_aggregator import UserTurns
from sayagain.integrations.playback import Playback
from sayagain.integrations.prompting import Role

_SOUNDS = frames.BotStartedSpeakingFrame, frames.BotSpeakingFrame, frames.TTSAudioRawFrame


@dataclass
class _PromptMark(frames.ControlFrame):
    """Goes just ahead of a prompt. Sound that leaves the transport before it is something else."""


def _after(processor: FrameProcessor) -> Iterator[FrameProcessor]:
    while processor := processor.next:
        yield from _within(processor)


def _within(processor: FrameProcessor) -> Iterator[FrameProcessor]:
    yield processor
    for inner in processor.processors:
        yield from _within(inner)


def _first_after(processor: FrameProcessor, kind: type) -> Any:
    return next((each for each in _after(processor) if isinstance(each, kind)), None)


class PipecatLine:
    """The part of a pipeline after the collector, for the length of one call."""

    def __init__(
        self,
        collector: FrameProcessor,
        has_voice: bool,
        on_other_speech: Callable[[], None],
        on_passed_over: Callable[[], None],
    ) -> None:
        """`has_voice` is whether anything has shown that the pipeline plays sound."""
        self._collector, self._on_other_speech = collector, on_other_speech
        aggregator = _first_after(collector, LLMUserAggregator)
        self.user_turns = aggregator and UserTurns(aggregator, on_passed_over)
        self._output = _first_after(collector, BaseOutputTransport)
        self._has_voice = has_voice or self._output is not None
        self._playback: Playback | None = None
        self._awaited_mark: _PromptMark | None = None

    async def open(self) -> None:
        if self._output:
            self._output.add_event_handler("on_before_push_frame", self._on_output)
        if self.user_turns:
            await self.user_turns.borrow()

    async def close(self) -> None:
        if self._output:
            self._output.remove_event_handler("on_before_push_frame", self._on_output)
        if self.user_turns:
            await self.user_turns.give_back()

    async def say(self, playback: Playback) -> None:
        self._playback = playback
        if self.user_turns:
            await self.user_turns.end_turn()
        if self._output:
            self._awaited_mark = _PromptMark()
            await self._collector.push_frame(self._awaited_mark)
        await self._collector.push_frame(frames.TTSSpeakFrame(playback.text, append_to_context=False))
        if not self._has_voice:  # text is shown at once
            playback.begin()
            playback.finish()

    async def hush(self) -> None:
        if self.user_turns:
            await self.user_turns.interrupt()
        else:
            await self._collector.push_frame(frames.InterruptionFrame())

    async def note(self, role: Role, text: str) -> None:
        frame = frames.LLMMessagesAppendFrame([{"role": role, "content": text}], run_llm=False)
        frame.interruptible = False
        await self._collector.push_frame(frame)

    def watch(self, frame: frames.Frame) -> None:
        """Learn what became of the prompt from a frame that passes the collector."""
        if self._playback and isinstance(frame, frames.InterruptionFrame):
            self._playback.cut()
        elif self._playback and isinstance(frame, frames.ErrorFrame):
            if isinstance(frame.processor, TTSService):
                self._playback.fail()
        elif not self._output:
            if isinstance(frame, _SOUNDS) and not self._has_voice:
                self._has_voice = True
                if self._playback:
                    self._playback.begin_again()
            self._follow(frame)

    def _on_output(self, _: FrameProcessor, frame: frames.Frame) -> None:
        # The voice stops at an interruption, perhaps before the collector has heard of that.
        if self._playback and self._playback.began and isinstance(frame, frames.InterruptionFrame):
            self._playback.cut()
        self._follow(frame)

    def _follow(self, frame: frames.Frame) -> None:
        if frame is self._awaited_mark:
            self._awaited_mark = None
        elif self._awaited_mark or not self._playback:
            if isinstance(frame, _SOUNDS):
                self._on_other_speech()
        elif isinstance(frame, _SOUNDS):
            self._playback.begin()
            if self._playback.state == "played":
                self._on_other_speech()
        elif isinstance(frame, frames.BotStoppedSpeakingFrame) and self._playback.state == "playing":
            self._playback.finish()
