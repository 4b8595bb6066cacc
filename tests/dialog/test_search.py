"""Searches, against brute force over the records."""

from runpy import run_path

import numpy as np
import pytest

from sayagain.dialog.belief import SAMPLE
from sayagain.evaluation.tuning import starting_rule
from sayagain.policy.strategy import Strategy
from sayagain.runtime.policy import Policy
from sayagain.simulation.conversation import SimulatedCaller, converse
from sayagain.simulation.outcome import SUCCESS, WRONG
from sayagain.simulation.simulator import Simulator
from sayagain.task.examples import examples
from sayagain.task.load import load_task
from sayagain.task.schema import Task


def search(records, slots=None, **settings):
    """Each slot takes the values in its column."""
    slots = {
        name: {"values": sorted({record[name] for record in records} - {""})} | (slots or {}).get(name, {})
        for name in records[0]
    }
    return Task.model_validate({"slots": slots, "database": {"records": records}, **settings})


def with_rule(task):
    simulator = Simulator(task, workers=1)
    return simulator, Policy(task, simulator.channels, Strategy(name="rule", rule=starting_rule(task)))


@pytest.fixture(scope="module")
def computers():
    return with_rule(load_task("computers"))


def test_match_counts_equal_brute_force():
    """With common and rare values, more values than bits in a word, and empty cells."""
    luck = np.random.default_rng(0)
    sizes = {"few": 2, "some": 7, "more": 20, "many": 300}
    records = [
        {
            name: "" if luck.random() < 0.1 else f"{name} {int(size * luck.random() ** 4)}"
            for name, size in sizes.items()
        }
        for _ in range(5000)
    ]
    simulator, policy = with_rule(search(records, asr={"channel": "flat"}))
    counts = set()
    for _ in range(300):
        picks = {name: records[luck.integers(len(records))][name] or None for name in sizes}
        known = {name: value for name, value in picks.items() if luck.random() < 0.6}
        wishes = {name: value for name, value in known.items() if value is not None}
        belief = policy.start(known=known).engine.belief
        assert belief.call.matches == sum(wishes.items() <= record.items() for record in records)
        sample = belief.call.sample[: belief.call.sampled]
        assert len(set(sample)) == min(belief.call.matches, SAMPLE)
        for slot in (list(sizes).index(name) for name in wishes):
            assert (simulator.world.records[sample, slot] == belief.parts[slot].held).all()
        counts.add(int(belief.call.matches))
    assert 0 in counts and max(counts) == len(records) and len(counts) > 50


def test_goals_are_records_but_for_the_stated_shares(computers):
    simulator, policy = computers
    records = simulator.task.database.records
    call = policy.start()
    goals = [SimulatedCaller(simulator.world, call, 0, number).goal for number in range(1000)]
    wishes = [{name: value for name, value in goal.items() if value is not None} for goal in goals]
    assert np.mean([value is None for goal in goals for value in goal.values()]) == pytest.approx(
        0.15, abs=0.015
    )
    unmatched = np.mean([not any(wish.items() <= record.items() for record in records) for wish in wishes])
    assert 0.02 < unmatched < 0.11  # a changed wish may still be some record's


@pytest.mark.parametrize("relaxes", [0.0, 0.8])
@pytest.mark.usefixtures("turns_remembered")
def test_success_means_that_a_presented_record_suits(relaxes):
    task = load_task("computers")
    changes = {
        "user": task.user.model_copy(update={"relaxes": relaxes}),
        "database": task.database.model_copy(update={"no_match": 0.6}),
    }
    simulator, policy = with_rule(task.model_copy(update=changes))
    unsuited = 0
    for number in range(250):
        talk = converse(simulator.world, policy, 1, number)
        if talk.result.outcome not in (SUCCESS, WRONG):
            continue
        call, goal = talk.caller.call, talk.caller.goal
        held, firm = (
            policy.names.slots_in(s) for s in (call.engine.belief.call.held, talk.caller.truth.mind.firm)
        )
        wanted = {name: goal[name] for name in {*held, *firm} if goal[name] is not None}
        heard_right = all(call.values[name] == goal[name] for name in held)
        suits = any(wanted.items() <= record.items() for record in task.database.records)
        assert (talk.result.outcome == SUCCESS) == (heard_right and suits)
        unsuited += heard_right and not suits
    assert unsuited > 0


