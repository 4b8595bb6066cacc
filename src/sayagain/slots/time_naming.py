"""The words of a time of day: "half past three", "7:05 pm", "quinze heures trente"."""

from collections.abc import Iterator
from typing import NamedTuple

from sayagain.language.meaning import INEXACT
from sayagain.language.numerals import counts_something, numbers_at, padded_numbers_at
from sayagain.language.utterance import Utterance


class SpokenTime(NamedTuple):
    """A time as it was said."""

    end: int
    hour: int
    minutes: int
    """After the hour, or before it if negative."""
    sure: bool
    """The words can be nothing but a time."""
    on_24_hours: bool
    half: str | None = None
    """The "am", "pm", "night" or "midday" that follows it."""
    trust: float = 1.0


def times_in(said: Utterance) -> Iterator[tuple[int, SpokenTime]]:
    """Yield the start of each run of words that could be a time, and what it says."""
    index = 0
    while index < len(said):
        time = time_at(said, index)
        if time and not _is_another_number(said, index, time):
            if half := half_at(said, time.end):
                end = time.end if said.lookup("days_ahead", time.end) else half[0]
                time = time._replace(end=end, sure=True, half=half[1])
            yield index, time
        index = time.end if time else index + 1


def time_at(said: Utterance, index: int) -> SpokenTime | None:
    """Read an hour with any minutes here, whatever the words around them."""
    return _minutes_first(said, index) or _hour_first(said, index)


def half_at(said: Utterance, index: int) -> tuple[int, str] | None:
    """Return the end and the name of a half of the day here. "I am" and "good morning" name none."""
    for half in ("am", "pm", "night", "midday"):
        if said.has(half, index):
            before = said.phrase_at(index - 1) if index else None
            is_verb = index and said.has("personal", index - 1) and said.has("meridiem", index)
            if not is_verb and not (before and before[0] > index):
                return said.skip(half, index), half
    return None


def _is_another_number(said: Utterance, start: int, time: SpokenTime) -> bool:
    """Tell whether the words are a count, a length of time or part of a date."""
    end = time.end
    gaps = [token.gap for token in said.tokens[start : end + 1]]
    if gaps[0] == ":" or "/" in gaps or said.follows("duration", start):
        return True
    has_article = said.follows("day_article", start) and _is_one_number(said, start, end)
    if not time.sure and _is_a_year(said, start):
        return True
    if time.sure or (_has_hour_article(said, start) and not counts_something(said, start, end)):
        return False
    if half_at(said, end):
        return has_article and not said.has("meridiem", end)  # "el 5 por la tarde"
    before_month = not said.has("on", end) and said.lookup("month", said.skip("date_link", end))
    in_date = before_month or _follows_month(said, start)
    return bool(in_date or has_article) or counts_something(said, start, end)


def _is_one_number(said: Utterance, start: int, end: int) -> bool:
    return end == start + 1 or any(number.end == end for number in numbers_at(said, start))


def _has_hour_article(said: Utterance, index: int) -> bool:
    return said.follows("hour_article", index) and not said.pause_before(index)


def _is_a_year(said: Utterance, index: int) -> bool:
    """Tell whether a number is linked to the month before it, as in "marzo de 2027"."""
    months = (said.lookup("month", place) for place in range(max(index - 3, 0), index - 1))
    is_linked = any(month and said.skip("date_link", month[0]) == index > month[0] for month in months)
    return is_linked and any(len(number.digits) == 4 for number in numbers_at(said, index))


def _follows_month(said: Utterance, index: int) -> bool:
    """Tell whether a number here would be the day of a month that has none before it."""
    if not index or not said.lookup("month", index - 1) or said.pause_before(index):
        return False
    return not any(numbers_at(said, place) for place in range(max(index - 3, 0), index - 1))


def _is_no_minutes(said: Utterance, index: int) -> bool:
    """Tell whether a number is a day or a count: "el 20 para las tres", "somos cinco para las tres"."""
    if (
        not said.lexicon.grammar["hour_article"].meanings
        or said.lookup("fraction", index)
        or said.pause_before(index)
    ):
        return False
    follows_weekday = index > 0 and said.lookup("weekday", index - 1) is not None
    return follows_weekday or any(said.follows(name, index) for name in ("day_article", "duration"))


def _hour(said: Utterance, index: int) -> Iterator[SpokenTime]:
    if named := said.lookup("hour", index):
        yield SpokenTime(named[0], named[1], 0, sure=True, on_24_hours=True)
    for number in padded_numbers_at(said, index):
        hour, minutes = divmod(number.value, 100) if len(number.digits) in (3, 4) else (number.value, 0)
        if not number.ordinal and len(number.digits) <= 4 and hour <= 24 and minutes < 60:
            yield SpokenTime(number.end, hour, minutes, sure=False, on_24_hours=number.digits[0] == "0")
    if (like := said.lookup("like_digit", index)) and like[1]:
        # "For pm" and "for thirty pm" are at four, but "for ten pm" is at ten.
        minutes_said = minutes_at(said, like[0])
        end = minutes_said[0] if minutes_said and minutes_said[1] > 24 else like[0]
        if said.has("meridiem", end) or (said.has("oclock", end) and not said.has("counted", end)):
            yield SpokenTime(like[0], like[1], 0, sure=False, on_24_hours=False, trust=INEXACT)


