import base64
import json
import zlib
from datetime import date
from random import Random

import pytest

import sayagain
from sayagain.simulation.conversation import converse
from sayagain.simulation.words import WordLine


@pytest.mark.parametrize("name", ["trains", "pharmacy", "computers"])
def test_a_call_resumed_at_every_turn_is_the_same_call(learned, name):
    policy = learned(name)
    for number in range(6):
        whole = converse(policy.model_for(date.today()), policy, 2, number, WordLine(), detailed=True)
        call = policy.start()
        for exchange in whole.exchanges:
            call = policy.resume(json.loads(json.dumps(call.save())))
            assert (call.prompt.text, call.reason) == (exchange.prompt, exchange.reason)
            call.take(exchange.heard)
            assert call.beliefs == exchange.beliefs
        assert call.values == whole.caller.call.values


def test_a_state_carries_how_the_call_began_to_a_loaded_policy(field, tmp_path):
    call = field.start({"class": "first"}, {"origin": ["York", "Dalton"]}, "2020-02-29", speaker="c7")
    call.hear("from York")
    call.hang_up()
    field.save(tmp_path / "policy.json")
    resumed = sayagain.load_policy(tmp_path / "policy.json").resume(json.dumps(call.save()))
    assert resumed.record() == call.record()


def test_a_full_length_call_stays_under_10_kb(learned):
    policy, random = learned("trains"), Random(0)
    call, stations = policy.start(), [each.value for each in policy.task.slots["origin"].values]
    while call.outcome is None:
        n_best = [
            (f"from {random.choice(stations)} to {random.choice(stations)}", random.random() / 9)
            for _ in range(5)
        ]
        call.hear(n_best)
    assert len(json.dumps(call.save())) / len(call.record().turns) * policy.task.turn_limit < 10_000


def test_another_policys_or_a_damaged_state_is_refused(learned):
    policy = learned("field.yaml")
    state = policy.start().save()
    with pytest.raises(sayagain.StateError, match="another policy"):
        learned("field.yaml", False).resume(state)
    damaged = [state["call"][:-8], state["call"][:20] + "AAAA" + state["call"][24:], "é", None, 7]
    for bad in [None, [], "{", {}, state | {"version": 2}, *(state | {"call": each} for each in damaged)]:
        with pytest.raises(sayagain.StateError):
            policy.resume(bad)


@pytest.mark.parametrize(
    "change",
    [
        {"steps": [[99, 0, 0]]},
        {"steps": [[1, 10**6, 0]]},
        {"steps": [[1, -7, 0]]},
        {"steps": [[14, -1, 0]]},
        {"steps": []},
        {"known": {"nothing": "x"}},
        {"candidates": {"origin": [10**30]}},
        {"replies": [[None, None, [[10**6, [[0, None]], True, False, 1, "speech"]], None, False]]},
        {"replies": [[None, None, [[0, [[10**6, None]], True, False, 1, "speech"]], None, False]]},
        {"replies": [[None, None, [[0, [], True, False, 1, "speech"]], None, False]]},
        {"replies": [[None, None, [], None, True]] * 40},
    ],
)
def test_numbers_that_the_task_lacks_reach_no_kernel(learned, change):
    policy = learned("field.yaml")
    state = policy.start().save()
    inside = json.loads(zlib.decompress(base64.urlsafe_b64decode(state["call"])))

    def repacked(data):
        return state | {"call": base64.urlsafe_b64encode(zlib.compress(json.dumps(data).encode())).decode()}

    assert policy.resume(repacked(inside)).outcome is None
    with pytest.raises(sayagain.StateError, match="damaged"):
        policy.resume(repacked(inside | change))
