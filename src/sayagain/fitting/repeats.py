"""How results stick: P(the same result again) = ρ + (1 − ρ) P(a fresh try gives it), solved for ρ."""

import numpy as np

from sayagain.fitting.callers import Callers
from sayagain.fitting.confusions import Chances, Predictions
from sayagain.fitting.ledger import Estimate, Ledger
from sayagain.fitting.observations import FIRST, Observations, Utterances
from sayagain.jit import Array

_PRIOR = 4.0
_MOST = 0.95


def fit_repeats(
    seen: Observations, utterances: Utterances, predictions: Predictions, callers: Callers, ledger: Ledger
) -> None:
    rows = np.flatnonzero(utterances.previous != FIRST)
    last, caller = utterances.previous[rows], utterances.caller[rows]
    chances = Chances(*(each[last] for each in predictions.held_out))
    own = callers.expected_error(caller, chances.error, ledger.current("asr.caller_spread"))
    fresh = chances._replace(error=own).of(predictions.wrong[last], utterances.is_lost[last])
    same, is_answer = utterances.result[rows] == utterances.result[last], utterances.is_answer[rows]
    for section, kept in (("asr", ~is_answer), ("asr.answers", is_answer)):
        if kept.any():
            prior = ledger.current(f"{section}.repeat", ledger.current("asr.repeat"))
            estimate = _excess(ledger, caller[kept], same[kept], fresh[kept], prior)
            ledger.enter(f"{section}.repeat", estimate, seen.sources[section])

    if ledger.current("asr.confidence") and "asr.scores.right" in ledger.settings:
        kept = same & ~is_answer & ~np.isnan(utterances.score[rows] + utterances.score[last])
        repeat = ledger.current("asr.repeat")
        _fit_score_repeat(
            seen,
            utterances,
            predictions,
            ledger,
            rows[kept],
            repeat / (repeat + (1 - repeat) * fresh[kept] + 1e-12),
        )


def _fit_score_repeat(
    seen: Observations,
    utterances: Utterances,
    predictions: Predictions,
    ledger: Ledger,
    rows: Array,
    echoed: Array,
) -> None:
    """`rows` gave the same result as last time, and `echoed` is the chance that this was no coincidence."""
    if not len(rows):
        return
    edges = ledger.current("asr.scores").edges
    bin, last_bin = (
        np.searchsorted(edges, utterances.score[each], side="right")
        for each in (rows, utterances.previous[rows])
    )
    shares = np.array([ledger.current(f"asr.scores.{kind}") for kind in ("right", "wrong")])
    fresh = shares[predictions.wrong[rows].astype(int), last_bin]
    estimate = ledger.rate(
        utterances.caller[rows],
        (bin == last_bin) - fresh,
        echoed * (1 - fresh),
        ledger.current("asr.score_repeat"),
        _PRIOR,
    )
    ledger.enter("asr.score_repeat", estimate, seen.sources["asr"])


def _excess(ledger: Ledger, callers: Array, same: Array, fresh: Array, prior: float) -> Estimate:
    draws, worth = ledger.rate(callers, same - fresh, 1 - fresh, prior, _PRIOR)
    return Estimate(draws.clip(max=_MOST), worth)
