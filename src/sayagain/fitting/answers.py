"""How yes and no are misheard."""

import numpy as np

from sayagain.fitting.callers import Callers
from sayagain.fitting.confusions import Predictions
from sayagain.fitting.ledger import Bootstrap, Ledger
from sayagain.fitting.observations import NO, YES, Observations, Utterances

_PRIOR = 10.0
"""In utterances: what the assumed rates are worth."""
_NEARLY_ALL = 0.9999
"""Keeps the flipped and the lost together below 1, even after rounding."""


def fit_answers(
    seen: Observations, utterances: Utterances, predictions: Predictions, callers: Callers, ledger: Ledger
) -> None:
    """Fit how often yes and no are flipped or lost, and fill in the answers' entries of `predictions`."""
    results, spread = utterances.results, ledger.current("asr.caller_spread")
    for word in (YES, NO):
        rows = np.flatnonzero(np.array([each[:2] == ((), word) for each in results], bool)[utterances.result])
        if not len(rows):
            continue
        predictions.wrong[rows] = np.array([each.heard != word for each in results])[utterances.result[rows]]
        first = rows[~utterances.retry[rows]]
        caller, wrong, lost = utterances.caller[first], predictions.wrong[first], utterances.is_lost[first]
        names = [f"asr.answers.said_{word}.{key}" for key in ("flipped", "lost")]
        assumed = np.array([ledger.current(name) for name in names])
        # It is mostly the hard callers who have to say no, and their tries count for more.
        usual = np.full(len(first), np.clip(wrong.mean(), 0.01, 0.99))
        tries = callers.expected_error(caller, usual, spread) / usual
        counts = np.array([wrong & ~lost, lost, tries - wrong])
        shares = ledger.shares(caller, counts, np.append(assumed, max(1 - assumed.sum(), 0.01)), _PRIOR)
        fitted = np.array(
            [
                ledger.enter(name, Bootstrap(draws * _NEARLY_ALL, shares.worth), seen.sources["asr.answers"])[
                    0
                ]
                for name, draws in zip(names, shares.draws.T, strict=False)
            ]
        )
        for chances, rates in ((predictions.before, assumed + 1e-5), (predictions.held_out, fitted + 1e-5)):
            chances.error[rows], chances.lost[rows] = min(rates.sum(), _NEARLY_ALL), rates[1] / rates.sum()
            chances.share[rows] = 1
