"""A learned table in service on the simulator, when every slot's error rate doubles. Five seeds.

python benchmarks/adaptation.py
"""

import numpy as np

import sayagain
from sayagain.experiments.findings import OverSeeds
from sayagain.learning.adaptation import RELEARNING, WARM_UP
from sayagain.learning.simulated import SimulatedEpisodes
from sayagain.learning.tables import learn_table
from sayagain.simulation.simulator import Simulator
from sayagain.task.load import task_from

BATCH = 100
LISTS = sayagain.load_task("young").slots


def task_with(error_rate):
    """With errors this rare and cheap, a good policy takes most values unconfirmed."""
    slots = {name: {"values": [each.value for each in slot.values]} for name, slot in LISTS.items()}
    return task_from(
        {
            "slots": {name: slot | {"error_rate": error_rate} for name, slot in slots.items()},
            "actions": ["ask", "confirm", "ask_confirm"],
            "state": "levels",
            "asr": {"confidence": True, "lost": 0},
            "reward": {"wrong": 0, "turn": -3},
        }
    )


def watch(adaptive, world, seed):
    """Serve the unchanged policy until the detector speaks, or for 20,000 calls. Returns how many."""
    player = world.player(adaptive.original.strategy)
    for first in range(0, 10 * WARM_UP, BATCH):
        rewards = world.play(player, BATCH, seed=seed, first=first).results["reward"].copy()
        if any(map(adaptive.adapter.detector.shifted, rewards.tolist())):
            return first + BATCH
    return None


def run(before, after, seed):
    policy = sayagain.Policy(
        before.task, before.channels, learn_table(before, "q-lambda", seed, episodes=100_000).strategy
    )
    adaptive = sayagain.AdaptivePolicy(policy, seed=seed)
    false_alarm = watch(adaptive, before, 100 + seed)
    noticed = watch(adaptive, after, 200 + seed)
    adaptive.relearn()
    source, served = SimulatedEpisodes(after, adaptive.table, policy.strategy, 300 + seed, live=True), []
    while adaptive.relearning:
        batch = source(adaptive.table.q, adaptive.adapter.exploration, BATCH, 0)
        adaptive.take(batch)
        served.append(batch.totals().mean())
    retrained = learn_table(after, "q-lambda", seed, episodes=100_000).strategy
    frozen, adapted, fresh = (
        sayagain.evaluate(after.task, each, seed=400 + seed, workers=1).reward.mean
        for each in (policy.strategy, adaptive.policy.strategy, retrained)
    )
    print(f"seed {seed}: false alarm after {false_alarm} calls, change noticed after {noticed}")
    return {
        "frozen": frozen,
        "served, first 10,000": np.mean(served[: 10_000 // BATCH]),
        f"served, all {RELEARNING:,}": np.mean(served),
        "adapted": adapted,
        "retrained from scratch": fresh,
    }


def main():
    before, after = (Simulator(task_with(rate), workers=1) for rate in (0.1, 0.2))
    runs = [run(before, after, seed) for seed in range(5)]
    means = {name: OverSeeds.of([each[name] for each in runs]) for name in runs[0]}
    for name, figure in means.items():
        print(f"{name}: {figure:.2f}")
    frozen, adapted, fresh = (means[name].mean for name in ("frozen", "adapted", "retrained from scratch"))
    print(f"gap recovered: {(adapted - frozen) / (fresh - frozen):.0%}")


if __name__ == "__main__":
    main()
