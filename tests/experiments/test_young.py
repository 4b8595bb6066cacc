import pytest
from scipy import stats

from sayagain.experiments import young
from sayagain.experiments.findings import over_seeds


def test_intervals_are_students():
    runs = [3.0, 4.5, 1.0, 7.0, 4.0]
    interval = over_seeds(runs)
    assert (interval.low, interval.high) == pytest.approx(stats.ttest_1samp(runs, 0).confidence_interval())


def test_the_three_strategies_come_out():
    assert [finding.holds for finding in young.figure_3().findings[:3]] == [True] * 3


def test_each_learner_ends_within_a_point_on_every_seed():
    figure = young.figure_4()
    assert [finding.holds for finding in figure.findings if "100,000 episodes" in finding.claim] == [True] * 3
    assert figure.values[0].y[-1].mean == pytest.approx(figure.exact.bound, abs=1e-3)
    assert all(curve.y[0].mean < curve.y[-1].mean <= figure.exact.bound for curve in figure.rewards)


def test_adapting_recovers_most_of_a_real_gap():
    run = young.adaptation()
    assert run.retrained - run.frozen.high > 5
    assert run.findings[0].holds
    assert run.noticed_after.low > 0
    assert run.served.y[-1].mean == pytest.approx(run.adapted.mean, abs=0.5)
