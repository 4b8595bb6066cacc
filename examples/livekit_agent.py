"""A LiveKit agent that collects a policy's values. It needs no account: you type, and it prints.

    python examples/livekit_agent.py out/policy.json

For a voice, start `Clerk` in your own entry point, with a session that has a real recognizer and voice.
"""

import asyncio
import sys

from livekit.agents import DEFAULT_API_CONNECT_OPTIONS, Agent, AgentSession, stt

import sayagain
from sayagain.integrations.livekit import CollectTask
from sayagain.integrations.turns import Timing


class Clerk(Agent):
    def __init__(self, task):
        super().__init__(instructions="You take bookings.")
        self.task, self.finished = task, asyncio.Future()

    async def on_enter(self):
        call = await self.task
        self.finished.set_result(call)


class Keyboard(stt.STT):
    """Stands in for the recognizer."""

    def __init__(self):
        super().__init__(capabilities=stt.STTCapabilities(streaming=True, interim_results=False))
        self.events = asyncio.Queue()

    def type(self, *n_best):
        alternatives = [stt.SpeechData("en", text, confidence=score) for text, score in n_best]
        self.events.put_nowait(stt.SpeechEvent(stt.SpeechEventType.START_OF_SPEECH))
        self.events.put_nowait(
            stt.SpeechEvent(stt.SpeechEventType.FINAL_TRANSCRIPT, alternatives=alternatives)
        )
        self.events.put_nowait(stt.SpeechEvent(stt.SpeechEventType.END_OF_SPEECH))

    def stream(self, *, language=None, conn_options=DEFAULT_API_CONNECT_OPTIONS):
        return KeyboardStream(stt=self, conn_options=conn_options)

    async def _recognize_impl(self, buffer, *, language, conn_options):
        raise NotImplementedError("it only streams")


class KeyboardStream(stt.RecognizeStream):
    async def _run(self):
        while True:
            self._event_ch.send_nowait(await self._stt.events.get())


def typed_session(keyboard):
    """A session with no room, and a queue of what its agent says."""
    turns = {"turn_detection": "stt", "endpointing": {"min_delay": 0}, "interruption": {"mode": "vad"}}
    session, prompts = AgentSession(stt=keyboard, vad=None, turn_handling=turns), asyncio.Queue()

    @session.on("conversation_item_added")
    def on_item(event):
        if getattr(event.item, "role", None) == "assistant":
            prompts.put_nowait(event.item.text_content)

    return session, prompts


async def main(path):
    call, keyboard = sayagain.load_policy(path).start(), Keyboard()
    session, prompts = typed_session(keyboard)
    clerk = Clerk(CollectTask(call, timing=Timing(silence=60)))
    await session.start(clerk)
    while True:
        print("Agent:", await prompts.get(), flush=True)
        if call.outcome is not None or not (line := await asyncio.to_thread(sys.stdin.readline)):
            break
        keyboard.type((line.strip(), 0.0))  # to LiveKit, 0.0 is no score
    await session.aclose()
    call = await clerk.finished
    print(call.outcome, call.values)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
