"""Runs of digits and letters as callers say them: "double two", "forty one", "B as in bravo"."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product
from typing import NamedTuple

from sayagain.language.numerals import numbers_at
from sayagain.language.utterance import Utterance

MOST_READINGS = 64
_CONFUSED_IN_CODES = {"0": "0O", "O": "O0"}


class Chunk(NamedTuple):
    """A word or a few, as characters."""

    start: int
    end: int
    ways: tuple[tuple[str, ...], ...]
    """The readings, likeliest first. Each character is a string of what it may be: "0O" for "oh"."""
    plain: bool = True
    """False for an ordinary word that only sounds like this: "for", "see"."""


@dataclass(frozen=True)
class Alphabet:
    """What a run may hold."""

    digits: bool
    letters: bool
    run_together: bool = False
    """Whether any short word may be letters that the recognizer joined."""


def runs(said: Utterance, alphabet: Alphabet, taken: frozenset[int] = frozenset()) -> Iterator[list[Chunk]]:
    """Yield each longest run of chunks. Fillers and words such as "dash" do not end one."""
    run: list[Chunk] = []
    index = 0
    while index < len(said):
        chunk = None if index in taken else _repeated(said, index, alphabet) or _chunk(said, index, alphabet)
        if chunk and taken.isdisjoint(range(index, chunk.end)):
            run.append(chunk)
            index = chunk.end
            continue
        after = max(said.after_fillers(index), said.skip("separator", index))
        if after == index and run:
            yield run
            run = []
        index = max(after, index + 1)
    if run:
        yield run


def trimmings(run: list[Chunk]) -> Iterator[list[Chunk]]:
    """Yield the run, and then the run with more and more of the ordinary words at its ends taken off."""
    leading = next((index for index, chunk in enumerate(run) if chunk.plain), len(run))
    trailing = next((index for index, chunk in enumerate(reversed(run)) if chunk.plain), len(run))
    cuts = sorted(product(range(min(leading, 3) + 1), range(min(trailing, 2) + 1)), key=sum)
    return (run[head : len(run) - tail] for head, tail in cuts if head + tail < len(run))


def readings(run: list[Chunk]) -> Iterator[tuple[str, ...]]:
    """Yield the ways to read the run as characters, the likeliest first."""
    for ways in islice(product(*(chunk.ways for chunk in run)), MOST_READINGS):
        yield tuple(character for way in ways for character in way)


def _repeated(said: Utterance, index: int, alphabet: Alphabet) -> Chunk | None:
    times = said.lookup("times", index)
    if alphabet.digits and (counted := _counted_digits(said, index)):
        return counted
    if not times and not alphabet.digits and (count := said.lookup("cardinal", index)) and count[1] == 2:
        times = count  # "deux L"
    chunk = times and _chunk(said, times[0], alphabet)
    if not times or not chunk:
        return None
    ways = tuple(way * times[1] for way in chunk.ways)
    if alphabet.letters and (named := said.lexicon.letter_names.at(said.words, index)):
        ways = ((named[1],), *ways)  # "double u"
    return Chunk(index, chunk.end, ways)


def _counted_digits(said: Utterance, index: int) -> Chunk | None:
    """Read "tres ceros" as 000."""
    digit = said.lookup("plural_digit", index + 1)
    counts = numbers_at(said, index) if digit and not said.pause_before(index + 1) else []
    if not digit or not counts or counts[0].ordinal or not 2 <= counts[0].value <= 9:
        return None
    return Chunk(index, digit[0], ((str(digit[1]),) * counts[0].value,))


def _chunk(said: Utterance, index: int, alphabet: Alphabet) -> Chunk | None:
    if index >= len(said):
        return None
    letter = letter_at(said, index) if alphabet.letters else None
    digits = _digits(said, index) if alphabet.digits else None
    if letter and digits and letter.end == digits.end:
        # "Oh" is likelier the digit, and "O" the letter.
        both = digits.ways[0][0] + letter.ways[0][0]
        return Chunk(
            index, letter.end, ((both[::-1] if len(said.words[index]) == 1 else both,),), letter.plain
        )
    if letter and not letter.plain and said.skip("separator", index) >= letter.end:
        if said.skip("separator", index) > letter.end:
            return None  # "y luego"
        if not said.tokens[index].written.isupper():  # "y" is a letter, or "and"
            letter = letter._replace(ways=(*letter.ways, ()))
    chunk = letter or digits or (_joined(said, index, alphabet) if alphabet.letters else None)
    if chunk and alphabet.digits and alphabet.letters:
        ways = tuple(tuple(_CONFUSED_IN_CODES.get(one, one) for one in way) for way in chunk.ways)
        return chunk._replace(ways=ways)
    return chunk


def _digits(said: Utterance, index: int) -> Chunk | None:
    numbers = [number for number in numbers_at(said, index) if not number.ordinal]
    if not numbers:
        like = said.lookup("like_digit", index)
        return Chunk(index, like[0], ((str(like[1]),),), plain=False) if like else None
    end = numbers[0].end
    return Chunk(index, end, tuple(map(tuple, islice(_splittings(said, index, end), 4))))


def _splittings(said: Utterance, start: int, end: int) -> Iterator[str]:
    """Yield the digits of these words, read as one number and then as several."""
    for number in numbers_at(said, start):
        if number.end == end:
            yield number.digits
        elif number.end < end:
            yield from (number.digits + rest for rest in _splittings(said, number.end, end))


def letter_at(said: Utterance, index: int) -> Chunk | None:
    """Read one letter here: "B", "bee", "bravo" or "B as in bravo"."""
    word, lexicon = said.words[index], said.lexicon
    named = lexicon.letter_names.at(said.words, index)
    if coded := lexicon.alphabet.at(said.words, index):
        return Chunk(index, coded[0], ((coded[1],),))
    if len(word) == 1 and word.isalpha() and said.tokens[index].written != "à":
        named = index + 1, word.upper()
        if (longer := lexicon.letter_names.at(said.words, index)) and longer[0] > index + 1:
            named = longer  # "i grec"
    if named is None:
        return None
    end, letter = named
    example = said.skip("as_in", end)
    coded = lexicon.alphabet.at(said.words, example)
    if (
        end < example < len(said)
        and (coded or len(said.words[example]) > 2)
        and not numbers_at(said, example)
        # "A de ele" is three letters.
        and not (lexicon.letter_names.at(said.words, end) and _is_a_letter_name(said, example))
    ):
        # The example is heard better than the letter, so it decides: "D as in bravo" is a B.
        initial = said.words[example][0].upper()
        if said.has("seldom_initial", index) and letter.lower() in said.words[example]:
            initial = letter  # "eñe de España"
        if initial == letter or not said.carries[index]:
            return Chunk(index, coded[0] if coded else example + 1, ((initial,),))
    return Chunk(index, end, (tuple(letter),), plain=end > index + 1 or word not in lexicon.common)


def _is_a_letter_name(said: Utterance, index: int) -> bool:
    """Tell whether a word belongs to the spelling itself, and so is no example of a letter."""
    named = said.lexicon.letter_names.at(said.words, index)
    return bool(named or said.lookup("times", index)) or said.has("separator", index)


def _joined(said: Utterance, index: int, alphabet: Alphabet) -> Chunk | None:
    """Read letters that the recognizer wrote as one word: "AB12", "RE ID"."""
    token = said.tokens[index]
    if not token.word.isalnum() or not token.word.isascii():
        return None
    after_digit = index > 0 and not token.gap and said.words[index - 1].isdigit()
    touches = after_digit or (index + 1 < len(said) and not said.tokens[index + 1].gap)
    capitals = token.written.isupper() and not (said.text.isupper() and not alphabet.run_together)
    ordinary = said.carries[index] or said.phrase_at(index) or said.has("separator", index)
    if (alphabet.digits and (touches or token.word[0].isdigit())) or (capitals and not said.text.isupper()):
        return Chunk(index, index + 1, (tuple(token.word.upper()),))
    if not ordinary and (capitals or (alphabet.run_together and len(token.word) <= 4)):
        return Chunk(index, index + 1, (tuple(token.word.upper()),), plain=capitals)
    return None
