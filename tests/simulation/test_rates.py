"""What callers and the recognizer do in simulated calls, against the task's own numbers."""

from itertools import pairwise

import numpy as np
import pytest
from scipy.stats import binomtest, mannwhitneyu

from sayagain.evaluation.contenders import contender
from sayagain.models.channel import TYPICAL_NAMES
from sayagain.policy.strategy import Rule, SlotRule, Strategy
from sayagain.simulation.conversation import converse
from sayagain.simulation.outcome import ABANDONED, SUCCESS, TRANSFERRED
from sayagain.simulation.simulator import Simulator
from sayagain.task.load import task_from

pytestmark = pytest.mark.long

SIZES = ["small", "medium", "large"]
ERROR = 0.4


def assert_rate(events, expected):
    events = list(events)
    assert len(events) > 100
    assert binomtest(sum(events), len(events), expected).pvalue > 1e-3, (np.mean(events), len(events))


def top(reply, slot):
    return next((mention.hypotheses[0] for mention in reply.mentions if mention.slot == slot), (None, None))


def conversations(rule, count, **settings):
    slots = {"name": {"values": TYPICAL_NAMES}, "size": {"values": SIZES}}
    simulator = Simulator(
        task_from({"slots": slots, "asr": {"error_rate": ERROR, "confidence": True}} | settings)
    )
    policy = contender(simulator, Strategy(name="", rule=rule))
    return [converse(simulator.world, policy, 1, number) for number in range(count)]


@pytest.fixture(scope="module")
def confirming():
    return conversations(Rule(), 2500)


def spoken(calls, act, slot):
    """(conversation, exchange) for each reply to an act about a slot."""
    about = [
        (call, each)
        for call in calls
        for each in call.exchanges
        if slot in (*each.move.asks, *each.move.reads)
    ]
    return [(call, each) for call, each in about if each.move.act == act and not each.said.silent]


def test_first_tries(confirming):
    firsts = [call.exchanges[0] for call in confirming if call.caller.goal["name"] != "?"]
    assert_rate((each.said.silent for each in firsts), 0.02)
    tries = [(top(each.said, "name")[0], *top(each.heard, "name")) for each in firsts if not each.said.silent]
    assert_rate((heard != said for said, heard, _ in tries), ERROR)
    assert_rate((heard is None for said, heard, _ in tries if heard != said), 0.5)
    right = [score for said, heard, score in tries if heard == said]
    wrong = [score for said, heard, score in tries if heard not in (said, None)]
    assert mannwhitneyu(right, wrong).statistic / len(right) / len(wrong) == pytest.approx(0.85, abs=0.03)


def test_n_best_lists_are_sorted_and_often_hold_the_truth(confirming):
    lists = [
        (call.caller.goal["name"], each.heard.mentions[0].hypotheses)
        for call, each in spoken(confirming, "ask", "name")
        if top(each.heard, "name")[0]
    ]
    assert {len(entries) for _, entries in lists} <= {1, 2, 3}
    assert all(one[1] >= other[1] for _, entries in lists for one, other in pairwise(entries))
    recalled = [goal in dict(entries) for goal, entries in lists if goal not in ("?", entries[0][0])]
    assert 0.5 < np.mean(recalled) < 0.75


def test_volunteering_and_insertions(confirming):
    firsts = [call.exchanges[0] for call in confirming if not call.exchanges[0].said.silent]
    assert_rate((top(each.said, "size")[0] is not None for each in firsts), 0.03)
    unsaid = [each for _, each in spoken(confirming, "confirm", "name") if top(each.said, "size")[0] is None]
    assert_rate((top(each.heard, "size")[0] is not None for each in unsaid), 0.02 / 2)


def test_answers_to_confirmations(confirming):
    replies = [
        (each.move.reads["name"][0] == call.caller.goal["name"], each.said)
        for call, each in spoken(confirming, "confirm", "name")
    ]
    assert all(said.answer for right, said in replies if right)
    assert_rate((bool(said.mentions) for right, said in replies if right), 0.15)
    assert_rate((said.answer for right, said in replies if not right), 0.05)
    assert_rate((bool(said.mentions) for _, said in replies if not said.answer), 0.5)
    firsts = [
        next((each for each in call.exchanges if each.said.answer is not None), None) for call in confirming
    ]
    assert_rate((each.heard.answer is None for each in firsts if each), 0.04)


