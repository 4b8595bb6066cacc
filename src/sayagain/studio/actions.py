"""What the page can ask for. The page holds the draft, and sends its text with each request."""

import base64
import json
import re
import secrets
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import Base64Bytes, Json, validate_call

from sayagain.errors import InputError
from sayagain.evaluation.changes import task_changes
from sayagain.evaluation.monitoring import monitor
from sayagain.files import check_writable
from sayagain.inputs.document import language_in
from sayagain.inputs.problems import Keys, under
from sayagain.inputs.tables import columns_in, read_table
from sayagain.policy.file import is_policy_file, read_policy
from sayagain.report import changes
from sayagain.report.output import policy_and_report
from sayagain.report.page import blocks_html, templates
from sayagain.runtime.policy import Policy, policy_for
from sayagain.slots.kinds import KINDS
from sayagain.studio import form, logs, sounds, spreadsheets
from sayagain.studio.calling import Input, TrialCall
from sayagain.studio.folder import ChangedElsewhere, TaskFolder
from sayagain.studio.outlook import Predictor, study_of
from sayagain.studio.slot_names import new_slot
from sayagain.studio.training import TrainingRun
from sayagain.task.editing import Edits, as_keys, edited, item_at
from sayagain.task.schema import Task

Reply = dict[str, Any]
Action = TypeVar("Action", bound=Callable[..., Reply])

ACTIONS: dict[str, Callable[..., Reply]] = {}
OUTPUT = "out"
_CALLS_KEPT = _PAGES_KEPT = 20


def action(method: Action) -> Action:
    """Let the page call a method by its name, with its arguments checked."""
    ACTIONS[method.__name__] = validate_call(method)
    return method


