"""Dates named by their parts: "March third nineteen eighty 4", "4/5/62", "the 20th of next month"."""

from calendar import monthrange
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from sayagain.language.numerals import counts_something, numbers_at, padded_numbers_at
from sayagain.language.utterance import Utterance
from sayagain.slots.date_completing import (
    FIRST_YEAR,
    LAST_YEAR,
    MONTH,
    YEAR,
    Calendar,
    Fields,
    months_after,
)

MOST_PARSES = 24


class Named(NamedTuple):
    """Some words that name a date, or parts of one."""

    end: int
    fields: Fields
    certain: bool = False
    """The words can be nothing but a date."""
    everyday: bool = False
    """The words are often something else, as a bare number and "may" are."""
    vague: bool = False
    """The day is only roughly meant, as in "the end of April"."""


class _Item(NamedTuple):
    end: int
    kind: str
    """m for a month, o for an ordinal, n for a number under 100, y for a full year, l for the last day."""
    digits: str
    year: str | None = None
    """The year of a month such as "next month"."""


def named_at(said: Utterance, start: int, calendar: Calendar, piece: range | None = None) -> Named | None:
    """Read the longest date that begins at this word. `piece` is the parts that were asked for."""
    first, step = start, said.lookup("step", start)
    for index, kind in enumerate(("year", "month", "day")):
        if said.has(kind, start) and not said.lookup("months_ahead", start):  # "the year is 84"
            first, piece = said.skip("date_link", said.skip("is", start + 1)), range(index, index + 1)
    weekday = _weekday_at(said, step[0] if step else start)
    if weekday:
        first = said.skip("date_link", said.skip("date_link", said.skip("step_after", weekday[0])))
    elif step and (said.lookup("month", step[0]) or numbers_at(said, step[0])):
        first = step[0]
    else:
        step = None
    parses = islice(_parses(said, first, 3, calendar), MOST_PARSES)
    for items in sorted(parses, key=lambda items: -items[-1].end):
        kinds, end = "".join(item.kind for item in items), items[-1].end
        fields = _fields(items, kinds, said.lexicon.month_first, piece, calendar)
        if not fields or _is_other_numbers(said, first, items, calendar, after_weekday=bool(weekday)):
            continue
        if step and not weekday and "m" not in kinds:
            continue  # "the last four"
        in_figures = len(items) == 3 and _is_punctuated(said, first, end, "/-." if "y" in kinds else "/")
        certain = ("m" in kinds and len(items) > 1) or in_figures or bool(weekday and fields.day)
        everyday = len(items) == 1 and not certain and _is_everyday(said, first, items[0])
        if "m" in kinds and said.has("step_after", end):  # "le 3 mars dernier"
            step, end = said.lookup("step", end), said.skip("step_after", end)
        if fields.day and not weekday and (weekday := _weekday_after(said, end)):
            end = weekday[0]
        fields = fields._replace(weekday=weekday and weekday[1], backwards=bool(step and step[1] < 0))
        return Named(end, fields, certain, everyday, vague=said.has("month_end", first))
    return None


def _weekday_at(said: Utterance, index: int) -> tuple[int, int] | None:
    """Return the end and the number of a weekday here, in full or cut short."""
    short = None if said.lookup("month", index) else said.lookup("short_weekday", index)
    return said.lookup("weekday", index) or short


def ordered(first: int, second: int, year: str | None, month_first: bool, swap: bool = True) -> Fields | None:
    """Take two numbers as a month and a day. With `swap`, 25/3 is the 25th of March in any language."""
    usual = (first, second) if month_first else (second, first)
    for month, day in (usual, usual[::-1]) if swap else (usual,):
        if 1 <= month <= 12 and 1 <= day <= 31:
            return Fields(year, month, day)
    return None


def _weekday_after(said: Utterance, index: int) -> tuple[int, int] | None:
    """Read the weekday of "April sixth, which is a Monday", unless it begins another date."""
    weekday = said.lookup("weekday", said.skip("which_is", index))
    following = weekday and said.skip("day_article", weekday[0])
    return None if following and (numbers_at(said, following) or said.lookup("month", following)) else weekday


