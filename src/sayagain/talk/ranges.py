"""Telling that a caller gave a value which the slot's range does not allow."""

from collections.abc import Iterable, Mapping

from sayagain.dialog.exchange import Reply
from sayagain.language.meaning import FAINT, INEXACT, Mention
from sayagain.language.utterance import Context, Utterance
from sayagain.slots.slot import Slot


class Ranges:
    def __init__(self, slots: Mapping[str, Slot]) -> None:
        self._slots = slots
        self._unbounded = {name: copy for name, slot in slots.items() if (copy := slot.without_range())}

    def exceeded(self, said: Utterance, reply: Reply, context: Context) -> str:
        """Name the slot whose value the words would give but for its range, or return ""."""
        if reply.request not in (None, "question") or said.finds("negation"):
            return ""
        for name, unbounded in self._unbounded.items():
            given = [one for one in reply.mentions if one.slot == name and one.trust >= FAINT]
            if not context.invites(name) or 0 < len(given) < len(unbounded.parts):
                continue
            for find in unbounded.find(said, name, context):
                reading = find.readings.get(name, ())
                is_whole = len(reading) == len(unbounded.parts) and all(
                    one.trust >= INEXACT / 2 for one in reading
                )
                if (
                    not is_whole
                    or self._allows(name, reading, context)
                    or (find.everyday and not context.in_focus(name))
                ):
                    continue
                # Some of its words may have been read as a value in range, as the 3 of "twenty 3" may.
                taken = [
                    owner for owner in said.owners[find.start : find.end] if owner and owner.role == "value"
                ]
                is_another = self._allows(name, given, context) and not 0 < len(taken) < find.end - find.start
                others = {one.slot for one in self.besides(name, reply, context)}
                if not is_another and all(others.isdisjoint(owner.readings) for owner in taken):
                    return name
        return ""

    def besides(self, name: str, reply: Reply, context: Context) -> tuple[Mention, ...]:
        """Return the mentions that stand beside a value that is out of a slot's range.

        "June 22nd" in answer to a question about the day is no correction of a date of birth.
        """
        is_an_answer = name in context.move.asks and reply.answer is not False
        begun = {one.slot for one in reply.mentions if one.part == 0 or not is_an_answer}
        return tuple(one for one in reply.mentions if one.slot in begun - {name})

    def _allows(self, name: str, mentions: Iterable[Mention], context: Context) -> bool:
        pieces = [one.hypotheses[0][0] or "" for one in sorted(mentions, key=lambda one: one.part)]
        return self._slots[name].is_valid(pieces, context.today)
