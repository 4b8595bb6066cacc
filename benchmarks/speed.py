"""How fast the simulator runs, and how long training takes.

python benchmarks/speed.py ../shared
"""

import argparse
import json
import statistics
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from commands import median_run, sayagain

from sayagain.evaluation.evaluate import evaluate
from sayagain.runtime.policy import Policy

DIALOGS = 200_000


def turns_a_second(task: Path, policy: Policy, workers: int) -> float:
    result = evaluate(task, policy, dialogs=DIALOGS, workers=workers)
    return result.turns.mean * result.dialogs / result.elapsed


def uncompiled_turns_a_second(task: Path, policy: Path) -> float:
    options = "--policy", policy, "--workers", 1, "--dialogs", 300, "--json"
    result = json.loads(sayagain("evaluate", task, *options, NUMBA_DISABLE_JIT="1").output)
    return result["turns"]["mean"] * result["dialogs"] / result["elapsed"]


def report_task(task: Path, folder: Path, repeats: int) -> None:
    print(f"train {task.name}: {median_run(partial(sayagain, 'train', task, '-o', folder), repeats)}")
    for name, source in (("learned", folder / "policy.json"), ("tuned-belief", "tuned-belief")):
        policy = evaluate(task, source, dialogs=1).policy
        runs = [[turns_a_second(task, policy, workers) for workers in (1, 2)] for _ in range(repeats)]
        one, two = map(statistics.median, zip(*runs, strict=True))
        policy.save(folder / "timed.json")
        uncompiled = uncompiled_turns_a_second(task, folder / "timed.json")
        print(
            f"  {name}: {one / 1e6:.2f} M turns a second on one core, {two / 1e6:.2f} M on two "
            f"({two / one:.2f} times); uncompiled {uncompiled:,.0f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    with TemporaryDirectory() as name:
        folder = Path(name)
        print(f"--help: {median_run(partial(sayagain, '--help'), arguments.repeats).seconds:.2f} s")
        first = sayagain("train", "trains", "-o", folder, XDG_CACHE_HOME=str(folder / "cache"))
        print(f"train trains, compiling first: {first}")
        for task in ("form.yaml", "stations.yaml"):
            report_task(arguments.shared / "reference" / task, folder, arguments.repeats)


if __name__ == "__main__":
    main()
