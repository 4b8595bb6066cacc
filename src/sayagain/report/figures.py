"""Figures as text, the same in the terminal and on a page."""

from collections.abc import Mapping

from sayagain.evaluation.scores import Estimate, Scores

SCORE_HEADER = ("policy", "reward", "success", "wrong", "transferred", "abandoned", "turns", "seconds")


def number(estimate: Estimate, decimals: int = 1, signed: bool = False) -> str:
    """The mean, and the wider side of its interval."""
    margin = max(estimate.high - estimate.mean, estimate.mean - estimate.low)
    return f"{estimate.mean:{'+' if signed else ''}.{decimals}f} ±{margin:.{decimals}f}"


def percent(estimate: Estimate, signed: bool = False) -> str:
    scaled = Estimate(100 * estimate.mean, 100 * estimate.low, 100 * estimate.high)
    return number(scaled, 2 if abs(scaled.mean) < 10 else 1, signed).replace(" ±", "% ±")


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
