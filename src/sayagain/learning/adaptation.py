"""A table policy that learns from its finished episodes while in service (Young, sections 5 and 7).

Exploring costs real callers, and a little of it all the time does not follow a change: only the
action in use is seen to get worse, so the policy turns to neglected ones on their stale Q. So the
policy stays greedy while its rewards hold steady, and when they shift it explores again, less and less.
"""

from dataclasses import dataclass

import numpy as np

from sayagain.kernels import Array
from sayagain.learning.sarsa import sarsa
from sayagain.learning.tabular import check
from sayagain.policy.exploration import Exploration
from sayagain.simulation.episodes import Episodes

RELEARNING = 100_000
_TEMPERATURES = 0.04, 0.006
"""The first and the last temperature of relearning, as shares of the stake."""
_OLD_RETURNS = 10.0
"""What the old Q counts for. With none, one unlucky call would bury a good action, and only costly
exploration could bring it back."""
_MOST_RETURNS = 1000.0
"""Past this many, the step stays constant, so that returns of the early policy fade."""

WARM_UP = 2000
"""Episodes that set the usual mean and spread."""
# In standard deviations. A shift of d is noticed after about _THRESHOLD / (d − _ALLOWANCE) episodes.
_ALLOWANCE = 0.1
_THRESHOLD = 100.0


@dataclass
class ShiftDetector:
    """Page's cumulative sums, for a rise or a fall in the mean of the episodes' rewards."""

    least_spread: float
    count: int = 0
    mean: float = 0.0
    squares: float = 0.0
    rise: float = 0.0
    fall: float = 0.0

    def shifted(self, reward: float) -> bool:
        deviation = reward - self.mean
        if self.count >= WARM_UP:
            surprise = deviation / max((abs(self.squares) / self.count) ** 0.5, self.least_spread)
            self.rise = max(0.0, self.rise + surprise - _ALLOWANCE)
            self.fall = max(0.0, self.fall - surprise - _ALLOWANCE)
        else:
            self.count += 1
            self.mean += deviation / self.count
            self.squares += deviation * (reward - self.mean)
        return max(self.rise, self.fall) > _THRESHOLD


class Adapter:
    """Choose actions from `q` with `exploration`, and pass finished episodes to `learn`, which changes `q`.

    Relearning is SARSA(λ) over `episodes` episodes. It explores by softmax, which spares callers the
    worst actions. `stake` is the reward that a good ending has over a bad one.
    """

    def __init__(self, q: Array, stake: float = 100.0, episodes: int = RELEARNING) -> None:
        if not stake > 0 or episodes < 1:
            raise ValueError("stake and episodes must be above 0")
        self.q, self.stake, self.episodes = q, stake, episodes
        self.weights = np.full(q.shape, _OLD_RETURNS)
        self.left = 0
        """How many episodes of relearning are left."""
        self.detector = self._new_detector()

    @property
    def relearning(self) -> bool:
        return self.left > 0

    @property
    def exploration(self) -> Exploration:
        first, last = _TEMPERATURES
        share = last * (first / last) ** (self.left / self.episodes)
        return Exploration(temperature=self.stake * share if self.relearning else 0.0)

    def relearn(self) -> None:
        """Start relearning now, as after a known change of recognizer."""
        self.left, self.weights[:], self.detector = self.episodes, _OLD_RETURNS, self._new_detector()

    def learn(self, episodes: Episodes) -> None:
        check(episodes, self.q)
        if self.relearning:
            sarsa().update(self.q, self.weights, episodes, 1.0)
            cells = episodes.state, episodes.action
            self.weights[cells] = np.minimum(self.weights[cells], _MOST_RETURNS)
            self.left = max(self.left - (len(episodes.starts) - 1), 0)
        elif any(map(self.detector.shifted, episodes.totals().tolist())):
            self.relearn()

    def _new_detector(self) -> ShiftDetector:
        # Where failures are rare, the warm-up may hold none, and the first must not pass for a shift.
        return ShiftDetector(least_spread=self.stake / 10)
