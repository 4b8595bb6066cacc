"""A paper's claim beside what we measured."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import stdtrit

from sayagain.kernels import Array

YOUNG, PIETQUIN_DUTOIT = "Young", "Pietquin and Dutoit"
SEEDS = 5


@dataclass(frozen=True)
class Finding:
    paper: str
    claim: str
    published: str
    measured: str
    holds: bool
    """Computed from the measurement."""


@dataclass(frozen=True)
class OverSeeds:
    """A mean over independent runs, with its 95% interval by Student's t."""

    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, runs: Sequence[float] | Array) -> Self:
        mean = float(np.mean(runs))
        margin = float(stdtrit(len(runs) - 1, 0.975) * np.std(runs, ddof=1) / np.sqrt(len(runs)))
        return cls(mean, mean - margin, mean + margin)

    def __format__(self, spec: str) -> str:
        return f"{self.mean:{spec}} ({self.low:{spec}} to {self.high:{spec}})"


def run_seeds(seed: int, count: int = SEEDS) -> list[int]:
    """Each seed of an experiment has its own runs."""
    return np.random.default_rng(seed).integers(2**63, size=count).tolist()
