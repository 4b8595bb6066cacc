"""Each manner holds for every built-in policy, with random callers, saved and resumed at each turn."""

from collections import Counter
from functools import cache
from random import Random
from typing import NamedTuple

import pytest

from .callers import DAYS, POLICIES, TODAY, TOWNS, TRIP, built_in, phone_truthfully, resumed

PINS = ["4170", "4171", "9052"]
SAID = {"town": TOWNS[:5], "class": ["first", "standard"], "people": ["2", "4", "15", "50"], "pin": PINS}
FORM = {
    "slots": {
        "town": {"values": TOWNS},
        "class": {"values": SAID["class"], "must_confirm": True},
        "people": {"type": "number", "range": [1, 60]},
        "pin": {"type": "digits", "length": 4, "keypad": True},
    },
    "max_turns": 60,
}
RECORDS = [{"town": town, "day": day} for town in TOWNS[:5] for day in DAYS[:2]]
SEARCH = {"slots": {"town": {}, "day": {"must_confirm": True}}, "database": {"records": RECORDS}}
CALLERS = 25
pytestmark = pytest.mark.usefixtures("turns_remembered")
each_policy = pytest.mark.parametrize("name", POLICIES)


class Turn(NamedTuple):
    prompt: object
    answer: object
    values: dict


def random_call(policy, seed, said):
    """A caller who agrees, refuses, mumbles and changes values at rates of their own."""
    rng, call, turns = Random(seed), policy.start(today=TODAY), []
    agrees, mumbles = rng.choice([0.0, 0.4, 0.7, 0.9]), rng.choice([0.0, 0.0, 0.2, 0.6])
    usual = {slot: rng.choice(values) for slot, values in said.items()}
    while call.outcome is None:
        prompt, answer, values = call.prompt, None, {}
        if rng.random() >= mumbles:
            if prompt.act == "choose":
                answer = "no" if rng.random() > agrees else None
                values = {} if answer else {prompt.asks[0]: rng.choice(prompt.options)}
            elif prompt.confirms and (not prompt.asks or rng.random() > agrees):
                answer = "yes" if not prompt.asks and rng.random() < agrees else "no"
            else:
                slots = prompt.asks or rng.sample(list(said), 2)
                values = {
                    slot: usual[slot] if rng.random() < 0.7 else rng.choice(said[slot]) for slot in slots
                }
        call.hear_values({slot: [(value, None)] for slot, value in values.items()}, answer)
        turns.append(Turn(prompt, answer, values))
        call = resumed(call)
    return turns, call


@cache
def calls(name):
    return [random_call(built_in(name, **FORM), seed, SAID) for seed in range(CALLERS)]


def pairs(turns, call):
    return zip(turns, [*(turn.prompt for turn in turns[1:]), call.prompt], strict=True)


def is_a_check(prompt):
    return prompt.act in ("confirm", "read_back")


@each_policy
@pytest.mark.long
def test_a_yes_to_a_full_read_back_ends_the_call(name):
    for turns, call in calls(name):
        for turn, following in pairs(turns, call):
            if (
                turn.prompt.act == "read_back"
                and turn.answer == "yes"
                and len(turn.prompt.confirms) == len(SAID)
            ):
                assert (following.act, call.values) == ("finish", turn.prompt.confirms)


@each_policy
def test_a_value_that_had_a_yes_is_not_checked_again_without_cause(name):
    for turns, _ in calls(name):
        agreed = set()
        for prompt, answer, values in turns:
            if prompt.act != "read_back":
                assert agreed.isdisjoint([*prompt.asks, *prompt.confirms])
            assert not prompt.confirms or not agreed.issuperset(prompt.confirms)
            agreed -= set(values)
            agreed |= set(prompt.confirms) if is_a_check(prompt) and answer == "yes" else set()


@each_policy
def test_after_a_bare_no_to_a_read_back_the_values_are_gone_through(name):
    for turns, call in calls(name):
        for turn, following in pairs(turns, call):
            if turn.prompt.act == "read_back" and turn.answer == "no":
                assert following.act not in ("read_back", "finish")


@each_policy
def test_no_check_is_answered_more_than_twice(name):
    for turns, _ in calls(name):
        answered = Counter(
            repr(turn.prompt.confirms) for turn in turns if is_a_check(turn.prompt) and turn.answer
        )
        assert max(answered.values(), default=0) <= 2


