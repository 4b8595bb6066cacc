"""Policy files that a release wrote keep working."""

import json

import pytest

import sayagain

from .caller import finish, is_right
from .stored import EXPECTED, POLICIES, lost, policy, read, task_file

pytestmark = pytest.mark.parametrize("name", POLICIES)


def test_a_truthful_caller_gets_the_right_values(name):
    expected = EXPECTED["policies"][name]
    call = finish(policy(name).start(today="2030-03-04"), expected["goal"])
    assert is_right(call, expected["right"]), (call.outcome, call.values)
    assert any(call.values.values())


def test_it_scores_about_as_it_did(name):
    expected = EXPECTED["policies"][name]
    scores = sayagain.evaluate(task_file(expected["task"]), policy(name), dialogs=1000, workers=1)
    assert scores.success.high > expected["success"] - 0.03
    assert scores.turns.mean == pytest.approx(expected["turns"], rel=0.15)


def test_saving_it_again_keeps_its_content(name, tmp_path):
    first, second = tmp_path / "first.json", tmp_path / "second.json"
    policy(name).save(first)
    sayagain.load_policy(first).save(second)
    stored, saved = read(f"policies/{name}.json"), json.loads(second.read_bytes())
    assert lost(stored["strategy"], saved["strategy"]) == []
    assert lost(stored["task"], saved["task"]) == []
    assert first.read_bytes() == second.read_bytes()
