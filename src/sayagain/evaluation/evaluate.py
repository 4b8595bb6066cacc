"""Scoring policies on simulated callers."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sayagain.errors import InputError
from sayagain.evaluation.contenders import PolicySource, contender, player_for, read_source
from sayagain.evaluation.functions import BatchPolicy, run_beside
from sayagain.evaluation.scores import FigureSums, Scores, figures
from sayagain.progress import Progress, quiet
from sayagain.runtime.policy import Policy
from sayagain.simulation.conversation import Line, run_on_line
from sayagain.simulation.simulator import Chunk, Simulator
from sayagain.task.load import as_task
from sayagain.task.schema import Task

DIALOGS = 100_000
DIALOGS_ON_A_LINE = 1_000
MOST_DIALOGS = 10**10


@dataclass(frozen=True)
class Evaluation(Scores):
    policy: Policy | None
    """The policy that was scored, or None if it was a function."""
    dialogs: int
    elapsed: float
    """Seconds of simulation, without start-up, tuning or compiling."""
    rival: Scores | None = None
    difference: Scores | None = None
    """The policy's figures minus the rival's, on the same callers."""

    def as_json(self) -> dict[str, Any]:
        data = super().as_json() | {"dialogs": self.dialogs, "elapsed": self.elapsed}
        if self.rival and self.difference:
            data |= {"against": self.rival.as_json(), "difference": self.difference.as_json()}
        return data


@dataclass(frozen=True)
class Comparison:
    """The scores of several policies on the same callers."""

    scores: list[Scores]
    differences: list[Scores]
    """The first policy's figures minus each later one's."""


def evaluate(
    task: Task | str | Path,
    policy: PolicySource | BatchPolicy,
    *,
    against: PolicySource | BatchPolicy | None = None,
    line: Line | None = None,
    dialogs: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = quiet,
) -> Evaluation:
    """Simulate calls with a policy, and return its figures with 95% intervals.

    `task` is a task, its file or an example's name. `policy` is a policy or its file, a rule file, a built-
    in rule's name, or a function `(observations, masks) -> actions` over batches, in the layout of the
    Gymnasium environment. `against` is another, which meets the same callers.

    A `line` takes the place of the simulated recognizer. Calls then run in Python, so by default 1,000 do
    and not 100,000. The figures depend on `seed`, but not on the number of `workers`.

    Raises `InputError` if the task or a policy cannot be read, or if the two do not suit each other.
    """
    if dialogs is None:
        dialogs = DIALOGS if line is None else DIALOGS_ON_A_LINE
    if not 1 <= dialogs <= MOST_DIALOGS or not 0 <= seed < 2**63:
        raise InputError(f"dialogs must be from 1 to {MOST_DIALOGS:,}, and the seed from 0 to 2^63 − 1")
    task = as_task(task)
    given = [source for source in (policy, against) if source is not None]
    if line is not None and any(map(callable, given)):
        raise InputError(
            "a function cannot be scored over a line, which needs a policy that takes live calls"
        )
    sources = [source if callable(source) else read_source(source, task) for source in given]
    simulator = Simulator(task, workers=workers)
    simulator.warm_up(progress)
    contenders = [
        source if callable(source) else contender(simulator, source, progress) for source in sources
    ]
    policies = [each for each in contenders if isinstance(each, Policy)]
    if len(policies) < len(contenders):
        mixed = [each if callable(each) else player_for(simulator, each) for each in contenders]
        chunks = run_beside(simulator, mixed, dialogs, seed)
    elif line is None:
        chunks = simulator.run([player_for(simulator, each) for each in policies], dialogs, seed)
    else:
        chunks = run_on_line(simulator.world, policies, dialogs, seed, line)
    started = time.perf_counter()
    compared = compare(chunks, dialogs, progress)
    return Evaluation(
        **vars(compared.scores[0]),
        policy=None if callable(policy) else policies[0],
        dialogs=dialogs,
        elapsed=time.perf_counter() - started,
        rival=None if against is None else compared.scores[1],
        difference=None if against is None else compared.differences[0],
    )


def compare(chunks: Iterable[Sequence[Chunk]], dialogs: int, progress: Progress = quiet) -> Comparison:
    """Sum up calls as they come. Each item of `chunks` holds every policy's results with some callers."""
    sums: list[FigureSums] = []
    leads: list[FigureSums] = []
    for group in chunks:
        if not sums:
            sums, leads = [FigureSums() for _ in group], [FigureSums() for _ in group[1:]]
        rows = [figures(chunk.results) for chunk in group]
        for each, chunk, own in zip(sums, group, rows, strict=True):
            each.add(own, chunk.acts, chunk.worlds)
        for each, chunk, theirs in zip(leads, group[1:], rows[1:], strict=True):
            each.add(rows[0] - theirs, group[0].acts - chunk.acts, chunk.worlds)
        progress("Simulating calls", sums[0].count / dialogs)
    scores = [each.scores() for each in sums]
    longest = [scores[0].duration.p95 - each.duration.p95 for each in scores[1:]]
    return Comparison(scores, [each.differences(p95) for each, p95 in zip(leads, longest, strict=True)])
