"""Whatever takes a policy takes a task too, and then runs the ready-made policy."""

import json
import subprocess
import sys
from urllib.request import urlopen

import pytest
import yaml
from fastapi.testclient import TestClient
from typer.testing import CliRunner

import sayagain
from sayagain.cli import app
from sayagain.evaluation.contenders import read_source
from sayagain.integrations.http import create_app
from sayagain.policy.ready_made import ready_made_strategy
from sayagain.policy.strategy import Rule, SlotRule
from sayagain.task.load import task_from, task_path

ORDER = {"name": "order", "slots": {"size": {"values": ["small", "medium", "large"]}}}
_RESUMING = """
import json, sys, sayagain

call = sayagain.policy_for(sys.argv[1]).resume(sys.stdin.read())
print(json.dumps([call.prompt.text, call.beliefs]))
"""


@pytest.fixture(params=["file", "folder", "example"])
def task(request, write):
    path = write("task.yaml", yaml.safe_dump(ORDER))
    return {"file": str(path), "folder": str(path.parent), "example": "tickets"}[request.param]


def invoke(*arguments, stdin=None):
    return CliRunner().invoke(app, list(map(str, arguments)), stdin, catch_exceptions=False).stdout


def test_policy_for_takes_a_path_a_dict_and_a_task(write):
    path = write("task.yaml", yaml.safe_dump(ORDER))
    policies = [sayagain.policy_for(each) for each in (path, str(path), path.parent, ORDER, task_from(ORDER))]
    assert len({policy.fingerprint for policy in policies}) == 1
    for policy in policies:
        call = policy.start()
        while call.outcome is None:
            call.hear("yes" if call.prompt.confirms else "large")
        assert (policy.strategy, call.outcome, call.values) == (
            ready_made_strategy(), "completed", {"size": "large"},
        )  # fmt: skip


@pytest.mark.parametrize("example", ["trains", "pharmacy", "computers"])
def test_a_saved_call_resumes_in_another_process(example):
    policy = sayagain.policy_for(example)
    name, slot = next((name, slot) for name, slot in policy.task.slots.items() if slot.values)
    call = policy.start()
    call.hear_values({name: [(slot.values[0].value, 0.5)]})
    command = [sys.executable, "-c", _RESUMING, task_path(example)]
    printed = subprocess.check_output(command, input=json.dumps(call.save()), text=True)
    assert printed.strip() == json.dumps([call.prompt.text, call.beliefs])
    with pytest.raises(sayagain.StateError, match="another policy"):
        sayagain.policy_for(ORDER).resume(call.save())


def test_load_policy_and_create_app(task):
    policy = sayagain.policy_for(task)
    assert sayagain.load_policy(task).fingerprint == policy.fingerprint
    client = TestClient(create_app(task, secret="a secret for tests only"))
    assert client.get("/health").json()["policy"] == policy.fingerprint


def test_chat(task):
    assert f"Agent: {sayagain.policy_for(task).start().prompt.text}" in invoke("chat", task, stdin="")


def test_serve(task, monkeypatch):
    monkeypatch.setenv("SAYAGAIN_SECRET", "a secret for tests only")
    monkeypatch.setenv("COLUMNS", "200")
    command = [sys.executable, "-m", "sayagain", "serve", task, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            with urlopen(server.stdout.readline().split()[-1].replace("/docs", "/health")) as response:
                assert json.load(response)["policy"] == sayagain.policy_for(task).fingerprint
        finally:
            server.terminate()


def test_evaluate(task):
    def scores(*options):
        return json.loads(invoke("evaluate", task, *options, "--dialogs", 300, "--json"))

    assert scores("--policy", task)["reward"] == scores("--policy", "ready-made")["reward"]
    ours, named = (scores("--policy", "read-back", "--against", each) for each in (task, "ready-made"))
    assert ours["difference"] == named["difference"]


def test_simulate(task):
    assert invoke("simulate", task, "--policy", task) == invoke("simulate", task, "--policy", "ready-made")


def test_sweep(task, tmp_path):
    learners = ("--learner", task, "--learner", "ready-made")
    printed = invoke("sweep", task, *learners, "--dialogs", 300, "-o", tmp_path / "sweep", "--json")
    ours, named = json.loads(printed)["runs"]
    assert ours | {"learner": "ready-made"} == named


def test_train_from_a_task(write, tmp_path):
    path = write("order.yaml", yaml.safe_dump(ORDER))
    scores = json.loads(invoke("train", path, "--from", path, "-o", tmp_path / "out", "--json"))
    assert scores["current"]["reward"]["mean"] == pytest.approx(sayagain.evaluate(path, path).reward.mean)


def test_solve_says_why_it_cannot_score_a_task(write):
    path = write("order.yaml", yaml.safe_dump(ORDER))
    with pytest.raises(sayagain.InputError, match=r"no probabilities.*ready-made.*sayagain evaluate"):
        invoke("solve", path, "--policy", path)


def test_a_folder_with_both_gives_its_policy(write):
    folder, policy = write("task.yaml", yaml.safe_dump(ORDER)).parent, sayagain.policy_for("trains")
    policy.save(folder / "policy.json")
    assert sayagain.load_policy(folder).task == policy.task


@pytest.mark.parametrize("name", ["rules.yaml", "rules.txt", "task.yaml"])
def test_a_rule_file_is_still_a_rule_file(write, name):
    path = write(name, "slots:\n  size: {give_up_after: 3}\n")
    assert read_source(path, task_from(ORDER)).rule == Rule(slots={"size": SlotRule(give_up_after=3)})
    with pytest.raises(sayagain.InputError, match=r"not a .*policy"):
        sayagain.load_policy(path)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("task.yaml", "slots:\n  size: {values: [small, large], optionl: true}\n", "line 2.*optional"),
        ("task.yaml", "slots:\n  size: {values: {file: sizes.csv}}\n", "no file .*sizes.csv"),
        ("task.yaml", "name: order\nslots:\n  size: {}\n", "values"),
        ("task.yaml", "slots:\n  size: {values: [small\n", "line 3"),
        ("task.json", '{"slots": {"size": {"type": "digts"}}}', "digits"),
        ("task.json", '{"slots": {"size": {"values": ["small"}}}', "not valid"),
        ("policy.json", '{"format": "sayagain-policy", "version": 1, "ta', "damaged"),
        ("policy.yaml", '{"format": "sayagain-policy", "version": 1, "ta', "damaged"),
        ("policy.json", '{"format": "sayagain-policy", "version": 99}', "newer"),
        ("policy.json", "", "not a .*policy"),
    ],
)
def test_a_broken_file_is_refused_for_its_own_fault(write, name, content, cause):
    path = write(name, content)
    for read in (sayagain.load_policy, lambda path: read_source(path, task_from(ORDER))):
        with pytest.raises(sayagain.InputError, match=f"{name}.*{cause}"):
            read(path)
