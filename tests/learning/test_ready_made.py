"""The scorer that ships with the package, and the command that rebuilds it."""

import pytest

import sayagain
from sayagain.learning import pretraining
from sayagain.learning.practice import mistaken_world, practice_task
from sayagain.policy.ready_made import scoring_by


@pytest.mark.parametrize("example", ["trains", "pharmacy", "computers", "tickets"])
@pytest.mark.long
def test_it_beats_tuned_belief_with_no_training(example):
    result = sayagain.evaluate(example, "ready-made", against="tuned-belief", dialogs=100_000)
    assert result.difference.reward.low > 0


def test_practice_tasks_are_the_same_each_time_and_cover_the_kinds():
    tasks = [practice_task(seed) for seed in range(80)]
    assert tasks[:5] == [practice_task(seed) for seed in range(5)]
    kinds = {slot.type for task in tasks for slot in task.slots.values()}
    assert kinds >= {"list", "digits", "code", "date", "time"}
    assert any(task.database for task in tasks)


def test_a_mistaken_world_has_the_same_slots_and_other_errors():
    task = practice_task(0)
    world = mistaken_world(task, 0)
    assert world.slots == task.slots
    assert world.asr.error_rate != task.asr.error_rate


def test_a_little_pretraining_gives_a_scorer_that_beats_a_fixed_rule(monkeypatch):
    monkeypatch.setattr(pretraining, "_TRIALS", (600, 600, 600))
    strategy = scoring_by(pretraining.pretrained_network(tasks=8), "small")
    result = sayagain.evaluate("trains", strategy, against="never-confirm", dialogs=5000)
    assert result.difference.reward.low > 0
