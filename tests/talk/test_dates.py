"""Dates, times and corrections, through real calls on Wednesday, March 10, 2027."""

import json
from datetime import date
from functools import cache

import pytest

import sayagain
from sayagain.language.meaning import Move
from sayagain.policy.strategy import FIXED_RULES, Strategy
from sayagain.runtime.masking import masked

AHEAD = {"type": "date", "range": ["today", "today+365"]}
SLOTS = {
    "ahead": {"item": AHEAD},
    "behind": {"item": {"type": "date", "range": ["today-365", "today"]}},
    "open": {"item": {"type": "date"}},
    "born": {"item": {"type": "date", "range": ["today-110y", "today"]}},
    "party": {"birthday_party": AHEAD},
    "time": {"item": {"type": "time"}},
    "visit": {"day": AHEAD, "time": {"type": "time", "range": ["08:00", "21:00"], "step": 15}},
    "number": {"item": {"type": "digits", "length": 8}},
    "code": {"item": {"type": "code", "pattern": "AA9999"}},
}


@cache
def policy(kind, language):
    # Errors are so rare and turns so dear here that whatever may be accepted unread will be.
    slots = {name: slot | {"error_rate": 0.001} for name, slot in SLOTS[kind].items()}
    ready = sayagain.policy_for({"language": language, "slots": slots, "reward": {"wrong": -5}})
    if kind != "number":
        return ready
    # The scorer may ask for the missing digits by position, which is worded otherwise.
    return sayagain.Policy(ready.task, ready.channels, Strategy(name="", rule=FIXED_RULES["always-confirm"]))


def after(kind, turns, language="en-us"):
    """Return a call that has heard the turns, which are separated by " > "."""
    call = policy(kind, language).start(today=date(2027, 3, 10))
    if len(SLOTS[kind]) > 1:
        call.follow(Move("greet"))
    for turn in turns.split(" > "):
        call.hear(turn)
    return call


def likeliest(call):
    return " ".join(values[0][0] for values in call.beliefs.values() if values)


@pytest.mark.parametrize(
    ("kind", "turns", "expected"),
    [
        ("ahead", "two weeks from Saturday", "2027-03-27"),
        ("ahead", "a week on Monday", "2027-03-22"),
        ("ahead", "ten days from tomorrow", "2027-03-21"),
        ("ahead", "Tuesday in two weeks", "2027-03-23"),
        ("ahead", "in a fortnight", "2027-03-24"),
        ("ahead", "Thursday of next week", "2027-03-18"),
        ("ahead", "next week some time, maybe Thursday", "2027-03-18"),
        ("ahead", "next Friday", "2027-03-19"),
        ("ahead", "next Monday", "2027-03-15"),
        ("ahead", "the 9th of next month", "2027-04-09"),
        ("ahead", "I'd like to come in on the 2nd", "2027-04-02"),
        ("ahead", "the last day of June", "2027-06-30"),
        ("ahead", "the second Tuesday of next month", "2027-04-13"),
        ("ahead", "the Monday after Easter", "2027-03-29"),
        ("ahead", "Thanksgiving", "2027-11-25"),
        ("ahead", "from the 3rd to the 5th of May", "2027-05-03"),
        ("ahead", "June > the 8th", "2027-06-08"),
        ("ahead", "March > the 5th", "2028-03-05"),
        ("ahead", "next week > Friday", "2027-03-19"),
        ("ahead", "the 16th > no, this weekend", "2027-03-13"),
        ("ahead", "the 16th > no, May", "2027-05-16"),
        ("ahead", "the 16th > no, February", "2028-02-16"),
        ("ahead", "the 16th > no, the day after", "2027-03-17"),
        ("party", "the day after tomorrow", "2027-03-12"),
        ("behind", "Friday", "2027-03-05"),
        ("behind", "the 20th", "2027-02-20"),
        ("behind", "a week ago yesterday", "2027-03-02"),
        ("open", "last Thursday", "2027-03-04"),
        ("open", "I lost it three months ago", "2026-12-10"),
        ("open", "last Christmas", "2026-12-25"),
        ("open", "Easter 2049", "2049-04-18"),
        ("open", "Tuesday March 9th", "2027-03-09"),
        ("open", "7/4/62", "1962-07-04"),
        ("born", "I am 31 and was born on June 2 1995", "1995-06-02"),
        ("born", "the twelfth > July > seventy six", "1976-07-12"),
        ("born", "June 2nd 2000 and 11", "2011-06-02"),
        ("born", "June 2nd 19th 47", "1947-06-02"),
        ("born", "June 19th 47", "1947-06-19"),
        ("born", "June 2nd 1940 7th", "1947-06-02"),
        ("born", "624 1971", "1971-06-24"),
        ("time", "3 at night", "03:00"),
        ("time", "eleven fifteen in the night", "23:15"),
        ("time", "six five pm", "18:05"),
        ("time", "ate pm", "20:00"),
        ("time", "for ten pm", "22:00"),
        ("time", "good morning, at 3", "15:00"),
        ("time", "6 tomorrow morning", "06:00"),
        ("time", "from 3 to 5 pm", "15:00"),
        ("time", "11 to 1 pm", "11:00"),
        ("time", "twenty to eleven in the morning", "10:40"),
        ("time", "a table for 4 at 7 pm", "19:00"),
        ("time", "eight in the morning, no, evening", "20:00"),
        ("time", "at 8 > not in the morning", "20:00"),
        ("time", "in the evening > eight", "20:00"),
        ("visit", "March 20 3 pm", "2027-03-20 15:00"),
        ("visit", "at 3 on April 5", "2027-04-05 15:00"),
        ("visit", "two thirty on the twenty first", "2027-03-21 14:30"),
        ("visit", "Friday 10 30", "2027-03-12 10:30"),
        ("visit", "8 tonight", "2027-03-10 20:00"),
        ("number", "7730 2146, sorry, 2156", "77302156"),
        ("number", "7730 2146, no, seven", "77302147"),
        ("number", "7730 2146, I mean 7731", "77312146"),
        ("time", "ten to twelve in the morning", "11:50"),
        ("time", "quarter to twelve at night", "23:45"),
        ("time", "25 min past six in the evening", "18:25"),
        ("number", "7730 24, sorry, 2146", "77302146"),
        ("number", "seven seven three oh two one > four six", "77302146"),
        ("code", "K T 1 2 3 4 I mean 3 5", "KT1235"),
    ],
)
def test_english(kind, turns, expected):
    assert likeliest(after(kind, turns)) == expected


