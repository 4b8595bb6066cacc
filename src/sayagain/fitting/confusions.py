"""Error rates and confusions. Sound predicts them, and the logs' counts then update the prediction.

How far the counts are trusted is chosen by how well they predict callers who were held out.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from sayagain.acts import SPEECH
from sayagain.fitting.ledger import Bootstrap, Ledger
from sayagain.fitting.naming import Naming
from sayagain.fitting.observations import NOTHING, Observations, Utterances
from sayagain.inputs.listed import Value
from sayagain.kernels import Array
from sayagain.models.channel import TYPICAL_NAMES, Channel, speech_channel, with_measurements
from sayagain.models.levels import Level, shifted
from sayagain.models.recognizer import Way, predict_channels
from sayagain.sets import NONE
from sayagain.slots.slot import Measured
from sayagain.task.schema import Task
from sayagain.task.settings import with_settings

_FOLDS = 5
_PRIORS = (1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0, 512.0)
"""In utterances: the weights that are tried for the prediction from sound."""
_RECOGNIZER_PRIOR, _SLOT_PRIOR = 2.0, 10.0
"""In utterances: what the assumed recognizer is worth, and for a slot, what the fitted one is."""
_LEAST = 1e-4
"""The least chance of any result, which keeps its logarithm finite."""


class Chances(NamedTuple):
    """What a model expects of some results."""

    error: Array
    lost: Array
    """The chance that an error brings no value at all."""
    share: Array
    """The chance that a substitution brings the value that was heard."""
    in_top_three: Array

    def of(self, wrong: Array, lost: Array) -> Array:
        if_wrong = np.where(lost, self.lost, (1 - self.lost) * self.share)
        return np.where(wrong, self.error * if_wrong, 1 - self.error)


@dataclass(frozen=True)
class Predictions:
    """What happened to each utterance, and what was predicted for it."""

    wrong: Array
    """Whether it was lost or substituted. A homophone is right."""
    before: Chances
    held_out: Chances
    """What the fit predicts with the counts of this utterance's caller left out."""


class _List:
    """The results of a slot's values, or of one kind of part."""

    def __init__(
        self, slot: str, values: tuple[Value, ...], utterances: Utterances, kinds: list[int]
    ) -> None:
        self.slot, self.values, self.kinds = slot, values, np.array(kinds)
        self.results = [utterances.results[kind] for kind in kinds]
        numbers = {value.value: number for number, value in enumerate(values)}
        self.said = np.array([numbers[result.said] for result in self.results])
        self.heard = np.array([numbers.get(result.heard, NONE) for result in self.results])
        self.rows = np.flatnonzero(np.isin(utterances.result, kinds))
        self.kind = np.searchsorted(kinds, utterances.result[self.rows])
        """For each of `rows`, a position in `results`."""

    def wrong(self, channel: Channel) -> Array:
        return (self.heard == NONE) | (channel.sound[self.heard] != channel.sound[self.said])

    def chances(self, channel: Channel) -> Array:
        """Return what the channel expects of each result, as [field of Chances, result]."""
        shares = channel.share[self.said]
        match = channel.heard_as[self.said] == channel.sound[self.heard][:, None]
        even = (1 - shares.sum(axis=1)).clip(min=0) / max(len(self.values) - 1, 1)
        error, lost = (each[self.said].clip(_LEAST, 1 - _LEAST) for each in (channel.error, channel.lost))
        share = ((shares * match).sum(axis=1) + even).clip(min=_LEAST / len(self.values))
        return np.array([error, lost, share, match[:, :3].any(axis=1)])


