"""How likely some words are to be each of some values, whether the caller said the value or spelled it.

A value that is said is compared by letters and by sounds, and one that is spelled by its characters. Each
comparison is a likelihood ratio from the edit model. They overlap, and edits are not really independent, so
their logarithms are weighted.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sayagain.language.edit_counts import Edits
from sayagain.language.edits import LONGEST, EditTable
from sayagain.language.lexicon import Lexicon
from sayagain.language.symbols import (
    CHARACTERS,
    HALF_SPELLED,
    Heard,
    Listing,
    sound_likeness,
    sounds_in,
    spelling_in,
    spelling_likeness,
)
from sayagain.language.utterance import Utterance
from sayagain.phonetics.distance import distances_to, pack


class Comparisons(NamedTuple):
    """Some words beside each of some values. The first three are log likelihood ratios."""

    letters: np.ndarray
    sounds: np.ndarray
    spelling: np.ndarray
    extra_distance: np.ndarray
    """The acoustic distance, which knows each sound's context, less that of the nearest value."""
    spelled_look: float | np.ndarray
    """The share of the words that look like characters."""


class Weighting(NamedTuple):
    """How the comparisons add up. `benchmarks/fit_edits.py` fits these to tell a list's values apart."""

    letters: float = 0.11
    sounds: float = 0.18
    spelling: float = 0.79
    extra_distance: float = -3.74
    said: float = 6.88
    spelled: float = 5.35
    """`said` and `spelled` are offsets: the log ratio of a shortlisted value to any other."""
    unlike_its_form: float = -3.47
    """The penalty for taking words that look spelled as said, or words that look said as spelled."""

    def said_and_spelled(self, found: Comparisons) -> np.ndarray:
        """Give each value's log likelihood as [said or spelled, value], where that of any other is 0."""
        said = self.letters * found.letters + self.sounds * found.sounds
        said += self.extra_distance * found.extra_distance + self.unlike_its_form * found.spelled_look
        spelled = self.spelling * found.spelling + self.unlike_its_form * (1 - found.spelled_look)
        return np.array([said + self.said, spelled + self.spelled])


WEIGHTING = Weighting()


def against_other_talk(found: Comparisons) -> np.ndarray:
    """Give each value's log likelihood ratio against words that were meant as no value at all."""
    said = (found.letters + found.sounds) / 2 + WEIGHTING.unlike_its_form * found.spelled_look
    return np.logaddexp(said, found.spelling + WEIGHTING.unlike_its_form * (1 - found.spelled_look))


class EditModel:
    """The three tables of edits, for one language and recognizer."""

    def __init__(self, lexicon: Lexicon, edits: Edits) -> None:
        likeness = spelling_likeness(lexicon)
        self.letters = EditTable(edits.letters, {character: {} for character in CHARACTERS})
        self.sounds = EditTable(edits.sounds, sound_likeness())
        self.spelling = EditTable(edits.spelling, likeness)
        rows = [*likeness.values(), *edits.spelling.heard.values()]
        self.stand_ins = {
            word: self.spelling.likeliest(word, CHARACTERS) for row in rows for word in row if len(word) > 1
        }
        """The words that may mean one character in a spelling, each with the likeliest."""
        self.lexicon, self.symbols_in = lexicon, lru_cache(1024)(self._symbols_in)

    def _symbols_in(self, text: str) -> tuple[str, ...]:
        """Give the symbols of a text, supposing that it is a spelling."""
        said = Utterance(text, self.lexicon)
        return tuple(spelling_in(said, 0, len(said), self.stand_ins, marks_words=True))[:LONGEST]

    def as_characters(self, symbols: Sequence[str]) -> str:
        """Give the likeliest character for each symbol of a spelling."""
        return "".join(self.stand_ins.get(symbol, symbol[0]) for symbol in symbols)

    def compare(self, heard: Heard, values: Sequence[Listing]) -> Comparisons:
        letters = [value.letters for value in values]
        phonemes = [value.phonemes.split()[:LONGEST] for value in values]
        distance = distances_to(pack(phonemes), heard.phonemes.split()[:LONGEST])
        spelling = self.spelling.log_ratios(heard.spelling, letters)
        if heard.spelled_look >= HALF_SPELLED and len(heard.spelling) < len(heard.letters):
            # A word amid the letters may be no stand-in, but a part of the value said whole.
            spelling = np.maximum(spelling, self.spelling.log_ratios(heard.letters, letters))
        return Comparisons(
            self.letters.log_ratios(heard.letters, letters),
            self.sounds.log_ratios(
                sounds_in(heard.phonemes), [sounds_in(value.phonemes) for value in values]
            ),
            spelling,
            distance - distance.min(),
            heard.spelled_look,
        )
