"""What is particular to Pipecat."""

import asyncio

import pytest

pytest.importorskip("pipecat")
from pipecat.frames import frames
from pipecat.services import stt_latency
from pipecat.turns.user_mute import AlwaysUserMuteStrategy
from pipecat.turns.user_start import MinWordsUserTurnStartStrategy
from pipecat.turns.user_stop import SpeechTimeoutUserTurnStopStrategy
from pipecat.turns.user_turn_strategies import EagerUserTurnStrategies, UserTurnStrategies

from sayagain.integrations.pipecat import CollectFrame
from sayagain.integrations.turns import Timing

pytestmark = pytest.mark.extras


@pytest.fixture
def framework():
    return "pipecat"


async def test_a_yes_over_one_check_does_not_confirm_the_next(dial, policy):
    """With no aggregator nothing else interrupts, so prompts could queue up."""
    async with dial(policy.start(), {"aggregates": False}, timing=Timing(pause=0.1), lag=0) as phone:
        await phone.answer("Dalton")
        await phone.prompt_begins()
        await phone.speak("no, Bolton", seconds=0.1)
        await asyncio.sleep(0.2)
        await phone.speak("yes", seconds=0.1)
        assert await phone.prompt() == "Did you say Bolton?"
        assert not phone.heard[1].is_whole
        assert await phone.turns() == ["Dalton", "no, Bolton"]


async def test_barge_in_by_final_transcripts_alone(dial, policy):
    start = [MinWordsUserTurnStartStrategy(min_words=2, use_interim=False)]
    strategies = UserTurnStrategies(start=start, stop=[SpeechTimeoutUserTurnStopStrategy()])
    async with dial(policy.start(), {"strategies": strategies}) as phone:
        for reply in ("Dalton please", "no, Bolton", "yes please"):
            await phone.prompt_begins()
            await phone.speak(reply, seconds=0.2, lag=0.1)
        await phone.prompt()
        assert [one.is_whole for one in phone.heard] == [False, False, False, True]


async def test_barge_in_works_although_a_strategy_would_keep_the_turn_open(dial, policy):
    strategies = UserTurnStrategies(stop=[SpeechTimeoutUserTurnStopStrategy(user_speech_timeout=30)])
    async with dial(policy.start(), {"strategies": strategies}) as phone:
        for reply in ("Dalton", "no, Bolton", "yes"):
            await phone.prompt_begins()
            await phone.speak(reply)
        assert [one.seconds < 0.6 for one in phone.heard] == [True] * 3


async def test_an_eager_transcript_does_not_reach_the_language_model(dial, policy):
    async with dial(policy.start(), {"strategies": EagerUserTurnStrategies()}) as phone:
        await phone.prompt()
        await phone.recognizer.push_frame(frames.ProposedUserStartedSpeakingFrame())
        await asyncio.sleep(0.5)
        await phone.recognizer.push_frame(frames.EagerTranscriptionFrame("Dalton", "caller", ""))
        await asyncio.sleep(0.2)
        await phone.transcribe([("Dalton", None)], finalized=True)
        await phone.recognizer.push_frame(frames.ProposedUserStoppedSpeakingFrame())
        assert await phone.prompt() == "Did you say Dalton?"
        assert phone.model_runs == 0


async def test_a_muted_caller_is_not_heard(dial, policy):
    async with dial(policy.start(), {"mute": [AlwaysUserMuteStrategy()]}) as phone:
        await phone.prompt_begins()
        await phone.speak("Bolton", seconds=0.2, lag=0.1)
        await asyncio.sleep(3)
        await phone.speak("Dalton")
        await phone.prompt()
        assert await phone.turns() == ["Dalton"] == phone.said("user")


async def test_keys_interrupt_although_the_caller_is_muted(dial, policy):
    async with dial(policy.start(known={"town": "York"}), {"mute": [AlwaysUserMuteStrategy()]}) as phone:
        await phone.prompt_begins()
        await phone.press("042#")
        await phone.prompt()
        assert [one.is_whole for one in phone.heard] == [False, True]


