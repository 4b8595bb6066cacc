"""The learned policy against the tuned rules in simulation, and how far its beliefs can be trusted.

python benchmarks/policies.py [STATIONS]
"""

import argparse
from pathlib import Path

import numpy as np
from tasks import STATIONS_HELP, form, stations

from sayagain.evaluation.evaluate import compare
from sayagain.evaluation.scores import Z95
from sayagain.evaluation.tuning import tuned_rule
from sayagain.learning.neural import learn_scorer
from sayagain.learning.train import default_start
from sayagain.policy.strategy import TUNED_RULES, Strategy
from sayagain.report.figures import number
from sayagain.simulation.outcome import WRONG
from sayagain.simulation.simulator import Simulator
from sayagain.task.load import task_from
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


def report(label: str, task: Task) -> None:
    simulator = Simulator(task)
    learned = learn_scorer(simulator, default_start(task, "neural"), 0).strategy
    rules = [tuned_rule(simulator, name) for name in TUNED_RULES]
    players = [simulator.player(strategy) for strategy in (learned, *rules)]
    compared = compare(simulator.run(players, DIALOGS, FRESH_SEED), DIALOGS)
    ours, *others = compared.scores
    print(f"{label}: learned {number(ours.reward)}")
    for rule, theirs, gain in zip(rules, others, compared.differences, strict=True):
        print(f"  {rule.name}: {number(theirs.reward)}; gain {number(gain.reward)}")
    print(f"  wrong calls observed over predicted (all, longest quarter): {calibration(simulator, learned)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stations", type=Path, nargs="?", help=STATIONS_HELP)
    table = parser.parse_args().stations
    for task in map(task_from, [form(), stations(table)] if table else [form()]):
        report(task.name, task)
        unscored = task.model_copy(update={"asr": task.asr.model_copy(update={"confidence": False})})
        report(f"{task.name} without scores", unscored)


if __name__ == "__main__":
    main()
