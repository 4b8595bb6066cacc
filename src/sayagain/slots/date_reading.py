"""Dates: "March third nineteen eighty 4", "4/5/62", "next Tuesday", "no, the fourth"."""

from calendar import monthrange
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import islice
from typing import NamedTuple

from sayagain.language.meaning import UNHEARD
from sayagain.language.numerals import numbers_at, padded_numbers_at
from sayagain.language.utterance import Context, Find, Reading, Utterance, doubted, mention_of

YEAR, MONTH, DAY = range(3)
FIRST_YEAR, LAST_YEAR = 1900, 2099
OUT_OF_RANGE = 0.5
"""The trust in a date that the slot does not allow, which was probably misheard."""
MOST_PARSES = 24
_LEAP_YEAR = 2000


class Fields(NamedTuple):
    """A date as it was said. The year may have two digits."""

    year: str | None = None
    month: int | None = None
    day: int | None = None


class Calendar:
    """Completes what was said of a date, from the slot's range and what the call holds."""

    def __init__(
        self, name: str, bounds: tuple[date, date], context: Context, *, bounded: bool, is_birth: bool
    ) -> None:
        """`bounded` says that the task gave the bounds."""
        self.name, self.today, self.bounded, self.is_birth = name, context.today, bounded, is_birth
        self.earliest, self.latest = bounds
        held = context.holds(name) or (UNHEARD,) * 3
        self.held = [None if text == UNHEARD else int(text or 0) for text in held]

    def reading(self, said: Fields) -> Reading:
        month, day, trust = said.month, said.day, 1.0
        years = self._years(said.year) if said.year else []
        if said.year and not years:
            return ()
        if month and day and day > monthrange(years[0] if years else _LEAP_YEAR, month)[1]:
            day, trust = None, OUT_OF_RANGE
        if not years and month and day:
            years = self._implied_year(month, day)
        if day and not month and not years and not any(self.held) and (only := self._only_date(day)):
            years, month = [only.year], only.month
        if years and not self._allows(years[0], month, day):
            trust = OUT_OF_RANGE
        mentions = []
        if years:
            mentions.append(
                mention_of(self.name, YEAR, *map(str, years), trust=trust if len(years) == 1 else 0.85)
            )
        for index, value in ((MONTH, month), (DAY, day)):
            if value:
                mentions.append(mention_of(self.name, index, f"{value:02}", trust=trust))
        return tuple(mentions)

    def on(self, day: date) -> Reading:
        return self.reading(Fields(str(day.year), day.month, day.day))

    def _allows(self, year: int, month: int | None, day: int | None) -> bool:
        first, last = (year, month or 1, day or 1), (year, month or 12, day or 31)
        return last >= self.earliest.timetuple()[:3] and first <= self.latest.timetuple()[:3]

    def _years(self, digits: str) -> list[int]:
        if len(digits) == 4:
            return [int(digits)] if FIRST_YEAR <= int(digits) <= LAST_YEAR else []
        both = sorted(
            (century + int(digits) for century in (1900, 2000)), key=lambda year: abs(year - self.today.year)
        )
        if self.is_birth:
            both = [year for year in both if year <= self.today.year]
        allowed = [year for year in both if self._allows(year, None, None)]
        return allowed if self.bounded and allowed else both[:1]

    def _implied_year(self, month: int, day: int) -> list[int]:
        """Return the year that goes without saying, if there is one."""
        if self.is_birth:
            return []
        first, last = (self.earliest.year, self.latest.year) if self.bounded else (self.today.year, LAST_YEAR)
        years = (year for year in range(first, last + 1) if day <= monthrange(year, month)[1])
        if self.bounded:
            allowed = [year for year in years if self._allows(year, month, day)]
            return allowed if len(allowed) == 1 else []
        if (held := self.held[YEAR]) and not 0 <= held - self.today.year <= 1:
            return []  # the caller is correcting the day of a year that they named
        return list(islice((year for year in years if date(year, month, day) >= self.today), 1))

    def _only_date(self, day: int) -> date | None:
        length = (self.latest - self.earliest).days + 1
        days = (self.earliest + timedelta(days=offset) for offset in range(length if length < 62 else 0))
        matching = [one for one in days if one.day == day]
        return matching[0] if len(matching) == 1 else None


