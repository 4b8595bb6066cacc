"""Garbled, spelled and broken-off values in whole calls. The names and transcripts are model-written."""

import json
from math import log

import pytest

import sayagain
from sayagain.language.meaning import Move
from sayagain.policy.strategy import Rule, SlotRule, Strategy
from sayagain.runtime.policy import Policy

FIRST = "Alice Brian Carla Derek Elena Felix Grace Harold Irene Jonas Karen Lionel".split()
LAST = "Abbott Barnes Castle Dunmore Ellison Fowler Garrett Holloway Ingram Jessop Kendall Lowry".split()
NAMES = [f"{first} {last}" for first in FIRST for last in LAST]
CODES = ["M4 7QT", "N41 2DX", "SW8 3LP", "B62 9HA", "EH3 5NF", "M47 1QT"]


def asking(values, **task):
    """A policy that only ever asks again, so that beliefs can be read after each attempt."""
    ready = sayagain.policy_for({"language": "en-gb", "slots": {"item": {"values": values}}, **task})
    rule = Rule(holds="likeliest", default=SlotRule(reject_below=1, accept_from=None, give_up_after=None))
    return Policy(ready.task, ready.channels, Strategy(name="asking", rule=rule))


@pytest.fixture(scope="module")
def names():
    return asking(NAMES)


def belief(policy, *attempts):
    call = policy.start()
    for attempt in attempts:
        call.hear(attempt)
    return call.beliefs["item"][0]


@pytest.mark.parametrize(
    "text",
    [
        "Derrick hollow way",
        "d e r e k h o l l o w a y",
        "DE r e k h o LL o w a why",
        "Derek h o l o w a y",
        "delta echo romeo echo kilo hotel oscar lima lima",
        "t e are e k h oh l l o w",
    ],
)
def test_a_name_said_spelled_or_broken_off(names, text):
    value, chance = belief(names, text)
    assert value == "Derek Holloway" and chance > 0.8


@pytest.mark.parametrize(
    "text",
    ["M 4 7 q t", "em for seven cue tea", "mike 4 7 quebec tango", "and 4 7 q t", "m for mother 47 QT"],
)
def test_a_code_with_words_for_characters(text):
    assert belief(asking(CODES), text)[0] == "M4 7QT"


def test_halves_from_two_attempts_add_up(names):
    assert belief(names, "Irene")[1] < 0.2
    for attempts in (["Irene", "Kendal"], ["k e n d a l l", "Irene"]):
        value, chance = belief(names, *attempts)
        assert value == "Irene Kendall" and chance > 0.6


def test_the_same_garbled_words_again_count_for_less_than_new_ones(names):
    def doubt(*attempts):
        return 1 - belief(names, *attempts)[1]

    assert (
        doubt("Jonas Low ray", "Jonah Lowery")
        < doubt("Jonas Low ray", "Jonas Low ray")
        < doubt("Jonas Low ray")
    )


def test_a_lower_transcript_that_names_a_value_outweighs_a_garbled_best_one(names):
    assert belief(names, ["Karen Barnes and", "Carla Barnes"])[0] == "Karen Barnes"
    assert belief(names, ["Karla bands", "Karen Barnes"])[0] == "Karen Barnes"


def test_clear_near_matches_outweigh_a_last_transcript_that_names_another_value(names):
    assert (
        belief(names, ["Felix Dunmoor", "Felix Dunmor", "Felix done more", "Alice Barnes"])[0]
        == "Felix Dunmore"
    )


def test_spelling_a_part_of_the_name_that_was_said_does_no_harm(names):
    value, chance = belief(names, "Elena Fowler, that's F O W L E R")
    assert value == "Elena Fowler" and chance == pytest.approx(belief(names, "Elena Fowler")[1], abs=0.1)


@pytest.mark.parametrize(
    ("n_best", "answer"),
    [
        ([("yes", -1), ("no", -1.1), ("nope", -1.2)], None),
        (["that's right", "that's not right"], None),
        ([("", 0.99), ("yes", 0.01)], None),
        ([("yes", 0.9), ("no", 0.1)], True),
        ([("yes", -0.1), ("yeah", -2), ("no", -4)], True),
    ],
)
def test_a_yes_must_hold_most_of_the_list(n_best, answer):
    task = {
        "slots": {"town": {"values": ["Bath", "Hull"], "must_confirm": True}},
        "actions": ["ask", "confirm"],
    }
    call = sayagain.policy_for(task).start()
    call.hear("Hull")
    assert call.hear(n_best).answer is answer