def _is_punctuated(said: Utterance, start: int, end: int, marks: str) -> bool:
    gaps = [token.gap for token in said.tokens[start + 1 : end]]
    return said.words[start].isdigit() and all(len(gap) == 1 and gap in marks for gap in gaps)


def _is_other_numbers(
    said: Utterance, start: int, items: tuple[_Item, ...], calendar: Calendar, after_weekday: bool
) -> bool:
    """Tell whether the numbers belong to a time of day, or to a longer run of numbers."""
    kinds, end = "".join(item.kind for item in items), items[-1].end
    goes_on = bool(numbers_at(said, end)) and not said.pause_before(end)
    if "m" in kinds:
        # The "10" of "March third 10 30" is no year.
        is_short_year = len(items) == 3 and kinds[-1] == "n" and kinds[0] != "y" and not calendar.is_birth
        return is_short_year and (goes_on or (int(items[-1].digits) < 24 and " " in said.tokens[end - 1].gap))
    if (
        set(kinds) == {"n"}
        and len(items) < 3
        and not (len(items) == 2 and _is_punctuated(said, start, end, "/"))
    ):
        if said.follows("at", start) or (after_weekday and len(items) == 2):
            return True
    if kinds == "n" and not (goes_on or said.pause_before(end) or said.carries[end] or said.phrase_at(end)):
        return not said.lookup("weekday", end) and not after_weekday  # "three business days"
    return goes_on and len(items) < 3 and (kinds != "o" or calendar.is_birth)


def _is_everyday(said: Utterance, start: int, item: _Item) -> bool:
    """Tell whether one word of a date, said alone, is often something else."""
    if item.kind == "m":
        return not item.year and (said.words[start] in said.lexicon.common or len(said.words[start]) < 4)
    has_article = said.follows("day_article", start)
    if item.kind == "o" and said.words[start][0].isdigit():
        return False
    if item.kind == "o" and int(item.digits) <= 2:  # "the first thing", "a second"
        return not (has_article and said.pause_before(item.end))
    return item.kind != "y" and not has_article


def _parses(said: Utterance, index: int, most: int, calendar: Calendar) -> Iterator[tuple[_Item, ...]]:
    for item in _items(said, index, calendar):
        is_last = most == 1 or (item.kind == "n" and said.has("on", item.end))  # "ten on the fifth"
        following = said.after_fillers(item.end)
        linked = said.skip("date_link", following)
        for start in () if is_last else dict.fromkeys((following, linked, said.skip("date_link", linked))):
            for rest in _parses(said, start, most - 1, calendar):
                yield item, *rest
        yield (item,)


def _items(said: Utterance, index: int, calendar: Calendar) -> Iterator[_Item]:
    if month := said.lookup("month", index):
        yield _Item(month[0], "m", str(month[1]))
    if not calendar.is_birth:
        if ahead := said.lookup("months_ahead", index):
            day = months_after(calendar.today, ahead[1])
            yield _Item(ahead[0], "m", str(day.month), str(day.year))
        if (end := max(said.skip("last_day", index), said.skip("month_end", index))) > index:
            yield _Item(end, "l", "0")
    if ahead := said.lookup("years_ahead", index):
        yield _Item(ahead[0], "y", str(calendar.today.year + ahead[1]))
    if index + 1 < len(said) and said.tokens[index + 1].gap == "." and len(said.words[index + 1]) == 3:
        if len(digits := "".join(said.words[index : index + 2])) == 4 and digits.isdecimal():
            yield from _year_items(said, index + 2, digits)  # "1.984"
    numbers = padded_numbers_at(said, index)
    if numbers and len(numbers[-1].digits) == 1:
        four = [
            said.lookup("cardinal", at) or said.lookup("like_digit", at) for at in range(index, index + 4)
        ]
        if len(singles := "".join(str(one[1]) for one in four if one and one[1] < 10)) == 4:
            yield from _year_items(said, index + 4, singles)  # "one nine eight four"
    for number in numbers:
        if counts_something(said, index, number.end) or _is_time(said, index, number.end, calendar):
            continue
        if number.ordinal and len(number.digits) <= 2:
            yield _Item(said.skip("day", number.end), "o", number.digits)
        # Recognizers write "nineteen forty seven" as "19th 47".
        if number.digits in ("19", "20") and (calendar.is_birth or not number.ordinal):
            for rest in padded_numbers_at(said, number.end):
                is_time = _is_time(said, number.end, rest.end, calendar)
                if len(rest.digits) == 2 and not rest.ordinal and not is_time:
                    yield from _year_items(said, rest.end, number.digits + rest.digits)
        if number.ordinal:
            return  # "thirty first" is never 30 and then 1st
        if len(number.digits) == 4:
            yield from _year_items(said, number.end, number.digits)
        elif len(number.digits) <= 2:
            yield _Item(number.end, "n", number.digits)
            return  # nor is "twenty one" 20 and then 1


