"""Putting an open slot's examples in the place of real callers' values.

The simulator treats an open slot as a list of its examples, so that is how its errors are fitted. It also
keeps callers' names and numbers out of the fitted task.
"""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from zlib import crc32

from sayagain.dialog.exchange import Reply
from sayagain.language.meaning import UNHEARD, Mention, Move, PartValues
from sayagain.language.utterance import Context
from sayagain.runtime.records import TurnRecord
from sayagain.slots.slot import Slot
from sayagain.talk.listener import Listener


def stand_in(slot: Slot, truth: str, value: str | None) -> str | None:
    """Give the example for a value. The truth has one that no other value gets, if there are several."""
    if value in (None, UNHEARD):
        return value
    examples = slot.parts[0].values
    offset = 0 if value == truth else 1 + crc32(str(value).encode()) % max(len(examples) - 1, 1)
    return examples[(crc32(truth.encode()) + offset) % len(examples)]


class StandIns:
    """Rewrites one call. `truths` has, for each open slot, what the caller wanted or else its final value."""

    def __init__(self, slots: Mapping[str, Slot], truths: Mapping[str, str], listener: Listener) -> None:
        self._slots, self._truths, self._listener = slots, truths, listener

    def values(self, values: Mapping[str, PartValues]) -> dict[str, PartValues]:
        return {name: self._value(name, parts) for name, parts in values.items()}

    def turn(self, turn: TurnRecord) -> TurnRecord:
        heard = turn.heard
        if any(one.attempt and one.attempt.change < 1 for one in heard.mentions):
            # The shares of a later attempt rest on the earlier ones too, and it is to be counted alone.
            heard = self._listener.pooled(heard, Context(turn.move, {}, date.today()))
        return replace(
            turn,
            move=self.move(turn.move),
            heard=self._reply(heard),
            said=turn.said and self._reply(turn.said),
        )

    def move(self, move: Move) -> Move:
        options = tuple(self._value(move.asks[0], option) for option in move.options)
        return replace(move, reads=self.values(move.reads), options=options)

    def _value(self, name: str, parts: PartValues) -> PartValues:
        return (stand_in(self._slots[name], self._truths[name], parts[0]),) if name in self._truths else parts

    def _reply(self, reply: Reply) -> Reply:
        whole = (one for one in reply.mentions if not (one.attempt and one.attempt.is_partial))
        return replace(reply, mentions=tuple(map(self._mention, whole)))

    def _mention(self, mention: Mention) -> Mention:
        if mention.slot not in self._truths:
            return mention
        places: dict[str | None, int] = {}
        for place, (value, _) in enumerate(mention.hypotheses):
            places.setdefault(self._value(mention.slot, (value,))[0], place)
        hypotheses = tuple((value, mention.hypotheses[place][1]) for value, place in places.items())
        shares = tuple(mention.shares[place] for place in places.values()) if mention.shares else ()
        return replace(mention, hypotheses=hypotheses, shares=shares, attempt=None)
