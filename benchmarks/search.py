"""Training on real databases and on large made-up ones, and what the `ground` act is worth.

python benchmarks/search.py ../shared [CASE ...]
"""

import argparse
import csv
import json
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import sayagain
from sayagain.evaluation.scores import Estimate
from sayagain.evaluation.tuning import starting_rule
from sayagain.learning.neural import learn_scorer
from sayagain.policy.strategy import Strategy
from sayagain.simulation.simulator import Simulator

LAPTOP_SLOTS = """family utility pricerange driverange weightrange batteryrating platform processorclass
    sysmemory warranty isforbusinesscomputing""".split()
REAL = {
    "restaurants": ("pydial/CamRestaurants-dbase.db", ["area", "food", "pricerange"]),
    "trains": ("multiwoz/train_db.json", ["departure", "destination", "day", "leaveAt"]),
    "laptops": ("pydial/Laptops11-dbase.db", LAPTOP_SLOTS),
}
SIZES = {"1k": 1_000, "10k": 10_000, "100k": 100_000}
COLUMNS = {"kind": 3, "size": 6, "colour": 12, "maker": 40, "town": 200, "model": 1_000}
"""How many values each made-up column has."""


def made_up(shared: Path, folder: Path, count: int) -> dict:
    """The values are surnames, with Zipf's frequencies. One cell in twenty is empty."""
    names = iter(
        line.split()[0] for line in (shared / "data/us_names/dist.all.last").read_text().splitlines()
    )
    luck, columns = np.random.default_rng(0), []
    for size in COLUMNS.values():
        weights = 1 / np.arange(1, size + 1)
        cells = luck.choice([next(names) for _ in range(size)], count, p=weights / weights.sum())
        columns.append(np.where(luck.random(count) < 0.05, "", cells))
    with (folder / "records.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["id", *COLUMNS], *zip(range(count), *columns, strict=True)])
    return {"slots": list(COLUMNS), "database": {"file": "records.csv"}}


def interval(estimate: Estimate) -> str:
    return f"{estimate.mean:.2f} ({estimate.low:.2f} to {estimate.high:.2f})"


def search(shared: Path, case: str) -> str:
    with TemporaryDirectory() as folder:
        if case in REAL:
            settings = {"slots": REAL[case][1], "database": {"file": str(shared / "data" / REAL[case][0])}}
        else:
            settings = made_up(shared, Path(folder), SIZES[case])
        (path := Path(folder) / "task.yaml").write_text(json.dumps(settings))
        started, computing = time.perf_counter(), time.process_time()
        training = sayagain.train(path)
    scores, rival = training.scores, training.baselines["tuned-belief"]
    return (
        f"{case}: reward {interval(scores.reward)}, over tuned-belief {interval(rival.difference.reward)}; "
        f"success {scores.success.mean:.1%}, wrong {scores.wrong.mean:.1%}, {scores.turns.mean:.2f} turns; "
        f"{time.perf_counter() - started:.0f} s ({time.process_time() - computing:.0f} s of CPU), "
        f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB"
    )


def grounding() -> str:
    """On the `tickets` example, with callers who lose their place on one turn in ten."""
    task = sayagain.load_task("tickets")
    without = task.model_copy(update={"user": task.user.model_copy(update={"loses_place": 0.1})})
    with_ground = without.model_copy(update={"actions": (*task.actions, "ground")})
    start = Strategy(name="start", rule=starting_rule(task))
    policy, rival = (learn_scorer(Simulator(each), start, seed=0).strategy for each in (with_ground, without))
    scores, other = (sayagain.evaluate(*each) for each in ((with_ground, policy), (without, rival)))
    return (
        f"ground: reward {interval(scores.reward)}, and without the act "
        f"{interval(other.reward)}; used {scores.acts['ground']:.2f} times a call"
    )


def main() -> None:
    cases = [*REAL, *SIZES, "ground"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("cases", nargs="*", metavar="CASE", default=cases, help=", ".join(cases))
    arguments = parser.parse_args()
    for case in arguments.cases:
        with ProcessPoolExecutor(1) as fresh:  # so that each has its own peak of memory
            job = (
                fresh.submit(grounding)
                if case == "ground"
                else fresh.submit(search, arguments.shared.resolve(), case)
            )
            print(job.result(), flush=True)


if __name__ == "__main__":
    main()
