"""A search's records, read into the task, and the values that its slots take from them."""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from sayagain.inputs import limits
from sayagain.inputs.fields import FileName, Texts
from sayagain.inputs.listed import Value
from sayagain.inputs.problems import Problem, under, validated
from sayagain.inputs.tables import matches, read_table
from sayagain.inputs.text import fold, quoted, suggestion, tidy
from sayagain.slots.list import ListSlot
from sayagain.slots.slot import Slot
from sayagain.task.schema import Database, Search

Record = dict[str, str]
Blame = Callable[[str, int], Exception]
"""Makes the error for a cause and the number of a record."""


class DatabaseFile(Search):
    """Records from SQLite, CSV, TSV, xlsx or JSON."""

    file: FileName
    """Relative to the task file."""
    table: Texts = ()
    """A table or a sheet, or several whose records are pooled."""
    sheet: Texts = ()
    """The same as `table`."""
    table_column: str | None = None
    """The name of an added column that holds each record's table."""


def resolve_database(data: Any, slots: dict[str, Slot], folder: Path) -> tuple[Database, dict[str, Slot]]:
    """Return the database with its records inline, and the slots with their values filled in."""
    with under("database"):
        if isinstance(data, Database) or (isinstance(data, dict) and "records" in data):
            search: Search = (inline := validated(Database, data))
            rows = _inline_rows(inline, list(slots))
        else:
            search = (source := validated(DatabaseFile, data))
            rows = _file_rows(source, list(slots), folder)
        columns = {name: _Column(name, slot) for name, slot in slots.items()}
        records = _distinct_records(rows, columns)
        if not records:
            raise Problem("there are no records")
    filled = {}
    for name, column in columns.items():
        with under("slots", name):
            filled[name] = column.settle(records)
    settings = {key: getattr(search, key) for key in Search.model_fields}
    return Database.model_construct(records=tuple(records), **settings), filled


def _file_rows(source: DatabaseFile, slots: list[str], folder: Path) -> Iterator[tuple[Record, int, Blame]]:
    added = [slots[position] for position in matches(source.table_column or "", slots)]
    required = [name for name in slots if name not in added]
    for part in source.table + source.sheet or (None,):
        table = read_table(folder / source.file, required, part=part)
        names = list(table.header)
        for name in required:
            names[table.position(name) or 0] = name
        origin = {}
        if source.table_column:
            if table.has(source.table_column):
                raise Problem(f"the table already has a column {quoted(source.table_column)}", "table_column")
            origin[added[0] if added else source.table_column] = table.grid.name or Path(source.file).stem
        named = [(name, position) for position, name in enumerate(names) if name]
        if len(dict(named)) < len(named):
            twice = Counter(filter(None, names)).most_common(1)[0][0]
            raise table.error(f"more than one column is called {quoted(twice)}", table.header_line)
        for line, cells in table.rows():
            yield origin | {name: cells[position] for name, position in named}, line, table.error


def _inline_rows(database: Database, slots: list[str]) -> Iterator[tuple[Record, int, Blame]]:
    header = list(dict.fromkeys(key for record in database.records for key in record))
    renamed = {}
    for name in slots:
        found = matches(name, header)
        if not found:
            cause = f"there is no column {quoted(name)}; {suggestion(name, header, 'columns')}"
            raise Problem(cause, "records")
        renamed[header[found[0]]] = name
    for number, record in enumerate(database.records):
        cells = {renamed.get(key, key): cell for key, cell in record.items()}
        cells |= {name: "" for name in slots if name not in cells}
        yield cells, number, lambda cause, number: Problem(cause, "records", number)


class _Column:
    """Gives all the spellings of a value in a slot's column one text."""

    def __init__(self, name: str, slot: Slot) -> None:
        self.name, self.slot = name, slot
        self.by_folded = {fold(text): value.value for value in slot.values for text in value.synonyms}
        self.by_folded |= {fold(value.id): value.value for value in slot.values if value.id}
        self.by_folded |= {fold(value.value): value.value for value in slot.values} | {"": ""}
        self.by_cell: dict[str, str] = {}

    def value(self, cell: str) -> str:
        if cell not in self.by_cell:
            if self.slot.values and fold(cell) not in self.by_folded:
                raise Problem(f"{quoted(cell)} is not among the values of the slot {quoted(self.name)}")
            if len(tidy(cell)) > limits.VALUE_LENGTH:
                raise Problem(f"{quoted(cell)} is longer than the limit of {limits.VALUE_LENGTH} characters")
            self.by_cell[cell] = self.by_folded.setdefault(fold(cell), tidy(cell))
        return self.by_cell[cell]

    def settle(self, records: list[Record]) -> Slot:
        if self.slot.values or not self.slot.is_closed_list:
            return self.slot
        counts = Counter(record[self.name] for record in records if record[self.name])
        if not counts:
            raise Problem("this column is empty in every record")
        # Sorted, so that two columns with the same values are seen to share them.
        values = [Value(value=value, weight=count) for value, count in sorted(counts.items())]
        return self.slot.model_copy(update={"values": validated(ListSlot, {"values": values}).values})


def _distinct_records(rows: Iterator[tuple[Record, int, Blame]], columns: dict[str, _Column]) -> list[Record]:
    records: dict[tuple[str, ...], Record] = {}
    cells = 0
    for count, (record, number, blame) in enumerate(rows):
        cells += len(record)
        if count == limits.RECORDS or cells > limits.CELLS:
            raise blame(
                f"more than the limit of {limits.RECORDS:,} records or {limits.CELLS:,} cells", number
            )
        try:
            for name, column in columns.items():
                record[name] = column.value(record[name])
        except Problem as problem:
            raise blame(problem.cause, number) from None
        keys = sorted(record)
        records.setdefault((*keys, *map(record.__getitem__, keys)), record)
    return list(records.values())
