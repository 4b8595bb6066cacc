"""Watkins's Q(λ) with softmax exploration, the learner of Pietquin and Dutoit (section IX).

Traces are applied once an episode is over, as the return r + (1 − λ)·max Q(s', ·) + λ·(the next
step's return). An action that was not greedy cuts the trace: the step before it sees only max Q.
"""

from sayagain.learning.tabular import Learner, lambda_returns
from sayagain.policy.exploration import Exploration


def q_lambda(trace: float = 0.97, stake: float = 100.0) -> Learner:
    """Make the learner. `trace` is λ, and `stake` is the reward that a good ending has over a bad one.

    The temperature starts high, or an action that began badly would never be tried again.
    """
    update = lambda_returns(trace, off_policy=True)
    return Learner(
        update, first=Exploration(temperature=stake / 2), last=Exploration(temperature=stake / 500)
    )
