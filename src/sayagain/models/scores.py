"""What a recognizer's scores mean: how right and wrong results spread over bins.

Unless they were measured, scores follow Pietquin and Dutoit's eq. 25: a wrong result's score, and
one minus a right result's, are each a mixture of two exponentials cut to [0, 1].
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from sayagain.models.numerics import bisect
from sayagain.models.tables import BINS
from sayagain.task.schema import Asr, Levels, Scores

DEFAULT_BOUNDARIES = (1 / 3, 2 / 3)
TYPICAL_CLOSENESS = 0.5
"""The `Channel.closeness` of a typical list of names."""
_BOUNDS = np.linspace(0, 1, BINS + 1)
_LEAST_SHARE = 1e-4
"""No bin makes a result certainly right or certainly wrong."""


@dataclass(frozen=True)
class ScoreModel:
    bounds: np.ndarray
    right: np.ndarray
    wrong: np.ndarray
    measured: bool
    """If so, any score has a bin. Otherwise only those above 0 and up to 1 do."""

    @property
    def auc(self) -> float:
        return auc(self.right, self.wrong)


def auc(right: np.ndarray, wrong: np.ndarray) -> float:
    """Return the chance that a right result outscores a wrong one."""
    return float(right @ (np.cumsum(wrong) - wrong / 2))


def uses_scores(asr: Asr) -> bool:
    return asr.confidence or asr.levels is not None


def score_model(asr: Asr, measured: Scores | None, closeness: float = TYPICAL_CLOSENESS) -> ScoreModel:
    """Return how scores spread over bins: as measured, by Young's levels, or else by eq. 25.

    `closeness` is the list's, from 0 to 1. The curves of eq. 25 flatten as it grows, the wrong one most.
    """
    if measured is not None:
        return ScoreModel(
            _bounds_around(measured.edges), _shares(measured.right), _shares(measured.wrong), True
        )
    if asr.levels is not None:
        return _from_levels(asr.levels, asr.boundaries or DEFAULT_BOUNDARIES)
    rate = _rate_for(asr.auc)
    # The slopes are assumptions. Both factors are 1 at TYPICAL_CLOSENESS, where scores have the task's AUC.
    right = _two_exponentials(rate * (1.1 - 0.2 * closeness))[::-1]
    return ScoreModel(_BOUNDS, right, _two_exponentials(rate * (1.3 - 0.6 * closeness)), False)


def boundaries(asr: Asr) -> tuple[float, float]:
    """Return the scores between low, medium and high."""
    if asr.boundaries is not None or asr.scores is None:
        return asr.boundaries or DEFAULT_BOUNDARIES
    bounds = _bounds_around(asr.scores.edges)
    return float(bounds[len(bounds) // 3]), float(bounds[2 * len(bounds) // 3])


def _two_exponentials(rate: float) -> np.ndarray:
    low, high = (-np.diff(np.exp(-each * _BOUNDS)) for each in (rate / 2, rate * 2))
    return _shares(low / low.sum() + high / high.sum())


@cache
def _rate_for(target: float) -> float:
    """Find the rate of the exponentials at which scores have this AUC."""
    return bisect(
        lambda rate: auc(_two_exponentials(rate)[::-1], _two_exponentials(rate)), target, 1e-6, 200.0
    )


def _from_levels(levels: Levels, between: tuple[float, float]) -> ScoreModel:
    level, error = np.array(levels.ask), np.array(levels.error)
    return ScoreModel(_bounds_around(between), _shares(level * (1 - error)), _shares(level * error), False)


def _shares(weights: tuple[float, ...] | np.ndarray) -> np.ndarray:
    shares = np.asarray(weights) / max(sum(weights), _LEAST_SHARE)
    shares = np.maximum(shares, _LEAST_SHARE)
    return shares / shares.sum()


def _bounds_around(edges: tuple[float, ...]) -> np.ndarray:
    if not edges or (edges[0] > 0 and edges[-1] <= 1):
        return np.array([0.0, *edges, 1.0])
    width = (edges[-1] - edges[0]) / len(edges) or 1.0
    return np.array([edges[0] - width, *edges, edges[-1] + width])