def from_figures(figures: str, month_first: bool) -> Fields | None:
    """Read eight, six or four digits as a date in the language's order."""
    if len(figures) not in (4, 6, 8):
        return None
    usual = _ordered(int(figures[:2]), int(figures[2:4]), figures[4:] or None, month_first, swap=False)
    if len(figures) == 8 and not (usual and FIRST_YEAR <= int(figures[4:]) <= LAST_YEAR):
        return _ordered(int(figures[4:6]), int(figures[6:]), figures[:4], month_first=True, swap=False)
    return usual


def _ordered(
    first: int, second: int, year: str | None, month_first: bool, swap: bool = True
) -> Fields | None:
    """Take two numbers as a month and a day. With `swap`, 25/3 is the 25th of March in any language."""
    usual = (first, second) if month_first else (second, first)
    for month, day in (usual, usual[::-1]) if swap else (usual,):
        if 1 <= month <= 12 and 1 <= day <= 31:
            return Fields(year, month, day)
    return None


class _Item(NamedTuple):
    end: int
    kind: str
    """m for a month's name, o for an ordinal, n for a number under 100, y for a full year."""
    digits: str


def find_dates(said: Utterance, calendar: Calendar, context: Context) -> Iterator[Find]:
    """Yield each date. Words that could be something else count only if the prompt was about the slot."""
    index = 0
    while index < len(said):
        find = _absolute(said, index, calendar, context) or _relative(said, index, calendar)
        if find and (find.certain or context.in_focus(calendar.name)):
            yield find
            index = find.end
        else:
            index += 1


def _relative(said: Utterance, start: int, calendar: Calendar) -> Find | None:
    today, trust = calendar.today, 1.0
    if ahead := said.lookup("days_ahead", start):
        end, days = ahead
    elif weekday := said.lookup("weekday", said.skip("next", said.skip("next_week", start))):
        end, days = said.skip("next", weekday[0]), (weekday[1] - today.weekday()) % 7
        if said.has("next_week", start) or said.has("next_week", weekday[0]):
            end, days = said.skip("next_week", weekday[0]), 7 - today.weekday() + weekday[1]
        elif calendar.latest <= today:
            days = days - 7
        elif days == 0 or end - start > 1:
            days, trust = days or 7, 0.85  # people differ on which Friday "next Friday" is
    else:
        count = numbers_at(said, said.skip("in", start))
        if not count or len(count[0].digits) > 3:
            return None
        end = max(said.skip("days", count[0].end), said.skip("weeks", count[0].end))
        if end == count[0].end or not (said.has("in", start) or said.has("from_now", end)):
            return None
        days = count[0].value * (7 if said.has("weeks", count[0].end) else 1)
        end = said.skip("from_now", end)
    if calendar.is_birth:
        return None
    reading = doubted(calendar.on(today + timedelta(days=days)), trust)
    everyday = said.words[start] in said.lexicon.common
    return Find(start, end, readings={calendar.name: reading}, everyday=everyday, certain=True)


def _absolute(said: Utterance, start: int, calendar: Calendar, context: Context) -> Find | None:
    first, piece = start, context.piece(calendar.name)
    for index, kind in enumerate(("year", "month", "day")):
        if said.has(kind, start):  # "the year is 84"
            first, piece = said.skip("date_link", said.skip("is", start + 1)), range(index, index + 1)
    if weekday := said.lookup("weekday", start):
        first = said.skip("date_link", weekday[0])
    if piece is None and any(calendar.held) and calendar.held.count(None) == 1:
        piece = range(calendar.held.index(None), calendar.held.index(None) + 1)
    parses = sorted(islice(_parses(said, first, 3), MOST_PARSES), key=lambda items: -items[-1].end)
    for items in parses:
        kinds, end = "".join(item.kind for item in items), items[-1].end
        fields = _fields(items, kinds, said.lexicon.month_first, piece)
        if numbers_at(said, end) and "m" not in kinds and not said.pause_before(end) and len(items) < 3:
            continue
        if fields and (reading := calendar.reading(fields)):
            punctuated = len(items) == 3 and all(
                token.gap in ("/", "-", ".") for token in said.tokens[first + 1 : end]
            )
            in_figures = (
                punctuated
                and said.words[first].isdigit()
                and ("y" in kinds or said.tokens[end - 1].gap == "/")
            )
            certain = ("m" in kinds and len(items) > 1) or in_figures
            everyday = len(items) == 1 and kinds != "y"
            return Find(start, end, readings={calendar.name: reading}, everyday=everyday, certain=certain)
    return _in_one_run(said, start, calendar) if first == start else None


