"""Finding the dates in an utterance, whether they are named, counted from another, or garbled."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from sayagain.language.numerals import numbers_at, padded_numbers_at
from sayagain.language.utterance import Context, Find, Reading, Utterance, doubted
from sayagain.slots.date_completing import AMBIGUOUS, Calendar
from sayagain.slots.date_counting import Counted, counted_at
from sayagain.slots.date_figures import from_figures, garbled_at
from sayagain.slots.date_naming import Named, named_at

_CORRECTING = ("no", "correction", "negation")


class _Phrase(NamedTuple):
    start: int
    date: Named | Counted


def find_dates(said: Utterance, calendar: Calendar, context: Context) -> Iterator[Find]:
    """Yield each date. Words that could be something else count only if the prompt was about the slot."""
    focus = context.in_focus(calendar.name)
    phrases = list(_phrases(said, calendar, context))
    if not context.expects_characters:  # else "one, two and three" would be two days of one month
        phrases = _with_months_shared(said, phrases)
    finds = [find for phrase in phrases if (find := _find(phrase, calendar))]
    if any(not find.everyday for find in finds):  # then a bare number is an age, say, unless it corrects
        finds = [find for find in finds if not find.everyday or _is_corrected(said, finds[0].end, find.start)]
    if len(context.move.reads) > 1 and not calendar.is_birth:  # "no, four" is likelier a time or a count
        finds = [find for find in finds if not (find.everyday and numbers_at(said, find.start))]
    is_whole = any(len(find.readings[calendar.name]) == 3 and not find.everyday for find in finds)
    if focus and calendar.is_birth and not is_whole and (garbled := _garbled(said, calendar, finds)):
        finds = [garbled]
    for find in finds:
        if (
            find.certain
            or focus
            or (not find.everyday and _is_a_day(said, find, context.invites(calendar.name)))
        ):
            yield find


def _phrases(said: Utterance, calendar: Calendar, context: Context) -> Iterator[_Phrase]:
    piece, index = context.piece(calendar.name), 0
    if piece is None and calendar.held.count(None) == 1:
        piece = range(calendar.held.index(None), calendar.held.index(None) + 1)
    while index < len(said):
        found: tuple[Named | Counted | None, ...] = (
            None if calendar.is_birth else counted_at(said, index, calendar),
            named_at(said, index, calendar, piece),
            _in_one_run(said, index, calendar),
        )
        if date := max(filter(None, found), key=lambda one: one.end, default=None):
            yield _Phrase(index, date)
        index = date.end if date else max([index + 1, *(number.end for number in numbers_at(said, index))])


def _in_one_run(said: Utterance, start: int, calendar: Calendar) -> Named | None:
    """Read a date such as "04051962", said as one word or digit by digit."""
    figures, end = "", start
    while len(figures) <= 8 and (numbers := padded_numbers_at(said, end)):
        if len(figures) % 2 and len(numbers[0].digits) > 1:  # that would cut a number in two
            return None
        figures, end = figures + numbers[0].digits, numbers[0].end
    fields = from_figures(figures, said.lexicon.month_first) if len(figures) > 4 else None
    ends_in_year = len(figures) == 6 and len(said.words[end - 1]) >= 4 and calendar.years(figures[2:])
    if not fields or (ends_in_year and calendar.is_birth) or not calendar.years(fields.year or ""):
        return None
    return Named(end, fields)


def _with_months_shared(said: Utterance, phrases: list[_Phrase]) -> list[_Phrase]:
    """Give a bare day the month of the date that it is linked to: "the 3rd to the 5th of April"."""
    shared = list(phrases)
    for place, (first, second) in enumerate(pairwise(phrases)):
        linked = said.skip("span_link", first.date.end)
        if linked == first.date.end or second.start not in (linked, said.skip("day_article", linked)):
            continue
        if not (isinstance(first.date, Named) and isinstance(second.date, Named)):
            continue
        for offset, bare, full in ((0, first.date, second.date), (1, second.date, first.date)):
            in_order = 0 < (first.date.fields.day or 0) < (second.date.fields.day or 0)
            if in_order and full.fields.month and not bare.fields.month:
                fields = bare.fields._replace(year=full.fields.year, month=full.fields.month)
                shared[place + offset] = _Phrase(phrases[place + offset].start, Named(bare.end, fields, True))
    return shared


def _find(phrase: _Phrase, calendar: Calendar) -> Find | None:
    start, date = phrase
    reading: Reading
    if isinstance(date, Counted):
        reading, certain, everyday = calendar.on(date.days, date.trust), True, False
    else:
        reading, certain, everyday = calendar.reading(date.fields), date.certain, date.everyday
        if date.vague:
            reading = reading[:-1] + doubted(reading[-1:], AMBIGUOUS)
    if not reading:
        return None
    return Find(start, date.end, readings={calendar.name: reading}, everyday=everyday, certain=certain)


def _is_a_day(said: Utterance, find: Find, invited: bool) -> bool:
    """Tell whether words that nobody asked for are plainly a day: "on the 5th", but not "5th Avenue"."""
    article = said.follows("day_article", find.start)
    qualifies = not said.pause_before(find.end) and not said.carries[find.end]
    in_figures = said.tokens[find.end - 1].gap == "/"
    introduced = said.follows("on_day", find.start)
    return not qualifies and (introduced or (invited and (article or in_figures)))


def _is_corrected(said: Utterance, start: int, end: int) -> bool:
    """Tell whether a word such as "sorry" or "no" lies between two places, in either order."""
    roles = (said.phrase_at(index) for index in range(min(start, end), max(start, end)))
    return any(role and role[1] in _CORRECTING for role in roles)


def _garbled(said: Utterance, calendar: Calendar, finds: list[Find]) -> Find | None:
    """Find the longest run of numbers that can be a date, if it says more than the plain reading does."""
    if finds and _is_corrected(said, finds[0].end, finds[-1].start):
        return None
    runs, index = [], 0
    while index < len(said):
        run = garbled_at(said, index, calendar)
        if run:
            runs.append(Find(index, run[0], readings={calendar.name: run[1]}))
        index = run[0] if run else index + 1
    best = max(runs, key=lambda find: len(find.readings[calendar.name]), default=None)
    if best and any(
        find.start <= best.start and best.end <= find.end and not find.everyday for find in finds
    ):
        return None
    plain = max((len(find.readings[calendar.name]) for find in finds), default=0)
    names_a_month = any(
        said.lookup("month", index)
        for index in range(len(said))
        if best and not best.start <= index < best.end
    )
    return best if best and len(best.readings[calendar.name]) > plain and not names_a_month else None
