"""Numbers, dates and homophones as callers give them, through a real call."""

from functools import cache

import pytest

from sayagain.evaluation.tuning import starting_rule
from sayagain.models.recognizer import predict_channels
from sayagain.policy.strategy import FIXED_RULES, Strategy
from sayagain.runtime.policy import Policy, policy_for
from sayagain.task.schema import FORM_ACTS, Task

TODAY = "2026-03-10"
SLOTS = {
    "number": {"type": "digits", "length": 7},
    "account": {"type": "digits", "length": (4, 10)},
    "card": {"type": "digits", "length": 8, "check": "luhn"},
    "code": {"type": "code", "pattern": "AA-999"},
    "birth_date": {"type": "date", "range": ("today-110y", "today")},
    "visit": {"type": "date", "range": ("today", "today+60")},
    "time": {"type": "time", "range": ("08:00", "18:00"), "step": 15},
    "surname": {"values": ["Reid", {"value": "Reed", "weight": 3}, "Smith", "Jones", "Patel"]},
    "colour": {"values": ["red", "green", "yellow"]},
}
WORDS = {"en": ("yes", "no"), "fr": ("oui", "non")}


@cache
def prepared(names, language, scored, extra):
    slots = {name: SLOTS[name] for name in names.split()}
    task = Task.model_validate(
        {"slots": slots, "language": language, "asr": {"confidence": scored}, "actions": FORM_ACTS + extra}
    )
    return task, predict_channels(task)


class Phone:
    def __init__(self, policy, score):
        self.call, self.score, self.prompts = policy.start(today=TODAY), score, []
        self.yes, self.no = WORDS[policy.task.language[:2]]

    def say(self, *texts):
        for text in texts:
            self.prompts.append(self.call.prompt)
            self.call.hear(text, self.score)
        return self

    def likeliest(self, slot):
        return self.call.beliefs[slot][0][0]

    def finish(self, wanted, words=None):
        """Answer truthfully to the end, with `words` for each slot that is asked for."""
        while self.call.outcome is None:
            prompt = self.call.prompt
            if any(wanted[slot] != value for slot, value in prompt.confirms.items()):
                self.say(self.no)
            elif prompt.asks or prompt.act == "greet":
                slot = (prompt.asks or list(wanted))[0]
                self.say((words or {}).get(slot, wanted[slot]))
            else:
                self.say(self.yes)
        return self.call.values if self.call.outcome == "completed" else None


@pytest.fixture(params=["learned", "learned with scores", "belief", "belief with scores", "always-confirm"])
def dial(request):
    def start(names, language="en-us", extra=()):
        task, channels = prepared(names, language, "scores" in request.param, extra)
        if "learned" in request.param and not extra:
            strategy = request.getfixturevalue("trained").policy.strategy
        else:
            strategy = Strategy(name="rule", rule=FIXED_RULES.get(request.param, starting_rule(task)))
        return Phone(Policy(task, channels, strategy), 0.6)

    return start


