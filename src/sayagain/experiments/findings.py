"""A paper's claim beside what we measured."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sayagain.evaluation.scores import Estimate, student_t95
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


def over_seeds(runs: Sequence[float] | Array) -> Estimate:
    """Return the mean of independent runs, with its 95% interval by Student's t."""
    mean = float(np.mean(runs))
    margin = student_t95(len(runs) - 1) * float(np.std(runs, ddof=1) / np.sqrt(len(runs)))
    return Estimate(mean, mean - margin, mean + margin)


def run_seeds(seed: int, count: int = SEEDS) -> list[int]:
    """Derive the seeds of an experiment's runs from its own."""
    return np.random.default_rng(seed).integers(2**63, size=count).tolist()