def _is_time(said: Utterance, start: int, end: int, calendar: Calendar) -> bool:
    """Tell whether a number is part of a time of day. Recognizers also write a birthday as 15:11."""
    if calendar.is_birth or (not said.words[end - 1][-1].isdigit() and said.lookup("ordinal", end - 1)):
        return False
    if any(token.gap == ":" for token in said.tokens[start : end + 1]):
        return True
    if said.words[start][0].isdigit() and not said.words[start].isdigit():  # "the 5th, in the morning"
        return False
    after_hour = said.follows("oclock", start) and not said.pause_before(start)
    names_an_hour = said.has("oclock", end) or said.has("meridiem", end) or said.has("past", end)
    return names_an_hour or (after_hour and not said.lookup("month", end))


def _year_items(said: Utterance, end: int, digits: str) -> Iterator[_Item]:
    if not FIRST_YEAR <= int(digits) <= LAST_YEAR:
        return
    # Recognizers write a year in two goes: "1980 4", "2000 and 13".
    start = said.skip("number_link", end) if digits.endswith("00") else end
    rest = numbers_at(said, start)
    if rest and digits.endswith("0" * len(rest[0].digits)) and not said.pause_before(end):
        is_hour = any(said.has(name, rest[0].end) for name in ("meridiem", "oclock"))
        if len(rest[0].digits) <= 2 and not is_hour and (rest[0].end == len(said) or not rest[0].ordinal):
            yield _Item(rest[0].end, "y", str(int(digits) + rest[0].value))
    like = said.lookup("like_digit", start)
    if like and like[0] == len(said) and digits.endswith("0"):  # "1980 for"
        yield _Item(like[0], "y", str(int(digits) + like[1]))
    yield _Item(end, "y", digits)


def _fields(
    items: tuple[_Item, ...], kinds: str, month_first: bool, piece: range | None, calendar: Calendar
) -> Fields | None:
    """Turn items into a date's parts. `kinds` has each item's letter: "moy" for "March third 1984"."""
    values = [int(item.digits) for item in items]
    last, year = items[-1].digits, next((item.year for item in items if item.year), None)
    ends_in_year = kinds[-1] == "y" or (kinds[-1] == "n" and len(last) == 2)
    if kinds == "y":
        return Fields(year=last)
    if kinds == "m":
        return Fields(year, values[0])
    if kinds in ("n", "o"):
        asked = piece.start if piece and len(piece) == 1 else None
        if ends_in_year and (asked == YEAR or values[0] > 31):
            return Fields(year=last)
        if asked == MONTH:
            return Fields(month=values[0]) if 1 <= values[0] <= 12 else None
        return Fields(day=values[0]) if 1 <= values[0] <= 31 else None
    if kinds in ("lm", "lmy"):
        fields = Fields(last if kinds == "lmy" else year, values[1])
        month = calendar.nearest(fields)
        return fields._replace(day=monthrange(month.year, month.month)[1]) if month else None
    if kinds == "my" or (kinds == "mn" and values[1] > 31):
        return Fields(last, values[0])
    if kinds == "oy" and 1 <= values[0] <= 31:
        return Fields(last, day=values[0])
    if len(kinds) == 3 and kinds[0] == "y":
        year, kinds, values, month_first = items[0].digits, kinds[1:], values[1:], True
    elif len(kinds) == 3 and ends_in_year:
        year, kinds = last, kinds[:2]
    if kinds in ("mn", "mo", "nm", "om", "on", "oo"):
        return ordered(values[0], values[1], year, month_first=kinds[0] == "m", swap=False)
    return ordered(values[0], values[1], year, month_first) if kinds in ("nn", "no") else None
