"""Telling that a caller gave a value which the slot's range does not allow."""

from collections.abc import Mapping

from sayagain.dialog.exchange import Reply
from sayagain.language.meaning import FAINT, INEXACT
from sayagain.language.utterance import Context, Utterance
from sayagain.slots.slot import Slot


def out_of_range(
    said: Utterance, reply: Reply, unbounded: Mapping[str, Slot | None], context: Context
) -> str:
    """Name the slot in focus whose value the words would give but for its range, or return "".

    `unbounded` has each slot with its range taken off.
    """
    if reply.request not in (None, "question") or said.finds("negation"):
        return ""
    given = {mention.slot for mention in reply.mentions if mention.trust >= FAINT}
    for name, slot in unbounded.items():
        if slot is None or not context.invites(name):
            continue
        for find in slot.find(said, name, context):
            reading = find.readings.get(name, ())
            is_whole = len(reading) == len(slot.parts) and all(one.trust >= INEXACT / 2 for one in reading)
            if not is_whole or (find.everyday and not context.in_focus(name)):
                continue
            # Words of it that were read as a value are a part of the one that is out of range.
            taken = [index for index in range(find.start, find.end) if said.role(index) == "value"]
            owners = {slot for index in taken if (owner := said.owners[index]) for slot in owner.readings}
            if owners <= {name} and (name not in given or 0 < len(taken) < find.end - find.start):
                return name
    return ""
