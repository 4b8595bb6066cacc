import gc
import hashlib
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import settings

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")
gc.set_threshold(50_000, 20, 100)  # each full collection goes over every library that the tests import

_COMPILING = """
import gymnasium, sayagain
from sayagain.evaluation.simulate import simulate

list(simulate("trains", sayagain.evaluate("trains", "never-confirm", dialogs=1).policy, dialogs=1))
gymnasium.make("sayagain/Dialog-v0", task="trains").reset()
"""
_WHILE_COMPILING = (
    "tests/released/test_saved_calls.py",
    "tests/released/test_same_prompts.py",
    "tests/slots/test_every_kind.py",
    "tests/slots/test_name.py",
    "tests/dialog/test_reading_and_writing.py",
    "tests/inputs/",
    "tests/phonetics/",
    "tests/language/",
)
"""These need no simulator, so they run first."""
_SLOWEST = (
    "tests/runtime/test_manners.py",
    "tests/simulation/test_drivers.py",
    "tests/studio/",
    "tests/test_docs.py",
    "tests/fitting/test_call_logs.py",
    "tests/simulation/test_rates.py",
    "tests/runtime/test_identifying.py",
    "tests/integrations/",
    "tests/learning/",
    "tests/report/",
    "tests/evaluation/",
)
"""These come next, so that no worker is left alone with one at the end."""
_COMPILER_FOLDER = pytest.StashKey[str]()
_MOST_REMEMBERED = 4000


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes(config):
    """The large entries share most kernels, so one process compiles them sooner than several."""
    folder, compiler = TemporaryDirectory(), subprocess.Popen([sys.executable, "-c", _COMPILING])
    config.stash[_COMPILER_FOLDER] = folder.name  # the workers wait until it is gone

    def wait():
        with folder:
            compiler.wait()

    (waiting := Thread(target=wait)).start()
    config.add_cleanup(waiting.join)
    config.add_cleanup(compiler.kill)


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node):
    node.workerinput["compiling"] = node.config.stash[_COMPILER_FOLDER]


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if hasattr(item.config, "workerinput") and not item.nodeid.startswith(_WHILE_COMPILING):
        while Path(item.config.workerinput["compiling"]).exists():
            time.sleep(0.1)


def pytest_collection_modifyitems(config, items):
    for item in items:
        if "shared" in item.fixturenames:
            item.add_marker(pytest.mark.shared)
    if hasattr(config, "workerinput"):
        order = (*_WHILE_COMPILING, *_SLOWEST, "")
        items.sort(key=lambda item: [*map(item.nodeid.startswith, order)].index(True))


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


def _memory_of(item):
    """Give the bytes of an array, or of a record made by `Record.new`, to read or write."""
    return (item.base if isinstance(item, np.void) else item).view(np.uint8)


@pytest.fixture(scope="module")
def _known_turns():
    return {}


@pytest.fixture
def turns_remembered(_known_turns, request, monkeypatch):
    """Work out an update or a decision only once for the same model and input bytes.

    Resuming at every turn replays each turn many times. A replay that differs in any bit is worked out
    anew, and `dialog/test_reading_and_writing.py` shows that the two kernels depend on nothing else.
    """
    from sayagain.dialog import tracker
    from sayagain.runtime import engine

    update, decide = tracker.update, engine.decide
    known = {} if "perturb" in request.fixturenames else _known_turns  # it changes the tracker's constants

    def once(kernel, arguments, tables, inputs, outputs):
        digest = hashlib.sha256()
        for each in inputs:
            digest.update(_memory_of(each))
        key = kernel, *map(id, tables), digest.digest()
        if key in known:
            for each, result in zip(outputs, known[key][1], strict=True):
                _memory_of(each)[:] = result
            return
        kernel(*arguments)
        if len(known) == _MOST_REMEMBERED:
            known.clear()
        known[key] = tables, [_memory_of(each).copy() for each in outputs]  # so that no id is used again

    def updating(*arguments):
        model, belief, action, reply, _ = arguments
        once(update, arguments, [model], [*belief, action, *reply], belief)

    def deciding(*arguments):
        model, controller, belief, _, action = arguments
        once(decide, arguments, [model, controller], [*belief, action], [action])

    monkeypatch.setattr(engine, "tracker", SimpleNamespace(**vars(tracker) | {"update": updating}))
    monkeypatch.setattr(engine, "decide", deciding)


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