def test_wrong_implicit_confirmations_are_often_missed():
    calls = conversations(Rule(default=SlotRule(implicit_from="always")), 2000)
    wrong = [
        each
        for call, each in spoken(calls, "ask_confirm", "name")
        if each.move.reads.get("name", ("",))[0] not in ("", call.caller.goal["name"])
    ]
    assert_rate((each.said.answer is False for each in wrong), 0.55)


def test_the_greeting():
    calls = conversations(Rule(greet=True, default=SlotRule(accept_from="always")), 1000)
    assert_rate((top(call.exchanges[0].said, "size")[0] is not None for call in calls), 0.45 * 0.98)


def outcomes(rule, **settings):
    simulator = Simulator(task_from({"slots": {"size": {"values": SIZES}}} | settings))
    return simulator.play(simulator.player(Strategy(name="", rule=rule)), 100_000, seed=2).results


def test_errors_repeat_and_differ_by_caller():
    """With every error a loss, a rule that asks twice fails just when both tries do."""
    rule, user = Rule(default=SlotRule(accept_from="always", give_up_after=2)), {"silent": 0, "unlisted": 0}
    asr = {"channel": "flat", "error_rate": 0.3, "lost": 1, "inserted": 0}
    alike = outcomes(rule, user=user, asr=asr | {"caller_spread": 0})
    assert_rate(alike["outcome"] == TRANSFERRED, 0.3 * (0.35 + 0.65 * 0.3))
    spread = outcomes(rule, user=user, asr=asr | {"repeat": 0})
    assert_rate(spread["turns"] == 2, 0.3)
    points = np.random.default_rng(0).normal(size=1_000_000)
    rates = 1 / (1 + np.exp(1.018 - points))  # the log odds that average to 0.3
    assert rates.mean() == pytest.approx(0.3, abs=0.001)
    assert_rate(spread["outcome"] == TRANSFERRED, float((rates**2).mean()))


def test_patience_runs_out_after_the_third_prompt():
    results = outcomes(Rule(), user={"silent": 1}, max_turns=6, max_misses=100)
    assert_rate(results["outcome"] == ABANDONED, 1 - 0.95**3)
    assert set(results["turns"][results["outcome"] == ABANDONED]) == {3, 4, 5}
    assert set(results["turns"][results["outcome"] == TRANSFERRED]) == {6}


def test_a_line_that_gives_nothing_is_not_kept_to_the_turn_limit():
    assert set(outcomes(Rule(), user={"silent": 1, "hangs_up": 0})["turns"]) == {4}
    asr = {"error_rate": 1, "lost": 1, "inserted": 0}
    assert set(outcomes(Rule(), user={"silent": 0, "hangs_up": 0}, asr=asr)["turns"]) == {6}
    assert set(outcomes(Rule(), user={"silent": 0, "hangs_up": 0}, asr=asr, max_setbacks=50)["turns"]) == {8}


def test_unlisted_wishes_never_succeed_and_rewards_add_up():
    reward = {"success": 50, "wrong": -20, "transfer": 7, "abandoned": -3, "turn": -2, "second": -0.1}
    results = outcomes(
        Rule(),
        user={"unlisted": 0.2, "silent": 0},
        asr={"error_rate": 0, "answers": {"said_yes": {"flipped": 0, "lost": 0}}, "inserted": 0},
        reward=reward,
        max_turns=8,
    )
    assert_rate(results["outcome"] == SUCCESS, 0.8)
    expected = (
        np.array([50, -20, 7, -3])[results["outcome"]] - 2 * results["turns"] - 0.1 * results["seconds"]
    )
    np.testing.assert_allclose(results["reward"], expected)


def test_callers_who_stay_give_the_same_mean_reward():
    simulator = Simulator(
        task_from({"slots": {"size": {"values": SIZES, "error_rate": 0.5}}, "reward": {"abandoned": -30}})
    )
    player = simulator.player(Strategy(name="", rule=Rule()))
    real, staying = (
        simulator.play(player, 100_000, seed=3, callers_stay=stay).results["reward"] for stay in (False, True)
    )
    assert abs((real - staying).mean()) < 3 * (real - staying).std() / len(real) ** 0.5
    assert staying.std() < real.std()
