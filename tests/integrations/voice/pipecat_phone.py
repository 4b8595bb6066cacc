"""A real Pipecat pipeline, but for the recognizer, the language model, the voice and the speaker."""

import asyncio
from types import SimpleNamespace

from pipecat.audio.dtmf.types import KeypadEntry
from pipecat.frames import frames
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import (
    LLMContextAggregatorPair,
    LLMUserAggregatorParams,
)
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.services.settings import STTSettings, TTSSettings
from pipecat.services.stt_service import STTService
from pipecat.services.tts_service import TTSService
from pipecat.transports.base_output import BaseOutputTransport
from pipecat.transports.base_transport import TransportParams
from pipecat.turns.user_start import MinWordsUserTurnStartStrategy
from pipecat.turns.user_stop import SpeechTimeoutUserTurnStopStrategy
from pipecat.turns.user_turn_strategies import UserTurnStrategies
from pipecat.workers.runner import WorkerRunner

from sayagain.integrations.pipecat import CollectFrame, Collector

from .phone import RATE, Phone


class Recognizer(STTService):
    async def run_stt(self, audio):
        yield None


class Model(FrameProcessor):
    def __init__(self, phone):
        super().__init__()
        self.phone = phone

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        if isinstance(frame, frames.LLMContextFrame):
            self.phone.model_runs += 1
        else:
            await self.push_frame(frame, direction)


class Voice(TTSService):
    def __init__(self, phone):
        settings = TTSSettings(model=None, voice=None, language=None)
        super().__init__(push_start_frame=True, push_stop_frames=True, sample_rate=RATE, settings=settings)
        self.phone = phone

    async def run_tts(self, text, context_id):
        try:
            async for sound in self.phone.synthesize(text):
                yield frames.TTSAudioRawFrame(sound, RATE, 1, context_id=context_id)
        except ConnectionError as error:
            yield frames.ErrorFrame(str(error))


class Speaker(BaseOutputTransport):
    def __init__(self, phone):
        super().__init__(TransportParams(audio_out_enabled=True, audio_out_10ms_chunks=10))
        self.phone = phone

    async def start(self, frame):
        await super().start(frame)
        await self.set_transport_ready(frame)

    async def write_audio_frame(self, frame):
        await self.phone.play(frame.audio)
        return True


class PipecatPhone(Phone):
    async def connect(self, strategies=None, mute=(), first=(), nested=False, aggregates=True):
        start = [MinWordsUserTurnStartStrategy(min_words=self.min_words)] if self.min_words else None
        strategies = strategies or UserTurnStrategies(start=start, stop=[SpeechTimeoutUserTurnStopStrategy()])
        params = LLMUserAggregatorParams(user_turn_strategies=strategies, user_mute_strategies=list(mute))
        self.context = LLMContext()
        user, assistant = LLMContextAggregatorPair(self.context, user_params=params)
        settings = STTSettings(model=None, language=None)
        self.recognizer = Recognizer(ttfs_p99_latency=self.lag + 0.1, settings=settings)
        self.collector = Collector(**self.options)
        self.collector.add_event_handler("on_call_ended", lambda _, call: self.ended.set_result(call))
        ear = [self.recognizer, self.collector]
        rest = [Model(self), Voice(self), Speaker(self)]
        steps = [*([Pipeline(ear)] if nested else ear), *([user, *rest, assistant] if aggregates else rest)]
        self.worker = PipelineWorker(
            Pipeline(steps),
            params=PipelineParams(audio_out_sample_rate=RATE),
            enable_rtvi=False,
            cancel_on_idle_timeout=False,
        )
        runner = WorkerRunner(handle_sigint=False)
        await runner.add_workers(self.worker)
        self._running = asyncio.create_task(runner.run())
        for frame in first:
            await self.worker.queue_frame(frame)
            await asyncio.sleep(0.1)
        await self.collect()

    async def collect(self):
        self.ended = asyncio.get_running_loop().create_future()
        await self.worker.queue_frame(CollectFrame(self.call))

    async def hang_up(self):
        if not self._running.done():
            await self.worker.cancel()
        await self._running

    def history(self):
        return [(message["role"], message["content"]) for message in self.context.get_messages()]

    async def detect(self, is_speech):
        started, stopped = frames.VADUserStartedSpeakingFrame(), frames.VADUserStoppedSpeakingFrame(0.2)
        await self.worker.queue_frame(started if is_speech else stopped)

    async def transcribe(self, n_best, **fields):
        alternatives = [SimpleNamespace(transcript=text, confidence=score) for text, score in n_best]
        result = SimpleNamespace(channel=SimpleNamespace(alternatives=alternatives))
        frame = frames.TranscriptionFrame(n_best[0][0], "caller", "", result=result, **fields)
        await self.recognizer.push_frame(frame)

    async def guess(self, text):
        await self.recognizer.push_frame(frames.InterimTranscriptionFrame(text, "caller", ""))

    async def key(self, key):
        await self.worker.queue_frame(frames.InputDTMFFrame(KeypadEntry(key)))
