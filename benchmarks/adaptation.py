"""A learned table in service on the simulator, when every slot's error rate doubles. Five seeds.

python benchmarks/adaptation.py
"""

import numpy as np

import sayagain
from sayagain.experiments.findings import over_seeds
from sayagain.learning.simulated import SimulatedEpisodes
from sayagain.learning.tables import learn_table
from sayagain.simulation.simulator import Simulator
from sayagain.task.load import task_from

BATCH = 100
WATCHED = 20_000
CASES = {
    "Confirming starts to pay": (0.06, False, ["ask", "confirm"], {"turn": -10}),
    "The best table hardly changes": (0.1, True, ["ask", "confirm", "ask_confirm"], {"turn": -3, "wrong": 0}),
}


def simulator(error_rate, confidence, actions, reward):
    slots = {
        name: {"values": [each.value for each in slot.values], "error_rate": error_rate}
        for name, slot in sayagain.load_task("young").slots.items()
    }
    asr = {"confidence": confidence, "lost": 0}
    return Simulator(task_from({"slots": slots, "actions": actions, "asr": asr, "reward": reward}), workers=1)


def watch(adaptive, world, seed):
    """Serve the unchanged policy. Returns after how many calls the detector spoke, or None."""
    rewards = world.play(world.player(adaptive.original.strategy), WATCHED, seed=seed).results["reward"]
    shifts = map(adaptive.adapter.detector.shifted, rewards.tolist())
    return next((calls for calls, shifted in enumerate(shifts, 1) if shifted), None)


def run(before, after, seed):
    frozen, retrained = (
        learn_table(each, "q-lambda", seed, episodes=100_000).strategy for each in (before, after)
    )
    adaptive = sayagain.AdaptivePolicy(sayagain.Policy(before.task, before.channels, frozen), seed=seed)
    false_alarm, noticed = watch(adaptive, before, 100 + seed), watch(adaptive, after, 200 + seed)
    print(f"  seed {seed}: false alarm after {false_alarm} calls, change noticed after {noticed}")
    adaptive.relearn()
    source, served = SimulatedEpisodes(after, adaptive.table, frozen, 300 + seed, live=True), []
    while adaptive.relearning:
        batch = source(adaptive.table.q, adaptive.adapter.exploration, BATCH, 0)
        adaptive.take(batch)
        served.append(batch.totals().mean())
    strategies = {"frozen": frozen, "adapted": adaptive.policy.strategy, "retrained": retrained}
    return {
        name: sayagain.evaluate(after.task, each, seed=400 + seed, workers=1).reward.mean
        for name, each in strategies.items()
    } | {"served, first 10,000": np.mean(served[: 10_000 // BATCH]), "served, all": np.mean(served)}


def main():
    for title, (error_rate, *settings) in CASES.items():
        print(title)
        before, after = simulator(error_rate, *settings), simulator(2 * error_rate, *settings)
        runs = [run(before, after, seed) for seed in range(5)]
        means = {name: over_seeds([each[name] for each in runs]) for name in runs[0]}
        for name, figure in means.items():
            print(f"  {name}: {figure:.1f}")
        if means["retrained"].mean > means["frozen"].mean + 1:
            frozen, adapted, retrained = (means[name].mean for name in ("frozen", "adapted", "retrained"))
            print(f"  gap recovered: {(adapted - frozen) / (retrained - frozen):.0%}")


if __name__ == "__main__":
    main()
