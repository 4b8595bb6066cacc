"""Acoustic perplexity (Pietquin and Dutoit, eq. 17-24): how many words each word seems to be, once heard.

    APP = exp(−mean over words w of log(P(w | history) / Σ over v of likeness(w, v) · P(v | history)))

It is at least 1. Homophones count in the sum, though eq. 22 assumes that there are none.
"""

from collections.abc import Callable

import numpy as np

from sayagain.phonetics.lexicon import Lexicon
from sayagain.phonetics.ngrams import Corpus, NgramModel


def acoustic_perplexity(lexicon: Lexicon) -> float:
    """Return a list's acoustic perplexity. Its weights are both the language model and the corpus."""
    said = np.flatnonzero(lexicon.prior)
    sound_prior, prior = lexicon.sound_prior, lexicon.prior[said]
    rivals = _denominator(lexicon, lexicon.sound_of[said], lambda sounds: sound_prior[sounds])
    return max(float(np.exp(prior @ (np.log(rivals) - np.log(prior)))), 1.0)


def corpus_perplexities(lexicon: Lexicon, corpus: Corpus, order: int) -> tuple[float, float]:
    """Return the acoustic and the lexical perplexity of a corpus under its own n-gram model.

    `lexicon` must be that of the corpus's words.
    """
    model = NgramModel(corpus, order)
    own = np.log(model.predictor(np.arange(len(corpus.words)))(model.word))
    rivals = np.log(_denominator(lexicon, lexicon.sound_of[model.word], model.predictor(lexicon.sound_of)))
    acoustic, lexical = (np.exp(np.average(each, weights=model.count)) for each in (rivals - own, -own))
    return max(float(acoustic), 1.0), float(lexical)


def _denominator(
    lexicon: Lexicon, said: np.ndarray, chance: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """Return the denominator of eq. 23 for each sound said.

    `chance` is the language model. It takes one sound for each of those said, and gives its chance there.
    """
    neighbors = lexicon.neighbors
    total = chance(said)
    remaining = 1 - total
    for index, likeness in zip(neighbors.nearest.T, neighbors.likeness.T, strict=True):
        rival = np.where(index[said] >= 0, chance(index[said]), 0)
        total += likeness[said] * rival
        remaining -= rival
    return total + neighbors.background[said] * np.maximum(remaining, 0)
