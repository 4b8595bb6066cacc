"""Calls that a release saved can be resumed.

A state of version 1 does not hold the values that were read out. A later release may therefore ask again
where it cannot show what a yes was for, and these tests allow that.
"""

import pytest
from fastapi.testclient import TestClient

import sayagain
from sayagain.integrations.http import create_app

from .caller import finish, is_right, shown
from .stored import POLICIES, calls, policy, read

each_policy = pytest.mark.parametrize("name", POLICIES)


def resumed(name):
    for number, script in enumerate(calls(name)):
        for position, turn in enumerate(script["turns"]):
            yield f"call {number}, turn {position}", script, turn, policy(name).resume(turn["state"])


@each_policy
def test_a_finished_call_keeps_its_result(name):
    for number, script in enumerate(calls(name)):
        last = script["turns"][-1]
        call = policy(name).resume(last["state"])
        result = call.outcome, call.values, call.records
        assert result == (last["outcome"], last["values"], last["records"]), f"call {number}"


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
