"""The tuned rules are rivals worth beating."""

import math

import numpy as np
import pytest

import sayagain
from sayagain.evaluation.racing import Race
from sayagain.evaluation.rule_settings import nearby, setting_grids, slot_rule
from sayagain.evaluation.tuning import starting_rule, tuned_rule
from sayagain.experiments.grid import varied
from sayagain.policy.rule_file import read_rule
from sayagain.policy.strategy import FIXED_RULES, Rule, Strategy
from sayagain.report.plain_rules import rule_file
from sayagain.simulation.simulator import Simulator
from sayagain.task.load import load_task


def lead(task, strategy, rival):
    return sayagain.evaluate(task, strategy, against=rival, dialogs=20_000, workers=1).difference.reward


@pytest.mark.parametrize(
    ("example", "settings"),
    [
        ("trains", {"asr.confidence": False}),
        ("trains", {"asr.error_rate": 0.01, "reward.wrong": 0}),
        ("trains", {"actions": ["ask", "confirm"]}),
        ("young", {}),
    ],
)
def test_tuned_bands_is_never_clearly_worse_than_a_fixed_rule(example, settings):
    task = varied(example, settings)
    bands = tuned_rule(Simulator(task, workers=1), "tuned-bands")
    assert "read_back" in task.acts or not bands.rule.read_back
    for name, rule in FIXED_RULES.items():
        if "read_back" in task.acts or not rule.read_back:
            assert lead(task, bands, name).high >= 0, name


def test_tuned_bands_finds_that_reading_back_pays_and_can_be_written_as_a_rule_file(tmp_path):
    task = load_task("trains")
    bands = tuned_rule(Simulator(task, workers=1), "tuned-bands")
    assert bands.rule.read_back and lead(task, bands, "read-back").low > 1

    (tmp_path / "rules.yaml").write_text(rule_file(task, bands.rule), encoding="utf-8")
    assert lead(task, bands, tmp_path / "rules.yaml").mean == 0


def test_tuned_belief_gains_on_its_start_and_never_reads_back():
    task = load_task("trains")
    tuned = tuned_rule(Simulator(task, workers=1), "tuned-belief")
    assert tuned.rule.holds == "likeliest" and not tuned.rule.read_back
    assert lead(task, tuned, Strategy(name="start", rule=starting_rule(task))).mean > 0


@pytest.mark.parametrize("holds", ["last", "likeliest"])
def test_every_rule_that_the_search_can_reach_is_a_valid_rule_file(holds, tmp_path):
    task, rule, random = load_task("trains"), Rule(holds=holds), np.random.default_rng(0)
    grids = setting_grids(task, rule)
    for key in random.choice(list(grids), 150).tolist():
        settings = list(nearby(rule.default, key, grids[key], math.inf)) or [rule.default]
        rule = rule.model_copy(update={"default": settings[random.integers(len(settings))]})
        (tmp_path / "rules.yaml").write_text(rule_file(task, rule), encoding="utf-8")
        assert slot_rule(read_rule(tmp_path / "rules.yaml", task).rule, "day") == rule.default


def test_a_race_spends_as_many_turns_on_long_calls_as_on_short_ones():
    def turns_spent(error_rate):
        task = varied("trains", {"asr.error_rate": error_rate, "user.hangs_up": 0, "max_setbacks": 100})
        simulator, played = Simulator(task, workers=1), []
        race, play = Race(simulator, FIXED_RULES["always-confirm"], seed=0), simulator.play
        simulator.play = lambda *given, **named: played.append(chunk := play(*given, **named)) or chunk
        race.winner(FIXED_RULES["always-confirm"], [Rule(holds="last_not_refused")], heats=1)
        turns = np.concatenate([chunk.results["turns"] for chunk in played])
        return turns.sum(), turns.mean()

    (short_total, short), (long_total, long) = turns_spent(0.01), turns_spent(0.9)
    assert long > 1.5 * short and long_total == pytest.approx(short_total, rel=0.25)


def test_solve_scores_tuned_bands_without_the_acts_that_its_model_lacks():
    solution = sayagain.solve(varied("trains", {"asr.boundaries": [0.4, 0.8]}), "tuned-bands")
    assert solution.given.reward < solution.bound
