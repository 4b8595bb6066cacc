import json
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

import sayagain
from sayagain.cli import app
from sayagain.evaluation import tallies
from sayagain.progress import quiet
from sayagain.runtime.log import CallLog, replace_log
from sayagain.simulation.simulator import derived_seed
from sayagain.task.settings import with_settings

TOWNS = ["Leeds", "York", "Bath", "Bolton", "Dalton", "Boston", "Luton", "Newton"]
TASK = {"name": "trip", "slots": {"town": {"values": TOWNS}, "class": {"values": ["first", "standard"]}}}


@pytest.fixture(scope="module")
def policy():
    return sayagain.policy_for(TASK | {"asr": {"error_rate": 0.3}})


def simulated(policy, path, error_rate):
    world = with_settings(policy.task, {"asr.error_rate": error_rate})
    replace_log(path, sayagain.simulate(world, policy, dialogs=500, seed=3))
    return path


def phone(policy, log, *replies, **start):
    call = policy.start(log=log, **start)
    for words in replies:
        call.hear(words)
    if call.outcome is None:
        call.hang_up()
    return call


def test_logged_and_compiled_calls_are_counted_alike(monkeypatch):
    policy = sayagain.policy_for("pharmacy")
    monkeypatch.setattr(tallies, "_CHUNKS", 1)
    calls = sayagain.simulate(policy.task, policy, dialogs=150, seed=derived_seed(0, "monitoring"))
    logged = np.array([tallies.logged_tallies(call, list(policy.task.slots)) for call in calls])
    assert (logged == tallies.simulated_tallies(policy, 0, quiet)[:150]).all() and logged[:, 5::3].any()


@pytest.mark.parametrize(("error_rate", "verdicts"), [(0.3, set()), (0.6, {"worse"}), (0.02, {"better"})])
@pytest.mark.usefixtures("turns_remembered")
@pytest.mark.long
def test_a_changed_error_rate_is_drift(policy, tmp_path, error_rate, verdicts):
    result = sayagain.monitor(policy, simulated(policy, tmp_path / "calls.jsonl", error_rate))
    assert {each.verdict for each in result.comparisons} - {"as predicted"} == verdicts
    assert (result.drifted, result.calls) == (bool(verdicts), 500)


def test_calls_are_counted_once_and_their_misses_are_listed(policy, tmp_path):
    log = CallLog(tmp_path / "calls.jsonl")
    for words in ("Blah blah.", "blah blah", "wibble"):
        call = phone(policy, log, "first class", "hold on", words)
    log.write(replace(call.record(), reward=1.0))
    (copy := tmp_path / "calls.1.jsonl").write_bytes(log.path.read_bytes())
    result = sayagain.monitor(policy, [copy, log.path])
    assert (result.calls, result.drifted, result.comparisons[3].observed.mean) == (3, False, 2)
    assert [(each.text, each.count) for each in result.not_understood] == [("blah blah", 2), ("wibble", 1)]


def test_calls_with_known_values_drift_only_for_the_worse(policy, tmp_path):
    quick, failing = CallLog(tmp_path / "quick.jsonl"), CallLog(tmp_path / "failing.jsonl")
    for _ in range(60):
        phone(policy, quick, known={"class": "first", "town": "York"})
        phone(policy, failing, "operator", known={"class": "first"})
    assert not sayagain.monitor(policy, quick.path).drifted
    verdicts = {each.figure: each.verdict for each in sayagain.monitor(policy, failing.path).comparisons}
    assert (verdicts["completed"], verdicts["turns"]) == ("worse", "no worse")


def test_each_policy_in_a_log_gets_a_row(policy, tmp_path):
    log, other = CallLog(tmp_path / "calls.jsonl"), sayagain.policy_for(TASK)
    phone(policy, log, "operator")
    phone(updated := sayagain.update(policy, TASK), log, "operator")
    phone(other, log)
    phone(sayagain.policy_for(TASK | {"name": "other"}), log)
    result = sayagain.monitor(updated, log.path)
    rows = [(arm.is_monitored, arm.calls, arm.transferred.mean) for arm in result.policies]
    assert (result.calls, rows) == (2, [(False, 1, 1.0), (True, 1, 1.0), (False, 1, 0.0)])
    with pytest.raises(sayagain.InputError, match="no calls for the task 'trains'"):
        sayagain.monitor("trains", log.path)


@pytest.mark.usefixtures("turns_remembered")
def test_the_command_gives_one_that_refits(policy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    policy.save("policy.json")
    simulated(policy, tmp_path / "my calls.jsonl", 0.6)
    arguments = ["monitor", "policy.json", "my calls.jsonl"]
    assert "Worse than predicted" in CliRunner().invoke(app, arguments).stdout
    printed = json.loads(CliRunner().invoke(app, [*arguments, "--json"]).stdout)
    assert printed["drifted"] is True
    assert CliRunner().invoke(app, printed["refit"].removeprefix("sayagain ")).exit_code == 0
    assert sayagain.load_task("fitted.yaml").fitted.logs[0].records == 500
