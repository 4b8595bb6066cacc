"""Seeded properties of the kinds that have no such test of their own."""

import json
import re
from random import Random
from string import ascii_lowercase, digits

import phonenumbers
import pytest
from email_validator import validate_email

import sayagain
from sayagain.language.speaking import Speaker

from .calls import likeliest, policy_of, talk

LANGUAGES = ["en-us", "en-gb", "fr", "es"]
JUNK = """
0 1 7 42 555 0142 617 1,5 3.50 99999999999999999999 $ € - + @ . _ , ' a j o x at dot com gmail double oh
hundred and no not arobase point punto arroba cent euros mil con dollars half point ½ ² ٣ é 北 1st none me
kids plus non sí
""".split()


def any_email(rng, slot):
    def word(characters):
        return "".join(rng.choices(characters, k=rng.randint(1, 7)))

    local = word(ascii_lowercase + digits) + "".join(
        rng.choice("._-+") + word(ascii_lowercase + digits) for _ in range(rng.randint(0, 2))
    )
    own = word(ascii_lowercase) + rng.choice(["", "-x", ".mail", "24"])
    own += rng.choice([".com", ".co.uk", ".fr", ".museum"])
    return f"{local}@{rng.choice([own, own, 'gmail.com', 'me.com', 'yahoo.co.uk'])}"


def any_phone(rng, slot):
    usual = phonenumbers.example_number(rng.choice([slot.country] * 3 + ["US", "GB", "DE", "MX", "IT"]))
    while True:
        tail = "".join(rng.choices(digits, k=len(str(usual.national_number)) - 1))
        text = phonenumbers.format_number(usual, phonenumbers.PhoneNumberFormat.E164)[: -len(tail)] + tail
        if phonenumbers.is_valid_number(number := phonenumbers.parse(text)):
            return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)


def any_size(rng):
    return rng.randint(1, 10 ** rng.randint(1, 7))


KINDS = {
    "email": ({}, any_email, lambda value: validate_email(value, check_deliverability=False)),
    "phone": ({}, any_phone, lambda value: phonenumbers.is_valid_number(phonenumbers.parse(value))),
    "number": (
        {"range": [1, 10**7]},
        lambda rng, _: str(any_size(rng)),
        lambda value: 1 <= int(value) <= 10**7,
    ),
    "money": (
        {"range": [0.5, 10**8]},
        lambda rng, _: f"{any_size(rng)}.{rng.choice([0, 1, rng.randrange(100)]):02}",
        lambda value: re.fullmatch(r"\d+\.\d\d", value) and 0.5 <= float(value) <= 10**8,
    ),
    "boolean": ({}, lambda rng, _: rng.choice(["yes", "no"]), lambda value: value in ("yes", "no")),
}


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("kind", KINDS)
def test_any_value_comes_back_as_itself(kind, language):
    keys, draw, _ = KINDS[kind]
    keys, rng = keys | {"type": kind}, Random(kind + language)
    task = policy_of({"item": keys}, language).task
    slot, speaker = task.slots["item"], Speaker(task.lexicon)
    for value in (draw(rng, slot) for _ in range(60)):
        turns = [slot.say([value], speaker), *[value] * (kind != "boolean")]
        if slot.second_method == "keypad" and not slot.say([value], speaker).startswith(
            speaker.pieces["plus"]
        ):
            turns.append("#" + slot.caller_keys([value], task.lexicon))
        for turn in turns:
            assert likeliest(talk(keys, turn, language=language)) == value, turn


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.usefixtures("turns_remembered")
def test_junk_never_completes_with_an_invalid_value(kind, language):
    keys, _, is_valid = KINDS[kind]
    rng = Random(kind + language)
    for _ in range(60):
        call = talk(keys | {"type": kind}, language=language)
        for turn in range(6):
            if call.outcome is None and turn % 3 == 2:
                call.press(rng.choice(["1", "1", "0*", "6175550142"]))
            elif call.outcome is None:
                call.hear(
                    "".join(
                        word + rng.choice(["", " ", " ", " "])
                        for word in rng.choices(JUNK, k=rng.randint(1, 9))
                    )
                )
        assert call.outcome != "completed" or is_valid(call.values["item"])


@pytest.mark.parametrize("language", LANGUAGES)
def test_any_text_comes_back_as_it_came(language):
    rng = Random(language)
    for _ in range(30):
        text = " ".join(["zebra", "crossing", "signs", *rng.choices(JUNK, k=rng.randint(0, 9))])
        assert likeliest(talk({"type": "text"}, text, language=language)) == text


