"""Picking the few values that some words might be, so that a long list costs little more than a short one."""

from collections.abc import Sequence

import numpy as np

from sayagain.phonetics.features import CODES
from sayagain.phonetics.pronounce import STRESS

SHORTLIST = 64
_SOUND_CODES = {"|": 0} | {
    each: ord(each) if len(each) == 1 else 0xE000 + code for each, code in CODES.items()
}
"""A word's edge and the phonemes. One that is written with a letter also matches that letter."""
_HOLDER_BITS = 31
"""A pair of 16-bit symbols and the number of a variant fit one integer, which sorts quickly."""


class PairIndex:
    """The ways to write and say a list's values, indexed by the pairs of letters and of phonemes in them."""

    def __init__(self, letters: Sequence[str], phonemes: Sequence[str]) -> None:
        """Each entry of `phonemes` has spaces between them."""
        self._size = len(letters)
        self._pairs, self._holders = _pairs_in(letters, phonemes)
        self._pair_counts = np.bincount(self._holders)

    def shortlist(self, letters: str, phonemes: str) -> np.ndarray:
        """Return the variants with the greatest share of pairs in common with what was heard."""
        if self._size <= SHORTLIST:
            return np.arange(self._size)
        pairs, _ = _pairs_in([letters], [phonemes])
        starts, ends = (np.searchsorted(self._pairs, pairs, side) for side in ("left", "right"))
        holders = np.concatenate([self._holders[start:end] for start, end in zip(starts, ends, strict=True)])
        common = np.bincount(holders, minlength=self._size)
        return np.argpartition(-common / (self._pair_counts + len(pairs)), SHORTLIST)[:SHORTLIST]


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
