"""Dates that are counted from another: "tomorrow", "a week from Friday", "last Monday", "Christmas Eve"."""

from calendar import monthrange
from datetime import date, timedelta
from typing import NamedTuple

from sayagain.language.meaning import FAINT
from sayagain.language.numerals import numbers_at
from sayagain.language.utterance import Utterance
from sayagain.slots.date_completing import (
    AMBIGUOUS,
    CONFLICTING,
    IMPLIED,
    MONTH,
    YEAR,
    Calendar,
    Fields,
    in_week_of,
    months_after,
)
from sayagain.slots.date_naming import named_at

ANY_DAY = 0.9 * FAINT
"""The trust in Monday when only a week is named. This guess keeps the week for the answer to come."""
_WEEK = timedelta(days=7)
_SATURDAY = 5
_MOST_OFFSETS = 2


class Counted(NamedTuple):
    """Some words, and the dates that they may mean, likeliest first."""

    end: int
    days: tuple[date, ...]
    trust: float = 1.0


class _Duration(NamedTuple):
    end: int
    months: int
    days: int
    trust: float

    def after(self, day: date, sign: int = 1) -> date:
        return months_after(day, sign * self.months) + timedelta(days=sign * self.days)


def counted_at(
    said: Utterance, start: int, calendar: Calendar, offsets: int = _MOST_OFFSETS
) -> Counted | None:
    """Read the longest counted date that begins at this word, with at most so many offsets inside it."""
    found = [
        _offset(said, start, calendar, offsets) if offsets else None,
        _weekday_of_month(said, start, calendar),
        _holiday(said, start, calendar),
        _week(said, start, calendar),
        _day(said, start, calendar),
    ]
    return max(filter(None, found), key=lambda one: one.end, default=None)


def _day(said: Utterance, start: int, calendar: Calendar) -> Counted | None:
    """Read a day such as "tomorrow" or "next Friday", with any week that follows it."""
    if ahead := said.lookup("days_ahead", start):
        if _is_the_morning(said, start, ahead[0]):
            return None
        counted = Counted(ahead[0], (calendar.today + timedelta(days=ahead[1]),))
    elif (beside := said.lookup("days_beside", start)) and calendar.discussed:  # "no, the day after"
        return Counted(beside[0], (calendar.discussed + timedelta(days=beside[1]),), IMPLIED)
    else:
        step = said.lookup("step", start)
        weekday = said.lookup("weekday", step[0] if step else start)
        if not weekday:
            return None
        is_another_day = said.lookup("days_ahead", weekday[0])  # "el viernes, pasado mañana"
        end = weekday[0] if is_another_day else said.skip("step_after", weekday[0])
        is_this = any(said.lookup("step", at) == (at + 1, 0) for at in (max(start - 1, 0), start))
        if end > weekday[0]:
            step = said.lookup("step", weekday[0])
        following = said.skip("date_link", end)
        week = said.lookup("weeks_ahead", end) or said.lookup("weeks_ahead", following)
        if week:
            return Counted(week[0], (in_week_of(calendar.today, weekday[1]) + week[1] * _WEEK,))
        if offset := _from_today(said, end, calendar):  # "Thursday in three weeks"
            return _on_weekday(offset[0], weekday[1], offset[1])
        counted = Counted(end, *_weekday(said, weekday[1], step and step[1], calendar))
        is_just_gone = 0 < (calendar.today - counted.days[0]).days <= said.lexicon.near_days_back
        if step and step[1] < 0 and is_just_gone and len(counted.days) > 1 and not is_this:
            counted = Counted(end, counted.days[::-1], AMBIGUOUS)  # they would have said "yesterday"
    if later := said.lookup("weeks_later", counted.end):  # "Friday week", "jeudi en huit"
        return Counted(later[0], (min(counted.days) + later[1] * _WEEK,), min(counted.trust, IMPLIED))
    return counted


def _is_the_morning(said: Utterance, start: int, end: int) -> bool:
    """Tell whether a word for tomorrow means the morning: "por la mañana", "el martes de mañana"."""
    if any(said.skip("am", index) >= end for index in range(max(start - 2, 0), start)):
        return True
    follows_weekday = start > 1 and said.lookup("weekday", start - 2) and said.has("date_link", start - 1)
    return bool(follows_weekday) and any(
        phrase[-1] == said.words[start] for phrase in said.lexicon.grammar["am"].meanings
    )


