"""Running `sayagain` as a user would, and measuring it. Linux only."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from tempfile import TemporaryFile
from typing import NamedTuple


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({self.cpu_seconds:.1f} s of CPU), {self.megabytes:.0f} MB"


def sayagain(*arguments: object, **environment: str) -> Run:
    command, started = [sys.executable, "-m", "sayagain", *map(str, arguments)], time.perf_counter()
    with TemporaryFile("w+") as output:
        child = subprocess.Popen(
            command, stdout=output, stderr=subprocess.DEVNULL, env=os.environ | environment
        )
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            raise SystemExit(f"{' '.join(command)} failed")
        output.seek(0)
        return Run(
            time.perf_counter() - started,
            usage.ru_utime + usage.ru_stime,
            usage.ru_maxrss / 1024,
            output.read(),
        )


def median_run(run: Callable[[], Run], repeats: int) -> Run:
    runs = [run() for _ in range(repeats)]
    return Run(*(statistics.median(each[field] for each in runs) for field in range(3)), runs[-1].output)
