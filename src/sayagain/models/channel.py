"""What a recognizer does with one list of values (Pietquin and Dutoit, section VI).

Sound says which values are hard and what they are taken for. It cannot say how good a recognizer is,
so the odds of error are scaled until a typical list of 50 names has `asr.error_rate`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from sayagain.inputs.listed import Value
from sayagain.models.numerics import bisect
from sayagain.models.scores import TYPICAL_CLOSENESS
from sayagain.models.tables import NEIGHBORS
from sayagain.phonetics.costs import Weights
from sayagain.phonetics.lexicon import Lexicon, build_lexicon
from sayagain.phonetics.neighbors import KEPT, find_neighbors
from sayagain.phonetics.perplexity import acoustic_perplexity
from sayagain.phonetics.search import rank_in_group
from sayagain.phonetics.spelling import letters, spellings
from sayagain.sets import NONE
from sayagain.slots.slot import Measured
from sayagain.task.schema import Asr, EntryErrors

THINNING = 0.28
"""The nearest values draw a share of the substitutions that falls as this power of the list's size."""

_ATTRACTION_PRIOR = 3.0
"""The prior that a value draws as many substitutions as its sound predicts is worth this many of them."""
_SHORT_LIST = 5000
"""In a longer list, measurements change the confusions only of the values that were measured."""

TYPICAL_NAMES = """
    Adams Allen Anderson Baker Bell Bennett Brooks Brown Campbell Carter Clark Collins Cook Cooper Davis
    Edwards Evans Fisher Foster Garcia Gray Green Hall Harris Hill Hughes Jackson Johnson Jones Kelly King
    Lewis Martin Miller Mitchell Moore Morgan Murphy Nelson Parker Patel Roberts Rogers Scott Smith Taylor
    Turner Walker Wilson Young
""".split()


@dataclass(frozen=True)
class Channel:
    """What the recognizer does with one list of V values, on a first try, averaged over callers."""

    error: np.ndarray
    """[V] The chance that the value is lost, or substituted by a value that sounds different."""
    lost: np.ndarray
    """[V] The share of those errors that are losses. It is 1 where nothing can be substituted."""
    heard_as: np.ndarray
    """[V, NEIGHBORS] The likeliest substitutes first; -1 pads. Never the value itself or a homophone."""
    share: np.ndarray
    """[V, NEIGHBORS] Each one's share of the substitutions. What is left of 1 is spread evenly over all
    values that sound different."""
    sound: np.ndarray
    """[V] The heaviest value that sounds the same. `heard_as` holds only these."""
    closeness: float
    """From 0 to 1: how crowded the list is. The typical list has 0.5."""


class _Prediction(NamedTuple):
    """What a channel predicts, with a row for each sound."""

    odds: np.ndarray
    """Of error, up to a factor."""
    pull: np.ndarray
    """How strongly each neighbor draws the substitutions."""
    background: np.ndarray
    """The same for each sound that is not a neighbor."""


def speech_channel(
    values: Sequence[Value],
    language: str,
    asr: Asr,
    *,
    error_rate: float | None = None,
    lost: float | None = None,
    measured: Measured | None = None,
) -> Channel:
    """Predict how a list is heard when spoken, and update that by what was `measured`."""
    lexicon = build_lexicon(values, language)
    channel = predict_channel(lexicon, asr, error_rate=error_rate, lost=lost)
    return channel if measured is None else with_measurements(channel, values, measured)


def predict_channel(
    lexicon: Lexicon, asr: Asr, *, error_rate: float | None = None, lost: float | None = None
) -> Channel:
    """Predict a list's channel from its sounds. `error_rate`, if given, pins its mean error by weight."""
    predict = _PREDICTORS[asr.channel]
    prediction, typical, sound_of = predict(lexicon), _typical_lexicon(lexicon.weights), lexicon.sound_of
    if error_rate is None:
        error = _scaled(prediction.odds, predict(typical).odds, typical.sound_prior, asr.error_rate)
    else:
        error = _scaled(prediction.odds, prediction.odds, lexicon.sound_prior, error_rate)
    heard_as, share = _likeliest(lexicon.neighbors.nearest, prediction.pull, prediction.background)
    has_substitute = (prediction.pull.any(axis=1) | (prediction.background > 0)) & (len(lexicon.leader) > 1)
    crowding, usual = (each.sound_prior @ _phonetic(each).odds for each in (lexicon, typical))
    return Channel(
        error=error[sound_of],
        lost=np.where(has_substitute, asr.lost if lost is None else lost, 1.0)[sound_of],
        heard_as=np.where(heard_as == NONE, NONE, lexicon.leader[heard_as]).astype(np.int32)[sound_of],
        share=share[sound_of],
        sound=lexicon.leader[sound_of].astype(np.int32),
        closeness=TYPICAL_CLOSENESS if asr.channel == "flat" else float(crowding / (crowding + usual)),
    )


