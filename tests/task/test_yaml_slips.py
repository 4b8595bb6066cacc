"""Valid YAML that does not say what was meant."""

import pytest

from sayagain.task.load import load_task, task_from
from sayagain.task.save import save_task

LIST = "slots:\n  a:\n    values:\n      - Ayr\n"


@pytest.mark.parametrize(
    ("rest", "line", "cause"),
    [
        ("      - Gate #1\n", 5, "dropped as a comment"),
        ("      - Sète # 2\r\n", 5, "dropped as a comment"),
        ("      - Room # B\n", 5, "dropped as a comment"),
        ("      - Room #B\n", 5, "dropped as a comment"),
        ("      - value: Ely\n        synonyms: Stop #4 east\n", 6, "dropped as a comment"),
        ("    label: order #\n", 5, "dropped as a comment"),
        ("    ask: Key it in and press # to end.\n", 5, "dropped as a comment"),
        ("        - Ely\n      - Bath\n", 5, "joined to the one above"),
        ("        Ely\n", 5, "joined to the one above"),
        ("    ask:\n      - Where?\n        - Which town?\n", 7, "joined to the one above"),
        ("    cues: [from\n      leaving]\n", 6, "joined to the one above"),
        ("  b: {values: [500 mg, 1,000 mg]}\n", 5, "cut in two"),
    ],
)
def test_a_slip_is_refused_at_its_line(refusal, rest, line, cause):
    error = refusal(LIST + rest)
    assert error.line == line and cause in error.cause


@pytest.mark.parametrize(
    ("rest", "values"),
    [
        ("      - 'Gate #1'\n      - C#\n", ["Gate #1", "C#"]),
        ("      - Ely # the cathedral\n      - Bath  #spa\n      #- York\n", ["Ely", "Bath"]),
        ("      - Leeds - York\n    ask: Where to? #short\n    error_rate: 0.1 #1 in 10\n", ["Leeds - York"]),
        ("      - value: Ely\n        weight: 2 #2nd\n    ask: Which town\n      is it?\n", ["Ely"]),
        ("asr:\n  levels:\n    error: [0.5, 0.2, 0.1]\n    ask:\n    - 0 # low\n    - 0\n    - 1\n", []),
        ("      - Ely  # 2\n", ["Ely"]),
        ("  b: {values: [1,2,300], label: size}\n", []),
    ],
)
def test_comments_and_wrapped_text_still_work(load, rest, values):
    assert [value.value for value in load(LIST + rest).slots["a"].values] == ["Ayr", *values]


def test_the_lines_that_a_saved_task_wraps_are_no_slips(tmp_path):
    values = [{"value": f"{'Ayr - ' * n}Ely", "synonyms": [f"{'a - b ' * n}c", "d #1"]} for n in range(30)]
    task = task_from({"slots": {"a": {"values": values}, "b": {"values": [f"{'x - ' * 45}y", "z"]}}})
    save_task(task, tmp_path / "task.yaml")
    assert load_task(tmp_path / "task.yaml") == task
