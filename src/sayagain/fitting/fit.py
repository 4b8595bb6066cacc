"""Fitting a task's models to logs."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from sayagain.errors import InputError
from sayagain.files import as_paths
from sayagain.fitting.estimation import estimate
from sayagain.fitting.held_out import HeldOut
from sayagain.fitting.logs import open_log, read_log
from sayagain.fitting.naming import Naming
from sayagain.fitting.observations import Observations
from sayagain.fitting.provenance import Input, inputs
from sayagain.inputs.text import count_of
from sayagain.policy.file import is_policy_file, policy_path, read_policy
from sayagain.progress import Progress, quiet
from sayagain.task.fitted import Fitted, FittedLog
from sayagain.task.load import TASK_FILE, as_task
from sayagain.task.save import save_task
from sayagain.task.schema import Task


@dataclass(frozen=True)
class Remark:
    """Records that were skipped, or read in some special way."""

    count: int
    what: str
    example: str

    def __str__(self) -> str:
        return f"{count_of(self.count, 'record')} {self.what}" + (
            f" ({self.example})" if self.example else ""
        )


@dataclass(frozen=True)
class Fit:
    task: Task
    used: list[FittedLog]
    """What this fit added to any earlier one."""
    skipped: list[Remark]
    scores: str
    """What scores were found to mean."""
    held_out: HeldOut | None

    @property
    def inputs(self) -> list[Input]:
        return inputs(self.task)

    def save(self, path: str | Path) -> None:
        save_task(self.task, Path(path), "Written by `sayagain fit`. See `fitted` for what was measured.")

    def as_json(self) -> dict[str, Any]:
        return {
            "used": [log.model_dump(mode="json", exclude={"blocks"}) for log in self.used],
            "skipped": [asdict(remark) for remark in self.skipped],
            "scores": self.scores,
            "inputs": [each._asdict() for each in self.inputs],
            "held_out": asdict(self.held_out) if self.held_out else None,
        }


def fit(
    task: Task | str | Path,
    logs: str | Path | Sequence[str | Path],
    *,
    seed: int = 0,
    progress: Progress = quiet,
) -> Fit:
    """Fit a task's recognizer and callers to logs. A task that was fitted before is updated.

    `task` is a task, its file, an example's name or a policy file. `logs` are the paths of utterance tables,
    call logs, transcript logs or DSTC2 archives. `seed` fixes the draws that give later intervals. The result
    holds the fitted task, what was used and skipped, and which inputs were measured; its `save` writes the
    task.

    Raises `InputError` if the task or a log cannot be read, or if no record can be used.
    """
    task, paths = _task_of(task), as_paths(logs)
    naming, seen = Naming(task), Observations()
    earlier = list(task.fitted.logs) if task.fitted else []
    used: list[FittedLog] = []
    for position, path in enumerate(paths):
        progress("Reading logs", position / len(paths))
        if entry := read_log(open_log(path, naming), seen, earlier + used):
            used.append(entry)
    skipped = [Remark(count, what, seen.examples[what]) for what, count in seen.remarks.most_common()]
    if earlier and skipped and not used:
        return Fit(task, [], skipped, "Nothing is new, so the fit is as it was.", None)
    if not len(seen):
        causes = "; ".join(map(str, skipped)) or "no record has a value or an answer that was spoken"
        raise InputError(f"nothing can be fitted: {causes}", paths[0] if len(paths) == 1 else None)
    progress("Fitting", 0.0)
    found = estimate(naming, seen, seed + len(earlier))
    kept = [log for log in used if log.utterances]
    record = Fitted(version="1", logs=(*earlier, *kept), settings=found.measurements)
    return Fit(found.task.model_copy(update={"fitted": record}), used, skipped, found.scores, found.held_out)


def _task_of(source: Task | str | Path) -> Task:
    if isinstance(source, str | Path) and is_policy_file(path := policy_path(source)):
        if not (Path(source) / TASK_FILE).is_file():
            return as_task(read_policy(path).task)
    return as_task(source)
