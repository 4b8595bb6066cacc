"""A sensitive value reaches no history, caption, digression or log, wherever the caller says it."""

import asyncio
import re

import pytest

import sayagain

pytestmark = pytest.mark.extras
PIN = re.compile(r"7\W*3\W*9|seven|three nine")


def shown(phone):
    return " | ".join([*(text for _, text in phone.history()), *getattr(phone, "captions", ())])


@pytest.mark.parametrize("given", ["7391#", "seven three nine one", "it's 7391"])
async def test_a_pin_is_masked_and_the_rest_is_kept(dial, private, given):
    async with dial(private.start()) as phone:
        await phone.answer("I want to go to York", "yes", given, "yes")
        assert (await phone.ended).values == {"town": "York", "pin": "7391"}
        assert PIN.search(phone.heard[3].text) and not PIN.search(shown(phone))
        assert phone.said("user") == ["I want to go to York", "yes", "***", "yes"]
        assert phone.said("assistant") == [one.text for one in phone.heard[:3]] + ["***", phone.heard[4].text]


@pytest.mark.parametrize(
    "blurted",
    [
        "my pin is seven three nine one",
        "York, 7391",
        "is seven three nine one still valid?",
        "seven three",
        "7391 7391 7391",
        "7391#",
    ],
)
async def test_a_pin_is_masked_at_any_prompt(dial, private, blurted):
    asked = []

    async def digression(text):
        asked.append(text)

    async with dial(private.start(), digression=digression) as phone:
        await phone.prompt()
        await phone.guess("seven three")
        await (phone.press(blurted) if blurted.endswith("#") else phone.speak(blurted))
        await asyncio.sleep(30)
        assert phone.said("user") == ["***"] and not asked
    assert not PIN.search(shown(phone))


async def test_a_pin_that_comes_too_late_to_count_is_masked(dial, private):
    async with dial(private.start(known={"town": "York"})) as phone:
        await phone.answer("7391#", "yes")
        await phone.prompt_begins()
        await phone.speak("that was seven three nine one")
        await phone.ended
        await asyncio.sleep(10)
        assert phone.said("user")[-1] == "***" and phone.model_runs == 0
    assert not PIN.search(shown(phone))


@pytest.mark.parametrize("other", [{"type": "digits", "length": 4}, {"type": "text"}])
async def test_a_pin_taken_for_another_slot_is_masked_when_read_back(dial, checking, other):
    policy = checking({"note": other, "pin": {"type": "digits", "length": 4, "sensitive": True}})
    async with dial(policy.start(known={"pin": "7391"})) as phone:
        await phone.answer("7391")
        await asyncio.sleep(8)
        assert phone.said("user") == ["***"] and not PIN.search(shown(phone))


@pytest.mark.parametrize(
    ("slot", "secret", "blurted"),
    [
        ({"values": ["diabetes", "asthma"]}, "diabetes", "is diabetes covered in York?"),
        ({"values": ["diabetes", "asthma"]}, "diabeetus", "York, for my diabeetus"),
        ({"type": "name"}, "Lopez", "my name is Maria Lopez, is there parking?"),
        ({"type": "name"}, "Lopez", "is Maria Lopez on your list?"),
        ({"type": "name"}, "Lopez", "hold on, Maria Lopez"),
        ({"type": "email"}, "example", "do you have ann at example dot com?"),
        ({"type": "text"}, "rash", "can you look at a rash?"),
        ({"type": "code", "pattern": "AAAA"}, "K Q", "my code is K Q Z B"),
        ({"type": "date"}, "March", "it was in March"),
    ],
)
async def test_values_of_other_kinds_are_masked(dial, checking, slot, secret, blurted):
    policy = checking({"town": {"values": ["York", "Leeds"]}, "secret": slot | {"sensitive": True}})
    async with dial(policy.start()) as phone:
        await phone.answer(blurted)
        await asyncio.sleep(30)
        assert phone.said("user") == ["***"] and secret not in shown(phone)