def test_log_likelihoods_share_the_belief_among_the_transcripts():
    towns = asking(["Leeds", "York", "Perth", "Bath"], asr={"error_rate": 0.01})
    call = towns.start()
    reply = call.hear([("York", log(0.6) - 3), ("Perth", log(0.3) - 3), ("um", log(0.1) - 3)])
    assert reply.mentions[0].shares == pytest.approx((2 / 3, 1 / 3), abs=0.001)
    assert reply.mentions[0].trust == pytest.approx(0.9)
    assert dict(call.beliefs["item"])["Perth"] == pytest.approx(0.9 / 3 + 0.1 / 4, abs=0.02)


@pytest.mark.parametrize("score", [None, 0.99])
def test_a_near_match_needs_a_yes_however_clear(score):
    task = {"slots": {"item": {"values": NAMES}}, "asr": {"confidence": True}, "reward": {"wrong": 0}}
    call = sayagain.policy_for(task).start()
    while call.outcome is None and not call.prompt.confirms and not call.prompt.options:
        call.hear("Felix Dunmoor", score)
    assert call.outcome is None


@pytest.mark.parametrize(
    "turns", [["Bath"], ["Bath near the abbey"], ["banana", "Bath"], ["Bath", "Bath", "I said Bath"]], ids=str
)
def test_a_rare_value_that_is_plainly_said_is_the_one_put_to_the_caller(turns):
    town = {"values": [{"value": "Perth", "weight": 50_000}, "Bath", "Hull"], "must_confirm": True}
    call = sayagain.policy_for({"slots": {"town": town}, "actions": ["ask", "confirm"]}).start()
    for text in turns:
        call.hear(text)
    assert call.beliefs["town"][0][0] == "Bath" and "Perth" not in call.prompt.confirms.values()


@pytest.mark.parametrize("text", ["amlodipine and valsartan", "valsartan with amlodipine"])
def test_two_values_that_make_a_third(text):
    assert (
        belief(asking(["amlodipine", "valsartan", "amlodipine-valsartan"]), text)[0] == "amlodipine-valsartan"
    )


def test_shares_survive_saving(names):
    call = names.start()
    call.hear(["Grace", "Grays"])
    resumed = names.resume(json.dumps(call.save()))
    for each in (call, resumed):
        each.hear("Foul er")
    assert resumed.beliefs == call.beliefs and call.beliefs["item"][0][0] == "Grace Fowler"


def test_a_corrected_date_is_not_mixed_with_the_one_refused():
    slot = {"type": "date", "range": ["2030-03-10", "2030-06-10"], "must_confirm": True}
    call = sayagain.policy_for({"slots": {"day": slot}}).start(today="2030-03-10")
    call.hear("March 12th")
    call.hear("no, April 4th")
    assert call.beliefs["day"][0][0] == "2030-04-04"


def test_a_no_to_one_half_of_the_day_leaves_the_other():
    call = sayagain.policy_for({"slots": {"time": {"type": "time"}}}).start()
    call.hear("at 7")
    assert call.prompt.confirms == {"time": "07:00"}
    call.hear("no")
    assert call.beliefs["time"][0][0] == "19:00"


def test_a_refused_value_that_is_heard_again_takes_a_yes():
    task = {"slots": {"town": {"values": ["Bath", "Hull", "Leeds"]}}, "actions": ["ask", "confirm"]}
    call = sayagain.policy_for(task | {"asr": {"error_rate": 0.01}, "reward": {"wrong": 0}}).start()
    call.follow(Move("confirm", reads={"town": ("Hull",)}))
    call.hear("no")
    for _ in range(4):
        call.follow(Move("ask", ("town",)))
        call.hear("Hull")
        assert call.outcome is None
    assert call.prompt.confirms == {"town": "Hull"}


def test_a_likely_value_is_put_to_the_caller_and_not_asked_for_a_third_time():
    task = {
        "slots": {"item": {"values": NAMES}},
        "actions": ["ask", "confirm", "spell"],
        "reward": {"wrong": -5000},
    }
    call = sayagain.policy_for(task).start()
    for text in ("Irene", "Irene Kendal"):
        call.follow(Move("ask", ("item",)))
        call.hear(text)
    assert call.prompt.confirms == {"item": "Irene Kendall"}
