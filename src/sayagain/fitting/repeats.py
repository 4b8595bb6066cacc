"""How results stick: P(the same result again) = ρ + (1 − ρ) P(a fresh try gives it), solved for ρ.

Retries within a call measure ρ. A speaker's separate recordings share a voice but not a line or a
background, so for values, whose assumed ρ rests on real calls, they give only a floor.
"""

from dataclasses import dataclass

import numpy as np

from sayagain.fitting.callers import Callers
from sayagain.fitting.confusions import Chances, Predictions
from sayagain.fitting.ledger import Bootstrap, Ledger, independent_worth
from sayagain.fitting.observations import FIRST, Observations, Utterances
from sayagain.inputs.limits import REPEAT_MEMORY
from sayagain.kernels import Array

_PRIOR = 4.0
"""In pairs of utterances: what the assumed share of repeats is worth."""
_MOST = 0.95
"""The highest share of repeats that is fitted, so that trying again can always help."""
_FEWEST = 20
"""The third tries that it takes to judge how long results are remembered."""
_DECISIVE = 2.0
"""The log likelihood ratio, about 7 to 1, at which the logs choose between a short memory and a long one."""


@dataclass(frozen=True)
class _Pairs:
    """Utterances in which a caller said the same as before."""

    seen: Observations
    ledger: Ledger
    caller: Array
    retry: Array

    def enter(self, name: str, kept: Array, excess: Array, room: Array) -> None:
        """Fit one setting from the `kept` pairs.

        `excess` is how far each pair was more alike than by chance, and `room` how far it could be.
        """
        if is_measured := (kept & self.retry).any():
            kept = kept & self.retry
        before = self.ledger.current(name, self.ledger.current("asr.repeat"))
        draws, worth = self.ledger.rate(self.caller[kept], excess[kept], room[kept], before, _PRIOR)
        if is_measured or (kept.any() and (draws[0] > before or name == "asr.answers.repeat")):
            sources = self.seen.sources[name.rpartition(".")[0]]
            self.ledger.enter(name, Bootstrap(draws.clip(max=_MOST), worth), sources)


def fit_repeats(
    seen: Observations, utterances: Utterances, predictions: Predictions, callers: Callers, ledger: Ledger
) -> None:
    """Fit how often a result or its score comes back when a caller says the same again."""
    rows = np.flatnonzero(utterances.previous != FIRST)
    last, is_answer = utterances.previous[rows], utterances.is_answer[rows]
    pairs = _Pairs(seen, ledger, utterances.caller[rows], utterances.retry[rows])
    chances = Chances(*(each[last] for each in predictions.held_out))
    own = callers.expected_error(pairs.caller, chances.error, ledger.current("asr.caller_spread"))
    fresh = chances._replace(error=own).of(predictions.wrong[last], utterances.is_lost[last])
    same = utterances.result[rows] == utterances.result[last]
    # Whether an error comes back is what a policy needs to know, and a right result shows little of that.
    is_telling = ~pairs.retry | predictions.wrong[last]
    pairs.enter("asr.repeat", ~is_answer & is_telling, same - fresh, 1 - fresh)
    pairs.enter("asr.answers.repeat", is_answer, same - fresh, 1 - fresh)
    _fit_memory(utterances, rows[~is_answer], fresh[~is_answer], seen, ledger)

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


def _fit_memory(
    utterances: Utterances, rows: Array, fresh: Array, seen: Observations, ledger: Ledger
) -> None:
    """Find whether a result comes back from before the last try. `fresh` is for the try before each row."""
    if len(rows) and not utterances.retry[rows].any():
        # Separate recordings have no order, so what one shares with the last it shares with all.
        if "asr.repeat_memory" not in ledger.earlier and ledger.task.asr.repeat_memory == 1:
            ledger.assume("asr.repeat_memory", REPEAT_MEMORY)
        return
    result, previous, chance = utterances.result, utterances.previous, np.zeros(len(utterances.result))
    chance[previous[rows]] = fresh
    rows = rows[previous[previous[rows]] != FIRST]
    rows = rows[
        (result[rows] != result[previous[rows]])
        & (result[previous[rows]] != result[previous[previous[rows]]])
    ]
    if len(rows) < _FEWEST:
        return
    last, before, repeat = previous[rows], previous[previous[rows]], ledger.current("asr.repeat")
    fits = []
    for odds in (0.0, repeat / max(1 - repeat, 1 - _MOST)):
        returns = ((chance[before] + odds) / (1 - chance[last] + odds)).clip(0.01, 0.99)
        fits.append(np.log(np.where(result[rows] == result[before], returns, 1 - returns)).sum())
    if abs(fits[1] - fits[0]) >= _DECISIVE:
        memory = REPEAT_MEMORY if fits[1] > fits[0] else 1
        worth = independent_worth(np.bincount(utterances.caller[rows]))
        ledger.note("asr.repeat_memory", memory, worth, seen.sources["asr"])
