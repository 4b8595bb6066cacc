"""What both adapters do, each inside its real framework."""

import asyncio
import random

import pytest

from sayagain.integrations.turns import Timing

pytestmark = pytest.mark.extras
TOWN, DALTON, BOLTON = "What is the town?", "Did you say Dalton?", "Did you say Bolton?"


async def weather(text):
    return "It is sunny." if "weather" in text else None


async def test_a_call_is_collected_and_both_sides_reach_the_history(dial, policy):
    async with dial(policy.start()) as phone:
        await phone.answer("Dalton", "no, Bolton", "yes", "042#", "yes")
        call = await phone.ended
        assert (call.outcome, call.values) == ("completed", {"town": "Bolton", "pin": "042"})
        assert all(one.is_whole for one in phone.heard) and len(phone.heard) == 6
        assert [role for role, _ in phone.history()] == ["assistant", "user"] * 5 + ["assistant"]
        assert phone.said("user") == ["Dalton", "no, Bolton", "yes", "042#", "yes"]
        assert phone.said("assistant") == [one.text for one in phone.heard]
        assert phone.model_runs == 0


@pytest.mark.parametrize("min_words", [0, 2])
async def test_the_caller_can_barge_in_on_every_prompt(dial, checking, min_words):
    check = {"prompts": {"confirm": "{value}, have I got that right?"}}
    town, pin = {"values": ["Dalton", "Bolton", "York"]}, {"type": "digits", "length": 3}
    policy = checking({"town": town | check, "pin": pin | check})
    async with dial(policy.start(), min_words=min_words) as phone:
        for reply in ("Dalton please", "no, Bolton", "yes please", "zero four two", "yes please"):
            await phone.prompt_begins()
            await phone.guess(reply)
            await phone.speak(reply, seconds=0.3, lag=0.1)
        assert (await phone.ended).values == {"town": "Bolton", "pin": "042"}
        assert [one.is_whole for one in phone.heard] == [False] * 5 + [True]
        assert phone.model_runs == 0


async def test_a_yes_begun_before_a_prompt_played_does_not_confirm_it(dial, policy):
    async with dial(policy.start()) as phone:
        await phone.answer("Dalton", "no, Bolton")
        while BOLTON not in phone.synthesized:
            await asyncio.sleep(0.01)
        await phone.speak("yes")
        assert await phone.prompt() == BOLTON
        assert await phone.turns() == ["Dalton", "no, Bolton"]
        assert phone.call.values == {}


@pytest.mark.parametrize("late", [1.3, 1.6, 1.9])
async def test_a_late_piece_does_not_answer_the_next_prompt(dial, policy, late):
    async with dial(policy.start()) as phone:
        await phone.answer("Dalton")
        await asyncio.sleep(late)
        await phone.transcribe([("yes", None)])
        await asyncio.sleep(3)
        assert any(one.text == DALTON and one.is_whole for one in phone.heard)
        assert await phone.turns() == ["Dalton"]


async def test_a_very_late_transcript_still_answers_its_own_prompt(dial, policy):
    async with dial(policy.start()) as phone:
        await phone.prompt()
        await phone.speak("Dalton", lag=4)
        assert await phone.prompt() == DALTON
        assert await phone.turns() == ["Dalton"]


async def test_speech_too_short_to_interrupt_is_no_reply(dial, checking):
    policy = checking({"code": {"type": "digits", "length": 8}})
    async with dial(policy.start(), min_words=2) as phone:
        await phone.answer("12345678#")
        for _ in range(2):
            await phone.prompt_begins()
            await phone.speak("okay", seconds=0.3, lag=0.1)
            await phone.quiet()
            assert phone.heard[-1].is_whole
        await phone.speak("no")
        await phone.prompt()
        assert await phone.turns() == ["12345678#", "", "no"]


async def test_keys_interrupt(dial, policy):
    async with dial(policy.start(known={"town": "York"})) as phone:
        await phone.prompt_begins()
        await phone.press("042#")
        await phone.answer("1#")
        assert (await phone.ended).values["pin"] == "042"
        assert [one.is_whole for one in phone.heard] == [False, True, True]


