"""What scores mean. Only their ranks are used, so any scale will do, and ties stay in one bin."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression

from sayagain.fitting.ledger import Bootstrap, Ledger
from sayagain.fitting.observations import Observations, Utterances
from sayagain.kernels import Array
from sayagain.models.scores import auc
from sayagain.models.tables import BINS
from sayagain.task.schema import Scores

_FEWEST = 5
"""Scores are judged only with this many right results, and as many wrong ones."""
_FEWEST_ALIKE = 20
"""Scores are taken to be constant only if at least this many are all the same."""
_PRIOR = 1.0
"""In utterances: what it is worth to assume that right and wrong results score alike."""
_BORROWED = 5.0
"""In utterances: what the values' scores are worth as a guide to those of yes and no."""
_CLEARLY = 2.5
"""By how many standard errors the AUC must differ from a half for scores to be used."""
_FLAT = Scores(edges=(), right=(1.0,), wrong=(1.0,))


@dataclass(frozen=True)
class _Scored:
    score: Array
    wrong: Array
    caller: Array

    @property
    def is_constant(self) -> bool:
        return len(self.score) >= _FEWEST_ALIKE and np.ptp(self.score) == 0

    @property
    def rarer(self) -> int:
        return int(min(self.wrong.sum(), (~self.wrong).sum()))


def fit_scores(seen: Observations, utterances: Utterances, wrong: Array, ledger: Ledger) -> str:
    """Fit what the scores of values and of answers mean, and return a sentence on what was found."""
    values, answers = (
        _Scored(utterances.score[rows], wrong[rows], utterances.caller[rows])
        for kind in (~utterances.is_answer, utterances.is_answer)
        for rows in [kind & ~np.isnan(utterances.score)]
    )
    found = _fit_section("asr", values, None, seen, ledger)
    for_answers = _fit_section("asr.answers", answers, found, seen, ledger)
    if found is None and for_answers is None:
        count = len(values.score) + len(answers.score)
        return (
            "There are too few scored errors to tell what scores mean."
            if count
            else "The logs hold no scores."
        )
    # An earlier fit's scores for the other section still count.
    useful = {
        name: scores
        for name in ("asr.scores", "asr.answers.scores")
        if (scores := ledger.current(name)) is not None and scores.edges
    }
    if found is None and not useful:
        return "The scores of yes and no carry no information, so they are ignored."
    sources = seen.sources["asr"] | seen.sources["asr.answers"]
    if useful and not useful.keys() & ledger.measurements.keys():  # only the task file vouches for scores
        ledger.assume("asr.confidence", True)
    else:
        ledger.note("asr.confidence", bool(useful), len(values.score) + len(answers.score), sources)
    if not useful:
        cause = (
            f"every one is {values.score[0]:g}"
            if values.is_constant
            else "wrong results score like right ones"
        )
        return f"Scores carry no information ({cause}), so they are ignored."
    shown = next(iter(useful.values()))
    area = auc(np.array(shown.right), np.array(shown.wrong))
    return f"Scores are used: a right result outscores a wrong one {area:.0%} of the time (AUC {area:.2f})."


def _fit_section(
    section: str, scored: _Scored, guide: Scores | None, seen: Observations, ledger: Ledger
) -> Scores | None:
    name, sources = f"{section}.scores", seen.sources[section]
    earlier = ledger.current(name) if f"{name}.right" in ledger.earlier else None
    if not len(scored.score):
        return None
    if earlier is not None:
        guide = earlier
    elif scored.is_constant or (
        scored.rarer >= _FEWEST and not _is_informative(scored) and not (guide and guide.edges)
    ):
        ledger.note(name, _FLAT, len(scored.score), sources)
        return _FLAT
    elif not (guide and guide.edges):
        guide = None
        if scored.rarer < _FEWEST:
            return None

    edges = np.array(guide.edges) if guide else _edges(scored)
    in_bin = np.searchsorted(edges, scored.score, side="right") == np.arange(len(edges) + 1)[:, None]
    pooled = (in_bin.sum(axis=1) + 1) / (in_bin.sum() + len(in_bin))
    right, wrong = (
        ledger.shares(
            scored.caller[rows],
            in_bin[:, rows],
            np.array(getattr(guide, kind)) if guide else pooled,
            _BORROWED if guide else _PRIOR,
        )
        for kind, rows in (("right", ~scored.wrong), ("wrong", scored.wrong))
    )
    rising = auc(right.draws[0], wrong.draws[0]) >= 0.5
    smooth = np.array(
        [
            _monotonic(*pair, scored.wrong.mean(), rising)
            for pair in zip(right.draws, wrong.draws, strict=True)
        ]
    )
    ledger.note(name, _FLAT, len(scored.score), sources)
    ledger.enter(f"{name}.right", Bootstrap(smooth[:, 0], right.worth), sources)
    ledger.enter(f"{name}.wrong", Bootstrap(smooth[:, 1], wrong.worth), sources)
    shares = {kind: ledger.settings[f"{name}.{kind}"] for kind in ("right", "wrong")}
    scores = ledger.settings[name] = Scores(edges=tuple(edges.tolist()), **shares)
    return scores


def _is_informative(scored: _Scored) -> bool:
    """Tell whether right and wrong results score differently, by Mann and Whitney's test."""
    _, rank = np.unique(scored.score, return_inverse=True)
    right, wrong = (np.bincount(rank, kind) for kind in (~scored.wrong, scored.wrong))
    untied = 1 - (((right + wrong) / len(rank)) ** 3).sum()
    error = np.sqrt(untied * (1 / right.sum() + 1 / wrong.sum()) / 12)
    return abs(auc(right / right.sum(), wrong / wrong.sum()) - 0.5) > max(_CLEARLY * error, 0.02)


def _edges(scored: _Scored) -> Array:
    """Cut scores into quantiles in which wrong results, however rare, weigh as much as right ones."""
    bins = min(int(np.sqrt(scored.rarer)) + 2, BINS)
    scores, rank = np.unique(scored.score, return_inverse=True)
    weights = np.where(scored.wrong, 0.5 / scored.wrong.sum(), 0.5 / (~scored.wrong).sum())
    mass = np.bincount(rank, weights)
    # Where scores pile up on one number, that number gets a bin and the rest share the others.
    mass = np.minimum(mass, (1 - mass.max()) / (bins - 1))
    middle = (np.cumsum(mass) - mass / 2) / mass.sum()
    return scores[1:][np.diff(np.floor(middle * bins)) > 0]


def _monotonic(right: Array, wrong: Array, error: float, rising: bool) -> tuple[Array, Array]:
    """Pool neighboring bins until a better score never makes an error likelier."""
    error = min(max(error, 0.02), 0.98)
    mass = (1 - error) * right + error * wrong
    errors = isotonic_regression(error * wrong / mass, weights=mass, increasing=not rising).x
    return mass * (1 - errors) / (1 - error), mass * errors / error
