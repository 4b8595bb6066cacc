"""Stricter than `test_saved_calls.py`: a resumed call stands exactly where the release left it."""

import pytest

from .caller import shown
from .stored import POLICIES, calls, policy


@pytest.mark.parametrize("name", POLICIES)
def test_the_resumed_prompt_is_the_recorded_one(name):
    for number, script in enumerate(calls(name)):
        for position, turn in enumerate(script["turns"]):
            prompt = shown(policy(name).resume(turn["state"]))["prompt"]
            assert prompt == turn["prompt"], f"call {number}, turn {position}"
