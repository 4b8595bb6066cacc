"""The adapters, inside the real frameworks, with no network."""

import asyncio
import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from sayagain.integrations.turns import Timing
from sayagain.models.recognizer import predict_channels
from sayagain.policy.strategy import Strategy
from sayagain.runtime.policy import Policy
from sayagain.task.schema import Task

pytestmark = pytest.mark.extras
EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def policy():
    slots = {"town": {"values": ["Dalton", "Bolton", "York"]}, "pin": {"type": "digits", "length": 3}}
    task = Task.model_validate({"slots": slots, "asr": {"confidence": True}})
    policy = Policy(task, predict_channels(task), Strategy(name="always-confirm"))
    policy.start().hear("warm")
    return policy


def heard(call):
    return [turn.heard.transcripts for turn in call.record().turns]


async def weather(text):
    return "It is sunny." if "weather" in text else None


@pytest.fixture
def pipecat():
    pytest.importorskip("pipecat")
    from pipecat.frames import frames
    from pipecat.pipeline.pipeline import Pipeline
    from pipecat.tests.utils import SleepFrame, run_test

    from sayagain.integrations import pipecat as adapter

    def run(call, events, after=(), **options):
        collector, ended = adapter.Collector(**options), []
        collector.add_event_handler("on_call_ended", lambda _, call: ended.append(call))
        sent = [adapter.CollectFrame(call)]
        for event in events:
            group = event if isinstance(event, list) else [event]
            sent += [
                frames.TranscriptionFrame(each, "u", "") if isinstance(each, str) else each for each in group
            ]
            sent.append(SleepFrame(0.3))
        down, _ = asyncio.run(run_test(Pipeline([collector, *after]), frames_to_send=sent, start_timeout=60))
        assert ended == [call]
        return down

    return SimpleNamespace(run=run, frames=frames, adapter=adapter, Sleep=SleepFrame)


def test_pipecat_collects_and_steps_aside(pipecat, policy):
    from pipecat.audio.dtmf.types import KeypadEntry

    frames, call = pipecat.frames, policy.start()
    alternatives = [
        SimpleNamespace(transcript=text, confidence=score)
        for text, score in (("Dalton", 0.6), ("Bolton", 0.5))
    ]
    scored = frames.TranscriptionFrame(
        "Dalton", "u", "", result=SimpleNamespace(channel=SimpleNamespace(alternatives=alternatives))
    )
    keys = [frames.InputDTMFFrame(KeypadEntry(key)) for key in "042#"]
    events = ["how is the weather up there today", scored, ["no", "Bolton"], "yes", keys, "yes", "thanks"]
    down = pipecat.run(call, events, timing=Timing(pause=0.1), digression=weather)
    assert call.values == {"town": "Bolton", "pin": "042"}
    assert heard(call)[:2] == [(("Dalton", 0.6), ("Bolton", 0.5)), (("no Bolton", None),)]
    spoken = [frame.text for frame in down if isinstance(frame, frames.TTSSpeakFrame)]
    assert spoken[:2] == ["What is the town?", "It is sunny. What is the town?"] and len(spoken) == 7
    assert [frame.text for frame in down if isinstance(frame, frames.TranscriptionFrame)] == ["thanks"]


def test_pipecat_counts_silence_only_when_nobody_speaks(pipecat, policy):
    frames, call = pipecat.frames, policy.start()
    events = [
        frames.BotStartedSpeakingFrame(),
        [frames.VADUserStartedSpeakingFrame(), frames.BotStoppedSpeakingFrame()],
        frames.VADUserStoppedSpeakingFrame(),
    ]
    pipecat.run(call, events, timing=Timing(silence=0.2))
    assert (call.outcome, heard(call)) == ("abandoned", [()])


