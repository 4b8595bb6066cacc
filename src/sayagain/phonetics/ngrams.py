"""A text corpus and its n-gram language model, for acoustic perplexity.

Orders are mixed by Witten and Bell's rule. With c counts, T(h) the number of distinct words after the
history h, and h′ that history without its oldest word:

    P(w | h) = (c(h, w) + T(h) · P(w | h′)) / (c(h) + T(h))
"""

import re
from array import array
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sayagain.errors import InputError
from sayagain.inputs import limits
from sayagain.inputs.text import fold, read_text

CORPUS_BYTES = 32 * limits.MEGABYTE
HIGHEST_ORDER = 5
_START = -1
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
_BETWEEN_SENTENCES = re.compile(r"[\r\n]|[.!?]\s")


class Corpus(NamedTuple):
    words: list[str]
    tokens: np.ndarray
    """The text as indices of `words`, with a mark before each sentence."""

    @property
    def counts(self) -> np.ndarray:
        return np.bincount(self.tokens[self.tokens != _START])


def read_corpus(path: Path) -> Corpus:
    """Read running text, without case or punctuation. A sentence ends at a full stop or with its line."""
    index: dict[str, int] = {}
    tokens = array("q")
    for sentence in _BETWEEN_SENTENCES.split(read_text(path, CORPUS_BYTES)):
        words = _WORD.findall(fold(sentence).replace("’", "'"))
        tokens.append(_START)
        tokens.extend(index.setdefault(word[: limits.VALUE_LENGTH], len(index)) for word in words)
        if len(index) > limits.VALUES:
            raise InputError(f"more distinct words than the limit of {limits.VALUES:,}", path)
    if not index:
        raise InputError("the corpus has no words", path)
    return Corpus(list(index), np.array(tokens))


class NgramModel:
    """A corpus's language model. Its arrays have an element for each distinct n-gram."""

    def __init__(self, corpus: Corpus, order: int) -> None:
        self._size, tokens = len(corpus.words), corpus.tokens
        places = np.flatnonzero(tokens != _START)
        sentence_start = np.maximum.accumulate(np.where(tokens == _START, np.arange(len(tokens)), 0))[places]
        histories = [np.zeros(len(places), np.int64)]
        for back in range(1, order):
            older = tokens[np.maximum(places - back, sentence_start)] - _START
            histories.append(np.unique(histories[-1] * (self._size + 1) + older, return_inverse=True)[1])
        ngrams = histories[-1] * self._size + tokens[places]
        _, examples, self.count = np.unique(ngrams, return_index=True, return_counts=True)
        self.word = tokens[places][examples]
        self._histories = [history[examples] for history in histories]

    def predictor(self, class_of: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """Return a function that takes a class of words for each n-gram, and gives its chance there."""
        unigram = np.bincount(class_of[self.word], self.count) / self.count.sum()
        orders = []
        for history in self._histories[1:]:
            keys, place = np.unique(history * self._size + class_of[self.word], return_inverse=True)
            followers = np.bincount(np.unique(history * self._size + self.word) // self._size)[history]
            total = np.bincount(history, self.count)[history] + followers
            orders.append((history, keys, np.bincount(place, self.count), followers, total))

        def chance(classes: np.ndarray) -> np.ndarray:
            mixed = unigram[classes]
            for history, keys, counts, followers, total in orders:
                wanted = history * self._size + classes
                place = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
                mixed = (np.where(keys[place] == wanted, counts[place], 0) + followers * mixed) / total
            return mixed

        return chance
