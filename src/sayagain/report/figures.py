"""Figures as text, the same in the terminal and on a page."""

import math
from collections.abc import Mapping, Sequence

from sayagain.evaluation.scores import Estimate, Scores

SCORE_HEADER = ("policy", "reward", "success", "wrong", "transferred", "abandoned", "turns", "seconds")


def number(estimate: Estimate, decimals: int = 1, signed: bool = False) -> str:
    """Write the mean, and the wider side of its interval."""
    margin = max(estimate.high - estimate.mean, estimate.mean - estimate.low)
    return f"{estimate.mean:{'+' if signed else ''}z.{decimals}f} ±{margin:.{decimals}f}"


def percent(estimate: Estimate, signed: bool = False) -> str:
    return number(scaled(estimate, 100), 2 if abs(estimate.mean) < 0.1 else 1, signed).replace(" ±", "% ±")


def score_row(name: str, scores: Scores, signed: bool = False) -> list[str]:
    shares = scores.success, scores.wrong, scores.transferred, scores.abandoned
    return [
        name,
        number(scores.reward, 1, signed),
        *(percent(share, signed) for share in shares),
        number(scores.turns, 2, signed),
        number(scores.duration, 1, signed),
    ]


def score_rows(scores: Mapping[str, Scores]) -> list[list[str]]:
    return [score_row(name, each) for name, each in scores.items()]


def share(fraction: float) -> str:
    """Write a percentage to about two digits, never rounded to all or nothing."""
    if 0 < fraction < 0.00005:
        return "<0.01%"
    if 0.99995 <= fraction < 1:
        return ">99.99%"
    nearest_end = min(fraction, 1 - fraction)
    return f"{fraction:.{0 if nearest_end == 0 or nearest_end >= 0.1 else 1 if nearest_end >= 0.01 else 2}%}"


def scaled(estimate: Estimate, factor: float) -> Estimate:
    low, high = sorted((factor * estimate.low, factor * estimate.high))
    return Estimate(factor * estimate.mean, low, high)


def precise(estimate: Estimate, signed: bool = False) -> str:
    """Write an estimate with as many decimals as show its interval."""
    margin = estimate.high - estimate.mean
    return number(estimate, min(max(-math.floor(math.log10(margin / 2)), 0), 5) if margin > 0 else 1, signed)


def series(items: Sequence[str], most: int = 6) -> str:
    """Join items as a sentence does: "a, b and c"."""
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def score_text(score: float) -> str:
    """Write a score to three digits, or as many more as tell it from 1, near which scores crowd."""
    nines = -math.floor(math.log10(1 - score)) - 1 if 0.9 < score < 1 else 0
    return f"{score:.{3 + nines}g}"
