"""The edit model: how likely a value is to come out as some symbols (after Pietquin and Dutoit, eq. 21).

Each of a value's symbols is heard as some symbol or dropped, others are inserted, and the turn may have
begun late or been cut short. With α(i, j) the chance that the value's first i symbols give the first j heard,

    α(i, j) = α(i−1, j−1) · P(hⱼ | vᵢ) + α(i, j−1) · P(hⱼ is inserted) + α(i−1, j) · P(vᵢ is dropped),

which sums over every alignment. Each chance of hearing hⱼ is divided by that symbol's frequency, so that the
result is a likelihood ratio against talk that has nothing to do with the value.
"""

from collections.abc import Mapping, Sequence
from itertools import chain, repeat

import numpy as np

from sayagain.language.edit_counts import BETWEEN_WORDS, NOTHING, UNCUT, WITHIN_A_WORD, EditCounts

Symbols = Sequence[str]
SPACE = " "
"""Between a value's words. It is never heard, but a turn is often cut there."""
LONGEST = 64
"""Symbols of a value, or of what was heard, past which the rest is ignored."""

# What is assumed before any counts, and how many counts each assumption is worth.
_RIGHT, _DROPPED, _INSERTED, _CUTS = 0.75, 0.08, 0.06, (0.9, 0.05, 0.05)
_SYMBOL_WORTH, _INSERTION_WORTH, _CUT_WORTH, _FREQUENCY_WORTH = 40.0, 200.0, 10.0, 3.0
_SPARE_CODES = 64
"""Symbols that a table has never met, such as those of another script, share this many codes."""
_PADDING, _SPACE = range(2)


class EditTable:
    """The chances of each edit, for one way of writing values as symbols."""

    def __init__(self, counts: EditCounts, likeness: Mapping[str, Mapping[str, float]]) -> None:
        """`likeness` has, for each symbol of a value, how its errors are assumed to be shared out."""
        rows = [*likeness.items(), *counts.heard.items()]
        symbols = sorted({symbol for listed, row in rows for symbol in (listed, *row)} - {NOTHING, SPACE})
        self._codes = {symbol: code for code, symbol in enumerate([NOTHING, SPACE, *symbols])}
        # In these square tables the code for nothing, which also pads, has insertions and deletions.
        seen, alike = self._square(counts.heard), self._square(likeness)
        is_symbol = np.arange(len(seen)) > _SPACE
        frequency = is_symbol * (seen.sum(axis=0) + _FREQUENCY_WORTH)
        frequency /= frequency.sum()

        errors = alike + frequency
        assumed = _RIGHT * np.eye(len(seen)) + (1 - _RIGHT - _DROPPED) * errors / errors.sum(axis=1)[:, None]
        assumed[:, _PADDING] = _DROPPED
        chances = (seen + _SYMBOL_WORTH * assumed) / (seen.sum(axis=1) + _SYMBOL_WORTH)[:, None]
        inserted = (seen[_PADDING] + _INSERTION_WORTH * _INSERTED * frequency) / (
            seen.sum() + _INSERTION_WORTH
        )
        chances *= 1 - inserted.sum()

        per_frequency = is_symbol / np.where(is_symbol, frequency, 1)
        self._dropped = np.where(is_symbol, chances[:, _PADDING], 1.0)
        self._inserted = inserted * per_frequency
        self._kept_over_dropped = (chances * per_frequency * (is_symbol / self._dropped)[:, None]).T.copy()
        """[heard, listed]"""
        self._starts, self._ends = (_cut_chances(cuts) for cuts in (counts.starts, counts.ends))

    def log_ratios(self, heard: Symbols, values: Sequence[Symbols]) -> np.ndarray:
        """Return, for each value, the log of P(heard | value) over P(heard | other talk)."""
        listed, lengths = self._padded([value[:LONGEST] for value in values])
        starts, ends = self._cuts(listed, lengths)
        # Over the chance of dropping all symbols so far, the deletions in α become a running total.
        all_dropped = np.ones(starts.shape)
        np.cumprod(self._dropped[listed], axis=0, out=all_dropped[1:])
        alpha = np.cumsum(starts / all_dropped, axis=0)
        codes = self._coded(heard[:LONGEST])
        for inserted, kept in zip(
            self._inserted[codes], self._kept_over_dropped[codes][:, listed], strict=True
        ):
            kept *= alpha[:-1]
            alpha *= inserted
            alpha[1:] += kept
            np.cumsum(alpha, axis=0, out=alpha)
        return np.log((alpha * all_dropped * ends).sum(axis=0) + np.finfo(float).tiny)

    def likeliest(self, heard: str, among: Symbols) -> str:
        """Return the symbol, of some that values have, for which a heard one is the best evidence."""
        listed = self._coded(among)
        ratios = self._kept_over_dropped[self._coded([heard])[0], listed] * self._dropped[listed]
        return among[int(ratios.argmax())]

    def _cuts(self, listed: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Give the chances that what was heard starts, and ends, after each number of a value's symbols."""
        count = np.arange(len(listed) + 1)[:, None]
        inside = (count > 0) & (count < lengths)
        between = np.vstack([listed == _SPACE, np.zeros(len(lengths), bool)])
        anywhere, at_a_word = (each / np.maximum(each.sum(axis=0), 1) for each in (inside, between))
        starts, ends = (
            cuts[UNCUT] * is_uncut + cuts[BETWEEN_WORDS] * at_a_word + cuts[WITHIN_A_WORD] * anywhere
            for cuts, is_uncut in ((self._starts, count == 0), (self._ends, count == lengths))
        )
        return starts, ends

    def _padded(self, values: Sequence[Symbols]) -> tuple[np.ndarray, np.ndarray]:
        """Give the values' codes as [position, value], and their lengths."""
        lengths = np.array(list(map(len, values)))
        listed = np.full((len(values), max(lengths.max(), 1)), _PADDING)
        listed[np.arange(listed.shape[1]) < lengths[:, None]] = self._coded(list(chain.from_iterable(values)))
        return listed.T.copy(), lengths

    def _coded(self, symbols: Symbols) -> np.ndarray:
        codes = np.fromiter(map(self._codes.get, symbols, repeat(-1)), int, len(symbols))
        for place in np.flatnonzero(codes < 0).tolist():
            codes[place] = len(self._codes) + sum(map(ord, symbols[place])) % _SPARE_CODES
        return codes

    def _square(self, rows: Mapping[str, Mapping[str, float]]) -> np.ndarray:
        table = np.zeros((len(self._codes) + _SPARE_CODES,) * 2)
        for listed, row in rows.items():
            table[self._codes[listed], [self._codes[heard] for heard in row]] = list(row.values())
        return table


def _cut_chances(counts: Sequence[float]) -> np.ndarray:
    return (np.array(counts) + _CUT_WORTH * np.array(_CUTS)) / (sum(counts) + _CUT_WORTH)
