"""The report's shortcuts, each against the long way round."""

from collections import Counter

import numpy as np
import pytest

from sayagain.evaluation.paths import ACCEPTED, count_paths, sample_calls
from sayagain.evaluation.sensitivity import by_stakes
from sayagain.evaluation.study import Study
from sayagain.evaluation.trouble import slot_troubles
from sayagain.evaluation.tuning import starting_rule
from sayagain.evaluation.worlds import with_error_odds
from sayagain.models.build import build_model
from sayagain.models.recognizer import predict_channels
from sayagain.policy.strategy import FIXED_RULES, Strategy
from sayagain.runtime.policy import Policy
from sayagain.simulation.outcome import SUCCESS
from sayagain.task.schema import Task

NAMES = "Reid Reed Abernathy Kowalski Fitzgerald Montgomery Okonkwo Vasquez Yamamoto Lindqvist".split()


def task_of(names=NAMES, **keys):
    return Task.model_validate({"slots": {"name": {"values": names}}} | keys)


def study_of(task, rule=None, mean_turns=3):
    strategy = Strategy(name="rule", rule=rule or starting_rule(task))
    return Study(Policy(task, predict_channels(task), strategy), mean_turns, seed=0, workers=1)


def results_of(study):
    return study.results([study.player()], study.calls)[0]


def test_scaling_the_odds_gives_the_tables_of_a_task_with_that_error_rate():
    usual, worse = (build_model(task_of(asr={"error_rate": rate})) for rate in (0.15, 0.4))
    before, after = (
        model.values["error"][model.vocabularies["first"][model.parts["vocabulary"][0, 0]]]
        for model in (usual, worse)
    )
    scaled = with_error_odds(usual, after / (1 - after) / (before / (1 - before)))
    assert scaled.values["odds"] == pytest.approx(worse.values["odds"], rel=1e-3)


def test_failures_are_laid_to_the_hard_slot_even_when_callers_leave_at_a_read_back():
    slots = {"easy": {"values": NAMES[2:], "error_rate": 0}, "hard": {"type": "digits", "length": 6}}
    task = Task.model_validate({"slots": slots, "asr": {"inserted": 0}, "user": {"unlisted": 0}})
    study = study_of(task, FIXED_RULES["read-back"])
    results = results_of(study)
    hard, easy = slot_troubles(study, results)
    assert hard.slot == "hard" and hard.abandoned > 2 * easy.abandoned
    assert hard.failed.mean + easy.failed.mean == pytest.approx(np.mean(results["outcome"] != SUCCESS))


def test_paths_of_a_perfect_recognizer_are_the_rules_own():
    perfect = {"error_rate": 0, "inserted": 0, "answers": {"said_yes": {"flipped": 0, "lost": 0}}}
    task = task_of(NAMES[2:], asr=perfect, user={"silent": 0, "unlisted": 0})
    flow = count_paths(study_of(task, FIXED_RULES["always-confirm"], mean_turns=100))
    assert {(path.source, path.target): path.count for path in flow.paths(["name"])} == dict.fromkeys(
        [("start", "ask"), ("ask", "confirm"), ("confirm", ACCEPTED)], flow.calls
    )


def test_paths_count_the_acts_that_the_batch_loop_counts(trained):
    study = Study(trained.policy, mean_turns=100, seed=0, workers=1)
    flow, entered = count_paths(study), Counter()
    for path in flow.paths(list(study.task.slots)):
        entered[path.target] += path.count
    acts = study.compare([study.player()], flow.calls).scores[0].acts
    for act in ("confirm", "ask_confirm", "choose"):
        assert entered[act] == pytest.approx(acts[act] * flow.calls)


def test_samples_end_as_their_titles_say(trained):
    study = Study(trained.policy, mean_turns=20, seed=0, workers=1)
    outcomes = {each.kind: each.conversation.outcome for each in sample_calls(study, results_of(study))}
    assert outcomes.pop("typical") == outcomes.pop("long") == "success"
    assert "wrong" in outcomes and all(kind == outcome for kind, outcome in outcomes.items())


def test_higher_stakes_buy_fewer_wrong_values_with_longer_calls(trained):
    careless, *_, careful = (each.scores for each in by_stakes(Study(trained.policy, 10, 0, 1)))
    assert careful.wrong.high < careless.wrong.low and careful.turns.low > careless.turns.high
