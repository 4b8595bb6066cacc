"""A grid of task settings, each a dotted key with the values to try."""

import copy
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from sayagain.errors import InputError
from sayagain.inputs.document import read_document
from sayagain.inputs.text import quoted, suggestion
from sayagain.task.load import task_from, task_path
from sayagain.task.schema import Task, slots_by_name


def parse_settings(texts: Sequence[str]) -> dict[str, list[Any]]:
    """Read settings written as KEY=VALUE,VALUE... Values are YAML, so one may be a list in [ ]."""
    settings: dict[str, list[Any]] = {}
    for text in texts:
        key, equals, values = (part.strip() for part in text.partition("="))
        if not (key and equals and values):
            raise InputError(f"write --set as KEY=VALUE,VALUE, not {quoted(text)}")
        if key in settings:
            raise InputError(f"--set names {quoted(key)} twice; put its values in one list")
        try:
            settings[key] = yaml.load(f"[{values}]", yaml.CBaseLoader)
        except yaml.YAMLError:
            raise InputError(f"cannot read the values in {quoted(text)}; check brackets and quotes") from None
    return settings


def as_text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(as_text, value))}]"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def varied(task: Task | str | Path, settings: Mapping[str, Any]) -> Task:
    """Return the task as if its file had these settings."""
    if isinstance(task, Task):
        data, path = task.model_dump(mode="json", exclude_defaults=True), None
    else:
        data = read_document(path := task_path(task)).data
    try:
        for key, value in settings.items():
            data = _with(data | {"slots": slots_by_name(data["slots"])}, key.split("."), value, ())
        return task_from(data, path.parent if path else Path())
    except InputError as error:
        shown = ", ".join(f"{key}={as_text(value)}" for key, value in settings.items())
        raise InputError(f"with {shown}: {error}", path) from None


def _with(data: Any, keys: list[str], value: Any, above: tuple[str, ...]) -> Any:
    """Return a copy with one key set. It must be a copy, since YAML's aliases let slots share a section."""
    if not keys:
        return copy.deepcopy(value)
    data = {} if data is None else data
    if not isinstance(data, dict):
        raise InputError(f"{'.'.join(above)} has no keys")
    if above == ("slots",) and keys[0] not in data:
        raise InputError(f"the task has no slot {quoted(keys[0])}; {suggestion(keys[0], data, 'slots')}")
    return data | {keys[0]: _with(data.get(keys[0]), keys[1:], value, (*above, keys[0]))}
