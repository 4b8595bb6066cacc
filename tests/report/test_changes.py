"""Each change is made as a reader would make it, from the page's own words, and then scored afresh."""

import html
import re

import numpy as np
import pytest

from sayagain.evaluation.changes import TaskEdit, task_changes
from sayagain.evaluation.evaluate import evaluate
from sayagain.evaluation.study import Study
from sayagain.inputs.document import read_document
from sayagain.learning.improving import improvements
from sayagain.policy.rule_file import read_rule
from sayagain.report.changes import NO_CHANGE, changes_section, line_blocks
from sayagain.report.improvements import rule_changes_sections
from sayagain.report.page import blocks_html
from sayagain.runtime.policy import policy_for
from sayagain.simulation.simulator import Simulator
from sayagain.task.examples import copy_example
from sayagain.task.load import load_task

BARE = """\
slots:
  surname:  # two sound the same
    values: [Reid, Reed, Abernathy, Kowalski, Fitzgerald, Montgomery]
  pin: {type: digits, length: 4}
actions: [ask]
"""


def printed_changes(path, turns):
    policy = policy_for(path)
    section = changes_section(policy.task, task_changes(Study(policy, turns, 0, 1)), read_document(path))
    return blocks_html(section.blocks).split("<h3>")[1:]


def pasted(text, change):
    lines = text.splitlines()
    steps = re.findall(
        r"(add this under|replace) lines? (\d+)(?: to (\d+))?[^<]*</p>\s*<pre>(.*?)</pre>", change, re.S
    )
    assert steps
    for how, first, last, new in steps:
        lines[int(first) - (how == "replace") : int(last or first)] = html.unescape(new).splitlines()
    return "\n".join(lines)


def assert_gain_is_found(before, after, gain, margin):
    """The two intervals are of independent runs, so their difference has one of its own."""
    found = after.mean - before.mean
    assert found > 0 and abs(found - gain) <= np.hypot(
        margin, np.hypot(after.high - after.mean, before.high - before.mean)
    )


@pytest.mark.parametrize(
    "name, turns, expected",
    [
        ("clinic", 20, ["confidence scores"]),
        ("trains", 10, ["spell origin and destination"]),
        ("bare", 10, ["usual ways", "key in pin", "spell surname"]),
    ],
)
def test_each_change_as_printed_gains_what_is_printed(tmp_path, write, name, turns, expected):
    path = write("task.yaml", BARE) if name == "bare" else copy_example(name, tmp_path)
    text, changes = path.read_text("utf-8"), printed_changes(path, turns)
    assert all(any(words in change.partition("</h3>")[0] for change in changes) for words in expected)
    assert not any("spell day" in change for change in changes)
    assert ("seconds to cost nothing" in changes[0]) == (name == "trains") or name == "bare"
    before = evaluate(path, "ready-made", dialogs=30_000, seed=5).reward
    for change in changes:
        assert "assumes" in change
        path.write_text(pasted(text, change), "utf-8")
        after = evaluate(path, "ready-made", dialogs=30_000, seed=5).reward
        gain, margin = re.search(r'Points a call</dt><dd class="big">(\S+) <small>±([\d.]+)', change).groups()
        assert_gain_is_found(before, after, float(gain), float(margin))


def test_nothing_is_advised_where_nothing_helps():
    days = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
    policy = policy_for({"slots": {"day": {"values": days, "spell": False}}, "asr": {"confidence": True}})
    changes = task_changes(Study(policy, 100, 0, 1))
    assert changes_section(policy.task, changes, None).blocks[0] == NO_CHANGE


def test_each_changed_rule_file_gains_what_is_printed(write):
    task = policy_for({"slots": {"pin": {"type": "digits", "length": 3}}, "asr": {"confidence": True}}).task
    current = write("current.yaml", "default: {accept_from: 0.3}")
    changes = improvements(Simulator(task), read_rule(current, task).rule, 10_000, 0)
    (section,) = rule_changes_sections(task, changes)
    files = re.findall(r"<pre>(.*?)</pre>", blocks_html(section.blocks), re.S)
    assert len(files) == len(changes) > 0
    for text, row in zip(files, section.blocks[1].rows, strict=True):
        scored = evaluate(
            task, write("rules.yaml", html.unescape(text)), against=current, dialogs=30_000, seed=5
        )
        gain, margin = map(float, row[-1].split(" ±"))
        found = scored.difference.reward
        assert abs(found.mean - gain) <= np.hypot(margin, found.high - found.mean)


def test_a_change_does_not_reach_a_slot_through_an_anchor(write):
    path = write("task.yaml", "slots:\n  out: &day {type: date}\n  back: {<<: *day, label: return}\n")
    change = TaskEdit("keypad", {"slots.out.keypad": True}, ("out",))
    path.write_text(pasted(path.read_text(), blocks_html(line_blocks(change, read_document(path)))))
    task = load_task(path)
    assert [task.offers_second_method(slot) for slot in task.slots.values()] == [True, False]
