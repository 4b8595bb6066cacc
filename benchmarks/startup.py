"""How soon a new process with no home folder handles its first reply, and how long later replies take.

python benchmarks/startup.py STATIONS SURNAMES

Linux only, since it reads the peak of memory from /proc.
"""

import argparse
import compileall
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import tasks

import sayagain
from sayagain.language.speaking import Speaker

FIRST_REPLY = """
import re, sys, sayagain
assert getattr(sayagain, sys.argv[1])(sys.argv[2]).start().hear(sys.argv[3]).mentions
print(re.search(r"VmHWM:(.*)kB", open("/proc/self/status").read())[1])
"""
DIGITS = "zero one two three four five six seven eight nine".split()
N_BEST = 5

Goal = dict[str, str]


def run_homeless(*arguments: object) -> tuple[float, float]:
    """Return a new Python process's seconds from start to exit, and the number that it printed."""
    nowhere = dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(Path(os.devnull, "home")))
    started = time.perf_counter()
    printed = subprocess.check_output([sys.executable, "-c", *map(str, arguments)], env=os.environ | nowhere)
    return time.perf_counter() - started, float(printed or 0)


def report_first_reply(name: str, function: str, source: object, reply: str, repeats: int) -> None:
    runs = [
        (run_homeless("import numpy, pydantic")[0], *run_homeless(FIRST_REPLY, function, source, reply))
        for _ in range(repeats)
    ]
    base, whole, kilobytes = map(statistics.median, zip(*runs, strict=True))
    print(
        f"{name:30} {whole:4.2f} s, {whole / base:4.1f} times the {base:.2f} s of NumPy and Pydantic; "
        f"peak {kilobytes / 1024:.0f} MB"
    )


def garbled_name(name: str, chance: random.Random, rate: float = 0.12) -> str:
    letters = (chance.choice(["", *"aeinorst "]) if chance.random() < rate else each for each in name.lower())
    return "".join(letters)


def garbled_number(number: str, chance: random.Random) -> str:
    words = (chance.choice(["", *DIGITS]) if chance.random() < 0.05 else DIGITS[int(each)] for each in number)
    return " ".join(words)


def noisy_reply(call: sayagain.Call, goal: Goal, chance: random.Random) -> str:
    """Answer truthfully, as a poor recognizer would write it."""
    move = call.move

    def wanted(slot: str) -> str:
        return goal[slot][move.piece.start : move.piece.stop] if move.piece else goal[slot]

    def said(slot: str) -> str:
        return (garbled_number if goal[slot].isdigit() else garbled_name)(wanted(slot), chance)

    wrong = [slot for slot, parts in move.reads.items() if wanted(slot) not in "".join(parts)]
    if wrong:
        return f"no {said(wrong[0])}"
    if move.act == "greet" and "origin" in goal:
        return f"I'd like to go from {said('origin')} to {said('destination')} on {said('day')}"
    asked = move.asks or (tuple(goal) if move.act == "greet" else ())
    return chance.choice(["", "um ", "it's "]) + " and ".join(map(said, asked)) if asked else "yes"


def report_replies(
    name: str, policy: sayagain.Policy, draw: Callable[[random.Random], Goal], calls: int
) -> None:
    chance, times, right = random.Random(0), [], 0
    for _ in range(calls):
        call, goal = policy.start(), draw(chance)
        while call.outcome is None:
            n_best = [(noisy_reply(call, goal, chance), 0.8 - 0.1 * rank) for rank in range(N_BEST)]
            started = time.process_time()
            call.hear(n_best)
            times.append(1000 * (time.process_time() - started))
        right += call.values == goal
    print(f"{name:30} {spread(times)}, {right} of {calls} calls right")


def report_open_kind(kind: str, calls: int) -> None:
    """Time the replies of callers who give a value three times, and say no whenever it is read back."""
    policy = sayagain.policy_for({"language": "en-gb", "slots": {"item": {"type": kind}}})
    slot, speaker = policy.task.slots["item"], Speaker(policy.task.lexicon)
    chance, times = random.Random(0), []
    for _ in range(calls):
        call, value = policy.start(), slot.example(chance)
        for words in (value, value, slot.spell_value(value, speaker)):
            if call.outcome is None and call.prompt.confirms:
                call.hear("no")
            if call.outcome is None:
                n_best = [(garbled_name(words, chance, 0.04), None) for _ in range(N_BEST)]
                started = time.process_time()
                call.hear(n_best)
                times.append(1000 * (time.process_time() - started))
    print(f"{kind:30} {spread(times)}")


def spread(times: list[float]) -> str:
    median, high, most = np.percentile(times, [50, 99, 100])
    figures = f"median {median:4.1f}, 99th percentile {high:4.1f}, most {most:5.1f} ms of CPU"
    return f"{figures}; {len(times):,} replies"


def listed_goal(policy: sayagain.Policy) -> Callable[[random.Random], Goal]:
    return lambda chance: {name: chance.choice(slot.values).value for name, slot in policy.task.slots.items()}


def card_goal(chance: random.Random) -> Goal:
    """Draw 16 digits that pass Luhn's check."""
    digits = [chance.randrange(10) for _ in range(15)]
    total = sum(sum(divmod(2 * digit, 10)) for digit in digits[::2]) + sum(digits[1::2])
    return {"card": "".join(map(str, [*digits, -total % 10]))}


def surname_task(census: Path) -> dict[str, object]:
    lines = census.read_text().splitlines()
    # The census rounds the shares of rare names to 0.
    values = [
        {"value": name.title(), "weight": float(share) or 2e-4} for name, share, *_ in map(str.split, lines)
    ]
    return {"slots": {"surname": {"values": values}}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stations", type=Path, help=tasks.STATIONS_HELP)
    parser.add_argument("surnames", type=Path, help="dist.all.last of the 1990 US census; see docs/data.md")
    parser.add_argument("--repeats", type=int, default=5, help="new processes for each median")
    parser.add_argument("--calls", type=int, default=200)
    arguments = parser.parse_args()
    near = "from Manchester Picadily"
    with TemporaryDirectory() as folder:
        stations = tasks.written(tasks.stations(arguments.stations), Path(folder))
        stored, surnames = Path(folder, "stations.json"), Path(folder, "surnames.json")
        sayagain.policy_for(stations).save(stored)
        sayagain.policy_for(surname_task(arguments.surnames)).save(surnames)
        compileall.compile_dir(Path(sayagain.__file__).parent, quiet=1)  # as pip does, and has for NumPy
        print("A whole process that handles one reply, a near match")
        for row in (
            ("load_policy, stations", "load_policy", stored, near),
            ("policy_for, trains", "policy_for", "trains", near),
            ("policy_for, clinic", "policy_for", "clinic", "this is Mariah Lopes"),
            ("policy_for, stations", "policy_for", stations, near),
            ("load_policy, 88,799 surnames", "load_policy", surnames, "Richerdsen"),
        ):
            report_first_reply(*row, arguments.repeats)
        print(f"hear, with {N_BEST} noisy transcripts a reply")
        for name, path in (("stations", stored), ("88,799 surnames", surnames)):
            policy = sayagain.load_policy(path)
            report_replies(name, policy, listed_goal(policy), arguments.calls)
    for name, check in (("16 digits", None), ("16 digits, check: luhn", "luhn")):
        task = {"slots": {"card": {"type": "digits", "length": 16, "check": check}}}
        report_replies(name, sayagain.policy_for(task), card_goal, arguments.calls)
    for kind in ("name", "email", "postcode", "address"):
        report_open_kind(kind, arguments.calls)


if __name__ == "__main__":
    main()
