"""How results stick: P(the same result again) = ρ + (1 − ρ) P(a fresh try gives it), solved for ρ.

Retries within a call measure ρ. A speaker's separate recordings share a voice but not a line or a
background, so they give only a floor for it.
"""

from dataclasses import dataclass

import numpy as np

from sayagain.fitting.callers import Callers
from sayagain.fitting.confusions import Chances, Predictions
from sayagain.fitting.ledger import Estimate, Ledger
from sayagain.fitting.observations import FIRST, Observations, Utterances
from sayagain.jit import Array

_PRIOR = 4.0
_MOST = 0.95


@dataclass(frozen=True)
class _Pairs:
    """Utterances in which a caller said the same as before."""

    seen: Observations
    ledger: Ledger
    caller: Array
    retry: Array

    def enter(self, name: str, kept: Array, excess: Array, room: Array) -> None:
        """`excess` is how far each pair was more alike than by chance, and `room` how far it could be."""
        if is_measured := (kept & self.retry).any():
            kept = kept & self.retry
        before = self.ledger.current(name, self.ledger.current("asr.repeat"))
        draws, worth = self.ledger.rate(self.caller[kept], excess[kept], room[kept], before, _PRIOR)
        if is_measured or (kept.any() and draws[0] > before):
            sources = self.seen.sources[name.rpartition(".")[0]]
            self.ledger.enter(name, Estimate(draws.clip(max=_MOST), worth), sources)


def fit_repeats(
    seen: Observations, utterances: Utterances, predictions: Predictions, callers: Callers, ledger: Ledger
) -> None:
    rows = np.flatnonzero(utterances.previous != FIRST)
    last, is_answer = utterances.previous[rows], utterances.is_answer[rows]
    pairs = _Pairs(seen, ledger, utterances.caller[rows], utterances.retry[rows])
    chances = Chances(*(each[last] for each in predictions.held_out))
    own = callers.expected_error(pairs.caller, chances.error, ledger.current("asr.caller_spread"))
    fresh = chances._replace(error=own).of(predictions.wrong[last], utterances.is_lost[last])
    same = utterances.result[rows] == utterances.result[last]
    pairs.enter("asr.repeat", ~is_answer, same - fresh, 1 - fresh)
    pairs.enter("asr.answers.repeat", is_answer, same - fresh, 1 - fresh)

    if "asr.scores.right" in ledger.settings:
        scores, repeat = ledger.current("asr.scores"), ledger.current("asr.repeat")
        bin, last_bin = (
            np.searchsorted(scores.edges, utterances.score[each], "right") for each in (rows, last)
        )
        by_chance = np.where(predictions.wrong[rows], *np.array([scores.wrong, scores.right])[:, last_bin])
        no_coincidence = repeat / (repeat + (1 - repeat) * fresh + 1e-12)
        scored = same & ~is_answer & ~np.isnan(utterances.score[rows] + utterances.score[last])
        pairs.enter(
            "asr.score_repeat", scored, (bin == last_bin) - by_chance, no_coincidence * (1 - by_chance)
        )
