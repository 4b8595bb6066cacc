"""How fast the simulator runs, and how long training takes.

python benchmarks/speed.py STATIONS
"""

import argparse
import statistics
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from commands import median_run, sayagain
from tasks import STATIONS_HELP, form, stations, written

from sayagain.evaluation.evaluate import evaluate
from sayagain.runtime.policy import Policy

DIALOGS = 200_000


def turns_a_second(task: Path, policy: Policy, workers: int) -> float:
    result = evaluate(task, policy, dialogs=DIALOGS, workers=workers)
    return result.turns.mean * result.dialogs / result.elapsed


def report_task(task: Path, folder: Path, repeats: int) -> None:
    print(f"train {task.name}: {median_run(partial(sayagain, 'train', task, '-o', folder), repeats)}")
    for name, source in (("learned", folder / "policy.json"), ("tuned-belief", "tuned-belief")):
        policy = evaluate(task, source, dialogs=1).policy
        runs = [[turns_a_second(task, policy, workers) for workers in (1, 2)] for _ in range(repeats)]
        one, two = map(statistics.median, zip(*runs, strict=True))
        print(f"  {name}: {one / 1e6:.2f} M turns a second on one core, {two / 1e6:.2f} M on two")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stations", type=Path, help=STATIONS_HELP)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with TemporaryDirectory() as name:
        folder = Path(name)
        first = sayagain("train", "trains", "-o", folder, XDG_CACHE_HOME=str(folder / "cache"))
        print(f"train trains, compiling first: {first}")
        for task in (form(), stations(arguments.stations)):
            report_task(written(task, folder), folder, arguments.repeats)


if __name__ == "__main__":
    main()