def test_pipecat_keeps_the_language_model_out_of_a_barge_in(pipecat, policy):
    from pipecat.processors.aggregators.llm_context import LLMContext
    from pipecat.processors.aggregators.llm_response_universal import (
        LLMUserAggregator,
        LLMUserAggregatorParams,
    )
    from pipecat.turns.user_stop import SpeechTimeoutUserTurnStopStrategy
    from pipecat.turns.user_turn_strategies import UserTurnStrategies

    frames, context = pipecat.frames, LLMContext()
    strategies = UserTurnStrategies(stop=[SpeechTimeoutUserTurnStopStrategy()])
    params = LLMUserAggregatorParams(user_turn_strategies=strategies, user_turn_stop_timeout=0.1)
    events = [
        frames.BotStartedSpeakingFrame(),
        frames.VADUserStartedSpeakingFrame(),
        [frames.VADUserStoppedSpeakingFrame(), "agent"],
        pipecat.Sleep(0.5),
    ]
    pipecat.run(policy.start(), events, [LLMUserAggregator(context, params=params)], timing=Timing(pause=0.1))
    assert context.get_messages() == []


@pytest.mark.parametrize(
    ("result", "n_best"),
    [
        (None, [("York", None)]),
        ({"alternatives": [{"transcript": "Yorke", "confidence": 0.7}]}, [("Yorke", 0.7)]),
        ({"words": [{"confidence": 0.9}, {"confidence": 0.4}]}, [("York", 0.4)]),
        ({"result": {"json": '{"NBest": [{"Display": "York.", "Confidence": 0.8}]}'}}, [("York.", 0.8)]),
    ],
)
def test_scores_in_providers_results(pipecat, result, n_best):
    assert (
        pipecat.adapter.provider_n_best(pipecat.frames.TranscriptionFrame("York", "u", "", result=result))
        == n_best
    )


def livekit_call(call, replies, **options):
    """Returns the session's history. Each reply is an N-best list, keys, or None for silence."""
    pytest.importorskip("livekit.agents")
    from sayagain.integrations.livekit import CollectTask

    example = SimpleNamespace(**runpy.run_path(EXAMPLES / "livekit_agent.py"))

    async def phone():
        keyboard, task = example.Keyboard(), CollectTask(call, **options)
        (session, prompts), clerk = example.typed_session(keyboard), example.Clerk(task)
        await session.start(clerk)
        for reply in replies:
            await prompts.get()
            if isinstance(reply, list):
                keyboard.type(*reply)
            for key in reply if isinstance(reply, str) else ():
                task.press(key)
        await prompts.get()
        if call.outcome is None:
            await session.aclose()
        assert await clerk.finished is call
        await session.aclose()
        return [(item.role, item.text_content) for item in session.history.items if item.type == "message"]

    return asyncio.run(asyncio.wait_for(phone(), 60))


def test_livekit_collects_and_keeps_the_history(policy):
    call = policy.start()
    replies = [
        [("how is the weather up there today", 0.9)],
        [("Dalton", 0.6), ("Bolton", 0.5)],
        [("yes", 1.0)],
        "042#",
        [("yes", 0.0)],
    ]
    history = livekit_call(call, replies, digression=weather)
    assert call.values == {"town": "Dalton", "pin": "042"}
    assert heard(call) == [
        (("Dalton", 0.6), ("Bolton", 0.5)),
        (("yes", None),),
        (("042#", None),),
        (("yes", None),),
    ]
    assert history[2:4] == [("assistant", "It is sunny. What is the town?"), ("user", "Dalton")]


def test_livekit_silence_and_hanging_up(policy):
    call = policy.start()
    livekit_call(call, [None], timing=Timing(silence=0.5))
    assert (call.outcome, heard(call)[0]) == ("abandoned", ())


@pytest.mark.parametrize("framework", ["pipecat", "livekit"])
def test_the_examples_run(policy, tmp_path, framework):
    pytest.importorskip(framework)
    policy.save(tmp_path / "policy.json")
    command = [sys.executable, EXAMPLES / f"{framework}_agent.py", tmp_path / "policy.json"]
    done = subprocess.run(command, input="York\nyes\n123\nyes\n", capture_output=True, text=True, timeout=200)
    assert "completed {'town': 'York', 'pin': '123'}" in done.stdout, done.stderr
