"""The model that is derived from a task, against the simulator, where the two assume the same."""

import pytest

import sayagain
from sayagain.policy.strategy import Rule, SlotRule, Strategy
from sayagain.task.load import task_from

DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]


def forgetful_task(confidence=True, boundaries=(0.25, 0.75), **keys):
    """Callers are all alike, never hang up, and no error repeats."""
    return task_from(
        {
            "slots": {"day": {"values": DAYS, "error_rate": 0.3}, "size": {"values": ["small", "large"]}},
            "actions": ["ask", "confirm", "ask_confirm"],
            "asr": {
                "confidence": confidence,
                "repeat": 0,
                "caller_spread": 0,
                "inserted": 0,
                "n_best": 1,
                "boundaries": boundaries,
            },
            "user": {"hangs_up": 0, "unlisted": 0, "volunteers": 0, "restates": 0},
            "max_turns": 100,
            "max_setbacks": 16,
        }
        | keys
    )


def assert_close(exact, simulated):
    assert exact.success == pytest.approx(simulated.success.mean, abs=0.006)
    assert exact.turns == pytest.approx(simulated.turns.mean, rel=0.02)


@pytest.mark.parametrize("confidence", [False, True])
def test_the_solved_policy_does_in_simulation_what_the_model_says(confidence):
    task = forgetful_task(confidence)
    solution = sayagain.solve(task)
    assert_close(solution, sayagain.evaluate(task, solution.policy, dialogs=30_000))
    assert (solution.worth_of_scores is not None) == confidence
    assert sayagain.solve(task, solution.policy).given.reward == pytest.approx(solution.reward)


@pytest.mark.parametrize(
    "rule",
    [
        SlotRule(accept_from="always"),
        SlotRule(),
        SlotRule(reject_below=0.3, accept_from=0.8),
        SlotRule(implicit_from="always"),
    ],
)
def test_so_does_a_rule(rule):
    task, strategy = forgetful_task(), Strategy(name="rule", rule=Rule(default=rule))
    solution = sayagain.solve(task, strategy)
    assert_close(solution.given, sayagain.evaluate(task, strategy, dialogs=30_000))
    assert solution.given.reward < solution.reward


def test_a_number_scores_as_its_worst_digit_and_an_optional_slot_keeps_its_place():
    slots = {
        "extra": {"values": DAYS, "optional": True},
        "pin": {"type": "digits", "length": 4, "error_rate": 0.1, "lost": 0},
    }
    task = forgetful_task(slots=slots)
    rule = Strategy(name="rule", rule=Rule(default=SlotRule(reject_below=0.5, accept_from=0.5)))
    solution = sayagain.solve(task, rule)
    assert_close(solution.given, sayagain.evaluate(task, rule, dialogs=30_000))
    assert solution.policy.strategy.table.states == tuple(4 + 5 * level for level in range(5))


def test_the_worth_of_scores_is_what_is_lost_without_them_and_stated_boundaries_stay():
    scored, plain = sayagain.solve(forgetful_task(boundaries=None)), sayagain.solve(forgetful_task(False))
    assert (
        scored.worth_of_scores == pytest.approx(scored.reward - plain.reward) and scored.worth_of_scores > 0.1
    )
    stated = sayagain.solve(forgetful_task())
    assert stated.policy.task.asr.boundaries == (0.25, 0.75) != scored.task.asr.boundaries
    assert scored.reward >= stated.reward


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        (Rule(holds="likeliest"), "no probabilities"),
        (Rule(default=SlotRule(reject_below=0.2, implicit_from=0.5, accept_from=0.9)), "four bands"),
        (Rule(default=SlotRule(reject_below=1)), "never end"),
    ],
)
def test_a_rule_that_the_model_cannot_score_is_refused(rule, cause):
    with pytest.raises(sayagain.InputError, match=cause):
        sayagain.solve(forgetful_task(), Strategy(name="rule", rule=rule))