def _weekday(
    said: Utterance, weekday: int, step: int | None, calendar: Calendar
) -> tuple[tuple[date, ...], float]:
    """Return the dates that a weekday may mean, and the trust in the first.

    `step` is -1, 0 or 1 for "last", "this" and "next", and None for the bare name.
    """
    today = calendar.today
    coming = today + timedelta(days=(weekday - today.weekday() - 1) % 7 + 1)
    gone = today - timedelta(days=(today.weekday() - weekday - 1) % 7 + 1)
    if step == -1:
        is_near = gone == in_week_of(today, weekday)
        return ((gone, gone - _WEEK), IMPLIED) if is_near else ((gone,), 1.0)
    if step == 1:
        if coming != in_week_of(today, weekday):
            return (coming,), IMPLIED
        both = coming, coming + _WEEK
        return both[::-1] if (coming - today).days <= said.lexicon.near_days else both, AMBIGUOUS
    weeks = [week[1] for index in range(len(said)) if (week := said.lookup("weeks_ahead", index))]
    if step is None and weeks:  # "next week some time, say Thursday"
        return (in_week_of(today, weekday) + weeks[-1] * _WEEK,), AMBIGUOUS
    if step is None and calendar.discussed:  # "no, the Tuesday" keeps to the week in hand
        beside = in_week_of(calendar.discussed, weekday)
        if beside != coming and (beside > today) == (calendar.discussed > today):
            return (beside, coming), AMBIGUOUS
    looks_back = calendar.latest <= today
    if weekday == today.weekday():
        both = today, gone if looks_back else coming
        return both if step == 0 else both[::-1], AMBIGUOUS
    if looks_back:
        return (gone,), 1.0
    if step is None and said.has_anywhere("past_event"):
        return (gone, coming), CONFLICTING
    return (coming,), 1.0


def _week(said: Utterance, start: int, calendar: Calendar) -> Counted | None:
    """Read "next week on Tuesday", or a week or a weekend whose day is still to be said."""
    today = calendar.today
    if weekend := said.lookup("weekends_ahead", start):
        saturday = in_week_of(today, _SATURDAY) + weekend[1] * _WEEK
        week, weekdays, trust = (weekend[0], saturday), range(_SATURDAY, 7), AMBIGUOUS
    elif ahead := said.lookup("weeks_ahead", start):
        week, weekdays, trust = (ahead[0], today + ahead[1] * _WEEK), range(_SATURDAY), ANY_DAY
    else:
        return None
    # The day may come some words later: "next week, maybe on Tuesday".
    for index in range(week[0], min(week[0] + 5, len(said))):
        if weekday := said.lookup("weekday", index):
            return Counted(weekday[0], (in_week_of(week[1], weekday[1]),))
        role = said.phrase_at(index)
        if not (role[1] in ("filler", "unsure") if role else said.carries[index]):
            break
    if calendar.discussed and not weekend and in_week_of(calendar.discussed, 0) != in_week_of(week[1], 0):
        return Counted(week[0], (in_week_of(week[1], calendar.discussed.weekday()),), AMBIGUOUS)
    days = [in_week_of(week[1], weekday) for weekday in weekdays]
    return Counted(week[0], tuple([day for day in days if day >= today] or days), trust)


def _offset(said: Utterance, start: int, calendar: Calendar, offsets: int) -> Counted | None:
    """Read a duration from today or from another date, with any weekday that follows it."""
    found = _from_date(said, start, calendar, offsets) or _from_today(said, start, calendar)
    if not found:
        return None
    counted, duration = found
    weekday = said.lookup("weekday", said.skip("which_is", said.skip("date_link", counted.end)))
    return _on_weekday(counted._replace(end=weekday[0]), weekday[1], duration) if weekday else counted


