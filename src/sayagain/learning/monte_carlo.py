"""Monte Carlo control (Young's eq. 5.1) under an ε-soft policy that hardens (eq. 5.2).

Departure: the mean gives later episodes more weight. `recency=0` is the paper's plain mean, which
can keep a good action down for ever with the returns of its first tries.
"""

from sayagain.learning.sarsa import sarsa
from sayagain.learning.tabular import Learner


def monte_carlo() -> Learner:
    """Make the learner as SARSA with λ = 1, where a step's target is all the reward that followed it."""
    return sarsa(trace=1.0)
