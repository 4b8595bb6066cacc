from functools import cache
from pathlib import Path

import pytest

from sayagain.models.recognizer import predict_channels
from sayagain.runtime.policy import Policy
from sayagain.task.load import load_task

HERE = Path(__file__).parent
SETTLED = {
    "origin": "Leeds",
    "destination": "York",
    "class": "standard",
    "surname": "Smith",
    "channel": "chat",
    "drug": "aspirin",
}


@pytest.fixture(scope="session")
def learned(trained):
    """The scorer is shared across slots, so the one learned on `trains` can run any task."""

    @cache
    def policy(name, confidence=True):
        task = load_task(HERE / name if name.endswith(".yaml") else name)
        task = task.model_copy(update={"asr": task.asr.model_copy(update={"confidence": confidence})})
        return Policy(task, predict_channels(task), trained.policy.strategy)

    return policy


@pytest.fixture(params=[True, False], ids=["scores", "no scores"])
def field(learned, request):
    return learned("field.yaml", request.param)


@pytest.fixture
def asking(field):
    """Start a call in which all other slots are known."""

    def start(*slots, **options):
        return field.start({name: value for name, value in SETTLED.items() if name not in slots}, **options)

    return start
