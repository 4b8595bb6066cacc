"""SARSA (Young's eq. 5.3) with eligibility traces.

Traces are applied once an episode is over, as the λ-return r + (1 − λ)·Q(s', a') + λ·(the next
step's return). λ = 0 is the paper's one-step rule. That cannot learn what accepting a wrong value
costs, because the state that follows looks the same either way.
"""

from functools import partial

from sayagain.jit import Array, entry
from sayagain.learning.tabular import Learner, average_in
from sayagain.policy.exploration import Exploration
from sayagain.simulation.episodes import Episodes


def sarsa(trace: float = 0.97) -> Learner:
    """`trace` is λ."""
    update = partial(_update, float(trace))
    return Learner(update, first=Exploration(epsilon=0.3), last=Exploration(epsilon=0.05))


@entry
def _update(trace: float, q: Array, weights: Array, episodes: Episodes, weight: float) -> None:
    for episode in range(len(episodes.starts) - 1):
        ahead = 0.0
        for step in range(episodes.starts[episode + 1] - 1, episodes.starts[episode] - 1, -1):
            state, action = episodes.state[step], episodes.action[step]
            target = episodes.reward[step] + ahead
            ahead = trace * target + (1 - trace) * q[state, action]
            average_in(q, weights, state, action, target, weight)
