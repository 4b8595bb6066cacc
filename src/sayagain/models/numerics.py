"""The few numerical functions that a live call needs. SciPy has them, but is slow to import."""

from collections.abc import Callable

import numpy as np


def logit(chance: np.ndarray) -> np.ndarray:
    """Return the log odds of each chance, which are infinite for 0 and 1."""
    with np.errstate(divide="ignore"):
        return np.log(chance / (1 - chance))


def expit(log_odds: np.ndarray) -> np.ndarray:
    """Return the chance for each of some log odds."""
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-log_odds))


def bisect(rising: Callable[[float], float], target: float, low: float, high: float) -> float:
    """Find where a rising function reaches `target`, or else the nearer end of the range."""
    while high - low > 1e-12:
        middle = (low + high) / 2
        low, high = (middle, high) if rising(middle) < target else (low, middle)
    return low
