"""What is particular to LiveKit."""

import asyncio

import pytest

pytestmark = pytest.mark.extras


@pytest.fixture
def framework():
    return "livekit"


async def test_the_agents_own_recognizer_and_voice_are_used(dial, policy):
    async with dial(policy.start(), {"on_agent": True}) as phone:
        await phone.answer("York", "yes", "042#", "yes")
        assert (await phone.ended).values == {"town": "York", "pin": "042"}


async def test_with_no_voice_the_call_is_handed_back(dial, policy, caplog):
    async with dial(policy.start(), {"has_voice": False}) as phone:
        assert (await phone.ended).outcome == "abandoned"
        assert "without a TTS model" in caplog.text


async def test_each_line_is_announced_and_handed_to_the_agent(dial, private):
    async with dial(private.start()) as phone:
        await phone.answer("York", "yes", "7391#", "yes")
        await phone.ended
        assert phone.said("user") == ["York", "yes", "***", "yes"]
        assert phone.history(phone.announced) == phone.history(phone.host.chat_ctx.items) == phone.history()


@pytest.mark.parametrize("score", [0.0, 1.0])
async def test_what_plugins_send_for_no_score_is_none(dial, policy, score):
    async with dial(policy.start()) as phone:
        await phone.prompt()
        await phone.speak([("York", score)])
        await phone.prompt()
    assert phone.call.record().turns[0].heard.transcripts == (("York", None),)


async def test_short_pieces_add_up_to_min_words(dial, policy):
    async with dial(policy.start(), min_words=2) as phone:
        await phone.answer("Dalton")
        await phone.prompt_begins()
        await phone.speak("no", "Bolton", seconds=0.2, lag=0.1)
        await phone.prompt()
        assert await phone.turns() == ["Dalton", "no Bolton"]


async def test_masked_words_still_interrupt(dial, private):
    async with dial(private.start(known={"town": "York"}), min_words=2) as phone:
        await phone.prompt_begins()
        await phone.speak("seven three nine one", seconds=0.2, lag=0.1)
        await phone.prompt()
        assert not phone.heard[0].is_whole and phone.captions == ["xxx xxx xxx xxx"]


async def test_speech_over_a_prompt_that_may_not_be_interrupted_is_no_reply(dial, policy):
    async with dial(policy.start(), {"enabled": False}) as phone:
        await phone.prompt_begins()
        await phone.speak("Bolton", seconds=0.1, lag=0.1)
        await asyncio.sleep(5)
        await phone.speak("Dalton")
        await phone.prompt()
        assert await phone.turns() == ["Dalton"]


async def test_a_reply_is_taken_although_livekit_never_ends_the_turn(dial, policy):
    async with dial(policy.start(), {"turn_detection": "stt"}) as phone:
        await phone.answer("Dalton")
        assert await phone.prompt() == "Did you say Dalton?"


async def test_a_turn_committed_by_hand_may_end_on_an_interim_transcript(dial, policy):
    async with dial(policy.start(), {"turn_detection": "manual"}) as phone:
        await phone.prompt()
        await phone.guess("Dalton")
        await asyncio.sleep(0.1)
        phone.session.commit_user_turn(transcript_timeout=0.5)
        assert await phone.prompt() == "Did you say Dalton?"


async def test_a_prompt_waits_for_the_hosts_own_words(dial, policy):
    async def announce(call):
        phone.session.say("One moment. " * 12)

    async with dial(policy.start(), after_turn=announce) as phone:
        await phone.answer("Dalton")
        await phone.prompt()
        assert await phone.prompt() == "Did you say Dalton?"
        assert all(one.is_whole for one in phone.heard) and len(phone.synthesized) == 3


async def test_speech_at_the_end_of_such_a_prompt_counts_if_livekit_makes_a_turn_of_it(dial, policy):
    async with dial(policy.start(), {"enabled": False}) as phone:
        await phone.prompt_begins()
        await phone.speak("Dalton", seconds=0.6, lag=0.05)
        assert await phone.prompt() == "Did you say Dalton?"


async def test_a_recognizer_may_send_a_whole_turn_at_once(dial, policy):
    from livekit.agents.stt import SpeechEventType

    async with dial(policy.start(), {"turn_detection": "stt"}) as phone:
        for reply in ("Dalton please", "no, Bolton", "yes please"):
            await phone.prompt_begins()
            await asyncio.sleep(0.55 if "yes" in reply else 0)  # a yes counts only after the value
            await phone.transcribe([], SpeechEventType.START_OF_SPEECH)
            await phone.transcribe([(reply, None)])
            await phone.transcribe([], SpeechEventType.END_OF_SPEECH)
        assert await phone.prompt() == "What is the PIN?"


async def test_the_task_can_be_awaited_in_a_tool(dial, private):
    async with dial(private.start(), {"in_tool": True}) as phone:
        await phone.answer("York", "yes", "7391#", "yes")
        assert (await phone.ended).values == {"town": "York", "pin": "7391"}
        await asyncio.sleep(1)
        assert phone.model_runs == 2
        assert ("user", "York") in phone.model_context and "7 3 9" not in str(phone.model_context)


async def test_time_for_which_a_noise_pauses_the_voice_reads_no_value(dial, checking):
    async with dial(checking({"code": {"type": "digits", "length": 16}}).start()) as phone:
        await phone.answer("1234567812345678#")
        await phone.prompt_begins()
        await phone.speak(seconds=2.5)
        await asyncio.sleep(1.9)
        await phone.speak("yes")
        await asyncio.sleep(6)
        assert await phone.turns() == ["1234567812345678#"]
