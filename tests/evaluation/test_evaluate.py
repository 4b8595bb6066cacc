import json

import numpy as np
import pytest
from scipy import stats

import sayagain
from sayagain.evaluation.scores import share_interval
from sayagain.policy.strategy import FIXED_RULES, Strategy
from sayagain.simulation.simulator import Simulator
from sayagain.task.load import load_task, task_from


def test_one_seed_gives_the_same_results_with_any_number_of_workers(trained):
    def figures(**settings):
        result = sayagain.evaluate("trains", trained.policy, against="read-back", dialogs=35_000, **settings)
        return result.as_json() | {"elapsed": 0}

    assert figures(workers=1, seed=7) == figures(workers=3, seed=7) != figures(workers=3, seed=8)


def test_intervals_agree_with_scipy():
    simulator = Simulator(load_task("trains"))
    ours, theirs = (
        simulator.play(simulator.player(Strategy(name="", rule=FIXED_RULES[name])), 25_000, seed=0).results
        for name in ("always-confirm", "never-confirm")
    )
    result = sayagain.evaluate("trains", "always-confirm", against="never-confirm", dialogs=25_000)
    for estimate, interval in [
        (result.reward, stats.ttest_1samp(ours["reward"], 0).confidence_interval()),
        (result.difference.reward, stats.ttest_rel(ours["reward"], theirs["reward"]).confidence_interval()),
        (
            result.wrong,
            stats.binomtest(int((ours["outcome"] == 1).sum()), 25_000).proportion_ci(method="wilson"),
        ),
    ]:
        assert (estimate.low, estimate.high) == pytest.approx(interval, rel=1e-4)
    assert result.duration.p95 == pytest.approx(np.quantile(ours["seconds"], 0.95), abs=0.2)
    assert sum(
        getattr(result, name).mean for name in ("success", "wrong", "transferred", "abandoned")
    ) == pytest.approx(1)


def test_no_wrong_calls_does_not_claim_that_none_are_possible():
    assert share_interval(0, 100).high == pytest.approx(0.037, abs=0.001)


def test_never_confirm_against_its_closed_form():
    asr = {"channel": "flat", "error_rate": 0.2, "caller_spread": 0, "repeat": 0, "inserted": 0}
    user = {"unlisted": 0, "hangs_up": 0, "volunteers": 0}
    slots = {"size": {"values": ["small", "large"]}, "color": {"values": ["red", "blue", "green"]}}
    result = sayagain.evaluate(task_from({"slots": slots, "asr": asr, "user": user}), "never-confirm")
    assert result.success.mean == pytest.approx((0.8 / 0.9) ** 2, abs=0.004)
    assert result.turns.mean == pytest.approx(2 / (0.9 * 0.98), abs=0.006)
    assert result.completion.mean == pytest.approx(0.8 / 0.9, abs=0.003)
    assert result.acts["ask"] == result.turns.mean


def test_a_stored_policy_keeps_its_own_models_but_the_tasks_limits(trained):
    task = trained.policy.task
    worse = task.model_copy(update={"asr": task.asr.model_copy(update={"error_rate": 0.5}), "max_turns": 5})
    result = sayagain.evaluate(worse, trained.policy, dialogs=5000)
    assert result.policy.task.asr == task.asr
    assert result.turns.mean <= 5
    assert result.success.high < trained.scores.success.low


def test_a_policy_for_other_slots_is_refused(trained):
    with pytest.raises(sayagain.InputError, match="for the slots origin"):
        sayagain.evaluate("pharmacy", trained.policy)


def test_the_command_prints_only_json_and_saves_a_rule(run, tmp_path):
    done = run(
        "evaluate",
        "trains",
        "--policy",
        "read-back",
        "--against",
        "never-confirm",
        "--dialogs",
        500,
        "--json",
        "--save",
        "rule.json",
    )
    printed = json.loads(done.stdout)
    assert printed["dialogs"] == 500
    assert printed["difference"]["wrong"]["high"] < 0 < printed["elapsed"]
    assert (
        sayagain.evaluate("trains", tmp_path / "rule.json", dialogs=500).reward.mean
        == printed["reward"]["mean"]
    )


def test_a_misspelled_rule_is_named(run):
    done = run("evaluate", "trains", "--policy", "tuned-band")
    assert (done.returncode, done.stdout) == (2, "")
    assert "tuned-bands" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_rule_file_may_be_json(tmp_path):
    (tmp_path / "rule.yaml").write_text("greet: true\ndefault: confirm\n")
    (tmp_path / "rule.json").write_text(json.dumps({"greet": True, "default": "confirm"}, indent=2))
    from_yaml, from_json = (
        sayagain.evaluate("trains", tmp_path / name, dialogs=200) for name in ("rule.yaml", "rule.json")
    )
    assert from_json.reward == from_yaml.reward


def test_saving_never_replaces_the_task(run, tmp_path):
    text = "slots: {size: {values: [small, large]}}\n"
    (tmp_path / "task.yaml").write_text(text)
    done = run("evaluate", ".", "--policy", "read-back", "--save", "task.yaml")
    assert (done.returncode, (tmp_path / "task.yaml").read_text()) == (2, text)
    assert "one of the inputs" in done.stderr
