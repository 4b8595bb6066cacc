"""Misread prompts, slips, bare values and losing one's place, against their stated rates."""

import numpy as np
import pytest
from scipy.stats import binomtest

from sayagain.acts import ASK, GROUND
from sayagain.dialog.action import Action, fill_action
from sayagain.evaluation.tuning import starting_rule
from sayagain.models.user import MISREADS_WHEN_LOST
from sayagain.policy.strategy import SlotRule, Strategy
from sayagain.sets import NONE
from sayagain.simulation.calls import call_at, new_calls, respond
from sayagain.simulation.goal import draw_caller
from sayagain.simulation.outcome import SUCCESS
from sayagain.simulation.simulator import Simulator
from sayagain.task.schema import Task

CALLERS = 2000
TOWNS = "Bath Bolton Boston Derby Dover Hull Leeds Luton Oxford York".split()
SLOTS = {"a": {"values": TOWNS}, "b": {"values": TOWNS}, "c": {"values": ["red", "green", "blue"]}}
PLAIN = {"silent": 0, "volunteers": 0, "hangs_up": 0, "unlisted": 0}


def replies(acts, referred=0, user=(), **sections):
    """Put the acts, about the first slot, to each caller. Yields the last reply's mention and their goals."""
    model = Simulator(Task.model_validate({"slots": SLOTS, "user": PLAIN | dict(user), **sections})).world
    belief, caller, _, workspace = call_at(new_calls(model, 1), 0)
    belief.call.referred, actions = referred, [Action.new() for _ in acts]
    for action, act in zip(actions, acts, strict=True):
        fill_action(model, belief, action, act, NONE if act == GROUND else 0, 0)
    for number in range(CALLERS):
        draw_caller(model, caller, 0, number)
        for action in actions:
            respond(model, belief, caller, workspace._replace(action=action))
        yield workspace.said.mentions[0], caller.wishes["goal"]


def assert_rate(events, rate):
    assert binomtest(sum(map(int, events)), CALLERS, rate).pvalue > 1e-3


@pytest.mark.parametrize(
    ("nlg", "referred", "shares"),
    [
        ({"ambiguity": 0.3}, 0b011, (0.7, 0.3, 0)),
        ({"ambiguity": 0.3}, 0b110, (1, 0, 0)),  # a first mention does not refer back
        ({"ambiguity": 0.3}, 0b001, (1, 0, 0)),  # there is nothing else to refer to
        ({"misheard": 0.2}, 0, (0.8, 0.1, 0.1)),
        ({"ambiguity": 0.3, "misheard": 0.2}, 0b111, (0.56, 0.22, 0.22)),
    ],
)
def test_a_misread_question_is_answered_for_another_slot(nlg, referred, shares):
    answered = np.array([mention.part for mention, _ in replies([ASK], referred, nlg=nlg)])
    for slot, share in enumerate(shares):
        assert_rate(answered == slot, share)


def test_slips_and_bare_values_have_their_rates():
    found = replies([ASK], user={"slips": 0.2}, nlu={"unmarked": 0.3})
    slipped, bare = np.transpose(
        [(mention.values[0] != goals[0], not mention.marked) for mention, goals in found]
    )
    assert_rate(slipped, 0.2 * (1 - 1 / len(TOWNS)))
    assert_rate(bare, 0.3)


@pytest.mark.parametrize(("before", "turns_adrift"), [([ASK, ASK, ASK], 3), ([ASK, ASK, GROUND], 1)])
def test_a_lost_caller_stays_lost_until_the_agent_grounds(before, turns_adrift):
    astray = [mention.part != 0 for mention, _ in replies([*before, ASK], user={"loses_place": 0.25})]
    assert_rate(astray, MISREADS_WHEN_LOST * (1 - 0.75**turns_adrift))


@pytest.mark.parametrize(
    "trouble",
    [
        {"nlu": {"unmarked": 0.8}},
        {"nlg": {"ambiguity": 0.3}},
        {"nlg": {"misheard": 0.15}},
        {"user": {"slips": 0.08}},
        {"user": {"loses_place": 0.1}},
    ],
    ids=str,
)
def test_the_tracker_stays_calibrated(trouble):
    task = Task.model_validate({"slots": SLOTS, "asr": {"confidence": True}, **trouble})
    simulator = Simulator(task)
    for sure in (0.5, 0.98):
        thresholds = SlotRule(reject_below=0.5, accept_from=sure, give_up_after=11)
        rule = starting_rule(task).model_copy(update={"default": thresholds})
        results = simulator.play(simulator.player(Strategy(name="", rule=rule)), 30_000).results
        finished = results[np.isfinite(results["believed_success"])]
        for group in np.array_split(np.sort(finished, order="believed_success"), 3):
            believed = group["believed_success"].mean()
            assert np.mean(group["outcome"] == SUCCESS) == pytest.approx(
                believed, abs=0.005 + (1 - believed) / 6
            )
