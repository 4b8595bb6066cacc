"""How likely some words are to be a mishearing of each variant of a list's values.

An index of pairs of letters and of phonemes picks a shortlist, so a long list costs little more than a
short one. The shortlist gets the acoustic distance and the distance in letters.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from sayagain.language.lexicon import letters_of, lexicon_for
from sayagain.phonetics.distance import distances, pack
from sayagain.phonetics.features import CODES
from sayagain.phonetics.pronounce import STRESS, transcription

SHORTLIST = 64
_SOUND_CODES = {"|": 0} | {
    each: ord(each) if len(each) == 1 else 0xE000 + code for each, code in CODES.items()
}
"""A word's edge and the phonemes. One that is written with a letter also matches that letter."""
_HOLDER_BITS = 31
"""A pair of 16-bit symbols and the number of a variant fit one integer, which sorts quickly."""


class Mishearing(NamedTuple):
    """Weights of the log likelihood ratio against other talk. It grows with length and falls with edits."""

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


class Variant(NamedTuple):
    """One way to write and say something."""

    letters: str
    phonemes: str
    """With spaces between them."""


@lru_cache(maxsize=256)
def variant_of(text: str, language: str) -> Variant:
    """Return the letters and phonemes of some words that were heard."""
    return Variant(letters_of(lexicon_for(language).words(text)), transcription(text, language))


class Variants:
    """The variants of a list's values, indexed by the pairs of letters and of phonemes that they hold."""

    def __init__(self, letters: Sequence[str], phonemes: Sequence[str]) -> None:
        self._letters, self._phonemes = letters, phonemes
        self._pairs, self._holders = _pairs_in(letters, phonemes)
        self._pair_counts = np.bincount(self._holders)

    def shortlist(self, heard: Variant) -> np.ndarray:
        """Return the variants with the greatest share of pairs in common with what was heard."""
        if len(self._letters) <= SHORTLIST:
            return np.arange(len(self._letters))
        pairs, _ = _pairs_in([heard.letters], [heard.phonemes])
        starts, ends = (np.searchsorted(self._pairs, pairs, side) for side in ("left", "right"))
        holders = np.concatenate([self._holders[start:end] for start, end in zip(starts, ends, strict=True)])
        common = np.bincount(holders, minlength=len(self._letters))
        return np.argpartition(-common / (self._pair_counts + len(pairs)), SHORTLIST)[:SHORTLIST]

    def log_ratios(self, heard: Variant, among: np.ndarray) -> np.ndarray:
        """Return, for some variants, the log likelihood ratio that they were said and not other talk."""
        said, every = pack([self._phonemes[index].split() for index in among.tolist()]), np.arange(len(among))
        letters, phonemes = [self._letters[index] for index in among.tolist()], heard.phonemes.split()
        terms = np.ones((len(Mishearing._fields), len(among)))
        listed, sound_edits, letter_edits, heard_length, _ = terms
        listed[:], heard_length[:] = said.lengths(every), len(phonemes)
        sound_edits[:] = distances(said, pack([phonemes]), every, 0)
        letter_edits[:] = process.cdist([heard.letters], letters, scorer=Levenshtein.distance)[0]
        return np.logaddexp.reduce(_KINDS @ terms)


def _pairs_in(letters: Sequence[str], phonemes: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """List each variant's distinct pairs of adjacent symbols, edges included, sorted by pair.

    Returns the pairs as numbers, and the variant that holds each.
    """
    written = np.frombuffer(f"|{'|'.join(letters)}|".encode("utf-16-le"), "<u2")
    sounds = f"| {' | '.join(phonemes)} |".replace(STRESS, "").split()
    spoken = np.fromiter(map(_SOUND_CODES.__getitem__, sounds), np.uint16, len(sounds))
    found = []
    for symbols in (written.astype(np.int64), spoken.astype(np.int64)):
        holders = np.cumsum(symbols[:-1] == symbols[0]) - 1  # an edge comes first, and between variants
        found.append((symbols[:-1] << 16 | symbols[1:]) << _HOLDER_BITS | holders)
    keys = np.sort(np.concatenate(found))
    keys = keys[np.append(True, keys[1:] != keys[:-1])]
    return keys >> _HOLDER_BITS, keys & ((1 << _HOLDER_BITS) - 1)
