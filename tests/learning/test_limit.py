"""Costs in the user's terms, and the limit on wrong values."""

import numpy as np
import pytest

import sayagain
from sayagain.errors import InputError
from sayagain.evaluation.tuning import starting_rule
from sayagain.learning.learned import Learned
from sayagain.learning.limit import as_limit, learn_within, penalized, rules_under, with_caution
from sayagain.policy.strategy import FIXED_RULES, Strategy
from sayagain.runtime.policy import Policy
from sayagain.simulation.outcome import WRONG
from sayagain.simulation.simulator import Simulator
from sayagain.task.schema import Task

COLOURS = {"values": ["red", "green", "grey", "blue", "black"]}


def results(task, rule, dialogs=4000):
    simulator = Simulator(Task.model_validate(task), workers=1)
    player = simulator.player(Strategy(name=rule, rule=FIXED_RULES[rule]))
    return np.concatenate([chunk.results for (chunk,) in simulator.run([player], dialogs, seed=0)])


@pytest.fixture(scope="module")
def simulator(trained):
    return Simulator(trained.policy.task, trained.policy.channels, workers=1)


@pytest.mark.parametrize("given", ["0.5%", "0.5 %", "0,5%", "0.005", "5e-3", 0.005])
def test_a_limit_is_a_share_or_a_percentage(given):
    assert as_limit(given) == pytest.approx(0.005)


@pytest.mark.parametrize("given", ["0.5", "2", "few", "-1%", "150%", "nan", "", 0, 2.0])
def test_a_limit_that_is_unclear_or_out_of_reach_is_refused(given):
    with pytest.raises(InputError):
        as_limit(given)


def test_a_wrong_call_costs_what_its_costliest_wrong_slot_does():
    slots = {
        "cheap": COLOURS | {"wrong_cost": 10},
        "dear": {"type": "digits", "length": 3, "wrong_cost": 700},
    }
    calls = results({"slots": slots}, "never-confirm")
    wrong = calls[calls["outcome"] == WRONG]
    assert set(zip(wrong["trouble_slot"], wrong["reward"] + wrong["turns"], strict=True)) == {
        (0, -10),
        (1, -700),
    }


def test_time_is_charged_and_a_long_read_back_takes_longer():
    def seconds(length, rule):
        slots = {"number": {"type": "digits", "length": length, "error_rate": 0}}
        user = {"silent": 0, "restates": 0}
        answers = {said: {"flipped": 0, "lost": 0} for said in ("said_yes", "said_no")}
        task = {
            "slots": slots,
            "user": user,
            "asr": {"answers": answers},
            "reward": {"turn": 0, "second": -2},
        }
        calls = results(task, rule, 50)
        assert calls["reward"] == pytest.approx(100 - 2 * calls["seconds"])
        return calls["seconds"].mean()

    for length in (4, 16):
        reading = seconds(length, "always-confirm") - seconds(length, "never-confirm")
        assert reading == pytest.approx(4.0 + length * 5 * 0.07)


def test_duration_is_the_mean_and_95th_percentile_of_the_calls():
    task = {"slots": {"number": {"type": "digits", "length": 7}}}
    seconds = results(task, "always-confirm")["seconds"]
    duration = sayagain.evaluate(
        Task.model_validate(task), "always-confirm", dialogs=4000, workers=1
    ).duration
    assert duration.mean == pytest.approx(seconds.mean())
    assert duration.p95 == pytest.approx(np.quantile(seconds, 0.95, method="inverted_cdf"), abs=0.11)


def test_caution_trades_turns_for_wrong_values(simulator, trained):
    varied = (with_caution(simulator.task, trained.policy.strategy, caution) for caution in (0.1, 10))
    bold, wary = (sayagain.evaluate(simulator.task, each, dialogs=20_000, workers=1) for each in varied)
    assert wary.wrong.high < bold.wrong.low
    assert wary.turns.low > bold.turns.high


def test_a_penalty_acts_as_raised_costs_do_and_survives_saving(simulator, trained, tmp_path):
    task, strategy = simulator.task, trained.policy.strategy
    wary = with_caution(task, strategy, 8)
    Policy(task, simulator.channels, wary).save(tmp_path / "wary.json")
    Policy(penalized(simulator, wary.penalty).task, simulator.channels, strategy).save(
        tmp_path / "raised.json"
    )
    both = sayagain.evaluate(
        task, tmp_path / "wary.json", against=tmp_path / "raised.json", dialogs=5000, workers=1
    )
    plain = sayagain.evaluate(task, trained.policy, dialogs=5000, workers=1)
    assert both.reward.mean == pytest.approx(both.rival.reward.mean, abs=0.02)
    assert both.turns.mean == pytest.approx(both.rival.turns.mean, abs=0.01)
    assert both.turns.low > plain.turns.high


def thresholds_for_the_costs(simulator):
    """A quick stand-in for a learner: accept once the expected loss is below a turn."""
    rule, reward = starting_rule(simulator.task), simulator.task.reward
    default = rule.default.model_copy(update={"accept_from": 1 - 5 / (reward.success - reward.wrong)})
    return Learned(Strategy(name="quick", rule=rule.model_copy(update={"default": default})), [])


def test_the_limit_holds_on_fresh_callers():
    task = Task.model_validate({"slots": {"colour": COLOURS}, "asr": {"error_rate": 0.3}})
    simulator = Simulator(task, workers=1)
    free = sayagain.evaluate(task, thresholds_for_the_costs(simulator).strategy, seed=7, workers=1)
    limit = free.wrong.mean / 3
    strategy = learn_within(simulator, thresholds_for_the_costs, limit, seed=0).strategy
    limited = sayagain.evaluate(task, strategy, seed=7, workers=1)
    assert limited.wrong.mean < limit
    assert limited.success.mean > 0.9
    assert {rule.strategy.penalty for rule in rules_under(simulator, strategy.penalty).values()} == {
        strategy.penalty
    }


def test_transferring_everyone_is_no_way_to_meet_a_limit():
    task = Task.model_validate({"slots": {"colour": COLOURS}, "asr": {"error_rate": 0.3}, "max_turns": 1})
    with pytest.raises(InputError, match="no policy exists"):
        learn_within(Simulator(task, workers=1), thresholds_for_the_costs, 0.001, seed=0)
