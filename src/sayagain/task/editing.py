"""Edits to what a task file holds, before it is checked. They leave the data that they are given as it is."""

from collections.abc import Mapping
from typing import Any

from sayagain.inputs.document import Document
from sayagain.inputs.problems import Keys
from sayagain.inputs.rewriting import rewritten

Edits = Mapping[Keys, Any]
"""The new item for each of some places. None removes the item."""


def edited(document: Document, edits: Edits) -> str:
    """Return a task file's text with some items changed, and all else as it was."""
    return rewritten(document, with_edits(document.data, edits))


def with_edits(data: Any, edits: Edits) -> Any:
    for keys, item in edits.items():
        data = _with_item(data, keys, item, ())
    return data


def item_at(data: Any, keys: Keys) -> Any:
    """Return the item that some keys lead to, or None."""
    for key in keys:
        if isinstance(key, int):
            data = data[key] if isinstance(data, list) and 0 <= key < len(data) else None
        else:
            data = as_keys(data).get(key)
    return data


def as_keys(data: Any) -> dict[str, Any]:
    """Write out the shorthands for keys: a list of slots' names, and a value that is only its text."""
    if isinstance(data, list):
        return {name: {} for name in data if isinstance(name, str)}
    return data if isinstance(data, dict) else {"value": data} if data else {}


def _with_item(data: Any, keys: Keys, item: Any, above: Keys) -> Any:
    key, place = keys[0], (*above, keys[0])
    if keys[1:]:
        item = _with_item(item_at(data, keys[:1]), keys[1:], item, place)
        is_a_slot = above == ("slots",)
        item = item if item or is_a_slot else None  # a section that is left empty says nothing
    if isinstance(key, int):
        is_only_text = isinstance(item, dict) and list(item) == ["value"]
        return [
            *data[:key],
            *([] if item is None else [item["value"] if is_only_text else item]),
            *data[key + 1 :],
        ]
    changed = as_keys(data) | {key: item}
    return {name: own for name, own in changed.items() if name != key or item is not None}
