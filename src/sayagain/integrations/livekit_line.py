"""Speaking a call's prompts in a LiveKit session, and following how far each has played."""

import time
from collections.abc import Callable

from livekit.agents import Agent, AgentStateChangedEvent, ErrorEvent, llm, tts
from livekit.agents.voice import SpeechHandle

from sayagain.integrations.playback import Playback
from sayagain.integrations.prompting import Role


class LiveKitLine:
    """The voice and the history of an agent's session."""

    def __init__(
        self, agent: Agent, on_other_speech: Callable[[bool], None], on_played_out: Callable[[], None]
    ) -> None:
        self._agent, self._on_other_speech, self._on_played_out = agent, on_other_speech, on_played_out
        self._playbacks: dict[SpeechHandle, Playback] = {}
        """The prompts that LiveKit has not finished with."""

    async def say(self, playback: Playback) -> None:
        handle = self._agent.session.say(playback.text)
        self._playbacks[handle] = playback
        handle.add_done_callback(self._on_done)

    async def hush(self) -> None:
        for handle in self._playbacks:
            handle.interrupt(force=True)
        # What was said of a prompt enters the history when it stops, and belongs before the reply.
        for handle in list(self._playbacks):
            await handle.wait_for_playout()

    async def note(self, role: Role, text: str) -> None:
        if role == "assistant":  # LiveKit adds these itself, as far as they were played
            return
        message = llm.ChatMessage(role=role, content=[text], created_at=time.time())
        history = self._agent.chat_ctx.copy()
        history.insert(message)
        await self._agent.update_chat_ctx(history)
        # Nothing public both adds to the session's history and tells its listeners.
        self._agent.session._conversation_item_added(message)

    def mask(self) -> str | None:
        """Return what to show in place of the words that are being said, if they must be hidden."""
        playback = self._current()
        return playback.shown if playback and playback.shown != playback.text else None

    def on_agent_state(self, event: AgentStateChangedEvent) -> None:
        playback = self._current()
        if playback and event.new_state == "speaking":
            playback.begin()
        if playback:
            playback.set_paused(event.new_state != "speaking")
        self._on_other_speech(not playback and event.new_state == "speaking")

    def on_error(self, event: ErrorEvent) -> None:
        if isinstance(event.error, tts.TTSError) and not event.error.recoverable:
            if playback := self._current():
                playback.fail()

    def _current(self) -> Playback | None:
        return self._playbacks.get(self._agent.session.current_speech)

    def _on_done(self, handle: SpeechHandle) -> None:
        playback = self._playbacks.pop(handle)
        if handle.interrupted:
            playback.cut()
        elif playback.is_live:
            playback.finish()
            self._on_played_out()
