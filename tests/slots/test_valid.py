from datetime import date, timedelta
from functools import cached_property
from itertools import product

import numpy as np
import pytest

from sayagain.slots.kinds import slot_from
from sayagain.slots.part import Part
from sayagain.slots.slot import Slot
from sayagain.slots.valid import MOST_STATES, NoValidValue, valid_values

TODAY = date(2027, 3, 10)


def accepted(slot):
    """Every value that the automaton accepts, as text."""
    priors, transitions = valid_values(slot, TODAY)
    paths = [((), 0)]
    for position, part in enumerate(slot.parts):
        table = transitions[position] if transitions else np.where(priors[position] > 0, 0, -1)[None]
        assert (table >= 0).any(axis=1).all() and {state for _, state in paths} == set(range(len(table)))
        assert ((table >= 0).any(axis=0) == (priors[position] > 0)).all()
        paths = [
            ((*pieces, piece), following)
            for pieces, state in paths
            for piece, following in zip(part.values, table[state].tolist(), strict=True)
            if following >= 0
        ]
    assert {state for _, state in paths} == {0}
    return sorted(slot.join(pieces) for pieces, _ in paths)


def passes_luhn(number):
    doubled = "".join(str(int(digit) * (1 + place % 2)) for place, digit in enumerate(reversed(number)))
    return sum(map(int, doubled)) % 10 == 0


def numbers(fewest, most):
    return sorted(f"{number:0{size}}" for size in range(fewest, most + 1) for number in range(10**size))


def days(first, last):
    return [str(first + timedelta(days=offset)) for offset in range((last - first).days + 1)]


@pytest.mark.parametrize(
    ("keys", "values"),
    [
        ({"values": ["a", {"value": "b", "weight": 0}]}, ["a", "b"]),
        ({"type": "digits", "length": 3}, numbers(3, 3)),
        ({"type": "digits", "length": [1, 4]}, numbers(1, 4)),
        ({"type": "digits", "length": 3, "check": "luhn"}, list(filter(passes_luhn, numbers(3, 3)))),
        ({"type": "digits", "length": 4, "check": "luhn"}, list(filter(passes_luhn, numbers(4, 4)))),
        ({"type": "digits", "length": [2, 5], "check": "luhn"}, list(filter(passes_luhn, numbers(2, 5)))),
        ({"type": "code", "pattern": "9-9"}, [f"{one}-{other}" for one in range(10) for other in range(10)]),
        ({"type": "date"}, days(date(1900, 1, 1), date(2099, 12, 31))),
        ({"type": "date", "range": ["today", "today+400"]}, days(TODAY, TODAY + timedelta(days=400))),
        ({"type": "date", "range": ["2027-12-30", "2028-01-02"]}, days(date(2027, 12, 30), date(2028, 1, 2))),
        ({"type": "time", "range": ["9:20", "10:40"], "step": 30}, ["09:30", "10:00", "10:30"]),
    ],
    ids=lambda given: " ".join(map(str, given.values())) if isinstance(given, dict) else "",
)
def test_the_automaton_accepts_the_valid_values_and_no_others(keys, values):
    assert accepted(slot_from(keys)) == values


def test_is_valid_agrees_with_the_automaton():
    slot = slot_from({"type": "digits", "length": [2, 4], "check": "luhn"})
    valid = [each for each in product(*(part.values for part in slot.parts)) if slot.is_valid(each, TODAY)]
    assert sorted(map(slot.join, valid)) == accepted(slot)
    assert not slot.is_valid(("1", "8"), TODAY) and not slot.is_valid(("1", "?", "", ""), TODAY)


def test_free_combinations_need_no_transitions():
    for keys in ({"type": "digits", "length": [4, 5]}, {"type": "time", "range": ["9:00", "17:59"]}):
        assert valid_values(slot_from(keys), TODAY).transitions is None


def test_every_length_of_a_number_is_equally_likely():
    *_, last = valid_values(slot_from({"type": "digits", "length": [4, 5]}), TODAY).priors
    assert last == pytest.approx([0.05] * 10 + [0.5])


def test_a_card_number_of_any_length_fits_the_limit():
    card = slot_from({"type": "digits", "length": [13, 19], "check": "luhn"})
    assert max(map(len, valid_values(card, TODAY).transitions)) == 101


def test_a_range_that_has_passed_is_refused():
    with pytest.raises(NoValidValue):
        valid_values(slot_from({"type": "date", "range": ["today", "2027-01-01"]}), TODAY)


def test_too_many_states_are_refused():
    class Forgetless(Slot):
        @cached_property
        def parts(self):
            return (Part(tuple("0123456789")),) * 4

        def follow(self, state, position, piece, today):
            return (*state, piece)

    with pytest.raises(ValueError, match=f"1000 states before part 4, and the limit is {MOST_STATES}"):
        valid_values(Forgetless(type="forgetless"), TODAY)
