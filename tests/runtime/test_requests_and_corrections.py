import json
from datetime import date
from typing import get_args

import pytest
from fastapi.testclient import TestClient

import sayagain
from sayagain.dialog.exchange import Request
from sayagain.integrations.http import create_app
from sayagain.runtime.log import CallLog, LogReader

SLOTS = {
    "day": {"type": "date", "range": ["today", "today+90"], "must_confirm": True},
    "time": {"type": "time", "range": ["08:00", "18:00"], "step": 15, "must_confirm": True},
    "doctor": {"values": ["Dr. Patel", "Dr. Lind", "Dr. Okafor"], "must_confirm": True},
}
READ = {"day": "2027-03-12", "time": "15:00", "doctor": "Dr. Lind"}


@pytest.fixture(scope="module")
def visit():
    return sayagain.policy_for({"slots": SLOTS, "actions": ["greet", "ask", "read_back"]})


@pytest.fixture(scope="module")
def drugs():
    drug = {"values": ["warfarin", "insulin", "aspirin"]}
    return sayagain.policy_for({"slots": {"drug": drug}, "asr": {"confidence": True}})


def read_back(policy, **options):
    call = policy.start(today=date(2027, 3, 10), **options)
    call.hear("Friday at 3 pm with Dr. Lind")
    assert call.prompt.confirms == READ
    return call


@pytest.mark.parametrize(
    ("slot", "text"),
    [
        ("time", "you got the time wrong"),
        ("time", "the day is right but not the time"),
        ("time", "yes, except the time"),
        ("time", "3 pm is too late"),
        ("day", "wrong day"),
        ("day", "the date is wrong"),
        ("day", "not Friday"),
        ("doctor", "can I change the doctor"),
        ("doctor", "no, the doctor"),
    ],
)
def test_a_blamed_slot_is_asked_for_and_the_others_are_left_alone(visit, slot, text):
    call = read_back(visit)
    before = call.beliefs
    call.hear(text)
    assert (call.prompt.act, call.prompt.asks) == ("ask", (slot,)) and slot in call.reason
    assert all(call.beliefs[name] == before[name] for name in READ if name != slot)
    call = visit.resume(json.dumps(call.save()))
    words, value = {"time": ("4 pm", "16:00"), "day": ("Monday", "2027-03-15")}.get(slot, ("Dr. Patel",) * 2)
    call.hear(words)
    assert call.prompt.confirms == READ | {slot: value}


@pytest.mark.parametrize("text", ["yes, but at 4 pm", "Friday is fine but make it 4 pm", "no, at 4"])
def test_a_correction_replaces_one_value(visit, text):
    call = read_back(visit)
    call.hear(text)
    assert call.prompt.confirms == READ | {"time": "16:00"}


def test_agreeing_with_one_value_confirms_none(visit):
    call = read_back(visit)
    call.hear("the day is right")
    assert call.outcome is None and call.values == {}


@pytest.mark.parametrize("wanted", sorted(set(get_args(Request)) - {"wait", "restart"}))
def test_a_request_changes_no_value_ends_in_time_and_is_saved_and_logged(visit, tmp_path, wanted):
    call = read_back(visit, log=CallLog(tmp_path / "calls.jsonl"))
    before = call.beliefs
    for _ in range(visit.task.turn_limit):
        if call.outcome is None:
            assert call.prompt.confirms == READ
            reply = call.hear_values(request=wanted)
    assert reply.kind == ("no_match" if wanted == "question" else "understood")
    assert call.outcome == ("abandoned" if wanted == "cancel" else "transferred")
    assert call.beliefs == before and call.values == {}
    assert visit.resume(json.dumps(call.save())).outcome == call.outcome
    (logged,) = LogReader(tmp_path / "calls.jsonl")
    assert logged.turns[-1].heard.request == wanted


def test_a_host_can_deny_a_value(visit, drugs):
    call = read_back(visit)
    assert call.hear_values(denied={"time": ["15:00"]}).answer is False
    assert call.prompt.asks == ("time",)
    plain, denying = drugs.start(), drugs.start()
    denying.hear_values(denied={"drug": ["warfarin", "insulin"]})
    for call in (plain, denying):
        call.hear_values({"drug": [("warfarin", 0.5), ("aspirin", 0.5)]})
    assert dict(denying.beliefs["drug"])["aspirin"] > 5 * dict(plain.beliefs["drug"])["aspirin"]


def test_a_value_that_the_host_is_unsure_of_is_confirmed(drugs):
    sure, unsure = drugs.start(), drugs.start()
    sure.hear_values({"drug": [("insulin", 0.99)]})
    unsure.hear_values({"drug": [("insulin", 0.99)]}, trust={"drug": 0.8})
    assert sure.beliefs["drug"][0][1] > unsure.beliefs["drug"][0][1]
    assert unsure.outcome is None and unsure.prompt.confirms == {"drug": "insulin"}


@pytest.mark.parametrize(
    "given",
    [{"request": "dance"}, {"trust": {"drug": 2}}, {"trust": {"dose": 0.5}}, {"denied": {"dose": ["two"]}}],
)
def test_a_bad_argument_spends_no_turn(drugs, given):
    call = drugs.start()
    saved = call.save()
    with pytest.raises(ValueError, match=r"request|trust|dose"):
        call.hear_values(**given)
    assert call.save() == saved


def test_over_http(visit):
    client = TestClient(create_app(visit, secret="sixteen letters or more"))
    state = client.post("/start", json={"today": "2027-03-10"}).json()["state"]
    asked = client.post("/understand", json={"state": state, "text": "where can I park"}).json()
    assert asked == {"kind": "no_match", "request": "question"}
    values = {name: [[value, None]] for name, value in READ.items()}
    body = client.post("/hear_values", json={"state": state, "values": values, "trust": {"day": 0.95}}).json()
    body = client.post("/hear_values", json={"state": body["state"], "denied": {"time": ["15:00"]}}).json()
    assert body["prompt"]["asks"] == ["time"]
    body = client.post("/hear_values", json={"state": body["state"], "request": "cancel"}).json()
    assert (body["outcome"], body["request"]) == ("abandoned", "cancel")