def test_the_tracker_is_calibrated(computers):
    simulator, policy = computers
    careless = policy.strategy.rule.default.model_copy(update={"accept_from": 0.5})
    for rule in (policy.strategy.rule, policy.strategy.rule.model_copy(update={"default": careless})):
        results = simulator.play(simulator.player(Strategy(name="", rule=rule)), 30_000).results
        finished = results[np.isfinite(results["believed_success"])]
        for group in np.array_split(np.sort(finished, order="believed_success"), 4):
            believed = group["believed_success"].mean()
            assert np.mean(group["outcome"] == SUCCESS) == pytest.approx(
                believed, abs=0.005 + (1 - believed) / 8
            )


SHOP = [
    {"colour": "red", "size": "small", "shape": "round"},
    {"colour": "green", "size": "large", "shape": "round"},
    {"colour": "green", "size": "small", "shape": "square"},
]


def insist(call, wishes, relaxes):
    """Say the wishes, and keep to them. Returns the acts that follow."""
    call.hear_values({name: [(value, None)] for name, value in wishes.items()})
    acts = []
    while call.outcome is None:
        acts.append(call.prompt.act)
        if call.prompt.act == "relax" and relaxes == "yes":
            wishes = wishes | dict.fromkeys(call.prompt.confirms)
        if call.prompt.asks:
            call.hear_values({name: [(wishes.get(name), None)] for name in call.prompt.asks})
        else:
            agrees = "yes" if call.prompt.confirms.items() <= wishes.items() else "no"
            call.hear_values({}, answer=(relaxes if call.prompt.act == "relax" else agrees, None))
    return acts


def test_no_match_leads_to_relaxing_a_wish_that_blocks():
    call = with_rule(search(SHOP))[1].start()
    acts = insist(call, {"colour": "red", "size": "small", "shape": "square"}, relaxes="yes")
    assert acts.count("relax") == 1 and call.outcome == "completed"
    assert call.values["size"] == "small" and list(call.values.values()).count(None) == 1


@pytest.mark.parametrize("answer", ["no", None])
def test_a_caller_who_will_not_relax_is_soon_transferred(computers, answer):
    wishes = computers[0].task.database.records[0] | {"platform": "PC", "brand": "Apple"}
    call = computers[1].start()
    acts = insist(call, wishes, relaxes=answer)
    assert call.outcome == "transferred"
    assert 1 <= acts.count("relax") <= 3


def test_a_slot_that_needs_a_value_is_never_relaxed():
    task = search(SHOP, slots={name: {"allow_any": False} for name in SHOP[0]})
    call = with_rule(task)[1].start()
    assert "relax" not in insist(call, {"colour": "red", "size": "large", "shape": "square"}, relaxes="yes")
    assert call.outcome == "transferred"


def test_the_records_are_the_prior(computers):
    """Every Mac is an Apple, so beside "Mac" that brand is believed and another is doubted."""

    def belief_in(brand):
        call = computers[1].start(known={"platform": "Mac"})
        call.hear_values({"brand": [(brand, 0.6)]})
        return dict(call.beliefs["brand"])[brand]

    assert belief_in("Apple") > 0.98 and belief_in("Dell") < 0.6


def test_a_live_search_does_what_was_simulated(computers):
    simulator, policy = computers
    batch = simulator.play(simulator.player(policy.strategy), 150, seed=5).results
    live = np.array(
        [converse(simulator.world, policy, 5, number).result for number in range(150)], batch.dtype
    )
    for field in ("outcome", "turns", "completion"):
        assert (live[field] == batch[field]).all()


def test_the_example_is_what_its_generator_writes():
    folder = examples()["computers"]
    assert run_path(str(folder / "generate.py"))["as_json"]() == (folder / "computers.json").read_text()
    assert len(load_task("computers").database.records) == 350