@pytest.mark.parametrize(
    ("slot", "language", "texts", "value"),
    [
        ("number", "en-us", ["eight two five", "six one nine four"], "8256194"),
        ("number", "en-us", ["825", "61", "94"], "8256194"),
        ("number", "en-us", ["eight two five six one nine", "four"], "8256194"),
        ("number", "en-us", ["eight two five", "eight two five six one nine four"], "8256194"),
        ("number", "en-us", ["four one 7:05 double two"], "4170522"),
        ("number", "en-us", ["oh oh seven, triple oh, nine"], "0070009"),
        ("number", "en-us", ["four one seven five two two", "four one seven zero five two two"], "4170522"),
        ("number", "en-us", ["4170522", "No, it ends in nine six"], "4170596"),
        ("number", "en-us", ["4170522", "no, the third digit is an eight"], "4180522"),
        ("number", "en-us", ["4170522", "no, nine, not five"], "4170922"),
        ("number", "en-us", ["4170522", "no, it starts with five"], "5170522"),
        ("number", "en-us", ["4170522", "no, it's 9983361"], "9983361"),
        ("number", "fr-fr", ["huit deux cinq", "soixante et un quatre-vingt-quatorze"], "8256194"),
        ("number", "fr-fr", ["zéro zéro sept, quinze, vingt-deux"], "0071522"),
        ("number", "fr-fr", ["4170522", "non, ça finit par quatre-vingt-seize"], "4170596"),
        ("account", "en-us", ["zero zero four two"], "0042"),
        ("account", "en-us", ["one two three", "four five six seven eight"], "12345678"),
        ("account", "en-us", ["123456", "no, it ends in nine"], "123459"),
        ("account", "en-us", ["123456", "no, 1234567"], "1234567"),
        ("card", "en-us", ["one two three four", "five six seven four"], "12345674"),
        ("code", "en-us", ["B as in bravo, D, double oh seven"], "BD-007"),
        ("code", "en-us", ["double L", "one two three"], "LL-123"),
        ("birth_date", "en-us", ["March third nineteen eighty 4"], "1984-03-03"),
        ("birth_date", "en-us", ["4/5/62"], "1962-04-05"),
        ("birth_date", "en-gb", ["4/5/62"], "1962-05-04"),
        ("birth_date", "fr-fr", ["4/5/62"], "1962-05-04"),
        ("birth_date", "en-us", ["March third", "nineteen eighty four"], "1984-03-03"),
        ("birth_date", "en-us", ["March 3 1984", "no, the thirteenth"], "1984-03-13"),
        ("birth_date", "en-us", ["February 29 1984"], "1984-02-29"),
        ("birth_date", "fr-fr", ["le trois mars mille neuf cent quatre-vingt-quatre"], "1984-03-03"),
        ("birth_date", "fr-fr", ["premier août 1975", "non, avril"], "1975-04-01"),
        ("visit", "en-us", ["tomorrow"], "2026-03-11"),
        ("visit", "en-us", ["April second"], "2026-04-02"),
        ("visit", "fr-fr", ["après-demain"], "2026-03-12"),
        ("time", "en-us", ["quarter past three"], "15:15"),
        ("time", "fr-fr", ["neuf heures et demie"], "09:30"),
    ],
)
def test_what_was_said_is_what_is_committed(dial, slot, language, texts, value):
    phone = dial(slot, language).say(*texts)
    assert phone.likeliest(slot) == value
    assert phone.finish({slot: value}) == {slot: value}
    assert len(phone.prompts) <= len(texts) + 3


@pytest.mark.parametrize(
    ("slot", "language", "text"),
    [
        ("number", "en-us", "four one seven zero five two two nine"),
        ("number", "en-us", "four one seven five two two"),
        ("account", "en-us", "1 2 3 4 5 6 7 8 9 0 1 2"),
        ("card", "en-us", "12345675"),
        ("birth_date", "en-us", "February thirtieth 1990"),
        ("birth_date", "en-us", "February 29 1985"),
        ("birth_date", "fr-fr", "le trente et un avril 1990"),
        ("birth_date", "en-us", "May 5 2040"),
        ("visit", "en-us", "August 1 2026"),
        ("visit", "en-us", "March 9 2026"),
        ("time", "en-us", "eleven pm"),
    ],
)
def test_a_caller_who_insists_on_an_impossible_value_is_transferred(dial, slot, language, text):
    phone = dial(slot, language)
    assert phone.finish({slot: text}) is None
    assert phone.call.outcome == "transferred"
    assert phone.call.values == {}


@pytest.mark.parametrize(
    ("slot", "text", "value"),
    [
        ("card", "12345675", "12345674"),
        ("birth_date", "February 30 1990", "1990-02-13"),
        ("visit", "August 1 2026", "2026-04-01"),
    ],
)
def test_an_impossible_value_can_be_put_right(dial, slot, text, value):
    assert dial(slot).say(text).finish({slot: value}) == {slot: value}


@pytest.mark.parametrize(
    ("slot", "first", "change", "value"),
    [
        ("number", "4170522", "actually the number ends in nine six", "4170596"),
        ("number", "4170522", "sorry, the last digit of the number is nine", "4170529"),
        ("number", "4170522", "wait, the number is 4170523", "4170523"),
        ("birth_date", "1984-03-03", "sorry, I was born on March fourth", "1984-03-04"),
    ],
)
def test_a_piece_is_corrected_later_unasked(dial, slot, first, change, value):
    phone = dial(f"{slot} colour").say(first)
    while "colour" not in phone.call.prompt.asks:
        phone.say("yes" if phone.call.prompt.confirms else first)
    assert phone.say(change).likeliest(slot) == value
    assert phone.finish({slot: value, "colour": "green"}) == {slot: value, "colour": "green"}


def ruled(names, extra=(), **settings):
    task, channels = prepared(names, "en-us", True, extra)
    rule = starting_rule(task)
    rule = rule.model_copy(update={"default": rule.default.model_copy(update=settings)})
    return Phone(Policy(task, channels, Strategy(name="rule", rule=rule)), 0.9)


def test_read_backs_group_digits_and_name_the_month():
    assert "4 1 7, 0 5 2 2" in ruled("number", accept_from="never").say("4170522").call.prompt.text
    assert "April 5th, 1962" in ruled("birth_date", accept_from="never").say("4/5/62").call.prompt.text


