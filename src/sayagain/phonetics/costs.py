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
from sayagain.sets import NONE


@dataclass(frozen=True)
class Weights:
    """The numbers that the paper leaves to the reader, fitted by `benchmarks/fit_costs.py`.

    Those that English lists cannot settle, such as nasality and harmony, are guesses.
    """

    # F of eq. 14, by the feature's name.
    identity: float = 0.64
    kind: float = 1.0
    sonority: float = 1.1
    voicing: float = 3.9
    manner: float = 0.82
    airflow: float = 1.0
    place: float = 0.33
    articulator: float = 0.37
    opened: float = 0.5
    closed: float = 0.35
    """Less than `opened`, so that opening a vowel costs less than closing it."""
    backness: float = 0.71
    rounding: float = 0.5
    length: float = 0.5
    nasality: float = 1.0
    glide: float = 0.74

    # Dropping a phoneme.
    consonant_gap: float = 0.12
    vowel_gap: float = 0.32

    # Factors on those costs.
    inserted: float = 3.1
    liquid: float = 0.68
    schwa: float = 0.36
    beside_consonant: float = 0.9
    at_edge: float = 0.9
    at_end: float = 0.67
    """On top of `at_edge`."""
    stressed: float = 2.0
    """For substituting a stressed vowel."""
    onset: float = 1.2
    """For substituting the first phoneme."""
    between_obstruents: float = 0.61
    between_kinds: float = 1.2
    """For a vowel heard as a consonant, or the reverse."""
    devoiced: float = 0.6
    harmony: float = 0.8
    """For taking the aperture of the next or the last vowel. It counts twice if that one is stressed."""

    # From distances to errors.
    sharpness: float = 2.9
    """λ of eq. 24."""
    stray: float = 0.17
    """The share of substitutions that have nothing to do with sound."""
    noise: float = 0.17
    """Added to a value's likeness to its neighbors: even one like no other goes wrong at times."""
    growth: float = 0.7
    """The odds of error go as this power of that sum."""


WEIGHTS = Weights()


class Costs(NamedTuple):
    """What edits cost out of context, indexed by the codes of phonemes."""

    substitution: np.ndarray
    """[said, heard]"""
    deletion: np.ndarray
    insertion: np.ndarray
    is_consonant: np.ndarray


@lru_cache(maxsize=2)
def phoneme_costs(weights: Weights = WEIGHTS) -> Costs:
    """Return the costs of eq. 14, and of dropping or adding a phoneme, under these weights."""
    names, has = _feature_table()
    weighted = has * np.array([getattr(weights, name) for name in names])
    common, only_said = weighted @ has.T, weighted @ (1 - has).T
    deletion = np.array([_gap(symbol, weights) for symbol in PHONEMES], np.float32)
    substitution = only_said / (common + only_said + only_said.T)
    substitution[np.outer(_IS_OBSTRUENT, _IS_OBSTRUENT)] *= weights.between_obstruents
    substitution[IS_CONSONANT[:, None] != IS_CONSONANT] *= weights.between_kinds
    return Costs(
        substitution=substitution.astype(np.float32),
        deletion=deletion,
        insertion=deletion * np.float32(weights.inserted),
        is_consonant=IS_CONSONANT,
    )


def cost_matrix(phonemes: Sequence[str]) -> np.ndarray:
    """Return Figure 3 for these phonemes, as [said, heard].

    A last row and a last column stand for no phoneme, and so hold insertions and deletions.
    """
    costs, codes = phoneme_costs(), [CODES[phoneme] for phoneme in phonemes]
    matrix = np.zeros((len(codes) + 1, len(codes) + 1))
    matrix[:-1, :-1] = costs.substitution[np.ix_(codes, codes)]
    matrix[:-1, -1], matrix[-1, :-1] = costs.deletion[codes], costs.insertion[codes]
    return matrix


@lru_cache(maxsize=1)
def _feature_table() -> tuple[list[str], np.ndarray]:
    """Return the name of each valued feature, and a table of which phonemes have it."""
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
_IS_OBSTRUENT = np.array([isinstance(each, Consonant) and each.is_obstruent for each in PHONEMES.values()])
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
