"""How well a call with the ready-made policy understands one transcript, and ignores off-topic speech.

python benchmarks/hearing.py TABLES DSTC2_ARCHIVE STATIONS
"""

import argparse
import csv
import json
import tarfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from figures import share
from tasks import STATIONS_HELP, stations

import sayagain
from sayagain import Call, Policy


def restaurant_turns(path: Path) -> list[str]:
    """The distinct things that DSTC2's callers said."""
    turns = set()
    with tarfile.open(path, "r|gz") as archive:
        for member in archive:
            if member.name.endswith("label.json"):
                turns |= {turn["transcription"] for turn in json.load(archive.extractfile(member))["turns"]}
    return sorted(filter(None, turns))


def without(values: Sequence[str], sentences: Sequence[str]) -> list[str]:
    padded = [f" {value.lower()} " for value in values]
    return [text for text in sentences if not any(value in f" {text} " for value in padded)]


def recognizer_lists(tables: Path) -> Iterator[tuple[Policy, list[dict[str, str]]]]:
    """A one-slot task for each list, every setting at its default."""
    for path in sorted(tables.glob("*.csv")):
        with path.open(encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        task = {
            "slots": {"choice": {"values": sorted({row["said"] for row in rows})}},
            "actions": ["ask", "confirm", "read_back", "choose"],
        }
        yield sayagain.policy_for(task), rows


def after(policy: Policy, text: str) -> tuple[Call, str]:
    """A call that has heard one reply, and the kind of that reply."""
    call = policy.start()
    return call, call.hear(text).kind


def accepts(call: Call) -> bool:
    return bool(call.engine.belief.call.accepted) or call.outcome == "completed"


def report_off_topic(name: str, outcomes: Sequence[tuple[bool, str]]) -> None:
    print(f"Off-topic speech, {name}: {len(outcomes):,} replies")
    print(f"  accepted with no question {share([each for each, _ in outcomes])}")
    print(f"  no match: {share([kind == 'no_match' for _, kind in outcomes])}")


def off_topic(policy: Policy, sentences: Sequence[str]) -> list[tuple[bool, str]]:
    values = [value.value for slot in policy.task.slots.values() for value in slot.values]
    return [
        (accepts(call), kind) for call, kind in (after(policy, text) for text in without(values, sentences))
    ]


def report_recognizer(tables: Path, sentences: Sequence[str]) -> None:
    results, asked_again, stray = [], [], []
    for policy, rows in recognizer_lists(tables):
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
    print(f"{len(right):,} rows, likeliest value right: {share(right)}; nearest entry {share(nearest)}")
    print(f"  {unseen.sum()} in new voices: {share(right[unseen])}; nearest entry {share(nearest[unseen])}")
    print(f"  right, and more than a faint guess: {share(right & understood)}")
    print(f"  wrong, and accepted with no question: {share(~right & accepted)}")
    print(f"  a value said plainly is asked for again: {share(asked_again)}")
    report_off_topic("these lists", stray)


def report_stations(policy: Policy, sentences: Sequence[str]) -> None:
    names = [value.value for value in policy.task.slots["origin"].values]
    prompts = [after(policy, f"from {name}")[0].prompt for name in names]
    again = [prompt.act == "ask" and "origin" in prompt.asks for prompt in prompts]
    print(f"A station said plainly is asked for again: {share(again)}")
    report_off_topic("stations", off_topic(policy, sentences))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, help="utterance tables with transcripts; see docs/data.md")
    parser.add_argument("dstc2", type=Path, help="an archive of DSTC2's calls")
    parser.add_argument("stations", type=Path, help=STATIONS_HELP)
    arguments = parser.parse_args()
    sentences = restaurant_turns(arguments.dstc2)
    report_stations(sayagain.policy_for(stations(arguments.stations)), sentences)
    report_recognizer(arguments.tables, sentences)


if __name__ == "__main__":
    main()
