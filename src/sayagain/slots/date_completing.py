"""Completing what was said of a date, from the slot's range, today, and what the call holds."""

from calendar import monthrange
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import chain, islice
from typing import NamedTuple

from sayagain.language.meaning import INEXACT, UNHEARD
from sayagain.language.utterance import Context, Reading, mention_of

YEAR, MONTH, DAY = range(3)
FIRST_YEAR, LAST_YEAR = 1900, 2099

# These trusts are set by judgment. None is above INEXACT, so such a date is read out before it is accepted.
IMPLIED = INEXACT
"""The trust in a part that was not said, and is taken from the next date that fits."""
AMBIGUOUS = 0.7
"""The trust in the likelier of two meanings, as for "next Friday", or a date beside the wrong weekday."""
CONFLICTING = 0.5
"""The trust in a date whose words point two ways, with little to choose between them."""

_LEAP_YEAR = 2000
_BIRTH_YEARS = 10
"""A range that reaches this many years back, and hardly ahead, is for dates of birth."""
_YEARS_AHEAD = 15
"""With no range, a year of two digits that would be further ahead than this is in the last century."""
_SOON = timedelta(days=62)
_JUST_GONE = timedelta(days=7)
_MONTHS_SEARCHED = 100
"""Enough to reach the next 29th of February."""


class Fields(NamedTuple):
    """A date as it was said. The year may have two digits."""

    year: str | None = None
    month: int | None = None
    day: int | None = None
    weekday: int | None = None
    backwards: bool = False
    """Whether the caller put it in the past, as in "last March"."""


def is_birth_range(bounds: tuple[date, date], today: date) -> bool:
    """Tell whether a range is one of birth dates, for which a year that was not said is never guessed."""
    return bounds[0].year <= today.year - _BIRTH_YEARS and bounds[1].year <= today.year + 1


