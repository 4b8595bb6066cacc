"""Running `sayagain` as a user would, and measuring it. Linux only."""

import os
import statistics
import subprocess
import sys
from collections.abc import Callable
from typing import NamedTuple


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({self.cpu_seconds:.1f} s of CPU), {self.megabytes:.0f} MB"


# A child's peak memory starts from its parent's, so a small process stands in between.
_MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stderr=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - started, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024, file=sys.stderr)
"""


def sayagain(*arguments: object, **environment: str) -> Run:
    command = [sys.executable, "-c", _MEASURE, sys.executable, "-m", "sayagain", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, check=True)
    return Run(*map(float, done.stderr.split()), done.stdout)


def median_run(run: Callable[[], Run], repeats: int) -> Run:
    runs = [run() for _ in range(repeats)]
    return Run(*(statistics.median(each[field] for each in runs) for field in range(3)), runs[-1].output)
