"""What each edit of a pronunciation costs (Pietquin and Dutoit, section VI.A).

Hearing phoneme j for phoneme i costs their eq. 14, where f is a set of features and F sums weights:

    d(i, j) = F(fi − fj) / (F(fi ∩ fj) + F(fi − fj) + F(fj − fi))
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sayagain.phonetics.features import CODES, PHONEMES, Consonant, Vowel, features

NONE = -1


@dataclass(frozen=True)
class Weights:
    """The numbers that the paper leaves to the reader."""

    # F of eq. 14, by the feature's name.
    identity: float = 1.0
    kind: float = 1.0
    sonority: float = 1.0
    voicing: float = 1.0
    manner: float = 1.0
    airflow: float = 1.0
    place: float = 0.4
    articulator: float = 0.4
    opened: float = 0.6
    closed: float = 0.4
    """Less than `opened`, so that opening a vowel costs less than closing it."""
    backness: float = 1.0
    rounding: float = 0.7
    length: float = 0.5
    nasality: float = 1.0
    glide: float = 1.0

    # Dropping a phoneme.
    consonant_gap: float = 0.3
    vowel_gap: float = 0.35

    # Factors on those costs.
    inserted: float = 1.0
    liquid: float = 0.75
    schwa: float = 0.5
    beside_consonant: float = 0.8
    at_edge: float = 0.8
    devoiced: float = 0.6
    harmony: float = 0.8
    """For taking the aperture of the next or the last vowel. It counts twice if that one is stressed."""


WEIGHTS = Weights()


class Costs(NamedTuple):
    """Costs out of context, by the codes of phonemes."""

    substitution: np.ndarray
    """[said, heard]"""
    deletion: np.ndarray
    insertion: np.ndarray
    is_consonant: np.ndarray


@lru_cache(maxsize=2)
def phoneme_costs(weights: Weights = WEIGHTS) -> Costs:
    names, has = _feature_table()
    weighted = has * np.array([getattr(weights, name) for name in names])
    common, only_said = weighted @ has.T, weighted @ (1 - has).T
    deletion = np.array([_gap(symbol, weights) for symbol in PHONEMES], np.float32)
    return Costs(
        substitution=(only_said / (common + only_said + only_said.T)).astype(np.float32),
        deletion=deletion,
        insertion=deletion * np.float32(weights.inserted),
        is_consonant=IS_CONSONANT,
    )


def cost_matrix(phonemes: Sequence[str]) -> np.ndarray:
    """Figure 3, [said, heard]. A last row and column stand for no phoneme: insertions and deletions."""
    costs, codes = phoneme_costs(), [CODES[phoneme] for phoneme in phonemes]
    matrix = np.zeros((len(codes) + 1, len(codes) + 1))
    matrix[:-1, :-1] = costs.substitution[np.ix_(codes, codes)]
    matrix[:-1, -1], matrix[-1, :-1] = costs.deletion[codes], costs.insertion[codes]
    return matrix


@lru_cache(maxsize=1)
def _feature_table() -> tuple[list[str], np.ndarray]:
    """The name of each valued feature, and which phonemes have it."""
    sets = [features(symbol) for symbol in PHONEMES]
    every = sorted(set().union(*sets), key=repr)
    return [name for name, _ in every], np.array(
        [[feature in own for feature in every] for own in sets], float
    )


def _gap(symbol: str, weights: Weights) -> float:
    phoneme = PHONEMES[symbol]
    if isinstance(phoneme, Consonant):
        return weights.consonant_gap * (weights.liquid if phoneme.is_liquid else 1)
    return weights.vowel_gap * (weights.schwa if symbol == "ə" else 1)


def _devoiced(phoneme: object) -> int:
    if not (isinstance(phoneme, Consonant) and phoneme.voiced):
        return NONE
    return _CODE_OF.get(replace(phoneme, voiced=False), NONE)


# What the context rules need to know, by code.
_CODE_OF = {phoneme: code for code, phoneme in enumerate(PHONEMES.values())}
IS_CONSONANT = np.array([isinstance(phoneme, Consonant) for phoneme in PHONEMES.values()])
IS_VOICELESS = np.array([isinstance(each, Consonant) and not each.voiced for each in PHONEMES.values()])
DEVOICED = np.array([_devoiced(phoneme) for phoneme in PHONEMES.values()])
VOWEL_SERIES = np.array(
    [
        hash((each.backness, each.rounded, each.long, each.nasal))
        if isinstance(each, Vowel) and not each.glide
        else code
        for code, each in enumerate(PHONEMES.values())
    ]
)
"""Equal for vowels that differ only in aperture."""

FRENCH = tuple("i e ɛ a ɑ ɔ o u y ø œ ə ɛ̃ ɑ̃ ɔ̃ œ̃ p t k b d ɡ f s ʃ v z ʒ m n ɲ l ʁ j w ɥ".split())
"""The 36 phonemes of French, vowels first as in Figure 3."""
