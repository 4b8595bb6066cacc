from dataclasses import replace

import numpy as np
import pytest

from sayagain.experiments.young import paper_form
from sayagain.learning.adaptation import Adapter, ShiftDetector
from sayagain.learning.monte_carlo import monte_carlo
from sayagain.learning.q_lambda import q_lambda
from sayagain.learning.sarsa import sarsa
from sayagain.learning.tabular import LearningRun, learn
from sayagain.mdp.sampler import FormSampler
from sayagain.mdp.solve import solve_form
from sayagain.mdp.table import score
from sayagain.policy.exploration import Exploration
from sayagain.simulation.episodes import Episodes


def episodes(*steps, starts=None):
    """Steps are (state, action, reward, greedy)."""
    columns = np.array(steps).reshape(-1, 4).T
    typed = (
        column.astype(kind) for column, kind in zip(columns, (np.int32, np.int32, float, bool), strict=True)
    )
    return Episodes(*typed, np.array(starts or [0, len(steps)]))


@pytest.mark.parametrize(
    ("learner", "expected"),
    [
        (monte_carlo(), [7, 8, 10]),
        (sarsa(trace=0), [-1 + 4, -2 + 1, 10]),
        (sarsa(trace=0.5), [-1 + (4 + 3.5) / 2, -2 + (1 + 10) / 2, 10]),
        (q_lambda(trace=0.5), [-1 + (4 + 4) / 2, -2 + 6, 10]),
    ],
)
def test_targets_worked_by_hand(learner, expected):
    q = np.array([[0, -np.inf], [4, 2], [1, 6]])
    LearningRun(learner, q, 1).learn(episodes((0, 0, -1, True), (1, 0, -2, True), (2, 0, 10, False)))
    assert q.tolist() == np.column_stack([expected, [-np.inf, 2, 6]]).tolist()


def test_without_recency_monte_carlo_is_the_plain_mean_of_a_log_that_runs_dry():
    log = [episodes((0, 0, 3, True), (0, 0, 5, True), starts=[0, 1, 2]), episodes((0, 0, 10, True))]
    batches, q = iter([*log, episodes(starts=[0])]), np.zeros((1, 1))
    learn(replace(monte_carlo(), recency=0), lambda *_: next(batches), q, 1000)
    assert q[0, 0] == pytest.approx(6)


def test_exploration_hardens_geometrically():
    learner = replace(sarsa(), first=Exploration(epsilon=0.4), last=Exploration(epsilon=0.1))
    run = LearningRun(learner, np.zeros((1, 1)), 2)
    run.learn(episodes((0, 0, 1, True)))
    assert run.exploration == pytest.approx((0.2, 0))


@pytest.mark.parametrize(
    "bad",
    [
        episodes((1, 0, 0, True)),
        episodes((0, -1, 0, True)),
        episodes((0, 1, 0, True)),
        episodes((0, 0, np.nan, True)),
        episodes((0, 0, 0, True), starts=[0, 5]),
    ],
)
def test_a_bad_log_is_refused_and_changes_nothing(bad):
    q = np.array([[1, -np.inf]])
    with pytest.raises(ValueError, match="episode"):
        LearningRun(sarsa(), q, 1).learn(bad)
    assert q[0, 0] == 1


def test_one_step_sarsa_cannot_learn_with_cf_hidden():
    form = paper_form("good", 3)
    sampler = FormSampler(form, 0)
    q = sampler.new_q()
    learn(sarsa(trace=0), sampler, q, 50_000)
    assert score(form, sampler.greedy_table(q)).reward < solve_form(form).reward - 10


@pytest.mark.parametrize("later_failure_rate", [0.01, 0.15])
def test_the_detector_is_quiet_until_rewards_shift(later_failure_rate):
    random, detector = np.random.default_rng(0), ShiftDetector(least_spread=10)
    assert not any(map(detector.shifted, 100.0 * (random.random(100_000) > 0.07)))
    assert any(map(detector.shifted, 100.0 * (random.random(3000) > later_failure_rate)))


def test_an_adapter_explores_only_between_a_shift_and_settling():
    adapter = Adapter(np.array([[50.0, 40.0]]), episodes=100)

    def serve(reward, count):
        adapter.learn(episodes(*[(0, 0, reward, True)] * count, starts=list(range(count + 1))))

    serve(50, 3000)
    assert adapter.exploration == Exploration()
    serve(20, 50)
    assert adapter.exploration.temperature > 0
    serve(20, 100)
    assert adapter.exploration == Exploration() and adapter.q[0] == pytest.approx([2500 / 110, 40])
