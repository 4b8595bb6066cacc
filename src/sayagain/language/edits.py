"""The edit model: how likely a value is to come out as some symbols (after Pietquin and Dutoit, eq. 21).

Each of a value's symbols is heard as some symbol or dropped, others are inserted, and the turn may have
begun late or been cut short. With α(i, j) the chance that the value's first i symbols give the first j heard,

    α(i, j) = α(i−1, j−1) · P(hⱼ | vᵢ) + α(i, j−1) · P(hⱼ is inserted) + α(i−1, j) · P(vᵢ is dropped),

which sums over every alignment. Each chance of hearing hⱼ is divided by that symbol's frequency, so that the
result is a likelihood ratio against talk that has nothing to do with the value.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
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
_WHOLE = np.array([1.0, 0.0, 0.0])
"""The chances of each kind of cut, for a value that is never cut."""


class EditTable:
    """The chances of each edit, for one way of writing values as symbols."""

    def __init__(self, counts: EditCounts, likeness: Mapping[str, Mapping[str, float]]) -> None:
        """`likeness` has, for each symbol of a value, how its errors are assumed to be shared out."""
        rows = [*likeness.items(), *counts.heard.items()]
        symbols = sorted({symbol for listed, row in rows for symbol in (listed, *row)} - {NOTHING, SPACE})
        self._codes = {symbol: code for code, symbol in enumerate([NOTHING, SPACE, *symbols])}
        # The tables are [listed, heard]. The row at _PADDING holds insertions, and that column deletions.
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
        self.inserted = inserted * per_frequency
        self._kept_over_dropped = (chances * per_frequency * (is_symbol / self._dropped)[:, None]).T.copy()
        """[heard, listed]"""
        self._starts, self._ends = (_cut_chances(cuts) for cuts in (counts.starts, counts.ends))

    def log_ratios(self, heard: Symbols, values: Sequence[Symbols]) -> np.ndarray:
        """Return, for each value, the log of P(heard | value) over P(heard | other talk)."""
        return np.log(self.aligner(values).ratios(heard) + np.finfo(float).tiny)

    def aligner(
        self, values: Sequence[Symbols], *, ends_whole: bool = False, backwards: bool = False
    ) -> "Aligner":
        """Prepare some values for comparing with many transcripts.

        With `ends_whole` they are never cut at the end, as when more follows. With `backwards`, both they and
        what is heard are read from the end.
        """
        listed, lengths = self._padded([value[:LONGEST][:: -1 if backwards else 1] for value in values])
        starts, ends = (self._ends, self._starts) if backwards else (self._starts, self._ends)
        return Aligner(
            self,
            lambda codes: self._kept_over_dropped[codes][:, listed],
            self._dropped[listed],
            _cuts(listed == _SPACE, lengths, starts, _WHOLE if ends_whole else ends),
            backwards,
        )

    def position_ratios(
        self, heard: Symbols, symbols: Symbols, chances: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Compare what was heard with patterns, in which each position is one of some symbols.

        `chances` is [position, pattern, symbol], and 0 past a pattern's end. Returns each pattern's
        likelihood ratio, and in the shape of `chances` the ratio given that a position has a symbol. That
        takes the forward sum above and its mirror image.
        """
        listed, codes = self.coded(symbols), self.coded(heard[:LONGEST])
        is_used = chances.any(axis=2)
        dropped = np.where(is_used, chances @ self._dropped[listed], 1.0)
        kept = self._kept_over_dropped[codes][:, listed] * self._dropped[listed]
        steps = np.moveaxis(chances @ kept.T, 2, 0) / dropped
        cuts = _cuts(np.zeros_like(is_used), is_used.sum(axis=0), self._starts, self._ends)
        aligner = Aligner(self, lambda _: steps, dropped, cuts, False)
        alphas = [alpha.copy() for alpha in aligner.sums(heard)]
        beta, matched = aligner.endings, np.zeros(steps.shape)
        for place in reversed(range(len(codes))):
            beta = np.cumsum(beta[::-1], axis=0)[::-1]
            matched[place] = alphas[place][:-1] * beta[1:]
            onward, beta = steps[place] * beta[1:], beta * self.inserted[codes[place]]
            beta[:-1] += onward
        total = (alphas[-1] * aligner.endings).sum(axis=0)
        unmatched = np.maximum(total - (matched * steps).sum(axis=0), 0.0)
        return total, np.moveaxis(matched / dropped, 0, 2) @ kept + unmatched[:, :, None]

    def likeliest(self, heard: str, among: Symbols) -> str:
        """Return the symbol, of some that values have, for which a heard one is the best evidence."""
        listed = self.coded(among)
        ratios = self._kept_over_dropped[self.coded([heard])[0], listed] * self._dropped[listed]
        return among[int(ratios.argmax())]

    def _padded(self, values: Sequence[Symbols]) -> tuple[np.ndarray, np.ndarray]:
        """Give the values' codes as [position, value], and their lengths."""
        lengths = np.array(list(map(len, values)))
        listed = np.full((len(values), max(lengths.max(), 1)), _PADDING)
        listed[np.arange(listed.shape[1]) < lengths[:, None]] = self.coded(list(chain.from_iterable(values)))
        return listed.T.copy(), lengths

    def coded(self, symbols: Symbols) -> np.ndarray:
        """Give each symbol's row in the tables."""
        codes = np.fromiter(map(self._codes.get, symbols, repeat(-1)), int, len(symbols))
        for place in np.flatnonzero(codes < 0).tolist():
            codes[place] = len(self._codes) + sum(map(ord, symbols[place])) % _SPARE_CODES
        return codes

    def _square(self, rows: Mapping[str, Mapping[str, float]]) -> np.ndarray:
        table = np.zeros((len(self._codes) + _SPARE_CODES,) * 2)
        for listed, row in rows.items():
            table[self._codes[listed], [self._codes[heard] for heard in row]] = list(row.values())
        return table