def months_after(day: date, months: int) -> date:
    """Return the same day some months on, or the last day of that month if it is shorter."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    year = min(max(year, FIRST_YEAR - 1), LAST_YEAR + 1)  # no slot allows these, and `date` can hold them
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def in_week_of(day: date, weekday: int) -> date:
    """Return that weekday in the same week, which runs from Monday to Sunday."""
    return day + timedelta(days=weekday - day.weekday())


class Calendar:
    """Turns what was said of a date into a reading, for one slot at one point in a call."""

    def __init__(self, name: str, bounds: tuple[date, date], context: Context, *, bounded: bool) -> None:
        """`bounded` says that the task gave the bounds."""
        self.name, self.today, self.bounded = name, context.today, bounded
        self.earliest, self.latest = bounds
        self.is_birth = is_birth_range(bounds, context.today)
        held = context.holds(name) or (UNHEARD,) * 3
        self.held = [None if text == UNHEARD else int(text or 0) for text in held]
        year, month, day = self.held
        self.discussed: date | None = None
        """The whole date that is held, if the prompt was about it."""
        if year and month and day and self.allows(year, month, day) and context.in_focus(name):
            self.discussed = date(year, month, day)

    def allows(self, year: int, month: int | None = None, day: int | None = None) -> bool:
        """Tell whether the slot has a date with these parts."""
        if month and day and day > monthrange(year, month)[1]:
            return False
        first, last = (year, month or 1, day or 1), (year, month or 12, day or 31)
        earliest, latest = ((end.year, end.month, end.day) for end in (self.earliest, self.latest))
        return last >= earliest and first <= latest

    def years(self, digits: str) -> list[int]:
        """Return the allowed years that two or four digits may stand for, likeliest first."""
        if len(digits) == 4:
            return [int(digits)] if self.allows(int(digits)) else []
        years = [year for year in (2000 + int(digits), 1900 + int(digits)) if self.allows(year)]
        if self.bounded:
            return years
        return [year for year in years if year <= self.today.year + _YEARS_AHEAD][:1]

    def on(self, days: Sequence[date], trust: float = 1.0) -> Reading:
        """Read whole dates, likeliest first, or nothing if the slot allows none of them.

        `trust` goes to the day, and to any other part in which the dates differ.
        """
        allowed = [(day.year, day.month, day.day) for day in days if self.earliest <= day <= self.latest]
        return tuple(
            self._mention(part, numbers, trust if part == DAY or len(set(numbers)) > 1 else 1.0)[0]
            for part, numbers in enumerate(zip(*allowed, strict=True))
        )

    def reading(self, said: Fields) -> Reading:
        """Read the parts that were said, and fill in those that they imply.

        A date outside the range gives nothing, or the tracker would offer another date in its place.
        """
        years, trust = self.years(said.year) if said.year else [], 1.0
        if said.month and (said.day or 0) > monthrange(years[0] if years else _LEAP_YEAR, said.month)[1]:
            said, trust = said._replace(day=None), CONFLICTING
        years = [year for year in years if self.allows(year, said.month, said.day)]
        if said.year and not years:
            if not self.is_birth:
                return ()
            trust = min(trust, IMPLIED)  # nobody is born outside the range, so the year was misheard
        if not (said.year or self.is_birth or self._fits_held(said)):
            return self._completed(said, trust)
        year, month = years[0] if years else self.held[YEAR], said.month or self.held[MONTH]
        days, day_trust = [said.day] if said.day else [], trust
        if said.weekday is not None and year and month and said.day and self.allows(year, month, said.day):
            if (named := date(year, month, said.day)).weekday() != said.weekday:
                days, day_trust = [said.day, self._by_weekday(named, said.weekday).day], AMBIGUOUS
        return (
            *self._mention(YEAR, years, min(trust, 1.0 if len(years) == 1 else AMBIGUOUS)),
            *self._mention(MONTH, [said.month] if said.month else [], trust),
            *self._mention(DAY, days, day_trust),
        )

    def nearest(self, said: Fields) -> date | None:
        """Return the date to count from in "a week after March third". It need not be in the range."""
        if said.year and said.month and (years := self.years(said.year)):
            return date(years[0], said.month, min(said.day or 1, monthrange(years[0], said.month)[1]))
        backwards = said.backwards or self.latest <= self.today
        return next(_occurrences(said.month, said.day, self.today, -1 if backwards else 1), None)

    def _mention(self, part: int, numbers: Sequence[int], trust: float) -> Reading:
        texts = [f"{number:02}" for number in numbers]
        return (mention_of(self.name, part, *texts, trust=trust),) if texts else ()

    def _fits_held(self, said: Fields) -> bool:
        """Tell whether the words add to or correct the date that is held, and leave its year as it is."""
        year, month, day = self.held
        if not year or said.backwards or not self.allows(year, said.month or month, said.day or day):
            return False
        if not month or abs(year - self.today.year) > 1:  # the caller must have named that year
            return True
        today = self.today.year, self.today.month, self.today.day
        falls_behind = (year, month, said.day or 31) < today <= (year, month, day or 31)
        return not said.month and not falls_behind

    def _completed(self, said: Fields, trust: float) -> Reading:
        """Read a month, a day or both as the next such date, or the last one if none is to come."""
        month = said.month or (None if self.held[DAY] else self.held[MONTH])
        dates = list(islice(self._allowed(month, said.day or self.held[DAY], said.backwards), 14))
        if not dates and not said.day:  # the day that is held may be wrong too
            dates = list(islice(self._allowed(month, None, said.backwards), 2))
        if not dates:
            return ()
        first, implied = dates[0], 1.0 if len(dates) == 1 else IMPLIED
        if not said.day and month == self.today.month and len(dates) > 1:
            implied = AMBIGUOUS  # the day will show whether this month is meant, or the same next year
        if said.weekday is not None and said.day:
            if first.weekday() == said.weekday:
                return self.on([first])
            gone = next(_occurrences(said.month, said.day, self.today, -1), first)
            is_recent = abs(self.today - gone) <= (_SOON if said.month else _JUST_GONE)
            if is_recent and gone.weekday() == said.weekday:  # the weekday shows that the past is meant
                return self.on([gone], AMBIGUOUS)
            # "Monday the 16th" may be a later month's, though in a range a slip is likelier than a long wait.
            later = [one for one in dates if one.weekday() == said.weekday and not month]
            later = [one for one in later if not self.bounded or abs(one - self.today) <= _SOON]
            dates = [*later[:1], first, self._by_weekday(first, said.weekday)]
            return self.on(dates, CONFLICTING if later else AMBIGUOUS)
        return (
            *self._mention(YEAR, [first.year], min(trust, implied if month else 1.0)),
            *self._mention(MONTH, [first.month], trust if month else implied),
            *self._mention(DAY, [said.day] if said.day else [], trust),
        )

    def _allowed(self, month: int | None, day: int | None, backwards: bool) -> Iterator[date]:
        """Yield the dates in range with this month and day: those to come, and then those gone by."""
        ahead = () if backwards else _occurrences(month, day, max(self.today, self.earliest), 1)
        behind = _occurrences(month, day, min(self.today, self.latest + timedelta(days=1)), -1)
        return (one for one in chain(ahead, behind) if self.allows(one.year, one.month, day))

    @staticmethod
    def _by_weekday(day: date, weekday: int) -> date:
        """Return the nearest date that does fall on the weekday."""
        return day + timedelta(days=(weekday - day.weekday() + 3) % 7 - 3)


def _occurrences(month: int | None, day: int | None, start: date, step: int) -> Iterator[date]:
    """Yield the dates with this month and day from `start` on, or those before it if `step` is -1.

    With no day, each is the first of its month.
    """
    first = start.year * 12 + start.month - 1
    skipped = (step * (month - start.month)) % 12 if month else 0
    for count in range(skipped, _MONTHS_SEARCHED if month else 24, 12 if month else 1):
        year, index = divmod(first + step * count, 12)
        if (day or 1) <= 28 or (day or 1) <= monthrange(year, index + 1)[1]:
            is_ahead = (year, index + 1, day or 31) >= (start.year, start.month, start.day)
            if is_ahead == (step > 0):
                yield date(year, index + 1, day or 1)
