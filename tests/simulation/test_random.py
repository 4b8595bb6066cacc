import warnings

import numpy as np
from scipy import stats

from sayagain.compiler.entry import entry
from sayagain.simulation.random import Stream, below, mix, normal, uniform


@entry
def draw(stream, seed, rows):
    for number in range(len(rows)):
        stream.state = mix(seed, number)
        rows[number, 0] = uniform(stream)
        rows[number, 1] = below(stream, 7)
        rows[number, 2] = normal(stream)


def draws(seed, count):
    rows = np.zeros((count, 3))
    draw(Stream.new(), seed, rows)
    return rows


def test_gives_the_known_splitmix64_sequence():
    stream = Stream.new(state=1234567)
    known = [6457827717110365317, 3203168211198807973, 9817491932198370423]
    assert [uniform(stream) for _ in known] == [(bits >> 11) / 2**53 for bits in known]


def test_uncompiled_code_gives_the_same_numbers_without_warnings():
    seed = 2**63 - 1
    with warnings.catch_warnings(action="error"):
        stream = Stream.new(state=mix(seed, 4))
        row = [uniform(stream), below(stream, 7), normal(stream)]
    np.testing.assert_allclose(row, draws(seed, 5)[4], rtol=1e-14)


def test_draws_follow_their_distributions_across_streams():
    rows = draws(0, 20_000)
    assert stats.kstest(rows[:, 0], "uniform").pvalue > 0.01
    assert stats.chisquare(np.bincount(rows[:, 1].astype(int), minlength=7)).pvalue > 0.01
    assert stats.kstest(rows[:, 2], "norm").pvalue > 0.01


def test_neighboring_seeds_share_no_stream():
    assert len(np.unique([draws(seed, 500)[:, 0] for seed in range(8)])) == 4000
