"""A search's records, read into the task, and the values that its slots take from them."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from pathlib import Path
from typing import Any

from sayagain.inputs import limits
from sayagain.inputs.fields import FileName, Texts
from sayagain.inputs.listed import Value
from sayagain.inputs.lost_cells import may_be_lost
from sayagain.inputs.problems import Problem, under, validated
from sayagain.inputs.tables import matches, no_such_column, read_table
from sayagain.inputs.text import fold, may_be_personal, quoted, tidy
from sayagain.inputs.units import rows_under_units
from sayagain.slots.list import ListSlot
from sayagain.slots.slot import Slot
from sayagain.task.schema import Database, Search, other_columns

Record = dict[str, str]
Blame = Callable[[str, int], Exception]
"""Makes the error for a cause and the number of a record."""
Rows = Iterator[tuple[Record, int, Blame]]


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


def resolve_database(
    data: Any, slots: dict[str, Slot], folder: Path, language: str, is_fitted: bool
) -> tuple[Database, dict[str, Slot]]:
    """Return the database with its records inline, and the slots with their values filled in."""
    with under("database"):
        if isinstance(data, Database) or (isinstance(data, dict) and "records" in data):
            search: Search = (inline := validated(Database, data))
            shown = [name for name in inline.show if not matches(name, list(slots))]
            if is_fitted and "show" not in inline.model_fields_set:  # a stored fit with no `show` keeps all
                shown = [name for name in other_columns(inline.records, ()) if not matches(name, list(slots))]
            rows = _inline_rows(inline, list(slots), shown)
        else:
            search = (source := validated(DatabaseFile, data))
            named = dict.fromkeys(filter(None, (source.table_column, *source.show)))
            shown = [name for name in named if not matches(name, list(slots))]
            rows = _file_rows(source, list(slots), shown, folder, language)
        columns = {name: _Column(name, slot) for name, slot in slots.items()}
        records = _records(rows, columns, {*slots, *shown}, search.keep_repeats)
        if not records:
            raise Problem("there are no records")
    filled = {}
    for name, column in columns.items():
        with under("slots", name):
            filled[name] = column.slot_with_values(records)
    # Records that differed only in a dropped column must stay apart when a saved task is read again.
    repeats = len({frozenset(record.items()) for record in records}) < len(records)
    settings = {key: getattr(search, key) for key in Search.model_fields}
    settings |= {"show": tuple(shown), "keep_repeats": repeats}
    return Database.model_construct(records=tuple(records), **settings), filled


def _file_rows(source: DatabaseFile, slots: list[str], shown: list[str], folder: Path, language: str) -> Rows:
    added = [name for name in (*slots, *shown) if matches(source.table_column or "", [name])][:1]
    required, optional = ([name for name in names if name not in added] for names in (slots, shown))
    tables = [
        read_table(folder / source.file, required, optional, part=part, language=language)
        for part in source.table + source.sheet or (None,)
    ]
    _check_shown(optional, [name for table in tables for name in table.header], slots)
    for table in tables:
        if added and table.has(added[0]):
            raise Problem(f"the table already has a column {quoted(added[0])}", "table_column")
        origin = dict.fromkeys(added, table.grid.name or Path(source.file).stem)
        used = {at: name for name in (*optional, *required) if (at := table.position(name)) is not None}
        # The other columns only tell records apart. No name has a null character, so none can clash.
        names = {at: used.get(at, f"\0{name}") for at, name in enumerate(table.header) if name}
        if len(set(names.values())) < len(names):
            raise table.error("two columns have the same name", table.header_line)
        for line, cells in rows_under_units(table):
            for at, name in used.items() if may_be_lost("".join(cells)) else ():
                table.check(line, name, cells[at])
            yield origin | {name: cells[at] for at, name in names.items()}, line, table.error


def _inline_rows(database: Database, slots: list[str], shown: list[str]) -> Rows:
    header = other_columns(database.records, ())
    for name in slots:
        if not matches(name, header):
            raise Problem(no_such_column(name, header, slots), "records")
    _check_shown(shown, header, slots)
    renamed = {header[matches(name, header)[0]]: name for name in (*shown, *slots)}
    for number, record in enumerate(database.records):
        cells = {renamed.get(key, key): cell for key, cell in record.items()}
        cells |= {name: "" for name in slots if name not in cells}
        yield cells, number, lambda cause, number: Problem(cause, "records", number)


def _check_shown(shown: list[str], header: list[str], slots: list[str]) -> None:
    for name in shown:
        if not matches(name, header):
            raise Problem(no_such_column(name, header, slots), "show")


class _Column:
    """Gives all the spellings of a value in a slot's column one text."""

    def __init__(self, name: str, slot: Slot) -> None:
        self.name, self.slot = name, slot
        self.by_folded = {**slot.by_any_name, "": ""}
        self.by_cell: dict[str, str] = {}

    def value(self, cell: str) -> str:
        if cell not in self.by_cell:
            if len(tidy(cell)) > limits.VALUE_LENGTH:
                cause = f"is longer than the limit of {limits.VALUE_LENGTH} characters"
                raise Problem(f"in the column {quoted(self.name)}, the cell {cause}")
            if self.slot.values and fold(cell) not in self.by_folded:
                text = "the cell" if self.slot.is_sensitive or may_be_personal(cell) else quoted(cell)
                raise Problem(
                    f"in the column {quoted(self.name)}, {text} is not among the values of the slot"
                )
            self.by_cell[cell] = self.by_folded.setdefault(fold(cell), tidy(cell))
        return self.by_cell[cell]

    def slot_with_values(self, records: list[Record]) -> Slot:
        """Return the slot, with the column's values if it lists none of its own."""
        if self.slot.values or not self.slot.is_closed_list:
            return self.slot
        counts = Counter(record[self.name] for record in records if record[self.name])
        if not counts:
            raise Problem("this column is empty in every record")
        # Sorted, so that two columns with the same values are seen to share them.
        values = [Value(value=value, weight=count) for value, count in sorted(counts.items())]
        return self.slot.model_copy(update={"values": validated(ListSlot, {"values": values}).values})


def _records(rows: Rows, columns: dict[str, _Column], kept: set[str], keep_repeats: bool) -> list[Record]:
    """Collect the records with only the `kept` columns. Whether two are equal goes by all of them."""
    records: dict[Hashable, Record] = {}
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
        key = count if keep_repeats else (*keys, *map(record.__getitem__, keys))
        records.setdefault(key, {name: cell for name, cell in record.items() if name in kept})
    return list(records.values())
