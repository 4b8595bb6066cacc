"""A host's options, offers and rejections."""

from datetime import date, time
from random import Random

import pytest
from fastapi.testclient import TestClient

import sayagain
from sayagain.integrations.http import create_app
from sayagain.runtime.log import LogReader

from .callers import POLICIES, TODAY, TOWNS, agreeing, built_in, resumed, talk

TIME = {"slots": {"time": {"type": "time", "range": ["08:00", "17:30"], "step": 15}}}
TIMES = ["09:00", "09:30", "10:15", "11:00", "13:00", "14:30", "16:10", "18:00"]
DOCTOR = {"slots": {"doctor": {"values": ["Dr. Patel", {"value": "Dr. Lind", "id": "L"}]}}}
DOCTORS = {"doctor": ["Dr. Varga", "L"]}


def at(*turns, times=TIMES):
    return talk(TIME, *turns, options={"time": times})


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        (["two thirty"], "14:30"),
        (["ten past four"], "16:10"),  # off the slot's step
        (["six"], "18:00"),  # and out of its range
        (["the earliest"], "09:00"),
        (["what's the earliest you have?"], "09:00"),
        (["as late as possible, please"], "18:00"),
        (["what do you have?", "the second one"], "09:30"),
        (["what do you have?", "the middle one"], "09:30"),
        (["what do you have?", "anything later?", "the last one"], "14:30"),
        (["what do you have?", "none of those", "whichever"], "11:00"),
        (["after 3 pm", "the first one"], "16:10"),
        (["nine", "no, make it eleven"], "11:00"),
        (["is two thirty available?"], "14:30"),
        (["what do you have?", "is 2:30 free?"], "14:30"),
        (["the earliest", "no, later", "the first one"], "09:30"),
        (["7 pm", "anything earlier?", "the last one"], "13:00"),
    ],
)
def test_a_caller_says_an_option_or_points_at_one(turns, expected):
    assert agreeing(at(*turns)).values == {"time": expected}


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("ten ten", TIMES[1:4]),
        ("7 pm", TIMES[5:]),
        ("in the afternoon", TIMES[4:7]),
        ("before ten", TIMES[:2]),
        ("not the earliest", TIMES[:3]),
        ("anything but the earliest", TIMES[:3]),
        ("the earliest in the afternoon", TIMES[4:7]),
    ],
)
def test_any_other_wish_is_answered_with_the_nearest(words, named):
    prompt = at(words).prompt
    assert (prompt.act, prompt.confirms, list(prompt.options)) == ("ask", {}, named)


def test_a_pick_is_not_worded_as_if_it_had_been_said():
    assert at("the earliest").prompt.text == "That would be 9 AM. Is that all right?"


def test_a_yes_to_a_lone_option_settles_it():
    assert at("ten am", "yes", times=[time(11)]).values == {"time": "11:00"}


def test_a_weekday_picks_among_the_days_that_were_named():
    task = {"slots": {"day": {"type": "date", "range": ["today", "today+30"]}}}
    options = {"day": [date(2027, 3, 19), "2027-03-22", "2027-06-01"]}
    assert talk(task, "Friday", options=options).prompt.confirms == {}
    assert talk(task, "Friday", "Friday", "yes", options=options).values == {"day": "2027-03-19"}
    assert agreeing(talk(task, "June first", options=options)).values == {"day": "2027-06-01"}


@pytest.mark.parametrize(("words", "expected"), [("Doctor Varga", "Dr. Varga"), ("Dr Lind please", "L")])
def test_a_list_takes_options_that_it_lacks_and_keeps_its_ids(words, expected):
    assert agreeing(talk(DOCTOR, words, options=DOCTORS)).values == {"doctor": expected}


@pytest.mark.parametrize("words", ["Dr. Patel", "Doctor Smith"])
def test_another_doctor_is_not_taken_for_an_option(words):
    prompt = talk(DOCTOR, words, options=DOCTORS).prompt
    assert (prompt.confirms, prompt.options) == ({}, ("Dr. Varga", "Dr. Lind"))


@pytest.mark.parametrize(
    ("slot", "options", "other", "words", "expected"),
    [
        ({"type": "number", "range": [1, 8]}, [2, 4, 12], "three", "twelve", "12"),
        ({"type": "phone"}, ["617 555 0142", "6175550177"], "617 555 0199", "the second one", "+16175550177"),
        ({"type": "name"}, ["Maria Lopez", "John Reid"], "Peter Hall", "John Reed", "John Reid"),
        ({"type": "digits", "length": 4}, ["4170", "9052"], "4152", "9052", "9052"),
        (
            {"values": ["ham", "egg"], "multiple": True},
            ["ham", "tuna"],
            "egg",
            "tuna and ham",
            ["ham", "tuna"],
        ),
    ],
)
def test_every_kind_takes_options(slot, options, other, words, expected):
    call = talk({"slots": {"item": slot}}, other, options={"item": options})
    assert (call.prompt.confirms, len(call.prompt.options)) == ({}, len(options))
    call.hear(words)
    assert agreeing(call).values == {"item": expected}


@pytest.mark.parametrize(("language", "words"), [("fr", "le plus tôt possible"), ("es", "lo antes posible")])
def test_the_earliest_is_understood_in_each_language(language, words):
    assert talk(TIME | {"language": language}, words, options={"time": TIMES}).prompt.confirms == {
        "time": "09:00"
    }


