"""A LiveKit task that collects a task's values and then hands the session back."""

import asyncio
import math
import time
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sayagain.extras import missing_extra
from sayagain.integrations.hooks import AfterTurn, Digression
from sayagain.integrations.playback import now
from sayagain.integrations.timing import Timing
from sayagain.integrations.turns import TurnTaker
from sayagain.runtime.call import Call

try:
    from livekit import rtc
    from livekit.agents import (
        NOT_GIVEN,
        Agent,
        AgentTask,
        ModelSettings,
        StopResponse,
        UserStateChangedEvent,
        llm,
    )
    from livekit.agents.stt import SpeechData, SpeechEvent, SpeechEventType
    from livekit.agents.tokenize.basic import split_words

    from sayagain.integrations.livekit_line import LiveKitLine
except ImportError as error:
    raise ImportError(missing_extra("the LiveKit adapter", "livekit")) from error

_UNSET = 0.0, 1.0
"""What plugins give when the provider has no score."""
_HIDDEN_WORD = "xxx"
"""LiveKit counts words to decide on barge-in, and takes the usual mask for punctuation."""
_INTERIM_EVENTS = SpeechEventType.INTERIM_TRANSCRIPT, SpeechEventType.PREFLIGHT_TRANSCRIPT


def _score(confidence: float | None) -> float | None:
    return None if confidence in _UNSET else confidence


def _length(text: str) -> int:
    return len(split_words(text, split_character=True))


def _masked(event: SpeechEvent) -> SpeechEvent:
    """Copy only what cannot hold the words, since plugins put them in several fields."""
    best = event.alternatives[0]
    text = " ".join([_HIDDEN_WORD] * _length(best.text))
    data = SpeechData(best.language, text, best.start_time, best.end_time, best.confidence, best.speaker_id)
    return replace(event, alternatives=[data])


def _inherited(name: str) -> property:
    """Make a setting default to that of the agent that awaits the task, and not to the session's."""

    def setting(task: AgentTask) -> Any:
        agent, value = task, getattr(Agent, name).fget(task)
        while value is NOT_GIVEN and (agent := getattr(agent, "_old_agent", None)):
            value = getattr(agent, name)
        return value

    return property(setting)


