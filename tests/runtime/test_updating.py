"""A policy is carried over to an edited task, and its calls with it."""

import json
from copy import deepcopy
from random import Random

import pytest

import sayagain
from sayagain.policy.strategy import Rule, SlotRule, Strategy
from sayagain.runtime.policy import Policy

from .callers import DAYS, TODAY, agreeing, built_in, resumed

DOCTORS = ["Adams", "Baker", "Clark", "Evans"]
VISIT = {
    "slots": {
        "doctor": {"values": DOCTORS},
        "day": {"values": DAYS},
        "pin": {"type": "digits", "length": 4},
        "people": {"type": "number", "range": [1, 9]},
    },
    "order": "fixed",
}
GOAL = {"doctor": "Baker", "day": DAYS[1], "pin": "4170", "people": "6"}


def edited(**slots):
    task = deepcopy(VISIT)
    task["slots"] = {name: keys for name, keys in (task["slots"] | slots).items() if keys}
    return task


EDITS = {
    "a value is added": edited(doctor={"values": ["Abbott", *DOCTORS]}),
    "a prompt is reworded": edited(day={"values": DAYS, "ask": "Which day suits you?"}),
    "another value is removed": edited(doctor={"values": DOCTORS[1:]}),
    "the caller's value is removed": edited(doctor={"values": ["Adams", "Clark"]}),
    "a slot is removed": edited(day=None),
    "a slot is added": edited(insured={"type": "boolean"}),
    "a number grows": edited(pin={"type": "digits", "length": 5}),
    "a range shrinks": edited(people={"type": "number", "range": [1, 4]}),
    "a list becomes a name": edited(doctor={"type": "name", "part": "last"}),
    "the slots change places": VISIT | {"slots": dict(reversed(VISIT["slots"].items()))},
}
NEW_GOALS = {
    "the caller's value is removed": {"doctor": "Clark"},
    "a slot is added": {"insured": "yes"},
    "a number grows": {"pin": "41705"},
    "a range shrinks": {"people": "3"},
}


def answer(call, goal, chance):
    """Reply truthfully, though the first digit or the doctor is sometimes misheard."""
    prompt = call.prompt
    if prompt.confirms and (not prompt.asks or not prompt.confirms.items() <= goal.items()):
        return call.hear("yes" if prompt.confirms.items() <= goal.items() else "no")
    slot = (*prompt.asks, "doctor")[0]
    return call.hear("Adams" if slot == "doctor" and chance.random() < 0.3 else goal.get(slot, "Monday"))


@pytest.mark.parametrize("name", ["always-confirm", "read-back"])
@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.usefixtures("turns_remembered")
def test_a_call_goes_on_from_any_turn_and_ends_rightly(edit, name):
    old = built_in(name, **VISIT)
    new = sayagain.update(old, EDITS[edit])
    goal = {slot: value for slot, value in (GOAL | NEW_GOALS.get(edit, {})).items() if slot in new.task.slots}
    for seed in range(3):
        chance, call = Random(seed), old.start(today=TODAY)
        while True:
            carried = new.resume(call.save())
            while carried.outcome is None:
                answer(carried, goal, chance)
                carried = resumed(carried)
            assert (carried.outcome, carried.values, carried.id) == ("completed", goal, call.id)
            if call.outcome:
                break
            answer(call, GOAL, chance)


def test_an_edit_that_does_not_touch_a_call_leaves_it_as_it_was():
    old = built_in("always-confirm", **VISIT)
    call = old.start()
    for words in ("Bakor", "yes", DAYS[1]):
        call.hear(words)
    for edit in ("a value is added", "another value is removed", "a number grows"):
        carried = sayagain.update(old, EDITS[edit]).resume(call.save())
        assert (carried.prompt, carried.values) == (call.prompt, {"doctor": "Baker"})


@pytest.mark.parametrize("keys", [{}, {"skippable": True}])
@pytest.mark.parametrize("reply", ["yes", "no"])
def test_an_answer_about_a_removed_value_lands_nowhere(reply, keys):
    old = built_in("always-confirm", **VISIT)
    call = old.start()
    call.hear([("Baker", 0.6), ("Clark", 0.5)])
    carried = sayagain.update(old, edited(doctor={"values": ["Adams", "Clark"], **keys})).resume(call.save())
    carried.hear(reply)
    assert (carried.prompt.asks, carried.prompt.confirms, carried.values) == (("doctor",), {}, {})


def test_what_the_host_gave_is_kept_while_it_fits():
    old = built_in("always-confirm", **VISIT)
    new = sayagain.update(old, EDITS["the caller's value is removed"])
    narrowed = new.resume(old.start(candidates={"doctor": ["Baker", "Clark"]}).save())
    assert narrowed.hear("Adams").kind == "no_match"
    assert new.resume(old.start(candidates={"doctor": ["Baker"]}).save()).outcome == "transferred"
    known = new.resume(old.start({"doctor": "Baker", "day": DAYS[0]}, options={"people": [2, 3]}).save())
    assert known.values == {"day": DAYS[0]}
    assert known.understand("five people").unavailable


