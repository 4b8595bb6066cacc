"""Acoustic perplexity (Pietquin and Dutoit, eq. 17-24): how many words each word seems to be, once heard.

    APP = exp(−mean over words w of log(P(w | history) / Σ over v of likeness(w, v) · P(v | history)))

It is at least 1. Homophones count in the sum, though eq. 22 assumes that there are none.
"""

from collections.abc import Callable

import numpy as np

from sayagain.phonetics.lexicon import Lexicon


def acoustic_perplexity(lexicon: Lexicon) -> float:
    """With the values' weights as the language model, and as the share of each in the corpus."""
    said = np.flatnonzero(lexicon.prior)
    sound_prior, prior = lexicon.sound_prior, lexicon.prior[said]
    rivals = _denominator(lexicon, lexicon.sound_of[said], lambda sounds: sound_prior[sounds])
    return float(np.exp(prior @ (np.log(rivals) - np.log(prior))))


def _denominator(
    lexicon: Lexicon, said: np.ndarray, chance: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """Eq. 23's, for each sound said. `chance` is the language model: one sound for each of those."""
    neighbors = lexicon.neighbors
    total = chance(said)
    remaining = 1 - total
    for index, likeness in zip(neighbors.index.T, neighbors.likeness.T, strict=True):
        rival = np.where(index[said] >= 0, chance(index[said]), 0)
        total += likeness[said] * rival
        remaining -= rival
    return total + neighbors.background[said] * np.maximum(remaining, 0)
