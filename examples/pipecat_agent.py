"""A Pipecat pipeline that collects a policy's values. It needs no account: you type, and it prints.

    python examples/pipecat_agent.py out/policy.json

For a voice, put a transport's input and a recognizer before the collector, and replace `Printer` by a
text-to-speech service and the transport's output.
"""

import asyncio
import sys

from loguru import logger
from pipecat.frames.frames import EndFrame, TranscriptionFrame, TTSSpeakFrame
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.workers.runner import WorkerRunner

import sayagain
from sayagain.integrations.pipecat import CollectFrame, Collector
from sayagain.integrations.turns import Timing


class Printer(FrameProcessor):
    """Stands in for the voice."""

    def __init__(self):
        super().__init__()
        self.prompts = asyncio.Queue()

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        if isinstance(frame, TTSSpeakFrame):
            print("Agent:", frame.text, flush=True)
            self.prompts.put_nowait(frame.text)
        await self.push_frame(frame, direction)


async def main(path):
    call = sayagain.load_policy(path).start()
    collector, printer = Collector(timing=Timing(pause=0, silence=60)), Printer()
    worker = PipelineWorker(Pipeline([collector, printer]), enable_rtvi=False, cancel_on_idle_timeout=False)

    @collector.event_handler("on_call_ended")
    async def on_call_ended(collector, call):
        print(call.outcome, call.values)

    async def type_replies():
        await worker.queue_frame(CollectFrame(call))
        while await printer.prompts.get() and call.outcome is None:
            line = await asyncio.to_thread(sys.stdin.readline)
            if not line:
                break
            await worker.queue_frame(TranscriptionFrame(line, user_id="caller", timestamp=""))
        await worker.queue_frame(EndFrame())

    runner = WorkerRunner()
    await runner.add_workers(worker)
    await asyncio.gather(runner.run(), type_replies())


if __name__ == "__main__":
    logger.disable("pipecat")
    asyncio.run(main(sys.argv[1]))
