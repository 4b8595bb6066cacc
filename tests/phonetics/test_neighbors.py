import numpy as np
import pytest
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from sayagain.phonetics import neighbors
from sayagain.phonetics.costs import WEIGHTS
from sayagain.phonetics.distance import distance
from sayagain.phonetics.lexicon import sounds
from sayagain.phonetics.neighbors import KEPT, compare, find_neighbors
from sayagain.phonetics.pronounce import pronounce
from sayagain.phonetics.spelling import spellings


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(neighbors, "user_cache_path", lambda name: tmp_path / "cache")
    return tmp_path / "cache"


def random_words(count, seed=0):
    random = np.random.default_rng(seed)
    return ["".join(random.choice(list("abcde"), random.integers(0, 9))) for _ in range(count)]


def test_a_short_list_is_searched_exactly():
    words = random_words(200)
    edits = process.cdist(words, words, scorer=Levenshtein.distance, dtype=np.float32)
    np.fill_diagonal(edits, np.inf)
    found = find_neighbors(spellings(words))
    assert np.array_equal(found.distance, np.sort(edits)[:, :KEPT])
    assert np.array_equal(found.distance, np.take_along_axis(edits, found.nearest, axis=1))
    far = np.exp(-3 * np.sort(edits)[:, KEPT:-1]).mean(axis=1)
    assert found.background.mean() == pytest.approx(far.mean(), rel=0.2)


def test_the_search_finds_the_nearest_surnames(shared):
    lines = (shared / "data/us_names/dist.all.last").read_text().splitlines()[::40]
    _, entries = sounds([[pronounce(line.split()[0], "en-us")] for line in lines])
    found = find_neighbors(entries)
    every = np.arange(len(found.nearest))
    fifth = np.sort(compare(entries, every[::20, None], every)[0])[:, 5:6]  # after the word itself
    assert np.mean(found.distance[::20, :5] <= fifth) > 0.95


def test_several_pronunciations_count_by_the_mean():
    one, two, other = ("b", "a"), ("d", "o", "l"), ("p", "a")
    found = find_neighbors(sounds([[one, two], [other]])[1])

    def alike(said, heard):
        return np.exp(-WEIGHTS.sharpness * distance(said, heard))

    itself = (2 + alike(one, two) + alike(two, one)) / 2
    assert found.distance[0, 0] == pytest.approx((distance(one, other) + distance(two, other)) / 2)
    assert found.likeness[0, 0] == pytest.approx((alike(one, other) + alike(two, other)) / 2 / itself)
    assert found.likeness[1, 0] == pytest.approx(alike(other, one) + alike(other, two))


def same(one, other):
    return all(map(np.array_equal, one, other))


def test_a_long_list_is_cached_by_content(cache, monkeypatch):
    first = find_neighbors(spellings(random_words(501)))
    assert not same(first, find_neighbors(spellings(random_words(501, seed=1))))
    monkeypatch.delattr(neighbors, "_compute")
    assert same(first, find_neighbors(spellings(random_words(501))))


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:5000], lambda data: data[:900] + b"\xff" * 9 + data[909:]]
)
def test_a_damaged_cache_is_replaced(cache, damage):
    entries = spellings(random_words(501))
    first = find_neighbors(entries)
    [file] = cache.rglob("*.npz")
    file.write_bytes(broken := damage(file.read_bytes()))
    assert same(first, find_neighbors(entries))
    assert file.read_bytes() != broken


def test_a_cache_that_cannot_be_written_is_done_without(cache):
    cache.write_text("a file where the folder should be")
    assert find_neighbors(spellings(random_words(501))).nearest.min() >= 0


def test_the_cache_stays_small(cache, monkeypatch):
    monkeypatch.setattr(neighbors, "CACHED_LISTS", 2)
    for seed in range(3):
        find_neighbors(spellings(random_words(501, seed)))
    assert len(list((cache / "neighbors").iterdir())) == 2


def test_a_user_with_no_home_folder_does_without_the_cache(monkeypatch):
    def fail(name):
        raise RuntimeError("Could not determine home directory.")

    monkeypatch.setattr(neighbors, "user_cache_path", fail)
    assert find_neighbors(spellings(random_words(501))).nearest.min() >= 0


def test_many_words_with_the_same_letters_are_each_other_s_neighbors():
    found = find_neighbors(spellings(["same" + "!" * count for count in range(100)] + ["other"]))
    assert not found.distance[:100].any()
    assert not (found.nearest == np.arange(101)[:, None]).any()
