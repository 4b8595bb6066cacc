"""A log that has grown or been trimmed is fitted only for what is new in it."""

from random import Random

import pytest

import sayagain
from sayagain.fitting.counted import Marks
from sayagain.runtime.log import CallLog
from sayagain.task.fitted import FittedLog


def fitted(records):
    marks = Marks(records)
    keys = {"name": "log", "sources": (), "utterances": 1, "callers": 1}
    return FittedLog(records=len(marks), digest=marks.digest(0, len(marks)), blocks=marks.blocks(0), **keys)


@pytest.mark.parametrize("size", [100, 1000, 20_000])
def test_what_is_left_of_an_earlier_fit_is_found(size):
    old, new, third = list(range(size)), list(range(-50, 0)), size // 3
    earlier = [fitted(old)]
    for left in (old, old[1:], old[third:], old[:third] + old[third + 1 :], old[:5] + old[2 * third :]):
        assert Marks(left + new).counted_by(earlier) == len(left)
    assert Marks(old[:third]).counted_by(earlier) == third
    assert Marks(new + list(range(size, 2 * size))).counted_by(earlier) == 0


def test_a_log_is_followed_from_one_fit_to_the_next():
    earlier = [fitted(range(200)), fitted(range(200, 300))]
    assert Marks(range(150, 350)).counted_by(earlier) == 150


@pytest.mark.parametrize("kinds", [2, 5, 30])
def test_rows_that_are_alike_by_chance_are_not_taken_for_old_ones(kinds):
    chance = Random(kinds)
    old, new = (
        [min(chance.randrange(kinds), chance.randrange(kinds)) for _ in range(2000)] for _ in range(2)
    )
    assert Marks(new).counted_by([fitted(old)]) == 0


def test_a_trimmed_call_log_is_fitted_for_its_new_calls(tmp_path):
    policy = sayagain.policy_for({"slots": {"town": {"values": ["Leeds", "York"], "must_confirm": True}}})
    log = CallLog(tmp_path / "calls.jsonl")

    def phone(calls):
        for _ in range(calls):
            call = policy.start(log=log)
            call.hear("Leeds")
            call.hear("yes")

    phone(30)
    policy.save(tmp_path / "policy.json")
    sayagain.fit(tmp_path / "policy.json", log.path).save(tmp_path / "fitted.yaml")
    log.path.write_text("".join(log.path.read_text().splitlines(keepends=True)[27:])[40:])
    phone(7)
    assert [each.records for each in sayagain.fit(tmp_path / "fitted.yaml", log.path).used] == [7]
