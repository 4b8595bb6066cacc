import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


_COMPILING = """
import gymnasium, sayagain
from sayagain.evaluation.simulate import simulate

list(simulate("trains", sayagain.evaluate("trains", "never-confirm", dialogs=1).policy, dialogs=1))
gymnasium.make("sayagain/Dialog-v0", task="trains").reset()
"""


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes():
    """The large entries share most kernels, so one process compiles them sooner than several."""
    subprocess.run([sys.executable, "-c", _COMPILING], check=True)


def pytest_collection_modifyitems(items):
    for item in items:
        if "shared" in item.fixturenames:
            item.add_marker(pytest.mark.shared)


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("no reference data beside the checkout")
    return SHARED


@pytest.fixture(scope="session")
def browser():
    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def write(tmp_path):
    def file(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return file


@pytest.fixture
def run(tmp_path):
    """Run the command in a scratch folder."""

    def command(*arguments, stdin=None):
        return subprocess.run(
            [sys.executable, "-m", "sayagain", *map(str, arguments)],
            cwd=tmp_path,
            input=stdin,
            capture_output=True,
            text=True,
            check=False,
        )

    return command


@pytest.fixture(scope="session")
def trained():
    """The `trains` example, trained once for all tests."""
    import sayagain

    return sayagain.train("trains", dialogs=20_000)


@pytest.fixture(params=["priors", "errors", "constants"])
def perturb(request, monkeypatch):
    """Give a policy a tracker that believes quite otherwise, as a later release's might."""
    from sayagain.dialog import results, tracker
    from sayagain.runtime.policy import Policy

    def perturbed(policy):
        luck, slots, channels = np.random.default_rng(0), dict(policy.task.slots), dict(policy.channels)
        if request.param == "priors":
            for name, slot in slots.items():
                values = [
                    each.model_copy(update={"weight": each.weight * luck.lognormal(sigma=2)})
                    for each in slot.values
                ]
                slots[name] = slot.model_copy(update={"values": tuple(values)}) if values else slot
        elif request.param == "errors":
            for way, channel in channels.items():
                errors = channel.error * luck.lognormal(sigma=1.5, size=len(channel.error))
                channels[way] = replace(channel, error=errors.clip(0.001, 0.9))
        else:
            monkeypatch.setattr(tracker, "MAY_CHANGE_MIND", 0.3)
            monkeypatch.setattr(results, "_WRITTEN_SO", 0.5)
            monkeypatch.setattr(results, "NEVER_SURE", 0.1)
        task = policy.task.model_copy(update={"slots": slots})
        return Policy(task, channels, policy.strategy, fingerprint=policy.fingerprint)

    return perturbed
