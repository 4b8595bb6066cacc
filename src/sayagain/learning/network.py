"""Fitting the scorer's network to trials, by Adam.

A softmax over the allowed acts' scores gives each a chance p. The loss is the expected regret under p, less
`softness` times its entropy. Its minimum puts the scores in the order of the acts' true values, and spends
the network's capacity where those are close.

That loss's gradient for an act is in proportion to p, so an act that once fell far behind would never come
back, however well it did later. So √p is used in its place, which leaves the minimum where it is.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
from threadpoolctl import threadpool_limits

from sayagain.kernels import Array
from sayagain.policy.strategy import Network

_BATCH = 1024
_MOMENTUM, _MEMORY = 0.9, 0.99
_FURTHEST_BEHIND = -30.0
"""A score is taken to be no further below the best than this, so that its chance never rounds to 0."""


class Lessons(NamedTuple):
    """What each act earned at some decisions, a row for each decision."""

    features: Array
    allowed: Array
    rewards: Array

    @classmethod
    def joined(cls, some: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*some, strict=True)))


class Trainer:
    def __init__(self, network: Network, rng: np.random.Generator) -> None:
        self.rng, self.steps = rng, 0
        self.weights, self.biases = network.arrays()
        self._means, self._squares = (
            [np.zeros_like(each) for each in self.weights + self.biases] for _ in range(2)
        )

    def network(self) -> Network:
        return Network.from_arrays(self.weights, self.biases)

    # BLAS's threads gain nothing on products this small, and spin on the cores that the simulator needs.
    @threadpool_limits.wrap(limits=1, user_api="blas")
    def fit(self, lessons: Lessons, steps: int, rate: float, softness: float) -> None:
        """Take some steps of Adam, at a rate that falls to nothing."""
        for step, rows in zip(range(steps), self._batches(len(lessons.features)), strict=False):
            gradients = self.gradients(Lessons(*(each[rows] for each in lessons)), softness)
            self.steps += 1
            stride = rate * (1 - step / steps) / (1 - _MOMENTUM**self.steps)
            for parameter, gradient, mean, square in zip(
                self.weights + self.biases, gradients, self._means, self._squares, strict=True
            ):
                mean += (1 - _MOMENTUM) * (gradient - mean)
                square += (1 - _MEMORY) * (gradient**2 - square)
                parameter -= stride * mean / (np.sqrt(square / (1 - _MEMORY**self.steps)) + 1e-6)

    def _batches(self, count: int) -> Iterator[Array]:
        while count:
            yield from np.array_split(self.rng.permutation(count), max(count // _BATCH, 1))

    def gradients(self, lessons: Lessons, softness: float, power: float = 0.5) -> list[Array]:
        """Give the gradients of the weights and then the biases. A `power` of 1 gives the loss's own."""
        inputs, allowed = [lessons.features.T], lessons.allowed.T  # [unit, lesson] sums fastest over acts
        for weights, biases in zip(self.weights[:-1], self.biases, strict=False):
            inputs.append(np.maximum(weights @ inputs[-1] + biases[:, None], 0))
        scores = np.where(allowed, self.weights[-1] @ inputs[-1] + self.biases[-1][:, None], np.float32(-1e9))
        scores = np.maximum(scores - scores.max(axis=0), _FURTHEST_BEHIND)
        chances = np.exp(power * scores) * allowed
        chances /= chances.sum(axis=0)
        costs = np.float32(softness) * scores - lessons.rewards.T
        errors = chances * (costs - (chances * costs).sum(axis=0)) / len(lessons.features)
        of_weights, of_biases = list[Array](), list[Array]()
        for weights, below in zip(self.weights[::-1], inputs[::-1], strict=True):
            of_weights.insert(0, errors @ below.T)
            of_biases.insert(0, errors.sum(axis=1))
            if below is not inputs[0]:
                errors = (weights.T @ errors) * (below > 0)
        return of_weights + of_biases
