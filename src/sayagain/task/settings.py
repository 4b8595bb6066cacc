"""A task's settings by their dotted names, such as `asr.repeat` or `slots.origin.error_rate`."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from sayagain.task.fitted import Measurement
from sayagain.task.schema import Task


def setting(task: Task, name: str) -> Any:
    """Return a setting's value, or None if the task has no such setting."""
    found: Any = task
    for key in keys_of(name):
        found = dict(found).get(key) if isinstance(found, BaseModel | dict) else None
    return found


def with_settings(task: Task, settings: Mapping[str, Any]) -> Task:
    """Return a copy of the task with other settings, which are not checked."""
    for name, value in settings.items():
        task = _with(task, keys_of(name), value)
    return task


def measurements(task: Task) -> dict[str, Measurement]:
    """Return the measurements of those settings that still stand as a fit wrote them."""
    stored = task.fitted.settings if task.fitted else {}
    return {
        name: measurement
        for name, measurement in stored.items()
        if (now := setting(task, name)) is not None
        and measurement.value in (None, now)
        and not _was_only_assumed(name, stored)
    }


def _was_only_assumed(name: str, stored: Mapping[str, Measurement]) -> bool:
    """Tell whether an older `fit` listed this setting as measured when it had only assumed it.

    It wrote `asr.n_best: 1` for a table of utterances, which holds just one result for each. It also assumed
    an `asr.repeat_memory` other than 1. A measured memory is known by its count: it rests on third tries
    alone, so the count is below that of `asr.repeat`.
    """
    value, count = stored[name].value, stored[name].count
    if name == "asr.repeat_memory" and value != 1:
        return "asr.repeat" not in stored or count >= stored["asr.repeat"].count
    return name == "asr.n_best" and value == 1


def keys_of(name: str) -> list[str]:
    """Split a setting's name into the keys that lead to it."""
    if name.startswith("slots."):  # a slot's own name may hold dots
        return ["slots", *name.removeprefix("slots.").rsplit(".", 1)]
    return name.split(".")


def _with(section: Any, keys: Sequence[str], value: Any) -> Any:
    change = {keys[0]: _with(dict(section)[keys[0]], keys[1:], value) if keys[1:] else value}
    return section | change if isinstance(section, dict) else section.model_copy(update=change)