@pytest.mark.parametrize("ahead", ["1#", "1", "11111111111#"])
async def test_keys_typed_ahead_do_not_confirm_what_was_not_read_back(dial, policy, ahead):
    async with dial(policy.start(known={"town": "York"})) as phone:
        await phone.prompt_begins()
        await phone.press("042#" + ahead)
        await asyncio.sleep(6)
        assert any(one.is_whole and one.text.startswith("Did you") for one in phone.heard)
        assert await phone.turns() == ["042#"]


async def test_an_entry_ends_by_itself(dial, policy):
    async with dial(policy.start(known={"town": "York"})) as phone:
        await phone.prompt()
        await phone.press("042")
        await phone.prompt()
        assert await phone.turns() == ["042"]
        assert phone.said("user") == ["042#"]


@pytest.mark.parametrize("failure", ["error", "stall", "midway"])
async def test_a_failed_synthesis_is_tried_again_and_spends_no_turn(dial, policy, failure):
    async with dial(policy.start(), failures=[None, failure]) as phone:
        await phone.answer("Dalton")
        while not (await phone.prompt() == DALTON and phone.heard[-1].is_whole and not phone.failures):
            pass
        await phone.speak("yes")
        await phone.prompt()
        assert phone.synthesized[:3] == [TOWN, DALTON, DALTON]
        assert await phone.turns() == ["Dalton", "yes"]


async def test_a_yes_to_a_prompt_that_never_played_does_not_count(dial, policy):
    async with dial(policy.start(), failures=[None, "stall"]) as phone:
        await phone.answer("Dalton")
        await asyncio.sleep(3)
        await phone.speak("yes")
        assert await phone.prompt() == DALTON
        assert await phone.turns() == ["Dalton"]


@pytest.mark.parametrize("failure", ["error", "stall"])
async def test_a_voice_that_stays_down_ends_the_call(dial, policy, failure, caplog):
    async with dial(policy.start(), failures=[failure] * 9) as phone:
        assert (await phone.ended).outcome == "abandoned"
        assert phone.synthesized == [TOWN] * 3 and "the voice failed 3 times" in caplog.text


async def test_closing_words_that_fail_leave_the_call_completed(dial, policy):
    async with dial(policy.start(known={"pin": "042"}), failures=[None, None, *["error"] * 9]) as phone:
        await phone.answer("York", "yes")
        assert (await phone.ended).outcome == "completed"


async def test_a_silent_caller_is_asked_again_until_the_call_ends(dial, policy):
    async with dial(policy.start()) as phone:
        assert (await phone.ended).outcome == "transferred"
        assert set(await phone.turns()) == {""}


async def test_a_noise_that_cuts_a_prompt_off_costs_no_turn(dial, policy):
    async with dial(policy.start()) as phone:
        await phone.prompt_begins()
        await phone.speak()
        await asyncio.sleep(6)
        assert phone.heard[-1].text == TOWN and phone.heard[-1].is_whole
        assert await phone.turns() == []


@pytest.mark.parametrize("noise", ["steady", "bursts", "words"])
async def test_no_noise_keeps_a_call_going_for_ever(dial, policy, noise):
    async def always(text):
        return "I see."

    async with dial(policy.start(), timing=Timing(speech=10), digression=always) as phone:
        await phone.prompt()
        if noise == "steady":
            await phone.detect(True)
            await phone.ended
        while not phone.ended.done():
            await phone.speak(*["and now the headlines"] * (noise == "words"))
            await asyncio.sleep(5 if noise == "words" else 1)
        assert phone.call.outcome in ("transferred", "abandoned")


async def test_a_caller_who_asks_for_a_moment_gets_longer(dial, policy):
    async with dial(policy.start()) as phone:
        await phone.answer("hold on")
        assert "take your time" in await phone.prompt()
        await asyncio.sleep(20)
        await phone.speak("Dalton")
        assert await phone.prompt() == DALTON
        assert await phone.turns() == ["hold on", "Dalton"]


