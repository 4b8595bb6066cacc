"""Changes to a task as advice: what to do, what it gains, what that rests on, and the lines to paste."""

import textwrap
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any

import yaml

from sayagain.evaluation.changes import TaskChange, TaskEdit
from sayagain.inputs.document import Document, document_from
from sayagain.inputs.problems import Keys
from sayagain.report.figures import precise, scaled, series, share
from sayagain.report.page import Block, Code, Heading, Note, PageSection, Tiles
from sayagain.report.verdict import tone
from sayagain.task.editing import Edits, as_keys, edited, item_at, with_edits
from sayagain.task.schema import Task
from sayagain.task.settings import keys_of, measurements

_QUOTED = 40
NO_CHANGE = "No change that was tried clearly helps."
METHOD = (
    "Tried: spelling or the keypad for the slots that fail most, the recognizer's scores, and any of the "
    "usual actions that the task leaves out. Each was simulated alone with the ready-made policy, on the "
    "same callers with and without it, so gains do not add up. Train again after a change."
)


def changes_section(task: Task, changes: Sequence[TaskChange], task_file: Document | None) -> PageSection:
    blocks = [
        block for each in changes for block in (*gain_blocks(task, each), *line_blocks(each, task_file))
    ]
    return PageSection("Changes to make", [*(blocks or [NO_CHANGE]), Note(METHOD)])


def gain_blocks(task: Task, change: TaskChange) -> list[Block]:
    gain, fewer_wrong = change.gain, scaled(change.gain.wrong, -1)
    tiles = [
        ("Points a call", precise(gain.reward, signed=True), ""),
        ("Right in 1,000", precise(scaled(gain.success, 1000), signed=True), ""),
        ("Wrong in 1,000", precise(scaled(gain.wrong, 1000), signed=True), ""),
        ("Seconds a call", precise(gain.duration, signed=True), ""),
    ]
    tones = [tone(each) for each in (gain.reward, gain.success, fewer_wrong, scaled(gain.duration, -1))]
    assumption = _assumption(task, change)
    if gain.duration.low > 0 and not task.reward.second:
        assumption += " It also takes the added seconds to cost nothing (reward.second)."
    return [Heading(advice(change)), assumption, Tiles(tiles, tones)]


def advice(change: TaskEdit) -> str:
    return {
        "spell": f"Let callers spell {series(change.slots)}",
        "keypad": f"Let callers key in {series(change.slots)}",
        "scores": "Use the recognizer's confidence scores",
        "actions": "Allow the usual ways to ask and confirm",
    }[change.kind]


def edits_for(change: TaskEdit, task_file: Document) -> Edits:
    """Give a change's settings as a task file holds them, where every scalar is text."""
    edits: dict[Keys, Any] = {
        tuple(keys_of(name)): _as_written(each) for name, each in change.settings.items()
    }
    # A slot that takes its keys from a changed one, through an anchor, must stay as it was.
    after = document_from(task_file.path, edited(task_file, edits)).data
    places: list[Keys] = [("slots", name, change.kind) for name in as_keys(after["slots"])]
    reached = (keys for keys in places if item_at(after, keys) != item_at(task_file.data, keys))
    return dict.fromkeys(reached, "false") | edits


def _as_written(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else str(value).lower()


def _assumption(task: Task, change: TaskEdit) -> str:
    if change.kind == "actions":
        added = [act for act in change.settings["actions"] if act not in task.acts]
        return f"This adds {series(added, len(added))}, and assumes that your agent can carry them out."
    if change.kind == "scores":
        how_good = (
            "that they are spread as asr.scores says"
            if task.asr.scores
            else f"that a right result outscores a wrong one {share(task.asr.auc)} of the time (asr.auc)"
        )
        return (
            f"This assumes that your recognizer gives scores, that your agent passes them on, and {how_good}."
        )
    setting, errors = f"asr.{change.kind}.error_rate", getattr(task.asr, change.kind)
    means, unit = (
        ("spell when asked", "letters")
        if change.kind == "spell"
        else ("have a keypad, that your agent passes their keys on", "keys")
    )
    source = "as measured" if setting in measurements(task) else setting
    rate = f"{share(errors.error_rate)} of {unit} go wrong ({source})"
    return f"This assumes that callers {means}, and that {rate}."


def line_blocks(change: TaskEdit, task_file: Document | None) -> list[Block]:
    """Show what to paste into the task's own file, and where."""
    if task_file is None:
        keys = with_edits({}, {tuple(keys_of(name)): value for name, value in change.settings.items()})
        return [
            "Set these keys in the task, and keep all the others:",
            Code(yaml.safe_dump(keys, allow_unicode=True)),
        ]
    old, new = task_file.text.splitlines(), edited(task_file, edits_for(change, task_file)).splitlines()
    blocks: list[Block] = []
    # From the bottom up, so that the lines above keep their numbers.
    for kind, first, last, start, end in reversed(SequenceMatcher(None, old, new).get_opcodes()):
        if kind == "equal":
            continue
        # The line is quoted too, since another change may have moved it.
        line = first - (kind == "insert")
        place = f"line {line + 1}" if last <= line + 1 else f"lines {line + 1} to {last}"
        place += f" (“{textwrap.shorten(old[line], _QUOTED, placeholder='…')}”)"
        step = f"add this under {place}" if kind == "insert" else f"replace {place} with this"
        blocks += [f"In {task_file.path.name}, {step}:", Code("\n".join(new[start:end]))]
    return blocks
