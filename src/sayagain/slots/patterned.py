"""The base of kinds whose values are letters and digits in any of several patterns."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from random import Random
from string import ascii_uppercase, digits

from sayagain.inputs.fields import Clarity, Probability
from sayagain.language.characters import Alphabet, readings, runs, trimmings
from sayagain.language.meaning import INEXACT, UNHEARD, Attempt
from sayagain.language.nearness import EditModel
from sayagain.language.speaking import Speaker, in_groups
from sayagain.language.symbols import spelling_in
from sayagain.language.utterance import Context, Find, Utterance, doubted
from sayagain.slots.answer_span import answer_span
from sayagain.slots.character_reading import corrected_characters
from sayagain.slots.open import OpenSlot, Weighed
from sayagain.slots.pattern_weighing import PatternWeigher
from sayagain.slots.slot import SecondMethod

MARKS = {"9": digits, "A": ascii_uppercase, "X": digits + ascii_uppercase}
_WORTH_HOLDING = 0.05
"""Too few characters are the start of a value, unless some whole value is this likely."""
_MOSTLY_CHARACTERS = 0.5
"""A reply in which this share of the words may be characters is taken for a try at the value."""
_SPARE_SYMBOLS = 8
"""How many more symbols than the longest pattern such a try may have."""


class PatternedSlot(OpenSlot):
    clarity: Clarity | None = (0.12, 0.16, 0.2, 0.3, 0.22, 0.0)
    never_heard: Probability = 0.02

    is_character_string = is_heard_as_written = True
    usual_error = 0.2

    @cached_property
    def patterns(self) -> Mapping[str, float]:
        """Each pattern, written as a code's is, with how common it is. Every such kind defines this."""
        raise NotImplementedError

    def allows(self, value: str) -> bool:
        """Tell whether a value that fits a pattern is valid. By default all are."""
        return True

    def standard(self, text: str) -> str | None:
        characters = _characters_of(text)
        for pattern, expression in self._expressions.items():
            if expression.fullmatch(characters) and self.allows(value := filled(pattern, characters)):
                return value
        return None

    def example(self, rng: Random) -> str:
        while True:
            (pattern,) = rng.choices(list(self.patterns), list(self.patterns.values()))
            for _ in range(20):
                characters = "".join(rng.choice(MARKS[mark]) for mark in pattern if mark in MARKS)
                if value := self.standard(characters):
                    return value

    @property
    def second_method(self) -> SecondMethod:
        return "spell" if self._has_letters else "keypad"

    def say_value(self, value: str, speaker: Speaker) -> str:
        return ", ".join(in_groups(group) for group in re.findall(r"\w+", value))

    def find(self, said: Utterance, name: str, context: Context) -> Iterator[Find]:
        if written := list(self.written_values(said)):
            for start, end, value in written:
                yield Find(
                    start, end, readings={name: self.reading(name, " ".join(_characters_of(value)), value)}
                )
            return
        start, end = answer_span(said)
        count, whole = len([*spelling_in(said, start, end)]), list(self._whole_values(said, name))
        is_plain = bool(whole) and not self._has_letters and (whole[0].start, whole[-1].end) == (start, end)
        if (
            not context.in_focus(name)
            or not count
            or is_plain
            or said.reserved.intersection(range(start, end))
        ):
            yield from whole
            return
        text, attempts = said.written(start, end), context.attempts.get(name, ())
        is_characters = _share_of_characters(said, start, end) >= _MOSTLY_CHARACTERS
        if attempts and attempts[-1].is_partial and is_characters and not whole:
            joined = Utterance(f"{attempts[-1].texts[0]} {text}", said.lexicon)
            if len([*spelling_in(joined, 0, len(joined))]) <= max(self._lengths):
                yield Find(
                    start, end, readings={name: self.reading(name, joined.text, UNHEARD, replaces=True)}
                )
                return
        if not whole and (corrections := list(self._corrections(said, name, context))):
            yield from corrections
        elif is_characters and 1 < count <= max(self._lengths) + _SPARE_SYMBOLS and _has_characters(said):
            plain = whole[0].readings[name][0].hypotheses[0][0] if whole else UNHEARD
            yield Find(start, end, readings={name: self.reading(name, text, plain)})
        else:
            yield from whole

    def weigh(self, attempts: Sequence[Attempt], edit_model: EditModel) -> Weighed:
        if attempts[-1].is_keyed:
            return super().weigh(attempts[-1:], edit_model)
        shares = self._weigher.shares(attempts, edit_model, self.standard)
        symbols = edit_model.symbols_in(attempts[-1].texts[0])
        if len(symbols) < min(self._lengths) and max(shares.values(), default=0.0) < _WORTH_HOLDING:
            begun = edit_model.as_characters(symbols).upper()
            if any(_fits(begun, pattern[: len(begun)]) for pattern in map(_characters_of, self.patterns)):
                return Weighed({}, "rest", begun)
        return Weighed(shares if sum(shares.values()) >= _WORTH_HOLDING else {})

    def written_values(self, said: Utterance) -> Iterator[tuple[int, int, str]]:
        """Yield the start, the end and the text of each value that is written out in capitals and figures.

        This keeps the AT of M64 8AT from being read as the word "at".
        """
        is_written = [
            token.written == token.written.upper() and token.written.isascii() for token in said.tokens
        ]
        for is_run, places in groupby(range(len(said)), is_written.__getitem__):
            start, *others = places
            end = start + 1 + len(others)
            is_long = any(len(word) > 1 and word.isalpha() for word in said.words[start:end])
            beside = (at for at in (start - 1, end) if 0 <= at < len(said))
            if is_run and is_long and (value := self.standard("".join(said.words[start:end]))):
                if not any(len(said.words[at]) == 1 and not said.carries[at] for at in beside):
                    yield start, end, value

    def _whole_values(self, said: Utterance, name: str) -> Iterator[Find]:
        """Yield the runs of characters that are a valid value just as they stand."""
        for run in runs(said, Alphabet(digits=True, letters=self._has_letters), frozenset(said.reserved)):
            for chunks in trimmings(run):
                ways = (way for way in readings(chunks) if len(way) in self._lengths)
                if value := next(filter(None, map(self._standard_of, ways)), None):
                    reading = self.reading(name, " ".join(_characters_of(value)), value)
                    yield Find(chunks[0].start, chunks[-1].end, readings={name: reading})
                    break

    def _standard_of(self, choices: Sequence[str]) -> str | None:
        """Find the valid value among characters that may each be several, as "oh" may."""
        for marks in (marks for marks in map(_characters_of, self.patterns) if len(marks) == len(choices)):
            pairs = zip(choices, marks, strict=True)
            fitting = [next((one for one in each if one in MARKS[mark]), "") for each, mark in pairs]
            if all(fitting) and (value := self.standard("".join(fitting))):
                return value
        return None

    def _corrections(self, said: Utterance, name: str, context: Context) -> Iterator[Find]:
        """Yield the held value as corrected by words such as "it ends in nine six"."""
        held = context.held_text(name)
        if held:
            allowed = MARKS["X" if self._has_letters else "9"]
            for find, characters in corrected_characters(said, name, _characters_of(held), allowed, context):
                if value := self.standard(characters):
                    reading = self.reading(name, " ".join(characters), value, replaces=True)
                    yield Find(find.start, find.end, readings={name: doubted(reading, INEXACT)})

    @cached_property
    def _has_letters(self) -> bool:
        return any(mark in "AX" for pattern in self.patterns for mark in pattern)

    @cached_property
    def _lengths(self) -> set[int]:
        return {len(_characters_of(pattern)) for pattern in self.patterns}

    @cached_property
    def _expressions(self) -> dict[str, re.Pattern[str]]:
        return {
            each: re.compile("".join(f"[{MARKS[mark]}]" for mark in _characters_of(each)))
            for each in self.patterns
        }

    @cached_property
    def _weigher(self) -> PatternWeigher:
        shapes = [tuple(MARKS[mark].lower() for mark in _characters_of(pattern)) for pattern in self.patterns]
        return PatternWeigher(shapes, list(self.patterns.values()))


def filled(pattern: str, characters: Sequence[str]) -> str:
    """Put characters in the place of a pattern's marks."""
    remaining = iter(characters)
    return "".join(next(remaining) if mark in MARKS else mark for mark in pattern)


def _characters_of(text: str) -> str:
    return "".join(filter(str.isalnum, text.upper()))


def _fits(characters: str, marks: str) -> bool:
    return all(character in MARKS[mark] for character, mark in zip(characters, marks, strict=False))


def _share_of_characters(said: Utterance, start: int, end: int) -> float:
    """Give the share of some words that are short, or that stand for characters as "B for Bob" does."""
    chunks = (chunk for run in runs(said, Alphabet(digits=True, letters=True)) for chunk in run)
    inside = {index for chunk in chunks for index in range(chunk.start, chunk.end)}
    return sum(index in inside or len(said.words[index]) <= 3 for index in range(start, end)) / (end - start)


def _has_characters(said: Utterance) -> bool:
    """Tell whether some word can only be a character, unlike those of "is it to be"."""
    return any(chunk.plain for run in runs(said, Alphabet(digits=True, letters=True)) for chunk in run)
