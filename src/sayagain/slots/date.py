"""A day of the calendar, written 2030-12-31."""

import re
from calendar import isleap
from collections.abc import Hashable, Sequence
from datetime import date, timedelta
from functools import cached_property, lru_cache
from typing import Any

from sayagain.inputs.fields import Name
from sayagain.inputs.listed import Value
from sayagain.inputs.problems import Problem
from sayagain.inputs.text import quoted
from sayagain.language.lexicon import Lexicon
from sayagain.language.meaning import UNHEARD
from sayagain.slots.slot import Part, Slot

YEAR, MONTH, DAY = range(3)
FIRST_YEAR, LAST_YEAR = 1900, 2099
_FIRST, _LAST = date(FIRST_YEAR, 1, 1), date(LAST_YEAR, 12, 31)
_MONTH_LENGTHS = (31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
_RELATIVE = re.compile(r"today\s*(?:([+-])\s*(\d{1,5})\s*([dy]?))?")


class DateSlot(Slot):
    range: tuple[Name, Name] | None = None
    """Date: the earliest and the latest. Each may also be `today`, `today+90` or `today-120y`."""

    depends_on_today = True

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        numbers = {"year": range(FIRST_YEAR, LAST_YEAR + 1), "month": range(1, 13), "day": range(1, 32)}
        return tuple(Part(tuple(f"{number:02}" for number in numbers[name]), name) for name in numbers)

    def bounds(self, today: date) -> tuple[date, date]:
        """Return the earliest and the latest date that the slot allows."""
        if self.range is None:
            return _FIRST, _LAST
        return max(_date(self.range[0], today), _FIRST), min(_date(self.range[1], today), _LAST)

    def check_keys(self) -> None:
        for position, end in enumerate(self.range or ()):
            try:
                _date(end, date.today())
            except (ValueError, OverflowError):
                cause = f"{quoted(end)} is not a date such as 2030-12-31, today, today+90 or today-120y"
                raise Problem(cause, "range", position) from None
        earliest, latest = self.bounds(date.today())
        if earliest > latest:
            cause = f"no date from {FIRST_YEAR} to {LAST_YEAR} is in this range; give the earliest first"
            raise Problem(cause, "range")

    def follow(self, state: Any, position: int, piece: str, today: date) -> Hashable | None:
        """Allow the days that exist and are in range.

        After the year, the state is its first and last allowed (month, day) and whether it is a leap year.
        After the month, it is the month's allowed days.
        """
        number = int(piece)
        if position == YEAR:
            earliest, latest = self.bounds(today)
            first, last = max(earliest, date(number, 1, 1)), min(latest, date(number, 12, 31))
            return (
                ((first.month, first.day), (last.month, last.day), isleap(number)) if first <= last else None
            )
        if position == MONTH:
            start, end, is_leap = state
            days = range(1, _MONTH_LENGTHS[number - 1] + (is_leap and number == 2) + 1)
            return tuple(day for day in days if start <= (number, day) <= end)
        return () if number in state else None

    def join(self, pieces: Sequence[str]) -> str:
        return "-".join(pieces)

    def split(self, text: str) -> list[str]:
        return [piece if piece == UNHEARD else piece.zfill(2) for piece in re.split("[-:]", text.strip())]

    def spoken(self, part: Part, lexicon: Lexicon) -> tuple[Value, ...]:
        texts = lexicon.month_names if part.name == "month" else [str(int(piece)) for piece in part.values]
        return tuple(Value(value=text) for text in texts)


@lru_cache(maxsize=64)
def _date(text: str, today: date) -> date:
    """Read one end of a range."""
    relative = _RELATIVE.fullmatch(text.strip().lower())
    if relative is None:
        return date.fromisoformat(text.strip())
    sign, count, unit = relative.groups()
    days = int(count or 0) * (365.25 if unit == "y" else 1)
    return today + timedelta(days=round(-days if sign == "-" else days))
