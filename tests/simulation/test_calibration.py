"""Among finished calls, the share that is wrong must be near what the beliefs predicted."""

import numpy as np
import pytest

from sayagain.evaluation.tuning import starting_rule
from sayagain.inputs.fields import CLARITIES
from sayagain.policy.strategy import FIXED_RULES, Strategy
from sayagain.runtime.policy import Policy
from sayagain.simulation.outcome import WRONG
from sayagain.simulation.simulator import Simulator
from sayagain.task.load import task_from


@pytest.mark.parametrize("asr", [{}, {"confidence": False}, {"repeat": 0.7, "error_rate": 0.3}], ids=str)
@pytest.mark.parametrize("learned", [True, False])
def test_predicted_wrong_values_are_observed(trained, asr, learned):
    task = trained.policy.task
    simulator = Simulator(task.model_copy(update={"asr": task.asr.model_copy(update=asr)}))
    strategy = trained.policy.strategy if learned else Strategy(name="", rule=starting_rule(task))
    results = simulator.play(simulator.player(strategy), 60_000, seed=11).results
    finished = results[~np.isnan(results["believed_success"])]
    after_repeats = finished[finished["turns"] >= np.quantile(finished["turns"], 0.75)]
    for calls in (finished, after_repeats):
        assert 1 / 1.5 < np.mean(calls["outcome"] == WRONG) / np.mean(1 - calls["believed_success"]) < 1.5


def test_errors_elsewhere_in_a_call_cast_doubt_on_a_value_that_is_read_back(trained):
    """Hard callers are misheard again and again, so a yes from one is worth less."""
    rule = Strategy(name="", rule=FIXED_RULES["read-back"].model_copy(update={"holds": "likeliest"}))
    policy = Policy(trained.policy.task, trained.policy.channels, rule)

    def doubt_after(*tries):
        call = policy.start(known={"day": "Monday", "class": "first"})
        for words in ("from Leeds", *tries, "to York", "yes"):
            call.hear(words, 0.8)
        assert call.values["origin"] == "Leeds"
        return 1 - call.beliefs["origin"][0][1]

    assert doubt_after("blah", "blah") > 1.5 * doubt_after()


def test_near_matches_are_as_often_right_as_their_shares_say():
    """With a perfect recognizer behind them, the first value is right with the mean clarity."""
    slot = {"values": [f"gate {number}" for number in range(40)], "clarity": [0.2, 0.2, 0.2, 0.1, 0.1, 0.2]}
    quiet = {"user": {"unlisted": 0, "silent": 0}, "asr": {"error_rate": 0, "inserted": 0}}
    simulator = Simulator(task_from({"slots": {"gate": slot}, **quiet}))

    def results(rule):
        return simulator.play(simulator.player(Strategy(name="", rule=rule)), 40_000, seed=3).results

    first_heard = results(FIXED_RULES["never-confirm"])
    assert np.mean(first_heard["outcome"] != WRONG) == pytest.approx(
        np.dot(slot["clarity"], (*CLARITIES, 1)), abs=0.01
    )
    assert np.mean(first_heard["believed_success"]) == pytest.approx(
        np.mean(first_heard["outcome"] != WRONG), abs=0.04
    )
