"""A day of the calendar, written 2030-12-31."""

import re
from calendar import isleap, monthrange
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from datetime import date, timedelta
from functools import cached_property, lru_cache
from typing import Any

from sayagain.inputs.fields import Name
from sayagain.inputs.listed import Value
from sayagain.inputs.problems import Problem
from sayagain.inputs.text import quoted
from sayagain.language.lexicon import Lexicon, Words
from sayagain.language.meaning import UNHEARD, Span
from sayagain.language.speaking import Speaker, fill
from sayagain.language.utterance import Context, Find, Reading, Utterance
from sayagain.slots.date_completing import (
    DAY,
    FIRST_YEAR,
    LAST_YEAR,
    MONTH,
    YEAR,
    Calendar,
    Fields,
    is_birth_range,
)
from sayagain.slots.date_figures import from_figures
from sayagain.slots.date_reading import find_dates
from sayagain.slots.layouts import padded_pieces, rewritten, rewritten_alike, two_digits
from sayagain.slots.part import Part
from sayagain.slots.slot import Slot

_FIRST, _LAST = date(FIRST_YEAR, 1, 1), date(LAST_YEAR, 12, 31)
_DAYS_IN_A_YEAR = 366
_MONTH_LENGTHS = (31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
_LAYOUTS = (
    "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y/%m/%d", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%B %d, %Y",
    "%b %d, %Y", "%d-%m-%Y", "%m-%d-%Y", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S",
)  # fmt: skip
_RELATIVE = re.compile(r"today\s*(?:([+-])\s*(\d{1,5})\s*([dy]?))?")


class DateSlot(Slot):
    range: tuple[Name, Name] | None = None
    """Date: the earliest and the latest. Each may also be `today`, `today+90` or `today-120y`."""

    depends_on_today = True

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        return (
            Part(two_digits(range(FIRST_YEAR, LAST_YEAR + 1)), "year", wording="year"),
            Part(two_digits(range(1, 13)), "month"),
            Part(two_digits(range(1, 32)), "day", wording="day"),
        )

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
        return padded_pieces(text)

    def meanings(self, text: str) -> list[str]:
        return rewritten(text, _LAYOUTS, "%Y-%m-%d")

    def admitting(self, texts: Sequence[str], today: date) -> Slot:
        days = [self.join(pieces) for text in texts if (pieces := self.pieces_of(text))]
        days = [day for day in days if self._is_a_day(self.split(day))]
        ends = [*map(str, self.bounds(today))]
        wider = [min(*ends, *days), max(*ends, *days)]
        return self if wider == ends else self.model_copy(update={"range": tuple(wider)})

    def magnitude(self, pieces: Sequence[str]) -> float | None:
        return date(*map(int, pieces)).toordinal()

    @property
    def is_personal(self) -> bool:
        return self._is_birth_date()

    def keys_of(self, cells: Collection[str]) -> Iterable[str]:
        others = [cell for cell in cells if not self.pieces_of(cell)]
        written = rewritten_alike(others, _LAYOUTS, "%Y-%m-%d")
        return super().keys_of([written.get(cell, cell) for cell in cells])

    def spoken(self, part: Part, lexicon: Lexicon) -> tuple[Value, ...]:
        texts = lexicon.month_names if part.name == "month" else [str(int(piece)) for piece in part.values]
        return tuple(Value(value=text) for text in texts)

    def say(self, pieces: Sequence[str], speaker: Speaker) -> str:
        """Where the range is under a year, give the weekday and no year, as people do."""
        earliest, latest = self.bounds(date.today())
        if (latest - earliest).days <= _DAYS_IN_A_YEAR and self._is_a_day(pieces):
            return self._with_weekday(_worded([UNHEARD, *pieces[1:]], speaker), pieces, speaker)
        return _worded(pieces, speaker)

    def say_in_doubt(self, pieces: Sequence[str], speaker: Speaker) -> str:
        """Add the weekday, since a caller who said "next Friday" cannot check the date without it."""
        text = self.say(pieces, speaker)
        needs_weekday = (
            text == _worded(pieces, speaker) and self._is_a_day(pieces) and not self._is_birth_date()
        )
        return self._with_weekday(text, pieces, speaker) if needs_weekday else text

    def say_range(self, speaker: Speaker, today: date) -> tuple[str, str]:
        earliest, latest = (self.split(str(end)) for end in self.bounds(today))
        if earliest[YEAR] == latest[YEAR] == str(today.year):
            earliest[YEAR] = latest[YEAR] = UNHEARD
        return _worded(earliest, speaker), _worded(latest, speaker)

    def without_range(self) -> Slot | None:
        return self.model_copy(update={"range": None}) if self.range else None

    def wordings(self, name: str) -> str:
        return "birth_date" if self._is_birth_date() else "date"

    def keys_format(self, speaker: Speaker) -> str:
        return speaker.pieces["keys_date_month_first" if speaker.lexicon.month_first else "keys_date"]

    def nouns(self, name: str, lexicon: Lexicon) -> list[Words]:
        born = lexicon.grammar["born"].meanings if self._is_birth_date() else ()
        usual = [*lexicon.grammar["date_noun"].meanings, *(words[:1] for words in born)]
        return super().nouns(name, lexicon) + usual

    def find(self, said: Utterance, name: str, context: Context) -> Iterator[Find]:
        return find_dates(said, self._calendar(name, context), context)

    def read_keys(self, keys: str, name: str, context: Context, lexicon: Lexicon) -> Reading:
        fields, asked = from_figures(keys, lexicon.month_first), context.piece(name)
        if asked and len(asked) == 1 and len(keys) <= 4:
            number = int(keys)
            fields = (
                Fields(year=keys) if len(keys) in (2, 4) else None,
                Fields(month=number) if 1 <= number <= 12 else None,
                Fields(day=number) if 1 <= number <= 31 else None,
            )[asked.start]
        return self._calendar(name, context).reading(fields) if fields else ()

    def caller_keys(self, pieces: Sequence[str], lexicon: Lexicon) -> str:
        if len(pieces) < len(self.parts):
            return "".join(pieces)
        year, month, day = pieces
        return month + day + year if lexicon.month_first else day + month + year

    def phrases(self, span: Span, speaker: Speaker) -> list[list[str]]:
        """Listen for the month and the day together, and then for a year that is in range."""
        earliest, latest = self.bounds(date.today())
        years = [str(year) for year in range(earliest.year, latest.year + 1)]
        in_the_year = range(max(span.start, MONTH), span.stop)
        steps = super().phrases(in_the_year, speaker) if in_the_year else []
        return [*steps, years] if YEAR in span else steps

    def _is_a_day(self, pieces: Sequence[str]) -> bool:
        return (
            UNHEARD not in pieces and int(pieces[DAY]) <= monthrange(int(pieces[YEAR]), int(pieces[MONTH]))[1]
        )

    def _with_weekday(self, text: str, pieces: Sequence[str], speaker: Speaker) -> str:
        name = speaker.lexicon.weekday_names[date.fromisoformat(self.join(pieces)).weekday()]
        return fill(speaker.pieces["with_weekday"], {"weekday": name, "date": text})

    def _is_birth_date(self) -> bool:
        return is_birth_range(self.bounds(date.today()), date.today())

    def _calendar(self, name: str, context: Context) -> Calendar:
        return Calendar(name, self.bounds(context.today), context, bounded=self.range is not None)


def _worded(pieces: Sequence[str], speaker: Speaker) -> str:
    """Word the parts of a date that are not UNHEARD."""
    year, month, day = pieces
    endings = speaker.lexicon.prompts["day_endings"]
    texts = {
        "day": "" if day == UNHEARD else day.lstrip("0") + endings.get(day.lstrip("0"), endings["default"]),
        "month": "" if month == UNHEARD else speaker.lexicon.month_names[int(month) - 1],
    }
    layout = speaker.pieces["date_month_first" if speaker.lexicon.month_first else "date"]
    text = fill(layout, texts) if all(texts.values()) else "".join(texts.values())
    if year == UNHEARD or not text:
        return text or year.replace(UNHEARD, "")
    with_year = "with_year_month_first" if speaker.lexicon.month_first and texts["day"] else "with_year"
    return fill(speaker.pieces[with_year], {"date": text, "year": year})


@lru_cache(maxsize=64)
def _date(text: str, today: date) -> date:
    """Read one end of a range."""
    relative = _RELATIVE.fullmatch(text.strip().lower())
    if relative is None:
        return date.fromisoformat(text.strip())
    sign, count, unit = relative.groups()
    offset = int(f"{sign}{count}") if count else 0
    if unit != "y":
        return today + timedelta(days=offset)
    year = today.year + offset
    return date(year, today.month, min(today.day, monthrange(year, today.month)[1]))
