"""No strategy, however senseless, breaks `must_confirm`, `max_turns` or the list of allowed acts."""

import numpy as np
import pytest

from sayagain.acts import ACTS, TABLE
from sayagain.policy.features import FEATURES
from sayagain.policy.strategy import FIXED_RULES, Network, Rule, StateTable, Step, Strategy
from sayagain.runtime.policy import Policy
from sayagain.simulation.conversation import converse
from sayagain.simulation.simulator import Simulator
from sayagain.task.load import task_from

SLOTS = {
    "drug": {"values": ["Celexa", "Celebrex", "Zyrtec", "Zantac"], "must_confirm": True},
    "count": {"type": "digits", "length": 2},
    "flavor": {"values": ["mint", "lime"], "optional": True, "must_confirm": True},
}


def random_network(seed):
    luck, units = np.random.default_rng(seed), (len(FEATURES), ACTS)
    weights = [luck.normal(size=(count, len(FEATURES))) for count in units]
    network = Network.from_arrays(weights, [np.zeros(count) for count in units])
    return Strategy(name="", rule=Rule(holds="likeliest"), network=network)


def always(step):
    table = StateTable(
        state="levels", slots=tuple(SLOTS), steps=(step,), states=tuple(range(125)), taken=(0,) * 125
    )
    return Strategy(name="", table=table)


STRATEGIES = [
    *(Strategy(name=name, rule=rule) for name, rule in FIXED_RULES.items()),
    *map(random_network, range(4)),
    *map(always, [Step(act="finish"), Step(act="accept", slot="drug"), Step(act="ask", slot="flavor")]),
]


@pytest.mark.parametrize(
    "actions", [None, ["ask", "confirm"], ["ask", "read_back", "spell", "keypad", "ground"]], ids=str
)
def test_limits_hold(actions):
    task = task_from({"slots": SLOTS, "actions": actions, "max_turns": 7, "asr": {"error_rate": 0.3}})
    simulator, finished = Simulator(task), 0
    for strategy in STRATEGIES:
        chunk = simulator.play(simulator.player(strategy), 2000, seed=4)
        assert chunk.results["turns"].max() <= 7
        assert {TABLE[act].name for act in range(ACTS) if chunk.acts[act]} <= task.acts
        policy = Policy(task, simulator.channels, strategy)
        for conversation in (converse(simulator.world, policy, 4, number) for number in range(25)):
            call, exchanges = conversation.caller.call, conversation.exchanges
            assert not any("flavor" in each.move.asks for each in exchanges)
            if call.outcome == "completed":
                finished += 1
                agreed = [
                    each.move.reads
                    for each in exchanges
                    if each.heard.answer and each.move.act in ("confirm", "read_back")
                ]
                for name in {"drug", "flavor"} & set(call.values):
                    assert any(reads.get(name) == (call.values[name],) for reads in agreed)
    assert finished > 50
