"""Key presses as a reply."""

import re
from dataclasses import replace

from sayagain.dialog.exchange import Reply
from sayagain.language.utterance import Context, Reading, option_reading
from sayagain.slots.slot import Slot
from sayagain.task.schema import Task

MOST_KEYS = 200
_IGNORED = str.maketrans("", "", "#* -/:.,\t\r\n")


def read_keys(task: Task, keys: str, context: Context) -> Reply:
    """Read keys as a yes or no, as one of two options, or as the value of the one slot that they fit."""
    if not keys.strip():
        return Reply(silent=True)
    digits, move = keys.translate(_IGNORED), context.move
    if not (digits.isascii() and digits.isdigit()) or len(digits) > MOST_KEYS:
        return Reply()
    if digits in ("1", "2") and move.reads and not move.asks:
        return Reply(answer=digits == "1")
    if digits in ("1", "2") and move.options:
        readings = [option_reading(move, int(digits) - 1)]
    else:
        names = [*move.asks, *move.reads] or task.slots
        readings = list(filter(None, (_reading(task.slots[name], keys, name, context) for name in names)))
        if not readings and len(move.asks) == 1 and (unbounded := task.slots[move.asks[0]].without_range()):
            return Reply(
                out_of_range=move.asks[0] if _reading(unbounded, keys, move.asks[0], context) else ""
            )
    if not readings or (len(readings) > 1 and len(move.asks) != 1):
        return Reply()
    return Reply(mentions=tuple(replace(mention, method="keypad") for mention in readings[0]))


def _reading(slot: Slot, keys: str, name: str, context: Context) -> Reading:
    if slot.has_decimals:  # the star key stands for the point
        keys = ".".join(part.translate(_IGNORED) for part in re.split(r"[*.]", keys.strip(" \t\r\n#*")))
    else:
        keys = keys.translate(_IGNORED)
    return slot.read_keys(keys, name, context, slot.lexicon)
