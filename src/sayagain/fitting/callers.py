"""How callers differ: the spread of their log odds of error, and how hard each logged one was."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, log_expit, logit, logsumexp, softmax

from sayagain.fitting.ledger import Bootstrap, Ledger
from sayagain.fitting.observations import Observations
from sayagain.kernels import Array
from sayagain.models.vocabulary import middling_odds

_SPREADS = np.linspace(0, 3, 31)
"""The values of the spread that are weighed."""
_POINTS = np.linspace(-4, 4, 49)
"""The difficulties that a caller may have, as points of a standard normal."""
_LOG_WEIGHTS = -(_POINTS**2) / 2 - logsumexp(-(_POINTS**2) / 2)
_STEP = 0.25
_ERRORS = expit(np.arange(-7, 7 + _STEP, _STEP))
"""Predicted error rates are rounded to these, so that many callers have the same record."""
_DOUBT = 0.5
"""The standard deviation of the spread around its value before the fit."""
_MOST_CALLERS, _ROWS_AT_ONCE = 20_000, 50_000
"""These bound the time that fitting the spread takes, and the memory for the expected errors."""


class Callers:
    """Infers how hard each caller is, from their first tries' predicted error rates and outcomes."""

    def __init__(self, count: int, caller: Array, error: Array, wrong: Array) -> None:
        self._usual = np.array([error.mean() if len(error) else 0.1])
        cells = 2 * _rounded(error) + wrong
        self._records = csr_array((np.ones(len(caller)), (caller, cells)), (count, 2 * len(_ERRORS)))
        self._tries = np.bincount(caller, minlength=count)

    def fit_spread(self, seen: Observations, ledger: Ledger) -> None:
        """Fit `asr.caller_spread` as its posterior mean. Only callers with several utterances tell of it."""
        callers = np.flatnonzero(self._tries > 1)[:_MOST_CALLERS]
        if len(callers) < 2:
            return
        fits = np.stack(
            [ledger.total(callers, logsumexp(self._joint(callers, each), axis=1)) for each in _SPREADS],
            axis=1,
        )
        prior = -0.5 * ((_SPREADS - ledger.current("asr.caller_spread")) / _DOUBT) ** 2
        estimate = Bootstrap(softmax(fits + prior, axis=1) @ _SPREADS, len(callers))
        ledger.enter("asr.caller_spread", estimate, seen.sources["asr"])

    def expected_error(self, caller: Array, error: Array, spread: float) -> Array:
        """Turn utterances' error rates over all callers into their rates with their own caller."""
        rates, expected = expit(self._log_odds(spread)), np.zeros(len(caller))
        on_average = rates @ np.exp(_LOG_WEIGHTS)
        for start in range(0, len(caller), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            posterior = softmax(self._joint(caller[rows], spread), axis=1)
            rounded = _rounded(error[rows])
            expected[rows] = (posterior * rates[rounded]).sum(axis=1) * error[rows] / on_average[rounded]
        return expected.clip(max=0.999)

    def _joint(self, callers: Array, spread: float) -> Array:
        """Return the log chance of each caller's difficulty and record together, as [caller, point]."""
        log_odds = self._log_odds(spread)
        by_cell = np.stack([log_expit(-log_odds), log_expit(log_odds)], axis=1).reshape(-1, len(_POINTS))
        return self._records[callers] @ by_cell + _LOG_WEIGHTS

    def _log_odds(self, spread: float) -> Array:
        """Return the log odds of error, as [error, point].

        The values' log odds are as far apart at every spread, so only differences between callers fit it.
        """
        centre = np.log(middling_odds(self._usual, spread) / middling_odds(self._usual, 1.0))
        return np.log(middling_odds(_ERRORS, 1.0))[:, None] + centre + spread * _POINTS


def _rounded(error: Array) -> Array:
    return np.rint((logit(error.clip(_ERRORS[0], _ERRORS[-1])) - logit(_ERRORS[0])) / _STEP).astype(int)
