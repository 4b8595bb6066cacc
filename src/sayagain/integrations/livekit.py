"""A LiveKit task that collects a task's values and then hands the session back."""

from collections.abc import AsyncIterable, AsyncIterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sayagain.extras import missing_extra
from sayagain.integrations.turns import Digression, NBest, Timing, TurnTaker, joined
from sayagain.runtime.call import Call

try:
    from livekit import rtc
    from livekit.agents import (
        Agent,
        AgentStateChangedEvent,
        AgentTask,
        ModelSettings,
        StopResponse,
        UserStateChangedEvent,
        llm,
        stt,
    )
except ImportError as error:
    raise ImportError(missing_extra("the LiveKit adapter", "livekit")) from error

_UNSET = 0.0, 1.0
"""What plugins give when the provider has no score."""


def _score(confidence: float | None) -> float | None:
    return None if confidence in _UNSET else confidence


class CollectTask(AgentTask[Call]):
    """`await CollectTask(policy.start())` in a tool or in `on_enter` gives the finished call.

    It uses the session's recognizer and voice, and no language model.
    """

    def __init__(
        self,
        call: Call,
        *,
        timing: Timing | None = None,
        digression: Digression | None = None,
        **options: Any,
    ) -> None:
        super().__init__(instructions="", llm=None, **options)
        timing = timing or Timing()
        # LiveKit says when a spoken reply is over, so a pause alone must not end it.
        self._turns = TurnTaker(call, self._say, replace(timing, pause=timing.speech), digression)
        self._listening: list[tuple[Any, str, Any]] = []

    async def on_enter(self) -> None:
        session = self.session
        self._listening = [
            (session, "user_state_changed", self._on_user_state),
            (session, "agent_state_changed", self._on_agent_state),
        ]
        with suppress(RuntimeError):  # a session need not have a room
            self._listening.append((session.room_io.room, "sip_dtmf_received", self._on_key))
        for emitter, event, handler in self._listening:
            emitter.on(event, handler)
        await self._say(self._turns.call.prompt.text)

    async def on_exit(self) -> None:
        for emitter, event, handler in self._listening:
            emitter.off(event, handler)
        self._turns.hang_up()

    def cancel(self) -> None:
        """LiveKit calls this when the session closes. The result is then an abandoned call, not an error."""
        self._turns.hang_up()
        self._finish()
        super().cancel()

    def press(self, key: str) -> None:
        """One key. Those of a SIP caller in the session's room come here by themselves."""
        self._turns.add_key(key)

    async def stt_node(
        self, audio: AsyncIterable[rtc.AudioFrame], model_settings: ModelSettings
    ) -> AsyncIterator[stt.SpeechEvent]:
        """Keeps the alternatives and their scores. The end of a turn sees only the first, averaged."""
        async for event in Agent.default.stt_node(self, audio, model_settings):
            if event.type == stt.SpeechEventType.FINAL_TRANSCRIPT:
                self._turns.add_speech([(each.text, _score(each.confidence)) for each in event.alternatives])
            yield event

    async def on_user_turn_completed(self, turn_ctx: llm.ChatContext, new_message: llm.ChatMessage) -> None:
        text, turns = new_message.text_content or "", self._turns
        kept: NBest = joined(turns.pieces)
        if (
            not kept or kept[0][0].split() != text.split()
        ):  # LiveKit dropped a piece, or went by an interim one
            turns.pieces = []
            turns.add_speech([(text, _score(new_message.transcript_confidence))])
        # `StopResponse` would leave the turn out of the history.
        history = self.chat_ctx.copy()
        history.insert(new_message)
        await self.update_chat_ctx(history)
        self.session.history.insert(new_message)
        await turns.commit()
        raise StopResponse

    async def _say(self, text: str) -> None:
        speech = self.session.say(text)
        if self._turns.call.outcome is not None:
            speech.add_done_callback(lambda _: self._finish())

    def _finish(self) -> None:
        if not self.done():
            self.complete(self._turns.call)

    def _on_user_state(self, event: UserStateChangedEvent) -> None:
        if "speaking" in (event.old_state, event.new_state):
            self._turns.caller_speaks(event.new_state == "speaking")

    def _on_agent_state(self, event: AgentStateChangedEvent) -> None:
        self._turns.agent_speaks(event.new_state != "listening")

    def _on_key(self, event: rtc.SipDTMF) -> None:
        self.press(event.digit)
