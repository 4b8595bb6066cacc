"""Monte Carlo control (Young's eq. 5.1) under an ε-soft policy that hardens (eq. 5.2).

Departure: the mean gives later episodes more weight. `recency=0` is the paper's plain mean, which
can keep a good action down for ever with the returns of its first tries.
"""

from sayagain.jit import Array, entry
from sayagain.learning.tabular import Learner, average_in
from sayagain.policy.exploration import Exploration
from sayagain.simulation.episodes import Episodes


def monte_carlo() -> Learner:
    return Learner(_update, first=Exploration(epsilon=0.3), last=Exploration(epsilon=0.05))


@entry
def _update(q: Array, weights: Array, episodes: Episodes, weight: float) -> None:
    for episode in range(len(episodes.starts) - 1):
        reward_to_come = 0.0
        for step in range(episodes.starts[episode + 1] - 1, episodes.starts[episode] - 1, -1):
            reward_to_come += episodes.reward[step]
            average_in(q, weights, episodes.state[step], episodes.action[step], reward_to_come, weight)
