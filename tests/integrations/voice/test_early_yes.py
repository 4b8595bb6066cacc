"""A yes confirms only the values that the caller can have heard."""

import asyncio

import pytest

import sayagain
from sayagain.integrations.early_yes import end_of_values, without_yes
from sayagain.language.meaning import Move

pytestmark = pytest.mark.extras
READ_BACK = "I have Dalton for the town and 4 7 1 9 for the PIN. Is that right?"
GIVEN = ["Dalton", "4719#"]


@pytest.fixture(scope="module")
def reading():
    town = {"values": ["Dalton", "Bolton", "York"], "must_confirm": True}
    pin = {"type": "digits", "length": 4, "must_confirm": True}
    return sayagain.policy_for({"slots": {"town": town, "pin": pin}, "order": "fixed"})


async def reply(phone, words):
    await (phone.press(words) if words.endswith("#") else phone.speak(words, seconds=0.3))


@pytest.mark.parametrize("yes", ["okay", "1#", "yes, Dalton"])
@pytest.mark.parametrize("wait", [0, 1])
async def test_a_yes_before_the_last_value_has_the_check_put_again(dial, reading, yes, wait):
    async with dial(reading.start()) as phone:
        await phone.answer(*GIVEN)
        await phone.prompt_begins()
        await asyncio.sleep(wait)
        await reply(phone, yes)
        assert await phone.prompt() == READ_BACK and phone.call.outcome is None
        await phone.speak("yes")
        assert (await phone.ended).outcome == "completed"
        assert await phone.turns() == [*GIVEN, "yes"]


@pytest.mark.parametrize(
    ("words", "wait"), [("yes", 2.9), ("1#", 2.9), ("no", 0), ("2#", 0), ("no, Bolton", 0), ("4718#", 0)]
)
async def test_a_yes_over_the_closing_words_counts_and_all_else_at_once(dial, reading, words, wait):
    async with dial(reading.start()) as phone:
        await phone.answer(*GIVEN)
        assert await phone.prompt_begins() == READ_BACK
        await asyncio.sleep(wait)
        await reply(phone, words)
        await phone.prompt()
        assert await phone.turns() == [*GIVEN, words]


async def test_a_check_that_a_noise_cut_off_was_not_read(dial, reading):
    async with dial(reading.start()) as phone:
        await phone.answer(*GIVEN)
        await phone.prompt_begins()
        await phone.speak(seconds=2)
        await asyncio.sleep(0.5)
        await phone.press("1#")
        await asyncio.sleep(5)
        assert await phone.turns() == GIVEN


async def test_a_caller_who_never_waits_confirms_nothing_and_the_call_ends(dial, reading):
    async with dial(reading.start()) as phone:
        await phone.answer(*GIVEN)
        while await phone.prompt_begins() and phone.call.outcome is None:
            await phone.speak("yes", seconds=0.3)
        assert ((await phone.ended).outcome, phone.call.values) == ("transferred", {})


def test_a_value_beside_an_early_yes_is_kept(reading):
    call = reading.start()
    call.hear("Dalton")
    rest = without_yes(call.understand("yes, 4719"), call.move)
    assert rest.answer is None and rest.mentions == call.understand("4719").mentions


def test_a_yes_to_the_only_option_is_only_a_yes(reading):
    call = reading.start(options={"town": ["York"]})
    call.hear("Dalton")
    text = call.prompt.text
    assert text[: end_of_values(reading.task, call.move, text)].endswith("York")
    assert without_yes(call.understand("yes"), call.move) is None


@pytest.mark.parametrize(
    ("text", "rest"),
    [
        ("York, is that right?", ", is that right?"),
        ("York, spelled Y O R K. Is that right?", ". Is that right?"),
        ("Is it York? Not Yorkshire?", "? Not Yorkshire?"),
        ("Is that the old Viking city?", ""),
    ],
)
def test_where_the_values_end(reading, text, rest):
    assert text[end_of_values(reading.task, Move("confirm", reads={"town": ("York",)}), text) :] == rest
