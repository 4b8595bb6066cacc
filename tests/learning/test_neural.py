import numpy as np
import pytest
from scipy.special import log_softmax

from sayagain.acts import ACTS, CONFIRM
from sayagain.dialog.exchange import Reply
from sayagain.fitting.following import Follower
from sayagain.language.meaning import Mention, Move
from sayagain.learning.network import Trainer
from sayagain.policy.scorer import WIDTH, Activity, best_act, worth_scoring
from sayagain.sets import has
from sayagain.task.load import task_from


def scores_of(layers, features):
    for layer in layers[:-1]:
        features = np.maximum(features @ layer.weights.astype(float) + layer.biases, 0)
    return (features @ layers[-1].weights.astype(float) + layers[-1].biases)[:, :ACTS]


def test_the_gradient_is_that_of_the_loss():
    rng = np.random.default_rng(0)
    trainer = Trainer(2, rng)
    trainer.layers["weights"][-1] = rng.normal(0, 0.2, (WIDTH, WIDTH))
    features, advantages = rng.normal(size=(50, WIDTH)).astype(np.float32), rng.normal(size=(50, ACTS))
    allowed = rng.random((50, ACTS)) < 0.5

    def loss():
        logs = log_softmax(np.where(allowed, scores_of(trainer.layers, features), -1e4), axis=1)
        return (np.exp(logs) * (0.3 * logs - advantages)).sum(axis=1).mean()

    gradient = trainer.gradient(features, allowed, advantages, 0.3).view(np.float32)
    for position in np.argsort(-abs(gradient))[:400:40]:
        before = loss()
        trainer.parameters[position] += 1e-4
        assert (loss() - before) / 1e-4 == pytest.approx(gradient[position], rel=0.03)


def test_it_finds_the_act_with_the_best_mean_though_another_wins_more_often():
    rng = np.random.default_rng(1)
    features = np.zeros((20_000, WIDTH), np.float32)
    features[:, 0] = doubt = rng.random(20_000)
    advantages, allowed = np.zeros((20_000, ACTS), np.float32), np.tile(np.arange(ACTS) < 2, (20_000, 1))
    advantages[:, 0], advantages[:, 1] = -20.0 * (rng.random(20_000) < doubt / 10), -1
    trainer, activity, chosen = Trainer(1, rng), Activity.new(), []
    trainer.fit(features, allowed, advantages, 300, 0.02, 0.2)
    for doubt in (0.1, 0.35, 0.65, 0.9):
        activity.inputs = doubt * (np.arange(WIDTH) == 0)
        chosen.append(best_act(trainer.layers, activity, 0b11))
    assert chosen == [0, 0, 1, 1]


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
    follower = Follower(
        task_from({"slots": {"town": {"values": ["Dalton", {"value": "Bolton", "weight": 20}]}}})
    )
    engine, dalton = follower.start(), Mention("town", (("Dalton", None),))
    follower.follow(engine, Move("ask", ("town",)), Reply(mentions=(dalton,)))
    follower.follow(engine, Move("confirm", reads={"town": ("Dalton",)}), Reply(False))
    assert follower.names.held(engine.belief, "town") == ("Bolton",)
    assert has(worth_scoring(follower.model, engine.belief, 0), CONFIRM)
