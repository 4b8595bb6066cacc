"""A yes confirms only what the caller can have heard."""

import re
from dataclasses import replace

from sayagain.dialog.exchange import Reply
from sayagain.language.meaning import Move, PartValues
from sayagain.talk.reading_back import ValueWriter
from sayagain.task.schema import Task


def end_of_values(task: Task, move: Move, text: str) -> int:
    """Return how many characters of a prompt it takes to say every value that a yes would confirm."""
    values = list(move.reads.items())
    if len(move.offered) == 1:
        values.append((move.asks[0], move.offered[0]))
    return max((_end_of(task, name, parts, move.piece, text) for name, parts in values), default=0)


def without_yes(reply: Reply, move: Move) -> Reply | None:
    """Return what else a reply says, or None if it is only a yes."""
    if not reply.answer:
        return reply
    mentions = (
        () if reply.picks else tuple(one for one in reply.mentions if not _agrees(reply, one.slot, move))
    )
    rest = replace(reply, answer=None, answer_score=None, mentions=mentions, picks=False)
    return rest if rest.kind == "understood" or rest.request else None


def _agrees(reply: Reply, name: str, move: Move) -> bool:
    """Tell whether a reply only repeats a slot's value. With no yes, that would pass for a correction."""
    said = {(one.part, one.hypotheses[0][0]) for one in reply.mentions if one.slot == name}
    return said <= set(enumerate(move.reads.get(name, ())))


def _end_of(task: Task, name: str, parts: PartValues, piece: range | None, text: str) -> int:
    """Find a value in any form that a prompt may give it. One that is not found may be at the very end."""
    forms = {
        ValueWriter(task, {name: spelled}).one(name, parts, about, in_doubt).rstrip(",")
        for spelled in ((), (parts[0] or "",))
        for about in (None, piece if len(task.slots[name].parts) > 1 else None)
        for in_doubt in (False, True)
    }
    places = (re.finditer(rf"(?<!\w){re.escape(form)}(?!\w)", text, re.IGNORECASE) for form in forms if form)
    return max((place.end() for found in places for place in found), default=len(text))
