"""Calls that a release saved can be resumed.

A state of version 1 does not hold the values that were read out. A later release may therefore ask again
where it cannot show what a yes was for, and these tests allow that.
"""

import base64
import json
import zlib

import pytest
from fastapi.testclient import TestClient

import sayagain
from sayagain.acts import ASK, ASK_CONFIRM, ASK_PIECE
from sayagain.integrations.http import create_app

from .caller import finish, give, is_right, shown, truthful
from .stored import POLICIES, calls, policy, read, resumed

pytestmark = pytest.mark.usefixtures("turns_remembered")
each_policy = pytest.mark.parametrize("name", POLICIES)


@each_policy
def test_a_finished_call_keeps_its_result(name):
    for number, script in enumerate(calls(name)):
        last = script["turns"][-1]
        call = policy(name).resume(last["state"])
        assert (call.outcome, call.records) == (last["outcome"], last["records"]), f"call {number}"
        # Any other call gives only the values that got a yes; `test_same_prompts.py` lists those left out.
        assert call.outcome != "completed" or call.values == last["values"], f"call {number}"


@each_policy
def test_resuming_settles_no_other_value(name):
    for place, _, turn, call in resumed(name):
        assert call.values.items() <= turn["values"].items(), place


@each_policy
def test_a_truthful_caller_finishes_from_any_turn(name):
    for place, script, turn, call in resumed(name):
        if turn["outcome"] is None:
            assert is_right(finish(call, script["goal"]), script["right"]), (place, call.outcome, call.values)


@each_policy
def test_a_resumed_call_can_be_saved_and_resumed_again(name):
    for place, _, _, call in resumed(name):
        assert shown(policy(name).resume(call.save())) == shown(call), place


def test_another_policy_refuses_the_state():
    with pytest.raises(sayagain.StateError):
        policy("tuned_bands").resume(calls("neural")[0]["turns"][1]["state"])


def test_a_server_takes_a_state_that_the_release_signed(monkeypatch):
    stored = read("http.json")
    monkeypatch.setenv("SAYAGAIN_SECRET", stored["secret"])
    client = TestClient(create_app(policy("always_confirm")))
    response = client.post("/hear", json={"state": stored["response"]["state"], "text": "to Leeds"})
    assert response.status_code == 200
    likeliest = {slot: values[0][0] for slot, values in response.json()["beliefs"].items() if values}
    assert (likeliest["origin"], likeliest["destination"]) == ("Dalton", "Leeds")


@each_policy
def test_the_recorded_reply_settles_no_other_value(name):
    """A host that resumes and then hears has its caller answer the prompt that the release gave."""
    for place, script, turn, call in resumed(name):
        if turn["outcome"] is None:
            give(call, turn["reply"])
            assert call.values.items() <= script["turns"][place[-1] + 1]["values"].items(), place


@each_policy
@pytest.mark.long
def test_a_changed_tracker_puts_no_yes_on_another_value(name, perturb):
    for place, script, turn, call in resumed(name, perturb(policy(name))):
        assert call.values.items() <= turn["values"].items(), place
        assert call.prompt.confirms in ({}, turn["prompt"]["confirms"]), place
        assert list(call.prompt.options) in ([], turn["prompt"]["options"]), place
        assert call.outcome != "completed" or call.values == turn["values"], place
        if call.outcome is None:
            call.hang_up()
        for ours, theirs in zip(call.unmasked_record().turns, script["turns"], strict=False):
            read = {slot: call.policy.values.text(slot, parts) for slot, parts in ours.move.reads.items()}
            assert read.items() <= theirs["prompt"]["confirms"].items(), place


def test_a_call_that_had_ended_is_not_logged_again(perturb, tmp_path):
    log, reopened = sayagain.CallLog(tmp_path / "calls.jsonl"), 0
    for name in ("neural", "pieces"):
        agent = perturb(policy(name))
        for script in calls(name):
            call = agent.resume(script["turns"][-1]["state"], log=log)
            reopened += call.outcome is None
            while call.outcome is None:
                give(call, truthful(call.prompt, script["goal"]))
                call = agent.resume(call.save(), log=log)
    assert reopened > 0
    assert log.path.read_text() == ""


