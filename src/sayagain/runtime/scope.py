"""A policy's task as one call has it: with some lists narrowed to candidates, and some slots to options."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING

import numpy as np

from sayagain.acts import CHOOSE
from sayagain.errors import ArgumentError
from sayagain.kernels import Array
from sayagain.language.meaning import PartValues
from sayagain.models.channel import Channel
from sayagain.models.recognizer import Channels, Way
from sayagain.models.records import record_tables
from sayagain.runtime.rebuilding import rebuilt
from sayagain.runtime.values import Values, no_such_value
from sayagain.sets import NONE, set_of
from sayagain.talk.prompts import Phrasebook, homophones_in
from sayagain.task.schema import Task

if TYPE_CHECKING:
    from sayagain.runtime.policy import Policy

Texts = tuple[tuple[str, tuple[str, ...]], ...]
"""Some values for each of some slots, in a form that can be a cache's key."""
OUTSIDE = 0.1
"""The assumed chance that a caller wants none of the candidates."""
PULLED_IN = 0.2
"""The assumed share of far-fetched substitutions that land on a candidate, since near matches favor them."""
_RAREST = 1 / 20
"""The least weight of a candidate beside the commonest, since this caller may well want a rare value."""


class Scope:
    """One call's task and tables. It never changes, so calls with equal candidates and options share it."""

    def __init__(self, policy: "Policy", today: date, candidates: Texts, options: Texts) -> None:
        """Raises `ValueError` for an option that the slot's kind cannot hold."""
        self.task, self.model, self.names = policy.task, policy.model_for(today), policy.names
        self.listener, self.values, self.phrasebook = policy.listener, policy.values, policy.phrasebook
        self.lists: dict[str, tuple[str, ...]] = dict(candidates)
        """The values that are left of each narrowed list."""
        self.options: dict[str, list[PartValues]] = {}
        """Each slot's options, rising if its kind has an order, and otherwise as the host gave them."""
        self.lost_siblings: set[str] = set()
        """The slots that share a list with another, but now number its values differently."""
        channels = dict(policy.channels)
        for name, values in candidates:
            self._narrow(name, values, channels)
        for name, texts in options:
            self._admit(policy, name, texts, channels, today)
        if options:
            heard_task = self._heard_task(policy)
            self.listener = policy.listener.for_options(heard_task, self.options)
            self.values = Values(heard_task, policy.values)
            self.phrasebook = Phrasebook(
                self.task, policy.homophones | homophones_in(self.task, channels, self.options)
            )
        if changed := [name for name, _ in (*candidates, *options)]:
            self._rebuild(changed, channels, today)

    def allows(self, record: Mapping[str, str]) -> bool:
        """Tell whether a search's record has only values that are left."""
        return all((record.get(name) or None) in (*values, None) for name, values in self.lists.items())

    def _heard_task(self, policy: "Policy") -> Task:
        """Give the task with its options but with whole lists, since callers may name any value."""
        slots = {name: self.task.slots[name] for name in self.options}
        return policy.task.model_copy(update={"slots": policy.task.slots | slots})

    def _narrow(self, name: str, values: Iterable[str], channels: dict[Way, Channel]) -> None:
        slot, known = self.task.slots[name], self.names.numbers[self.names.parts[name][0]]
        numbers = sorted(known[value] for value in values)
        kept = [slot.values[number] for number in numbers]
        least = _RAREST * max(each.weight for each in kept) or 1.0
        weighted = tuple(each.model_copy(update={"weight": max(each.weight, least)}) for each in kept)
        numbers += [known[None]] if None in known else []
        for way in [way for way in channels if way.slot == name]:
            channels[way] = _within(channels[way], np.array(numbers))
        slots = self.task.slots | {name: slot.model_copy(update={"values": weighted})}
        self.task = self.task.model_copy(update={"slots": slots})

    def _admit(
        self, policy: "Policy", name: str, texts: tuple[str, ...], channels: dict[Way, Channel], today: date
    ) -> None:
        slot = policy.task.slots[name].admitting(texts, today)
        options: dict[PartValues, float] = {}
        for text in texts:
            pieces = slot.pieces_of([text] if slot.is_open and slot.needs_values else text)
            if not pieces or not (slot.is_closed_list or slot.is_valid(pieces, today)):
                raise no_such_value(policy.task, name, text)
            options[tuple(pieces)] = slot.magnitude(pieces) or 0.0
        self.options[name] = sorted(options, key=options.__getitem__)
        if slot.is_closed_list:
            self.lists[name] = tuple(value.value for value in slot.values)
        self.task = self.task.model_copy(update={"slots": self.task.slots | {name: slot}})
        if slot.parts != policy.task.slots[name].parts:
            channels |= policy.channels_for(name, slot)

    def _rebuild(self, changed: list[str], channels: Channels, today: date) -> None:
        task = self.task
        if task.database:
            records = tuple(filter(self.allows, task.database.records))
            if not records:
                raise ArgumentError("no record of the database has these candidates or options")
            task = task.model_copy(update={"database": task.database.model_copy(update={"records": records})})
        records_table, record_index = record_tables(task)
        model = rebuilt(self.model, task, channels, today, changed)
        self.model = model._replace(records=records_table, record_index=record_index)
        self.names = self.names.with_slots(task, changed)

        # Values are now numbered differently, so the tracker cannot move a mention between such slots.
        renumbered = set_of(map(self.names.slots.index, changed))
        for name, row in zip(self.names.slots, self.model.slots, strict=True):
            siblings = 0 if name in changed else row.siblings & ~renumbered
            if siblings != row.siblings:
                self.lost_siblings.add(name)
            row.siblings = siblings
            if name in self.lists and not task.slots[name].optional:
                row.unlisted = max(row.unlisted, OUTSIDE)
            if name in self.options:  # a choice would put an option in the caller's mouth
                row.acts &= ~(1 << CHOOSE)


def _within(channel: Channel, kept: Array) -> Channel:
    """Narrow a channel to the values with these rising numbers. Being heard as another becomes a loss."""
    sounds, first, group = np.unique(channel.sound[kept], return_index=True, return_inverse=True)
    heard = channel.heard_as[kept]
    position = np.searchsorted(sounds, heard).clip(max=len(sounds) - 1)
    inside = sounds[position] == heard
    near = channel.share[kept] * inside
    pulled = max(PULLED_IN, len(kept) / len(channel.sound)) * (len(sounds) > 1)
    stays = near.sum(axis=1) + pulled * np.maximum(1 - channel.share[kept].sum(axis=1), 0)
    order = np.argsort(~inside, axis=1, kind="stable")
    return replace(
        channel,
        error=channel.error[kept],
        lost=1 - (1 - channel.lost[kept]) * stays,
        heard_as=np.take_along_axis(np.where(inside, first[position], NONE), order, 1).astype(np.int32),
        share=np.take_along_axis(near / np.maximum(stays, 1e-12)[:, None], order, 1),
        sound=first[group].astype(np.int32),
    )