def test_the_strategy_is_kept_and_other_policies_calls_are_still_refused(tmp_path):
    base = sayagain.policy_for(VISIT)
    rule = Rule(slots={"day": SlotRule(accept_from="always"), "pin": SlotRule(give_up_after=2)})
    old = Policy(base.task, base.channels, Strategy(name="own", rule=rule))
    saved = old.start().save()
    sayagain.update(sayagain.update(old, EDITS["a slot is removed"]), VISIT).save(tmp_path / "policy.json")
    twice = sayagain.load_policy(tmp_path)
    assert list(twice.strategy.rule.slots) == ["pin"] and twice.resume(saved).outcome is None
    for policy, state in ((twice, base.start().save()), (old, twice.start().save())):
        with pytest.raises(sayagain.StateError, match="another policy"):
            policy.resume(state)


def test_a_table_cannot_take_other_slots():
    table = built_in("q-lambda", slots={"doctor": {"values": DOCTORS}, "day": {"values": DAYS}})
    with pytest.raises(sayagain.InputError, match="trained again"):
        sayagain.update(table, VISIT)


def test_the_command(run, tmp_path):
    old = sayagain.policy_for(VISIT)
    old.save(tmp_path / "policy.json")
    (tmp_path / "task.yaml").write_text(json.dumps(EDITS["a value is added"]))
    assert run("update", "policy.json", "task.yaml", "-o", "task.yaml").returncode == 2
    done = run("update", "policy.json", "task.yaml", "-o", "policy.json")
    assert "doctor: values: 1 added, 0 removed" in done.stdout
    call = sayagain.load_policy(tmp_path / "policy.json").start()
    assert call.hear("Doctor Abbott").kind == "understood" and call.beliefs["doctor"][0][0] == "Abbott"


@pytest.mark.parametrize("name", ["learned", "ready-made"])
def test_a_policy_that_has_lost_its_network_is_refused(name, tmp_path):
    stored = json.loads(sayagain.policy_for(VISIT).file_text())
    del stored["strategy"]["network"]
    stored["strategy"]["name"] = name
    (tmp_path / "policy.json").write_text(json.dumps(stored))
    with pytest.raises(sayagain.InputError, match="no network"):
        sayagain.load_policy(tmp_path)


@pytest.mark.parametrize("name", ["always-confirm", "ready-made"])
def test_the_answer_for_a_slot_that_is_gone_fills_no_other_and_is_not_logged(name, tmp_path):
    slots = {"zip": {"type": "postcode"}, "pin": {"type": "digits", "length": 5, "sensitive": True}}
    old, log = built_in(name, slots=slots, order="fixed"), sayagain.CallLog(tmp_path / "calls.jsonl")
    call = old.start()
    while call.prompt.asks != ("pin",):
        call.hear("yes" if call.prompt.confirms else "02108")
    carried = resumed(sayagain.update(old, {"slots": {"zip": slots["zip"]}}).resume(call.save()), log=log)
    carried.hear("60614")
    assert agreeing(carried).values == {"zip": "02108"} and "60614" not in log.path.read_text()


def test_what_the_host_gave_by_id_follows_a_new_name_and_leaves_with_its_value():
    def task(**doctors):
        return edited(doctor={"values": [{"id": key, "value": name} for key, name in doctors.items()]})

    old = built_in("always-confirm", **task(d1="Adams", d2="Baker", d3="Clark"))
    new = sayagain.update(old, task(d1="Adams-Evans", d3="Clark"))
    assert new.resume(old.start({"doctor": "d1"}).save()).values == {"doctor": "d1"}
    for given in ("candidates", "options"):
        call = new.resume(old.start(**{given: {"doctor": ["d1", "d2"]}}).save())
        assert agreeing(call, doctor="Adams Evans").values == {"doctor": "d1"}
        assert new.resume(old.start(**{given: {"doctor": ["d2"]}}).save()).outcome == "transferred"


def test_known_values_that_must_now_differ_lose_only_one():
    task = {
        "slots": {"origin": {"values": DOCTORS}, "destination": {"values": DOCTORS}, "day": {"values": DAYS}}
    }
    saved = (old := sayagain.policy_for(task)).start({"origin": "Adams", "destination": "Adams"}).save()
    new = sayagain.update(old, task | {"distinct": [["origin", "destination"]]})
    assert new.resume(saved).values == {"origin": "Adams"}


def test_an_answer_counts_although_a_value_said_in_passing_is_gone():
    base = sayagain.policy_for(VISIT)
    in_passing = Strategy(name="own", rule=Rule(default=SlotRule(implicit_from="always")))
    call = (old := Policy(base.task, base.channels, in_passing)).start()
    call.hear("Baker")
    assert (call.prompt.confirms, call.prompt.asks) == ({"doctor": "Baker"}, ("day",))
    carried = sayagain.update(old, EDITS["the caller's value is removed"]).resume(call.save())
    carried.hear("Tuesday")
    assert carried.beliefs["day"][0][0] == "Tuesday"


def test_a_namesake_that_is_gone_is_not_named_again(tmp_path):
    def task(*rows):
        (tmp_path / "stops.csv").write_text("\n".join(["name,region", *rows, "York,North"]))
        return {
            "slots": {"stop": {"values": {"file": str(tmp_path / "stops.csv"), "tell_apart_by": "region"}}}
        }

    call = (old := sayagain.policy_for(task("Newton,North", "Newton,South"))).start()
    call.hear("Newton")
    assert "South" in call.prompt.text
    carried = sayagain.update(old, task("Newton,North", "Newton,Kent")).resume(call.save())
    assert "South" not in carried.prompt.text
    carried.hear("Newton in Kent")
    assert agreeing(carried).values == {"stop": "Newton, Kent"}
