"""How well `fit` predicts other speakers' confusions.

python benchmarks/fitting.py TABLES
"""

import argparse
import csv
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random

import numpy as np

import sayagain
from sayagain.models.recognizer import predict_channels
from sayagain.task.load import task_from
from sayagain.task.schema import Task

COLUMNS = ["said", "heard", "confidence", "speaker"]
A_WORD, FEWEST_VALUES = 6, 10

Row = dict[str, str]


def read(path: Path) -> list[Row]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write(path: Path, rows: Iterable[Row]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, COLUMNS, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return path


def task_for(rows: Sequence[Row]) -> Task:
    return task_from({"slots": {"item": {"values": sorted({row["said"] for row in rows})}}})


def in_top_three(task: Task, rows: Sequence[Row]) -> list[tuple[str, bool]]:
    """For each substitution: its speaker, and whether the wrong word was one of the three likeliest."""
    channel = next(iter(predict_channels(task).values()))
    number = {value.value: position for position, value in enumerate(task.slots["item"].values)}
    return [
        (row["speaker"], channel.sound[number[row["heard"]]] in channel.heard_as[number[row["said"]], :3])
        for row in rows
        if row["heard"] in number and row["heard"] != row["said"]
    ]


def top_three(folder: Path, scratch: Path) -> None:
    """Fit to six utterances a word from half of the speakers, test on the rest, and swap."""
    found: dict[str, list[tuple[str, bool]]] = defaultdict(list)
    for path in sorted(folder.glob("*.csv")):
        task = task_for(rows := read(path))
        if len(task.slots["item"].values) < FEWEST_VALUES:
            continue
        speakers = sorted({row["speaker"] for row in rows})
        for half in (speakers[::2], speakers[1::2]):
            by_word = defaultdict(list)
            for row in Random(0).sample(rows, len(rows)):
                if row["speaker"] in half:
                    by_word[row["said"]].append(row)
            log = write(scratch / "few.csv", (row for own in by_word.values() for row in own[:A_WORD]))
            others = [row for row in rows if row["speaker"] not in half]
            found["from sound alone"] += in_top_three(task, others)
            found["fitted"] += in_top_three(sayagain.fit(task, log).task, others)
    for name, results in found.items():
        _, speaker = np.unique([speaker for speaker, _ in results], return_inverse=True)
        hits, tries = np.bincount(speaker, [hit for _, hit in results]), np.bincount(speaker)
        picks = np.random.default_rng(0).integers(len(hits), size=(2000, len(hits)))
        low, high = np.quantile(hits[picks].sum(axis=1) / tries[picks].sum(axis=1), [0.025, 0.975])
        print(
            f"wrong word in the top three, {name}: {hits.sum() / tries.sum():.1%} ({low:.1%} to {high:.1%})"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="one recognizer's utterance tables")
    folder = parser.parse_args().folder
    with tempfile.TemporaryDirectory() as scratch:
        top_three(folder, Path(scratch))


if __name__ == "__main__":
    main()