def spelling_channel(values: Sequence[Value], errors: EntryErrors) -> Channel:
    """Predict how a list is heard when spelled out. Any wrong letter spoils the value."""
    texts = [value.value for value in values]
    neighbors = find_neighbors(spellings(texts))
    lengths = np.array([max(len(letters(text)), 1) for text in texts])
    heard_as, share = _likeliest(neighbors.nearest, neighbors.likeness, neighbors.background)
    return Channel(
        error=1 - (1 - errors.error_rate) ** lengths,
        lost=_losses(len(texts), errors.lost),
        heard_as=heard_as,
        share=share,
        sound=np.arange(len(texts), dtype=np.int32),
        closeness=TYPICAL_CLOSENESS,
    )


def flat_channel(size: int, error_rate: float, lost: float) -> Channel:
    """Make a channel in which every value is as hard as any other, and as likely a substitute."""
    return Channel(
        error=np.full(size, float(error_rate)),
        lost=_losses(size, lost),
        heard_as=np.full((size, NEIGHBORS), NONE, np.int32),
        share=np.zeros((size, NEIGHBORS)),
        sound=np.arange(size, dtype=np.int32),
        closeness=TYPICAL_CLOSENESS,
    )


def error_odds(likeness: np.ndarray, weights: Weights) -> np.ndarray:
    """Return the odds of error, up to a factor, from a value's summed likeness to its neighbors."""
    return (likeness + weights.noise) ** weights.growth


def _phonetic(lexicon: Lexicon) -> _Prediction:
    """Predict by likeness (eq. 24). Weights play no part, since a general recognizer does not know them.

    Only the nearest values add to the odds of error, which on real output grow slowly with a list's size.
    """
    neighbors, weights = lexicon.neighbors, lexicon.weights
    near, others = neighbors.likeness.sum(axis=1, dtype=float), max(len(neighbors.nearest) - 1, 1)
    by_sound = (1 - weights.stray) * min(KEPT / others, 1) ** THINNING
    even = np.full(len(near), (1 - by_sound) / others)
    pull = by_sound * neighbors.likeness / np.where(near > 0, near, 1)[:, None] + even[:, None]
    return _Prediction(error_odds(near, weights), np.where(neighbors.nearest == NONE, 0, pull), even)


def _clusters(lexicon: Lexicon) -> _Prediction:
    """Predict by clusters (eq. 15 and 16). A word counts in its own cluster, and if alone is only lost."""
    members = lexicon.in_cluster.astype(float)
    return _Prediction(1 + members.sum(axis=1), members, np.zeros(len(members)))


def _perplexity(lexicon: Lexicon) -> _Prediction:
    """Predict one rate for the list (eq. 23), with the weights as the language model (eq. 11)."""
    neighbors, prior = lexicon.neighbors, lexicon.sound_prior
    odds = np.full(
        len(prior), error_odds(np.array(min(acoustic_perplexity(lexicon) - 1, KEPT)), lexicon.weights)
    )
    return _Prediction(odds, neighbors.likeness * prior[neighbors.nearest], neighbors.background / len(prior))


def _flat(lexicon: Lexicon) -> _Prediction:
    size = len(lexicon.leader)
    return _Prediction(np.ones(size), np.zeros((size, KEPT)), np.ones(size))


_PREDICTORS = {"phonetic": _phonetic, "clusters": _clusters, "perplexity": _perplexity, "flat": _flat}


@cache
def _typical_lexicon(weights: Weights) -> Lexicon:
    return build_lexicon([Value(value=name) for name in TYPICAL_NAMES], "en-us", weights=weights)


def _scaled(odds: np.ndarray, reference: np.ndarray, prior: np.ndarray, rate: float) -> np.ndarray:
    """Turn `odds` into error rates, by the factor that gives the `reference` odds a mean of `rate`."""
    if rate in (0, 1):
        return np.full(len(odds), float(rate))
    log_factor = bisect(lambda each: prior @ (reference / (reference + np.exp(-each))), rate, -60.0, 60.0)
    return odds / (odds + np.exp(-log_factor))


def _losses(size: int, lost: float) -> np.ndarray:
    return np.full(size, float(lost) if size > 1 else 1.0)


