"""Training on real databases, and on a large made-up one. Simulated.

python benchmarks/search.py [DATABASE ...] [--made-up 100000]
"""

import argparse
import csv
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np

import sayagain
from sayagain.language.lexicon import lexicon_for
from sayagain.slots.name_frequencies import last_names
from sayagain.task.load import task_from

SLOTS = {
    "CamRestaurants-dbase.db": ["area", "food", "pricerange"],
    "train_db.json": ["departure", "destination", "day", "leaveAt"],
    "Laptops11-dbase.db": """family utility pricerange driverange weightrange batteryrating platform
        processorclass sysmemory warranty isforbusinesscomputing""".split(),
}
COLUMNS = {"kind": 3, "size": 6, "colour": 12, "maker": 40, "town": 200, "model": 1_000}
"""How many values each made-up column has."""


def write_made_up(path: Path, count: int) -> None:
    """The values are surnames, with Zipf's frequencies. One cell in twenty is empty."""
    surnames, rng = last_names(lexicon_for("en-us")), Random(0)
    names = iter(dict.fromkeys(surnames.draw(rng) for _ in range(10 * sum(COLUMNS.values()))))
    luck, columns = np.random.default_rng(0), []
    for size in COLUMNS.values():
        weights = 1 / np.arange(1, size + 1)
        cells = luck.choice([next(names) for _ in range(size)], count, p=weights / weights.sum())
        columns.append(np.where(luck.random(count) < 0.05, "", cells))
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["id", *COLUMNS], *zip(range(count), *columns, strict=True)])


def report(database: Path, slots: list[str]) -> None:
    training = sayagain.train(task_from({"slots": slots, "database": {"file": str(database.resolve())}}))
    scores, gain = training.scores, training.baselines["tuned-belief"].difference.reward
    print(
        f"{database.name}: reward {scores.reward:.2f}, over tuned-belief {gain:.2f}; "
        f"success {scores.success.mean:.1%}, wrong {scores.wrong.mean:.1%}, {scores.turns.mean:.2f} turns",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("databases", nargs="*", type=Path, help=f"files named {', '.join(SLOTS)}")
    parser.add_argument("--made-up", type=int, default=100_000, help="how many records; 0 for none")
    arguments = parser.parse_args()
    if unknown := [each.name for each in arguments.databases if each.name not in SLOTS]:
        parser.error(f"the slots of {unknown[0]} are not known; add them to SLOTS")
    for database in arguments.databases:
        report(database, SLOTS[database.name])
    if arguments.made_up:
        with TemporaryDirectory() as folder:
            write_made_up(database := Path(folder, "made-up.csv"), arguments.made_up)
            report(database, list(COLUMNS))


if __name__ == "__main__":
    main()
