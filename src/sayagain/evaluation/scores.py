"""Figures with 95% intervals, gathered a chunk of calls at a time.

For a fitted task, an interval also spans how far the figure varies among the worlds drawn from the fit.
"""

import math
from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np

from sayagain import acts
from sayagain.kernels import Array
from sayagain.simulation.outcome import SIMULATED_OUTCOMES
from sayagain.task.fitted import DRAWS

Z95 = 1.959964
_MEANS = ("turns", "reward", "completion", "seconds")
_TICKS_A_SECOND = 10


@dataclass(frozen=True)
class Estimate:
    """A mean with its 95% interval."""

    mean: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        return f"{self.mean:{spec}} ({self.low:{spec}} to {self.high:{spec}})"


@dataclass(frozen=True)
class Duration(Estimate):
    """The seconds that a call takes, with their 95th percentile."""

    p95: float


@dataclass(frozen=True)
class Scores:
    success: Estimate
    wrong: Estimate
    transferred: Estimate
    abandoned: Estimate
    turns: Estimate
    reward: Estimate
    completion: Estimate
    duration: Duration
    acts: dict[str, float]
    """The mean count of each."""

    def as_json(self) -> dict[str, Any]:
        return {field.name: asdict(self)[field.name] for field in fields(Scores)}


def mean_interval(total: float, squares: float, count: int) -> Estimate:
    mean = total / count
    margin = Z95 * math.sqrt(max(squares / count - mean**2, 0.0) / max(count - 1, 1))
    return Estimate(mean, mean - margin, mean + margin)


def share_interval(hits: float, count: int) -> Estimate:
    """Return a share with Wilson's interval, which stays honest for rare outcomes."""
    middle = (hits + Z95**2 / 2) / (count + Z95**2)
    margin = Z95 * math.sqrt(hits * (count - hits) / count + Z95**2 / 4) / (count + Z95**2)
    share = hits / count
    return Estimate(share, min(max(middle - margin, 0.0), share), max(min(middle + margin, 1.0), share))


def student_t95(freedom: int) -> float:
    """Return how many standard errors a 95% interval reaches, with so many degrees of freedom."""
    from scipy.special import stdtrit  # It is slow to import, and most tasks never come here.

    return float(stdtrit(freedom, 0.975))


def _widened(estimate: Estimate, margin: float, least: float, most: float) -> Estimate:
    below, above = (math.hypot(estimate.mean - end, margin) for end in (estimate.low, estimate.high))
    return Estimate(estimate.mean, max(estimate.mean - below, least), min(estimate.mean + above, most))


def figures(results: Array) -> Array:
    """Return the calls' figures as [figure, call]: a row for each outcome, and then the rest."""
    rows = np.empty((len(SIMULATED_OUTCOMES) + len(_MEANS), len(results)))
    rows[: len(SIMULATED_OUTCOMES)] = results["outcome"] == np.arange(len(SIMULATED_OUTCOMES))[:, None]
    for row, name in enumerate(_MEANS, len(SIMULATED_OUTCOMES)):
        rows[row] = results[name]
    return rows


class FigureSums:
    """Running sums of `figures`, or of the differences between two policies' on the same callers."""

    def __init__(self) -> None:
        self.count = 0
        self.totals, self.squares = np.zeros((2, len(SIMULATED_OUTCOMES) + len(_MEANS)))
        self.acts = np.zeros(acts.ACTS)
        self.durations = np.zeros(0, np.int64)
        self.world_counts, self.world_totals = np.zeros(DRAWS), np.zeros((len(self.totals), DRAWS))

    def add(self, rows: Array, act_counts: Array, worlds: Array | None = None) -> None:
        if worlds is not None:
            self.world_counts += np.bincount(worlds, minlength=DRAWS)
            self.world_totals += [np.bincount(worlds, row, DRAWS) for row in rows]
        self.count += rows.shape[1]
        self.totals += rows.sum(axis=1)
        self.squares += np.einsum("ij,ij->i", rows, rows)
        self.acts += act_counts
        ticks = np.bincount(
            np.ceil(np.clip(rows[-1], 0, 86_400) * _TICKS_A_SECOND).astype(int), minlength=len(self.durations)
        )
        ticks[: len(self.durations)] += self.durations
        self.durations = ticks

    def scores(self) -> Scores:
        shares = [share_interval(float(hits), self.count) for hits in self.totals[: len(SIMULATED_OUTCOMES)]]
        p95 = int(np.searchsorted(np.cumsum(self.durations), 0.95 * self.count)) / _TICKS_A_SECOND
        return self._scores(shares + self._means()[len(SIMULATED_OUTCOMES) :], p95, least_share=0.0)

    def differences(self, p95: float) -> Scores:
        return self._scores(self._means(), p95, least_share=-1.0)

    def _means(self) -> list[Estimate]:
        return [
            mean_interval(float(total), float(squares), self.count)
            for total, squares in zip(self.totals, self.squares, strict=True)
        ]

    def _margins_of_fit(self) -> Array:
        """Return each figure's margin for the fit's uncertainty.

        It comes from the variance between worlds, less what the luck of their calls explains.
        """
        met = self.world_counts > 0
        if (worlds := int(met.sum())) < 2:
            return np.zeros(len(self.totals))
        between = (self.world_totals[:, met] / self.world_counts[met]).var(axis=1, ddof=1)
        luck = (self.squares / self.count - (self.totals / self.count) ** 2) * np.mean(
            1 / self.world_counts[met]
        )
        return student_t95(worlds - 1) * np.sqrt((between - luck).clip(min=0) * (1 + 1 / worlds))

    def _scores(self, estimates: list[Estimate], p95: float, least_share: float) -> Scores:
        named = dict(zip((*SIMULATED_OUTCOMES, *_MEANS), estimates, strict=True))
        for (name, estimate), margin in zip(named.items(), self._margins_of_fit().tolist(), strict=True):
            if margin:
                limits = (
                    (least_share, 1.0)
                    if name in (*SIMULATED_OUTCOMES, "completion")
                    else (-math.inf, math.inf)
                )
                named[name] = _widened(estimate, margin, *limits)
        duration = Duration(**asdict(named.pop("seconds")), p95=p95)
        counts: dict[str, float] = {act.name: 0.0 for act in acts.TABLE}
        for act, count in zip(acts.TABLE, self.acts, strict=True):
            counts[act.name] += float(count) / self.count
        return Scores(**named, duration=duration, acts=counts)