def _from_today(said: Utterance, start: int, calendar: Calendar) -> tuple[Counted, _Duration] | None:
    """Read "in two weeks", "three days ago" or "a week later"."""
    duration = _duration(said, max(said.skip("in", start), said.skip("ago_before", start)))
    if not duration:
        return None
    end, origin, trust = duration.end, calendar.today, duration.trust
    if said.has("ago_before", start) or said.has("ago", end):
        sign, end = -1, said.skip("ago", end)
    elif said.has("in", start) or said.has("from_now", end):
        sign, end = 1, said.skip("from_now", end)
    elif said.has("later", end) or (said.has("earlier", end) and calendar.discussed):
        sign, end = (
            1 if said.has("later", end) else -1,
            max(said.skip("later", end), said.skip("earlier", end)),
        )
        origin, trust = calendar.discussed or origin, min(trust, IMPLIED)
    else:
        return None
    return Counted(end, (duration.after(origin, sign),), trust), duration


def _from_date(
    said: Utterance, start: int, calendar: Calendar, offsets: int
) -> tuple[Counted, _Duration] | None:
    """Read "a week from Friday", "the day before Christmas" or "the Monday after the 5th"."""
    weekday = said.lookup("weekday", start)
    duration = _Duration(weekday[0], 0, 0, 1.0) if weekday else _duration(said, said.skip("in", start))
    if not duration and said.has("day_article", start) and (unit := said.lookup("days_in", start + 1)):
        duration = _Duration(unit[0], 0, unit[1], 1.0 if unit[1] == 1 else CONFLICTING)
    if not duration and (beside := said.lookup("days_beside", start)):  # "la veille de Pâques"
        origin = _origin(said, said.skip("date_link", beside[0]), calendar, offsets - 1)
        duration = _Duration(beside[0], 0, beside[1], 1.0)
        return origin and (origin._replace(days=tuple(map(duration.after, origin.days))), duration)
    if not duration:
        return None
    before = said.skip("date_before", duration.end)
    if said.lookup("days_ahead", said.skip("ago", duration.end)):  # "a week ago yesterday"
        before = said.skip("ago", duration.end)
    sign, index = (-1, before) if before > duration.end else (1, said.skip("date_after", duration.end))
    if index > duration.end:
        origin = _origin(said, said.skip("day_article", index), calendar, offsets - 1)
    elif duration.days and duration.days % 7 == 0 and not said.has("in", start):  # "a week on Friday"
        origin = _day(said, said.skip("on", index), calendar)
    else:
        return None
    if not origin:
        return None
    days = [duration.after(day, sign) for day in origin.days]
    if weekday:
        days = [
            day + sign * timedelta(days=(sign * (weekday[1] - day.weekday()) - 1) % 7 + 1) for day in days
        ]
    return Counted(origin.end, tuple(days), min(origin.trust, duration.trust)), duration


def _origin(said: Utterance, start: int, calendar: Calendar, offsets: int) -> Counted | None:
    counted, named = counted_at(said, start, calendar, offsets), named_at(said, start, calendar)
    if named and named.fields.day and not named.everyday and (not counted or named.end > counted.end):
        day = calendar.nearest(named.fields)
        agrees = day and named.fields.weekday in (None, day.weekday())
        return Counted(named.end, (day,), IMPLIED if agrees else CONFLICTING) if day else None
    return counted


def _on_weekday(counted: Counted, weekday: int, duration: _Duration) -> Counted:
    """Move a date to the weekday that was said with it. After a count of days, the two should agree."""
    day = counted.days[0]
    if day.weekday() == weekday:
        return counted
    if duration.months:
        return Counted(counted.end, (day + timedelta(days=(weekday - day.weekday()) % 7),), CONFLICTING)
    if duration.days % 7:
        return Counted(counted.end, (day, in_week_of(day, weekday)), CONFLICTING)
    return Counted(counted.end, (in_week_of(day, weekday),), min(counted.trust, IMPLIED))


def _duration(said: Utterance, start: int) -> _Duration | None:
    """Read "a fortnight", "about three weeks" or "two months and a day"."""
    index = said.skip("roughly", start)
    end, months, days, trust = start, 0, 0, IMPLIED if index > start else 1.0
    while True:
        numbers = [one for one in numbers_at(said, index) if not one.ordinal and len(one.digits) <= 3]
        count = said.lookup("count", index) or (numbers and (numbers[0].end, numbers[0].value))
        if idiom := said.lookup("idiomatic_days", index):  # "quinze jours" is two weeks
            end, days, trust = idiom[0], days + idiom[1], AMBIGUOUS
        elif count and (unit := said.lookup("days_in", count[0])):
            end, days = unit[0], days + count[1] * unit[1]
        elif count and (unit := said.lookup("months_in", count[0])):
            end, months = unit[0], months + count[1] * unit[1]
        else:
            return _Duration(end, months, days, trust) if end > start else None
        index = said.skip("number_link", end)


