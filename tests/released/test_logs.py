"""Call logs that a release wrote are read whole."""

import json

import pytest

import sayagain
from sayagain.fitting.replay import Replay
from sayagain.runtime.log import LogReader

from .stored import EXPECTED, FOLDER, lost, measured_or_unseen, policy, task_file, unpacked_log

each_log = pytest.mark.parametrize("name", EXPECTED["logs"])


@each_log
def test_the_reader_gives_all_that_each_line_holds(name, tmp_path):
    path = unpacked_log(name, tmp_path)
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    for line in lines:
        del line["format"], line["version"]
    reader = LogReader(path)
    assert lost(lines, list(reader)) == []
    assert (len(lines), reader.cut_off) == (EXPECTED["logs"][name]["calls"], [])


@each_log
def test_fit_uses_as_much_as_it_did(name, tmp_path):
    expected = EXPECTED["logs"][name]
    result = sayagain.fit(task_file(expected["task"]), [unpacked_log(name, tmp_path)])
    used = dict(expected["used"])
    if used["sources"] == ["people"]:  # what live callers said unheard is drawn, and differs so much by seed
        used["utterances"] = pytest.approx(used["utterances"], rel=0.02)
    assert lost([used], result.used) == []
    assert measured_or_unseen(result) >= set(expected["measured"])


@pytest.mark.parametrize("name", ["simulated", "live"])
def test_a_log_can_be_replayed(name, tmp_path):
    line = Replay(task_file("trip"), [unpacked_log(name, tmp_path)])
    scores = sayagain.evaluate(task_file("trip"), policy("neural"), line=line, dialogs=50)
    assert scores.success.mean > 0.7


def test_a_log_can_be_added_to(tmp_path):
    path = unpacked_log("masked", tmp_path)
    before = list(LogReader(path))
    policy("numbers").start(log=sayagain.CallLog(path, mask=["account"])).hang_up()
    *kept, added = LogReader(path)
    assert (kept, added.outcome) == (before, "abandoned")


def test_an_adaptive_policy_learns_from_every_logged_call(tmp_path):
    agent = sayagain.AdaptivePolicy(policy("levels"), FOLDER / "adaptive/relearning.json")
    path, states = tmp_path / "state.json", set()
    for call in LogReader(unpacked_log("live_table", tmp_path)):
        agent.learn(call, success=call.outcome == "completed")
        agent.save(path)
        states.add(path.read_bytes())
    assert len(states) == EXPECTED["logs"]["live_table"]["calls"]
