import numpy as np
import pytest
from scipy.special import softmax

from sayagain.policy.exploration import Exploration, explore

Q = np.array([1001.0, 5000.0, 1003.0, -np.inf, 1002.0])
ALLOWED = np.array([True, False, True, False, True])


@pytest.mark.parametrize(
    ("exploration", "expected"),
    [
        (Exploration(), [0, 1, 0]),
        (Exploration(epsilon=0.3), [0.1, 0.8, 0.1]),
        (Exploration(temperature=0.7), softmax(Q[ALLOWED] / 0.7)),
    ],
)
def test_even_draws_give_the_stated_shares(exploration, expected):
    actions, greedy = np.array([explore(Q, ALLOWED, exploration, draw) for draw in np.arange(1000) / 1000]).T
    assert ALLOWED[actions].all()
    assert np.bincount(actions, minlength=5)[ALLOWED] / 1000 == pytest.approx(expected, abs=0.002)
    assert (greedy == (actions == 2)).all()


def test_an_action_that_ties_with_the_best_is_greedy():
    assert explore(np.zeros(2), np.ones(2, dtype=bool), Exploration(epsilon=1.0), np.nextafter(1, 0)) == (
        1,
        True,
    )