@pytest.mark.parametrize(
    ("kind", "turns", "expected"),
    [
        ("ahead", "mardi dans deux semaines", "2027-03-23"),
        ("ahead", "jeudi en huit", "2027-03-18"),
        ("ahead", "dans quinze jours", "2027-03-24"),
        ("ahead", "le 9 du mois prochain", "2027-04-09"),
        ("ahead", "le premier lundi de mai", "2027-05-03"),
        ("ahead", "la veille de Noël", "2027-12-24"),
        ("ahead", "juin > le huit", "2027-06-08"),
        ("open", "vendredi dernier", "2027-03-05"),
        ("open", "il y a trois jours", "2027-03-07"),
        ("born", "23 41975", "1975-04-23"),
        ("time", "de 14h à 16h", "14:00"),
        ("time", "ce soir à huit heures", "20:00"),
        ("time", "le soir > huit heures", "20:00"),
        ("visit", "le 5 avril à 10h", "2027-04-05 10:00"),
    ],
)
def test_french(kind, turns, expected):
    assert likeliest(after(kind, turns, "fr-fr")) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [("23 to 1975", "1975-02-23"), ("2304 1970 5", "1975-04-23"), ("23rd of May 4th 1975", "1975-04-23")],
)
def test_garbled_dates_of_birth(text, expected):
    assert likeliest(after("born", text, "en-gb")) == expected


@pytest.mark.parametrize(
    ("kind", "text", "language"),
    [
        ("ahead", "yesterday", "en-us"),
        ("ahead", "last Monday", "en-us"),
        ("ahead", "March 3rd 2027", "en-us"),
        ("ahead", "Tuesday March 9th", "en-us"),
        ("ahead", "in 3 business days", "en-us"),
        ("ahead", "in 999 years", "en-us"),
        ("ahead", "vendredi dernier", "fr-fr"),
        ("behind", "tomorrow", "en-us"),
        ("time", "in three hours", "en-us"),
        ("time", "dans trois heures", "fr-fr"),
    ],
)
def test_nothing_is_offered_in_place_of_what_the_slot_cannot_take(kind, text, language):
    assert likeliest(after(kind, text, language)) == ""


def test_a_plain_date_may_be_accepted_unread():
    assert after("ahead", "Tuesday April 6th").values == {"item": "2027-04-06"}


@pytest.mark.parametrize(
    ("kind", "text"),
    [("ahead", "Monday April 6th"), ("ahead", "next Friday"), ("open", "June 2nd"), ("time", "at 7")],
)
def test_a_guess_is_never_accepted_unread(kind, text):
    assert after(kind, text).outcome is None


@pytest.mark.parametrize(
    ("kind", "turns", "expected"),
    [
        ("ahead", "June", "So far I have June 2027. What is the day?"),
        ("born", "June > the 8th", "So far I have June 8th. What is the year?"),
        ("number", "7730", "So far I have 7 7 3 0. What is the rest of the item?"),
        ("ahead", "Monday April 6th", "Tuesday, April 6th"),
    ],
)
def test_prompts(kind, turns, expected):
    assert expected in after(kind, turns).prompt.text


def test_a_masked_record_hides_the_digits_in_a_prompt_for_the_rest():
    call = after("number", "7730 > 21")
    call.hang_up()
    assert "7 7 3 0" in call.record().turns[1].prompt
    hidden = masked(call.record(), ["item"])
    assert "7" not in json.dumps([(turn.prompt, turn.move.begun) for turn in hidden.turns])