class CollectTask(AgentTask[Call]):
    """`await CollectTask(policy.start())` in a tool or in `on_enter` gives the finished call.

    It uses the recognizer and voice of the agent that awaits it or of the session, and no language model.
    """

    stt = _inherited("stt")
    tts = _inherited("tts")
    vad = _inherited("vad")
    turn_detection = _inherited("turn_detection")
    allow_interruptions = _inherited("allow_interruptions")

    def __init__(
        self,
        call: Call,
        *,
        timing: Timing | None = None,
        digression: Digression | None = None,
        after_turn: AfterTurn | None = None,
        **options: Any,
    ) -> None:
        super().__init__(instructions="", llm=None, **options)
        self._timing = timing or Timing()
        self._line = LiveKitLine(self, self._on_other_speech, self._on_played_out)
        self._turns = TurnTaker(call, self._line, self._timing, digression, after_turn)
        self._running: asyncio.Task[None] | None = None
        self._listening: list[tuple[Any, str, Any]] = []
        self._too_short: list[SpeechEvent] = []
        """Transcripts of speech over a prompt that is so far below `min_words`."""
        self._last_final = -math.inf
        self._interim = ""

    async def on_enter(self) -> None:
        session = self.session
        self._listening = [
            (session, "user_state_changed", self._on_user_state),
            (session, "agent_state_changed", self._line.on_agent_state),
            (session, "error", self._line.on_error),
        ]
        with suppress(RuntimeError):  # a session need not have a room
            self._listening.append((session.room_io.room, "sip_dtmf_received", self._on_key))
        for emitter, event, handler in self._listening:
            emitter.on(event, handler)
        self._turns.reply_timeout = self._activity.max_endpointing_delay + self._timing.pause
        if session.user_state == "speaking":
            self._turns.speech.start()
        self._running = asyncio.create_task(self._turns.run())
        self._running.add_done_callback(lambda _: self._finish())

    async def on_exit(self) -> None:
        for emitter, event, handler in self._listening:
            emitter.off(event, handler)
        self._finish()

    def cancel(self) -> None:
        """LiveKit calls this when the session closes. The result is then an abandoned call, not an error."""
        self._finish()
        super().cancel()

    def press(self, key: str) -> None:
        """Take one key. Those of a SIP caller in the session's room come here by themselves."""
        self._turns.keypad.press(key)
        self._turns.wake()

    async def stt_node(
        self, audio: AsyncIterable[rtc.AudioFrame], model_settings: ModelSettings
    ) -> AsyncIterator[SpeechEvent]:
        """Take the alternatives and their scores here, since a finished turn keeps only the first."""
        async for event in Agent.default.stt_node(self, audio, model_settings):
            for passed in self._hear(event):
                yield passed
            self._turns.wake()
            await asyncio.sleep(0)  # so that LiveKit reports a start of speech before its words are taken

    async def transcription_node(
        self, text: AsyncIterable[str], model_settings: ModelSettings
    ) -> AsyncIterator[str]:
        """Keep a sensitive prompt out of the captions, and so out of the history."""
        if mask := self._line.mask():
            yield mask
        async for words in text:
            if not mask:
                yield words

    async def on_user_turn_completed(self, turn_ctx: llm.ChatContext, new_message: llm.ChatMessage) -> None:
        # A turn that the host commits by hand may end on an interim transcript.
        if self._interim and self._activity._turn_detection == "manual":
            self._turns.speech.add([(self._interim, None)])
            self._interim = ""
        self._turns.speech.end_reply()
        self._turns.wake()
        raise StopResponse

    def _hear(self, event: SpeechEvent) -> list[SpeechEvent]:
        """Take in one of the recognizer's events, and return those that LiveKit may see."""
        turns, speech = self._turns, self._turns.speech
        if not (event.alternatives and event.alternatives[0].text.strip()):
            return [event]
        if event.type == SpeechEventType.FINAL_TRANSCRIPT:
            self._interim = ""
            return self._hear_final(event)
        if event.type in _INTERIM_EVENTS:
            speech.add_interim()
            self._interim = event.alternatives[0].text
            if not turns.counts(speech.next_words_began()):
                return []
        return [_masked(event) if turns.redactor.slots else event]

    def _hear_final(self, event: SpeechEvent) -> list[SpeechEvent]:
        """Take in a final transcript. Over a prompt, hold it back until it has enough words to barge in."""
        is_continued = now() < self._last_final + self._timing.transcript
        turns, events = self._turns, [*self._too_short, event] if is_continued else [event]
        self._last_final = now()
        counts = turns.counts(turns.speech.next_words_began())
        length = sum(_length(each.alternatives[0].text) for each in events)
        length += sum(_length(piece.n_best[0][0]) for piece in turns.speech.pieces)
        if counts and turns.is_playing() and length < self.session.options.interruption["min_words"]:
            # LiveKit would skip the end of this turn, and put its words in front of the next.
            self._too_short = events
            return []
        self._too_short = []
        for each in events:
            turns.speech.add([(one.text, _score(one.confidence)) for one in each.alternatives])
        if not counts:  # late words for an earlier prompt must not cut this one off
            return []
        hides = turns.redactor.hides_speech
        return [_masked(each) if hides(each.alternatives[0].text) else each for each in events]

    def _finish(self) -> None:
        if self._running:
            self._running.cancel()
        self._turns.hang_up()
        if not self.done():
            self.complete(self._turns.call)

    def _on_user_state(self, event: UserStateChangedEvent) -> None:
        if event.new_state == "speaking":
            self._too_short = []
            self._turns.speech.start(max(0.0, time.time() - event.created_at))
        else:
            self._turns.speech.stop()
        self._turns.wake()

    def _on_other_speech(self, is_speaking: bool) -> None:
        self._turns.voice_last_busy = math.inf if is_speaking else now()

    def _on_played_out(self) -> None:
        """Set aside words that did not stop the prompt, as LiveKit does unless the host commits turns."""
        if self._activity and self._activity._turn_detection != "manual":
            self._turns.speech.pass_over()

    def _on_key(self, event: rtc.SipDTMF) -> None:
        self.press(event.digit)
