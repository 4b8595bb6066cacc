"""The batch loop and the Python loop run the same kernels, so they must give the same calls."""

import numpy as np
import pytest

from sayagain.evaluation.contenders import contender
from sayagain.evaluation.tuning import starting_rule
from sayagain.policy.strategy import Strategy
from sayagain.simulation.conversation import converse
from sayagain.simulation.simulator import Simulator
from sayagain.task.load import as_task

NUMBERS = {
    "slots": {
        "card": {"type": "digits", "length": (4, 6), "check": "luhn"},
        "day": {"type": "date", "range": ("2030-12-10", "2031-02-10")},
    },
    "asr": {"confidence": True, "error_rate": 0.2},
    "user": {"changes_mind": 0.02},
}
NEAR_MATCHES = {
    "slots": {"gate": {"values": [f"gate {number}" for number in range(40)], "clarity": [0.1] * 5 + [0.5]}},
    "actions": ["ask", "confirm", "choose", "spell"],
    "asr": {"error_rate": 0.3, "n_best_filled": 0.2, "spell": {"clarity": [0.0, 0.2, 0.2, 0.2, 0.2, 0.2]}},
    "user": {"unlisted": 0.1},
}


@pytest.mark.parametrize("name", ["read-back", "belief", "ready-made", "trained"])
@pytest.mark.parametrize(
    "task",
    [
        "trains",
        "pharmacy",
        "computers",
        pytest.param(NUMBERS, id="numbers"),
        pytest.param(NEAR_MATCHES, id="near"),
    ],
)
@pytest.mark.long
def test_a_live_call_does_what_was_simulated(task, name, trained):
    simulator = Simulator(as_task(task))
    learned = trained.set_aside or trained
    strategies = {
        "belief": Strategy(name=name, rule=starting_rule(simulator.task)),
        "trained": learned.policy.strategy,
    }
    policy = contender(simulator, strategies.get(name, name))
    assert (policy.strategy.network is not None) == (name in ("ready-made", "trained"))
    batch = simulator.play(simulator.player(policy.strategy), 150, seed=5)
    live = [converse(simulator.world, policy, 5, number) for number in range(150)]
    results = np.array([each.result for each in live], batch.results.dtype)
    assert len(set(batch.results["outcome"])) > 1
    assert (results["outcome"] == batch.results["outcome"]).all()
    assert (results["turns"] == batch.results["turns"]).all()
    assert (sum(each.acts for each in live) == batch.acts).all()
    np.testing.assert_allclose(results["reward"], batch.results["reward"], atol=1e-4)
