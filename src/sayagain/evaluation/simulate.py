"""Simulated calls one by one, to read or to log."""

from collections.abc import Iterator
from pathlib import Path

from sayagain.evaluation.contenders import PolicySource, contender, read_source
from sayagain.progress import Progress, quiet
from sayagain.runtime.records import CallRecord
from sayagain.simulation.conversation import Line, converse, through_simulated_recognizer
from sayagain.simulation.simulator import Simulator
from sayagain.task.load import as_task
from sayagain.task.schema import Task


def simulate(
    task: Task | str | Path,
    policy: PolicySource,
    *,
    line: Line | None = None,
    dialogs: int = 5,
    seed: int = 0,
    progress: Progress = quiet,
) -> Iterator[CallRecord]:
    """Simulate calls with the callers that `evaluate` meets for this seed, and yield their records.

    Raises `InputError` for bad input at once, and not at the first call.
    """
    task = as_task(task)
    source = read_source(policy, task)
    simulator = Simulator(task)
    agent = contender(simulator, source, progress)

    def calls() -> Iterator[CallRecord]:
        for number in range(dialogs):
            if number % 100 == 0:
                progress("Simulating calls", number / dialogs)
            yield converse(
                simulator.world, agent, seed, number, line or through_simulated_recognizer
            ).record()

    return calls()
