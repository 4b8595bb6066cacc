"""A live process needs no compiler, no cache and no home folder."""

import json
import os
import subprocess
import sys

import pytest

import sayagain
from sayagain.models.recognizer import predict_channels
from sayagain.policy.strategy import Strategy

_CALL = """
import json, sys, sayagain

policy = sayagain.load_policy(sys.argv[1])
call = policy.start()
call.hear("from Manchester Picadily")
call = policy.resume(call.save())
print(json.dumps({"confirms": call.prompt.confirms, "modules": list(sys.modules)}))
"""
_IN_MEMORY = """
import json, sys, sayagain
from sayagain.models.recognizer import predict_channels
from sayagain.policy.strategy import Strategy

task = sayagain.load_task("trains")
policy = sayagain.Policy(task, predict_channels(task), Strategy(name="always-confirm")).prepare()
print(json.dumps({"fingerprint": policy.fingerprint, "modules": list(sys.modules)}))
"""
_HEAVY = {"numba", "llvmlite", "scipy"}


@pytest.fixture(scope="module")
def policy():
    task = sayagain.load_task("trains")
    return sayagain.Policy(task, predict_channels(task), Strategy(name="always-confirm"))


@pytest.fixture
def homeless(tmp_path):
    """Run a script whose home folder lies under a file, so that not even root can make it."""
    (tmp_path / "file").touch()
    nowhere = dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(tmp_path / "file" / "home"))

    def run(script, *arguments, **variables):
        command = [sys.executable, "-c", script, *arguments]
        return json.loads(subprocess.check_output(command, env=os.environ | nowhere | variables))

    return run


def test_a_call_from_a_stored_policy_imports_no_compiler(policy, homeless, tmp_path):
    policy.save(tmp_path / "policy.json")
    printed = homeless(_CALL, tmp_path / "policy.json")
    assert printed["confirms"] == {"origin": "Manchester Piccadilly"}
    assert _HEAVY.isdisjoint(printed["modules"])


@pytest.mark.parametrize("hash_seed", ["1", "2"])
def test_a_policy_made_in_memory_is_the_same_in_every_process(policy, homeless, hash_seed):
    printed = homeless(_IN_MEMORY, PYTHONHASHSEED=hash_seed)
    assert printed["fingerprint"] == policy.fingerprint
    assert _HEAVY.isdisjoint(printed["modules"])
