"""Slots of several parts in simulation: the tracker against outcomes, and against enumeration."""

from collections import Counter
from datetime import date
from itertools import product
from math import prod

import numpy as np
import pytest
from scipy.special import gammaln
from scipy.stats import binomtest, chisquare

from sayagain.acts import SPEECH
from sayagain.dialog.exchange import Reply
from sayagain.dialog.whole_values import search_whole_values
from sayagain.language.meaning import Move
from sayagain.models.recognizer import Way, predict_channels
from sayagain.models.tables import prior_of
from sayagain.policy.strategy import Rule, SlotRule, Strategy
from sayagain.runtime.policy import Policy
from sayagain.simulation.calls import call_at, new_calls
from sayagain.simulation.goal import draw_caller
from sayagain.simulation.outcome import SUCCESS, WRONG
from sayagain.simulation.simulator import Simulator
from sayagain.task.schema import Task

KINDS = {
    "fixed": {"type": "digits", "length": 7},
    "ranged": {"type": "digits", "length": (4, 9)},
    "luhn": {"type": "digits", "length": 10, "check": "luhn"},
    "code": {"type": "code", "pattern": "AA-99X"},
    "date": {"type": "date"},
    "date in a range": {"type": "date", "range": ("2030-12-10", "2031-02-10")},
    "time": {"type": "time", "range": ("08:30", "17:15"), "step": 15},
}


def by_belief(**thresholds):
    return Strategy(name="rule", rule=Rule(holds="likeliest", default=SlotRule(**thresholds)))


def results_of(slots, dialogs, accept_from, **keys):
    simulator = Simulator(Task.model_validate({"slots": slots, **keys}), workers=1)
    player = simulator.player(by_belief(reject_below=0.3, accept_from=accept_from, give_up_after=11))
    return np.concatenate([chunk.results for (chunk,) in simulator.run([player], dialogs, seed=1)])


def assert_calibrated(results):
    finished = results[np.isin(results["outcome"], (SUCCESS, WRONG))]
    wrong, believed = (finished["outcome"] == WRONG).sum(), (1 - finished["believed_success"]).sum()
    assert len(finished) > len(results) / 2
    assert 1 / 1.5 < wrong / believed < 1.5


