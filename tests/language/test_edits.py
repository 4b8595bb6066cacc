"""The edit model's forward sum, against the recursion written out over the same chances."""

from functools import cache
from itertools import product
from math import exp

import pytest

from sayagain.language.edit_counts import EditCounts, Edits, default_edits
from sayagain.language.edits import LONGEST, EditTable

MANY = 1e9
"""Counts so large that the assumptions no longer matter."""
COUNTS = {"a": {"a": 70, "b": 10, "": 20}, "b": {"b": 85, "a": 10, "": 5}, "": {"a": 6, "b": 4}}
FREQUENCY = {"a": 86 / 185, "b": 99 / 185}


def table(ends=(1, 0, 0)):
    heard = {
        listed: {symbol: count * MANY for symbol, count in row.items()} for listed, row in COUNTS.items()
    }
    return EditTable(EditCounts(heard=heard, starts=(MANY, 0, 0), ends=[MANY * each for each in ends]), {})


@cache
def chance(value, heard):
    if not value and not heard:
        return 1.0
    total = COUNTS[""][heard[-1]] / 210 * chance(value, heard[:-1]) if heard else 0.0
    if value:
        row = COUNTS[value[-1]]
        total += row[""] / 100 * 200 / 210 * chance(value[:-1], heard)
        total += row[heard[-1]] / 100 * 200 / 210 * chance(value[:-1], heard[:-1]) if heard else 0.0
    return total


def by_frequency(heard):
    return FREQUENCY["a"] ** heard.count("a") * FREQUENCY["b"] ** heard.count("b")


@pytest.mark.parametrize("heard", ["", "a", "ba", "abba", "bbbbab"])
def test_it_sums_over_every_alignment(heard):
    values = ["".join(letters) for length in (1, 2, 4) for letters in product("ab", repeat=length)]
    found = [exp(each) * by_frequency(heard) for each in table().log_ratios(heard, values)]
    assert found == pytest.approx([chance(value, heard) for value in values], rel=1e-3)


def test_a_turn_may_be_cut_between_words():
    (found,) = table(ends=(0.75, 0.25, 0)).log_ratios("ab", ["ab bb"])
    expected = 0.75 * chance("abbb", "ab") + 0.25 * chance("ab", "ab")
    assert exp(found) * by_frequency("ab") == pytest.approx(expected, rel=0.03)


def test_another_script_and_very_long_values_still_rank():
    letters = EditTable(default_edits().letters, {})
    assert letters.log_ratios("масква", ["казань", "москва", "томск"]).argmax() == 1
    long = "ab" * LONGEST
    assert 0 < letters.log_ratios(long, [long, "z" * 200])[0] < 700


def test_counts_add_up():
    one = Edits(letters=EditCounts(heard={"a": {"a": 2, "": 1}}, ends=(1, 0, 1)))
    other = Edits(letters=EditCounts(heard={"a": {"a": 1}, "b": {"p": 3}}, ends=(2, 1, 0)))
    assert (one + other).letters == EditCounts(heard={"a": {"a": 3, "": 1}, "b": {"p": 3}}, ends=(3, 1, 1))
