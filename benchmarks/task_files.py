"""CPU time to read a long log, and to load and save a task with 88,799 surnames.

python benchmarks/task_files.py ../shared
"""

import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sayagain.inputs.tables import read_table
from sayagain.task.load import load_task, task_from
from sayagain.task.save import save_task
from sayagain.task.schema import Task

LOG_ROWS = 1_000_000


@contextmanager
def timed(job: str) -> Iterator[None]:
    start = time.process_time()
    yield
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{job:<44}{time.process_time() - start:6.2f} s   peak so far {peak:4.0f} MB")


def main() -> None:
    census = (Path(sys.argv[1]) / "data/us_names/dist.all.last").read_text().splitlines()
    names = [line.split()[:2] for line in census]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with (folder / "log.csv").open("w", encoding="utf-8") as log:
            log.write("said,heard,confidence,speaker\n")
            for row in range(LOG_ROWS):
                name = names[row % len(names)][0]
                log.write(f"{name},{name},0.{row},Zoë {row % 500}\n")
        with timed(f"Read {LOG_ROWS:,} CSV rows"):
            table = read_table(folder / "log.csv", ["said"], growing=True)
            assert sum(1 for _ in table.select("said", "heard", "confidence", "speaker")) == LOG_ROWS

        (folder / "names.csv").write_text("\n".join(map(",".join, [["name", "share"], *names])))
        with timed(f"Load {len(names):,} weighted values from CSV"):
            task = task_from(
                {"slots": {"name": {"values": {"file": "names.csv", "weight_column": "share"}}}}, folder
            )
        with timed("Save them as YAML"):
            save_task(task, folder / "task.yaml")
        with timed("Load that YAML"):
            load_task(folder / "task.yaml")
        embedded = task.model_dump(mode="json", exclude_defaults=True)
        with timed("Validate them as a policy file holds them"):
            Task.model_validate(embedded)


if __name__ == "__main__":
    main()
