"""A slot's values from a file."""

import re
from pathlib import Path
from typing import Any

from sayagain.inputs import limits
from sayagain.inputs.fields import FileName, Section
from sayagain.inputs.listed import Value
from sayagain.inputs.problems import Problem, validated
from sayagain.inputs.tables import read_list, read_table
from sayagain.slots.list import ListSlot

_BETWEEN_SYNONYMS = re.compile(r"[;|\n]")
_ALIGNED = re.compile(r"\S  +\S| \d+[.,]\d+ \d[\d.,]*$")


class ValuesFile(Section):
    """Values from a text file, CSV, TSV, xlsx, JSON or SQLite."""

    file: FileName
    """Relative to the task file."""
    column: str | None = None
    sheet: str | None = None
    table: str | None = None
    id_column: str | None = None
    synonyms_column: str | None = None
    """Its cells hold synonyms with `;`, `|` or else commas between them."""
    weight_column: str | None = None


def read_values(source: ValuesFile, folder: Path = Path(), slot_name: str = "value") -> tuple[Value, ...]:
    """Read a list of values from a file.

    Without a `column`, a table's values are under the slot's name, `value` or `name`.
    """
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
    aligned = [line for line, entry in zip(lines, entries, strict=True) if _ALIGNED.search(entry["value"])]
    if len(table.header) == 1 and len(aligned) >= max(2, 0.8 * len(entries)):
        raise table.error(
            "the lines hold several columns with only spaces between them; save the file as CSV with a "
            "header and name the `column` of values, or keep just the values, one a line",
            aligned[0],
        )

    weighted = [(line, entry) for line, entry in zip(lines, entries, strict=True) if "weight" in entry]
    weights = table.numbers([(line, entry["weight"]) for line, entry in weighted])
    for (_, entry), weight in zip(weighted, weights, strict=True):
        entry["weight"] = weight
    try:
        return validated(ListSlot, {"values": entries}).values
    except Problem as problem:
        _, row, *field = problem.keys
        raise table.error(str(Problem(problem.cause, *field[:1])), lines[int(row)]) from None


def _synonyms(cell: str) -> list[str]:
    pieces = _BETWEEN_SYNONYMS.split(cell)
    return [piece for piece in (pieces if len(pieces) > 1 else cell.split(",")) if piece.strip()]
