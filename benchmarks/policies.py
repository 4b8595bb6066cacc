"""The learned policy against the tuned rules in simulation, and how far its beliefs can be trusted.

python benchmarks/policies.py ../shared
"""

import argparse
from pathlib import Path

import numpy as np

import sayagain
from sayagain.evaluation.evaluate import compare
from sayagain.evaluation.scores import Z95
from sayagain.evaluation.tuning import tuned_rule
from sayagain.learning.neural import learn_scorer
from sayagain.learning.train import default_start
from sayagain.policy.strategy import TUNED_RULES, Strategy
from sayagain.report.figures import number
from sayagain.simulation.outcome import WRONG
from sayagain.simulation.simulator import Simulator
from sayagain.task.schema import Task

DIALOGS, FRESH_SEED = 200_000, 1_000


def calibration(simulator: Simulator, strategy: Strategy) -> str:
    """Wrong calls observed over wrong calls predicted: among all finished, and among the longest quarter."""
    chunks = simulator.run([simulator.player(strategy)], DIALOGS, FRESH_SEED)
    results = np.concatenate([chunk.results for (chunk,) in chunks])
    finished = results[~np.isnan(results["believed_success"])]
    long = finished[finished["turns"] >= np.quantile(finished["turns"], 0.75)]
    wrong = [
        ((calls["outcome"] == WRONG).sum(), (1 - calls["believed_success"]).sum())
        for calls in (finished, long)
    ]
    return ", ".join(
        f"{seen / predicted:.2f} ± {Z95 * seen**0.5 / predicted:.2f}" for seen, predicted in wrong
    )


def report(label: str, task: Task, seeds: int) -> None:
    simulator = Simulator(task)
    learned = [learn_scorer(simulator, default_start(task, "neural"), seed).strategy for seed in range(seeds)]
    rules = [tuned_rule(simulator, name, effort=effort) for effort in (1, 4) for name in TUNED_RULES]
    players = [simulator.player(strategy) for strategy in (learned[0], *rules, *learned[1:])]
    compared = compare(simulator.run(players, DIALOGS, FRESH_SEED), DIALOGS)
    ours, *others = compared.scores
    rewards = [scores.reward.mean for scores in (ours, *others[len(rules) :])]
    print(
        f"{label}: learned {number(ours.reward)}; {seeds} seeds from {min(rewards):.1f} to {max(rewards):.1f}"
    )
    for position, rule in enumerate(rules):
        theirs = others[position].reward
        print(
            f"  {rule.name}{', tuned on 4 times the callers' if position >= len(TUNED_RULES) else ''}: "
            f"{number(theirs)}; gain {number(compared.differences[position].reward)}; "
            f"loss ratio {(100 - ours.reward.mean) / (100 - theirs.mean):.2f}"
        )
    print(
        f"  wrong calls observed over predicted (all, longest quarter): {calibration(simulator, learned[0])}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    reference = parser.parse_args().shared / "reference"
    for name in ("form.yaml", "stations.yaml"):
        task = sayagain.load_task(reference / name)
        report(name, task, 5)
        unscored = task.model_copy(update={"asr": task.asr.model_copy(update={"confidence": False})})
        report(f"{name} without scores", unscored, 1)


if __name__ == "__main__":
    main()
