"""Watkins's Q(λ) with softmax exploration, the learner of Pietquin and Dutoit (section IX).

Traces are applied once an episode is over, as the return r + (1 − λ)·max Q(s', ·) + λ·(the next
step's return). An action that was not greedy cuts the trace: the step before it sees only max Q.
"""

from functools import partial

import numpy as np

from sayagain.jit import Array, entry
from sayagain.learning.tabular import Learner, average_in
from sayagain.policy.exploration import Exploration
from sayagain.simulation.episodes import Episodes


def q_lambda(trace: float = 0.97, stake: float = 100.0) -> Learner:
    """`trace` is λ. Temperatures scale with `stake`, the reward that a good ending has over a bad one."""
    update = partial(_update, float(trace))
    return Learner(
        update, first=Exploration(temperature=stake / 10), last=Exploration(temperature=stake / 500)
    )


@entry
def _update(trace: float, q: Array, weights: Array, episodes: Episodes, weight: float) -> None:
    for episode in range(len(episodes.starts) - 1):
        ahead = 0.0
        for step in range(episodes.starts[episode + 1] - 1, episodes.starts[episode] - 1, -1):
            state, action = episodes.state[step], episodes.action[step]
            target = episodes.reward[step] + ahead
            highest = -np.inf
            for value in q[state]:
                highest = max(highest, value)
            ahead = trace * target + (1 - trace) * highest if episodes.greedy[step] else highest
            average_in(q, weights, state, action, target, weight)
