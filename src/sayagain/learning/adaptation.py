"""A table policy that learns from its finished episodes while in service (Young, sections 5 and 7).

Exploring costs real callers, and a little of it all the time does not follow a change: only the
action in use is seen to get worse, so the policy turns to neglected ones on their stale Q. So the
policy stays greedy while its rewards hold steady, and when they shift it hardens all over again.
"""

from dataclasses import replace

import numpy as np

from sayagain.jit import Array
from sayagain.learning.sarsa import sarsa
from sayagain.learning.tabular import Training, check
from sayagain.policy.exploration import Exploration
from sayagain.simulation.episodes import Episodes


class ShiftDetector:
    """Page's cumulative sums, for a rise or a fall in the mean of the episodes' rewards."""

    WARM_UP = 2000
    """Episodes that set the usual mean and spread."""
    # In standard deviations. A shift of d is noticed after about THRESHOLD / (d − ALLOWANCE) episodes.
    ALLOWANCE = 0.1
    THRESHOLD = 100.0

    def __init__(self, least_spread: float) -> None:
        self._least_spread = least_spread
        self._count = 0
        self._mean = self._squares = self._rise = self._fall = 0.0

    def shifted(self, reward: float) -> bool:
        deviation = reward - self._mean
        if self._count >= self.WARM_UP:
            surprise = deviation / max((self._squares / self._count) ** 0.5, self._least_spread)
            self._rise = max(0.0, self._rise + surprise - self.ALLOWANCE)
            self._fall = max(0.0, self._fall - surprise - self.ALLOWANCE)
        else:
            self._count += 1
            self._mean += deviation / self._count
            self._squares += deviation * (reward - self._mean)
        return max(self._rise, self._fall) > self.THRESHOLD


class Adapter:
    """Choose actions from `q` with `exploration`, and pass finished episodes to `learn`.

    Relearning is SARSA(λ) over `episodes` episodes. It explores by softmax, which spares callers the
    worst actions. `stake` is the reward that a good ending has over a bad one.
    """

    def __init__(self, q: Array, stake: float = 100.0, episodes: int = 100_000) -> None:
        if not stake > 0 or episodes < 1:
            raise ValueError("stake and episodes must be above 0")
        self.q = np.array(q, dtype=float)
        self._stake, self._episodes = stake, episodes
        self._training: Training | None
        self._settle()

    @property
    def relearning(self) -> bool:
        return self._training is not None

    @property
    def exploration(self) -> Exploration:
        return self._training.exploration if self._training else Exploration()

    def relearn(self) -> None:
        """Start now, as after a known change of recognizer."""
        first, last = (Exploration(temperature=self._stake * share) for share in (0.12, 0.004))
        self._training = Training(
            replace(sarsa(), first=first, last=last, recency=3.0), self.q, self._episodes
        )

    def learn(self, episodes: Episodes) -> None:
        if self._training:
            self._training.learn(episodes)
            if self._training.played >= self._episodes:
                self._settle()
        else:
            check(episodes, self.q)
            if any(map(self._detector.shifted, episodes.totals().tolist())):
                self.relearn()

    def _settle(self) -> None:
        self._training = None
        # Where failures are rare, the warm-up may hold none, and the first must not pass for a shift.
        self._detector = ShiftDetector(least_spread=self._stake / 10)