def fit_confusions(naming: Naming, seen: Observations, utterances: Utterances, ledger: Ledger) -> Predictions:
    """Fit the error rates and each slot's confusions, and return what they predict of the logs."""
    task, count = naming.task, len(utterances.result)
    found = list(_lists(naming, utterances))
    lists = [each for each, _ in found]
    given, plain = predict_channels(task), _by_sound_alone(task)
    by_sound = predict_channels(plain)
    channels = {each: by_sound[way] for each, way in found}
    wrong, error = np.zeros(count, bool), np.zeros(count)
    before, held_out = np.zeros((2, len(Chances._fields), count))
    for each, way in found:
        wrong[each.rows] = each.wrong(given[way])[each.kind]
        error[each.rows] = channels[each].error[each.said[each.kind]]
        before[:, each.rows] = each.chances(given[way])[:, each.kind]
    levels = _Levels(ledger, seen, utterances, wrong, error)
    first_tries = np.flatnonzero(~utterances.retry & ~utterances.is_answer)
    if len(first_tries):
        typical = speech_channel([Value(value=name) for name in TYPICAL_NAMES], "en-us", plain.asr)
        overall = levels.fit("asr", first_tries, Level(typical.error), None)
    for name in dict.fromkeys(each.slot for each in lists):
        own = [each for each in lists if each.slot == name]
        rows = np.concatenate([each.rows for each in own])
        slot = task.slots[name]
        listed = ledger.current(f"slots.{name}.values") if slot.is_closed_list else ()
        whole = _whole_list(listed, [channels[each] for each in own])
        _, lost = levels.fit(f"slots.{name}", rows[~utterances.retry[rows]], whole, overall)
        priors = [_at_fitted_rates(each, channels[each], ledger, lost[0]) for each in own]
        measured = _fit_counts(own, priors, utterances, slot.measured, held_out)
        if not slot.is_open:  # an open slot's confusions are only among stand-ins
            ledger.note(f"slots.{name}.measured", measured, len(rows), seen.sources[f"slots.{name}"])
    return Predictions(wrong, Chances(*before), Chances(*held_out))


def _lists(naming: Naming, utterances: Utterances) -> Iterator[tuple[_List, Way]]:
    for name, parts in naming.spoken.items():
        part_of = {value.value: part for part in reversed(range(len(parts))) for value in parts[part]}
        kinds = defaultdict(list)
        for kind, result in enumerate(utterances.results):
            if name in result.slots:
                kinds[part_of[result.said]].append(kind)
        for part, own in kinds.items():
            yield _List(name, parts[part], utterances, own), Way(name, part, SPEECH)


def _by_sound_alone(task: Task) -> Task:
    unset = {f"slots.{name}.{key}": None for name in task.slots for key in ("error_rate", "lost", "measured")}
    return with_settings(task, unset | {"asr.error_rate": 0.15, "asr.levels": None})


def _whole_list(values: tuple[Value, ...], channels: list[Channel]) -> Level:
    errors = np.concatenate([channel.error for channel in channels])
    weights = np.ones(len(errors))
    weights[: len(values)] = [value.weight for value in values]
    weights[len(values) :] = weights[: len(values)].mean() if values else 1
    return Level(errors, weights)


def _at_fitted_rates(each: _List, channel: Channel, ledger: Ledger, lost: float) -> Channel:
    """Return the prediction under the slot's new `error_rate` and `lost`."""
    level = _whole_list(ledger.current(f"slots.{each.slot}.values"), [channel])
    return shifted(
        replace(channel, lost=np.where(channel.sound.any(), lost, np.ones(len(channel.lost)))),
        float(level.shift_for(ledger.current(f"slots.{each.slot}.error_rate"))),
    )