async def test_a_digression_spends_no_turn(dial, policy):
    async with dial(policy.start(), digression=weather) as phone:
        await phone.answer("how is the weather up there today")
        assert await phone.prompt() == f"It is sunny. {TOWN}"
        assert await phone.turns() == []


async def test_a_question_beside_an_answer_is_answered_too(dial, policy):
    async with dial(policy.start(), digression=weather) as phone:
        await phone.answer("Dalton", "Yes. What is the weather like?")
        await asyncio.sleep(8)
        assert [one.text for one in phone.heard[2:]] == ["It is sunny.", "What is the PIN?"]
        assert phone.call.values == {"town": "Dalton"}


async def test_an_okay_over_an_aside_confirms_nothing(dial, policy):
    async with dial(policy.start(), digression=weather) as phone:
        await phone.answer("Dalton", "how is the weather up there today")
        await phone.prompt_begins()
        await phone.speak("okay")
        await asyncio.sleep(7)
        assert phone.heard[-1].text == DALTON
        assert await phone.turns() == ["Dalton"]


@pytest.mark.parametrize("trouble", ["raises", "hangs"])
async def test_a_digression_that_fails_counts_as_no_match(dial, policy, trouble, caplog):
    async def broken(text):
        await asyncio.sleep(3600 * (trouble == "hangs"))
        raise RuntimeError("the model is down")

    async with dial(policy.start(), digression=broken) as phone:
        await phone.answer("how is the weather up there today", "Dalton")
        assert await phone.prompt() == DALTON
        assert "`digression` failed" in caplog.text


async def test_a_reply_in_pieces_scores_as_its_weakest(dial, policy):
    async with dial(policy.start()) as phone:
        await phone.prompt()
        await phone.speak([("it is", 1.0)], [("Dalton", 0.2), ("Bolton", 0.1)])
        await phone.prompt()
    assert phone.call.record().turns[0].heard.transcripts == (("it is Dalton", 0.2), ("it is Bolton", 0.1))


async def test_the_host_can_refuse_a_value_before_the_closing_words(dial, policy):
    async def book(call):
        if call.outcome == "completed" and call.values["town"] == "Dalton":
            call.reject("town", say="Dalton is full.")

    async with dial(policy.start(known={"pin": "042"}), after_turn=book) as phone:
        await phone.answer("Dalton", "yes", "York", "yes")
        assert (await phone.ended).values["town"] == "York"
        assert phone.heard[2].text.startswith("Dalton is full.")


async def test_a_booking_that_fails_is_not_announced(dial, policy):
    async def book(call):
        raise ConnectionError

    async with dial(policy.start(known={"pin": "042"}), after_turn=book) as phone:
        await phone.answer("Dalton", "yes")
        assert (await phone.ended).outcome == "completed"
        assert phone.synthesized == [TOWN, DALTON]


async def test_a_yes_does_not_pass_to_a_prompt_that_the_host_has_put_in_its_place(dial, policy):
    async with dial(policy.start()) as phone:
        await phone.answer("Dalton", "yes")
        phone.call.offer("town", ["York"])
        assert "York" in await phone.prompt()
        assert await phone.turns() == ["Dalton"]


async def test_the_host_can_reopen_a_call_during_the_closing_words(dial, policy):
    async with dial(policy.start(known={"pin": "042"})) as phone:
        await phone.answer("Dalton", "yes")
        await phone.prompt_begins()
        phone.call.reject("town")
        await phone.answer("York", "yes")
        assert (await phone.ended).values["town"] == "York"
        assert not phone.heard[2].is_whole


async def test_the_host_can_hang_up(dial, policy):
    async with dial(policy.start()) as phone:
        await phone.prompt()
        phone.call.hang_up()
        assert (await phone.ended).outcome == "abandoned" and phone.synthesized == [TOWN]


async def test_a_caller_who_cancels_hears_the_closing_words(dial, policy):
    async with dial(policy.start()) as phone:
        await phone.answer("cancel")
        call = await phone.ended
        assert (call.outcome, phone.heard[-1].text) == ("abandoned", call.prompt.text)


