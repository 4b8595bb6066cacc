"""Dates as runs of digits, which recognizers cut and join in the wrong places: "19 61968", "17 to 1971"."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, product
from math import prod
from typing import NamedTuple

from sayagain.language.numerals import numbers_at
from sayagain.language.utterance import Reading, Utterance, mention_of
from sayagain.slots.date_completing import FIRST_YEAR, IMPLIED, LAST_YEAR, Calendar, Fields
from sayagain.slots.date_naming import ordered

# The factor on a reading for each thing that it supposes to have gone wrong. They are set by judgment, from
# dates of birth as a telephone recognizer wrote them.
_JOINED = 0.6
"""Two parts were written as one number."""
_UNPADDED = 0.6
"""A part of one digit was joined to another with no zero before it."""
_PART_LOST = 0.3
"""The day or the month is missing."""
_CUT = 0.25
"""One part was written as two numbers."""
_STRAY_DIGIT = 0.04
"""A digit belongs to no part."""
_OTHER_ORDER = 0.05
"""The day and the month are not in the language's order."""
_SHORT_YEAR = 0.3
_NO_YEAR = 0.15
_TENS_APART = 0.2
"""The recognizer wrote "thirty, seven" as 37."""
_SOUNDS_LIKE = 0.7
"""A word such as "to" was a digit, or a month was the words "of the"."""
_NOT_A_DATE = 0.004
"""The weight of the digits being none of the dates that they could be."""

MOST_WAYS = 32
_MOST_DIGITS = 10
_MOST_HYPOTHESES = 3


class _Way(NamedTuple):
    """One way to read a word, or all the words, as numbers."""

    numbers: tuple[str, ...]
    weight: float = 1.0


def from_figures(figures: str, month_first: bool) -> Fields | None:
    """Read exactly eight, six or four digits as a date in the language's order."""
    if len(figures) not in (4, 6, 8):
        return None
    usual = ordered(int(figures[:2]), int(figures[2:4]), figures[4:] or None, month_first, swap=False)
    if len(figures) == 8 and not (usual and FIRST_YEAR <= int(figures[4:]) <= LAST_YEAR):
        return ordered(int(figures[4:6]), int(figures[6:]), figures[:4], month_first=True, swap=False)
    return usual


def garbled_at(said: Utterance, start: int, calendar: Calendar) -> tuple[int, Reading] | None:
    """Read the run of numbers that begins here as every date that it could be, and return its end too.

    Each part lists its likeliest values, and is trusted as far as the dates agree on the first.
    """
    end, words = _run(said, start)
    weights: dict[tuple[int, int, int], float] = defaultdict(float)
    for ways in islice(product(*words), MOST_WAYS):
        numbers, weight = [number for way in ways for number in way.numbers], prod(way.weight for way in ways)
        for joined in islice(_with_units_added(numbers), MOST_WAYS):
            for parts, chance in _dates(joined, said.lexicon.month_first, calendar):
                weights[parts] = max(weights[parts], weight * chance)
    if not weights:
        return None
    total, best, mentions = sum(weights.values()) + _NOT_A_DATE, max(weights, key=weights.__getitem__), []
    for part, first in enumerate(best):
        shares: dict[int, float] = defaultdict(float)
        for parts, weight in weights.items():
            shares[parts[part]] += weight / total
        rivals = sorted(
            (one for one in shares if one and shares[one] > shares[first] / 10), key=shares.__getitem__
        )
        texts = [f"{one:02}" for one in dict.fromkeys([first, *reversed(rivals)])][:_MOST_HYPOTHESES]
        if first:
            mentions.append(mention_of(calendar.name, part, *texts, trust=min(shares[first], IMPLIED)))
    return end, tuple(mentions)