def resumed_with(name, **changes):
    """Resume a call that the release saved at its start, with some of what it holds replaced."""
    state = calls(name)[0]["turns"][0]["state"]
    inside = json.loads(zlib.decompress(base64.urlsafe_b64decode(state["call"])))
    text = json.dumps(inside | {"known": {}, "candidates": {}} | changes)
    return policy(name).resume(
        state | {"call": base64.urlsafe_b64encode(zlib.compress(text.encode())).decode()}
    )


@pytest.mark.parametrize(
    "change",
    [
        {"steps": [[99, 0, 0]]},
        {"steps": [[1, 10**6, 0]]},
        {"steps": [[1, -7, 0]]},
        {"steps": [[1, -1, 0]]},
        {"steps": [[3, -1, 2**70]]},
        {"steps": []},
        {"steps": [[1, 0, 0], [1, 0, 0]]},
        {"known": {"nothing": "x"}},
        {"candidates": {"origin": [10**30]}},
        {"replies": [[None, None, [[10**6, [[0, None]], True, False, 1, "speech"]], None, False]]},
        {"replies": [[None, None, [[0, [[10**6, None]], True, False, 1, "speech"]], None, False]]},
        {"replies": [[None, None, [[0, [], True, False, 1, "speech"]], None, False]]},
        {"replies": [[None, None, [], None, True]] * 40},
        {"replies": [[None, None, [], None, True]] * 10**4, "steps": [[1, 0, 0]] * (10**4 + 1)},
    ],
)
def test_numbers_that_the_task_lacks_are_refused(change):
    assert resumed_with("always_confirm").outcome is None
    with pytest.raises(sayagain.StateError, match="damaged"):
        resumed_with("always_confirm", **change)


def test_a_value_that_is_not_shown_is_left_out_of_a_question_about_another_slot():
    """The caller heard "Dalton for the origin. What is the destination?", or the same with Walton."""
    toss_up = [[0, [[1, 0.3], [2, 0.3]], True, False, 1.0, "speech"]]
    steps = [[ASK, 0, 0], [ASK_CONFIRM, 0, 0b10]]
    call = resumed_with("neural", steps=steps, replies=[[None, None, toss_up, None, False]])
    assert (call.prompt.asks, call.prompt.confirms) == (("destination",), {})
    call.hear("Leeds", 0.95)
    assert call.beliefs["destination"][0][0] == "Leeds" != call.beliefs["origin"][0][0]


@pytest.mark.parametrize("piece", ["zero", "zero five", "five two", "zero five two", "yes"])
def test_the_answer_to_a_piece_that_is_not_shown_settles_nothing(piece):
    scores = [0.95, 0.95, 0.95, 0.95, 0.2, 0.95, 0.95]
    digits = [
        [1 + place, [[int(digit), scores[place]]], True, False, 1.0, "speech"]
        for place, digit in enumerate("0417852")
    ]
    known, steps = {"surname": "Reid", "day": "2030-03-05"}, [[ASK, 1, 0], [ASK_PIECE, 1, 0]]
    call = resumed_with("numbers", known=known, steps=steps, replies=[[None, None, digits, None, False]])
    assert (call.prompt.asks, call.move.piece) == (("account",), None)
    call.hear(piece, 0.95)
    assert call.values == known
    assert finish(call, {"account": "0417052"} | known).values["account"] == "0417052"


@pytest.mark.parametrize("name", ["always_confirm", "neural"])
def test_a_call_goes_on_under_an_update_that_renumbers_its_values(name, tmp_path):
    task = policy(name).task.model_dump(exclude_defaults=True)
    task["slots"]["origin"]["values"] = [{"value": "Abbotsbury"}, *task["slots"]["origin"]["values"]]
    sayagain.update(policy(name), task).save(tmp_path / "policy.json")
    for place, script, turn, call in resumed(name, sayagain.load_policy(tmp_path)):
        assert call.values.items() <= turn["values"].items(), place
        if turn["outcome"] is None:
            assert is_right(finish(call, script["goal"]), script["right"]), place
