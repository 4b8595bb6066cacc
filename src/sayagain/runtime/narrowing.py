"""Lists narrowed to one call's candidates. The tracker then knows no other value, so it can hold no other."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING

import numpy as np

from sayagain.dialog.exchange import Reply
from sayagain.kernels import Array
from sayagain.language.meaning import FAINT, Mention, Move
from sayagain.language.utterance import values_of
from sayagain.models.channel import Channel
from sayagain.models.records import record_tables
from sayagain.runtime.rebuilding import rebuilt
from sayagain.sets import NONE

if TYPE_CHECKING:
    from sayagain.runtime.policy import Policy

OUTSIDE = 0.1
"""The assumed chance that a caller wants none of the candidates."""
PULLED_IN = 0.2
"""The assumed share of far-fetched substitutions that land on a candidate, since near matches favor them."""
DOUBT = 0.5
"""The factor on the trust in a candidate that was not the first thing heard, or may be another slot's."""
_RAREST = 1 / 20
"""A value that this caller is known to have is likely, however rare it is at large."""


class Narrowing:
    def __init__(self, policy: "Policy", candidates: Mapping[str, Sequence[str]], today: date) -> None:
        self.names, self.model = policy.names.for_one_call(), policy.model_for(today)
        self._candidates = {name: {*values, None} for name, values in candidates.items()}
        self._cut_off: set[str] = set()
        if candidates:
            self._narrow(policy, candidates, today)

    def _narrow(self, policy: "Policy", candidates: Mapping[str, Sequence[str]], today: date) -> None:
        task, names = policy.task, self.names
        slots, channels = dict(task.slots), dict(policy.channels)
        for name, values in candidates.items():
            part, slot = names.parts[name][0], task.slots[name]
            names.values[part] = (*values, *[None] * task.allows_any(slot))
            numbers = [names.numbers[part][value] for value in names.values[part]]
            names.numbers[part] = {value: number for number, value in enumerate(names.values[part])}
            kept = [slot.values[number] for number in numbers[: len(values)]]
            least = _RAREST * max(each.weight for each in kept) or 1.0
            weighted = tuple(each.model_copy(update={"weight": max(each.weight, least)}) for each in kept)
            slots[name] = slot.model_copy(update={"values": weighted})
            channels |= {
                way: _within(channel, np.array(numbers))
                for way, channel in policy.channels.items()
                if way.slot == name
            }
        task = task.model_copy(update={"slots": slots})
        if task.database:
            records = tuple(filter(self.allows, task.database.records))
            if not records:
                raise ValueError("no record of the database has these candidates")
            task = task.model_copy(update={"database": task.database.model_copy(update={"records": records})})
        records_table, record_index = record_tables(task)
        model = rebuilt(self.model, task, channels, today, candidates)
        self.model = model._replace(records=records_table, record_index=record_index)

        # Values are now numbered differently, so the tracker cannot move a mention between such slots.
        narrowed = sum(1 << names.slots.index(name) for name in candidates)
        for index, (name, row) in enumerate(zip(names.slots, self.model.slots, strict=True)):
            siblings = 0 if narrowed >> index & 1 else row.siblings & ~narrowed
            if siblings != row.siblings:
                self._cut_off.add(name)
            row.siblings = siblings
            if name in candidates and not task.slots[name].optional:
                row.unlisted = max(row.unlisted, OUTSIDE)

    def allows(self, record: Mapping[str, str]) -> bool:
        return all((record.get(name) or None) in values for name, values in self._candidates.items())

    def reply(self, reply: Reply, move: Move) -> Reply:
        """Without the values that are not candidates. Naming one is a "no" to the value read out."""
        if not self._candidates:
            return reply
        mentions = tuple(kept for mention in reply.mentions for kept in self._mention(mention, move))
        refuses = any(
            each.denied and each.slot in self._candidates for each in set(mentions) - set(reply.mentions)
        )
        return replace(reply, mentions=mentions, answer=None if refuses and reply.answer else reply.answer)

    def _mention(self, mention: Mention, move: Move) -> Iterator[Mention]:
        if not mention.marked and mention.slot in self._cut_off:
            mention = replace(mention, trust=mention.trust * DOUBT)
        values = self._candidates.get(mention.slot)
        if values is None:
            yield mention
            return
        if mention.trust < FAINT:  # among so few values, even a guess would look like a finding
            return
        inside = mention.among(values)
        kept = [value for value in values_of(mention) if value in values]
        if kept and kept[0] == mention.hypotheses[0][0]:
            yield inside
        elif mention.denied:
            return
        elif mention.slot in move.reads and all((value,) == move.reads[mention.slot] for value in kept):
            yield replace(mention, hypotheses=((move.reads[mention.slot][0], None),), shares=(), denied=True)
        elif kept:
            yield replace(inside, trust=mention.trust * DOUBT)


def _within(channel: Channel, kept: Array) -> Channel:
    """The channel among some values, given by rising number. Being heard as any other becomes a loss."""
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
