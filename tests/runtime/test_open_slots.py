"""Open slots, second methods and natural prompts, in whole calls."""

import json
import pickle
from datetime import date

import pytest

import sayagain
from sayagain.runtime.log import CallLog

TODAY = date(2027, 3, 10)
VISIT = {
    "day": {"type": "date", "range": ["today", "today+90"]},
    "time": {"type": "time", "range": ["08:00", "18:00"], "step": 15},
}


def start(slots, known=None, **more):
    return sayagain.policy_for({"slots": slots, **more}).start(known, today=TODAY)


@pytest.fixture(scope="module")
def policy():
    return sayagain.policy_for(
        {
            "slots": {"name": {"type": "name"}, "zip": {"type": "postcode"}},
            "actions": ["ask", "confirm", "spell"],
        }
    )


TURNS = ["Odalys", "Reed", "no", "R E I D", "yes", "6 0 6", "1 4", "yes"]


def test_a_call_goes_the_same_when_it_is_saved_at_every_turn(policy):
    straight, resumed = policy.start(), pickle.loads(pickle.dumps(policy)).start()
    for turn in TURNS:
        resumed = policy.resume(json.dumps(resumed.save()))
        assert (resumed.prompt, resumed.beliefs) == (straight.prompt, straight.beliefs)
        straight.hear(turn)
        resumed.hear(turn)
    assert straight.values == resumed.values == {"name": "Odalys Reid", "zip": "60614"}


def test_one_call_leaves_no_name_behind_for_the_next(policy):
    policy.start().hear("Odalys Quintanilla")
    assert "Odalys" not in repr(policy.names.values) + repr(policy.start().engine.names.values)


def test_a_masked_name_is_nowhere_in_the_log(policy, tmp_path):
    call = policy.start(log=CallLog(tmp_path / "calls.jsonl", mask=["name"]))
    for turn in TURNS:
        call.hear(turn)
    logged = (tmp_path / "calls.jsonl").read_text().lower()
    assert "60614" in logged and not any(part in logged for part in ("odalys", "reed", "reid", "r e i"))


def test_the_host_can_give_and_parse_open_values(policy):
    call = policy.start(known={"name": "ada KING"})
    call.hear_values({"zip": [("60614", None)]})
    call.hear_values(answer="yes")
    assert call.values == {"name": "Ada King", "zip": "60614"}
    with pytest.raises(ValueError, match="not a value"):
        policy.start(known={"zip": "6061"})


@pytest.mark.parametrize("digits", ["4417052", "441705"])
def test_a_number_that_may_have_lost_a_digit_is_checked(digits):
    call = start({"account": {"type": "digits", "length": [6, 8]}}, asr={"error_rate": 0.001, "inserted": 0})
    call.hear(digits)
    assert call.outcome is None and call.prompt.confirms == {"account": digits}


@pytest.mark.parametrize("keys", ["04011962", "12311999", "07072007"])
def test_a_keyed_date_is_not_asked_for_again(keys):
    born = {"type": "date", "range": ["today-110y", "today"], "keypad": True}
    call = start({"born": born})
    call.press(keys)
    assert not call.prompt.asks


@pytest.mark.parametrize(
    ("slot", "actions", "offered"),
    [
        ({"values": ["yes", "no"]}, ["ask", "spell"], set()),
        ({"values": ["small", "large"]}, ["ask", "spell"], set()),
        ({"values": ["Reed", "Reid"]}, ["ask", "spell"], {"spell"}),
        ({"values": ["Reed", "Reid"]}, None, set()),
        ({"values": ["Reed", "Reid"], "spell": True}, None, {"spell"}),
        ({"type": "name"}, None, {"spell"}),
        ({"type": "name"}, ["ask"], set()),
        ({"type": "name", "spell": False}, ["ask", "spell"], set()),
        ({"type": "postcode"}, None, {"keypad"}),
        ({"type": "text"}, ["ask", "spell", "keypad"], set()),
    ],
)
def test_spelling_and_the_keypad_go_by_slot(slot, actions, offered):
    from sayagain.policy.actions import steps_of

    policy = sayagain.policy_for({"slots": {"item": slot}, "actions": actions})
    assert {step.act for step in steps_of(policy.task, policy.model_for(TODAY))} & {
        "spell",
        "keypad",
    } == offered


