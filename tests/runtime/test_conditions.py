"""`when`, `skippable`, `order` and `distinct`, in live calls and in simulated ones."""

import pytest

import sayagain
from sayagain.evaluation.simulate import simulate
from sayagain.simulation.conversation import converse
from sayagain.simulation.simulator import Simulator

from .callers import TOWNS, agreeing, built_in, talk

PLAIN = {"actions": ["ask", "confirm"]}
COVER = {
    "slots": {
        "insured": {"type": "boolean", "ask": "Do you have insurance?", "label": "insurance"},
        "plan": {"values": ["gold", "silver", "basic"], "when": {"insured": True}},
        "member": {"type": "digits", "length": 4, "when": {"plan": ["gold", "silver"]}},
        "email": {"type": "email", "skippable": True},
    },
    "order": "fixed",
}
TRIP = {
    "slots": {"origin": {"values": TOWNS[3:6]}, "destination": {"values": TOWNS[5:2:-1]}},
    "distinct": [["origin", "destination"]],
}
EMAIL = "jo at example dot com"


@pytest.mark.parametrize(
    ("insured", "plan", "expected"),
    [("yes", "gold", ("gold", "4170")), ("yes", "basic", ("basic", None)), ("no", "gold", (None, None))],
)
def test_only_the_slots_whose_conditions_are_met_are_collected(insured, plan, expected):
    call = agreeing(talk(COVER | PLAIN), insured=insured, plan=plan, member="4170", email=EMAIL)
    assert list(call.values.values()) == [insured, *expected, "jo@example.com"]


def test_a_changed_answer_drops_all_that_depended_on_it():
    call = agreeing(talk(COVER | PLAIN), insured="yes", plan="gold", member="4170")
    call.hear("Sorry, I don't have insurance")
    assert agreeing(call, insured="no", email=EMAIL).values == {
        "insured": "no",
        "plan": None,
        "member": None,
        "email": "jo@example.com",
    }


def test_a_changed_answer_opens_what_now_applies():
    call = agreeing(talk(COVER | PLAIN), insured="yes", plan="basic")
    call.hear("actually the plan is silver")
    assert agreeing(call, plan="silver").prompt.asks == ("member",)


def test_a_value_that_was_given_under_another_answer_is_checked_again():
    call, checked = agreeing(talk(COVER | PLAIN), insured="yes", plan="gold", member="4170"), []
    call.hear("no, the plan is silver")
    while call.prompt.asks != ("email",):
        checked += call.prompt.confirms
        call.hear("silver" if call.prompt.asks else "yes")
    assert "member" in checked


@pytest.mark.parametrize(
    ("slot", "wanted", "meets", "fails"),
    [
        ({"type": "number"}, [700, 800], "seven hundred", "six hundred"),
        ({"type": "postcode"}, "02108", "02108", "10001"),
        ({"type": "time"}, "9:30", "9:30 AM", "9:45 AM"),
        ({"values": ["ham", "egg", "olives"], "multiple": True}, "egg", "egg and olives", "ham"),
        ({"values": [{"value": "Leeds", "id": "LDS"}, "York"]}, "lds", "Leeds", "York"),
    ],
)
def test_a_condition_may_name_any_kind_of_slot(slot, wanted, meets, fails):
    task = {"slots": {"item": slot, "extra": {"values": TOWNS[6:], "when": {"item": wanted}}}} | PLAIN
    assert agreeing(talk(task), item=meets).prompt.asks == ("extra",)
    assert agreeing(talk(task), item=fails).values["extra"] is None


def test_a_known_value_that_is_ruled_out_is_not_returned():
    call = talk(COVER | PLAIN, "skip", known={"insured": "no", "plan": "gold"})
    assert (call.outcome, call.values["plan"]) == ("completed", None)


@pytest.mark.parametrize("words", ["skip that", "I don't have one", "no", "no thanks", "I'd rather not say"])
def test_a_skippable_slot_can_be_declined(words):
    call = talk(COVER | PLAIN, words, known={"insured": "no"})
    assert (call.outcome, call.values["email"]) == ("completed", None)


def test_any_other_cannot_and_the_caller_is_told():
    call = talk(COVER | PLAIN, "can we skip that", known={"insured": "yes"})
    assert call.prompt.asks == ("plan",) and call.prompt.text.startswith("Sorry, I can't go on without that.")