def _likeliest(index: np.ndarray, pull: np.ndarray, background: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pick the strongest neighbors, with shares that are right once the even spread is added."""
    others = len(index) - 1
    total = pull.sum(axis=1, dtype=float) + background * (others - (index != NONE).sum(axis=1))
    order = np.argsort(-pull, axis=1, kind="stable")[:, :NEIGHBORS]
    due = np.take_along_axis(pull, order, axis=1) / np.where(total > 0, total, 1)[:, None]
    unnamed = others - (due > 0).sum(axis=1)
    spread = np.where(unnamed > 0, (1 - due.sum(axis=1)) / np.maximum(unnamed, 1), 0)
    share = np.maximum(due - np.maximum(spread, 0)[:, None], 0)
    share /= np.maximum(share.sum(axis=1, keepdims=True), 1)
    return np.where(due > 0, np.take_along_axis(index, order, axis=1), NONE), share


def with_measurements(channel: Channel, values: Sequence[Value], measured: Measured) -> Channel:
    """Update a channel by counts, taking it for a prior worth a few utterances.

    A homophone that was heard counts as right.
    """
    size = len(values)
    sound_of = dict(zip((each.value for each in values), channel.sound.tolist(), strict=True))
    # A value that has since left the list cannot be returned, so hearing it counts as a loss.
    results = [
        (sound_of[said], sound_of.get(heard, NONE), count)
        for said, row in measured.heard.items()
        if said in sound_of
        for heard, count in row.items()
    ]
    if not results:
        return channel
    said, heard, count = map(np.array, zip(*results, strict=True))
    tries, errors, losses = (
        np.bincount(said, count * kind, size) for kind in (1, heard != said, heard == NONE)
    )
    worth, swapped = measured.error_prior, (heard != said) & (heard != NONE)
    error = (worth * channel.error + errors) / (worth + tries)
    lost = (worth * channel.lost + losses) / (worth + errors)
    heard_as, share = _confusions(
        channel, said[swapped], heard[swapped], count[swapped], measured.confusion_prior
    )
    same = channel.sound
    return Channel(error[same], lost[same], heard_as[same], share[same], same, channel.closeness)


def _confusions(
    channel: Channel, said: np.ndarray, heard: np.ndarray, count: np.ndarray, worth: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return `heard_as` and `share`, updated by counts of substitutions.

    Real recognizers favor some values whatever was said, so the prediction first learns those.
    """
    heard_as, share, size = channel.heard_as.copy(), channel.share.copy(), len(channel.sound)
    if not len(said):
        return heard_as, share
    substituted, drawn = np.bincount(said, count, size), np.bincount(heard, count, size)
    rows = np.arange(size) if size <= _SHORT_LIST else np.unique(said)
    near, listed = heard_as[rows], heard_as[rows] != NONE
    even = np.maximum(1 - share[rows].sum(axis=1), 0) / (size - 1)
    expected = np.bincount(near[listed], (substituted[rows, None] * share[rows])[listed], size)
    attraction = (_ATTRACTION_PRIOR + drawn) / (_ATTRACTION_PRIOR + expected + substituted[rows] @ even)
    by_sound = share[rows] * attraction[near] * listed
    scale = worth / np.maximum(by_sound.sum(axis=1) + even * (attraction.sum() - attraction[rows]), 1e-12)

    # The candidates for each row: its neighbors, the values most favored, and those that were heard.
    favored = np.argsort(-attraction, kind="stable")[:NEIGHBORS]
    favored = favored[attraction[favored] > 1]
    row = np.concatenate(
        [np.nonzero(listed)[0], np.searchsorted(rows, said), np.arange(len(rows)).repeat(len(favored))]
    )
    value = np.concatenate([near[listed], heard, np.tile(favored, len(rows))])
    weight = np.concatenate([(scale[:, None] * by_sound)[listed], count])
    pairs, pair_of = np.unique(row.astype(np.int64) * size + value, return_inverse=True)
    row, value = np.divmod(pairs, size)
    due = np.bincount(pair_of[: len(weight)], weight, len(pairs)) + (scale * even)[row] * attraction[value]
    due = due * (value != rows[row]) / (worth + substituted[rows[row]])

    order = np.lexsort((-due, row))
    rank = rank_in_group(row)
    kept, rank = order[rank < NEIGHBORS], rank[rank < NEIGHBORS]
    index, pull = np.full(near.shape, NONE), np.zeros(near.shape)
    index[row[kept], rank], pull[row[kept], rank] = value[kept], due[kept]
    unnamed = size - 1 - (pull > 0).sum(axis=1)
    spread = np.where(unnamed > 0, np.maximum(1 - pull.sum(axis=1), 0) / np.maximum(unnamed, 1), 0)
    heard_as[rows], share[rows] = np.where(pull > 0, index, NONE), np.maximum(pull - spread[:, None], 0)
    return heard_as, share / np.maximum(share.sum(axis=1, keepdims=True), 1)
