"""Key presses as a reply."""

from dataclasses import replace

from sayagain.dialog.exchange import Reply
from sayagain.language.dates import Calendar, Fields, from_figures
from sayagain.language.lexicon import lexicon_for
from sayagain.language.placing import Positions
from sayagain.language.times import HOUR, MINUTE, Clock
from sayagain.language.utterance import Context, Reading, option_reading, part
from sayagain.task.schema import Task

MOST_KEYS = 200
_IGNORED = str.maketrans("", "", "#* -/:.,\t\r\n")


def read_keys(task: Task, keys: str, context: Context) -> Reply:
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
        readings = [reading for name in names if (reading := _reading(task, name, digits, context))]
    if not readings or (len(readings) > 1 and len(move.asks) != 1):
        return Reply()
    return Reply(mentions=tuple(replace(mention, method="keypad") for mention in readings[0]))


def _reading(task: Task, name: str, digits: str, context: Context) -> Reading:
    slot, piece = task.slots[name], context.piece(name)
    single = piece.start if piece and len(piece) == 1 else None
    if slot.is_closed_list:
        values = [value.value for value in slot.values if digits in (value.value, value.id, *value.synonyms)]
        return (part(name, 0, values[0]),) if len(values) == 1 else ()
    if slot.type == "date":
        fields = from_figures(digits, lexicon_for(task.language).month_first)
        if single is not None and len(digits) <= 4:
            number = int(digits)
            fields = (
                Fields(year=digits) if len(digits) in (2, 4) else None,
                Fields(month=number) if 1 <= number <= 12 else None,
                Fields(day=number) if 1 <= number <= 31 else None,
            )[single]
        return Calendar(name, slot, context).reading(fields) if fields else ()
    if slot.type == "time":
        clock = Clock(name, slot, context)
        if single == MINUTE and len(digits) <= 2:
            return clock.minute(int(digits))
        hour, minute = divmod(int(digits), 100) if len(digits) > 2 else (int(digits), 0)
        if len(digits) > 4 or hour > 23 or minute > 59:
            return ()
        time = hour * 60 + minute
        reading = clock.reading(time, time + 12 * 60) if len(digits) % 2 and hour else clock.reading(time)
        return reading[:1] if single == HOUR and len(digits) <= 2 else reading
    positions = Positions(name, slot, context)
    return (
        positions.expected(digits) or positions.partial(digits)
        if context.in_focus(name)
        else positions.whole(digits)
    )
