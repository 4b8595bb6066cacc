import sayagain
from sayagain.learning import train
from sayagain.learning.learned import Learned
from sayagain.task.settings import with_settings


def test_the_policy_in_use_is_scored_as_evaluate_scores_it(monkeypatch):
    task = sayagain.load_task("young")
    stored = sayagain.solve(with_settings(task, {"asr.boundaries": (0.05, 0.1)})).policy
    monkeypatch.setitem(train.LEARNERS, "sarsa", lambda _, first, *rest: Learned(first, []))
    monkeypatch.setattr(train, "rules_under", lambda *_: {})
    training = train.train(task, learner="sarsa", start=stored, dialogs=2000, workers=1)
    scored = sayagain.evaluate(task, stored, dialogs=2000, workers=1)
    assert training.baselines["current"].scores.reward == scored.reward != training.scores.reward
