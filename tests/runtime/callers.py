"""Callers whom no model expects, and the built-in policies to try them on."""

import json
from datetime import date
from functools import cache

import sayagain
from sayagain.evaluation.contenders import RULES
from sayagain.learning.train import LEARNERS, default_learner, default_start
from sayagain.progress import quiet
from sayagain.simulation.simulator import Simulator
from sayagain.task.load import task_from

TODAY = date(2027, 3, 10)
TOWNS = ["Bolton", "Dalton", "Walton", "Leeds", "York", "Perth", "Hull", "Derby", "Exeter", "Ipswich"]
DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]
TRIP = {
    "origin": {"values": TOWNS},
    "destination": {"values": TOWNS},
    "day": {"values": DAYS},
    "class": {"values": ["first", "standard"]},
}
POLICIES = ("ready-made", "trained", "q-lambda", *RULES)


@cache
def _policy(name, task):
    task = json.loads(task)
    if name == "ready-made":
        return sayagain.policy_for(task)
    if name in RULES:
        return sayagain.evaluate(task, name, dialogs=1, workers=1).policy
    # What `train` learns, without the rivals that it tunes and scores.
    task = task_from(task if name == "trained" else task | {"state": "levels"})
    simulator, learner = Simulator(task), default_learner(task)
    learned = LEARNERS[learner](simulator, default_start(task, learner), 0, quiet)
    return sayagain.Policy(task, simulator.channels, learned.strategy)


def built_in(name, **task):
    return _policy(name, json.dumps(task))


def resumed(call, **keys):
    again = call.policy.resume(json.dumps(call.save()), **keys)
    assert (again.prompt, again.outcome, again.values) == (call.prompt, call.outcome, call.values)
    return again


def phone_truthfully(call, goal, misheard):
    """Answer checks with a bare yes or no. Each `misheard` value comes out the first time that it is said."""
    misheard = dict(misheard)
    while call.outcome is None:
        prompt = call.prompt
        is_right = all(goal[slot] == value for slot, value in prompt.confirms.items())
        if prompt.act == "choose":
            wanted = goal[prompt.asks[0]]
            call.hear(wanted if wanted in prompt.options else "neither")
        elif not is_right or (prompt.confirms and not prompt.asks):
            call.hear("yes" if is_right else "no")
        else:
            slots = prompt.asks or goal
            call.hear_values({slot: [(misheard.pop(slot, goal[slot]), None)] for slot in slots})
    return call


def talk(task, *turns, **start):
    """Play some turns, each a transcript or a step of the host's, and resume the call after every one."""
    policy = built_in("ready-made", **task)
    call = policy.start(today=TODAY, **start)
    for turn in turns:
        turn(call) if callable(turn) else call.hear(turn)
        call = resumed(call, directory=start.get("directory"))
    return call


def agreeing(call, **answers):
    """Say yes to every check, and answer the questions that there are answers for."""
    while call.outcome is None and set(call.prompt.asks) <= answers.keys() and call.prompt.act != "greet":
        call.hear(", ".join(answers[slot] for slot in call.prompt.asks) or "yes")
    return call