def _weekday_of_month(said: Utterance, start: int, calendar: Calendar) -> Counted | None:
    """Read "the first Monday in April" or "the last Friday of the month"."""
    numbers, step = numbers_at(said, start), said.lookup("step", start)
    if numbers and numbers[0].ordinal and 1 <= numbers[0].value <= 5:
        index, place = numbers[0].end, numbers[0].value - 1
    elif step and step[1] < 0:
        index, place = step[0], -1
    else:
        return None
    weekday = said.lookup("weekday", index)
    if not weekday:
        return None
    named = named_at(said, weekday[0], calendar) or named_at(
        said, said.skip("date_link", weekday[0]), calendar
    )
    year, month = calendar.held[YEAR], calendar.held[MONTH]
    if named and named.fields.month and not named.fields.day:
        end, fields = named.end, named.fields
    elif year and month and not named and (place >= 0 or not calendar.discussed):
        end, fields = weekday[0], Fields(str(year), month)
    else:
        return None
    first = calendar.nearest(fields)
    if not first:
        return None
    days = _nth_weekday(first, weekday[1], place)
    if days and days[0] < calendar.today < calendar.latest and not (fields.year or fields.backwards):
        return Counted(end, _nth_weekday(months_after(first, 12), weekday[1], place), IMPLIED)
    return Counted(end, days)


def _nth_weekday(first: date, weekday: int, place: int) -> tuple[date, ...]:
    """Return a month's weekday at this place, or nothing if it has too few."""
    days = range(1 + (weekday - first.weekday()) % 7, monthrange(first.year, first.month)[1] + 1, 7)
    return (first.replace(day=days[place]),) if place < len(days) else ()


def _holiday(said: Utterance, start: int, calendar: Calendar) -> Counted | None:
    """Read "Christmas Eve", "last Easter" or "Thanksgiving 2030"."""
    step = said.lookup("step", start)
    index = step[0] if step else start
    tables = ("holiday", "weekday_holiday", "days_from_easter")
    found = max(((*entry, table) for table in tables if (entry := said.lookup(table, index))), default=None)
    if not found:
        return None
    end, number, table = found
    named = named_at(said, said.skip("date_link", end), calendar)
    if named and named.fields.year and not named.everyday and not (named.fields.month or named.fields.day):
        years = calendar.years(named.fields.year)
        return Counted(named.end, tuple(_holiday_in(year, table, number) for year in years[:1]))
    if said.has("step_after", end):
        step, end = said.lookup("step", end), said.skip("step_after", end)
    today = calendar.today
    days = [_holiday_in(today.year + offset, table, number) for offset in (-1, 0, 1)]
    if (step and step[1] < 0) or calendar.latest <= today:
        return Counted(end, (max(day for day in days if day < today),), IMPLIED)
    return Counted(end, (min(day for day in days if day >= today),), IMPLIED)


def _holiday_in(year: int, table: str, number: int) -> date:
    """Return a holiday's date from its number in a table of words.toml, which explains the numbers."""
    if table == "days_from_easter":
        return _easter(year) + timedelta(days=number)
    if table == "holiday":
        return date(year, *divmod(number, 100))
    first = date(year, *divmod(number // 10, 100))
    return first + timedelta(days=(number % 10 - first.weekday()) % 7)


def _easter(year: int) -> date:
    """Return Western Easter Sunday by Gauss's rule, with the constants that hold from 1900 to 2099."""
    to_full_moon = (19 * (year % 19) + 24) % 30
    to_sunday = (2 * (year % 4) + 4 * (year % 7) + 6 * to_full_moon + 5) % 7
    is_too_late = to_sunday == 6 and to_full_moon >= 28
    return date(year, 3, 22) + timedelta(days=to_full_moon + to_sunday - 7 * is_too_late)
