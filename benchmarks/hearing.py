"""How well and how fast transcripts are understood.

python benchmarks/hearing.py ../shared
"""

import argparse
import csv
import json
import tarfile
import time
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

from sayagain.dialog.exchange import FAINT, Move, Reply
from sayagain.language.listener import Context, Listener
from sayagain.task.load import load_task
from sayagain.task.schema import Slot, Task, Value

ACCEPTED = 0.97
"""The trust above which a policy may take a value without a question."""


def share(outcomes: Sequence[bool]) -> str:
    low, high = binomtest(sum(outcomes), len(outcomes)).proportion_ci(method="wilson")
    return f"{np.mean(outcomes):.1%} ({low:.1%} to {high:.1%}, n = {len(outcomes)})"


def asking(slot: str | None) -> Context:
    return Context(Move("ask", (slot,)) if slot else Move("greet"), {}, date.today())


def is_confident(reply: Reply) -> bool:
    return any(mention.trust > ACCEPTED and not mention.denied for mention in reply.mentions)


def recognizer_lists(shared: Path) -> Iterator[tuple[Listener, list[str], list[dict[str, str]]]]:
    for path in sorted((shared / "data/recognizers/whisper_tiny").glob("*.csv")):
        with path.open(encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        values = sorted({row["said"] for row in rows})
        slot = Slot(values=tuple(Value(value=value) for value in values))
        yield Listener(Task(slots={"choice": slot})), values, rows


def restaurant_turns(shared: Path, split: str) -> list[str]:
    """The distinct things that DSTC2's callers said."""
    turns = set()
    with tarfile.open(shared / f"data/dstc2/dstc2_{split}.tar.gz", "r|gz") as archive:
        for member in archive:
            if member.name.endswith("label.json"):
                turns |= {turn["transcription"] for turn in json.load(archive.extractfile(member))["turns"]}
    return sorted(filter(None, turns))


def without(values: Sequence[str], sentences: Sequence[str]) -> list[str]:
    padded = [f" {value.lower()} " for value in values]
    return [text for text in sentences if not any(value in f" {text} " for value in padded)]


def report_recognizer(shared: Path, sentences: Sequence[str]) -> None:
    right, understood, baseline, speakers, clear, stray = [], [], [], [], [], []
    for listener, values, rows in recognizer_lists(shared):
        context = asking("choice")
        for row in rows:
            mentions = listener.understand([(row["text"], None)], context).mentions if row["text"] else ()
            likeliest = max(
                (one for one in mentions if not one.denied), key=lambda one: one.trust, default=None
            )
            right.append(likeliest is not None and likeliest.hypotheses[0][0] == row["said"])
            understood.append(right[-1] and likeliest.trust >= FAINT)
            baseline.append(row["heard"] == row["said"])
            speakers.append(row["speaker"])
        clear += [is_confident(listener.understand([(value, None)], context)) for value in values]
        stray += [listener.understand([(text, None)], context) for text in without(values, sentences)]
    unseen = [place for place, speaker in enumerate(speakers) if speaker != "john"]
    print(f"Whisper tiny, likeliest value right: {share(right)}; nearest entry {share(baseline)}")
    print(f"  voices not used for the weights: {share([right[place] for place in unseen])}", end="; ")
    print(f"nearest entry {share([baseline[place] for place in unseen])}")
    print(f"  right, and more than a faint guess: {share(understood)}")
    print(f"  a value said plainly is trusted: {share(clear)}")
    report_off_topic("these 16 lists", stray)


def report_off_topic(name: str, replies: Sequence[Reply]) -> None:
    print(f"Off-topic speech, {name}: trusted {share(list(map(is_confident, replies)))}", end="; ")
    print(f"no match {share([reply.kind == 'no_match' for reply in replies])}")


def report_stations(shared: Path, sentences: Sequence[str]) -> None:
    task = load_task(shared / "reference/stations.yaml")
    started = time.process_time()
    listener = Listener(task)
    print(f"Building the listener for the stations: {time.process_time() - started:.2f} s")
    random = np.random.default_rng(0)
    stations = [value.value for value in task.slots["origin"].values]
    off_topic = without([value.value for slot in task.slots.values() for value in slot.values], sentences)
    texts = list(off_topic)
    for origin, destination in random.choice(stations, (500, 2)).tolist():
        cut = random.integers(len(origin))
        texts += [origin, f"from {origin[:cut]}{origin[cut + 1 :]} to {destination} on Friday please"]
    seconds, replies = [], []
    for text in texts:
        started = time.process_time()
        replies.append(listener.understand([(text, None)], asking("origin")))
        seconds.append(time.process_time() - started)
    median, high = 1000 * np.percentile(seconds, [50, 99])
    print(f"CPU ms a reply: first {1000 * seconds[0]:.2f}, median {median:.2f}, 99th percentile {high:.2f}")
    report_off_topic("stations, after a question", replies[: len(off_topic)])
    report_off_topic(
        "stations, after the greeting",
        [listener.understand([(text, None)], asking(None)) for text in off_topic],
    )
    clear = [is_confident(listener.understand([(name, None)], asking("origin"))) for name in stations]
    print(f"A station said plainly is trusted: {share(clear)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    shared = parser.parse_args().shared
    sentences = restaurant_turns(shared, "dev")
    report_recognizer(shared, sentences)
    report_stations(shared, sentences)


if __name__ == "__main__":
    main()
