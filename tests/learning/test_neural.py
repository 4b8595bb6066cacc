import numpy as np
import pytest
from scipy.special import log_softmax

import sayagain
from sayagain.acts import ACTS, CONFIRM
from sayagain.dialog.exchange import Reply
from sayagain.language.meaning import Mention, Move
from sayagain.learning.network import Lessons, Trainer
from sayagain.policy.features import FEATURES
from sayagain.policy.scorer import worth_scoring
from sayagain.policy.strategy import Network
from sayagain.sets import has


def random_trainer(rng, *hidden):
    sizes = len(FEATURES), *hidden, ACTS
    weights = [rng.normal(0, 0.2, shape) for shape in zip(sizes[1:], sizes, strict=False)]
    return Trainer(Network.from_arrays(weights, [np.full(size, 0.1) for size in sizes[1:]]), rng)


def scores_of(trainer, features):
    for weights, biases in zip(trainer.weights, trainer.biases, strict=True):
        scores = features @ weights.astype(float).T + biases
        features = np.maximum(scores, 0)
    return scores


def test_the_gradient_is_that_of_the_loss():
    rng = np.random.default_rng(0)
    trainer = random_trainer(rng, 20, 12)
    features = rng.normal(size=(50, len(FEATURES))).astype(np.float32)
    lessons = Lessons(features, rng.random((50, ACTS)) < 0.5, rng.normal(size=(50, ACTS)))

    def loss():
        logs = log_softmax(np.where(lessons.allowed, scores_of(trainer, features), -1e4), axis=1)
        return (np.exp(logs) * (0.3 * logs - lessons.rewards)).sum(axis=1).mean()

    gradients = trainer.gradients(lessons, 0.3, power=1)
    for parameters, gradient in zip(trainer.weights + trainer.biases, gradients, strict=True):
        steepest, before = np.unravel_index(abs(gradient).argmax(), gradient.shape), loss()
        parameters[steepest] += 1e-4
        assert (loss() - before) / 1e-4 == pytest.approx(gradient[steepest], rel=0.03)


def two_acts(rng):
    """The first act usually costs nothing and the second always 1. Their means cross at a doubt of 0.5."""
    features = np.zeros((20_000, len(FEATURES)), np.float32)
    features[:, 0] = doubt = rng.random(20_000)
    rewards = np.zeros((20_000, ACTS), np.float32)
    rewards[:, 0], rewards[:, 1] = -20.0 * (rng.random(20_000) < doubt / 10), -1
    return Lessons(features, np.tile(np.arange(ACTS) < 2, (20_000, 1)), rewards)


@pytest.mark.parametrize("handicap", [0, 12])
def test_it_finds_the_act_with_the_best_mean_however_far_behind_it_starts(handicap):
    rng = np.random.default_rng(1)
    trainer = random_trainer(rng, 32)
    trainer.biases[-1][1] -= handicap
    trainer.fit(two_acts(rng), 600, 0.02, 0.2)
    features = np.outer([0.1, 0.35, 0.65, 0.9], np.arange(len(FEATURES)) == 0)
    assert scores_of(trainer, features)[:, :2].argmax(axis=1).tolist() == [0, 0, 1, 1]


def test_the_learned_policy_beats_both_tuned_rules(trained):
    rules = trained.baselines
    assert 100 - trained.scores.reward.mean < 0.8 * (100 - rules["tuned-bands"].scores.reward.mean)
    assert rules["tuned-belief"].difference.reward.low > 0
    assert trained.best_rule == "tuned-belief"
    assert rules["tuned-bands"].scores.reward.mean > rules["always-confirm"].scores.reward.mean


@pytest.mark.parametrize("score", [0.3, 0.6, 0.9])
def test_a_value_that_was_just_refused_is_not_offered_again(trained, score):
    known, refusals = {"origin": "Leeds", "destination": "York", "class": "first"}, 0
    for day in (each.value for each in trained.policy.task.slots["day"].values):
        call = trained.policy.start(known=known)
        call.hear(day, score)
        if call.outcome is None and call.prompt.confirms == {"day": day}:
            call.hear("no")
            refusals += 1
            assert call.prompt.confirms.get("day") != day
    assert refusals or score > 0.8


def test_the_value_held_in_place_of_a_refused_one_may_be_confirmed():
    task = {"slots": {"town": {"values": ["Dalton", {"value": "Bolton", "weight": 20}]}}}
    call = sayagain.policy_for(task).start()
    call.follow(Move("ask", ("town",)))
    call.take(Reply(mentions=(Mention("town", (("Dalton", None),)),)))
    call.follow(Move("confirm", reads={"town": ("Dalton",)}))
    call.take(Reply(False))
    assert call.engine.names.held(call.engine.belief, "town") == ("Bolton",)
    assert has(worth_scoring(call.engine.model, call.engine.belief, 0, 0.0), CONFIRM)
