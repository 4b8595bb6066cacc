"""A real LiveKit session, but for the voice detector, the recognizer, the voice and the speaker."""

import asyncio
import time

from livekit.agents import DEFAULT_API_CONNECT_OPTIONS, Agent, AgentSession, APIError, llm, stt, tts, vad
from livekit.agents.voice import io

from sayagain.integrations.livekit import CollectTask

from .phone import RATE, Phone


class Detector(vad.VAD):
    def __init__(self):
        super().__init__(capabilities=vad.VADCapabilities(update_interval=0.1))

    def stream(self):
        self.latest = DetectorStream(self)
        return self.latest

    def send(self, kind, seconds=0.0):
        event = vad.VADEvent(kind, 0, time.time(), seconds, 0.0, raw_accumulated_speech=seconds)
        self.latest._event_ch.send_nowait(event)


class DetectorStream(vad.VADStream):
    async def _main_task(self):
        await asyncio.Future()


class Recognizer(stt.STT):
    def __init__(self):
        super().__init__(capabilities=stt.STTCapabilities(streaming=True, interim_results=True))
        self.events = asyncio.Queue()

    def stream(self, *, language=None, conn_options=DEFAULT_API_CONNECT_OPTIONS):
        return RecognizerStream(stt=self, conn_options=conn_options)

    async def _recognize_impl(self, buffer, *, language, conn_options):
        raise NotImplementedError("it only streams")


class RecognizerStream(stt.RecognizeStream):
    async def _run(self):
        while True:
            self._event_ch.send_nowait(await self._stt.events.get())


class Voice(tts.TTS):
    def __init__(self, phone):
        super().__init__(capabilities=tts.TTSCapabilities(streaming=True), sample_rate=RATE, num_channels=1)
        self.phone = phone

    def stream(self, *, conn_options=DEFAULT_API_CONNECT_OPTIONS):
        return VoiceStream(tts=self, conn_options=conn_options)

    def synthesize(self, text, *, conn_options=DEFAULT_API_CONNECT_OPTIONS):
        raise NotImplementedError("it only streams")


class VoiceStream(tts.SynthesizeStream):
    async def _run(self, emitter):
        emitter.initialize(
            request_id="r", sample_rate=RATE, num_channels=1, mime_type="audio/pcm", stream=True
        )
        text = "".join([words async for words in self._input_ch if isinstance(words, str)])
        emitter.start_segment(segment_id="s")
        try:
            async for sound in self._tts.phone.synthesize(text):
                emitter.push(sound)
        except ConnectionError as error:
            raise APIError(str(error), retryable=False) from None
        emitter.end_segment()


class Speaker(io.AudioOutput):
    """Plays in its own time and can pause, as a room's does."""

    def __init__(self, phone):
        super().__init__(label="speaker", capabilities=io.AudioOutputCapabilities(pause=True))
        self.phone, self._sounds, self._playing, self._may_play = phone, None, None, asyncio.Event()
        self._may_play.set()

    async def capture_frame(self, frame):
        await super().capture_frame(frame)
        if self._sounds is None:
            self._sounds = asyncio.Queue()
            self._playing = asyncio.create_task(self._play(self._sounds))
            self._playing.add_done_callback(
                lambda task: self.on_playback_finished(playback_position=0, interrupted=task.cancelled())
            )
        self._sounds.put_nowait(bytes(frame.data))

    async def _play(self, sounds):
        await self._may_play.wait()
        self.on_playback_started(created_at=time.time())
        while sound := await sounds.get():
            await self._may_play.wait()
            await self.phone.play(sound)

    def flush(self):
        super().flush()
        if self._sounds:
            self._sounds.put_nowait(None)
        self._sounds = None

    def clear_buffer(self):
        if self._playing:
            self._playing.cancel()

    def pause(self):
        self._may_play.clear()

    def resume(self):
        self._may_play.set()


class Model(llm.LLM):
    """Calls the tool once, and then has nothing to say."""

    def __init__(self, phone):
        super().__init__()
        self.phone = phone

    def chat(self, *, chat_ctx, tools=None, conn_options=DEFAULT_API_CONNECT_OPTIONS, **_):
        self.phone.model_runs += 1
        self.phone.model_context = self.phone.history(chat_ctx.items)
        return ModelStream(self, chat_ctx=chat_ctx, tools=tools, conn_options=conn_options)


class ModelStream(llm.LLMStream):
    async def _run(self):
        if self._llm.phone.model_runs == 1:
            tool = llm.FunctionToolCall(name="collect", arguments="{}", call_id="1")
            self._event_ch.send_nowait(llm.ChatChunk(id="1", delta=llm.ChoiceDelta(tool_calls=[tool])))


class Host(Agent):
    def __init__(self, phone, **models):
        super().__init__(instructions="", **models)
        self.phone = phone

    async def on_enter(self):
        if self.llm:
            self.session.generate_reply()
        else:
            await self.collect()

    @llm.function_tool
    async def collect(self):
        """Take the caller's details."""
        self.phone.task = CollectTask(self.phone.call, **self.phone.options)
        self.phone.ended.set_result(await self.phone.task)
        return self.phone.call.outcome


def _report_unless_the_voices(loop, context):
    """LiveKit never retrieves the error of a failed synthesis, and asyncio would print each at exit."""
    if not isinstance(context.get("exception"), APIError):
        loop.default_exception_handler(context)


class LiveKitPhone(Phone):
    async def connect(
        self, on_agent=False, in_tool=False, turn_detection="vad", has_voice=True, **interruption
    ):
        asyncio.get_running_loop().set_exception_handler(_report_unless_the_voices)
        self.recognizer, self.detector = Recognizer(), Detector()
        models = {"stt": self.recognizer, "vad": self.detector} | ({"tts": Voice(self)} if has_voice else {})
        interruption |= {"mode": "vad", "min_words": self.min_words}
        self.session = AgentSession(
            **({"vad": None} if on_agent else models),
            turn_handling={"turn_detection": turn_detection, "interruption": interruption},
            aec_warmup_duration=None,
        )
        self.session.output.audio = Speaker(self)
        self.announced, self.captions = [], []
        self.session.on("conversation_item_added", lambda event: self.announced.append(event.item))
        self.session.on("user_input_transcribed", lambda event: self.captions.append(event.transcript))
        self.host = Host(self, llm=Model(self) if in_tool else None, **(models if on_agent else {}))
        await self.session.start(self.host)

    async def hang_up(self):
        await self.session.aclose()

    def history(self, items=None):
        items = self.session.history.items if items is None else items
        return [(item.role, item.text_content) for item in items if item.type == "message"]

    async def detect(self, is_speech):
        kinds = vad.VADEventType
        self.detector.send(kinds.START_OF_SPEECH if is_speech else kinds.END_OF_SPEECH)
        if is_speech:  # speech pauses the voice once it has lasted half a second
            loop = asyncio.get_running_loop()
            self._lasted = loop.call_later(0.5, self.detector.send, kinds.INFERENCE_DONE, 0.5)
        else:
            self._lasted.cancel()

    async def transcribe(self, n_best, kind=stt.SpeechEventType.FINAL_TRANSCRIPT):
        alternatives = [stt.SpeechData("en", text, confidence=score or 0.0) for text, score in n_best]
        self.recognizer.events.put_nowait(stt.SpeechEvent(kind, alternatives=alternatives))

    async def guess(self, text):
        await self.transcribe([(text, None)], stt.SpeechEventType.INTERIM_TRANSCRIPT)

    async def key(self, key):
        self.task.press(key)
