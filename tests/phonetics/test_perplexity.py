from collections import Counter, defaultdict

import numpy as np
import pytest

from sayagain.inputs.listed import Value
from sayagain.phonetics.costs import WEIGHTS
from sayagain.phonetics.distance import distance
from sayagain.phonetics.lexicon import build_lexicon
from sayagain.phonetics.ngrams import read_corpus
from sayagain.phonetics.perplexity import acoustic_perplexity, corpus_perplexities
from sayagain.phonetics.pronounce import pronounce

SENTENCES = ["the cat sat", "the bat sat too", "two cats sat", "the cat bit the rat", "cat", "the cat sat"]


def alike(said, heard):
    return np.exp(-WEIGHTS.sharpness * distance(pronounce(said, "en-us"), pronounce(heard, "en-us")))


def lexicon(weights):
    return build_lexicon([Value(value=word, weight=weight) for word, weight in weights.items()], "en-us")


def test_the_limits_are_one_and_the_number_of_homophones():
    assert acoustic_perplexity(lexicon({"right": 1})) == 1
    assert acoustic_perplexity(lexicon({"right": 1, "write": 1, "rite": 1})) == pytest.approx(3)


def test_weights_are_the_language_model():
    prior = {"bat": 0.5, "cat": 0.3, "rabbit": 0.2, "pat": 0}
    logs = [
        chance * np.log(chance / sum(alike(said, other) * prior[other] for other in prior))
        for said, chance in prior.items()
        if chance
    ]
    assert acoustic_perplexity(lexicon(prior)) == pytest.approx(np.exp(-sum(logs)))


@pytest.mark.parametrize("order", [1, 2, 3])
def test_a_corpus_agrees_with_equation_23_word_by_word(tmp_path, order):
    padded = [["<s>"] * (order - 1) + sentence.split() for sentence in SENTENCES]
    ngrams = [tuple(words[i : i + order]) for words in padded for i in range(len(words) - order + 1)]
    after = defaultdict(Counter)
    for *history, word in ngrams:
        for start in range(order):
            after[tuple(history[start:])][word] += 1

    def chance(word, history):
        seen = after[history]
        if not history:
            return seen[word] / seen.total()
        return (seen[word] + len(seen) * chance(word, history[1:])) / (seen.total() + len(seen))

    own = np.array([chance(ngram[-1], ngram[:-1]) for ngram in ngrams])
    rivals = [
        sum(alike(ngram[-1], word) * chance(word, ngram[:-1]) for word in after[()]) for ngram in ngrams
    ]

    (tmp_path / "text").write_text(". ".join(SENTENCES[:3]).title() + "!\n\n" + "\r\n".join(SENTENCES[3:]))
    corpus = read_corpus(tmp_path / "text")
    found = corpus_perplexities(lexicon(dict.fromkeys(corpus.words, 1)), corpus, order)
    assert found == pytest.approx((np.exp(-np.log(own / rivals).mean()), np.exp(-np.log(own).mean())))
