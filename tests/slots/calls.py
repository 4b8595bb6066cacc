"""Calls on small tasks, for the tests of each kind."""

from datetime import date
from functools import cache

import yaml

import sayagain

TODAY = date(2027, 3, 10)


@cache
def _policy(task):
    return sayagain.policy_for(yaml.safe_load(task))


def policy_of(slots, language="en-us", **keys):
    return _policy(yaml.safe_dump({"language": language, "slots": slots, **keys}, sort_keys=False))


def talk(slot, *turns, language="en-us", name="item"):
    """Play some turns on a task of one slot. A turn that starts with # is keyed."""
    call = policy_of({name: slot}, language).start(today=TODAY)
    for turn in turns:
        call.press(turn[1:]) if turn[:1] == "#" else call.hear(turn)
    return call


def likeliest(call, name="item"):
    return next(iter(call.beliefs[name]), (None,))[0]
