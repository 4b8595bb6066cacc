"""The lists in a JSON file as rows."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from sayagain.errors import InputError
from sayagain.inputs import limits
from sayagain.inputs.grids import NOT_A_TASK, Grid, Row, cell_text
from sayagain.inputs.text import tidy


class _WithKeyTwice(dict[str, Any]):
    """An object that repeats a key. It is refused by its place, since a key may be somebody's data."""


@dataclass
class _JsonList(Grid):
    items: tuple[Any, ...] = ()

    def rows(self, numeric: Collection[int] = ()) -> Iterator[Row]:
        header = self.header or []
        if len(self.items) * len(header) > limits.CELLS:
            raise self.error(f"more cells than the limit of {limits.CELLS:,}")
        for number, item in enumerate(self.items, 1):
            if isinstance(item, list):
                cells = item
            else:
                cells = [item.get(name) for name in header] if isinstance(item, dict) else [item]
            if _WithKeyTwice in map(type, (item, *cells)):
                raise self.error("an object has the same key twice", number)
            if header and (len(cells) > len(header) or (isinstance(item, list) and item)):
                raise self.error("a list stands among values or objects", number)
            try:
                yield number, list(map(cell_text, cells))
            except RecursionError:
                raise self.error("nested too deeply", number) from None


def json_grids(path: Path, text: str) -> list[Grid]:
    try:
        data = json.loads(
            text, parse_int=str, parse_float=str, parse_constant=lambda _: None, object_pairs_hook=_object
        )
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg}", path, error.lineno) from None
    except RecursionError:
        raise InputError("nested too deeply", path) from None
    if isinstance(data, _WithKeyTwice):
        raise InputError("the outermost object has the same key twice", path)
    named = data if isinstance(data, dict) else {"": data}
    if isinstance(named.get("slots"), dict):
        raise InputError(f"this is a task file; {NOT_A_TASK}", path)
    lists = {name: items for name, items in named.items() if isinstance(items, list)}
    if not lists:
        raise InputError("expected a list of values or of objects, or an object that holds one", path)
    return [_JsonList(path, name, _header(name, items), tuple(items)) for name, items in lists.items()]


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = {tidy(key): item for key, item in pairs}
    return record if len(record) == len(pairs) else _WithKeyTwice(record)


def _header(name: str, items: list[Any]) -> list[str] | None:
    if items and all(isinstance(item, list) for item in items):
        return None
    keys = dict.fromkeys(chain.from_iterable(item for item in items if isinstance(item, dict)))
    return list(keys) or [name or "value"]