@pytest.mark.parametrize("name", [name for name in POLICIES if name not in ("trained", "q-lambda")])
@pytest.mark.usefixtures("turns_remembered")
def test_no_policy_holds_an_option_that_the_caller_did_not_give(name):
    policy = built_in(name, slots={"town": {"values": TOWNS}} | TIME["slots"])
    options = {"town": TOWNS[:3], "time": TIMES[:4]}
    wishes = {"town": TOWNS[:5], "time": [*TIMES[:4], "09:15", "10:30"]}
    for seed in range(20):
        rng, call, said = Random(seed), policy.start(today=TODAY, options=options), set()
        while call.outcome is None:
            prompt = call.prompt
            assert all(each in said and each[1] in options[each[0]] for each in prompt.confirms.items())
            if prompt.confirms and not prompt.asks:
                call.hear(rng.choice(["yes", "no"]))
            else:
                given = {slot: rng.choice(wishes[slot]) for slot in prompt.asks or wishes}
                said.update(given.items())
                call.hear_values({slot: [(value, None)] for slot, value in given.items()})
            call = resumed(call)
        assert said.issuperset(call.values.items())
        assert all(value in options[slot] for slot in options for value, _ in call.beliefs[slot])


def test_an_offer_changes_the_prompt_only_if_it_must():
    before = talk(TIME, "ten am").prompt
    assert talk(TIME, "ten am", lambda call: call.offer("time", ["10:00", "11:00"])).prompt == before
    after = talk(TIME, "ten am", lambda call: call.offer("time", ["11:00", "12:00"])).prompt
    assert after.text == "Sorry, that isn't available. I have 11 AM or 12 PM. Which would you like?"


def test_an_offer_keeps_the_other_slots_and_a_value_that_had_its_yes():
    task = {
        "slots": {"name": {"type": "name"}, **DOCTOR["slots"], **TIME["slots"]},
        "actions": ["ask", "confirm"],
    }
    call = agreeing(talk(task), name="Zelda Quimby", doctor="Dr. Lind")
    call.offer("doctor", DOCTORS["doctor"])
    call.offer("time", TIMES)
    call = agreeing(resumed(call), time="the earliest")
    assert call.values == {"name": "Zelda Quimby", "doctor": "L", "time": "09:00"}


def test_a_rejection_reopens_a_completed_call_and_the_value_stays_out(tmp_path):
    log = sayagain.CallLog(tmp_path / "calls.jsonl")
    call = agreeing(built_in("ready-made", **TIME).start(log=log), time="nine am")
    call.reject("time", say="That time has just gone.")
    assert (call.outcome, call.values) == (None, {})
    assert call.prompt.text == "That time has just gone. What time would you like?"
    call = resumed(call, log=log)
    call.hear("nine am")
    assert (call.prompt.confirms, call.prompt.text[:28]) == ({}, "Sorry, that isn't available.")
    assert agreeing(call, time="ten am").values == {"time": "10:00"}
    for keeps, booked in (("first", "09:00"), ("last", "10:00")):
        assert [each.values["time"] for each in LogReader(log.path, keeps)] == [booked]


def test_a_caller_who_wants_none_of_them_is_not_read_the_options_for_ever():
    assert at("what do you have?", "none of those", "no", times=TIMES[:3]).outcome == "transferred"


def test_an_offer_after_a_rejection_keeps_what_the_host_had_to_say():
    steps = (lambda call: call.reject("time", "That has gone."), lambda call: call.offer("time", TIMES[4:6]))
    assert (
        talk(TIME, "nine am", *steps).prompt.text
        == "That has gone. I have 1 PM or 2:30 PM. Which would you like?"
    )


def test_a_call_with_no_option_left_is_transferred():
    assert at("nine", lambda call: call.reject("time"), times=["09:00"]).outcome == "transferred"


def test_a_masked_slot_keeps_its_options_out_of_the_log(tmp_path):
    log = sayagain.CallLog(tmp_path / "calls.jsonl", mask=["doctor"])
    call = built_in("ready-made", **DOCTOR).start(options=DOCTORS, log=log)
    for step in ("Dr. Patel", "Dr. Varga"):
        call.hear(step)
    call.reject("doctor", say="Dr. Varga is away.")
    call.offer("doctor", ["Dr. Okafor"])
    call.hang_up()
    assert "Dr." not in log.path.read_text()


@pytest.mark.parametrize("values", [[], "09:00", ["25:00"], [None], ["09:00"] * 2001, iter(int, 1)])
def test_bad_options_are_refused_and_change_nothing(values):
    call = at("what do you have?")
    saved = call.save()
    with pytest.raises(ValueError, match="time"):
        call.offer("time", values)
    assert call.save() == saved


def test_only_a_value_that_is_held_can_be_rejected_and_only_while_the_caller_is_there():
    with pytest.raises(ValueError, match="no value"):
        at().reject("time")
    with pytest.raises(sayagain.CallEnded):
        at("nine", "operator").reject("time")


def test_all_of_it_works_over_http():
    client = TestClient(create_app(built_in("ready-made", **TIME), secret="sixteen letters or more"))
    progress = client.post("/start", json={"options": {"time": TIMES[:2]}}).json()
    for path, body in (
        ("hear", {"text": "the earliest"}),
        ("hear", {"text": "yes"}),
        ("reject", {"slot": "time", "say": "That has gone."}),
        ("offer", {"slot": "time", "values": ["14:30"]}),
        ("hear", {"text": "yes"}),
    ):
        progress = client.post(f"/{path}", json=body | {"state": progress["state"]}).json()
    assert (progress["outcome"], progress["values"]) == ("completed", {"time": "14:30"})
    assert (
        client.post("/offer", json={"state": progress["state"], "slot": "time", "values": []}).status_code
        == 422
    )
