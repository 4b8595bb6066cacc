"""The ready-made policy against `tuned-belief` in simulation, on tasks that played no part in making it.

python benchmarks/ready_made.py [--tasks 40]
"""

import argparse
import statistics

import sayagain
from sayagain.evaluation.scores import Z95, Estimate
from sayagain.learning.practice import practice_task
from sayagain.report.figures import number
from sayagain.task.load import TaskSource

FRESH_SEED, FIRST_UNSEEN_TASK = 1_000, 10_000


def gain(label: str, task: TaskSource, dialogs: int) -> Estimate:
    result = sayagain.evaluate(task, "ready-made", against="tuned-belief", dialogs=dialogs, seed=FRESH_SEED)
    assert result.rival is not None and result.difference is not None
    print(
        f"{label}: {number(result.reward)} against {number(result.rival.reward)}; "
        f"gain {number(result.difference.reward, 2, signed=True)}",
        flush=True,
    )
    return result.difference.reward


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=40, help="how many random tasks to draw")
    arguments = parser.parse_args()
    for example in ("trains", "pharmacy", "computers", "tickets"):
        gain(example, example, 200_000)
    seeds = range(FIRST_UNSEEN_TASK, FIRST_UNSEEN_TASK + arguments.tasks)
    gains = [gain(f"random task {seed}", practice_task(seed), 20_000) for seed in seeds]
    means = [each.mean for each in gains]
    print(
        f"random tasks: {sum(each.low > 0 for each in gains)} won, {sum(each.high < 0 for each in gains)} "
        f"lost, of {len(gains)}; mean gain {statistics.mean(means):.1f} ± "
        f"{Z95 * statistics.stdev(means) / len(means) ** 0.5:.1f}, median {statistics.median(means):.1f}, "
        f"worst {min(means):.1f}"
    )


if __name__ == "__main__":
    main()
