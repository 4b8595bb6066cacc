"""A quantity in figures, words or both: "1,500", "two grand", "one point five million", "medio millón"."""

import re
from fractions import Fraction
from typing import NamedTuple

from sayagain.language.numerals import numbers_at, padded_numbers_at
from sayagain.language.utterance import Utterance

_SPACES = (" ", "\N{NO-BREAK SPACE}", "\N{NARROW NO-BREAK SPACE}")
_GROUPED = re.compile(r"(?P<whole>[1-9]\d{0,2}([ ,.])\d{3}(?:\2\d{3})*)(?:(?!\2)[,.](?P<decimals>\d+))?")
_UNGROUPED = re.compile(r"(?P<whole>\d+)(?:[,.](?P<decimals>\d+))?")
_HALF = Fraction(1, 2)


class Quantity(NamedTuple):
    start: int
    end: int
    value: Fraction
    tail: str = ""
    """The digits of a last number that was run on to the others, as the 50 of "four fifty" is."""


def quantity_at(said: Utterance, start: int) -> Quantity | None:
    """Read the quantity that begins at this word, with any numbers that run on from it."""
    found = _scaled(said, start)
    while found and found.value.denominator == 1 and not said.pause_before(found.end):
        more = next((one for one in padded_numbers_at(said, found.end) if not one.ordinal), None)
        is_apart = more and (said.tokens[found.end].gap not in ("-", " ") or said.has("article", found.end))
        if not more or is_apart or (len(more.digits) > 2 and not found.tail) or is_glued(said, found.end):
            break
        if said.has("counted", more.end) and said.words[found.end].isdigit():  # "March 5 4 people"
            break
        found = Quantity(start, more.end, found.value * 10 ** len(more.digits) + more.value, more.digits)
    return found


def is_glued(said: Utterance, index: int) -> bool:
    """Tell whether punctuation alone joins the figures here to those before, as in 7:30 and 3/4."""
    pair = said.words[max(index - 1, 0) : index + 1]
    return len(pair) == 2 and "".join(pair).isdigit() and said.tokens[index].gap not in (*_SPACES, ", ", ". ")


def _scaled(said: Utterance, start: int) -> Quantity | None:
    """Read a number with the words that multiply it, and then the smaller number that may follow those."""
    if not (found := _unscaled(said, start)):
        return None
    end, value, scale = found.end, found.value, 0
    while not said.pause_before(end) and (word := _scale_at(said, end)) and word[1] > scale:
        end, scale = word
        value *= scale
    last = _scale_at(said, end - 1)
    if not last or last[0] != end:
        return Quantity(start, end, value)
    if said.has("and_a_half", end):  # "millón y medio"
        return Quantity(start, said.skip("and_a_half", end), value + last[1] * _HALF)
    after = said.skip("number_link", end)
    goes_on = not said.pause_before(end) or (end < len(said) and last[1] >= 1000 and not scale)
    rest = _scaled(said, after) if goes_on and last[1] >= 100 and not said.has("article", after) else None
    if rest and rest.value < last[1] and (rest.value >= 100 or not said.pause_before(end)):
        return Quantity(start, rest.end, value + rest.value)
    return Quantity(start, end, value)


def _scale_at(said: Utterance, index: int) -> tuple[int, int] | None:
    cardinal = said.lookup("cardinal", index)
    return cardinal if cardinal and cardinal[1] in (100, 10**3, 10**6) else said.lookup("scale", index)


def _unscaled(said: Utterance, start: int) -> Quantity | None:
    if start >= len(said):
        return None
    for phrase, value in (("half_of", _HALF), ("article", Fraction(1))):
        if (end := said.skip(phrase, start)) > start and _scale_at(said, end) and not said.pause_before(end):
            if phrase == "half_of" or not said.lookup("cardinal", end):
                return Quantity(start, end, value)
    if named := said.lookup("named_number", start):
        return Quantity(start, named[0], Fraction(named[1]))
    found = _in_figures(said, start) if said.words[start].isascii() and said.words[start].isdigit() else None
    if not found:
        numbers = numbers_at(said, start)
        if not numbers or numbers[0].ordinal:
            return None
        found = Quantity(start, numbers[0].end, Fraction(numbers[0].value))
    if said.has("and_a_half", found.end) and not _scale_at(said, found.end - 1):
        return Quantity(start, said.skip("and_a_half", found.end), found.value + _HALF)
    end, digits = said.skip("decimal_point", found.end), ""
    while end > found.end and not said.pause_before(end):
        numbers = [one for one in padded_numbers_at(said, end) if not one.ordinal]
        if _scale_at(said, end) or not (small := [one for one in numbers if len(one.digits) <= 2]):
            break
        end, digits = small[0].end, digits + small[0].digits
    return Quantity(start, end, found.value + Fraction(f"0.{digits}")) if digits else found


def _in_figures(said: Utterance, start: int) -> Quantity | None:
    """Read figures whichever marks they use, since recognizers mix them. Three digits make a group."""
    text, found = "", None
    for index in range(start, len(said)):
        gap = said.tokens[index].gap if text else ""
        if not said.words[index].isdigit() or (text and gap not in (",", ".", *_SPACES)):
            break
        text += (" " if gap in _SPACES else gap) + said.words[index]
        if match := _GROUPED.fullmatch(text) or _UNGROUPED.fullmatch(text):
            whole = "".join(filter(str.isdigit, match["whole"]))
            found = Quantity(start, index + 1, Fraction(f"{whole}.{match['decimals'] or 0}"))
    if found and found.end == start + 1 and said.tokens[start].gap[-2:] in ("$.", " ."):
        return found._replace(value=Fraction(f"0.{said.words[start]}"))
    return found
