"""Confusions in long lists: time, memory, what the search finds, and the distance beside its peers.

pip install -e ".[benchmarks]"
python benchmarks/long_lists.py ../shared
"""

import argparse
import os
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from commands import Run, sayagain
from panphon.distance import Distance
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from sayagain.phonetics.lexicon import sounds
from sayagain.phonetics.neighbors import compare, find_neighbors
from sayagain.phonetics.pronounce import pronounce, unstressed


def run_command(file: Path) -> Run:
    return sayagain("confusions", file, "--json")


def report_command(names: list[str], folder: Path) -> None:
    file = folder / "surnames.txt"
    for step in (100, 10, 1):
        file.write_text("\n".join(names[::step]))
        print(f"{len(names[::step]):6,} surnames: {run_command(file)}; again, {run_command(file)}")


def report_recall(names: list[str], sampled: int = 1000) -> None:
    _, entries = sounds([[pronounce(name, "en-us")] for name in names])
    neighbors = find_neighbors(entries)
    every, found = np.arange(len(neighbors.nearest)), []
    for sound in np.random.default_rng(1).choice(every, sampled, replace=False):
        distance = compare(entries, sound, every)[0]
        distance[sound] = np.inf
        fifth = np.partition(distance, 4)[4]  # any of several tied values will do
        found.append(np.mean(distance[neighbors.nearest[sound, :5]] <= fifth))
    margin = 1.96 * np.std(found) / np.sqrt(sampled)
    print(f"Five nearest found: {np.mean(found):.2%} ± {margin:.2%} for {sampled} of {len(every):,} sounds")


def pairs_a_second(work: Callable[[], object], pairs: int) -> float:
    def seconds() -> float:
        started = time.process_time()
        work()
        return time.process_time() - started

    work()
    return pairs / statistics.median(seconds() for _ in range(5))


def report_distances(names: list[str]) -> None:
    forms = sorted({unstressed(pronounce(name, "en-us")) for name in names[:1000]})
    _, entries = sounds([[form] for form in forms])
    every, texts, panphon = np.arange(len(forms)), ["".join(form) for form in forms], Distance()
    few = texts[::25]
    peers = {
        "sayagain, feature costs in context": (lambda: compare(entries, every[:, None], every), len(forms)),
        "panphon, feature costs": (
            lambda: [panphon.weighted_feature_edit_distance(said, heard) for said in few for heard in few],
            len(few),
        ),
        "rapidfuzz, unit costs": (
            lambda: process.cdist(texts, list(texts), scorer=Levenshtein.distance),
            len(texts),
        ),
        "rapidfuzz, a cost for each kind of edit": (
            lambda: process.cdist(
                texts, texts, scorer=Levenshtein.distance, scorer_kwargs={"weights": (3, 1, 2)}
            ),
            len(texts),
        ),
    }
    for name, (work, size) in peers.items():
        print(f"{name:40} {pairs_a_second(work, size * size):13,.0f} pairs a second")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    census = parser.parse_args().shared / "data" / "us_names" / "dist.all.last"
    names = [line.split()[0] for line in census.read_text().splitlines()]
    with TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = folder  # an empty cache
        report_command(names, Path(folder))
        report_recall(names)
    report_distances(names)


if __name__ == "__main__":
    main()
