"""An undiscounted episodic Markov decision process, written out as a sparse matrix.

A *pair* is a state with one of its actions, and is a row of `transition`. A state with no pairs is
an ending. A policy gives each pair the probability π(s, a); a deterministic one uses only 0 and 1.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csgraph, csr_array

from sayagain.kernels import Array

SUM_TOLERANCE = 1e-9


class IterationLimitError(RuntimeError):
    """An iteration reached its cap before its answer was within tolerance."""


class EndlessError(ValueError):
    """No best policy ends: some state cannot reach an ending, or going round for ever pays."""


@dataclass(frozen=True)
class Mdp:
    """A decision process as its pairs.

    Raises `ValueError` if the arrays disagree or a row does not sum to 1.
    """

    state: Array
    """Each pair's state, in rising order."""
    transition: csr_array
    """T(s', a, s), pairs by states."""
    reward: Array
    """Each pair's expected reward."""
    takes_turn: Array
    """Whether each pair counts toward a dialog's length."""
    success: Array
    """Whether each state is a successful ending."""
    start: int = 0

    def __post_init__(self) -> None:
        pairs, states = self.transition.shape
        if not len(self.state) == len(self.reward) == len(self.takes_turn) == pairs:
            raise ValueError("state, reward and takes_turn need one entry for each row of transition")
        if len(self.success) != states or not 0 <= self.start < states:
            raise ValueError("success and start must match the columns of transition")
        if (np.diff(self.state, prepend=0, append=states - 1) < 0).any():
            raise ValueError("pairs must be in order of their states")
        sums = self.transition.sum(axis=1)
        if (self.transition.data < 0).any() or not (abs(sums - 1) <= SUM_TOLERANCE).all():
            raise ValueError("each row of transition must be probabilities that sum to 1")
        if not np.isfinite(self.reward).all():
            raise ValueError("rewards must be finite")

    @property
    def states(self) -> int:
        return self.transition.shape[1]

    @cached_property
    def first_pair(self) -> Array:
        """Where each state's pairs begin, and after the last state where they end."""
        return np.concatenate([[0], np.cumsum(np.bincount(self.state, minlength=self.states))])

    @cached_property
    def ending(self) -> Array:
        return np.diff(self.first_pair) == 0

    def q(self, values: Array) -> Array:
        """Return each pair's reward plus the value that follows. Of V*, this is Q* (eq. 3.5)."""
        return self.reward + self.transition @ values

    def best_pairs(self, scores: Array) -> Array:
        """Return the first pair with the highest score in each state that is not an ending (eq. 3.6)."""
        firsts = self.first_pair[:-1][~self.ending]
        highest = np.zeros(self.states)
        highest[~self.ending] = np.maximum.reduceat(scores, firsts)
        tops = np.flatnonzero(scores == highest[self.state])
        return tops[np.searchsorted(tops, firsts)]

    def deterministic(self, pairs: Array) -> Array:
        """Return the policy that always takes these pairs."""
        policy = np.zeros(len(self.state))
        policy[pairs] = 1.0
        return policy

    def steps(self, weights: Array) -> csr_array:
        """Return T[s, s'] with each pair weighted, as by a policy.

        It stores no zeros, so it is a graph too.
        """
        mixing = csr_array(
            (weights, np.arange(len(weights)), self.first_pair), shape=(self.states, len(weights))
        )
        steps = mixing @ self.transition
        steps.eliminate_zeros()
        return steps


def distances(graph: csr_array, origins: Array) -> Array:
    """Count the fewest edges from any state marked in `origins` to each state; ∞ if there is no path."""
    return csgraph.dijkstra(graph, indices=np.flatnonzero(origins), unweighted=True, min_only=True)