@pytest.mark.parametrize("scored", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_the_tracker_knows_how_often_it_is_wrong(kind, scored):
    assert_calibrated(results_of({"value": KINDS[kind]}, 8000, 0.8, asr={"confidence": scored}))


def test_a_task_may_have_more_than_64_parts():
    slots = {f"number{index}": {"type": "digits", "length": 14} for index in range(5)}
    assert_calibrated(results_of(slots, 600, 0.8, asr={"error_rate": 0.05}, max_turns=60))


def start(slot, **asr):
    task = Task.model_validate({"slots": {"value": slot}, "asr": asr, "user": {"hangs_up": 0}})
    return Policy(task, predict_channels(task), by_belief()).start()


def marginals(call):
    for part, values in zip(call.engine.belief.parts, call.engine.names.values, strict=True):
        held = {values[part.values[at]]: part.weights[at] / part.total for at in range(part.count)}
        yield held


def passes_luhn(digits):
    doubled = [sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(reversed(digits))]
    return sum(doubled) % 10 == 0


def is_in_the_range(parts):
    try:
        return date(2030, 12, 10) <= date(*map(int, parts)) <= date(2031, 2, 10)
    except ValueError:
        return False


@pytest.mark.parametrize(
    ("slot", "is_valid", "hearings"),
    [
        ({"type": "digits", "length": 4, "check": "luhn"}, passes_luhn, ["1235", "1295", "9031"]),
        ({"type": "digits", "length": (2, 4)}, lambda parts: parts[2] or not parts[3], ["123", "19", "1234"]),
        (KINDS["date in a range"], is_in_the_range, ["2030-01-15", "2031-02-30", "2031-12-01"]),
    ],
)
def test_the_best_combination_is_that_of_enumeration(slot, is_valid, hearings):
    call = start(slot, repeat=0)
    for heard in hearings:
        call.hear_values({"value": [(heard, None)]})
        slot_belief = call.engine.belief.slots[0]
        slot_belief.offers = 0  # leave out what was read back, which the enumeration does not know
        parts = list(marginals(call))
        weights = {
            each: np.prod([part[value] for part, value in zip(parts, each, strict=True)])
            for each in product(*parts)
            if is_valid(each)
        }
        assert weights[call.engine.names.held(call.engine.belief, "value")] == pytest.approx(
            max(weights.values())
        )
        call = start(slot, repeat=0)


def is_unbroken(digits):
    """Whether the blanks of a ranged length all come at the end."""
    return "" not in digits[: len("".join(digits))]


RESTRICTED = {
    "luhn": ({"type": "digits", "length": 4, "check": "luhn"}, passes_luhn),
    "ranged": ({"type": "digits", "length": (2, 4)}, is_unbroken),
    "ranged luhn": (
        {"type": "digits", "length": (2, 4), "check": "luhn"},
        lambda digits: is_unbroken(digits) and passes_luhn("".join(digits)),
    ),
    "date": (KINDS["date in a range"], is_in_the_range),
}
HEARINGS = {
    "luhn": ["1235", "1295", "1230"],
    "ranged": ["123", "19", "1234"],
    "ranged luhn": ["125", "1295", "18"],
    "date": ["2030-01-15", "2031-02-30", "2031-01-15"],
}


def enumerated(call, is_valid):
    """Weigh every valid value by its parts' beliefs, and by the answers that it got."""
    model, belief, parts = call.engine.model, call.engine.belief, []
    for index, (candidates, values) in enumerate(zip(marginals(call), call.engine.names.values, strict=True)):
        level = belief.parts[index].others_level / belief.parts[index].total
        parts.append(
            {value: prior_of(model, index, n) * level for n, value in enumerate(values)} | candidates
        )
    weights = {
        each: prod(part[value] for part, value in zip(parts, each, strict=True))
        for each in product(*parts)
        if is_valid(each)
    }
    for offer in range(belief.slots[0].offers):
        offered = tuple(
            call.engine.names.value(index, part.offered[offer]) for index, part in enumerate(belief.parts)
        )
        weights[offered] *= belief.slots[0].offer_weight[offer]
    return weights


@pytest.mark.parametrize("kind", RESTRICTED)
def test_the_search_and_its_total_are_those_of_enumeration_after_refusals(kind):
    keys, is_valid = RESTRICTED[kind]
    call = start(keys, repeat=0, caller_spread=0)
    engine, slot = call.engine, call.engine.belief.slots[0]

    def take_turn(move, reply):
        engine.follow(move)
        engine.take(reply)
        weights, held = enumerated(call, is_valid), call.engine.names.held(engine.belief, "value")
        assert weights[held] == pytest.approx(max(weights.values()), abs=0, rel=1e-6)
        assert slot.probability == pytest.approx(weights[held] / sum(weights.values()), rel=1e-5)
        proposed = engine.belief.parts["held"]
        found = search_whole_values(engine.model, engine.belief, 0, proposed, engine.scratch.beam, False)
        assert found.total == pytest.approx(sum(weights.values()), rel=1e-5, abs=0)
        return held

    for heard in HEARINGS[kind]:
        mentions = tuple(call.policy.values.mentions("value", [(heard, None)]))
        held = take_turn(Move("ask", ("value",)), Reply(mentions=mentions))
        for _ in range(2):
            held = take_turn(Move("confirm", reads={"value": held}), Reply(False))
    assert (slot.offer_weight[: slot.offers] < 0.1).sum() >= 3


@pytest.mark.parametrize("kind", RESTRICTED)
def test_callers_want_every_length_as_often_and_every_valid_value_of_a_length(kind):
    keys, is_valid = RESTRICTED[kind]
    call = start(keys)
    model, names = call.engine.model, call.engine.names
    caller, drawn = call_at(new_calls(model, 1), 0).caller, Counter()
    for number in range(9000):
        draw_caller(model, caller, 0, number)
        drawn[tuple(names.value(part, caller.wishes[part].goal) for part in names.parts["value"])] += 1
    lengths = {each: sum(map(bool, each)) for each in product(*names.values) if is_valid(each)}
    counts = Counter(lengths.values())
    assert drawn.keys() <= lengths.keys()
    expected = [drawn.total() / len(counts) / counts[length] for length in lengths.values()]
    assert chisquare([drawn[each] for each in lengths], expected).pvalue > 1e-3
    assert len(counts) == (3 if "ranged" in kind else 1)
    for length in counts:
        count = sum(drawn[each] for each in lengths if lengths[each] == length)
        assert binomtest(count, drawn.total(), 1 / len(counts)).pvalue > 1e-3


def test_a_digit_that_stands_twice_has_the_closed_form_of_its_urn():
    """Sixes are mostly heard as eights, and the first two positions behave as a six does."""
    counts = {"6": {"8": 50, "": 25, "6": 25}}
    call = start(
        {"type": "digits", "length": 3, "measured": {"heard": counts}},
        caller_spread=0,
        repeat=0.4,
        inserted=0,
    )
    hearings = ["881", "8?1", "881", "?81"]
    call.engine.controller.thresholds["reject_below"] = np.inf
    for heard in hearings:
        call.hear_values({"value": [(heard, None)]})

    channel = call.policy.channels[Way("value", 0, SPEECH)]
    fresh = np.zeros((10, 11))
    for digit in range(10):
        shares = np.full(10, (1 - channel.share[digit].sum()) / 9)
        np.add.at(shares, channel.heard_as[digit], channel.share[digit])
        error, lost = channel.error[digit], channel.lost[digit]
        fresh[digit] = [*(error * (1 - lost) * shares), error * lost]
        fresh[digit, digit] = 1 - error
    urn = fresh * 0.6 / 0.4
    tallies = np.array(
        [np.bincount(["0123456789?".index(h[at]) for h in hearings], minlength=11) for at in range(3)]
    )
    weights = {}
    for digits in product(range(10), repeat=3):
        pooled = np.zeros((10, 11))
        np.add.at(pooled, list(digits), tallies)
        log = (gammaln(urn + pooled) - gammaln(urn)).sum() - gammaln(1.5 + pooled.sum(axis=1)).sum()
        weights["".join(map(str, digits))] = np.exp(log)
    value, probability = call.beliefs["value"][0]
    assert value == max(weights, key=weights.get)
    assert probability == pytest.approx(weights[value] / sum(weights.values()), rel=0.1)