def minutes_at(said: Utterance, index: int) -> tuple[int, int] | None:
    """Return the end and the number of some minutes here, such as "oh five" or "a quarter"."""
    if fraction := said.lookup("fraction", index):
        return fraction
    numbers = [number for number in padded_numbers_at(said, index) if len(number.digits) <= 2]
    if (
        numbers
        and numbers[0].value < 60
        and not numbers[0].ordinal
        and (said.tokens[index].gap == ":" or not said.lookup("month", numbers[0].end))
    ):
        return said.skip("minutes", numbers[0].end), numbers[0].value
    return None


def _minutes_first(said: Utterance, index: int) -> SpokenTime | None:
    """Read a time such as "ten past three", "quarter to four" or the British "half three"."""
    minutes = minutes_at(said, index)
    if minutes is None or not 0 < minutes[1] <= 30:
        return None
    if numbers_at(said, index) and _is_no_minutes(said, index):
        return None
    end = max(said.skip("past", minutes[0]), said.skip("to", minutes[0]))
    hour = next(_hour(said, end), None)
    if hour is None or hour.minutes or (end == minutes[0] and said.lookup("fraction", index) != (end, 30)):
        return None
    sign, trust = -1 if said.has("to", minutes[0]) else 1, 1.0
    if sign < 0 and numbers_at(said, index) and not said.has("minutes", minutes[0] - 1):
        # "2 to 4" and "from 10 to 11" are spans, and "10 to 11" may be one.
        is_span = said.follows("span_start", index) and minutes[1] <= 24
        has_minutes = _hour_first(said, end) != hour and not said.has("oclock", hour.end)
        if is_span or has_minutes or (minutes[1] % 5 and minutes[1] <= 12):
            return None
        trust = INEXACT if minutes[1] <= 12 else 1.0
    end = said.skip("oclock", hour.end)
    return hour._replace(end=end, minutes=sign * minutes[1], sure=True, trust=trust)


def _hour_first(said: Utterance, index: int) -> SpokenTime | None:
    hour = next(_hour(said, index), None)
    if hour is None:
        return None
    if not hour.sure and _follows_month(said, index) and numbers_at(said, hour.end):
        if said.tokens[hour.end].gap != ":":  # "April 5 10 am"
            return hour
    has_article = _has_hour_article(said, index)
    is_length = said.has("counted", hour.end) and not hour.minutes and len(said.words[index]) != 4
    if said.lexicon.grammar["hour_article"].meanings and (has_article or 12 < hour.hour < 24):
        is_length = False  # "las dos horas" and "17 horas" tell the time
    end = hour.end if is_length else said.skip("oclock", hour.end)  # "two hours", but "1400 hours"
    hour = hour._replace(end=end, sure=hour.sure or end > hour.end)
    if hour.minutes or end == len(said):
        return hour
    if said.lookup("cardinal", end) == (end + 1, 100):  # "oh nine hundred"
        return hour._replace(end=said.skip("oclock", end + 1))
    gap, after = said.tokens[end].gap, max(said.skip("plus", end), said.skip("minus", end))
    minutes = minutes_at(said, after)
    if minutes is None or (said.pause_before(end) and gap != "."):
        return hour
    if after > end and not hour.sure and not said.lookup("fraction", after):
        is_span = said.has("span_link", end) and said.follows("span_start", index)
        if (is_span and minutes[1] <= 24) or (said.has("oclock", minutes[0]) and not has_article):
            return hour  # "entre deux et quatre heures"
        if not has_article and minutes[1] <= 12:  # "cuatro y cinco" may be two hours
            if minutes[1] % 5:
                return hour
            hour = hour._replace(trust=INEXACT)
    is_figure = said.words[end].isdigit()
    if is_figure and gap.strip() in ("-", "–") and minutes[1] <= 12 and said.words[end][0] != "0":
        return hour  # the span "2-4"
    if (
        gap != ":"
        and after < len(said)
        and counts_something(said, after, minutes[0])
        and not said.has("oclock", minutes[0])
    ):
        return hour if gap != "." else hour._replace(end=minutes[0])  # "at 7 2 people", "1.05 pounds"
    if not hour.sure and minutes[1] < 10 and minutes[0] == end + 1 and len(said.words[end]) != 2:
        if not half_at(said, minutes[0]):
            return hour  # "three five" is no time; "three oh five" and "three five pm" are
        hour = hour._replace(trust=INEXACT)
    if gap == ":" and minutes[0] < len(said) and said.tokens[minutes[0]].gap == ":":
        minutes = minutes[0] + 1, minutes[1]  # the seconds
    sign = -1 if said.has("minus", end) else 1
    return hour._replace(
        end=said.skip("oclock", minutes[0]), minutes=sign * minutes[1], sure=hour.sure or gap == ":"
    )
