"""From a task and its channels to the tables that kernels read."""

from collections.abc import Collection
from dataclasses import replace
from datetime import date
from typing import Any, TypeVar

import numpy as np
from pydantic import BaseModel

from sayagain import acts
from sayagain.kernels import Array, Record
from sayagain.language.meaning import BLANK
from sayagain.models.channel import Channel, flat_channel
from sayagain.models.priors import part_priors
from sayagain.models.recognizer import Channels, Way, predict_channels, spoken_values
from sayagain.models.records import record_tables
from sayagain.models.scores import boundaries, score_model, uses_scores
from sayagain.models.tables import (
    COUNTS,
    KEYPAD,
    METHODS,
    SLOT_TYPES,
    SPEECH,
    SPELL,
    ChannelModel,
    Form,
    Model,
    PartModel,
    RewardModel,
    SlotModel,
    UserModel,
    Vocabulary,
)
from sayagain.models.validity import day_number
from sayagain.models.vocabulary import steadiness, value_rows, vocabulary_row
from sayagain.sets import NONE
from sayagain.slots.date import DateSlot
from sayagain.slots.digits import DigitsSlot
from sayagain.slots.slot import Slot
from sayagain.slots.time import TimeSlot
from sayagain.task.schema import Task

SomeRecord = TypeVar("SomeRecord", bound=Record)


class _Vocabularies:
    """Collects vocabularies, and stores each only once."""

    def __init__(self, task: Task) -> None:
        self.asr = task.asr
        self.rows: list[Vocabulary] = []
        self.values: list[Array] = []
        self.known: dict[tuple[int, bytes], int] = {}

    def add_answers(self) -> None:
        answers = self.asr.answers
        flipped, lost = np.array(
            [(each.flipped, each.lost) for each in (answers.said_yes, answers.said_no)]
        ).T
        error = flipped + lost
        channel = replace(flat_channel(2, 0.0, 0.0), error=error, lost=lost / np.maximum(error, 1e-12))
        values = value_rows(channel, np.full(2, 0.5), np.zeros(2), self.asr.caller_spread)
        scores = (
            score_model(self.asr, answers.scores or self.asr.scores, 0.5) if uses_scores(self.asr) else None
        )
        repeat = self.asr.repeat if answers.repeat is None else answers.repeat
        self._append(values, vocabulary_row(values, scores, repeat=repeat, n_best=1, varies=True))

    def add(self, channel: Channel, method: int, prior: Array, seconds: Array) -> int:
        key = id(channel), prior.tobytes()
        if key not in self.known:
            asr, spoken = self.asr, method != KEYPAD
            values = value_rows(channel, prior, seconds, asr.caller_spread if spoken else 0.0)
            scores = score_model(asr, asr.scores, channel.closeness) if spoken and uses_scores(asr) else None
            repeat = (asr.repeat, asr.spell.repeat, asr.keypad.repeat)[method]
            self.known[key] = len(self.rows)
            self._append(
                values,
                vocabulary_row(
                    values,
                    scores,
                    repeat=repeat,
                    n_best=asr.n_best if spoken else 1,
                    varies=spoken,
                    memory=asr.repeat_memory,
                ),
            )
        return self.known[key]

    def _append(self, values: Array, row: Vocabulary) -> None:
        row.first = sum(map(len, self.values))
        self.rows.append(row)
        self.values.append(values)


def build_model(task: Task, channels: Channels | None = None, today: date | None = None) -> Model:
    """`channels` are predicted unless given."""
    channels, today = channels or predict_channels(task), today or date.today()
    vocabularies = _Vocabularies(task)
    vocabularies.add_answers()
    slots: list[SlotModel] = []
    parts: list[PartModel] = []
    for index, (name, slot) in enumerate(task.slots.items()):
        first = len(parts)
        for position, prior in enumerate(part_priors(task, name, today)):
            parts.append(part := PartModel.new(slot=index))
            for method in range(len(METHODS)):
                channel = channels.get(Way(name, position, method))
                if channel is None:
                    part.vocabulary[method] = part.vocabulary[SPEECH]
                else:
                    seconds = _seconds(task, slot, position, method, channel)
                    part.vocabulary[method] = vocabularies.add(channel, method, prior, seconds)
        right = np.prod([1 - vocabularies.rows[part.vocabulary[SPEECH]].error for part in parts[first:]])
        slots.append(
            _slot_model(task, name, channels, today, first_part=first, end_part=len(parts), error=1 - right)
        )
    return Model(
        _form(task),
        _copied(UserModel, task.user),
        _channel_model(task),
        _copied(RewardModel, task.reward),
        np.array(slots, SlotModel.dtype),
        np.array(parts, PartModel.dtype),
        np.array(vocabularies.rows, Vocabulary.dtype),
        np.concatenate(vocabularies.values, dtype=vocabularies.values[0].dtype),
        *record_tables(task),
    )