@pytest.mark.parametrize(
    ("name", "text", "says"),
    [
        ("time", "seven in the evening", "between 8 AM and 6 PM"),
        ("day", "the first of December", "between March 10th and June 8th"),
        ("day", "yesterday", "between March 10th and June 8th"),
    ],
)
def test_a_value_out_of_range_is_answered_with_the_range(name, text, says):
    call = start({name: VISIT[name]})
    call.hear(text)
    assert says in call.prompt.text and call.prompt.asks == (name,)


def read_back(slots, text, known=None, **more):
    slots = {name: slot | {"must_confirm": True} for name, slot in slots.items()}
    call = start(slots, known, actions=["greet", "ask", "read_back"], **more)
    call.hear(text)
    return call.prompt.text


def test_a_date_and_a_time_are_read_back_as_people_say_them():
    assert read_back(VISIT, "Friday at 3 pm") == "I have Friday, March 12th at 3 PM. Is that right?"


def test_a_task_words_its_read_back_as_one_sentence_and_nothing_goes_unread():
    slots = VISIT | {"doctor": {"values": ["Dr. Lind", "Dr. Okafor"]}}
    whole = {"read_back": "So that is {doctor} on {day} at {time}?"}
    sentence = "So that is Dr. Lind on Friday, March 12th at 3 PM?"
    assert read_back(slots, "Dr. Lind on Friday at 3 pm", prompts=whole) == sentence
    assert read_back(slots, "Friday at 3 pm", {"doctor": "Dr. Lind"}, prompts=whole) == sentence
    partial = read_back(
        slots, "Dr. Lind on Friday at 3 pm", prompts={"read_back": "Is {day} at {time} right?"}
    )
    assert partial == "I have Dr. Lind for the doctor. Is Friday, March 12th at 3 PM right?"


@pytest.mark.parametrize("example", ["clinic", "restaurant"])
def test_a_yes_to_the_whole_read_back_ends_the_call(example):
    answers = {
        "name": "Maria Lopez" if example == "clinic" else "Lopez",
        "birth_date": "May 3rd 1980",
        "phone": "617 555 0142",
        "zip": "02108",
        "services": "a checkup",
        "people": "four",
        "seating": "outside",
        "day": "tomorrow",
        "time": "1 pm",
    }
    call, acts = sayagain.policy_for(example).start(), []
    while call.outcome is None:
        acts.append(call.prompt.act)
        call.hear(answers.get(call.prompt.asks[0], "yes") if call.prompt.asks else "yes")
    assert call.outcome == "completed" and "read_back" not in acts[:-1]


@pytest.fixture
def booking():
    known = {"name": "Al Bo", "phone": "6175550142", "zip": "02108", "insured": "no", "services": ["checkup"]}
    return sayagain.policy_for("clinic").start(today=date(2027, 1, 1), known=known)


@pytest.mark.parametrize("text", ["I'd like to come in on February 9th", "the day is Tuesday, February 9th"])
def test_a_day_with_no_year_is_no_date_of_birth(booking, text):
    reply = booking.hear(text)
    assert {mention.slot for mention in reply.mentions} == {"day"} and "between" not in booking.prompt.text


def test_a_date_of_birth_is_not_asked_for_once_given_nor_changed_by_a_day_out_of_range(booking):
    booking.hear("I was born on March 18th 1980")
    while "day" not in booking.prompt.asks:
        assert "birth_date" not in booking.prompt.asks
        booking.hear("yes")
    reply = booking.hear("June 22nd")
    assert not reply.mentions and "between January 1st" in booking.prompt.text
