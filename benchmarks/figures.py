"""How the benchmarks score calls, and print figures with their 95% intervals."""

import numpy as np
from numpy.typing import ArrayLike

from sayagain.evaluation.scores import Z95, share_interval


def share(outcomes: ArrayLike) -> str:
    """Give the share that are true, with Wilson's interval."""
    return f"{share_interval(np.count_nonzero(outcomes), np.size(outcomes)):.1%}"


def mean(figures: np.ndarray) -> str:
    return f"{figures.mean():.1f} ± {Z95 * figures.std(ddof=1) / len(figures) ** 0.5:.1f}"


def losses(calls: np.ndarray, wrong_cost: float = 100) -> np.ndarray:
    """Give 100 minus the reward of each call, from its row of (right, wrong, turns)."""
    right, wrong, turns = calls.T
    return 100 * (1 - right) + wrong_cost * wrong + turns
