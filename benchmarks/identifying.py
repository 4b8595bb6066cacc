"""Finding callers in a directory: real ones beside an exact lookup, and the cost of a large directory.

python benchmarks/identifying.py [EVI] [--sizes 10000 1000000]

The real calls meet the ready-made policy with no fit, and are by the speakers that the edit model was not
fitted to. Each large directory is made up, and gets a new process.
"""

import argparse
import csv
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path
from random import Random

import evi
import numpy as np
from evi import RecordedCaller, Recording
from figures import mean, share

import sayagain
from sayagain.slots.name_frequencies import first_names, last_names

MADE_UP = {
    "slots": {
        "name": {"type": "name"},
        "birth_date": {"type": "date", "range": ["1925-01-01", "2025-01-01"]},
        "zip": {"type": "postcode"},
    },
    "identify": {"match": ["name", "birth_date", "zip"]},
}
TIMED_CALLS = 100

Agent = Callable[[Recording, int], tuple[str | None, int]]
"""Takes a call and its seed, and gives the ID that it found and the turns that it took."""


def by_directory(policy: sayagain.Policy, people: list[dict[str, str]]) -> Agent:
    directory = policy.directory(people)

    def phone(record: Recording, seed: int) -> tuple[str | None, int]:
        call = policy.start(directory=directory, today=evi.TODAY)
        turns = RecordedCaller(record, seed).talk(call)
        return call.identity, turns

    return phone


def by_lookup(policy: sayagain.Policy, people: list[dict[str, str]]) -> Agent:
    """The rule that an engineer writes: ask in turn, until the best readings of two slots fit one person."""
    slots, holders = list(evi.SLOTS), {}
    alone = {slot: sayagain.policy_for(evi.task_of({slot: evi.SLOTS[slot]})) for slot in slots}
    for person in people:
        for slot in slots:
            holders.setdefault((slot, person[slot]), set()).add(person["id"])

    def phone(record: Recording, seed: int) -> tuple[str | None, int]:
        caller, fitting = RecordedCaller(record, seed), {slot: set() for slot in slots}
        for turn, slot in enumerate(3 * slots, 1):
            call = alone[slot].start(today=evi.TODAY)
            call.hear(caller.attempt(slot, spelled=turn > len(slots)))
            for value, _ in call.beliefs[slot][:1]:
                fitting[slot] |= holders.get((slot, value), set())
            found = {each for other in slots if other != slot for each in fitting[slot] & fitting[other]}
            if len(found) == 1:
                return found.pop(), turn
        return None, turn

    return phone


def report_real(folder: Path) -> None:
    calls = [call for call in evi.calls_in(folder) if evi.is_held_out(call["speaker"])]
    people = evi.people_in(folder)
    policy = sayagain.policy_for(evi.task_of(evi.SLOTS) | {"identify": {"match": list(evi.SLOTS)}})
    callers = {call["id"] for call in calls}
    print(f"{len(calls)} real calls, among {len(people):,} people")
    for name, agent in (("sayagain", by_directory), ("exact lookup", by_lookup)):
        whole = agent(policy, people)
        without = agent(policy, [person for person in people if person["id"] not in callers])
        rows = []
        for seed, record in enumerate(calls):
            others = [each for each in calls if each["id"] != record["id"]]
            lent = {"birth_date": others[seed % len(others)], "postcode": others[(seed + 7) % len(others)]}
            posing = {
                key: record[key] | {slot: other[key][slot] for slot, other in lent.items()}
                for key in ("truth", "attempts")
            }
            found, turns = whole(record, seed)
            is_right, is_let_in = found == record["id"], without(record, seed)[0] is not None
            rows.append(
                (
                    is_right,
                    bool(found) and not is_right,
                    is_let_in,
                    whole(posing, seed)[0] == record["id"],
                    turns,
                )
            )
        *shares, turns = np.array(rows, float).T
        titles = ("right", "wrong", "strangers let in", "impostors let in")
        figures = ", ".join(f"{title} {share(each)}" for title, each in zip(titles, shares, strict=True))
        print(f"  {name}: {figures}; {mean(turns)} turns", flush=True)


def write_people(path: Path, size: int) -> None:
    rng, lexicon = Random(0), sayagain.load_task("clinic").lexicon
    names = first_names(lexicon), last_names(lexicon)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["id", *MADE_UP["slots"]])
        for number in range(size):
            name = " ".join(each.draw(rng).title() for each in names)
            born = date(1925, 1, 1) + timedelta(rng.randrange(36_500))
            writer.writerow([f"P{number}", name, born, f"{rng.randrange(1000, 41_000):05}"])


def report_size(path: Path) -> None:
    policy, started = sayagain.policy_for(MADE_UP), time.perf_counter()
    directory = policy.directory(path)
    seconds, times, found = time.perf_counter() - started, [], 0
    with path.open(encoding="utf-8") as file:
        callers = [row for row, _ in zip(csv.DictReader(file), range(TIMED_CALLS), strict=False)]
    for person in callers:
        call = policy.start(directory=directory)
        born = date.fromisoformat(person["birth_date"])
        words = person | {"birth_date": f"{born:%B} {born.day} {born.year}"}
        while call.outcome is None:
            started = time.perf_counter()
            call.hear(words[call.prompt.asks[0]] if call.prompt.asks else "hello")
            times.append(1000 * (time.perf_counter() - started))
        found += call.identity == person["id"]
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    median, most = np.percentile(times, [50, 100])
    print(
        f"{len(directory):>9,} people: indexed in {seconds:.1f} s, peak {megabytes:,.0f} MB; a turn takes "
        f"{median:.0f} ms, at most {most:.0f}; {found} of {len(callers)} found"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("evi", type=Path, nargs="?", help=evi.FOLDER_HELP)
    parser.add_argument("--sizes", type=int, nargs="*", default=[], help="of made-up directories")
    parser.add_argument("--table", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.table:
        report_size(arguments.table)
        return
    if not (arguments.evi or arguments.sizes):
        parser.error("give EVI's folder, or --sizes")
    for size in arguments.sizes:
        with tempfile.TemporaryDirectory() as folder:
            write_people(table := Path(folder, "people.csv"), size)
            subprocess.run([sys.executable, __file__, "--table", table], check=True)
    if arguments.evi:
        report_real(arguments.evi)


if __name__ == "__main__":
    main()