def _run(said: Utterance, start: int) -> tuple[int, list[list[_Way]]]:
    """Return the end of a run of numbers, and the ways to read each of its words."""
    words: list[list[_Way]] = []
    index = end = start
    while index < len(said) and len(words) <= _MOST_DIGITS:
        numbers, month = numbers_at(said, index), said.lookup("month", index)
        like = said.lookup("like_digit", index) or said.lookup("like_date_number", index)
        if numbers:
            digits = numbers[0].digits
            ways = [_Way((digits,))]
            if len(digits) == 2 and digits[0] in "23" and digits[1] != "0" and not words:
                ways.append(_Way((digits[0] + "0", digits[1]), _TENS_APART))
            index = end = numbers[0].end
        elif like:
            ways = [_Way((str(like[1]),), _SOUNDS_LIKE), _Way((), 1 - _SOUNDS_LIKE)]
            index = end = like[0]
        elif words and said.has("like_link", index) and _is_month_number(said, index + 1):
            ways, index = [_Way((), _SOUNDS_LIKE)], index + 1  # "the 26th of May 12th"
        elif month:
            return start, []
        else:
            after = max(
                said.after_fillers(index), said.skip("date_link", index), said.skip("number_link", index)
            )
            if after == index or not words:
                break
            index = after
            continue
        words.append(ways)
    return end, words


def _is_month_number(said: Utterance, index: int) -> bool:
    return any(number.ordinal and number.value <= 12 for number in numbers_at(said, index))


def _with_units_added(numbers: list[str]) -> Iterator[list[str]]:
    """Yield the numbers as they stand, and with "1980 4", "2000 13" or "20 5" made into one."""
    if len(numbers) < 2:
        yield numbers
        return
    first, second, *rest = numbers
    if second[0] != "0" and len(first) > len(second) <= 2 and first.endswith("0" * len(second)):
        yield from _with_units_added([first[: -len(second)] + second, *rest])
    for tail in _with_units_added([second, *rest]):
        yield [first, *tail]


def _dates(
    numbers: list[str], month_first: bool, calendar: Calendar
) -> Iterator[tuple[tuple[int, int, int], float]]:
    """Yield each (year, month, day) that the digits may be, with its weight. A part of 0 was not said."""
    digits = "".join(numbers)
    if not 3 <= len(digits) <= _MOST_DIGITS:
        return
    breaks = {len("".join(numbers[:count])) for count in range(len(numbers) + 1)}

    def fit(start: int, end: int) -> float:
        cuts = sum(start < place < end and digits[start:place] != "0" for place in breaks)
        is_lone_digit = end - start == 1 and not {start, end} <= breaks
        return _CUT**cuts * (1.0 if start in breaks else _JOINED) * (_UNPADDED if is_lone_digit else 1.0)

    if (
        len(numbers) == 2
        and len(numbers[0]) <= 2
        and len(numbers[1]) == 4
        and 1 <= (number := int(numbers[0])) <= 31
    ):
        for year in calendar.years(numbers[1]):
            yield (year, number, 0) if number <= 12 else (year, 0, number), _PART_LOST

    for size, weight in ((4, 1.0), (2, _SHORT_YEAR), (0, _NO_YEAR)):
        rest = len(digits) - size
        if not 2 <= rest <= (6 if size == 4 else 4):
            continue
        if size < 4 and len(numbers[-1]) >= 4 and calendar.years(digits[-4:]):
            continue  # that is a year, whatever came before it
        years = calendar.years(digits[rest:]) if size else [0]
        weight *= fit(rest, len(digits)) if size else 1.0
        fields = [(start, end) for start in range(rest) for end in (start + 1, start + 2) if end <= rest]
        for first, second in product(fields, fields) if years else ():
            strays = rest - (first[1] - first[0]) - (second[1] - second[0])
            if first[1] > second[0] or strays > (2 if size == 4 else 0):
                continue
            chance = weight * fit(*first) * fit(*second) * _STRAY_DIGIT**strays
            pair = int(digits[slice(*first)]), int(digits[slice(*second)])
            usual = pair if month_first else pair[::-1]
            for (month, day), order in ((usual, 1.0), (usual[::-1], _OTHER_ORDER)):
                if 1 <= month <= 12 and 1 <= day <= 31:
                    for year in years:
                        if not year or calendar.allows(year, month, day):
                            yield (year, month, day), chance * order
