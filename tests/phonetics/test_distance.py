from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayagain.phonetics.costs import WEIGHTS, Weights, cost_matrix, phoneme_costs
from sayagain.phonetics.distance import distance, distances, pack
from sayagain.phonetics.features import CODES, features

FRENCH = tuple("i e ɛ a ɑ ɔ o u y ø œ ə ɛ̃ ɑ̃ ɔ̃ œ̃ p t k b d ɡ f s ʃ v z ʒ m n ɲ l ʁ j w ɥ".split())
"""The 36 phonemes of French, vowels first as in Figure 3."""
NO_CONTEXT = Weights(beside_consonant=1, at_edge=1, at_end=1, stressed=1, onset=1, devoiced=1, harmony=1)
words = st.lists(st.sampled_from(FRENCH), max_size=7).map(tuple)


def cost(said, heard):
    return distance(tuple(said.split()), tuple(heard.split()))


@pytest.mark.parametrize(("said", "heard"), [("i", "e"), ("e", "i"), ("m", "l"), ("ɛ̃", "ɑ")])
def test_a_substitution_costs_equation_14(said, heard):
    def total(some):
        return sum(getattr(WEIGHTS, name) for name, _ in some)

    one, other = features(said), features(heard)
    expected = total(one - other) / (total(one & other) + total(one - other) + total(other - one))
    assert cost_matrix([said, heard])[0, 1] == pytest.approx(expected)


def test_only_a_phoneme_itself_is_at_no_distance():
    assert np.array_equal(phoneme_costs().substitution == 0, np.eye(len(CODES), dtype=bool))


def test_figure_3_shows_the_vowels_and_the_cheap_schwa():
    matrix, vowels, consonants = cost_matrix(FRENCH), slice(0, 16), slice(16, 36)
    assert matrix.shape == (37, 37)
    assert matrix[vowels, consonants].min() > matrix[vowels, vowels].max()
    assert FRENCH[matrix[vowels, -1].argmin()] == FRENCH[matrix[-1, vowels].argmin()] == "ə"


@pytest.mark.parametrize(
    ("likelier", "rarer"),
    [
        pytest.param(("a p a", "a t a"), ("a p a", "a b a"), id="place, not voicing"),
        pytest.param(("a m a", "a n a"), ("a l a", "a n a"), id="place, not manner"),
        pytest.param(("t e", "t ɛ"), ("t e", "t ø"), id="aperture"),
        pytest.param(("t e", "t ɛ"), ("t ɛ", "t e"), id="opening"),
        pytest.param(("a b s a", "a p s a"), ("a b z a", "a p z a"), id="devoiced before"),
        pytest.param(("a s b a", "a s p a"), ("a z b a", "a z p a"), id="devoiced after"),
        pytest.param(("t ɛ t e", "t e t e"), ("t ɛ t u", "t e t u"), id="harmony"),
        pytest.param(("t ɛ t ˈe", "t e t ˈe"), ("t ɛ t e", "t e t e"), id="harmony with stress"),
        pytest.param(("a l a", "a a"), ("a m a", "a a"), id="liquid dropped"),
        pytest.param(("a a", "a l a"), ("a a", "a m a"), id="liquid added"),
        pytest.param(("t ə k", "t k"), ("t a k", "t k"), id="schwa"),
        pytest.param(("a k t a", "a t a"), ("a k i t a", "a i t a"), id="dropped from a cluster"),
        pytest.param(("a t a", "a k t a"), ("a i t a", "a k i t a"), id="added to a cluster"),
        pytest.param(("k a i", "a i"), ("a k i", "a i"), id="dropped at the start"),
        pytest.param(("a i k", "a i"), ("a k i", "a i"), id="dropped at the end"),
    ],
)
def test_the_heuristics_of_section_vi_a(likelier, rarer):
    assert cost(*likelier) < cost(*rarer)


@given(words, words)
def test_the_distance_is_that_of_the_cheapest_edits(said, heard):
    costs = phoneme_costs(NO_CONTEXT)

    @cache
    def cheapest(one, other):
        options = []
        if one:
            options.append(costs.deletion[CODES[one[0]]] + cheapest(one[1:], other))
        if other:
            options.append(costs.insertion[CODES[other[0]]] + cheapest(one, other[1:]))
        if one and other:
            options.append(costs.substitution[CODES[one[0]], CODES[other[0]]] + cheapest(one[1:], other[1:]))
        return min(options, default=0)

    found = distances(pack([said], NO_CONTEXT), pack([heard]), 0, 0)
    assert found == pytest.approx(cheapest(said, heard), abs=1e-5)


@given(st.lists(words, min_size=1, max_size=5), st.lists(words, min_size=1, max_size=5))
def test_words_that_are_packed_together_do_not_affect_each_other(said, heard):
    alone = [[distance(one, other) for other in heard] for one in said]
    together = distances(pack(said), pack(heard), np.arange(len(said))[:, None], np.arange(len(heard)))
    assert together.tolist() == alone


def test_pairs_may_come_in_any_order_and_number():
    random = np.random.default_rng(0)
    listed = [tuple(random.choice(FRENCH, random.integers(0, 9))) for _ in range(300)]
    said, heard = random.integers(0, len(listed), (2, 500))
    alone = [distance(listed[one], listed[other]) for one, other in zip(said, heard, strict=True)]
    assert distances(pack(listed), pack(listed), said, heard).tolist() == alone
    assert distances(pack(listed), pack(listed), said[:0], heard[:0]).tolist() == []


def test_a_word_that_was_not_packed_is_refused():
    with pytest.raises(IndexError):
        distances(pack([("a",)]), pack([("a",)]), 1, 0)
