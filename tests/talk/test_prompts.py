from typing import get_args

import pytest

from sayagain.acts import ActName
from sayagain.dialog.exchange import Reply
from sayagain.inputs.listed import Value
from sayagain.language.meaning import Move
from sayagain.language.wordings import PLACEHOLDERS
from sayagain.slots.code import CodeSlot
from sayagain.slots.date import DateSlot
from sayagain.slots.digits import DigitsSlot
from sayagain.slots.list import ListSlot
from sayagain.slots.time import TimeSlot
from sayagain.talk.prompts import Notice, Phrasebook
from sayagain.task.schema import Task

SLOTS = {
    "surname": ListSlot(values=(Value(value="Reed"), Value(value="Reid"), Value(value="{label}"))),
    "number": DigitsSlot(type="digits", length=7, label="card number"),
    "code": CodeSlot(type="code", pattern="AA-999"),
    "birth_date": DateSlot(type="date"),
    "time": TimeSlot(type="time"),
}
NUMBER, BORN = {"number": tuple("0170522")}, {"birth_date": ("1962", "04", "01")}


def book(language="en-us", slots=None, **keys):
    return Phrasebook(
        Task(language=language, slots=SLOTS | (slots or {}), **keys), {"surname": ["Reed", "Reid"]}
    )


def move_for(act, attempt=0):
    asks = ("surname",) if act in ("ask", "ask_confirm", "choose", "spell", "keypad", "ask_open") else ()
    reads = NUMBER if act in ("confirm", "ask_confirm", "read_back", "ground", "relax", "finish") else {}
    return Move(act, asks, reads, (("Reed",), ("Reid",)) if act == "choose" else (), attempt=attempt)


@pytest.mark.parametrize("language", ["en-us", "fr-fr"])
@pytest.mark.parametrize("act", sorted(set(get_args(ActName)) - {"accept", "query"}))
def test_every_act_has_words_and_a_retry_has_others(language, act):
    first, second, late = (book(language).prompt(move_for(act, attempt)) for attempt in (0, 1, 9))
    assert all(text[-1] in ".?" and "{" not in text for text in (first, second, late))
    assert first != second or act in ("finish", "transfer")


@pytest.mark.parametrize(
    ("language", "move", "expected"),
    [
        ("en-us", Move("confirm", reads=NUMBER), "0 1 7, 0 5 2 2"),
        ("en-us", Move("confirm", reads={"code": tuple("AB123")}), "A B, 1 2 3"),
        ("en-us", Move("confirm", reads=BORN), "April 1st, 1962"),
        ("en-gb", Move("confirm", reads=BORN), "1st April 1962"),
        ("fr-fr", Move("confirm", reads=BORN), "1er avril 1962"),
        ("en-us", Move("confirm", reads={"time": ("00", "05")}), "12:05 AM"),
        ("fr-fr", Move("confirm", reads={"time": ("15", "30")}), "15 h 30"),
        (
            "en-us",
            Move("confirm", reads=NUMBER, piece=range(3, 7)),
            "last four digits of the card number, I have 0 5 2 2.",
        ),
        (
            "en-us",
            Move("confirm", reads=BORN, piece=range(1, 2)),
            "the month of the birth date, I have April.",
        ),
        ("en-us", Move("ask", ("birth_date",), piece=range(1)), "What is the year?"),
        ("en-us", Move("ask", ("number",), piece=range(3)), "what are the first three digits"),
        ("en-us", Move("keypad", ("birth_date",)), "two digits for the month, two for the day"),
        ("en-us", Move("confirm", reads={"surname": ("Reed",)}), "Reed, spelled R E E D,"),
        ("en-us", move_for("choose"), "Reed, spelled R E E D, or Reid, spelled R E I D?"),
        ("en-us", Move("confirm", reads={"surname": (None,)}), "no preference"),
        ("en-us", Move("confirm", reads={"surname": ("{label}",)}), "say {label} for the surname"),
    ],
)
def test_values_and_pieces_read_well(language, move, expected):
    assert expected in book(language).prompt(move)


def test_silence_and_no_match_get_different_apologies():
    replies = (Reply(silent=True), Reply(), Reply(answer=False))
    silence, no_match, plain = (book().prompt(move_for("ask"), reply) for reply in replies)
    assert len({silence, no_match, plain}) == 3 and silence.endswith(plain) and no_match.endswith(plain)


def test_a_slots_wording_beats_the_tasks():
    own = DigitsSlot(
        type="digits", length=7, ask=("Card?", "Card again?"), prompts={"confirm": "{value}, yes?"}
    )
    phrases = book(slots={"number": own}, prompts={"ask": "Your {label}?", "silence": "Hello?"})
    assert [phrases.prompt(Move("ask", ("number",), attempt=n)) for n in (0, 5)] == ["Card?", "Card again?"]
    assert phrases.prompt(Move("confirm", reads=NUMBER)) == "0 1 7, 0 5 2 2, yes?"
    assert phrases.prompt(Move("ask", ("time",)), Reply(silent=True)) == "Hello? Your time?"
    for attempt in (0, 1):
        assert phrases.prompt(Move("ask_confirm", ("number",), BORN, attempt=attempt)).endswith("Card?")


@pytest.mark.parametrize("act", sorted(set(PLACEHOLDERS) - {"silence", "no_match", "out_of_range"}))
def test_every_placeholder_that_a_task_may_use_is_filled(act):
    wording = "Now " + " ".join(f"{{{name}}}" for name in PLACEHOLDERS[act])
    phrases = book(prompts={act: wording})
    if act in get_args(ActName):
        text = phrases.prompt(move_for(act))
    elif act.startswith("tell_apart"):
        details = "AB" if act == "tell_apart" else "ABCDE"
        values = [{"value": f"Ayr, {each}", "detail": each, "synonyms": "Ayr"} for each in details]
        slots = {"stop": {"values": values, "tell_apart_by": "zone"}}
        phrases = Phrasebook(Task.model_validate({"slots": slots, "prompts": {act: wording}}))
        text = phrases.prompt(Move("ask", ("stop",), offered=tuple((each["value"],) for each in values)))
    elif act == "offer":
        text = phrases.prompt(Move("ask", ("surname",), offered=(("Reed",), ("Reid",))))
    else:
        text = phrases.prompt(move_for("ask"), notice=Notice(act, ("surname",)))
    assert text.startswith("Now") and "{" not in text
