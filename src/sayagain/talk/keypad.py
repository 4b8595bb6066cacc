"""Key presses as a reply."""

from dataclasses import replace

from sayagain.dialog.exchange import Reply
from sayagain.language.utterance import Context, option_reading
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
        lexicon = task.lexicon
        readings = list(
            filter(None, (task.slots[name].read_keys(digits, name, context, lexicon) for name in names))
        )
    if not readings or (len(readings) > 1 and len(move.asks) != 1):
        return Reply()
    return Reply(mentions=tuple(replace(mention, method="keypad") for mention in readings[0]))
