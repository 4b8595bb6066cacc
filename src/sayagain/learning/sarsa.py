"""SARSA (Young's eq. 5.3) with eligibility traces.

Traces are applied once an episode is over, as the λ-return r + (1 − λ)·Q(s', a') + λ·(the next
step's return). λ = 0 is the paper's one-step rule. That cannot learn what accepting a wrong value
costs, because the state that follows looks the same either way.
"""

from sayagain.learning.tabular import Learner, lambda_returns
from sayagain.policy.exploration import Exploration


def sarsa(trace: float = 0.97) -> Learner:
    """Make the learner. `trace` is λ."""
    update = lambda_returns(trace, off_policy=False)
    return Learner(update, first=Exploration(epsilon=0.3), last=Exploration(epsilon=0.05))
