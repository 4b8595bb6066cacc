"""Training and scoring over a grid of settings, learners and seeds.

Each run is saved as it ends, so a sweep resumes. A run carries its whole task, so workers read no files.
"""

import hashlib
import json
import math
import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from sayagain.errors import InputError
from sayagain.evaluation.contenders import RULES, contender, player_for, read_source
from sayagain.evaluation.evaluate import DIALOGS, compare
from sayagain.evaluation.scores import Scores
from sayagain.experiments.grid import as_text, varied
from sayagain.extras import missing_extra
from sayagain.files import write_text
from sayagain.inputs.export import write_csv
from sayagain.inputs.text import suggestion
from sayagain.learning.train import LEARNERS, default_learner, default_start
from sayagain.policy.file import PolicyParts, policy_json
from sayagain.policy.ready_made import READY_MADE
from sayagain.policy.strategy import Strategy
from sayagain.progress import Progress, quiet
from sayagain.runtime.policy import Policy
from sayagain.simulation.simulator import Simulator
from sayagain.task.examples import examples
from sayagain.task.load import as_task
from sayagain.task.schema import Task

FORMAT, VERSION = "sayagain-sweep", 1
MOST_RUNS = 10_000
FIGURES = ("reward", "success", "wrong", "transferred", "abandoned", "turns", "completion", "duration")
TABLE, PAGE, _MANIFEST, _RUNS = "results.csv", "report.html", "sweep.json", "runs"
_SCORES = TypeAdapter(Scores)


class _Job(NamedTuple):
    task: Task
    source: str | Strategy | PolicyParts
    """The name of a learner or a tuned rule, or what a file held."""
    seed: int
    dialogs: int


@dataclass(frozen=True)
class Run:
    settings: dict[str, str]
    learner: str
    seed: int
    scores: Scores


@dataclass(frozen=True)
class Sweep:
    name: str
    runs: list[Run]
    """In the grid's order, whichever ended first."""
    dialogs: int
    resumed: int
    """How many were already done."""


def sweep(
    task: Task | str | Path,
    output: str | Path,
    settings: Mapping[str, Sequence[Any]] | None = None,
    *,
    learners: Sequence[str] = (),
    seeds: Sequence[int] = (0,),
    dialogs: int = DIALOGS,
    executor: Executor | None = None,
    workers: int | None = None,
    progress: Progress = quiet,
) -> Sweep:
    """Train and score over a grid, write `output/results.csv`, and return every run's scores.

    `settings` maps dotted keys of the task file to the values to try. Each combination runs with each of
    `learners` and `seeds`, and is scored on `dialogs` calls. A learner may also be a rule or a policy file,
    which is only scored. Runs go to `executor`, or else to `workers` local threads, by default one a core.
    A sweep that was stopped goes on where it was.

    Raises `InputError` for a bad setting or learner, or if `output` holds another sweep's results.
    """
    base, folder, settings = as_task(task), Path(output), settings or {}
    learners = list(dict.fromkeys(learners)) or [default_learner(base)]
    grid = {
        key: list({as_text(value): value for value in values}.values()) for key, values in settings.items()
    }
    count = math.prod(map(len, [*grid.values(), learners, seeds]))
    if not 1 <= count <= MOST_RUNS or dialogs < 1 or not all(0 <= seed < 2**63 for seed in seeds):
        raise InputError(
            f"a sweep takes 1 to {MOST_RUNS:,} runs (this has {count:,}), at least one dialog, "
            "and seeds from 0 to 2^63 − 1"
        )
    labels, jobs, digest = [], [], hashlib.sha256(repr((version("sayagain"), list(seeds), dialogs)).encode())
    for values in product(*grid.values()):
        each = varied(task, dict(zip(grid, values, strict=True))) if grid else base
        shown = dict(zip(grid, map(as_text, values), strict=True))
        digest.update(f"{shown}{each.model_dump_json()}".encode())
        for learner in learners:
            source = _source(learner, each)
            digest.update(
                f"{learner}{policy_json(source) if isinstance(source, PolicyParts) else source}".encode()
            )
            labels += [(shown, learner, seed) for seed in seeds]
            jobs += [_Job(each, source, seed, dialogs) for seed in seeds]
    _claim(folder, digest.hexdigest())
    files = [folder / _RUNS / f"{number}.json" for number in range(count)]
    waiting = {file: job for file, job in zip(files, jobs, strict=True) if _saved(file) is None}
    _run_all(waiting, executor, workers, progress)
    runs = [
        Run(*label, _SCORES.validate_json(file.read_bytes()))
        for label, file in zip(labels, files, strict=True)
    ]
    _write_table(folder / TABLE, runs, dialogs)
    return Sweep(base.name, runs, dialogs, count - len(waiting))


