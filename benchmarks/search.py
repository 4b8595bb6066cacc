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
PLAIN = ("ask", "confirm")
GROUNDING = (
    ({"loses_place": 0.1, "hangs_up": (0.0,)}, PLAIN),
    ({"loses_place": 0.0, "hangs_up": (0.0,)}, PLAIN),
    ({"loses_place": 0.1}, PLAIN),
    ({"loses_place": 0.1}, None),
)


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


def grounding(callers: dict, actions: tuple[str, ...] | None) -> str:
    """On the `tickets` example, with its own actions unless others are given."""
    task = sayagain.load_task("tickets")
    user, actions = task.user.model_copy(update=callers), actions or task.actions
    start, scores = Strategy(name="start", rule=starting_rule(task)), []
    for allowed in (actions, (*actions, "ground")):
        variant = task.model_copy(update={"user": user, "actions": allowed})
        scores.append(sayagain.evaluate(variant, learn_scorer(Simulator(variant), start, seed=0).strategy))
    return (
        f"{callers}, {' '.join(actions)}: reward {interval(scores[0].reward)}, and with "
        f"ground {interval(scores[1].reward)}, used {scores[1].acts['ground']:.2f} times a call"
    )


def main() -> None:
    cases = [*REAL, *SIZES, "ground"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("cases", nargs="*", metavar="CASE", default=cases, help=", ".join(cases))
    arguments = parser.parse_args()
    for case in arguments.cases:
        if case == "ground":
            for callers, actions in GROUNDING:
                print(grounding(callers, actions), flush=True)
            continue
        with ProcessPoolExecutor(1) as fresh:  # so that each has its own peak of memory
            print(fresh.submit(search, arguments.shared.resolve(), case).result(), flush=True)


if __name__ == "__main__":
    main()
