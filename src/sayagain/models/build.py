"""From a task and its channels to the tables that kernels read."""

from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import date
from typing import TypeVar

import numpy as np
from pydantic import BaseModel

from sayagain import acts
from sayagain.acts import KEYPAD, METHODS, SPEECH, SPELL
from sayagain.inputs.fields import Clarity
from sayagain.kernels import Array, Record
from sayagain.language.meaning import BLANK
from sayagain.models.channel import Channel, flat_channel
from sayagain.models.priors import wanted_values
from sayagain.models.recognizer import Channels, Way, is_spoken, predict_channels, spoken_values
from sayagain.models.records import record_tables
from sayagain.models.relations import relation_tables
from sayagain.models.scores import boundaries, score_model, uses_scores
from sayagain.models.tables import (
    COUNTS,
    MOST_REMEMBERED,
    ChannelModel,
    FormModel,
    Model,
    PartModel,
    RewardModel,
    SlotModel,
    UserModel,
    Vocabulary,
)
from sayagain.models.vocabulary import steadiness, value_rows, vocabulary_row
from sayagain.sets import NONE, set_of
from sayagain.slots.open import OpenSlot
from sayagain.slots.slot import Slot
from sayagain.slots.valid import ValidValues
from sayagain.task.schema import Task

SomeRecord = TypeVar("SomeRecord", bound=Record)
_CHARACTERS_IN_A_WORD = 5
"""A digit or a letter that is said by itself takes about as long as a word of this many characters."""


class _Vocabularies:
    """Collects vocabularies, and stores each only once."""

    def __init__(self, task: Task) -> None:
        self.asr = task.asr
        self.rows: list[Vocabulary] = []
        self.values: list[Array] = []
        self.known: dict[tuple[int, bytes, bool, Clarity | None], int] = {}

    def add_answers(self) -> None:
        answers = self.asr.answers
        flipped, lost = np.array(
            [(each.flipped, each.lost) for each in (answers.said_yes, answers.said_no)]
        ).T
        error = flipped + lost
        channel = replace(flat_channel(2, 0.0, 0.0), error=error, lost=lost / np.maximum(error, 1e-12))
        values = value_rows(channel, np.full(2, 0.5), np.zeros(2), self.asr.caller_spread)
        scores = score_model(self.asr, answers.scores or self.asr.scores) if uses_scores(self.asr) else None
        repeat = self.asr.repeat if answers.repeat is None else answers.repeat
        self._append(values, vocabulary_row(values, scores, repeat=repeat, n_best=1, varies=True))

    def add(
        self,
        channel: Channel,
        method: int,
        prior: Array,
        seconds: Array,
        is_shared: bool,
        clarity: Clarity | None,
    ) -> int:
        """Return a vocabulary's number. `is_shared` is `Vocabulary.shared_by_parts`."""
        key = id(channel), prior.tobytes(), is_shared, clarity
        if key not in self.known:
            asr, spoken = self.asr, method != KEYPAD
            values = value_rows(channel, prior, seconds, asr.caller_spread if spoken else 0.0)
            scores = score_model(asr, asr.scores, channel.closeness) if spoken and uses_scores(asr) else None
            repeat = (asr.repeat, asr.spell.repeat, asr.keypad.repeat)[method]
            n_best, memory = asr.n_best if spoken else 1, MOST_REMEMBERED if is_shared else asr.repeat_memory
            row = vocabulary_row(values, scores, repeat=repeat, n_best=n_best, varies=spoken, memory=memory)
            row.shared_by_parts, self.known[key] = is_shared, len(self.rows)
            row.clarity_up_to[:] = np.cumsum(clarity[:-1]) if clarity else 0.0
            self._append(values, row)
        return self.known[key]

    def error_and_seconds(self, parts: list[PartModel], method: int) -> tuple[float, float]:
        """Give the chance of some error in the average whole value, and how long it takes to give."""
        rows = [self.values[part.vocabulary[method]] for part in parts]
        right = np.prod([1 - each["prior"] @ each["error"] for each in rows])
        return float(1 - right), sum(each["prior"] @ each["seconds"] for each in rows)

    def _append(self, values: Array, row: Vocabulary) -> None:
        row.first = sum(map(len, self.values))
        self.rows.append(row)
        self.values.append(values)