def test_a_skipped_slot_can_still_be_given():
    slots = {"email": {"type": "email", "skippable": True}, "town": {"values": TOWNS}}
    call = talk({"slots": slots} | PLAIN, "skip", f"oh, my email is {EMAIL}")
    assert agreeing(call, town="Leeds", email=EMAIL).values["email"] == "jo@example.com"


@pytest.mark.parametrize("name", ["ready-made", "always-confirm"])
@pytest.mark.usefixtures("turns_remembered")
def test_in_a_fixed_order_no_question_comes_before_an_earlier_slot_is_held(name):
    policy = built_in(name, **COVER, actions=["greet", "ask", "ask_open", "ask_confirm", "confirm"])
    for call in simulate(policy.task, policy, dialogs=100):
        heard = set()
        for turn in call.turns:
            assert len(turn.move.asks) <= 1
            assert not turn.move.asks or "insured" in {*turn.move.asks, *heard}
            heard |= {mention.slot for mention in turn.heard.mentions}
    call = policy.start()
    call.hear_values({"insured": [("yes", None)], "email": [("jo@example.com", None)]})
    assert "email" not in agreeing(call).prompt.confirms and call.prompt.asks == ("plan",)


def test_two_distinct_slots_never_end_up_alike():
    call = talk(TRIP, "from Leeds to Leeds")
    assert call.prompt.text.startswith("Sorry, the origin and the destination can't be the same.")
    assert agreeing(call, origin="Leeds", destination="Leeds").outcome == "transferred"
    assert agreeing(talk(TRIP, "from Leeds to Leeds"), origin="Leeds", destination="York").values == {
        "origin": "Leeds",
        "destination": "York",
    }


def test_the_host_cannot_make_them_alike_either():
    with pytest.raises(ValueError, match="same value"):
        talk(TRIP, known={"origin": "Leeds", "destination": "leeds"})


def test_nor_do_two_that_have_no_list():
    task = {"slots": {"home": {"type": "phone"}, "work": {"type": "phone"}}, "distinct": ["home", "work"]}
    call = talk(task | PLAIN, "617 555 0142", known={"home": "(617) 555-0142"})
    assert "can't be the same" in call.prompt.text
    assert agreeing(call, work="617 555 0177").values["work"] == "+16175550177"


@pytest.mark.usefixtures("turns_remembered")
def test_simulated_callers_keep_to_the_same_rules():
    cover, trip = (list(simulate(task, "always-confirm", dialogs=400)) for task in (COVER, TRIP))
    right = [call.values for call in cover if call.success]
    assert len(right) > 300
    assert all(("plan" in each) == (each["insured"] == "yes") for each in right)
    assert all(("member" in each) == (each.get("plan") in ("gold", "silver")) for each in right)
    assert sum("email" not in each for each in right) / len(right) == pytest.approx(0.2, abs=0.07)
    assert all(len(set(call.goal.values())) == 2 or "?" in call.goal.values() for call in trip)
    assert all(len(set(call.values.values())) == 2 for call in trip if call.outcome == "completed")


@pytest.mark.parametrize("task", [COVER, TRIP])
def test_a_live_call_does_what_was_simulated(task):
    policy = built_in("ready-made", **task)
    simulator = Simulator(policy.task, policy.channels, workers=1)
    batch = simulator.play(simulator.player(policy.strategy), 150, seed=3).results
    live = [converse(simulator.world, policy, 3, number).result for number in range(len(batch))]
    assert [(each.outcome, each.turns) for each in live] == batch[["outcome", "turns"]].tolist()


@pytest.mark.parametrize(
    ("keys", "slot", "cause"),
    [
        ({}, {"when": {"insurd": "yes"}}, "insured"),
        ({}, {"when": {"insured": "maybe"}}, "not a value of that slot"),
        ({}, {"when": {"item": "Leeds"}}, "circle"),
        ({}, {"skippable": True, "optional": True}, "cannot be skipped"),
        ({"distinct": [["item", "insured"]]}, {}, "different types"),
        ({"distinct": [["item", "item"]]}, {}, "twice"),
        ({"distinct": [["item", "itme"]]}, {}, "no slot"),
        ({"order": "sorted"}, {}, "order"),
    ],
)
def test_a_key_that_makes_no_sense_is_refused(keys, slot, cause):
    with pytest.raises(sayagain.InputError, match=cause):
        sayagain.policy_for(
            {"slots": {"insured": {"type": "boolean"}, "item": {"values": TOWNS} | slot}} | keys
        )
