"""Fitting the scorer's network to trials, by Adam.

The loss is the expected regret of a softmax over the allowed acts, less `softness` times its entropy.
Its minimum puts the scores in the order of the acts' true values, and spends the network's capacity
where those are close.
"""

from collections.abc import Iterator

import numpy as np
from threadpoolctl import threadpool_limits

from sayagain.acts import ACTS
from sayagain.kernels import Array
from sayagain.policy.scorer import WIDTH, Layer

_BATCH = 1024
_MOMENTUM, _MEMORY = 0.9, 0.99


class Trainer:
    def __init__(self, hidden_layers: int, rng: np.random.Generator) -> None:
        self.rng, self.steps = rng, 0
        self.layers = Layer.zeros(hidden_layers + 1)
        self.layers["weights"][:-1] = rng.normal(0, WIDTH**-0.5, (hidden_layers, WIDTH, WIDTH))
        self.layers["biases"][:-1] = 0.1
        self.parameters = self.layers.view(np.float32)
        self.mean, self.square = np.zeros((2, len(self.parameters)), np.float32)

    # BLAS's threads gain nothing on products this small, and spin on the cores that the simulator needs.
    @threadpool_limits.wrap(limits=1, user_api="blas")
    def fit(
        self, features: Array, allowed: Array, advantages: Array, steps: int, rate: float, softness: float
    ) -> None:
        """`allowed` and `advantages` are [trial, act]. The rate falls to nothing over the steps."""
        for step, rows in zip(range(steps), self._batches(len(features)), strict=False):
            gradient = self.gradient(features[rows], allowed[rows], advantages[rows], softness).view(
                np.float32
            )
            self.steps += 1
            self.mean += (1 - _MOMENTUM) * (gradient - self.mean)
            self.square += (1 - _MEMORY) * (gradient**2 - self.square)
            spread = np.sqrt(self.square / (1 - _MEMORY**self.steps)) + 1e-6
            self.parameters -= rate * (1 - step / steps) / (1 - _MOMENTUM**self.steps) * self.mean / spread

    def _batches(self, count: int) -> Iterator[Array]:
        while True:
            yield from np.array_split(self.rng.permutation(count), max(count // _BATCH, 1))

    def gradient(self, features: Array, allowed: Array, advantages: Array, softness: float) -> Array:
        """Of the mean loss, as layers. Arrays inside are [unit, trial], which sums fastest over acts."""
        inputs, weights, biases = [features.T], self.layers["weights"], self.layers["biases"]
        for depth in range(len(self.layers) - 1):
            inputs.append(np.maximum(weights[depth] @ inputs[-1] + biases[depth, :, None], 0))
        scores = weights[-1, :ACTS] @ inputs[-1] + biases[-1, :ACTS, None]
        scores = np.where(allowed.T, scores, np.float32(-1e9))
        scores = np.maximum(scores - scores.max(axis=0), -30)
        chances = np.exp(scores) * allowed.T
        chances /= chances.sum(axis=0)
        costs = np.float32(softness) * scores - advantages.T
        errors = chances * (costs - (chances * costs).sum(axis=0)) / len(features)
        gradient = Layer.zeros(len(self.layers))
        for depth in reversed(range(len(self.layers))):
            gradient["weights"][depth, : len(errors)] = errors @ inputs[depth].T
            gradient["biases"][depth, : len(errors)] = errors.sum(axis=1)
            if depth:
                errors = (weights[depth, : len(errors)].T @ errors) * (inputs[depth] > 0)
        return gradient
