"""Making a recognizer better or worse on a whole list, by one shift in every value's log odds of error."""

from dataclasses import replace
from typing import Any

import numpy as np

from sayagain.kernels import Array
from sayagain.models.channel import Channel
from sayagain.models.numerics import expit, logit

_SHIFTS = np.linspace(-16, 16, 641)
_CERTAIN = 1e-6


class Level:
    """The mean of some error rates, as the shift varies."""

    def __init__(self, errors: Array, weights: Array | None = None) -> None:
        log_odds, alike = np.unique(logit(errors.clip(_CERTAIN, 1 - _CERTAIN)).round(2), return_inverse=True)
        shares = np.bincount(alike, weights)
        self._rates = expit(_SHIFTS[:, None] + log_odds) @ shares / shares.sum()

    def rate_at(self, shift: Any) -> Any:
        return np.interp(shift, _SHIFTS, self._rates)

    def shift_for(self, rate: Any) -> Any:
        return np.interp(rate, self._rates, _SHIFTS)


def shifted(channel: Channel, shift: float) -> Channel:
    """Add `shift` to every value's log odds of error."""
    return replace(channel, error=expit(logit(channel.error) + shift))