@pytest.mark.parametrize(
    ("slot", "heard", "asked", "reply", "value"),
    [
        ("number", "41?0522", "digit number 3", "seven", "4170522"),
        ("number", "41705??", "the last two digits", "double two", "4170522"),
        ("account", "1?3456", "digit number 2", "two", "123456"),
        ("account", "1234??", "from position 5 on", "five six seven eight", "12345678"),
    ],
)
def test_only_the_missing_piece_is_asked_for(slot, heard, asked, reply, value):
    phone = ruled(slot)
    phone.call.hear_values({slot: [(heard, 0.9)]})
    assert asked in phone.call.prompt.text
    assert phone.say(reply).likeliest(slot) == value


def test_the_doubtful_piece_leaves_out_the_blanks_after_a_short_number():
    call = ruled("account").call
    call.hear_values({"account": [("123456", [0.99, 0.05, 0.99, 0.99, 0.99, 0.99])]})
    slot = call.engine.belief.slots[0]
    assert (slot.piece_start, slot.piece_end) == (1, 2)


@pytest.mark.parametrize(
    ("slot", "keys", "value"),
    [
        ("number", "0070522#", "0070522"),
        ("account", "00420", "00420"),
        ("birth_date", "04051962", "1962-04-05"),
        ("time", "0930", "09:30"),
    ],
)
def test_keys_are_taken_asked_or_not(dial, slot, keys, value):
    asked = ruled(slot, ("keypad",), switch_after=0)
    assert asked.call.prompt.expects == "keypad"
    for phone in (asked, dial(slot)):
        phone.call.press(keys)
        assert phone.finish({slot: value}, {slot: "no idea"}) == {slot: value}


@pytest.mark.parametrize("extra", [(), ("spell",)])
def test_homophones_are_not_settled_by_sound(dial, extra):
    phone = dial("surname", extra=extra).say("Reed")
    assert phone.call.outcome is None
    for _ in range(4):
        if phone.call.outcome is None and not phone.call.prompt.confirms and not phone.call.prompt.options:
            phone.say("Reed")
    prompt = phone.call.prompt
    assert phone.call.outcome != "completed"
    assert "R E E D" in prompt.text or not (prompt.confirms or prompt.options)


@pytest.mark.parametrize("extra", [(), ("spell",)])
@pytest.mark.parametrize("text", ["R E I D", "no, Reid with an I", "no, R as in Romeo, E, I as in India, D"])
def test_spelling_settles_homophones_asked_or_not(dial, extra, text):
    assert dial("surname", extra=extra).say("Reed", text).likeliest("surname") == "Reid"


@pytest.mark.parametrize("today", ["9999-12-31", "0001-01-01"])
def test_a_today_outside_the_calendar_is_refused(today):
    policy = policy_for({"slots": {"visit": {"type": "date", "range": ("today-9", "today+9")}}})
    with pytest.raises(ValueError, match="today must be from 1900 to 2099"):
        policy.start(today=today)


def test_a_range_moves_with_today():
    task, channels = prepared("visit", "en-us", False, ())
    policy = Policy(task, channels, Strategy(name="rule", rule=FIXED_RULES["never-confirm"]))
    for today, value in [("2026-12-20", "2027-01-05"), ("2031-01-02", "2031-01-05"), ("2026-06-01", None)]:
        call = policy.start(today=today)
        call.hear("January fifth")
        assert call.values.get("visit") == value


def test_a_change_of_mind_at_another_question_wins(dial):
    phone = dial("colour surname")
    while "colour" not in phone.call.values and phone.call.prompt.asks != ("surname",):
        phone.say("yes" if phone.call.prompt.act in ("confirm", "read_back") else "green")
    assert phone.say("actually I'd rather have yellow").likeliest("colour") == "yellow"


@pytest.mark.parametrize(
    ("first", "correction", "meant"),
    [
        ("415 555 0132", "no, 0123", "4155550123"),
        ("207 946 0958", "no, it ends in eight five", "2079460985"),
        ("207 946 0958", "no, it starts with two seven zero", "2709460958"),
    ],
)
def test_two_swapped_digits_are_put_right_by_a_correction(first, correction, meant):
    task = {"slots": {"phone": {"type": "digits", "length": 10, "must_confirm": True}}}
    call = policy_for(task).start()
    call.hear(first)
    assert call.prompt.confirms == {"phone": first.replace(" ", "")}
    call.hear(correction)
    assert call.beliefs["phone"][0][0] == meant