async def test_a_logs_mask_counts_too(dial, policy, tmp_path):
    log = sayagain.CallLog(tmp_path / "calls.jsonl", mask=["pin"])
    async with dial(policy.start(known={"town": "York"}, log=log)) as phone:
        await phone.answer("739#", "yes")
        await phone.ended
        assert phone.said("user") == ["***", "yes"] and not PIN.search(shown(phone))


async def test_the_hosts_own_words_are_masked(dial, checking):
    async def refuse(call):
        if call.outcome == "completed" and call.values["pin"] == "7391":
            call.reject("pin", say="7391 is locked.")

    policy = checking({"pin": {"type": "digits", "length": 4, "sensitive": True}}, finish="{pin} it is.")
    async with dial(policy.start(), after_turn=refuse) as phone:
        await phone.answer("7391#", "yes", "7392#", "yes")
        await phone.ended
        assert PIN.search(phone.heard[2].text) and PIN.search(phone.heard[4].text)
        assert not PIN.search(shown(phone))


async def test_a_question_about_the_pin_reaches_the_digression(dial, private):
    async def explain(text):
        return "It keeps your account safe."

    async with dial(private.start(known={"town": "York"}), digression=explain) as phone:
        await phone.answer("why do you need that?")
        assert (await phone.prompt()).startswith("It keeps your account safe.")


async def test_an_error_is_logged_without_its_message(dial, private, caplog):
    async def broken(call):
        raise ValueError(f"no account has {call.beliefs['pin']}")

    async with dial(private.start(known={"town": "York"}), after_turn=broken) as phone:
        await phone.answer("7391#")
        await phone.prompt()
        assert "`after_turn` failed: ValueError" in caplog.text and "7391" not in caplog.text


@pytest.mark.parametrize("ending", ["host hangs up", "booking fails", "voice dies"])
@pytest.mark.parametrize("by_keys", [False, True])
async def test_a_pin_that_is_being_given_as_the_call_ends_is_masked(dial, private, ending, by_keys):
    is_ending = asyncio.Event()

    async def book(call):
        if ending == "booking fails" and call.outcome:
            is_ending.set()
            await asyncio.sleep(0.4)
            raise ConnectionError

    failures = [None, *["error"] * 3] if ending == "voice dies" else []
    async with dial(private.start(known={"town": "York"}), after_turn=book, failures=failures) as phone:
        await phone.answer("7391#")
        if ending == "booking fails":
            await phone.answer("yes")
            await is_ending.wait()
        elif ending == "voice dies":
            while phone.failures:
                await asyncio.sleep(0.05)
            await asyncio.sleep(0.7)
        else:
            await phone.prompt()
            asyncio.get_running_loop().call_later(0.4, phone.call.hang_up)
        if by_keys:
            await phone.press("73")
            await asyncio.sleep(2)
            await phone.press("91#")
        else:
            await phone.speak("that was seven three nine one", seconds=3)
        await phone.ended
        await asyncio.sleep(10)
        assert [one for one in phone.said("user") if one != "yes"] == ["***"] * 2 and phone.model_runs == 0
    assert not PIN.search(shown(phone))


async def test_a_caller_who_never_stops_does_not_keep_a_call_that_is_over(dial, private):
    async with dial(private.start()) as phone:
        await phone.prompt()
        await phone.detect(True)
        phone.call.hang_up()
        for _ in range(100):
            await phone.speak("seven three")
            if phone.ended.done():
                break
            await asyncio.sleep(0.5)
        assert phone.ended.done()


async def test_noise_does_not_keep_a_completed_call(dial, private):
    async with dial(private.start(known={"town": "York"})) as phone:
        await phone.answer("7391#", "yes")
        await phone.prompt_begins()
        for _ in range(200):
            await phone.speak(seconds=0.3)
            await asyncio.sleep(1)
        assert phone.ended.done() and phone.call.outcome == "completed"