def build_model(task: Task, channels: Channels | None = None, today: date | None = None) -> Model:
    """Build a task's tables. The channels are predicted unless they are given."""
    channels, today = channels or predict_channels(task), today or date.today()
    vocabularies, slots, parts = _Vocabularies(task), [], list[PartModel]()
    vocabularies.add_answers()
    transitions, up_to = [np.zeros(0, np.int32)], [np.zeros(0)]
    for index, (name, slot) in enumerate(task.slots.items()):
        valid = wanted_values(task, name, today)
        own = [
            _part_model(task, name, position, prior, channels, vocabularies)
            for position, prior in enumerate(valid.priors)
        ]
        for part in own:
            part.slot = index
        if valid.transitions is not None:
            for part, table, chances in zip(own, valid.transitions, _transition_chances(valid), strict=True):
                part.states, part.first_transition = len(table), sum(map(len, transitions))
                transitions.append(table.ravel())
                up_to.append(chances.ravel())
        row = _slot_model(task, name, channels)
        row.first_part, row.end_part = len(parts), len(parts) + len(own)
        row.error, row.seconds = vocabularies.error_and_seconds(own, SPEECH)
        if row.acts & (acts.BY_SPELLING | acts.BY_KEYPAD):
            method = METHODS.index(slot.second_method or "speech")
            row.second_method_error, row.second_method_seconds = vocabularies.error_and_seconds(own, method)
        slots.append(row)
        parts += own
    return Model(
        _form(task),
        _copied(UserModel, task.user),
        _channel_model(task),
        _copied(RewardModel, task.reward),
        np.array(slots, SlotModel.dtype),
        np.array(parts, PartModel.dtype),
        np.array(vocabularies.rows, Vocabulary.dtype),
        np.concatenate(vocabularies.values, dtype=vocabularies.values[0].dtype),
        np.concatenate(transitions),
        np.concatenate(up_to),
        *record_tables(task),
        *relation_tables(task),
    )


def _part_model(
    task: Task, name: str, position: int, prior: Array, channels: Channels, vocabularies: _Vocabularies
) -> PartModel:
    slot = task.slots[name]
    values = slot.parts[position].values
    blank = values.index(BLANK) if len(slot.parts) > 1 and BLANK in values else NONE
    part = PartModel.new(blank=blank, states=1, first_transition=NONE)
    for method in range(len(METHODS)):
        if (channel := channels.get(Way(name, position, method))) is None:
            part.vocabulary[method] = part.vocabulary[SPEECH]
        else:
            is_shared = slot.parts_sound_alike and len(slot.parts) > 1 and method == SPEECH
            seconds = _seconds(task, slot, position, method, channel)
            clarity = slot.clarity if is_spoken(slot, method) else task.asr.spell.clarity
            if slot.is_open and method == SPELL:  # real spellings are no clearer than speech
                clarity = clarity or slot.clarity
            clarity = clarity if len(slot.parts) == 1 and method != KEYPAD else None
            part.vocabulary[method] = vocabularies.add(channel, method, prior, seconds, is_shared, clarity)
    return part


def _transition_chances(valid: ValidValues) -> list[Array]:
    """Give each state's running total of the chances of its values, given that the whole value is valid."""
    tables, onward = [], np.ones(1)
    for prior, table in zip(valid.priors[::-1], (valid.transitions or [])[::-1], strict=True):
        totals = np.cumsum(np.where(table == NONE, 0.0, prior * onward[table]), axis=1)
        onward = totals[:, -1]
        tables.append(totals / np.maximum(onward, 1e-300)[:, None])
    return tables[::-1]


def _seconds(task: Task, slot: Slot, position: int, method: int, channel: Channel) -> Array:
    """Give how long each value takes to say, spell or key in."""
    part = slot.parts[position]
    if method != SPEECH:
        pace = task.asr.spell.seconds if method == SPELL else task.asr.keypad.seconds
        return np.array([len(text) for text in part.values] + [0] * task.allows_any(slot)) * pace
    texts = [value.value for value in spoken_values(task, slot, part)] + [BLANK] * (BLANK in part.values)
    letters = np.array([len(text) for text in texts])
    in_words = slot.is_closed_list or (slot.is_open and not slot.is_character_string)
    in_words = in_words or any(text.isalpha() and len(text) > 1 for text in texts)
    length = 1 if in_words else _CHARACTERS_IN_A_WORD
    is_spelled_out = np.bincount(channel.sound, minlength=len(texts))[channel.sound] > 1  # a homophone
    return letters * (length + _CHARACTERS_IN_A_WORD * is_spelled_out) * task.nlg.seconds_per_character


