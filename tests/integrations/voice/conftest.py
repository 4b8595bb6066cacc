import importlib
import inspect
from contextlib import asynccontextmanager

import pytest

from sayagain.models.recognizer import predict_channels
from sayagain.policy.strategy import Strategy
from sayagain.runtime.policy import Policy
from sayagain.task.schema import Task

from . import clock

PHONES = {"pipecat": "PipecatPhone", "livekit": "LiveKitPhone"}


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    if inspect.iscoroutinefunction(test := pyfuncitem.obj):
        clock.run(test(**{name: pyfuncitem.funcargs[name] for name in inspect.signature(test).parameters}))
        return True


@pytest.fixture(params=PHONES)
def framework(request):
    return request.param


@pytest.fixture
def dial(framework):
    """Run a call in a framework. `wiring` goes to the phone's `connect`."""
    pytest.importorskip({"livekit": "livekit.agents"}.get(framework, framework))
    phone_class = getattr(importlib.import_module(f".{framework}_phone", __package__), PHONES[framework])

    @asynccontextmanager
    async def connected(call, wiring=None, **options):
        phone = phone_class(call, **options)
        await phone.connect(**wiring or {})
        try:
            yield phone
        finally:
            await phone.hang_up()
        assert await phone.ended is call

    return connected


@pytest.fixture(scope="session")
def checking():
    """Make a policy that asks for each of some slots and checks it."""

    def policy(slots, **prompts):
        prompts |= {"confirm": "Did you say {value}?"}
        task = Task.model_validate({"slots": slots, "asr": {"confidence": True}, "prompts": prompts})
        return Policy(task, predict_channels(task), Strategy(name="always-confirm"))

    return policy


@pytest.fixture(scope="session")
def policy(checking):
    return checking(
        {"town": {"values": ["Dalton", "Bolton", "York"]}, "pin": {"type": "digits", "length": 3}}
    )


@pytest.fixture(scope="session")
def private(checking):
    pin = {"type": "digits", "length": 4, "sensitive": True, "ask": "What is the PIN of your account?"}
    return checking({"town": {"values": ["Dalton", "Bolton", "York"]}, "pin": pin})
