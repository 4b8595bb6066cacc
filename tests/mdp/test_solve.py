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
        ({"slots": {"x": {"values": ["a", "b"], "error_rate": 1, "lost": 1}}, "asr": {}}, "never heard"),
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


def test_rewards_that_the_model_can_hold_are_exact_and_the_rest_are_named():
    plain = solve(reward={"wrong": -300, "turn": -2}, actions=["ask", "confirm"])
    slots = {name: {"wrong_cost": 300} for name in "xy"}
    costed = solve(slots=slots, reward={"turn": -1, "action": -1}, actions=["ask", "confirm"])
    assert costed.reward == plain.reward and not costed.left_out
    uneven = solve(slots={"x": {"wrong_cost": 300}, "y": {}}, reward={"turn": -2, "correction": -1})
    assert all(word in " ".join(uneven.left_out) for word in ("costliest, -300", "correction", "greet"))


def test_a_policy_with_no_values_says_so_and_can_be_evaluated_on_a_task_that_has_them(tmp_path):
    policy = solve(slots=["day", "city"], reward={"wrong": 0}).policy
    policy.save(tmp_path / "policy.json")
    for use in (policy.start, lambda: sayagain.load_policy(tmp_path / "policy.json")):
        with pytest.raises(sayagain.InputError, match="give each slot its `values`"):
            use()
    scored = sayagain.evaluate("young", tmp_path, against=sayagain.solve("young").policy, dialogs=2000)
    assert scored.acts["ask_confirm"] > 0.3 and scored.difference.reward.mean == 0


def test_the_command(run, tmp_path):
    printed = json.loads(run("solve", "young", "--json", "-o", "out", "--policy", "never-confirm").stdout)
    assert printed["success"] == pytest.approx((1 - np.dot(LEVELS["ask"], LEVELS["error"])) ** 2)
    assert printed["best"]["reward"] == sayagain.solve("young").reward
    assert printed["best"]["simulated"]["reward"]["low"] > printed["simulated"]["reward"]["high"]
    call = sayagain.load_policy(tmp_path / "out/policy.json").start()
    call.hear("Monday", confidence=0.9)
    assert call.prompt.act == "ask_confirm"