class Studio:
    def __init__(self, folder: TaskFolder) -> None:
        self.folder = folder
        self.training: TrainingRun | None = None
        self._calls: dict[str, TrialCall] = {}
        self._predictor_for = lru_cache(_PAGES_KEPT)(lambda page: Predictor())

    def page(self) -> str:
        return _render(
            "studio.html", file=self.folder.task_file.name, kinds=KINDS, suffixes=spreadsheets.SUFFIXES
        )

    def message(self, error: Exception) -> str:
        """Word an error with its files named as they are within the folder."""
        return re.sub(re.escape(str(self.folder.root)) + r"[/\\]", "", str(error))

    # The draft

    @action
    def open(self) -> Reply:
        revision = self.folder.revision()  # first, so that a change in between counts as a later one
        return self.check(self.folder.read()) | {"revision": revision}

    @action
    def revision(self) -> Reply:
        return {"revision": self.folder.revision(), "lists": self.folder.stamps()}

    @action
    def save(self, text: str, revision: str) -> Reply:
        try:
            return {"revision": self.folder.save(text, revision)}
        except ChangedElsewhere:
            return {"conflict": True}

    @action
    def check(self, text: str) -> Reply:
        """Return a draft with its form and its first fault, if it has one."""
        groups, fault, place = None, None, None
        try:
            draft = self.folder.draft(text)
            groups = form.groups(draft.data)
            _check_directory(self.folder.task(draft))
        except InputError as error:
            is_own = error.file == self.folder.task_file
            line = error.line if is_own else draft.line(error.keys) if error.keys else None
            fault = {"message": error.cause if is_own else self.message(error), "line": line}
            place = form.field_for(error, groups or ())
        return {
            "text": text,
            "fault": fault,
            "form": _render("form.html", groups=groups, place=place, fault=fault),
        }

    @action
    def set_field(self, text: str, field: str, typed: str) -> Reply:
        return self._edit(text, lambda data: form.field_edits(data, field, typed))

    @action
    def remove(self, text: str, button: str) -> Reply:
        return self._edit(text, lambda data: form.removal(data, button))

    @action
    def add_slot(self, text: str, name: str, kind: str) -> Reply:
        return self._edit(text, lambda data: new_slot(data, name, kind))

    @action
    def apply(self, text: str, edits: Json[list[tuple[Keys, Any]]]) -> Reply:
        return self._edit(text, lambda _: {keys: item for keys, item in edits if keys})

    @action
    def correct(self, text: str, value: str, respelling: str) -> Reply:
        return self._edit(text, lambda data: sounds.correction(data, value, respelling))

    # Spreadsheets

    @action
    def files(self) -> Reply:
        """List the tables, logs and policies in the folder."""
        policies = [name for name in self.folder.names([".json"]) if is_policy_file(self.folder.path(name))]
        return {
            "tables": [name for name in self.folder.names(spreadsheets.SUFFIXES) if name not in policies],
            "logs": self.folder.names([".jsonl", ".log", ".ndjson"]),
            "policies": policies,
        }

    @action
    def upload(self, text: str, name: str, content: Base64Bytes) -> Reply:
        language = language_in(self.folder.draft(text).data)
        return {"file": spreadsheets.take_in(self.folder, name, content, language)}

    @action
    def columns(self, text: str, file: str) -> Reply:
        path, data = self.folder.path(file), self.folder.draft(text).data
        sheets, slots = columns_in(path, language_in(data)), as_keys(item_at(data, ("slots",)))
        return {"html": _render("columns.html", file=file, sheets=sheets, slots=slots)}

    @action
    def import_column(self, text: str, slot: str, source: dict[str, str], alone: bool) -> Reply:
        changed, remark = spreadsheets.with_column(self.folder, self.folder.draft(text), slot, source, alone)
        return self.check(changed) | {"remark": remark}

    # Predictions

    @action
    def figures(self, text: str, page: str, number: int) -> Reply:
        predictor = self._predictor_for(page)
        found = predictor.run(number, lambda progress: predictor.next_outlook(self._task(text), progress))
        return {"html": blocks_html(found.blocks), "summary": found.summary}

    @action
    def suggestions(self, text: str, page: str, number: int) -> Reply:
        draft = self.folder.draft(text)
        task = self.folder.task(draft)
        found = self._predictor_for(page).run(number, lambda progress: task_changes(study_of(task), progress))
        shown = [
            {
                "advice": changes.advice(each),
                "gain": changes.gain_blocks(task, each),
                "lines": changes.line_blocks(each, draft),
                "edits": json.dumps([*changes.edits_for(each, draft).items()]),
            }
            for each in found
        ]
        return {"html": _render("changes.html", changes=shown, words=changes), "count": len(found)}

    @action
    def pronunciations(self, text: str, sought: str) -> Reply:
        found = sounds.sounds(self._task(text), sought)
        return {"html": _render("sounds.html", sounds=found, most=sounds.MOST_SHOWN)}

    @action
    def say(self, text: str, words: str) -> Reply:
        return {"wav": base64.b64encode(sounds.spoken(words, self._task(text).language)).decode()}

    # Being the caller

    @action
    def start_call(self, text: str) -> Reply:
        task = self._task(text)
        trained = self.training.policy if self.training and self.training.task == task else None
        trial = TrialCall(trained or policy_for(task), "trained" if trained else "ready-made")
        self._calls = dict([*self._calls.items(), (name := secrets.token_hex(8), trial)][-_CALLS_KEPT:])
        return self._call(name) | {"language": task.language, "scored": task.asr.confidence}

    @action
    def reply(self, call: str, kind: Input, transcripts: list[tuple[str, float | None]]) -> Reply:
        if call not in self._calls:
            raise InputError("this call is no longer kept; start another")
        self._calls[call].take(kind, transcripts)
        return self._call(call)

    # Training

    @action
    def train(self, text: str) -> Reply:
        if not (self.training and self.training.is_running):
            draft, output = self.folder.draft(text), self.folder.path(OUTPUT)
            check_writable(self.folder.path(str(path)) for path in policy_and_report(output))
            self.training = TrainingRun(self.folder.task(draft), draft, output)
        return self.training_status()

    @action
    def stop_training(self) -> Reply:
        if self.training:
            self.training.stop()
        return self.training_status()

    @action
    def training_status(self) -> Reply:
        if (run := self.training) is None:
            return {"running": False, "html": ""}
        if run.is_running:
            return {"running": True, "stage": run.stage, "done": run.done, "html": ""}
        return {
            "running": False,
            "html": blocks_html(run.result),
            "written": run.policy is not None,
            "text": run.draft.text,
        }

    # Logs

    @action
    def drift(self, text: str, log: str, policy: str) -> Reply:
        return {
            "html": blocks_html(logs.drift_blocks(monitor(self._policy(text, policy), self.folder.path(log))))
        }

    @action
    def failed_calls(self, text: str, log: str, policy: str) -> Reply:
        hidden = self._policy(text, policy).masked_slots(None) | self._task(text).sensitive_slots
        return {"html": blocks_html(logs.failed_call_blocks(self.folder.path(log), hidden))}

    def _edit(self, text: str, edits: Callable[[Any], Edits]) -> Reply:
        draft = self.folder.draft(text)
        return self.check(edited(draft, edits(draft.data)))

    def _task(self, text: str) -> Task:
        return self.folder.task(self.folder.draft(text))

    def _policy(self, text: str, name: str) -> Policy:
        """Read a policy file in the folder or, with no name, give the draft the ready-made policy."""
        return Policy(*read_policy(self.folder.path(name))) if name else policy_for(self._task(text))

    def _call(self, name: str) -> Reply:
        trial = self._calls[name]
        return {
            "call": name,
            "html": _render("call.html", trial=trial),
            "is_over": bool(trial.call.outcome),
            "prompt": trial.call.prompt.text,
        }


def _check_directory(task: Task) -> None:
    """Check that the file of people has its columns, which otherwise shows only once a call starts."""
    if task.identify and task.identify.file:
        with under("identify"):
            columns = [task.identify.id_column, *task.identify.match]
            read_table(Path(task.identify.file), columns, language=task.language)


def _render(template: str, **names: Any) -> str:
    return templates("sayagain.studio").get_template(template).render(**names)
