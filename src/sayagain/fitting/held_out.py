"""How well the fitted confusions predict callers whose counts were left out."""

from dataclasses import dataclass

import numpy as np

from sayagain.fitting.confusions import Chances, Predictions
from sayagain.fitting.observations import Utterances
from sayagain.kernels import Array


@dataclass(frozen=True)
class Forecast:
    error_rate: float
    bits: float
    """The mean surprise at a result. Less is better."""
    top_three: float | None
    """The share of substitutions that gave one of the three values predicted likeliest."""


@dataclass(frozen=True)
class HeldOut:
    """How values fared on a first try, beside what was predicted before the fit and after it."""

    utterances: int
    callers: int
    error_rate: float
    before: Forecast
    after: Forecast


def held_out(utterances: Utterances, predictions: Predictions) -> HeldOut | None:
    """Score the predictions, or return None unless values came from at least two callers."""
    rows = np.flatnonzero(~utterances.retry & ~utterances.is_answer)
    callers = len(np.unique(utterances.caller[rows]))
    if callers < 2:
        return None
    wrong, lost = predictions.wrong[rows], utterances.is_lost[rows]
    before, after = (
        _forecast(Chances(*(each[rows] for each in chances)), wrong, lost)
        for chances in (predictions.before, predictions.held_out)
    )
    return HeldOut(len(rows), callers, float(wrong.mean()), before, after)


def _forecast(chances: Chances, wrong: Array, lost: Array) -> Forecast:
    found = chances.in_top_three[wrong & ~lost]
    bits = -np.log2(chances.of(wrong, lost)).mean()
    return Forecast(float(chances.error.mean()), float(bits), float(found.mean()) if len(found) else None)
