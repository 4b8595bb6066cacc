"""The acoustic distance: the cheapest edits that turn what was said into what was heard.

It is not symmetric, and each edit's cost depends on the phonemes said around it (section VI.A of
Pietquin and Dutoit). Dropping a consonant costs about 0.1, adding one 0.35, and a substitution
from 0.1 to 1.

    candidates = pack([pronounce(name, "en-us") for name in names])
    distances(candidates, pronounce(transcript, "en-us"))
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from sayagain.kernels import Record, entry, kernel
from sayagain.phonetics.costs import (
    DEVOICED,
    IS_CONSONANT,
    IS_VOICELESS,
    NONE,
    VOWEL_SERIES,
    WEIGHTS,
    Costs,
    Weights,
    phoneme_costs,
)
from sayagain.phonetics.features import CODES
from sayagain.phonetics.pronounce import STRESS, Pronunciation

_MARKED_CODES = CODES | {STRESS + symbol: len(CODES) + code for symbol, code in CODES.items()}


class Position(Record):
    """A phoneme, with the costs that its context gives it. Each word opens with a position that has none."""

    phoneme: np.int16
    leans_to: np.int16
    """The phoneme that its neighbors pull it toward."""
    salience: np.float32
    """The factor on substituting it."""
    leaning: np.float32
    """How much less that factor is for the phoneme it leans to."""
    deletion: np.float32
    relief_after: np.float32
    """The share of the cost that a consonant inserted after it is spared."""


class Packed(NamedTuple):
    """Words end to end, for the kernels."""

    positions: np.ndarray
    starts: np.ndarray
    """Each word's opening position, and then the total."""
    costs: Costs


def pack(pronunciations: Sequence[Pronunciation], weights: Weights = WEIGHTS) -> Packed:
    starts = np.cumsum([0, *(len(phonemes) + 1 for phonemes in pronunciations)])
    spoken = np.ones(starts[-1], bool)
    spoken[starts[:-1]] = False
    marked = np.zeros(len(spoken), np.int16)
    marked[spoken] = [_MARKED_CODES[phoneme] for phoneme in chain.from_iterable(pronunciations)]
    stressed, code = np.divmod(marked, len(CODES))
    costs = phoneme_costs(weights)

    # Rolling wraps around to an opening position, which is neither a consonant nor spoken.
    consonant, voiceless = IS_CONSONANT[code] & spoken, IS_VOICELESS[code] & spoken
    in_cluster = consonant & (np.roll(consonant, 1) | np.roll(consonant, -1))
    first, last = ~np.roll(spoken, 1), ~np.roll(spoken, -1)
    positions = Position.zeros(len(spoken))
    positions["phoneme"] = code
    positions["deletion"] = (
        costs.deletion[code]
        * np.where(in_cluster, weights.beside_consonant, 1)
        * np.where(first | last, weights.at_edge, 1)
        * np.where(last, weights.at_end, 1)
    )
    positions["salience"] = np.where(stressed, weights.stressed, 1) * np.where(first, weights.onset, 1)
    positions["relief_after"] = (consonant | np.roll(consonant, -1)) * (1 - weights.beside_consonant)

    leans_to = np.where(np.roll(voiceless, 1) | np.roll(voiceless, -1), DEVOICED[code], NONE)
    factor = np.where(consonant, weights.devoiced, 1)
    vowels = np.flatnonzero(~consonant)  # with the opening positions, which keep words apart
    for other in (np.roll(vowels, 1), np.roll(vowels, -1)):
        pull = weights.harmony ** (1 + stressed[other])
        alike = (VOWEL_SERIES[code[vowels]] == VOWEL_SERIES[code[other]]) & (code[vowels] != code[other])
        pulled = alike & spoken[other] & (pull < factor[vowels])
        leans_to[vowels[pulled]], factor[vowels[pulled]] = code[other[pulled]], pull[pulled]
    positions["leans_to"] = leans_to
    positions["leaning"] = positions["salience"] * (1 - factor)
    return Packed(positions, starts, costs)


def distances(
    said: Packed, heard: Pronunciation, among: Sequence[int] | np.ndarray | None = None
) -> np.ndarray:
    """The distance from each packed word, or from those `among` them, to one that was heard."""
    every = len(said.starts) - 1
    words = np.arange(every) if among is None else np.array(among, np.int64)
    if len(words) and not 0 <= words.min() <= words.max() < every:
        raise IndexError(f"only {every} pronunciations were packed")
    codes = np.array([_MARKED_CODES[phoneme] % len(CODES) for phoneme in heard], np.int16)
    found = np.empty(len(words), np.float32)
    longest = (said.starts[words + 1] - said.starts[words]).max(initial=1)
    _fill_distances(said, words, codes, np.empty(longest, np.float32), found)
    return found


def distance(said: Pronunciation, heard: Pronunciation) -> float:
    return float(distances(pack([said]), heard)[0])


@entry
def _fill_distances(
    packed: Packed, words: np.ndarray, heard: np.ndarray, column: np.ndarray, found: np.ndarray
) -> None:
    for place, word in enumerate(words):
        said = packed.positions[packed.starts[word] : packed.starts[word + 1]]
        first_column(said, column)
        for phoneme in heard:
            next_column(packed.costs, said, phoneme, column, column)
        found[place] = column[len(said) - 1]


@kernel
def first_column(said: np.ndarray, column: np.ndarray) -> None:
    """A column holds the distance from each beginning of the word said to what was heard so far."""
    column[0] = 0
    for place in range(1, len(said)):
        column[place] = column[place - 1] + said[place].deletion


@kernel
def next_column(costs: Costs, said: np.ndarray, heard: int, before: np.ndarray, after: np.ndarray) -> float:
    """Hear one more phoneme, and return the new column's least entry. The columns may be one array."""
    # Branches would cost more than the arithmetic, and so would signed indices.
    phoneme = np.uint16(heard)
    insertion = costs.insertion[phoneme]
    of_consonant = insertion * np.float32(costs.is_consonant[phoneme])
    diagonal = before[0]
    after[0] = least = cost = diagonal + insertion - of_consonant * said[0].relief_after
    for place in range(np.uint64(1), np.uint64(len(said))):
        position = said[place]
        salience = position.salience - position.leaning * np.float32(heard == position.leans_to)
        substituted = diagonal + salience * costs.substitution[np.uint16(position.phoneme), phoneme]
        diagonal = before[place]
        inserted = diagonal + (insertion - of_consonant * position.relief_after)
        after[place] = cost = _lesser(_lesser(substituted, inserted), cost + position.deletion)
        least = _lesser(least, cost)
    return least


@kernel
def _lesser(one: float, other: float) -> float:
    """One instruction, where `min` also looks for NaN."""
    return one if one < other else other
