"""How well and how fast a live call understands transcripts.

python benchmarks/hearing.py ../shared
"""

import argparse
import csv
import json
import tarfile
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

import sayagain
from sayagain.evaluation.scores import share_interval
from sayagain.inputs.listed import Value
from sayagain.models.recognizer import predict_channels
from sayagain.policy.strategy import Strategy
from sayagain.runtime.call import Call
from sayagain.runtime.policy import Policy
from sayagain.slots.list import ListSlot
from sayagain.task.schema import Task


def share(outcomes: Sequence[bool]) -> str:
    found = share_interval(sum(outcomes), len(outcomes))
    return f"{found.mean:.1%} ({found.low:.1%} to {found.high:.1%}, n = {len(outcomes)})"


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


def recognizer_lists(shared: Path, strategy: Strategy) -> Iterator[tuple[Policy, list[dict[str, str]]]]:
    """A one-slot task for each list, every setting at its default."""
    for path in sorted((shared / "data/recognizers/whisper_tiny").glob("*.csv")):
        with path.open(encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        slot = ListSlot(values=tuple(Value(value=value) for value in sorted({row["said"] for row in rows})))
        task = Task(slots={"choice": slot}, actions=("ask", "confirm", "read_back", "choose"))
        yield Policy(task, predict_channels(task), strategy), rows


def after(policy: Policy, text: str) -> tuple[Call, str]:
    """A call that has heard one reply, and the kind of that reply."""
    call = policy.start()
    return call, call.hear(text).kind


def accepts(call: Call) -> bool:
    return bool(call.engine.belief.call.accepted) or call.outcome == "completed"


def report_off_topic(name: str, outcomes: Sequence[tuple[bool, str]]) -> None:
    print(f"Off-topic speech, {name}: accepted with no question {share([each for each, _ in outcomes])}")
    print(f"  no match: {share([kind == 'no_match' for _, kind in outcomes])}")


def off_topic(policy: Policy, sentences: Sequence[str]) -> list[tuple[bool, str]]:
    values = [value.value for slot in policy.task.slots.values() for value in slot.values]
    return [
        (accepts(call), kind) for call, kind in (after(policy, text) for text in without(values, sentences))
    ]


def report_recognizer(shared: Path, strategy: Strategy, sentences: Sequence[str]) -> None:
    results, asked_again, stray = [], [], []
    for policy, rows in recognizer_lists(shared, strategy):
        for row in rows:
            call, kind = after(policy, row["text"])
            right = [value for value, _ in call.beliefs["choice"][:1]] == [row["said"]]
            results.append(
                (
                    right,
                    row["heard"] == row["said"],
                    kind == "understood",
                    accepts(call),
                    row["speaker"] != "john",
                )
            )
        values = [value.value for value in policy.task.slots["choice"].values]
        asked_again += [after(policy, value)[0].prompt.act == "ask" for value in values]
        stray += off_topic(policy, sentences)
    right, nearest, understood, accepted, unseen = np.array(results).T
    print(f"Whisper tiny, likeliest value right: {share(right)}; nearest entry {share(nearest)}")
    print(
        f"  voices not used for the weights: {share(right[unseen])}; nearest entry {share(nearest[unseen])}"
    )
    print(f"  right, and more than a faint guess: {share(right & understood)}")
    print(f"  wrong, and accepted with no question: {share(~right & accepted)}")
    print(f"  a value said plainly is asked for again: {share(asked_again)}")
    report_off_topic("these lists", stray)


def report_stations(policy: Policy, sentences: Sequence[str]) -> None:
    random = np.random.default_rng(0)
    stations = [value.value for value in policy.task.slots["origin"].values]
    seconds, sizes = [], []
    for _ in range(100):
        call = policy.start()
        while call.outcome is None:
            origin, destination = random.choice(stations, 2).tolist()
            cut = random.integers(len(origin))
            garbled = f"from {origin[:cut]}{origin[cut + 1 :]} to {destination} on Friday please"
            text = random.choice([origin, garbled, f"no, {destination}", "yes", random.choice(sentences)])
            started = time.thread_time()
            call.hear(text, random.random())
            seconds.append(time.thread_time() - started)
        sizes.append((len(call.record().turns), len(json.dumps(call.save()))))
    median, high = 1000 * np.percentile(seconds, [50, 99])
    print(f"Stations, CPU ms a turn: first {1000 * seconds[0]:.2f}, median {median:.2f}, p99 {high:.2f}")
    print(f"  largest state: {max(size for _, size in sizes):,} bytes; longest call: {max(sizes)[0]} turns")
    started = time.thread_time()
    for _ in range(20):
        policy.start(candidates={"origin": random.choice(stations, 4).tolist()})
    print(f"  CPU ms to start with four candidates: {1000 * (time.thread_time() - started) / 20:.2f}")
    prompts = [after(policy, f"from {name}")[0].prompt for name in stations]
    again = [prompt.act == "ask" and "origin" in prompt.asks for prompt in prompts]
    print(f"  a station said plainly is asked for again: {share(again)}")
    report_off_topic("stations", off_topic(policy, sentences))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--policy", type=Path, help="one trained on stations.yaml, to save training it")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = arguments.policy or Path(folder) / "policy.json"
        if arguments.policy is None:
            sayagain.train(arguments.shared / "reference/stations.yaml").policy.save(path)
        policy = sayagain.load_policy(path)
    sentences = restaurant_turns(arguments.shared, "dev")
    report_stations(policy, sentences)
    report_recognizer(arguments.shared, policy.strategy, sentences)


if __name__ == "__main__":
    main()
