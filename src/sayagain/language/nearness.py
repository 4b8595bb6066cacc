"""How likely some words are to be a mishearing of each form in a list.

An index of pairs of letters and of phonemes picks a shortlist, so a long list costs little more than a
short one. The shortlist gets the acoustic distance and the distance in letters.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from sayagain.language.lexicon import letters_of, lexicon_for
from sayagain.phonetics.distance import distances, pack
from sayagain.phonetics.pronounce import Pronunciation, pronounce, unstressed

SHORTLIST = 64


class Mishearing(NamedTuple):
    """A log likelihood ratio of a form against other talk: it grows with length and falls with distance."""

    per_phoneme_listed: float
    per_sound_edit: float
    per_letter_edit: float
    per_phoneme_heard: float
    base: float


GARBLED = Mishearing(-0.35, -5.3, -0.5, 1.35, 0.3)
"""A word that the recognizer did not know. The first three weights were fitted to one synthetic voice."""
SLIGHT = Mishearing(0.2, -11.0, -0.7, 1.6, -0.5)
"""Another spelling of nearly the same sounds, which other talk seldom gives."""
MISSPELLED = Mishearing(1.7, -1.5, -4.5, 0.3, 0.0)
"""Nearly the same letters, which counts where eSpeak NG has to guess at a pronunciation."""
_KINDS = np.array([GARBLED, SLIGHT, MISSPELLED])


class Form(NamedTuple):
    """One way to write and say something."""

    letters: str
    phonemes: Pronunciation

    def pairs(self) -> set[Hashable]:
        return {*pairwise(f" {self.letters} "), *pairwise((None, *unstressed(self.phonemes), None))}


@lru_cache(maxsize=256)
def form_of(text: str, language: str) -> Form:
    return Form(letters_of(lexicon_for(language).words(text)), pronounce(text, language))


class Forms:
    def __init__(self, forms: Sequence[Form]) -> None:
        self._letters = [form.letters for form in forms]
        self._packed = pack([form.phonemes for form in forms])
        self._lengths = np.array([len(form.phonemes) for form in forms])
        holders, counts = defaultdict(list), []
        for index, form in enumerate(forms):
            pairs = form.pairs()
            counts.append(len(pairs))
            for pair in pairs:
                holders[pair].append(index)
        self._pair_counts = np.array(counts)
        self._holders = {pair: np.array(indices) for pair, indices in holders.items()}

    def shortlist(self, heard: Form) -> np.ndarray:
        """The forms with the greatest share of pairs in common."""
        if len(self._letters) <= SHORTLIST:
            return np.arange(len(self._letters))
        pairs = heard.pairs()
        holders = [np.empty(0, int), *(self._holders[pair] for pair in pairs if pair in self._holders)]
        common = np.bincount(np.concatenate(holders), minlength=len(self._letters))
        return np.argpartition(-common / (self._pair_counts + len(pairs)), SHORTLIST)[:SHORTLIST]

    def log_ratios(self, heard: Form, among: np.ndarray) -> np.ndarray:
        terms = np.ones((len(Mishearing._fields), len(among)))
        listed, sound_edits, letter_edits, heard_length, _ = terms
        listed[:], heard_length[:] = self._lengths[among], len(heard.phonemes)
        sound_edits[:] = distances(self._packed, pack([heard.phonemes]), among, 0)
        letters = [self._letters[index] for index in among.tolist()]
        letter_edits[:] = process.cdist([heard.letters], letters, scorer=Levenshtein.distance)[0]
        return np.logaddexp.reduce(_KINDS @ terms)