def _slot_model(task: Task, name: str, channels: Channels) -> SlotModel:
    slot = task.slots[name]
    unsuited = set_of([acts.ASK_PIECE if len(slot.parts) == 1 else acts.CHOOSE])
    unsuited |= acts.acts_where(lambda act: Way(name, 0, METHODS.index(act.method)) not in channels)
    if not task.offers_second_method(slot):
        unsuited |= acts.BY_SPELLING | acts.BY_KEYPAD
    if not task.allows_any(slot) or _needs_value(slot):
        unsuited |= set_of([acts.RELAX])
    if slot.optional:
        unsuited |= acts.ASKING_FOR_SLOT
    lists = [other for other, each in task.slots.items() if each.is_closed_list and not each.optional]
    never_heard = slot.never_heard if isinstance(slot, OpenSlot) and not slot.optional else 0.0
    return SlotModel.new(
        acts=acts.acts_where(lambda act: act.name in task.acts) & ~unsuited,
        siblings=_slot_set(
            task, [other for other in task.slots if other != name and _share_values(task, name, other)]
        ),
        depends_on=_slot_set(task, slot.when),
        differs_from=_slot_set(
            task, [other for group in task.distinct if name in group for other in group if other != name]
        ),
        is_open=slot.is_open,
        any_value=len(slot.values) if task.allows_any(slot) else NONE,
        unlisted=1 - (1 - task.user.unlisted) ** (1 / len(lists)) if name in lists else never_heard,
        wrong_reward=task.reward.wrong if slot.wrong_cost is None else -slot.wrong_cost,
        second_method_error=1.0,
    )


def _needs_value(slot: Slot) -> bool:
    return slot.must_confirm and slot.allow_any is None


def _share_values(task: Task, name: str, other: str) -> bool:
    """Tell whether a value of one slot could as well be the other's."""
    first, second = task.slots[name], task.slots[other]
    return task.allows_any(first) == task.allows_any(second) and first.shares_values_with(second)


def _slot_set(task: Task, names: Collection[str]) -> int:
    return set_of(index for index, name in enumerate(task.slots) if name in names)


def _form(task: Task) -> FormModel:
    def slots_where(holds: Callable[[Slot], object]) -> int:
        return _slot_set(task, [name for name, slot in task.slots.items() if holds(slot)])

    return FormModel.new(
        required=slots_where(lambda slot: not slot.optional),
        conditional=slots_where(lambda slot: slot.when),
        skippable=slots_where(lambda slot: slot.skippable),
        distinct=_slot_set(task, [name for group in task.distinct for name in group]),
        in_order=task.order == "fixed",
        must_confirm=slots_where(lambda slot: slot.must_confirm),
        needs_value=slots_where(_needs_value),
        asked_alone=slots_where(lambda slot: slot.is_yes_or_no),
        acts=acts.acts_where(lambda act: act.name in task.acts),
        max_turns=task.turn_limit,
        max_misses=task.max_misses,
        max_setbacks=task.setback_limit,
        is_search=task.database is not None,
        results=task.database.results if task.database else 0,
        no_match=task.database.no_match if task.database else 0.0,
    )


def _channel_model(task: Task) -> ChannelModel:
    model = _copied(ChannelModel, task.asr, task.nlu, task.nlg)
    model.steadiness = steadiness(task.asr.error_rate, task.asr.caller_spread)
    model.prompt_grammar = task.asr.grammar == "prompt"
    model.low_below, model.high_from = boundaries(task.asr)
    model.nlu_confidence = task.nlu.confidence
    return model


def _copied(kind: type[SomeRecord], *sections: BaseModel) -> SomeRecord:
    """Make a record from the settings of the same names. A table by count repeats its last entry."""
    settings = {
        key: value for section in sections for key, value in section if key in (kind.dtype.names or ())
    }
    return kind.new(
        **{
            key: np.pad(value, (0, COUNTS - len(value)), mode="edge") if isinstance(value, tuple) else value
            for key, value in settings.items()
        }
    )