def _seconds(task: Task, slot: Slot, position: int, method: int, channel: Channel) -> Array:
    """How long each value takes to say, spell or key in."""
    part = slot.parts[position]
    if method != SPEECH:
        pace = task.asr.spell.seconds if method == SPELL else task.asr.keypad.seconds
        return np.array([len(text) for text in part.values] + [0] * task.allows_any(slot)) * pace
    texts = [value.value for value in spoken_values(task, slot, part)] + [BLANK] * (BLANK in part.values)
    letters = np.array([len(text) for text in texts])
    # A digit or a lone letter is a word of its own, about as long as one of five characters.
    words = 1 if slot.is_closed_list or any(text.isalpha() and len(text) > 1 for text in texts) else 5
    is_spelled_out = np.bincount(channel.sound, minlength=len(texts))[channel.sound] > 1
    return letters * (words + 5 * is_spelled_out) * task.nlg.seconds_per_character


def _slot_model(task: Task, name: str, channels: Channels, today: date, **layout: Any) -> SlotModel:
    slot = task.slots[name]
    is_list = slot.is_closed_list
    unsuited = [acts.ASK_PIECE] if is_list else [acts.CHOOSE]
    ways = {acts.ASK_SPELLING: SPELL, acts.ASK_KEYPAD: KEYPAD}
    unsuited += [act for act, method in ways.items() if Way(name, 0, method) not in channels]
    if not task.allows_any(slot):
        unsuited.append(acts.RELAX)
    if slot.optional:
        unsuited += [acts.ASK, acts.ASK_PIECE, acts.CHOOSE, *ways]
    lists = sum(other.is_closed_list and not other.optional for other in task.slots.values())
    model = SlotModel.new(
        type=SLOT_TYPES.index(slot.type),
        acts=acts.acts_named(task.acts) & ~acts.act_set(unsuited),
        siblings=_slot_set(
            task, [other for other in task.slots if other != name and share_values(task, name, other)]
        ),
        any_value=len(slot.values) if task.allows_any(slot) else NONE,
        unlisted=1 - (1 - task.user.unlisted) ** (1 / lists) if is_list and not slot.optional else 0.0,
        wrong_reward=task.reward.wrong if slot.wrong_cost is None else -slot.wrong_cost,
        step=1,
        valid_share=1.0,
        **layout,
    )
    if isinstance(slot, DigitsSlot):
        model.luhn = slot.check == "luhn"
        model.fewest, most = slot.lengths
        # A tenth pass the check. Twice that allows for one error made twice, which the search leaves out.
        model.valid_share = (0.2 if model.luhn else 1.0) * (1.0 if most == model.fewest else 0.5)
    elif isinstance(slot, DateSlot):
        model.earliest, model.latest = (
            day_number(end.year, end.month, end.day) for end in slot.bounds(today)
        )
    elif isinstance(slot, TimeSlot):
        model.step = slot.step
        model.earliest, model.latest = slot.bounds
    return model


def share_values(task: Task, name: str, other: str) -> bool:
    """Whether a value of one slot could as well be the other's."""
    first, second = task.slots[name], task.slots[other]
    return task.allows_any(first) == task.allows_any(second) and first.shares_values_with(second)


def _slot_set(task: Task, names: Collection[str]) -> int:
    return sum(1 << index for index, name in enumerate(task.slots) if name in names)


def _form(task: Task) -> Form:
    return Form.new(
        required=_slot_set(task, [name for name, slot in task.slots.items() if not slot.optional]),
        must_confirm=_slot_set(task, [name for name, slot in task.slots.items() if slot.must_confirm]),
        acts=acts.acts_named(task.acts),
        max_turns=task.turn_limit,
        max_misses=task.max_misses,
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
    """A record with the settings of the same names. A table by count is filled out with its last entry."""
    settings = {
        key: value for section in sections for key, value in section if key in (kind.dtype.names or ())
    }
    return kind.new(
        **{
            key: np.pad(value, (0, COUNTS - len(value)), mode="edge") if isinstance(value, tuple) else value
            for key, value in settings.items()
        }
    )