@pytest.mark.parametrize("seed", range(8))
async def test_in_any_disorder_the_call_ends_and_only_what_was_played_is_confirmed(
    dial, policy, seed, caplog
):
    luck, played = random.Random(seed), []
    failures = luck.choices([None, "error", "stall", "midway"], [12, 1, 1, 1], k=30)
    replies = ["yes", "yes please", "no", "Dalton", "no, Bolton", "zero four two", "hold on", "the weather?"]

    async def check(call):
        played.append(" ".join(one.text for one in phone.heard).replace(" ", ""))

    options = {"min_words": seed % 2 * 2, "digression": weather, "after_turn": check}
    async with dial(policy.start(), failures=failures, **options) as phone:
        for _ in range(40):
            await asyncio.sleep(luck.expovariate(0.5))
            if phone.ended.done():
                break
            if luck.random() < 0.2:
                await phone.press(luck.choice(["1#", "042#", "04", "#"]))
            else:
                words = luck.sample(replies, luck.choice([0, 1, 1, 1, 2]))
                await phone.speak(*words, seconds=luck.uniform(0.1, 2), lag=luck.expovariate(1))
        for turn, so_far in zip((await phone.ended).record().turns, played, strict=True):
            assert not turn.heard.answer or all(
                "".join(parts) in so_far for parts in turn.move.reads.values()
            )
        assert "could not go on" not in caplog.text


@pytest.mark.parametrize("noise", [0.1, 0.4])
async def test_a_noise_just_before_a_prompt_does_not_swallow_the_reply(dial, policy, noise):
    async with dial(policy.start()) as phone:
        await phone.answer("Dalton")
        while DALTON not in phone.synthesized:
            await asyncio.sleep(0.01)
        await phone.speak(seconds=noise)
        await phone.prompt_begins()
        await phone.speak("no, Bolton", seconds=0.3)
        # A noise that is long enough to be a word leaves in doubt which prompt the words were for.
        text, turns = await phone.prompt(), await phone.turns()
        assert (text, turns) == (BOLTON, ["Dalton", "no, Bolton"]) or (
            noise > 0.1 and (text, turns) == (DALTON, ["Dalton"])
        )


@pytest.mark.parametrize("word", ["okay", "no"])
async def test_words_with_no_detected_speech_began_before_they_arrive(dial, policy, word):
    async with dial(policy.start()) as phone:
        await phone.prompt()
        await phone.transcribe([("Dalton", None)])
        await phone.prompt_begins()
        await phone.transcribe([(word, None)])
        await asyncio.sleep(3)
        assert phone.heard[1].is_whole and await phone.turns() == ["Dalton"]


async def test_a_bare_hash_is_no_reply(dial, policy):
    async with dial(policy.start(known={"town": "York"})) as phone:
        await phone.prompt_begins()
        await phone.press("#")
        await phone.quiet()
        await phone.press("042")
        await phone.prompt_begins()
        await phone.press("##")
        await asyncio.sleep(4)
        assert [one.is_whole for one in phone.heard] == [True, True]
        assert await phone.turns() == ["042"]


@pytest.mark.parametrize(("before", "after"), [("", "#"), ("5", ""), ("", "5#"), ("", "*")])
async def test_speech_is_the_reply_when_keys_mean_nothing(dial, policy, before, after):
    async with dial(policy.start()) as phone:
        await phone.prompt()
        await phone.press(before)
        await phone.speak("Dalton")
        await phone.press(after)
        assert await phone.prompt() == DALTON
        assert await phone.turns() == ["Dalton"]


@pytest.mark.parametrize(("words", "keys"), [([], "*#"), (["let me see"], "042#")])
async def test_keys_are_the_reply_beside_a_noise_or_if_they_mean_something(dial, policy, words, keys):
    async with dial(policy.start(known={"town": "York"})) as phone:
        await phone.prompt()
        await phone.speak(*words)
        await phone.press(keys)
        await phone.prompt()
        assert await phone.turns() == [keys]
