"""The likely values of a code with several patterns, given all the attempts at it.

Under one pattern, the edit model gives each position's characters a likelihood from each attempt. Their
products suggest candidates, and say how much of the chance the candidates leave out. Each candidate is then
compared whole with every transcript, which allows for characters that were lost or inserted.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from sayagain.language.meaning import Attempt
from sayagain.language.nearness import EditModel
from sayagain.language.symbols import CHARACTERS
from sayagain.slots.open import accumulated, powers_of

Shape = tuple[str, ...]
"""For each position, the characters that it may have, in lower case."""
Standard = Callable[[str], str | None]
"""Writes a string of characters as a value, or returns None if it is not valid."""

# These were chosen on two thirds of the real callers' speakers; `benchmarks/real_callers.py` scores the rest.
_GARBLED = 0.005
"""The odds that an attempt's words have nothing to do with the value."""
_AS_WRITTEN = 2.0
"""The factor on a value that a transcript gives character for character."""
_OTHER_TALK = 1e-4
"""Words with a lower ratio than this, averaged over all values, were not meant as one."""
_BEAM, _CANDIDATES = 32, 96
"""How many strings are kept for each shape, and how many in all are compared whole."""
_HOPELESS_SHAPE = 1e-4
"""A shape with less than this much of the likeliest one's chance gives no candidates."""


class PatternWeigher:
    def __init__(self, shapes: Sequence[Shape], weights: Sequence[float]) -> None:
        """`weights` are how common each shape is."""
        self._lengths = [len(shape) for shape in shapes]
        self.weights = np.array(weights) / sum(weights)
        self.chances = np.zeros((max(self._lengths), len(shapes), len(CHARACTERS)))
        for number, shape in enumerate(shapes):
            for position, characters in enumerate(shape):
                self.chances[position, number, list(map(CHARACTERS.index, characters))] = 1 / len(characters)

    def shares(self, attempts: Sequence[Attempt], model: EditModel, standard: Standard) -> dict[str, float]:
        """Return the likely values, each with its chance."""
        found, left_out = self._candidates(attempts, model, standard)
        if len(attempts) > 1:  # the last may be at another value
            found += self._candidates(attempts[-1:], model, standard)[0][: _CANDIDATES // 4]
        if not (strings := list(dict.fromkeys(found))):
            return {}
        aligner, ratios = model.spelling.aligner(strings), []
        for attempt in attempts:
            ratio = np.zeros(len(strings))
            for text, weight in zip(attempt.texts, attempt.weights, strict=True):
                heard = model.symbols_in(text)
                is_as_written = np.array(strings) == "".join(heard).lower()
                ratio += weight * aligner.ratios(heard) * np.where(is_as_written, _AS_WRITTEN, 1.0)
            average = self.weights @ _position_ratios(self, attempt.texts, attempt.weights, model)[0]
            ratios.append(ratio + _GARBLED * average)
        if average < _OTHER_TALK:  # only the last attempt decides this
            return {}
        chances = accumulated(np.array(list(map(self._prior, strings))), attempts, ratios)
        chances /= 1 + left_out / max(1 - left_out, 1e-9)
        return {
            standard(string) or "": chance for string, chance in zip(strings, chances.tolist(), strict=True)
        }

    def _candidates(
        self, attempts: Sequence[Attempt], model: EditModel, standard: Standard
    ) -> tuple[list[str], float]:
        """List the likeliest valid strings by position, and give the chance that is left for other ones."""
        weights, chances = self.weights, self.chances
        is_used = chances.any(axis=2)
        for attempt, power in zip(attempts, powers_of(attempts), strict=True):
            total, ratios = _position_ratios(self, attempt.texts, attempt.weights, model)
            chances = chances * ratios**power
            sums = np.where(is_used, chances.sum(axis=2), 1.0)
            chances = chances / sums[:, :, None]
            weights = weights * total**power * sums.prod(axis=0)
            weights = weights / weights.sum()
        masses: dict[str, float] = {}
        for number in np.flatnonzero(weights > _HOPELESS_SHAPE * weights.max()):
            for string, mass in _likeliest(chances[: self._lengths[number], number]):
                masses[string] = masses.get(string, 0.0) + weights[number] * mass
        ranked = sorted(masses, key=lambda string: -masses[string])[: 2 * _CANDIDATES]
        valid = [string for string in ranked if standard(string)]
        kept, tried = (sum(masses[string] for string in strings) for strings in (valid[:_CANDIDATES], ranked))
        # What was not tried is taken to be valid as often as what was, counted without weights.
        untried = max(1 - tried, 0.0) * (len(valid) + 1) / (len(ranked) + 1)
        return valid[:_CANDIDATES], untried / (untried + kept + 1e-300)

    def _prior(self, string: str) -> float:
        chances = self.chances[np.arange(len(string)), :, list(map(CHARACTERS.index, string))]
        return float(self.weights @ (chances.prod(axis=0) * (np.array(self._lengths) == len(string))))


@lru_cache(maxsize=256)
def _position_ratios(
    weigher: PatternWeigher, texts: tuple[str, ...], weights: tuple[float, ...], model: EditModel
) -> tuple[np.ndarray, np.ndarray]:
    """Give one attempt's ratio for each shape, and relative to that, for each character at each position."""
    total, ratios = np.full(weigher.chances.shape[1], 1e-30), np.full(weigher.chances.shape, 1e-30)
    for text, weight in zip(texts, weights, strict=True):
        own = model.spelling.position_ratios(model.symbols_in(text), CHARACTERS, weigher.chances)
        total, ratios = total + weight * own[0], ratios + weight * own[1]
    garbled = _GARBLED * weigher.weights @ total
    return total + garbled, (ratios + garbled) / (total + garbled)[None, :, None]


def _likeliest(chances: np.ndarray) -> list[tuple[str, float]]:
    """Return the likeliest strings with their chances, from each position's chances of the characters."""
    strings, masses = [""], np.ones(1)
    for row in chances:
        onward = np.outer(masses, row).ravel()
        best = np.argpartition(-onward, min(_BEAM, len(onward) - 1))[:_BEAM]
        best = best[onward[best] > 0]
        strings = [strings[each // len(row)] + CHARACTERS[each % len(row)] for each in best.tolist()]
        masses = onward[best]
    return list(zip(strings, masses.tolist(), strict=True))
