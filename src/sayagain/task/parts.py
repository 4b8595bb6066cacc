"""A slot as a run of parts, each one choice from a list: a number is a row of digits.

A value is one index for each part. `join` and `split` go between that and the text a user sees.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from string import ascii_uppercase, digits
from typing import Literal

from sayagain.task.schema import Slot

BLANK = ""
"""The value of a position past the end of a number of ranged length."""
UNHEARD = "?"
"""Stands in a value's text for a part that was not heard."""
FIRST_YEAR, LAST_YEAR = 1900, 2099

_CHARACTERS = {"9": tuple(digits), "A": tuple(ascii_uppercase), "X": tuple(digits + ascii_uppercase)}
_RELATIVE_DATE = re.compile(r"today\s*(?:([+-])\s*(\d{1,5})\s*([dy]?))?")

PartKind = Literal["list", "character", "day", "month", "year", "hour", "minute"]


@dataclass(frozen=True)
class Part:
    kind: PartKind
    values: tuple[str, ...]


def _numbers(kind: PartKind, numbers: range) -> Part:
    return Part(kind, tuple(f"{number:02}" for number in numbers))


def length_range(slot: Slot) -> tuple[int, int]:
    """The fewest and the most digits."""
    assert slot.length is not None
    return (slot.length, slot.length) if isinstance(slot.length, int) else slot.length


def parts_of(slot: Slot) -> tuple[Part, ...]:
    match slot.type:
        case "list":
            return (Part("list", tuple(value.value for value in slot.values)),)
        case "digits":
            fewest, most = length_range(slot)
            digit = _CHARACTERS["9"]
            return (Part("character", digit),) * fewest + (Part("character", (*digit, BLANK)),) * (
                most - fewest
            )
        case "code":
            marks = [mark for mark in slot.pattern or "" if mark in _CHARACTERS]
            return tuple(Part("character", _CHARACTERS[mark]) for mark in marks)
        case "date":
            years = range(FIRST_YEAR, LAST_YEAR + 1)
            return _numbers("year", years), _numbers("month", range(1, 13)), _numbers("day", range(1, 32))
        case "time":
            return _numbers("hour", range(24)), _numbers("minute", range(0, 60, slot.step))


def join(slot: Slot, pieces: Sequence[str]) -> str:
    """The text of a value from the text of each part."""
    if slot.type == "code":
        remaining = iter(pieces)
        return "".join(next(remaining) if mark in _CHARACTERS else mark for mark in slot.pattern or "")
    return {"date": "-", "time": ":"}.get(slot.type, "").join(pieces)


def split(slot: Slot, text: str) -> list[str]:
    """The text of each part. Whether the parts have such values is not checked."""
    if slot.type == "list":
        return [text]
    if slot.type in ("date", "time"):
        return [piece if piece == UNHEARD else piece.zfill(2) for piece in re.split("[-:]", text.strip())]
    characters = [character for character in text.upper() if character.isalnum() or character == UNHEARD]
    if slot.type == "digits" and len(characters) >= length_range(slot)[0]:
        characters += [BLANK] * (length_range(slot)[1] - len(characters))
    return characters


def date_range(slot: Slot, today: date) -> tuple[date, date]:
    if slot.range is None:
        return date(FIRST_YEAR, 1, 1), date(LAST_YEAR, 12, 31)
    earliest, latest = (_date(end, today) for end in slot.range)
    return max(earliest, date(FIRST_YEAR, 1, 1)), min(latest, date(LAST_YEAR, 12, 31))


def _date(text: str, today: date) -> date:
    relative = _RELATIVE_DATE.fullmatch(text.strip().lower())
    if relative is None:
        return date.fromisoformat(text.strip())
    sign, count, unit = relative.groups()
    days = int(count or 0) * (365.25 if unit == "y" else 1)
    return today + timedelta(days=round(-days if sign == "-" else days))


def time_range(slot: Slot) -> tuple[int, int]:
    """The earliest and the latest time, in minutes after midnight."""
    earliest, latest = (split(slot, end) for end in slot.range or ("00:00", "23:59"))
    return int(earliest[0]) * 60 + int(earliest[1]), int(latest[0]) * 60 + int(latest[1])