@each_policy
def test_a_value_that_was_refused_twice_is_not_offered_again(name):
    for turns, call in calls(name):
        refused = Counter()
        for prompt, answer, _ in [*turns, Turn(call.prompt, None, {})]:
            offered = [*prompt.confirms.items(), *((prompt.asks[0], each) for each in prompt.options)]
            assert all(refused[each] < 2 for each in offered)
            if answer == "no" and (len(prompt.confirms) == 1 or prompt.options):
                refused.update(offered)


@each_policy
def test_a_value_that_was_never_said_is_not_accepted_unread(name):
    for turns, call in calls(name):
        said = {each for turn in turns for each in turn.values.items()}
        digits = {each for slot, value in said if slot == "pin" for each in enumerate(value)}
        agreed = {each for turn in turns if turn.answer == "yes" for each in turn.prompt.confirms.items()}
        for slot, value in call.values.items():
            assert (slot, value) in said | agreed, (slot, value, digits)


@each_policy
def test_a_slot_that_goes_nowhere_changes_method_or_ends_the_call(name):
    for turns, _ in calls(name):
        about = Counter(
            next(iter(turn.prompt.asks or turn.prompt.confirms), None)
            for turn in turns
            if turn.prompt.act != "read_back"
        )
        assert max(about.values()) <= 13


@each_policy
@pytest.mark.parametrize(
    ("slot", "words"), [("town", "Leeds"), ("town", "mumble"), ("pin", "4 1 7 0"), ("pin", "hm")]
)
def test_a_caller_who_refuses_every_check_of_a_slot_is_not_kept_long(name, slot, words):
    known = {other: values[0] for other, values in SAID.items() if other != slot}
    call, acts = built_in(name, **FORM).start(known), []
    while call.outcome is None:
        acts.append(call.prompt.act)
        call.hear("no" if call.prompt.confirms or call.prompt.options else words)
    assert len(acts) <= 11
    assert slot == "town" or len(acts) <= 6 or "keypad" in acts[:7]


@each_policy
def test_a_slot_that_must_be_confirmed_has_had_its_yes(name):
    for turns, call in calls(name):
        agreed = {each for turn in turns if turn.answer == "yes" for each in turn.prompt.confirms.items()}
        assert call.outcome != "completed" or ("class", call.values["class"]) in agreed
    assert sum(call.outcome == "completed" for _, call in calls(name)) >= CALLERS // 5


@pytest.mark.parametrize("name", [name for name in POLICIES if name != "q-lambda"])
def test_so_has_one_in_a_search_that_has_few_matches_without_it(name):
    said = {"town": TOWNS[:5], "day": [*DAYS[:2], None]}
    ended = [random_call(built_in(name, **SEARCH), seed, said) for seed in range(CALLERS)]
    for turns, call in ended:
        agreed = {each for turn in turns if turn.answer == "yes" for each in turn.prompt.confirms.items()}
        if call.outcome == "completed":
            assert call.values["day"] and ("day", call.values["day"]) in agreed
            assert {record["day"] for record in call.records} == {call.values["day"]}
    assert sum(call.outcome == "completed" for _, call in ended) >= CALLERS // 5


@pytest.mark.parametrize("name", ["ready-made", "trained"])
@pytest.mark.long
def test_a_truthful_caller_gets_through_although_a_value_is_misheard_as_any_other(name):
    policy, rng, right = built_in(name, slots=TRIP), Random(0), 0
    for _ in range(300):
        goal = {slot: rng.choice(keys["values"]) for slot, keys in TRIP.items()}
        slot = rng.choice(list(TRIP))
        other = rng.choice([value for value in TRIP[slot]["values"] if value != goal[slot]])
        right += phone_truthfully(policy.start(), goal, {slot: other}).values == goal
    assert right >= 0.98 * 300


@pytest.mark.parametrize(("score", "is_ruled_out"), [(None, True), (0.9, True), (0.1, False)])
def test_a_second_no_rules_a_value_out_unless_its_score_speaks_against_it(score, is_ruled_out):
    task = {"slots": {"town": {"values": TOWNS}}, "asr": {"confidence": True}}
    call = built_in("always-confirm", **task).start()
    for _ in range(2):
        call.hear_values({"town": [("Leeds", 0.9)]})
        assert call.prompt.confirms == {"town": "Leeds"}
        call.hear_values(answer=("no", score))
    call.hear_values({"town": [("Leeds", 0.9)]})
    assert (call.prompt.confirms != {"town": "Leeds"}) == is_ruled_out
