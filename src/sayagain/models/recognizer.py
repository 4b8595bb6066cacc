"""The channel for each part of a task, by each method that it can be given in."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sayagain.acts import METHODS, SPEECH, SPELL
from sayagain.errors import InputError
from sayagain.inputs.listed import Value
from sayagain.language.meaning import BLANK
from sayagain.language.symbols import is_code
from sayagain.models.channel import Channel, flat_channel, speech_channel, spelling_channel
from sayagain.models.tables import NEIGHBORS
from sayagain.sets import NONE
from sayagain.slots.open import OpenSlot
from sayagain.slots.part import Part
from sayagain.slots.slot import Slot
from sayagain.task.schema import Asr, Task


class Way(NamedTuple):
    """One part of a slot, given by one method."""

    slot: str
    part: int
    method: int


Channels = Mapping[Way, Channel]
"""Parts that are heard alike share one Channel."""
_BLANK_ERROR = 0.25
"""The assumed rate at which silence is heard as a digit, as a share of the rate for another digit."""


def predict_channels(task: Task) -> Channels:
    channels: dict[Way, Channel] = {}
    made: list[tuple[tuple[object, ...], Channel]] = []
    for name, slot in task.slots.items():
        if slot.needs_values and not slot.values:
            raise InputError(f"the slot {name!r} has no values; only `solve` works without them")
        for index, part in enumerate(slot.parts):
            for method in methods_for(task, slot):
                inputs = (
                    SPEECH if is_spoken(slot, method) else method,
                    type(slot) if slot.is_open else slot.is_closed_list,
                    part.name,
                    len(part.values),
                    spoken_values(task, slot, part),
                    slot.error_rate,
                    slot.lost,
                    slot.measured,
                )
                channel = next((channel for other, channel in made if other == inputs), None)
                if channel is None:
                    made.append((inputs, channel := _rounded(_channel(task, slot, part, method))))
                channels[Way(name, index, method)] = channel
    return channels


def methods_for(task: Task, slot: Slot) -> list[int]:
    """Return the methods that the slot has channels for, speech first."""
    # Live callers spell and press keys unasked, but a long list's spellings are costly to compare.
    is_listed = slot.spell or slot.second_method in (task.actions or ())
    if slot.second_method is None or (slot.is_closed_list and not is_listed):
        return [SPEECH]
    return [SPEECH, METHODS.index(slot.second_method)]


def is_spoken(slot: Slot, method: int) -> bool:
    """Tell whether a method is heard as speech is. Spelling a code is just saying it again."""
    if slot.is_open:
        return method == SPEECH or (method == SPELL and slot.is_character_string)
    return method == SPEECH or (slot.is_closed_list and all(is_code(each.value) for each in slot.values))


def spoken_values(task: Task, slot: Slot, part: Part) -> tuple[Value, ...]:
    """Return a part's values as callers say them and as `measured` names them. "Don't care" is last."""
    values = slot.spoken(part, task.lexicon)
    return (*values, Value(value=task.lexicon.dont_care)) if task.allows_any(slot) else values


def _channel(task: Task, slot: Slot, part: Part, method: int) -> Channel:
    values, asr = spoken_values(task, slot, part), task.asr
    if isinstance(slot, OpenSlot) and is_spoken(slot, method):
        return _open_channel(slot, len(values), asr)
    if is_spoken(slot, method):
        error_rate, lost = slot.error_rate, slot.lost
        if asr.levels is not None and error_rate is None:
            error_rate, lost = min(float(np.dot(asr.levels.ask, asr.levels.error)), 1.0), lost or 0.0
        channel = speech_channel(
            values, task.language, asr, error_rate=error_rate, lost=lost, measured=slot.measured
        )
        return _with_blank(channel) if BLANK in part.values else channel
    errors = asr.spell if method == SPELL else asr.keypad
    if slot.is_closed_list:
        return spelling_channel(values, errors)
    length = (
        np.mean([sum(map(str.isalnum, text)) for text in part.values])
        if slot.is_open
        else len(part.values[0])
    )
    return flat_channel(len(part.values), 1 - (1 - errors.error_rate) ** length, errors.lost)


def _open_channel(slot: OpenSlot, size: int, asr: Asr) -> Channel:
    """Make every example as hard as the kind usually is, with odds that follow `asr.error_rate`."""
    usual, wrong = slot.usual_error, asr.error_rate / Asr().error_rate
    right = (1 - asr.error_rate) / (1 - Asr().error_rate)
    error_rate = usual * wrong / (usual * wrong + (1 - usual) * right)
    return flat_channel(
        size,
        error_rate if slot.error_rate is None else slot.error_rate,
        slot.usual_lost if slot.lost is None else slot.lost,
    )


def _rounded(channel: Channel) -> Channel:
    """Round a channel to the digits that a policy file keeps, so that what was simulated is what ships."""
    share = np.floor(channel.share * 1e5) / 1e5
    return replace(
        channel,
        error=channel.error.round(6),
        lost=channel.lost.round(6),
        share=share,
        closeness=round(channel.closeness, 6),
    )


def _with_blank(channel: Channel) -> Channel:
    """Add the silence after a number's last digit, which is seldom taken for a digit and never lost."""
    substituted = np.mean(channel.error * (1 - channel.lost))
    return replace(
        channel,
        error=np.append(channel.error, substituted * _BLANK_ERROR),
        lost=np.append(channel.lost, 0.0),
        heard_as=np.vstack([channel.heard_as, np.full(NEIGHBORS, NONE, np.int32)]),
        share=np.vstack([channel.share, np.zeros(NEIGHBORS)]),
        sound=np.append(channel.sound, np.int32(len(channel.sound))),
    )
