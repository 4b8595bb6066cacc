"""A slot's values from a file."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from sayagain.inputs import limits
from sayagain.inputs.fields import FileName, Name, Section
from sayagain.inputs.listed import Value, with_detail
from sayagain.inputs.lost_cells import UNCOMPUTED
from sayagain.inputs.problems import Problem, validated
from sayagain.inputs.tables import DataTable, read_list, read_table
from sayagain.inputs.text import fold, listed, may_be_personal, nearest, quoted, tidy, without_quoted
from sayagain.inputs.units import line_of_units
from sayagain.slots.list import ListSlot

Entries = dict[int, dict[str, Any]]
"""The keys of each value, by its line."""

_BETWEEN_SYNONYMS = re.compile(r"[;|\n]")
_ALIGNED = re.compile(r"\S  +\S| \d+[.,]\d+ \d[\d.,]*$")
"""A line that looks like columns with only spaces between them."""
_MOSTLY = 0.8
"""The share of such lines at which a list is refused."""
_SILENT = re.compile(r"[.,-](?!\d)")
"""The punctuation that a caller cannot say, as in "St. Ives"."""
_NO_DECIMALS = re.compile(r"(?<=\d)\.0+$")


def _as_cells(written: Any) -> Any:
    cells = written if isinstance(written, list | tuple) else [written]
    return [str(cell).lower() if isinstance(cell, bool) else "" if cell is None else cell for cell in cells]


_Cells = Annotated[
    tuple[str, ...],
    Field(min_length=1, fail_fast=True),
    BeforeValidator(_as_cells, json_schema_input_type=str | list[str] | None),
]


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
    where: dict[Name, _Cells] = Field(default={}, max_length=limits.COLUMNS)
    """Only the rows in which each of these columns has the value, or one of the values."""
    tell_apart_by: Name | None = None
    """The column that the agent asks by where rows share a name."""


def read_values(
    source: ValuesFile,
    folder: str | Path = Path(),
    slot_name: str = "value",
    *,
    language: str = "en",
    private: bool = False,
) -> tuple[Value, ...]:
    """Read a list of values from a file.

    Without a `column`, a table's values are under the slot's name, `value` or `name`. No error about a
    `private` list repeats a cell.
    """
    path, part, column = Path(folder, source.file), source.sheet or source.table, source.column
    columns = {
        "id": source.id_column,
        "synonyms": source.synonyms_column,
        "weight": source.weight_column,
        "detail": source.tell_apart_by,
    }
    extras = {field: column for field, column in columns.items() if column}
    if column is None:
        usual = slot_name, "value", "name"
        table, column = read_list(path, usual, part=part, language=language, private=private)
    if source.column is not None or extras or source.where:
        required = [column, *extras.values(), *source.where]
        table = read_table(path, required, part=part, language=language, private=private)

    entries = _entries(table, {"value": column} | extras, source.where)
    _check_not_aligned(table, entries)
    if source.weight_column:
        weighted = [(line, entry["weight"]) for line, entry in entries.items() if "weight" in entry]
        for (line, _), weight in zip(weighted, table.numbers(source.weight_column, weighted), strict=True):
            entries[line]["weight"] = weight
    if source.tell_apart_by:
        _name_namesakes(table, entries, source.tell_apart_by)
    try:
        return validated(ListSlot, {"values": list(entries.values())}).values
    except Problem as problem:
        _, row, *field = problem.keys
        cause = str(Problem(problem.cause, *field[:1]))
        cause += "" if field or source.tell_apart_by else ", or a column to `tell_apart_by`"
        raise table.error(without_quoted(cause) if private else cause, list(entries)[int(row)]) from None


def _entries(table: DataTable, columns: Mapping[str, str], where: Mapping[str, tuple[str, ...]]) -> Entries:
    """Read the rows that have a value and meet the conditions. `columns` has the column for each key."""
    # A row with an uncomputed formula in one of these columns is let through, so that `select` refuses it.
    allowed = [{UNCOMPUTED, *map(_comparable, cells)} for cells in where.values()]
    found = [set[str]() for _ in where]

    def is_wanted(cells: list[str]) -> bool:
        tested = list(map(_comparable, cells[len(columns) :]))
        for cell, own in zip(tested, found, strict=True):
            own.add(cell)
        return bool(cells[0]) and all(cell in own for cell, own in zip(tested, allowed, strict=True))

    entries: Entries = {}
    numeric, lenient = ([columns[key]] if key in columns else [] for key in ("weight", "synonyms"))
    for line, cells in table.select(
        *columns.values(), *where, numeric=numeric, lenient=lenient, wanted=is_wanted
    ):
        if len(entries) == limits.VALUES:
            raise table.error(f"more values than the limit of {limits.VALUES:,}", line)
        entries[line] = {key: cell for key, cell in zip(columns, cells, strict=False) if cell}
        if "synonyms" in entries[line]:
            entries[line]["synonyms"] = _synonyms(entries[line]["synonyms"])
    if units := line_of_units(table, entries):
        del entries[units]
    for (column, asked), cells_found in zip(where.items(), found, strict=True):
        _check_all_found(table, column, asked, cells_found)
    if not entries:
        cause = f"no row has what `where` asks for in {listed(where)}" if where else "the list is empty"
        raise table.error(cause)
    return entries


def _check_all_found(table: DataTable, column: str, asked: tuple[str, ...], found: set[str]) -> None:
    """Refuse a value of `where` that no row has, since a misspelling would leave rows out unnoticed."""
    for value in asked:
        if value and _comparable(value) not in found:
            cause = f"no row has what `where` asks for in {quoted(column)}"
            if table.private:
                raise table.error(f"{cause}; correct or remove its value number {asked.index(value) + 1}")
            alike = nearest(value, (cell for cell in found if not may_be_personal(cell)))
            remedy = f"did you mean {quoted(alike)}?" if alike else "correct it or remove it"
            raise table.error(f"{cause}: {quoted(value)}; {remedy}")


def _comparable(cell: str) -> str:
    """Reduce a cell for `where`. A data frame writes 1.0 for 1 in a column that has empty cells."""
    return _NO_DECIMALS.sub("", fold(cell))


def _check_not_aligned(table: DataTable, entries: Entries) -> None:
    if len(table.header) > 1:
        return
    aligned = [line for line, entry in entries.items() if _ALIGNED.search(entry["value"])]
    if len(aligned) >= max(2, _MOSTLY * len(entries)):
        raise table.error(
            "the lines hold several columns with only spaces between them; save the file as CSV with a "
            "header and name the `column` of values, or keep just the values, one a line",
            aligned[0],
        )


def _name_namesakes(table: DataTable, entries: Entries, column: str) -> None:
    """Add their detail to the names of the rows that share one, and take it off all the others."""
    details = {line: tidy(entry.pop("detail", "")) for line, entry in entries.items()}
    by_name: dict[str, list[int]] = defaultdict(list)
    for line, entry in entries.items():
        by_name[fold(_SILENT.sub(" ", unicodedata.normalize("NFKC", entry["value"])))].append(line)
    for lines in by_name.values():
        # Rows with one ID are one thing, such as a station that lies on two lines.
        firsts: dict[str, int] = {}
        detail_of = {
            line: details[firsts.setdefault(entries[line].get("id") or fold(details[line]), line)]
            for line in lines
        }
        name = tidy(entries[lines[0]]["value"])
        for line, detail in detail_of.items() if len(firsts) > 1 else ():
            if not detail:
                raise table.error(
                    f"another row has this name, and the column {quoted(column)} is empty", line
                )
            synonyms = [name, *entries[line].get("synonyms", ())]
            entries[line] |= {"value": with_detail(name, detail), "detail": detail, "synonyms": synonyms}


def _synonyms(cell: str) -> list[str]:
    pieces = _BETWEEN_SYNONYMS.split(cell)
    return [piece for piece in (pieces if len(pieces) > 1 else cell.split(",")) if piece.strip()]