@pytest.mark.parametrize("provider", ["GOOGLE", "AZURE", "AWS_TRANSCRIBE", "OPENAI"])
async def test_the_rest_of_a_reply_is_awaited_for_the_recognizers_lag(dial, policy, provider):
    lag = getattr(stt_latency, f"{provider}_TTFS_P99") - 0.1
    async with dial(policy.start(), lag=lag) as phone:
        await phone.answer("Dalton")
        await phone.prompt()
        await phone.speak("no", lag=0)
        await asyncio.sleep(lag)
        await phone.transcribe([("Bolton", None)])
        await phone.prompt()
        assert await phone.turns() == ["Dalton", "no Bolton"]


async def test_a_finalized_transcript_ends_the_wait(dial, policy):
    async with dial(policy.start(), lag=50) as phone:
        await phone.prompt()
        await phone.speak()
        await phone.transcribe([("Dalton", None)], finalized=True)
        await asyncio.sleep(5)
        assert await phone.turns() == ["Dalton"]


async def test_a_prompt_waits_for_the_hosts_own_words(dial, policy):
    welcome = frames.TTSSpeakFrame("Welcome. " * 15)
    async with dial(policy.start(), {"first": [welcome], "aggregates": False}) as phone:
        await phone.prompt_begins()
        await phone.speak("Bolton")
        await phone.answer("Dalton")
        await phone.prompt()
        assert all(one.is_whole for one in phone.heard) and len(phone.heard) == 3
        assert await phone.turns() == ["Dalton"]


async def test_a_collector_in_a_pipeline_of_its_own_still_follows_the_voice(dial, policy):
    async with dial(policy.start(), {"nested": True}, failures=[None, "error"]) as phone:
        await phone.answer("York", "yes", "042#", "yes")
        assert (await phone.ended).values == {"town": "York", "pin": "042"}
        assert phone.model_runs == 0


async def test_a_call_can_be_reopened_and_then_the_language_model_takes_over(dial, policy):
    async with dial(policy.start(known={"pin": "042"})) as phone:
        await phone.answer("Dalton", "yes")
        await phone.prompt()
        (await phone.ended).reject("town")
        await phone.collect()
        await phone.answer("York", "yes")
        assert (await phone.ended).values["town"] == "York" and phone.model_runs == 0
        await phone.speak("thanks")
        await asyncio.sleep(3)
        assert (phone.model_runs, phone.history()[-1]) == (1, ("user", "thanks"))
        await phone.speak()  # Pipecat's own recovery from an empty turn is back
        await asyncio.sleep(8)
        assert phone.model_runs == 2


async def test_the_end_of_the_pipeline_hangs_up(dial, policy):
    async with dial(policy.start()) as phone:
        await phone.prompt()
        await phone.worker.queue_frame(frames.EndFrame())
        assert (await phone.ended).outcome == "abandoned"


async def test_barge_in_with_the_default_strategies(dial, policy):
    async with dial(policy.start(), {"strategies": UserTurnStrategies()}) as phone:
        for reply in ("Dalton", "no, Bolton", "yes"):
            await phone.prompt_begins()
            await phone.speak(reply)
        await phone.prompt()
        assert [one.is_whole for one in phone.heard] == [False, False, False, True]
        assert phone.model_runs == 0


async def test_silence_is_counted_from_the_end_of_the_hosts_own_words(dial, policy):
    async with dial(policy.start()) as phone:
        await phone.prompt()
        await phone.worker.queue_frame(frames.TTSSpeakFrame("By the way. " * 15))
        await phone.prompt()
        await asyncio.sleep(3)
        assert await phone.turns() == []


async def test_a_call_that_is_replaced_still_masks_what_is_being_said(dial, private, checking):
    first, second = private.start(known={"town": "York"}), checking({"town": {"values": ["York"]}}).start()
    ended = []
    async with dial(first) as phone:
        phone.collector._event_handlers["on_call_ended"].handlers[:] = [lambda _, call: ended.append(call)]
        await phone.prompt()
        await phone.speak("seven three nine one", lag=1)
        await phone.worker.queue_frame(CollectFrame(second))
        assert await phone.prompt() == second.prompt.text
        assert ended == [first] and first.outcome == "abandoned" and phone.said("user") == ["***"]
        phone.ended.set_result(first)
