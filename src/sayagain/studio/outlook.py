"""How a draft would do with the ready-made policy, and what would make it do better."""

import gc
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from functools import cache
from typing import NamedTuple

from sayagain.evaluation.paths import count_paths
from sayagain.evaluation.scores import Scores
from sayagain.evaluation.study import Study
from sayagain.evaluation.trouble import slot_troubles
from sayagain.fitting.provenance import inputs
from sayagain.models.recognizer import predict_channels
from sayagain.policy.ready_made import ready_made_strategy
from sayagain.progress import Done, Progress
from sayagain.report.confusion_map import confusion_blocks
from sayagain.report.figures import number, percent
from sayagain.report.flow import flow_blocks
from sayagain.report.inputs import basis
from sayagain.report.page import Block, Details, Heading, Note, Tiles, Verdict
from sayagain.report.trouble import trouble_section
from sayagain.report.verdict import cautions
from sayagain.runtime.policy import Policy
from sayagain.task.schema import Task

_RUNS = 3
_TURNS_A_SLOT = 2.5
"""A guess that sets how many calls are simulated. Being fixed, it gives each edit the same callers."""


class Outlook(NamedTuple):
    scores: Scores
    summary: str
    blocks: list[Block]


class Predictor:
    """Simulates for one open page, a job at a time. A later job stops an earlier one at its next report."""

    def __init__(self) -> None:
        self._running, self._latest = threading.Lock(), 0
        self._last: Scores | None = None

    def run(self, number: int, work: Callable[[Progress], Done]) -> Done:
        """Return what `work` does, or raise `CancelledError` once a job has a higher `number`."""
        self._latest = max(self._latest, number)

        def stop_if_outdated(stage: str, done: float) -> None:
            if self._latest > number:
                raise CancelledError

        with self._running:
            stop_if_outdated("", 0.0)
            return work(stop_if_outdated)

    def next_outlook(self, task: Task, progress: Progress) -> Outlook:
        found = _outlook(task, self._last, progress)
        self._last = found.scores
        _collect_once()
        return found


@cache
def _collect_once() -> None:
    """Free what compiling left behind, which would otherwise stall some later edit for seconds."""
    gc.collect()


def study_of(task: Task) -> Study:
    policy = Policy(task, predict_channels(task), ready_made_strategy())
    return Study(policy, _TURNS_A_SLOT * len(task.slots), seed=0)


def _outlook(task: Task, before: Scores | None, progress: Progress) -> Outlook:
    """Simulate some calls, and show their figures beside those from `before` the last edit."""
    study = study_of(task)
    calls = _RUNS * study.calls
    (scores,) = study.compare([study.player()], calls, progress).scores
    (results,) = study.results([study.player()], study.calls, progress=progress)
    trouble = trouble_section(task, slot_troubles(study, results), study.calls)
    figures = _figures(scores)
    remarks = (
        [f"Was {text.partition(' ±')[0]}" for text in _figures(before).values()]
        if before
        else [""] * len(figures)
    )
    method = (
        f"From {calls:,} simulated calls with the ready-made policy; each ± is a 95% interval. "
        f"{basis(inputs(task))}"
    )
    blocks: list[Block] = [
        *(Verdict("Check the task's actions", text, "loss") for text in cautions(task)),
        Tiles([(*tile, remark) for tile, remark in zip(figures.items(), remarks, strict=True)]),
        Note(method),
        Details(trouble.title, trouble.blocks),
        Heading("Worst confusions"),
        *confusion_blocks(task, study.policy.channels, study.world, list(task.slots)),
        Heading("Flow chart"),
        *flow_blocks(count_paths(study)),
    ]
    summary = (
        f"{scores.success.mean:.1%} succeed, {scores.wrong.mean:.1%} wrong, {scores.turns.mean:.1f} turns"
    )
    return Outlook(scores, summary, blocks)


def _figures(scores: Scores) -> dict[str, str]:
    return {
        "Calls that succeed": percent(scores.success),
        "With a wrong value": percent(scores.wrong),
        "Turns a call": number(scores.turns),
        "Seconds a call": number(scores.duration),
    }