class Aligner:
    """The forward sum for some values. Made by `EditTable.aligner`."""

    def __init__(
        self,
        table: EditTable,
        kept: Callable[[np.ndarray], np.ndarray],
        dropped: np.ndarray,
        cuts: tuple[np.ndarray, np.ndarray],
        backwards: bool,
    ) -> None:
        """`kept` takes the codes of the heard symbols, and gives an array [heard, position, value].

        Each entry is the chance that the position was heard so, divided by the chance that it was dropped.
        """
        self._table, self._kept, self._step = table, kept, -1 if backwards else 1
        # α is held divided by the chance of dropping all symbols so far, so deletions are a running total.
        all_dropped = np.ones(cuts[0].shape)
        np.cumprod(dropped, axis=0, out=all_dropped[1:])
        self._first, self.endings = np.cumsum(cuts[0] / all_dropped, axis=0), all_dropped * cuts[1]

    def ratios(self, heard: Symbols) -> np.ndarray:
        """Return, for each value, P(heard | value) over P(heard | other talk)."""
        *_, alpha = self.sums(heard)
        return (alpha * self.endings).sum(axis=0)

    def ratios_by_length(self, heard: Symbols) -> np.ndarray:
        """Return the same as [length, value], for none of the symbols heard, the first, the first two..."""
        return np.array([(alpha * self.endings).sum(axis=0) for alpha in self.sums(heard)])

    def sums(self, heard: Symbols) -> Iterator[np.ndarray]:
        """Yield α before any symbol is heard, and after each. It is the same array, updated."""
        codes, alpha = self._table.coded(heard[:LONGEST][:: self._step]), self._first.copy()
        yield alpha
        for inserted, kept in zip(self._table.inserted[codes], self._kept(codes), strict=True):
            onward = kept * alpha[:-1]
            alpha *= inserted
            alpha[1:] += onward
            yield np.add.accumulate(alpha, out=alpha)


def _cuts(
    is_space: np.ndarray, lengths: np.ndarray, starts: np.ndarray, ends: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Give the chances that what was heard starts, and ends, after each number of a value's symbols."""
    count = np.arange(len(is_space) + 1)[:, None]
    inside = (count > 0) & (count < lengths)
    between = np.vstack([is_space, np.zeros(len(lengths), bool)])
    anywhere, at_a_word = (each / np.maximum(each.sum(axis=0), 1) for each in (inside, between))
    first, last = (
        cuts[UNCUT] * is_uncut + cuts[BETWEEN_WORDS] * at_a_word + cuts[WITHIN_A_WORD] * anywhere
        for cuts, is_uncut in ((starts, count == 0), (ends, count == lengths))
    )
    return first, last


def _cut_chances(counts: Sequence[float]) -> np.ndarray:
    return (np.array(counts) + _CUT_WORTH * np.array(_CUTS)) / (sum(counts) + _CUT_WORTH)
