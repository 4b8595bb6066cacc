import pytest

import sayagain
from sayagain.learning import train
from sayagain.learning.learned import Learned
from sayagain.policy.strategy import FIXED_RULES, Strategy
from sayagain.report.verdict import labeled_scores, verdict
from sayagain.task.load import task_from
from sayagain.task.settings import with_settings

TASK = {"slots": {"colour": {"values": ["red", "green", "grey", "blue"]}}, "asr": {"error_rate": 0.3}}


def test_the_policy_in_use_is_scored_as_evaluate_scores_it(monkeypatch):
    task = sayagain.load_task("young")
    stored = sayagain.solve(with_settings(task, {"asr.boundaries": (0.05, 0.1)})).policy
    monkeypatch.setitem(train.LEARNERS, "sarsa", lambda _, first, *rest: Learned(first, []))
    training = train.train(task, learner="sarsa", start=stored, dialogs=2000, workers=1)
    scored = sayagain.evaluate(task, stored, dialogs=2000, workers=1)
    assert training.baselines["current"].scores.reward == scored.reward != training.scores.reward


def test_a_rule_that_beats_what_was_learned_becomes_the_policy(monkeypatch, tmp_path):
    careless = Strategy(name="learned", rule=FIXED_RULES["never-confirm"])
    monkeypatch.setitem(train.LEARNERS, "neural", lambda *_: Learned(careless, []))
    training = train.train(task_from(TASK), dialogs=5000, workers=1)
    training.policy.save(tmp_path / "policy.json")
    written = sayagain.evaluate(task_from(TASK), tmp_path / "policy.json", dialogs=5000, workers=1)

    assert written.reward.mean == max(each.scores.reward.mean for each in training.baselines.values())
    assert training.set_aside.scores.reward == training.baselines["never-confirm"].scores.reward
    said = verdict(training)
    assert f"the rule {training.best_rule}" in said.headline and "beats what was learned" in said.text
    rows = labeled_scores(training)
    assert list(rows)[:2] == [training.best_rule, "learned"]
    assert rows["learned"].reward.mean < rows[training.best_rule].reward.mean


def test_callers_are_identified_by_the_policy_that_is_returned(monkeypatch, tmp_path):
    careless = Strategy(name="learned", rule=FIXED_RULES["never-confirm"])
    monkeypatch.setitem(train.LEARNERS, "neural", lambda *_: Learned(careless, []))
    monkeypatch.setattr(train, "identity_rates", lambda policy, *_: policy)
    (people := tmp_path / "people.csv").write_text("id,colour,size\n1,red,small\n2,blue,large\n")
    slots = TASK["slots"] | {"size": {"values": ["small", "large"]}}
    task = TASK | {"slots": slots, "identify": {"file": str(people), "match": list(slots)}}
    training = train.train(task, dialogs=5000, workers=1)
    assert training.set_aside is not None
    assert training.identification is training.policy


@pytest.mark.long
def test_what_is_learned_on_pharmacy_beats_the_rules():
    training = train.train("pharmacy", dialogs=40_000)
    assert training.set_aside is None
    assert training.baselines[training.best_rule].difference.reward.mean > 0


@pytest.mark.parametrize("learner", ["q-lambda", "neural"])
def test_no_learner_returns_a_policy_that_loses_to_a_rule(learner):
    training = train.train(task_from(TASK), learner=learner, dialogs=5000)
    assert all(each.difference.reward.mean >= 0 for each in training.baselines.values())
