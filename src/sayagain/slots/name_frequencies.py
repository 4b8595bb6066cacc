"""How common first names and last names are, with room for any that the lists lack.

The lists are those of the US census of 1990, which are in the public domain, from the `names` package. Each
language adds names that are common among its speakers today.
"""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property, lru_cache
from itertools import accumulate, islice
from pathlib import Path
from random import Random

import names
import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from sayagain.language.lexicon import Lexicon, letters_of
from sayagain.wordlists import items_of

UNLISTED = 0.15
"""The share of people whose name is on no list. The lists cover 90% in the US, and less elsewhere."""
_COMMON = {"first": 1e-3, "last": 5e-4}
"""The share of about the 200th commonest name in the census."""
_FAVORED = 0.7
"""The share of callers who have one of a slot's own `values`."""
_ROUNDED_TO_NOTHING = 5e-6
"""The census gives 0 for shares below this, so those fall off by rank from here."""
_FALL_BY_RANK = 1.5
"""The power of the rank by which they fall."""
_SEARCHED = 20_000
"""Only so many of the commonest are tried in place of a word that was heard."""
_MOST_EDITS, _EDITS_PER_LETTER, _PER_EDIT = 4, 0.45, 3
"""For ranking near names: the most edits, the edits allowed for each letter, and an edit's log cost."""
_LETTERS = 27
"""A to Z, and one code for all else."""
_MIXED_WITH_ANY_LETTER = 0.15
"""The share of each letter's chance that ignores the letter before it."""


class Frequencies:
    """Names of one sort, in lower case and by their letters alone."""

    def __init__(self, shares: Mapping[str, float]) -> None:
        """`shares` must be commonest first."""
        self.shares = shares
        self._searched = list(islice(shares, _SEARCHED))

    def favoring(self, weights: Mapping[str, float]) -> "Frequencies":
        """Return these with most of the share moved to some names."""
        total, rest = sum(weights.values()), 1 - _FAVORED
        own = {
            name: _FAVORED * weight / total + rest * self.shares.get(name, 0.0)
            for name, weight in weights.items()
        }
        return Frequencies(
            own | {name: rest * share for name, share in self.shares.items() if name not in own}
        )

    def chance(self, name: str) -> float:
        """Give a name's prior. One that is not listed goes by how much it looks like those that are."""
        return self.shares.get(name) or UNLISTED * self.likeness(name)

    def likeness(self, name: str) -> float:
        """Give the chance of a string, where each letter follows the one before as in listed names."""
        codes = _coded(f" {name} ")
        return float(self._letter_pairs[codes[:-1], codes[1:]].prod())

    def near(self, words: Sequence[str], count: int) -> list[str]:
        """List common names that are a few edits from any of some words, the likeliest first."""
        if not words:
            return []
        edits = process.cdist(
            words, self._searched, scorer=Levenshtein.distance, dtype=np.int8, score_cutoff=_MOST_EDITS
        )
        merits = (_EDITS_PER_LETTER * np.array(list(map(len, words)), np.float32)[:, None] - edits).max(
            axis=0
        )
        merits = np.where(edits.min(axis=0) > _MOST_EDITS, -np.inf, _PER_EDIT * merits + self._log_shares)
        best = np.argpartition(-merits, count)[:count]
        return [
            self._searched[place]
            for place in best[np.argsort(-merits[best])].tolist()
            if merits[place] > -np.inf
        ]

    def draw(self, rng: Random) -> str:
        return rng.choices(self._searched, cum_weights=self._running_total)[0]

    @cached_property
    def _running_total(self) -> list[float]:
        return list(accumulate(map(self.shares.__getitem__, self._searched)))

    @cached_property
    def _log_shares(self) -> np.ndarray:
        return np.log(np.fromiter(map(self.shares.__getitem__, self._searched), np.float32))

    @cached_property
    def _letter_pairs(self) -> np.ndarray:
        codes = _coded(f" {' '.join(self._searched)} ")
        counts = np.bincount(codes[:-1] * _LETTERS + codes[1:], minlength=_LETTERS**2).reshape(_LETTERS, -1)
        totals = counts.sum(axis=1, keepdims=True)
        return (1 - _MIXED_WITH_ANY_LETTER) * counts / totals + _MIXED_WITH_ANY_LETTER / _LETTERS


def _coded(text: str) -> np.ndarray:
    """Number a to z from 1, and all else as 0."""
    codes = np.frombuffer(text.encode("ascii", "replace"), np.uint8).astype(int) - ord("a") + 1
    return np.where((codes > 0) & (codes < _LETTERS), codes, 0)


@lru_cache(maxsize=16)
def first_names(lexicon: Lexicon) -> Frequencies:
    women, men = _read("first:female"), _read("first:male")
    shares = {name: (women.get(name, 0.0) + men.get(name, 0.0)) / 2 for name in women | men}
    return Frequencies(_with_own(dict(sorted(shares.items(), key=lambda item: -item[1])), lexicon, "first"))


@lru_cache(maxsize=16)
def last_names(lexicon: Lexicon) -> Frequencies:
    return Frequencies(_with_own(_read("last"), lexicon, "last"))


def _with_own(shares: dict[str, float], lexicon: Lexicon, sort: str) -> dict[str, float]:
    """Put the language's own common names first, with at least a common name's share."""
    keys = (letters_of(lexicon.words(name)) for name in items_of(lexicon.names[sort]))
    own = {key: max(shares.get(key, 0.0), _COMMON[sort]) for key in keys}
    return own | shares | own  # the first `own` sets the order, and the last the shares


@cache
def _read(sort: str) -> dict[str, float]:
    """Read a file whose lines hold a name, its percentage, the running percentage and its rank."""
    cells = Path(names.FILES[sort]).read_text("ascii").lower().split()
    shares = np.array(cells[1::4], float) / 100
    first_zero, ranks = np.count_nonzero(shares), np.arange(1, len(shares) + 1)
    shares = np.where(shares > 0, shares, _ROUNDED_TO_NOTHING * (first_zero / ranks) ** _FALL_BY_RANK)
    return dict(zip(cells[::4], shares.tolist(), strict=True))
