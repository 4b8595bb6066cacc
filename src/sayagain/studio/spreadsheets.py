"""Taking a slot's values from a spreadsheet."""

from pathlib import PurePath
from typing import Any

from sayagain.errors import InputError
from sayagain.inputs.document import Document, language_in
from sayagain.inputs.problems import Problem, validated
from sayagain.inputs.rewriting import flow_text
from sayagain.inputs.tables import columns_in
from sayagain.inputs.text import fold, listed, quoted, tidy
from sayagain.report.figures import series
from sayagain.slots.kinds import KINDS, kind_named
from sayagain.studio.folder import TaskFolder
from sayagain.task.editing import as_keys, edited, item_at
from sayagain.task.values import ValuesFile, read_values

_VALUES_SHOWN = 4
SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".json", ".db", ".sqlite", ".sqlite3")


def take_in(folder: TaskFolder, name: str, content: bytes, language: str) -> str:
    """Copy a table into the task's folder, and return its name there. One that cannot be read is not kept."""
    if PurePath(name).name != name or name.startswith(".") or PurePath(name).suffix.lower() not in SUFFIXES:
        raise InputError(f"{quoted(name)} is not read; give a plain name that ends in {listed(SUFFIXES)}")
    path, is_new = folder.add(name, content)
    try:
        columns_in(path, language)
    except InputError:
        if is_new:
            path.unlink()
        raise
    return path.name


def with_column(
    folder: TaskFolder, draft: Document, slot: str, source: dict[str, str], alone: bool
) -> tuple[str, str]:
    """Give a slot, new or old, a column's values, and return the new draft with a word on what was read.

    `alone` starts a task afresh. A fault in the table raises `InputError`.
    """
    keys: dict[str, Any] = {key: name for key, name in source.items() if name}
    try:
        file = validated(ValuesFile, keys)
    except Problem as problem:
        raise InputError(str(problem)) from None
    folder.path(file.file)
    slot = tidy(slot) or tidy(file.column or PurePath(file.file).stem).lower().replace(" ", "_")
    slots = {} if alone else as_keys(item_at(draft.data, ("slots",)))
    slot = next((name for name in slots if fold(name) == fold(slot)), slot)
    kind = item_at(slots, (slot, "type")) or "list"
    if isinstance(kind, str) and kind in KINDS and not kind_named(kind).takes_values:
        raise InputError(f"{quoted(slot)} is a slot of type {kind}, which takes no list; give another name")
    is_private = str(item_at(slots, (slot, "sensitive"))).lower() == "true"
    values = read_values(file, folder.root, slot, language=language_in(draft.data), private=is_private)
    remark = f"Imported {len(values):,} values for {slot}"
    remark += "" if is_private else f": {series([each.value for each in values], _VALUES_SHOWN)}"
    if not alone:
        return edited(draft, {("slots", slot, "values"): keys}), remark
    heading = {"name": PurePath(file.file).stem, "language": item_at(draft.data, ("language",))}
    lines = [f"{key}: {flow_text(text)}" for key, text in heading.items() if text]
    return "\n".join(
        [*lines, "slots:", f"  {flow_text(slot)}:", f"    values: {flow_text(keys)}", ""]
    ), remark
