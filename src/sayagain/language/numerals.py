"""Numbers in words or figures. "Twenty one" may be 21, or 20 and then 1, so every reading is kept."""

from collections.abc import Iterator
from string import ascii_lowercase
from typing import NamedTuple

from sayagain.language.utterance import Utterance


class Number(NamedTuple):
    end: int
    digits: str
    """With any leading zeros."""
    ordinal: bool = False

    @property
    def value(self) -> int:
        return int(self.digits)


def numbers_at(said: Utterance, start: int) -> list[Number]:
    """Return each number that begins at this word, longest first."""
    if start >= len(said):
        return []
    word = said.words[start]
    if "0" <= word[0] <= "9":
        digits = word.rstrip(ascii_lowercase + ".")
        return [Number(start + 1, digits, digits != word)] if digits.isdecimal() else []
    is_article = said.has("one", start)
    if not (is_article or said.lookup("cardinal", start) or said.lookup("ordinal", start)):
        return []
    numbers = sorted(_continuations(said, start, 0, 0, None), reverse=True)
    return numbers[:-1] if is_article and not _is_one(said, start) else numbers


def padded_numbers_at(said: Utterance, start: int) -> list[Number]:
    """Return each number that begins here, reading "oh five" as 05, as people do in years and times."""
    first = said.lookup("cardinal", start) or said.lookup("like_digit", start)
    if start < len(said) and (said.words[start] == "0" or (first and first[1] == 0)):
        padded = [
            Number(number.end, f"0{number.digits}")
            for number in numbers_at(said, start + 1)
            if len(number.digits) == 1
        ]
        return padded + numbers_at(said, start)
    return numbers_at(said, start)


def counts_something(said: Utterance, start: int, end: int) -> bool:
    """Tell whether the number in these words is an amount or a count, and so no date or time of day."""
    gaps = said.tokens[start].gap[-1:] + (said.tokens[end].gap[:1] if end < len(said) else said.text[-1:])
    if any(sign in gaps for sign in "$£€%"):
        return True
    units = said.has("counted", end) or said.lookup("days_in", end) or said.lookup("months_in", end)
    word = said.words[start]
    is_ordinal = said.lookup("ordinal", end - 1) or (word[0].isdigit() and not word.isdigit())  # "5th"
    return bool(units) and not said.pause_before(end) and not (is_ordinal and said.has("day", end))


def in_figures(said: Utterance, start: int) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Yield each run of words from `start`, with its end, as a key in which numbers are figures."""
    key: tuple[str, ...] = ()
    while start < len(said):
        numbers = numbers_at(said, start)
        for number in numbers[:0:-1]:
            yield number.end, (*key, _figure(number))
        key += (_figure(numbers[0]),) if numbers else said.lexicon.standard([said.words[start]])
        start = numbers[0].end if numbers else start + 1
        yield start, key


def _is_one(said: Utterance, index: int) -> bool:
    """Tell whether an article is a number by itself: "la una" and "una y media", but not "una mesa"."""
    end = said.skip("one", index)
    after = max(said.skip("plus", end), said.skip("minus", end))
    minutes = said.lookup("fraction", after) or said.lookup("cardinal", after)
    if minutes is None and after < len(said) and said.words[after].isdigit():
        minutes = after + 1, 0
    return (
        said.after_fillers(end) == len(said)
        or said.follows("hour_article", index)
        or said.has("meridiem", end)
        or bool(minutes and (after > end or said.has("meridiem", minutes[0])))
    )


def _figure(number: Number) -> str:
    return f"{number.digits}th" if number.ordinal else number.digits


def _continuations(
    said: Utterance, index: int, thousands: int, rest: int, room: int | None
) -> Iterator[Number]:
    """Yield each way in which a number can go on from here.

    `room` bounds what may still be added: under 10 after "twenty". It is None before the first word.
    """
    tables, words = said.lexicon.tables, said.words
    if room is not None:
        if said.pause_before(index):
            return
        index = said.skip("number_link", index) if room else index
        if room == 10 and index < len(words) and len(words[index]) == 1 and words[index] in "123456789":
            yield Number(index + 1, str(thousands + rest + int(words[index])))  # "eighty 4"
    limit = 100 if room is None else room
    for end, value in tables["ordinal"].all_at(words, index):
        if value < limit:
            yield Number(end, str(thousands + rest + value), ordinal=True)
    one = [(said.skip("one", index), 1)] if said.has("one", index) else []
    for end, value in (*tables["cardinal"].all_at(words, index), *one):
        if value >= 1000 and thousands % (1000 * value) == 0 and (rest or room is None or value < thousands):
            state = thousands + (rest or 1) * value, 0, 100
        elif 100 <= value < 1000 and not rest and room != 0:
            state = thousands, value, 100
        # A language with a word for 200 does not multiply: "cinco ciento dos" is 5 and then 102.
        elif value == 100 and 0 < rest < 100 and 200 not in tables["cardinal"].meanings.values():
            state = thousands, rest * 100, 100
        elif value < limit and (value or room is None):
            after = 20 if value in said.lexicon.takes_teens else 10 if value >= 20 and value % 10 == 0 else 0
            state = thousands, rest + value, after
        else:
            continue
        yield Number(end, str(state[0] + state[1]))
        yield from _continuations(said, end, *state)
