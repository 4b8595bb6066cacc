import base64
import json
import zlib
from copy import copy
from datetime import date
from functools import cache
from random import Random
from typing import get_args

import pytest

import sayagain
from sayagain.acts import ActName
from sayagain.models.build import build_model
from sayagain.models.recognizer import predict_channels
from sayagain.policy.strategy import Rule, Strategy
from sayagain.runtime.reasons import AS_SAVED
from sayagain.runtime.state import LARGEST
from sayagain.simulation.conversation import converse
from sayagain.simulation.words import WordLine
from sayagain.task.load import task_from
from sayagain.task.settings import with_settings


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
    for bad in [None, [], "{", {}, state | {"version": 3}, *(state | {"call": each} for each in damaged)]:
        with pytest.raises(sayagain.StateError):
            policy.resume(bad)


def unpacked(state):
    return json.loads(zlib.decompress(base64.urlsafe_b64decode(state["call"])))


def repacked(state, data):
    return state | {"call": base64.urlsafe_b64encode(zlib.compress(json.dumps(data).encode())).decode()}


def heard(**mention):
    reply = {"mentions": [{"slot": "origin", "hypotheses": [["York", None]]} | mention]}
    return {"turns": [{"move": {"act": "ask", "asks": ["origin"]}, "heard": reply}]}


@pytest.mark.parametrize(
    "change",
    [
        *(
            {"last_move": move}
            for move in [
                {"act": "dance"},
                {"act": "ask"},
                {"act": "ask", "asks": ["nothing"]},
                {"act": "ask", "asks": ["origin", "class"]},
                {"act": "ask", "asks": ["origin"], "attempt": -9},
                {"act": "ask", "asks": ["origin"], "piece": [0, 10**30]},
                {"act": "ask", "asks": ["origin"], "piece": [-1, 0]},
                {"act": "ask", "asks": ["origin"], "options": [["York"], ["Leeds"]]},
                {"act": "ask_open"},
                {"act": "choose", "asks": ["origin"], "options": [["York"]]},
                {"act": "confirm", "reads": {"origin": ["Atlantis"]}},
                {"act": "confirm", "reads": {"origin": ["York", "York"]}},
                {"act": "confirm", "reads": {"origin": ["York"], "destination": ["Leeds"]}},
                {"act": "relax", "reads": {"origin": ["York"]}},
                {"act": "read_back"},
                {"act": "accept", "asks": ["origin"]},
                {"act": "query"},
                {"act": "transfer"},
            ]
        ),
        {"last_move": {"act": "finish", "reads": {"origin": ["York"]}}, "outcome": "completed"},
        {"outcome": "completed"},
        {"known": ["nothing"]},
        {"known": ["origin"], "values": {"origin": "Atlantis"}},
        {"candidates": {"origin": ["Atlantis"]}},
        {"today": "0000-00-00"},
        {"today": "9999-12-31"},
        heard(slot="nothing"),
        heard(part=10**6),
        heard(part=-1),
        heard(hypotheses=[]),
        heard(hypotheses=[["Atlantis", None]]),
        heard(trust=float("nan")),
        {"turns": heard()["turns"] * 10**4},
    ],
    ids=lambda change: str(change)[:100],
)
def test_what_the_task_lacks_is_refused(learned, change):
    policy = learned("field.yaml")
    state = policy.start().save()
    assert policy.resume(repacked(state, unpacked(state) | heard())).outcome is None
    with pytest.raises(sayagain.StateError, match="damaged"):
        policy.resume(repacked(state, unpacked(state) | change))


JUNK = [None, True, -1, 0, 10**30, 1e308, float("nan"), "", "?", "\ud800", "9999-12-31", [], [[]], [0, 1], {}]


def mutations(data, pool):
    """Yield the JSON with each of its items left out, and replaced by something from the pool."""
    for key in data if isinstance(data, dict) else range(len(data) if isinstance(data, list) else 0):
        without = copy(data)
        del without[key]
        yield without
        for item in (*pool(), *mutations(data[key], pool)):
            changed = copy(data)
            changed[key] = item
            yield changed


