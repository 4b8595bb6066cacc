"""A slot's values from a file."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from sayagain.task import limits
from sayagain.task.fields import Section
from sayagain.task.problems import Problem, validated
from sayagain.task.schema import Slot, Value
from sayagain.task.tables import Table, read_list, read_table
from sayagain.task.text import quoted

_BETWEEN_SYNONYMS = re.compile(r"[;|\n]")
_DIGIT_GROUPING = re.compile(r"[\s'’]")


class ValuesFile(Section):
    """Values from a text file, CSV, TSV, xlsx, JSON or SQLite."""

    file: str
    """Relative to the task file."""
    column: str | None = None
    sheet: str | None = None
    table: str | None = None
    id_column: str | None = None
    synonyms_column: str | None = None
    """Its cells hold synonyms with `;`, `|` or else commas between them."""
    weight_column: str | None = None


def read_values(source: ValuesFile, folder: Path = Path(), slot_name: str = "value") -> tuple[Value, ...]:
    """Without a `column`, a table's values are under the slot's name, `value` or `name`."""
    path, part = folder / source.file, source.sheet or source.table
    columns = {"id": source.id_column, "synonyms": source.synonyms_column, "weight": source.weight_column}
    extras = {field: column for field, column in columns.items() if column}
    if source.column is None:
        table, column = read_list(path, (slot_name, "value", "name"), part=part)
    else:
        column = source.column
    if source.column is not None or extras:
        table = read_table(path, [column, *extras.values()], part=part)

    lines: list[int] = []
    entries: list[dict[str, Any]] = []
    for line, (value, *cells) in table.select(column, *extras.values()):
        if not value:
            continue
        if len(entries) == limits.VALUES:
            raise table.error(f"more values than the limit of {limits.VALUES:,}", line)
        entry: dict[str, Any] = {field: cell for field, cell in zip(extras, cells, strict=True) if cell}
        if "synonyms" in entry:
            entry["synonyms"] = _synonyms(entry["synonyms"])
        lines.append(line)
        entries.append({"value": value, **entry})
    if not entries:
        raise table.error("the list is empty")

    weighted = [(line, entry) for line, entry in zip(lines, entries, strict=True) if "weight" in entry]
    weights = read_numbers(table, [(line, entry["weight"]) for line, entry in weighted])
    for (_, entry), weight in zip(weighted, weights, strict=True):
        entry["weight"] = weight
    try:
        return validated(Slot, {"values": entries}).values
    except Problem as problem:
        _, row, *field = problem.keys
        raise table.error(str(Problem(problem.cause, *field[:1])), lines[int(row)]) from None


def _synonyms(cell: str) -> list[str]:
    pieces = _BETWEEN_SYNONYMS.split(cell)
    return [piece for piece in (pieces if len(pieces) > 1 else cell.split(",")) if piece.strip()]


def read_numbers(table: Table, cells: Sequence[tuple[int, str]]) -> list[float]:
    """A column's numbers. Whether 1,234 is above a thousand is settled by the column as a whole."""
    with_point = [_number(text, ".", ",") for _, text in cells]
    with_comma = [_number(text, ",", ".") for _, text in cells]
    readings = [reading for reading in (with_point, with_comma) if None not in reading]
    rows = list(zip(cells, with_point, with_comma, strict=True))
    if not readings:
        unreadable = [cell for cell, point, comma in rows if point is None and comma is None]
        line, text = (unreadable or [cell for cell, point, _ in rows if point is None])[0]
        cause = "is not a number" if unreadable else "has a decimal comma, and other rows have a point"
        raise table.error(f"{quoted(text)} {cause}", line)
    if len(readings) == 2:
        for (line, text), point, comma in rows:
            # Semicolons between cells are the mark of places where 1.234 is above a thousand.
            if point != comma and ("," in text or table.grid.separator == ";"):
                cause = f"{quoted(text)} may be {point:g} or {comma:g}; drop the thousands mark or add a 0"
                raise table.error(cause, line)
    return list(_known(readings[0]))


def _known(numbers: Iterable[float | None]) -> Iterable[float]:
    return (number for number in numbers if number is not None)


def _number(text: str, decimal_mark: str, thousands_mark: str) -> float | None:
    text = _DIGIT_GROUPING.sub("", text)
    whole, mark, fraction = text.removesuffix("%").partition(decimal_mark)
    if thousands_mark in whole:
        if not re.fullmatch(rf"[+-]?[1-9]\d{{0,2}}(?:[{thousands_mark}]\d{{3}})+", whole):
            return None
        whole = whole.replace(thousands_mark, "")
    try:
        number = float(f"{whole}.{fraction}" if mark else whole)
    except ValueError:
        return None
    return number / 100 if text.endswith("%") else number
