"""What the policy and the tracker may change: the one nothing, the other the belief and scratch space."""

from datetime import date

import numpy as np
import pytest

from sayagain.dialog import tracker
from sayagain.dialog.belief import Belief
from sayagain.evaluation.tuning import starting_rule
from sayagain.models.recognizer import predict_channels
from sayagain.policy.decide import decide
from sayagain.policy.ready_made import ready_made_strategy
from sayagain.policy.strategy import FIXED_RULES, StateTable, Step, Strategy
from sayagain.runtime import engine
from sayagain.runtime.policy import Policy
from sayagain.simulation.conversation import converse
from sayagain.task.load import as_task
from sayagain.task.schema import FORM_ACTS
from sayagain.task.settings import with_settings

TOWNS = ["Bolton", "Dalton", "Walton", "Leeds", "Lewes", "Reading", "Redding"]
FORM = {
    "slots": {
        "origin": {"values": TOWNS},
        "destination": {"values": TOWNS, "optional": True},
        "card": {"type": "digits", "length": (3, 5), "check": "luhn"},
        "day": {"type": "date", "range": ("2030-12-10", "2031-02-10")},
    },
    "actions": [*FORM_ACTS, "spell", "keypad", "ground"],
}
TROUBLE = {"asr.confidence": True, "asr.error_rate": 0.3, "nlu.unmarked": 0.5, "user.changes_mind": 0.02}
CALLS = 12


def table(task, state):
    """Cover the states of the first two slots, and leave the rest to the rule."""
    first, second, *_ = task.slots
    steps = Step(act="ask", slot=first), Step(act="confirm", slot=second), Step(act="ask_open")
    states = tuple(range(25)) + tuple(4 * 3 ** len(task.slots) + number for number in range(9))
    taken = tuple(number % len(steps) for number in states)
    return StateTable(state=state, slots=tuple(task.slots), steps=steps, states=states, taken=taken)


@pytest.fixture(scope="module", params=[FORM, "computers"], ids=["form", "search"])
def heard_badly(request):
    task = with_settings(as_task(request.param), TROUBLE)
    return task, predict_channels(task)


@pytest.fixture(params=["read-back", "belief", "levels", "flags", "scorer"])
def play(request, heard_badly):
    """Play some calls, and return all that could be seen of them."""
    task, channels = heard_badly
    strategy = {
        "read-back": Strategy(name="", rule=FIXED_RULES["read-back"]),
        "belief": Strategy(name="", rule=starting_rule(task)),
        "scorer": ready_made_strategy(),
    }.get(request.param) or Strategy(name="", table=table(task, request.param))
    policy = Policy(task, channels, strategy)
    world = policy.model_for(date.today())
    return lambda: [converse(world, policy, 7, number, detailed=True).exchanges for number in range(CALLS)]


def read_only(item):
    """Copy an array, a record, or a named tuple of those, so that writing to it raises."""
    if isinstance(item, tuple):
        return type(item)(*map(read_only, item))
    array = np.frombuffer(item.tobytes(), item.dtype).reshape(item.shape or 1)
    return array if isinstance(item, np.ndarray) else array[0]


def fill_with_junk(item, luck):
    if isinstance(item, tuple):
        for each in item:
            fill_with_junk(each, luck)
    elif item.dtype.names:
        for name in item.dtype.names:
            item[name] = junk(item[name], luck)
    else:
        item[...] = junk(item, luck)


def junk(like, luck):
    if like.dtype.kind == "f":
        return luck.choice([np.nan, -1e30, 0.3, 1e30], like.shape)
    return luck.integers(-99, 100, like.shape)


def test_a_read_only_belief_refuses_a_write(tracked):
    belief = read_only(tracked(FORM).belief)
    assert isinstance(belief, Belief)
    for record, field in ((belief.call, "turns"), (belief.slots[0], "prompts"), (belief.parts[0], "held")):
        with pytest.raises(ValueError, match="read-only"):
            setattr(record, field, 1)


def test_calls_are_the_same_with_read_only_inputs_and_junk_in_the_scratch_space(play, monkeypatch):
    plain, luck, update, calls = play(), np.random.default_rng(0), tracker.update, []

    def deciding(model, controller, belief, activations, action):
        calls.append(decide)
        activations[...] = luck.normal(size=activations.shape)
        decide(read_only(model), read_only(controller), read_only(belief), activations, action)

    def updating(model, belief, action, reply, scratch):
        calls.append(update)
        fill_with_junk(scratch, luck)
        update(read_only(model), belief, read_only(action), read_only(reply), scratch)
        fill_with_junk(scratch, luck)

    monkeypatch.setattr(engine, "decide", deciding)
    monkeypatch.setattr(tracker, "update", updating)
    assert play() == plain
    assert min(calls.count(decide), calls.count(update)) > 3 * CALLS
