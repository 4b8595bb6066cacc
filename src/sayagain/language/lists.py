"""Listed values that an utterance holds word for word."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from sayagain.language.lexicon import Words
from sayagain.language.meaning import INEXACT, Mention
from sayagain.language.numerals import in_figures, numbers_at
from sayagain.language.symbols import is_code
from sayagain.language.utterance import Find, Reading, Utterance, mention_of
from sayagain.language.vocabulary import Nearest, ValueIndex

MOST_HYPOTHESES = 3
TIED = 0.7
"""The trust in the first of several values that the words fit equally."""
_TIE_BROKEN = 0.98
"""The most trust in a value that won such a tie only by being on the call's narrowed list."""
NEGLIGIBLE = 1e-4
"""A near match leaves out the values with less than this much of the first one's share."""


@dataclass(frozen=True)
class Listed:
    """A list in one call, and the slots that share it."""

    vocabulary: ValueIndex
    slots: tuple[str, ...]
    preferred: frozenset[int]
    """The values that the call narrows it to, if it does."""

    def readings(self, indices: Sequence[int], trust: float) -> dict[str, Reading]:
        values = [self.vocabulary.values[index].value for index in indices[:MOST_HYPOTHESES]]
        return {slot: (mention_of(slot, 0, *values, trust=trust),) for slot in self.slots}

    def resembles(self, nearest: Nearest, trust: float) -> dict[str, Reading]:
        """Return readings for a near match."""
        pairs = zip(nearest.values, nearest.shares, strict=True)
        least = nearest.shares[0] * NEGLIGIBLE
        values, shares = zip(*(pair for pair in pairs if pair[1] >= least), strict=True)
        hypotheses = tuple((self.vocabulary.values[index].value, None) for index in values)
        method = self.method(nearest.is_spelled, values[0])
        return {
            slot: (Mention(slot, hypotheses, trust=trust, method=method, shares=shares),)
            for slot in self.slots
        }

    def method(self, is_spelled: bool, index: int) -> Literal["speech", "spell"]:
        """Tell how a value was given. A code is always said by its characters, so that counts as speech."""
        return "spell" if is_spelled and not is_code(self.vocabulary.values[index].value) else "speech"

    def equals(self, indices: Sequence[int], trust: float = 1.0) -> dict[str, Reading]:
        """Return readings for values that the words fit equally. A narrowed list may break the tie."""
        ranked = self.vocabulary.ranked(indices, self.preferred)
        rivals = [index for index in ranked if index in self.preferred] or ranked
        if len(rivals) == 1:
            return self.readings(rivals, trust if rivals[0] == indices[0] else min(trust, _TIE_BROKEN))
        return self.readings(ranked, min(trust, TIED))


def find_exact(said: Utterance, listed: Listed) -> Iterator[Find]:
    """Yield each run of words that is a listed value, allowing for endings and for numbers in words."""
    vocabulary, words = listed.vocabulary, said.lexicon.standard(said.words)
    has_number = vocabulary.has_numbers and any(numbers_at(said, index) for index in range(len(said)))
    for start in range(len(said)):
        stems = (words[start].removesuffix(ending) for ending in said.lexicon.inflections)
        stem = next(
            (stem for stem in stems if len(stem) > 3 and (stem,) in vocabulary.by_words), words[start]
        )
        if stem != words[start] and words[start : start + 1] not in vocabulary.by_words:  # "Mondays"
            readings = listed.equals(vocabulary.by_words[stem,], INEXACT)
            yield Find(
                start,
                start + 1,
                readings=readings,
                everyday=not said.lexicon.common.isdisjoint((stem, words[start])),
            )
        longest = vocabulary.longest if words[start] in vocabulary.first_words else 0
        ends = range(start + 1, min(start + longest, len(said)) + 1)
        keys = [(end, words[start:end]) for end in ends]
        if has_number:
            keys += islice(in_figures(said, start), 2 * vocabulary.longest)
        matches = {end: key for end, key in reversed(keys) if key in vocabulary.by_words}
        for end, key in matches.items():
            indices = _as_written(said, vocabulary, vocabulary.by_words[key])
            # A recognizer's spelling is no evidence between values that sound the same.
            indices = [*indices, *vocabulary.sound_alikes(indices[0])]
            yield Find(start, end, readings=listed.equals(indices), everyday=_is_everyday(said, start, end))
        yield from _joined(said, listed, words, start)


def _joined(said: Utterance, listed: Listed, words: Words, start: int) -> Iterator[Find]:
    """Find a value of two words that were said with "and" between them, in either order."""
    second = said.skip("joining", start + 1) if start + 2 < len(said) else 0
    if start + 1 < second < len(said):
        for key in ((words[start], words[second]), (words[second], words[start])):
            if (
                key in listed.vocabulary.by_words
                and words[start : second + 1] not in listed.vocabulary.by_words
            ):
                yield Find(
                    start, second + 1, readings=listed.equals(listed.vocabulary.by_words[key], INEXACT)
                )


def _as_written(said: Utterance, vocabulary: ValueIndex, indices: list[int]) -> list[int]:
    """Choose by punctuation among values with the same words, such as "C" and "C#"."""
    if len(indices) == 1:
        return indices
    names = {index: vocabulary.values[index].value.casefold() for index in indices}
    written = [index for index in indices if names[index] in said.text.casefold()]
    return [max(written, key=lambda index: len(names[index]))] if written else indices


def _is_everyday(said: Utterance, start: int, end: int) -> bool:
    if all(said.carries[start:end]):
        return True
    word = said.words[start]
    is_number = any(number.end == end for number in numbers_at(said, start))
    is_short = len(word) < 3 or word in said.lexicon.common or (word,) in said.lexicon.roles.meanings
    return is_number or (end - start == 1 and is_short)
