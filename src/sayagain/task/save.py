"""Writing a task as YAML to read and edit. It holds its values, so it loads from any folder."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from sayagain.errors import InputError
from sayagain.files import write_text
from sayagain.inputs import limits
from sayagain.task.schema import Task, other_columns


class _Dumper(yaml.CSafeDumper):
    def list_node(self, items: list[Any]) -> yaml.Node:
        short = len(items) <= 12 and not any(isinstance(item, dict) for item in items)
        short |= all(isinstance(item, float) for item in items)
        return self.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=short)


class _OneLine(dict[str, Any]):
    """A value or a record."""


_Dumper.add_representer(list, _Dumper.list_node)
_Dumper.add_representer(
    _OneLine, lambda dumper, keys: dumper.represent_mapping("tag:yaml.org,2002:map", keys, flow_style=True)
)


def task_yaml(task: Task) -> str:
    """Write what differs from the defaults as YAML. Slots with the same values share one list."""
    data = task.model_dump(mode="json", exclude_defaults=True)
    lists: list[list[Any]] = []
    for slot in data["slots"].values():
        if "values" in slot:
            values = [value["value"] if len(value) == 1 else _OneLine(value) for value in slot["values"]]
            lists.append(next((earlier for earlier in lists if earlier == values), values))
            slot["values"] = lists[-1]
        heard = slot.get("measured", {}).get("heard", {})
        heard.update({said: _OneLine(counts) for said, counts in heard.items()})
    if task.database:
        # A stored policy with no `show` may hold other columns all the same.
        shown = list(task.database.show) or other_columns(task.database.records, task.slots)
        data["database"] = {"show": shown} | data["database"]
        data["database"]["records"] = [_OneLine(record) for record in data["database"]["records"]]
    return yaml.dump(
        data, Dumper=_Dumper, sort_keys=False, default_flow_style=None, allow_unicode=True, width=110
    )


def as_comments(lines: Iterable[str]) -> str:
    """Write lines as YAML comments, which nothing in them can end."""
    return "".join(f"# {''.join(filter(str.isprintable, line))}".rstrip() + "\n" for line in lines)


def save_task(task: Task, path: str | Path, comment: str = "") -> None:
    """Write a task file, with a comment at its top."""
    text = as_comments(comment.splitlines()) + task_yaml(task)
    if len(text.encode()) > limits.TASK_BYTES:
        most = limits.TASK_BYTES // limits.MEGABYTE
        raise InputError(f"with its values and records, the task is larger than the limit of {most} MB", path)
    write_text(Path(path), text)