@dataclass(frozen=True)
class _Levels:
    ledger: Ledger
    seen: Observations
    utterances: Utterances
    wrong: Array
    by_sound: Array

    def fit(
        self, section: str, rows: Array, whole: Level, overall: tuple[Array, Array] | None
    ) -> tuple[Array, Array]:
        """Enter `error_rate` and `lost`. Returns draws of the shift in log odds of error, and of `lost`.

        The rate is the whole list's, though the values in the logs may be its easier or harder ones.
        """
        ledger, logged, sources = self.ledger, Level(self.by_sound[rows]), self.seen.sources[section]
        callers, wrong, lost = self.utterances.caller[rows], self.wrong[rows], self.utterances.is_lost[rows]
        shift, losses = overall or (None, None)
        if (stated := ledger.current(f"{section}.error_rate")) is not None:
            shift = whole.shift_for(stated)
        worth = _SLOT_PRIOR if overall else _RECOGNIZER_PRIOR
        rate = ledger.rate(callers, wrong, np.ones(len(rows)), logged.rate_at(shift), worth)
        for_whole = Bootstrap(whole.rate_at(logged.shift_for(rate.draws)), rate.worth)
        rates = ledger.enter(f"{section}.error_rate", for_whole, sources)
        share = ledger.rate(callers, lost, wrong, ledger.current(f"{section}.lost", losses), worth)
        return whole.shift_for(rates), ledger.enter(f"{section}.lost", share, sources)


def _fit_counts(
    lists: list[_List],
    priors: list[Channel],
    utterances: Utterances,
    earlier: Measured | None,
    held_out: Array,
) -> Measured:
    """Count a slot's confusions and choose their priors' weights. Fills its columns of `held_out`."""
    callers = np.unique(utterances.caller[np.concatenate([each.rows for each in lists])])
    folds, counts = [], []
    for each in lists:
        turn = np.searchsorted(callers, utterances.caller[each.rows]) if len(callers) > 1 else each.rows
        folds.append(turn % _FOLDS)
        cells = folds[-1] * len(each.results) + each.kind
        first_tries = np.bincount(cells, ~utterances.retry[each.rows], _FOLDS * len(each.results))
        counts.append(first_tries.reshape(_FOLDS, -1))
    training = [
        _measured(lists, [each.sum(axis=0) - each[fold] for each in counts], earlier)
        for fold in range(_FOLDS)
    ]

    def predicted(error_prior: float, confusion_prior: float) -> Iterator[Array]:
        """Yield each list's held-out chances, as [field of Chances, fold, result]."""
        worth = {"error_prior": error_prior, "confusion_prior": confusion_prior}
        for each, prior in zip(lists, priors, strict=True):
            channels = (
                with_measurements(prior, each.values, fold.model_copy(update=worth)) for fold in training
            )
            yield np.stack([each.chances(channel) for channel in channels], axis=1)

    # A mild pull towards the values so far decides where the logs cannot.
    start = earlier or Measured()
    fits = -0.5 * np.log(np.array(_PRIORS)[:, None] / [start.error_prior, start.confusion_prior]) ** 2
    for position, worth in enumerate(_PRIORS):
        for each, prior, count, table in zip(lists, priors, counts, predicted(worth, worth), strict=True):
            wrong, lost, chances = each.wrong(prior), each.heard == NONE, Chances(*table)
            fits[position, 0] += (count * np.log(chances._replace(share=np.ones(1)).of(wrong, lost))).sum()
            fits[position, 1] += (count * np.log(chances.share) * (wrong & ~lost)).sum()
    error_prior, confusion_prior = (_PRIORS[best] for best in fits.argmax(axis=0))
    for each, fold, table in zip(lists, folds, predicted(error_prior, confusion_prior), strict=True):
        held_out[:, each.rows] = table[:, fold, each.kind]
    heard = _measured(lists, [each.sum(axis=0) for each in counts], earlier).heard
    return Measured(heard=heard, error_prior=error_prior, confusion_prior=confusion_prior)


def _measured(lists: list[_List], counts: list[Array], earlier: Measured | None) -> Measured:
    heard = defaultdict(Counter, {said: Counter(row) for said, row in (earlier or Measured()).heard.items()})
    for each, own in zip(lists, counts, strict=True):
        for result, number, count in zip(each.results, each.heard.tolist(), own.tolist(), strict=True):
            if count:
                heard[result.said][NOTHING if number == NONE else result.heard] += count
    return Measured.model_construct(heard={said: dict(row.most_common()) for said, row in heard.items()})
