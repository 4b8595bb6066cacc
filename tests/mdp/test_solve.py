import json

import numpy as np
import pytest

import sayagain
from sayagain.experiments.young import paper_form
from sayagain.mdp.solve import solve_form
from sayagain.task.load import task_from

LEVELS = {"error": [0.5, 0.2, 0.05], "ask": [0.2, 0.3, 0.5], "confirm": [0.05, 0.15, 0.8]}


def solve(**keys):
    return sayagain.solve(task_from({"slots": ["x", "y"], "asr": {"levels": LEVELS}} | keys))


def acts_on(solution, slot):
    return {action.act for action in map(solution.table.__getitem__, range(24)) if action.slot == slot}


def test_the_figures_agree_with_each_other_and_with_the_tasks_rewards():
    solution = solve(reward={"success": 50, "wrong": -200, "turn": -2})
    expected = 50 * solution.success - 200 * (1 - solution.success) - 2 * solution.turns
    assert solution.reward == pytest.approx(expected)
    assert solution.lengths @ np.arange(len(solution.lengths)) == pytest.approx(solution.turns)


def test_acts_must_confirm_and_optional_slots_are_respected():
    assert acts_on(solve(actions=["ask"]), 0) == {"ask", "accept"}
    slots = {"x": {"must_confirm": True}, "extra": {"optional": True}, "y": {}}
    hurried = solve(slots=slots, reward={"turn": -200})
    assert hurried.strategy.order in (("x", "y"), ("y", "x"))
    assert acts_on(hurried, 0) == {"ask", "confirm"}
    assert "accept" in acts_on(hurried, 1)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"slots": list("abcdefghi")}, "1 to 8 required slots.*sayagain train"),
        ({"reward": {"turn": 0}}, "reward.turn must be below 0"),
        ({"reward": {"second": -0.1}}, "cannot account for reward.second"),
        ({"slots": {"x": {"wrong_cost": 5}}}, "slots.x.wrong_cost"),
        ({"slots": {"x": {"must_confirm": True}}, "actions": ["ask", "read_back"]}, "must be confirmed"),
    ],
)
def test_what_the_model_cannot_express_is_refused(keys, cause):
    with pytest.raises(sayagain.InputError, match=cause):
        solve(**keys)


def test_like_slots_share_their_words():
    assert solve_form(paper_form("near_perfect", 5)).strategy.lines() == [
        "Ask for x1, then x2, then x3, then x4, then x5.",
        "For x1, x2, x3, x4, x5, when confidence is",
        "  low: ask again",
        "  medium: accept",
        "  high: accept",
    ]


def test_the_command(run):
    printed, solution = json.loads(run("solve", "young", "--json").stdout), sayagain.solve("young")
    for key in ("reward", "success", "turns", "bound"):
        assert printed[key] == getattr(solution, key)
    assert "high: confirm while asking for the next slot" in run("solve", "young").stdout