def test_every_kind_survives_saving_a_policy_and_a_call(tmp_path):
    slots = {
        kind: {"type": kind} for kind in ("name", "email", "phone", "postcode", "address", "money", "text")
    }
    slots |= {"extras": {"values": ["ham", "egg"], "multiple": True}, "member": {"type": "boolean"}}
    slots |= {"plate": {"type": "code", "pattern": ["AA99", "9999"]}, "rooms": {"type": "number"}}
    answers = {
        "name": "Maria Lopez",
        "email": "jo at gmail dot com",
        "phone": "617 555 0142",
        "postcode": "02108",
        "address": "42 Elm Street, Akron",
        "money": "twenty dollars",
        "text": "My boiler is making a noise",
        "extras": "ham and egg",
        "member": "yes",
        "plate": "K T 4 8",
        "rooms": "three",
    }
    policy_of(slots).save(tmp_path / "policy.json")
    policy = sayagain.load_policy(tmp_path / "policy.json")
    call = policy.start()
    while call.outcome is None:
        call.hear(answers[call.prompt.asks[0]] if call.prompt.asks else "yes")
        before, call = call.prompt, policy.resume(json.loads(json.dumps(call.save())))
        assert call.prompt == before
    assert call.values == answers | {
        "email": "jo@gmail.com",
        "phone": "+16175550142",
        "money": "20.00",
        "extras": ["ham", "egg"],
        "plate": "KT48",
        "rooms": "3",
    }


SEVERAL = {"values": ["ham", "egg", "tuna"], "multiple": True}


@pytest.mark.parametrize(
    ("slot", "language", "turns", "value"),
    [
        (SEVERAL, "en-us", ["ham, that's all"], ["ham"]),
        (SEVERAL, "en-us", ["all I need is ham"], ["ham"]),
        (SEVERAL, "en-us", ["both ham and egg"], ["ham", "egg"]),
        (SEVERAL, "en-us", ["everything except tuna"], ["ham", "egg"]),
        (SEVERAL, "fr", ["tuna, c'est tout"], ["tuna"]),
        (SEVERAL, "es", ["todo menos tuna"], ["ham", "egg"]),
        ("name", "en-us", ["Mary Beth Jones"], "Mary Beth Jones"),
        ("name", "en-us", ["John Smith, no sorry, James Smith"], "James Smith"),
        ("name", "en-us", ["my name is John Smith, sorry, James"], "James Smith"),
        ("name", "en-us", ["Li Na"], "Li Na"),
        ("name", "en-us", ["It's for my son, David Miller"], "David Miller"),
        ("name", "en-us", ["Dr. Patel", "Dr. Patel"], "Patel"),
        ("postcode", "en-us", ["02108, sorry, 02109"], "02109"),
        ("postcode", "en-gb", ["EH12", "9DN"], "EH12 9DN"),
        ("postcode", "fr", ["quatre-vingt-douze cent"], "92100"),
        ({"type": "code", "pattern": ["AAA 999", "999999"]}, "en-us", ["#123456"], "123456"),
        ("money", "fr", ["12€50"], "12.50"),
        ("text", "en-us", ["[BLANK_AUDIO]"], None),
        ("text", "en-us", ["Thanks for watching!"], None),
        ("text", "en-us", ["Can you hear me?"], None),
        *(
            (kind, language, [text], text)
            for kind, language, text in [
                ("text", "en-us", "The agent who came yesterday broke my door"),
                ("address", "en-us", "123 1/2 Main Street, Dayton, OH 45402"),
                ("address", "en-us", "12 County Road 15, Elkhart, IN 46516"),
                ("address", "en-us", "2100 Route 66 West, Flagstaff, AZ 86001"),
                ("address", "en-us", "450 South 300 East, Salt Lake City, UT 84111"),
                ("address", "en-gb", "Rose Cottage, Church Lane, Little Snoring, Norfolk NR21 0HZ"),
            ]
        ),
    ],
)
def test_forms_that_are_easily_misread(slot, language, turns, value):
    keys = {"type": slot} if isinstance(slot, str) else slot
    assert likeliest(talk(keys, *turns, language=language)) == value


@pytest.mark.parametrize(
    ("kind", "first", "second"),
    [
        ("phone", "+16175550142", "+15085550199"),
        ("email", "jo@gmail.com", "al@yahoo.com"),
        ("postcode", "02108", "60614"),
        ("name", "Maria Lopez", "John Miller"),
        ("address", "42 Elm Street, Akron", "7 Oak Road, Tampa"),
        ("money", "20.00", "300.00"),
        ("number", "4", "9"),
    ],
)
def test_two_slots_of_a_kind_each_get_their_own_answer(kind, first, second):
    answers = {"old": first, "new": second}
    call = policy_of({name: {"type": kind} for name in answers}, actions=["ask", "confirm"]).start()
    while call.outcome is None:
        call.hear(answers[call.prompt.asks[0]] if call.prompt.asks else "yes")
    assert call.values == answers


def test_a_parser_may_give_numbers_and_booleans_as_they_are():
    call = policy_of({kind: {"type": kind} for kind in ("number", "money", "boolean")}).start()
    call.hear_values({"number": [(8, None)], "money": [(12.5, None)], "boolean": [(True, None)]})
    assert [likeliest(call, name) for name in call.beliefs] == ["8", "12.50", "yes"]