def items_of(data):
    yield data
    for item in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from items_of(item)


@pytest.mark.parametrize("name", ["trains", "pharmacy", "computers"])
@pytest.mark.usefixtures("turns_remembered")
def test_junk_anywhere_is_refused_or_leaves_a_call_that_works(learned, name):
    policy, random = learned(name), Random(0)
    whole, call = converse(policy.model_for(date.today()), policy, 2, 0), policy.start()
    for exchange in whole.exchanges[:-1][:3]:
        call.take(exchange.heard)
    state, refused = call.save(), []
    pool = [*items_of(unpacked(state)), *get_args(ActName)]
    changed = list(mutations(unpacked(state), lambda: random.sample(JUNK, 3) + random.sample(pool, 2)))
    for data in random.sample(changed, min(len(changed), 300)):
        try:
            call = policy.resume(repacked(state, data))
        except sayagain.StateError:
            refused.append(data)
            continue
        if call.outcome is None:
            assert call.prompt.text and call.beliefs
            call.hear("yes")
        assert policy.resume(json.dumps(call.save())).values == call.values
    assert len(refused) > 100


def test_a_state_that_unpacks_to_too_much_is_refused(learned):
    policy = learned("field.yaml")
    state = policy.start().save()
    with pytest.raises(sayagain.StateError, match="damaged"):
        policy.resume(repacked(state, unpacked(state) | {"reason": " " * LARGEST}))


@cache
def saved_turns(policy):
    saved, world = [], build_model(with_settings(policy.task, {"asr.error_rate": 0.4}))
    for number in range(24):
        call = policy.start()
        for exchange in converse(world, policy, 3, number).exchanges:
            call.take(exchange.heard)
            saved.append((call.save(), call.prompt, call.outcome, call.values, call.records))
    return saved


@pytest.mark.parametrize("name", ["field.yaml", "pharmacy", "computers"])
@pytest.mark.usefixtures("turns_remembered")
@pytest.mark.long
def test_a_changed_tracker_puts_no_yes_on_another_value(learned, name, perturb):
    policy = learned(name)
    saved = saved_turns(policy)
    changed, agreed, overruled = perturb(policy), 0, 0
    for state, prompt, outcome, values, records in saved:
        call = changed.resume(state)
        assert (call.prompt, call.outcome) == (prompt, outcome)
        overruled += call.reason == AS_SAVED
        if outcome == "completed":
            assert (call.values, call.records) == (values, records)
            continue
        if outcome is None:
            call.hear("yes")
        if call.outcome is None:
            call.hang_up()
        record = call.record()
        moves = [turn["move"] for turn in unpacked(state)["turns"] if turn["heard"].get("answer")]
        yeses = {
            (slot, policy.values.text(slot, tuple(parts)))
            for move in (*moves, unpacked(state)["last_move"])
            for slot, parts in move.get("reads", {}).items()
        }
        assert {(slot, record.values[slot]) for slot in record.confirmed} <= yeses
        agreed += len(record.confirmed)
    assert agreed > 10 and overruled > 0


def test_a_yes_stays_with_the_value_that_was_read_out_when_the_tracker_prefers_another():
    def policy(weight):
        values = ["Dalton", {"value": "Bolton", "weight": weight}]
        task = task_from({"slots": {"town": {"values": values}, "size": {"values": ["small", "large"]}}})
        strategy = Strategy(name="", rule=Rule(holds="likeliest"))
        return sayagain.Policy(task, predict_channels(task), strategy, fingerprint="the same")

    before, after = (policy(weight).start() for weight in (0.02, 1))
    for call in (before, after):
        call.hear("Dolton")
    assert (before.prompt.confirms, after.prompt.confirms) == ({"town": "Dalton"}, {"town": "Bolton"})
    resumed = after.policy.resume(before.save())
    for call in (before, resumed):
        call.hear("yes")
    assert before.values == resumed.values == after.policy.resume(before.save()).values == {"town": "Dalton"}