def _in_one_run(said: Utterance, start: int, calendar: Calendar) -> Find | None:
    """Find a date such as "04051962", said as one word or digit by digit."""
    figures, end = "", start
    while len(figures) <= 8 and (numbers := padded_numbers_at(said, end)):
        figures, end = figures + numbers[0].digits, numbers[0].end
    fields = from_figures(figures, said.lexicon.month_first) if len(figures) > 4 else None
    reading = calendar.reading(fields) if fields else ()
    return Find(start, end, readings={calendar.name: reading}) if reading else None


def _parses(said: Utterance, index: int, most: int) -> Iterator[tuple[_Item, ...]]:
    for item in _items(said, index):
        if most > 1:
            following = said.after_fillers(item.end)
            following = said.skip("date_link", said.skip("date_link", following))
            for rest in _parses(said, following, most - 1):
                yield item, *rest
        yield (item,)


def _items(said: Utterance, index: int) -> Iterator[_Item]:
    if month := said.lookup("month", index):
        yield _Item(month[0], "m", str(month[1]))
    four = [said.lookup("cardinal", at) or said.lookup("like_digit", at) for at in range(index, index + 4)]
    if len(singles := "".join(str(one[1]) for one in four if one and one[1] < 10)) == 4:
        yield from _year_items(said, index + 4, singles)  # "one nine eight four"
    for number in padded_numbers_at(said, index):
        if number.ordinal:
            yield _Item(number.end, "o", number.digits)
            return  # "thirty first" is never 30 and then 1st
        if number.digits in ("19", "20"):
            for rest in padded_numbers_at(said, number.end):
                if len(rest.digits) == 2 and not rest.ordinal:
                    yield from _year_items(said, rest.end, number.digits + rest.digits)
        if len(number.digits) == 4:
            yield from _year_items(said, number.end, number.digits)
        elif len(number.digits) <= 2:
            yield _Item(number.end, "n", number.digits)
            return  # nor is "twenty one" 20 and then 1


def _year_items(said: Utterance, end: int, digits: str) -> Iterator[_Item]:
    if not FIRST_YEAR <= int(digits) <= LAST_YEAR:
        return
    unit = numbers_at(said, end)
    if digits.endswith("0") and unit and len(unit[0].digits) == 1 and not said.pause_before(end):
        if not unit[0].ordinal and not any(said.has(name, unit[0].end) for name in ("am", "pm", "oclock")):
            yield _Item(unit[0].end, "y", digits[:3] + unit[0].digits)  # "1980 4"
    yield _Item(end, "y", digits)


def _fields(items: tuple[_Item, ...], kinds: str, month_first: bool, piece: range | None) -> Fields | None:
    values = [int(item.digits) for item in items]
    last = items[-1].digits
    ends_in_year = kinds[-1] == "y" or (kinds[-1] == "n" and len(last) == 2)
    if kinds == "y":
        return Fields(year=last)
    if kinds == "m":
        return Fields(month=values[0])
    if kinds in ("n", "o"):
        asked = piece.start if piece and len(piece) == 1 else None
        if ends_in_year and (asked == YEAR or values[0] > 31):
            return Fields(year=last)
        if asked == MONTH:
            return Fields(month=values[0]) if 1 <= values[0] <= 12 else None
        return Fields(day=values[0]) if 1 <= values[0] <= 31 else None
    if kinds == "my" or (kinds == "mn" and values[1] > 31):
        return Fields(last, values[0])
    if kinds == "oy" and 1 <= values[0] <= 31:
        return Fields(last, day=values[0])
    year = None
    if len(kinds) == 3 and kinds[0] == "y":
        year, kinds, values, month_first = items[0].digits, kinds[1:], values[1:], True
    elif len(kinds) == 3 and ends_in_year:
        year, kinds = last, kinds[:2]
    if kinds in ("mn", "mo", "nm", "om", "on", "oo"):
        return _ordered(values[0], values[1], year, month_first=kinds[0] == "m", swap=False)
    return _ordered(values[0], values[1], year, month_first) if kinds == "nn" else None
