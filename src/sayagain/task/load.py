"""From a task file to a `Task` that needs no other file."""

from collections.abc import Hashable
from pathlib import Path
from typing import Any

from sayagain.errors import InputError
from sayagain.inputs import limits
from sayagain.inputs.document import Document, language_in, read_document
from sayagain.inputs.listed import Value
from sayagain.inputs.problems import Problem, under, validated
from sayagain.inputs.text import quoted, suggestion, without_quoted
from sayagain.slots.kinds import slot_from
from sayagain.slots.list import ListSlot
from sayagain.slots.slot import Slot
from sayagain.task.checks import check_can_take_calls, check_language, check_value_count
from sayagain.task.examples import TASK_FILE, examples
from sayagain.task.pronunciations import with_pronunciations
from sayagain.task.schema import Task, slots_by_name
from sayagain.task.word_lists import read_word_lists

TaskSource = Task | dict[str, Any] | str | Path
"""A task, what its file would hold, its path or a bundled example's name."""


def task_path(task: str | Path) -> Path:
    """Return the file meant by a path, a folder that holds task.yaml, or a bundled example's name."""
    path = Path(task)
    if (path / TASK_FILE).is_file():
        return path / TASK_FILE
    if path.is_file() or path.suffix or len(path.parts) != 1:
        return path
    if path.name not in examples():
        cause = f"there is no such task file or example; {suggestion(path.name, examples(), 'examples')}"
        raise InputError(cause, path)
    return examples()[path.name] / TASK_FILE


def load_task(task: str | Path, *, needs_values: bool = False) -> Task:
    """Read a task, with the lists and the database that it names, and return it as a `Task`.

    `task` is a task file, a folder that holds task.yaml, or a bundled example's name. With `needs_values`, a
    list with no values and a language with no word lists are refused. Raises `InputError`, with the file and
    the line, for any fault.
    """
    return task_in(read_document(task_path(task)), needs_values=needs_values)


def task_in(document: Document, *, needs_values: bool = False) -> Task:
    """Return the task that a document describes, as `load_task` does for a file."""
    try:
        loaded = _resolve(document.data, document.path.parent)
        check_language(loaded.language)
        if needs_values:
            check_can_take_calls(loaded)
    except Problem as problem:
        raise document.error(str(problem), problem.keys) from None
    return loaded


def task_from(data: dict[str, Any], folder: str | Path = Path()) -> Task:
    """Return the `Task` for a dict that holds what a task file would.

    Paths in it are relative to `folder`. Raises `InputError` for any fault.
    """
    try:
        return _resolve(data, Path(folder))
    except Problem as problem:
        raise InputError(str(problem)) from None


def as_task(task: TaskSource) -> Task:
    """Return a task whose calls can be simulated, loading it if need be. Every list must have values."""
    if not isinstance(task, Task | dict):
        return load_task(task, needs_values=True)
    task = task_from(task) if isinstance(task, dict) else task
    try:
        check_language(task.language)
        check_can_take_calls(task)
    except Problem as problem:
        raise InputError(str(problem)) from None
    return task


def _resolve(data: Any, folder: Path) -> Task:
    if isinstance(data, str):  # It may be a table of people, so it is not quoted.
        raise Problem("this is text, and not a task with `slots`")
    if not isinstance(data, dict) or not data.get("slots"):
        return validated(Task, data)
    language = language_in(data)
    with under("word_lists"):
        data = data | {"word_lists": read_word_lists(data.get("word_lists"), folder, language)}
    with under("slots"):
        slots = _resolve_slots(slots_by_name(data["slots"]), folder, language)
    if isinstance(identify := data.get("identify"), dict) and isinstance(identify.get("file"), str):
        data = data | {"identify": identify | {"file": str((folder / identify["file"]).resolve())}}
    if data.get("database") is not None:
        from sayagain.task.database import resolve_database  # Most tasks need no reader of tables.

        is_fitted = bool(data.get("fitted"))
        data["database"], slots = resolve_database(data["database"], slots, folder, language, is_fitted)
    if corrections := data.pop("pronunciations", None):
        slots = with_pronunciations(slots, corrections, language)
    return validated(Task, data | {"slots": slots})


def _resolve_slots(written: dict[str, Any], folder: Path, language: str) -> dict[str, Slot]:
    slots: dict[str, Slot] = {}
    lists: dict[Hashable, tuple[Value, ...]] = {}  # Slots that share a list read it once.
    for name, keys in written.items():
        with under(name):
            values = keys.get("values") if isinstance(keys, dict) else None
            if isinstance(values, dict | list):
                # One value stands in for a list that may be long, and is checked only once.
                slot = slot_from(keys | {"values": ["any"] if values else []})
                if isinstance(values, list):
                    slots[name] = slot.model_copy(update={"values": _inline_values(values, slot, lists)})
                else:
                    slots[name] = _with_values_from_file(slot, name, values, folder, language, lists)
            else:
                slots[name] = slot_from(keys)
        check_value_count(sum(len(slot.values) for slot in slots.values()))
    return slots


def _inline_values(
    written: list[Any], slot: Slot, lists: dict[Hashable, tuple[Value, ...]]
) -> tuple[Value, ...]:
    if len(written) > limits.VALUES:
        raise Problem(f"more values than the limit of {limits.VALUES:,}", "values")
    try:
        if id(written) not in lists:
            lists[id(written)] = validated(ListSlot, {"values": written}).values
    except Problem as problem:
        cause = without_quoted(problem.cause) if slot.is_sensitive else problem.cause
        raise Problem(cause, *problem.keys) from None
    return lists[id(written)]


def _with_values_from_file(
    slot: Slot,
    name: str,
    written: dict[str, Any],
    folder: Path,
    language: str,
    lists: dict[Hashable, tuple[Value, ...]],
) -> Slot:
    from sayagain.task.values import ValuesFile, read_values  # Most tasks need no reader of tables.

    with under("values"):
        source = validated(ValuesFile, written)
        if not (folder / source.file).is_file():
            raise Problem(f"there is no file {quoted(source.file)} in {folder.resolve()}", "file")
        if source.tell_apart_by and not slot.is_closed_list:
            raise Problem("this is for a list from which the caller picks one value", "tell_apart_by")
    if (key := (source.model_dump_json(), source.column or name)) not in lists:
        private = slot.is_sensitive or not slot.needs_values  # Names to favor may be those of callers.
        lists[key] = read_values(source, folder, name, language=language, private=private)
    label = slot.tell_apart_by or (source.tell_apart_by and source.tell_apart_by.replace("_", " "))
    return slot.model_copy(update={"values": lists[key], "tell_apart_by": label})
