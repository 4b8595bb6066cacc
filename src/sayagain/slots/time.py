"""A time of day, written 14:30."""

import re
from collections.abc import Hashable, Sequence
from datetime import date
from functools import cached_property
from typing import Any

from pydantic import Field

from sayagain.inputs.fields import Name
from sayagain.inputs.listed import Value
from sayagain.inputs.problems import Problem
from sayagain.inputs.text import quoted
from sayagain.language.lexicon import Lexicon
from sayagain.language.meaning import UNHEARD
from sayagain.slots.slot import Part, Slot

HOUR, MINUTE = range(2)
_TIME = re.compile(r"([01]?[0-9]|2[0-3]):[0-5][0-9]")


class TimeSlot(Slot):
    range: tuple[Name, Name] | None = None
    """Time: the earliest and the latest."""
    step: int = Field(default=1, ge=1, le=60)
    """Time: callers' times fall on multiples of this many minutes."""

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        numbers = {"hour": range(24), "minute": range(0, 60, self.step)}
        return tuple(Part(tuple(f"{number:02}" for number in numbers[name]), name) for name in numbers)

    @cached_property
    def bounds(self) -> tuple[int, int]:
        """The earliest and the latest time, in minutes after midnight."""
        ends = map(self.split, self.range or ("00:00", "23:59"))
        earliest, latest = (60 * int(hour) + int(minute) for hour, minute in ends)
        return earliest, latest

    def check_keys(self) -> None:
        for position, end in enumerate(self.range or ()):
            if not _TIME.fullmatch(end.strip()):
                raise Problem(f"{quoted(end)} is not a time from 00:00 to 23:59", "range", position)
        if 60 % self.step:
            raise Problem("the step must divide an hour, as 5, 15 and 30 do", "step")
        earliest, latest = self.bounds
        if earliest > latest:
            raise Problem("give the earliest time first; a range cannot cross midnight", "range")
        if latest - latest % self.step < earliest:
            raise Problem(f"no multiple of {self.step} minutes is in this range", "range")

    def follow(self, state: Any, position: int, piece: str, today: date) -> Hashable | None:
        """Allow the times in range. After the hour, the state is that hour's allowed minutes."""
        if position == HOUR:
            earliest, latest = (end - 60 * int(piece) for end in self.bounds)
            return range(max(earliest, 0), min(latest + 1, 60))
        return () if int(piece) in state else None

    def join(self, pieces: Sequence[str]) -> str:
        return ":".join(pieces)

    def split(self, text: str) -> list[str]:
        return [piece if piece == UNHEARD else piece.zfill(2) for piece in re.split("[-:]", text.strip())]

    def spoken(self, part: Part, lexicon: Lexicon) -> tuple[Value, ...]:
        return tuple(Value(value=str(int(piece))) for piece in part.values)
