"""What the report adds to `train`: its seconds and its size.

python benchmarks/report.py ../shared
"""

import argparse
import time
from pathlib import Path

from sayagain.learning.train import train
from sayagain.task.load import task_from


def tasks(shared: Path) -> dict:
    names = (shared / "data/us_names/dist.all.last").read_text(encoding="utf-8").splitlines()
    surnames = [
        {"value": line.split()[0].title(), "weight": float(line.split()[1]) or 0.0002} for line in names
    ]
    stations = {"values": {"file": "stations-50.txt"}}
    return {
        **{name: name for name in ("trains", "computers", "pharmacy")},
        **{name: shared / "reference" / f"{name}.yaml" for name in ("form", "stations")},
        "20-slots": task_from(
            {"slots": {f"stop {number}": stations for number in range(1, 21)}, "asr": {"confidence": True}},
            shared / "reference",
        ),
        "surnames": task_from({"slots": {"surname": {"values": surnames}}}),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--only", nargs="+", metavar="TASK")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="write the reports here")
    arguments = parser.parse_args()

    print(f"{'task':10} {'seconds':>8} {'CPU':>6} {'kB':>6}")
    for name, task in tasks(arguments.shared).items():
        if arguments.only and name not in arguments.only:
            continue
        training = train(task, workers=arguments.workers)
        wall, cpu = time.perf_counter(), time.process_time()
        from sayagain.report.training import (
            training_page,
        )  # The first task pays for imports, as `train` does.

        html = training_page(training, arguments.workers).html().encode()
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        print(f"{name:10} {wall:8.1f} {cpu:6.1f} {len(html) / 1000:6.0f}", flush=True)
        if arguments.keep:
            arguments.keep.mkdir(parents=True, exist_ok=True)
            (arguments.keep / f"{name}.html").write_bytes(html)


if __name__ == "__main__":
    main()
