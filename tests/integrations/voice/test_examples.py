"""The examples, whose agents have text in place of a voice."""

import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.extras
EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.mark.parametrize(
    ("typed", "result"),
    [("York\nyes\n123\nyes\n", "completed {'town': 'York', 'pin': '123'}"), ("York\n", "abandoned {}")],
)
def test_the_examples_run(policy, tmp_path, framework, typed, result):
    pytest.importorskip(framework)
    policy.save(tmp_path / "policy.json")
    command = [sys.executable, EXAMPLES / f"{framework}_agent.py", tmp_path / "policy.json"]
    done = subprocess.run(command, input=typed, capture_output=True, text=True, timeout=200)
    assert result in done.stdout, done.stderr
