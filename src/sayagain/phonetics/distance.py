"""The acoustic distance: the cheapest edits that turn what was said into what was heard.

It is not symmetric, and each edit's cost depends on the phonemes said around it (section VI.A of
Pietquin and Dutoit). Dropping a consonant costs about 0.1, adding one 0.35, and a substitution
from 0.1 to 1. With D(i, j) the distance from the first i phonemes said to the first j heard:

    D(i, j) = min(D(i−1, j−1) + substitution(i, j), D(i, j−1) + insertion(i, j), D(i−1, j) + deletion(i))

A column is D(·, j). `next_columns` takes it from j−1 to j for many pairs of words at once.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from sayagain.phonetics.costs import (
    DEVOICED,
    IS_CONSONANT,
    IS_VOICELESS,
    VOWEL_SERIES,
    WEIGHTS,
    Costs,
    Weights,
    phoneme_costs,
)
from sayagain.phonetics.features import CODES
from sayagain.phonetics.pronounce import STRESS, Pronunciation
from sayagain.sets import NONE

_MARKED_CODES = CODES | {STRESS + symbol: len(CODES) + code for symbol, code in CODES.items()}
_WORDS_AT_ONCE = 128
"""How many words said share one `EditCosts`, which then fits the processor's cache."""


class Positions(NamedTuple):
    """Phonemes, with the costs that their context gives them. Each word opens with an empty position."""

    phoneme: np.ndarray
    leans_to: np.ndarray
    """The phoneme that its neighbors pull it toward."""
    salience: np.ndarray
    """The factor on substituting it."""
    leaning: np.ndarray
    """How much less that factor is for the phoneme it leans to."""
    deletion: np.ndarray
    relief_after: np.ndarray
    """The share of the cost that a consonant inserted after it is spared."""


class Packed(NamedTuple):
    """Words laid end to end."""

    positions: Positions
    starts: np.ndarray
    """Each word's opening position, and then the total."""
    costs: Costs

    def lengths(self, words: np.ndarray) -> np.ndarray:
        """Count the phonemes in each of these words."""
        return self.starts[words + 1] - self.starts[words] - 1


class EditCosts(NamedTuple):
    """What each edit costs in a few words said. Short words are padded with free deletions."""

    substitution: np.ndarray
    """[position, word, phoneme heard]"""
    insertion: np.ndarray
    """[position, word, phoneme heard], for an insertion after that position."""
    deletion: np.ndarray
    """[position, word]"""


def pack(pronunciations: Sequence[Sequence[str]], weights: Weights = WEIGHTS) -> Packed:
    """Lay pronunciations end to end, and apply the context rules of section VI.A to each phoneme."""
    starts = np.cumsum([0, *(len(phonemes) + 1 for phonemes in pronunciations)])
    spoken = np.ones(starts[-1], bool)
    spoken[starts[:-1]] = False
    marked = np.zeros(len(spoken), np.int16)
    marked[spoken] = [_MARKED_CODES[phoneme] for phoneme in chain.from_iterable(pronunciations)]
    stressed, code = np.divmod(marked, len(CODES))
    costs = phoneme_costs(weights)

    # Rolling wraps around to an opening position, which is neither a consonant nor spoken.
    consonant, voiceless = IS_CONSONANT[code] & spoken, IS_VOICELESS[code] & spoken
    in_cluster = consonant & (_rolled(consonant, 1) | _rolled(consonant, -1))
    first, last = ~_rolled(spoken, 1), ~_rolled(spoken, -1)
    deletion = (
        costs.deletion[code]
        * np.where(in_cluster, weights.beside_consonant, 1)
        * np.where(first | last, weights.at_edge, 1)
        * np.where(last, weights.at_end, 1)
    )
    salience = np.where(stressed, weights.stressed, 1) * np.where(first, weights.onset, 1)
    relief_after = (consonant | _rolled(consonant, -1)) * (1 - weights.beside_consonant)

    leans_to = np.where(_rolled(voiceless, 1) | _rolled(voiceless, -1), DEVOICED[code], NONE)
    factor = np.where(consonant, weights.devoiced, 1)
    vowels = np.flatnonzero(~consonant)  # with the opening positions, which keep words apart
    for other in (_rolled(vowels, 1), _rolled(vowels, -1)):
        pull = weights.harmony ** (1 + stressed[other])
        alike = (VOWEL_SERIES[code[vowels]] == VOWEL_SERIES[code[other]]) & (code[vowels] != code[other])
        pulled = alike & spoken[other] & (pull < factor[vowels])
        leans_to[vowels[pulled]], factor[vowels[pulled]] = code[other[pulled]], pull[pulled]
    factors = np.array([salience, salience * (1 - factor), deletion * spoken, relief_after], np.float32)
    return Packed(Positions(code, leans_to.astype(np.int16), *factors), starts, costs)


