"""The batch loop and the Python loop run the same kernels, so they must give the same calls."""

import numpy as np
import pytest

from sayagain.evaluation.contenders import contender
from sayagain.evaluation.tuning import starting_rule
from sayagain.policy.strategy import Strategy
from sayagain.simulation.conversation import converse
from sayagain.simulation.simulator import Simulator
from sayagain.task.load import load_task


@pytest.mark.parametrize("example", ["trains", "pharmacy"])
@pytest.mark.parametrize("rule", ["read-back", "belief"])
def test_a_live_call_does_what_was_simulated(example, rule):
    simulator = Simulator(load_task(example))
    source = Strategy(name=rule, rule=starting_rule(simulator.task)) if rule == "belief" else rule
    policy = contender(simulator, source)
    batch = simulator.play(simulator.player(policy.strategy), 150, seed=5)
    live = [converse(simulator.world, policy, 5, number) for number in range(150)]
    results = np.array([each.result for each in live], batch.results.dtype)
    assert len(set(batch.results["outcome"])) > 1
    assert (results["outcome"] == batch.results["outcome"]).all()
    assert (results["turns"] == batch.results["turns"]).all()
    assert (sum(each.acts for each in live) == batch.acts).all()
    np.testing.assert_allclose(results["reward"], batch.results["reward"], atol=1e-4)