@contextmanager
def cluster(address: str) -> Iterator[Executor]:
    """Connect to a Dask cluster whose workers have this release of sayagain. Dask trusts its peers."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(missing_extra("a cluster", "cluster")) from None
    try:
        client = Client(address, set_as_default=False, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        yield client.get_executor(pure=False)


def _source(learner: str, task: Task) -> str | Strategy | PolicyParts:
    if learner in LEARNERS:
        return learner
    if learner not in (*RULES, READY_MADE, *examples()) and not Path(learner).exists():
        hint = suggestion(learner, [*LEARNERS, *RULES, READY_MADE], "learners and rules")
        raise InputError(f"no learner, rule or file {learner!r}; {hint}")
    found = read_source(learner, task)
    return PolicyParts(found.task, found.channels, found.strategy) if isinstance(found, Policy) else found


def _claim(folder: Path, digest: str) -> None:
    manifest = json.dumps({"format": FORMAT, "version": VERSION, "sweep": digest}) + "\n"
    if not any((folder / name).exists() for name in (_MANIFEST, _RUNS, TABLE, PAGE)):
        write_text(folder / _MANIFEST, manifest)
    elif (
        not (folder / _MANIFEST).is_file()
        or (folder / _MANIFEST).read_bytes().split() != manifest.encode().split()
    ):
        raise InputError(
            "this folder holds other results (another task, settings, learners, seeds, dialogs or release); "
            "choose another, or empty it",
            folder,
        )


def _saved(file: Path) -> Scores | None:
    """Return a run's saved scores, or None if they are missing or damaged, so that it runs again."""
    try:
        return _SCORES.validate_json(file.read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def _run_all(
    jobs: dict[Path, _Job], executor: Executor | None, workers: int | None, progress: Progress
) -> None:
    stopping = threading.Event()

    def stop_if_told(stage: str, done: float) -> None:
        if stopping.is_set():
            raise CancelledError

    with ThreadPoolExecutor(workers or os.cpu_count()) as threads:
        futures = {
            executor.submit(_run, job) if executor else threads.submit(_run, job, stop_if_told): file
            for file, job in jobs.items()
        }
        try:
            progress("Sweeping", 0.0)
            for done, future in enumerate(as_completed(futures), 1):
                write_text(futures[future], _SCORES.dump_json(future.result()).decode())
                progress("Sweeping", done / len(futures))
        finally:
            stopping.set()
            for future in futures:
                future.cancel()


def _run(job: _Job, progress: Progress = quiet) -> Scores:
    """Compute the figures that `train` or `evaluate` gives with this seed."""
    simulator, source = Simulator(job.task, workers=1), job.source
    if isinstance(source, str) and source in LEARNERS:
        source = LEARNERS[source](simulator, default_start(job.task, source), job.seed, progress).strategy
    policy = contender(simulator, Policy(*source) if isinstance(source, PolicyParts) else source, progress)
    chunks = simulator.run([player_for(simulator, policy)], job.dialogs, job.seed)
    return compare(chunks, job.dialogs, progress).scores[0]


def _write_table(path: Path, runs: list[Run], dialogs: int) -> None:
    ends = ("mean", "low", "high")
    header = [name if end == "mean" else f"{name}_{end}" for name in FIGURES for end in ends]
    rows = (
        [
            *map(number_or_text, run.settings.values()), run.learner, run.seed, dialogs,
            *(getattr(getattr(run.scores, name), end) for name in FIGURES for end in ends),
        ]
        for run in runs
    )  # fmt: skip
    write_csv(path, [*runs[0].settings, "learner", "seed", "dialogs", *header], rows)


def number_or_text(text: str) -> float | str:
    """Read text as a number only if JSON would, so that `007` stays text."""
    try:
        number = json.loads(text)
    except ValueError:
        return text
    return number if type(number) in (int, float) and math.isfinite(number) else text
