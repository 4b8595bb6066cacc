"""The loop that Monte Carlo, SARSA and Q(λ) share: play some episodes, learn from them, explore less.

A source of episodes is any `source(q, exploration, count, first_episode_number) -> Episodes`:

- `q` is a float64 table, states by actions, made by whoever made the source. −∞ marks an action that
  has never been allowed in that row.
- A source that discovers its states starts with spare rows of −∞. Before choosing in a row it gives
  a starting value to each allowed action still at −∞. It changes nothing else in `q`.
- It chooses with `policy.exploration.explore`, and returns up to `count` finished episodes;
  none ends the run. It cuts off an episode that runs too long, with the reward of a failure.
- Its random numbers depend only on its seed and on each episode's number.

A log is a source that ignores `exploration`.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from sayagain.compiler.entry import entry
from sayagain.kernels import Array, kernel
from sayagain.policy.exploration import Exploration
from sayagain.progress import Progress, quiet
from sayagain.simulation.episodes import Episodes

Source = Callable[[Array, Exploration, int, int], Episodes]
Update = Callable[[Array, Array, Episodes, float], None]
"""`update(q, weights, episodes, weight)` moves Q toward its targets with `average_in`."""

BATCH = 100
"""Episodes played between updates."""


@dataclass(frozen=True)
class Learner:
    update: Update
    first: Exploration
    last: Exploration
    """Exploration hardens geometrically from `first` to `last`."""
    recency: float = 4.0
    """The k-th batch weighs k to this power, so that returns of early, poor policies fade."""


class LearningRun:
    """One run of a learner over a planned number of episodes. It changes `q` in place."""

    def __init__(self, learner: Learner, q: Array, planned: int) -> None:
        self.learner, self.q, self.planned = learner, q, planned
        self.played = 0
        self._weights = np.zeros(q.shape)

    @property
    def exploration(self) -> Exploration:
        done = self.played / self.planned
        ends = zip(self.learner.first, self.learner.last, strict=True)
        return Exploration(*(first ** (1.0 - done) * last**done for first, last in ends))

    def learn(self, episodes: Episodes) -> None:
        check(episodes, self.q)
        self.learner.update(
            self.q, self._weights, episodes, (1 + self.played / BATCH) ** self.learner.recency
        )
        self.played += len(episodes.starts) - 1

    def batches(self, source: Source) -> Iterator[Episodes]:
        """Play and learn, pausing after each batch, until the plan is met or the source runs dry."""
        while self.played < self.planned:
            batch = source(self.q, self.exploration, min(BATCH, self.planned - self.played), self.played)
            if len(batch.starts) == 1:
                return
            self.learn(batch)
            yield batch


def learn(learner: Learner, source: Source, q: Array, episodes: int, progress: Progress = quiet) -> None:
    """Improve `q` in place."""
    run = LearningRun(learner, q, episodes)
    for _ in run.batches(source):
        progress("Learning", run.played / episodes)


def check(episodes: Episodes, q: Array) -> None:
    """Raise `ValueError` unless the episodes fit Q. They may come from a log, and kernels check nothing."""
    state, action, reward, greedy, starts = episodes
    if not len(state) == len(action) == len(reward) == len(greedy):
        raise ValueError("episodes need a state, an action, a reward and a greedy flag for each step")
    if not len(starts) or starts[0] != 0 or starts[-1] != len(state) or (starts[1:] < starts[:-1]).any():
        raise ValueError("the starts of episodes must rise from 0 to the number of steps")
    if ((state < 0) | (state >= q.shape[0]) | (action < 0) | (action >= q.shape[1])).any():
        raise ValueError("an episode has a state or an action that is not in the Q table")
    if not np.isfinite(q[state, action] + reward).all():
        raise ValueError("an episode has an action that is not allowed, or a reward that is not a number")


def lambda_returns(trace: float, *, off_policy: bool) -> Update:
    """Make the update that moves Q toward r + (1 − λ)·(the next step's Q) + λ·(the next step's return).

    `off_policy` takes the next state's highest Q, and cuts the trace at an action that was not greedy.
    """
    return partial(_toward_lambda_returns, float(trace), off_policy)


@entry
def _toward_lambda_returns(
    trace: float, off_policy: bool, q: Array, weights: Array, episodes: Episodes, weight: float
) -> None:
    for episode in range(len(episodes.starts) - 1):
        ahead = 0.0
        for step in range(episodes.starts[episode + 1] - 1, episodes.starts[episode] - 1, -1):
            state, action = episodes.state[step], episodes.action[step]
            target, expected = episodes.reward[step] + ahead, q[state, action]
            if off_policy:
                for value in q[state]:
                    expected = max(expected, value)
            is_cut = off_policy and not episodes.greedy[step]
            ahead = expected if is_cut else trace * target + (1 - trace) * expected
            average_in(q, weights, state, action, target, weight)


@kernel
def average_in(q: Array, weights: Array, state: int, action: int, target: float, weight: float) -> None:
    """Keep Q(s, a) at the weighted mean of its targets. With equal weights, the step α is 1/N(s, a)."""
    weights[state, action] += weight
    q[state, action] += weight / weights[state, action] * (target - q[state, action])