def _rolled(row: np.ndarray, shift: int) -> np.ndarray:
    """Do as `np.roll` does, in a fifth of its time on the short rows of a live call."""
    return np.concatenate((row[-shift:], row[:-shift]))


def distance(said: Pronunciation, heard: Pronunciation) -> float:
    """Return the distance from one pronunciation to another."""
    return float(distances_to(pack([said]), heard)[0])


def distances_to(said: Packed, heard: Sequence[str]) -> np.ndarray:
    """Return the distance from each of a few words to one that was heard."""
    words = np.arange(len(said.starts) - 1)
    codes = [_MARKED_CODES[phoneme] % len(CODES) for phoneme in heard]
    alphabet = sorted(set(codes))
    edits = edit_costs(said, words, np.array(alphabet, int))
    columns = first_columns(edits)
    for code in codes:
        columns = next_columns(edits, words, np.array(alphabet.index(code)), columns)
    return columns[-1]


def distances(
    said: Packed, heard: Packed, said_words: np.ndarray | int, heard_words: np.ndarray | int
) -> np.ndarray:
    """Return the distance for each pair of a word said and a word heard. The two indices broadcast."""
    said_words, heard_words = np.broadcast_arrays(said_words, heard_words)
    shape, heard_words = said_words.shape, heard_words.ravel()
    words, word_of = np.unique(said_words.ravel(), return_inverse=True)
    # Words of like length go together, and within a batch the pairs that hear most come first.
    by_length = np.argsort(said.lengths(words), kind="stable")
    batch_of, place = np.divmod(np.argsort(by_length)[word_of], _WORDS_AT_ONCE)
    order = np.lexsort((-heard.lengths(heard_words), batch_of))
    found = np.empty(len(order), np.float32)
    for batch, pairs in enumerate(np.split(order, np.cumsum(np.bincount(batch_of)))[:-1]):
        own = words[by_length[batch * _WORDS_AT_ONCE :][:_WORDS_AT_ONCE]]
        found[pairs] = _batch_distances(said, own, place[pairs], heard, heard_words[pairs])
    return found.reshape(shape)


def _batch_distances(
    said: Packed, words: np.ndarray, word_of: np.ndarray, heard: Packed, heard_words: np.ndarray
) -> np.ndarray:
    """Return the distances of pairs that come in falling order of the length heard."""
    lengths = heard.lengths(heard_words)
    first = heard.starts[heard_words] + 1
    phonemes = [heard.positions.phoneme[first[lengths > step] + step] for step in range(lengths[0])]
    occurs = np.zeros(len(said.costs.deletion), bool)
    for each in phonemes:
        occurs[each] = True
    edits, place_of = edit_costs(said, words, np.flatnonzero(occurs)), np.cumsum(occurs) - 1
    columns = first_columns(edits)[:, word_of]
    found = columns[-1].copy()
    for each in phonemes:
        going = slice(len(each))
        columns = next_columns(edits, word_of[going], place_of[each], columns[:, going])
        found[going] = columns[-1]
    return found


def edit_costs(said: Packed, words: np.ndarray, alphabet: np.ndarray) -> EditCosts:
    """Tabulate the edits of some words, for each phoneme of `alphabet` that may be heard."""
    costs, lengths = said.costs, said.lengths(words)
    steps = np.arange(lengths.max() + 1)[:, None]
    at = Positions(*(field[said.starts[words] + np.minimum(steps, lengths)] for field in said.positions))
    salience = at.salience[..., None] - at.leaning[..., None] * (at.leans_to[..., None] == alphabet)
    substitution = salience * costs.substitution.take(alphabet, axis=1)[at.phoneme]
    insertion = costs.insertion[alphabet]
    insertion = insertion - insertion * costs.is_consonant[alphabet] * at.relief_after[..., None]
    substitution[steps > lengths] = insertion[steps > lengths] = np.inf
    return EditCosts(substitution, insertion, at.deletion * (steps <= lengths))


def first_columns(edits: EditCosts) -> np.ndarray:
    """Return each word's column before anything is heard, as [position, word]."""
    return np.cumsum(edits.deletion, axis=0)


def next_columns(edits: EditCosts, words: np.ndarray, heard: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Hear one more phoneme in each pair, and return the new columns as [position, pair].

    `words` and `heard` index the words and the alphabet of `edits`.
    """
    positions, _, alphabet = edits.insertion.shape
    cells = words * alphabet + heard
    after = edits.insertion.reshape(positions, -1).take(cells, axis=1)
    after += columns
    substituted = edits.substitution.reshape(positions, -1)[1:].take(cells, axis=1)
    substituted += columns[:-1]
    np.minimum(after[1:], substituted, out=after[1:])
    for above, row, dropped in zip(after, after[1:], edits.deletion[1:].take(words, axis=1), strict=False):
        dropped += above
        np.minimum(row, dropped, out=row)
    return after
