"""Task files, rule files and adaptive states of a release open whole."""

import json

import pytest

import sayagain
from sayagain.inputs.document import read_document
from sayagain.task.load import task_from
from sayagain.task.save import save_task

from .caller import finish, is_right
from .stored import EXPECTED, FOLDER, lost, policy, read, task_file, unpacked_log

TASKS = read("expected_tasks.json.gz")


@pytest.mark.parametrize("name", TASKS)
def test_a_task_file_means_what_it_did(name, tmp_path):
    task = sayagain.load_task(task_file(name))
    if task.database:  # A task file must now name the other columns that it wants.
        assert [{"name": ...} | record for record in task.database.records] == [
            record | {"name": ...} for record in TASKS[name]["database"]["records"]
        ]
        keys = read_document(task_file(name)).data
        task = task_from(keys | {"database": keys["database"] | {"show": ["name"]}}, task_file(name).parent)
    assert lost(TASKS[name], task) == []
    save_task(task, tmp_path / "task.yaml")
    assert lost(TASKS[name], sayagain.load_task(tmp_path / "task.yaml")) == []


def test_a_search_keeps_its_columns_in_a_policy_and_in_a_task_saved_from_it(tmp_path):
    save_task(policy("search").task, tmp_path / "task.yaml")
    for task in (policy("search").task, sayagain.load_task(tmp_path / "task.yaml")):
        assert list(task.database.records) == TASKS["lunch"]["database"]["records"]


def test_a_fitted_task_knows_its_logs_and_what_was_measured(tmp_path):
    logs = [unpacked_log("simulated", tmp_path), FOLDER / "logs/heard.csv"]
    result = sayagain.fit(task_file("fitted"), logs)
    assert result.used == []
    assert {each.name for each in result.inputs if each.measured} == set(EXPECTED["fitted"]["measured"])


def test_a_fitted_task_takes_only_the_new_calls_of_a_growing_log(tmp_path):
    log = unpacked_log("simulated", tmp_path)
    log.write_bytes(log.read_bytes() + unpacked_log("live", tmp_path).read_bytes())
    result = sayagain.fit(task_file("fitted"), [log])
    assert [each.records for each in result.used] == [EXPECTED["logs"]["live"]["calls"]]


def test_a_fitted_task_can_be_evaluated():
    assert sayagain.evaluate(task_file("fitted"), policy("neural"), dialogs=1000, workers=1).success.low > 0.8


@pytest.mark.parametrize(("task", "name"), [("trip", "rule_file"), ("every", "every")])
def test_a_rule_file_gives_the_policy_that_it_did(task, name):
    rules = task_file(f"{task}_rules")
    scores = sayagain.evaluate(task_file(task), rules, against=policy(name), dialogs=300, workers=1)
    assert (scores.difference.reward.mean, scores.difference.turns.mean) == pytest.approx((0, 0), abs=1e-6)


@pytest.mark.parametrize("name", ["steady", "relearning"])
def test_an_adaptive_state_goes_on_where_it_was(name, tmp_path):
    agent = sayagain.AdaptivePolicy(policy("levels"), FOLDER / f"adaptive/{name}.json")
    assert agent.relearning == (name == "relearning")

    agent.policy.save(tmp_path / "policy.json")
    strategy = json.loads((tmp_path / "policy.json").read_bytes())["strategy"]
    assert lost(read(f"adaptive/{name}_policy.json")["strategy"], strategy) == []

    agent.save(tmp_path / "state.json")
    stored, saved = read(f"adaptive/{name}.json"), json.loads((tmp_path / "state.json").read_bytes())
    assert sorted(saved["cells"]) == sorted(stored["cells"])
    assert lost({key: stored[key] for key in ("left", "detector")}, saved) == []

    expected = EXPECTED["policies"]["levels"]
    assert is_right(finish(agent.start(), expected["goal"]), expected["right"])
