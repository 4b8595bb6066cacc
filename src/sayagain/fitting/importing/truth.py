"""The table of final values: a row for each call, and a column for each slot."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from sayagain.errors import InputError
from sayagain.fitting.cells import as_day, value_in
from sayagain.fitting.naming import Naming
from sayagain.inputs.formats import grids_in
from sayagain.inputs.problems import Problem
from sayagain.inputs.tables import DataTable, matches, read_table
from sayagain.inputs.text import listed, number, quoted, tidy
from sayagain.language.meaning import PartValues
from sayagain.slots.money import MoneySlot
from sayagain.slots.number import NumberSlot

ID_COLUMNS = ("call_id", "call", "job_id", "session_id", "conversation_id", "file", "id", "room_id", "room")


@dataclass(frozen=True)
class Row:
    line: int
    values: dict[str, PartValues | None]
    """By slot, for the filled cells that are of use to a fit. None is a cell that is not a valid value."""
    secrets: dict[str, str]
    """The cells of the sensitive slots."""
    speaker: str
    today: date | None


class TruthTable:
    """The table's `rows`, by the ID of their call."""

    def __init__(self, path: Path, naming: Naming, id_column: str | None, sheet: str | None) -> None:
        self.path, self._naming = path, naming
        slots = naming.task.slots
        id_column = self._id_column(id_column, sheet)
        self._table = table = read_table(
            path, [id_column], list(slots), part=sheet, language=naming.task.language
        )
        columns = {name: column for name in slots if (column := self._column(table, name))}
        wanted = slots.keys() - naming.task.sensitive_slots - naming.free_texts
        if wanted.isdisjoint(columns):
            cause = f"no column is named for a slot that can be imported ({listed(sorted(wanted))})"
            raise table.error(cause, table.header_line)
        extras = ["" if name in slots else name for name in ("speaker", "today")]
        self.repeated: list[int] = []
        """The lines that repeat an earlier row."""
        self.unnamed: list[int] = []
        """The lines that have no ID."""
        cells = self._cells(id_column, [*columns.values(), *extras])
        values = {
            name: self._values(name, {row[position] for _, row in cells.values()} - {""})
            for position, name in enumerate(columns)
            if name in wanted
        }
        self.rows: dict[str, Row] = {}
        for key, (line, (*own, speaker, today)) in cells.items():
            filled = {name: cell for name, cell in zip(columns, own, strict=True) if cell}
            self.rows[key] = Row(
                line,
                {name: values[name][cell] for name, cell in filled.items() if name in values},
                {name: cell for name, cell in filled.items() if name in naming.task.sensitive_slots},
                speaker,
                self._day(today, line),
            )

    def place(self, line: int) -> str:
        return f"{self.path.name}, row {line}"

    def _id_column(self, named: str | None, sheet: str | None) -> str:
        """Choose among the usual names for the column of IDs, since `read_table` must be given just one."""
        slots = list(self._naming.task.slots)
        names = [named] if named else [name for name in ID_COLUMNS if not matches(name, slots)]
        grids = grids_in(self.path, headed=True, language=self._naming.task.language)
        meant = [grid for grid in grids if (matches(sheet, [grid.name]) if sheet else not grid.is_hidden)]
        # If only another sheet has the column, `read_table` says what is wrong.
        for among in (meant, grids):
            headers = [cells for grid in among for _, cells in grid.top if sum(map(bool, cells)) > 1]
            for name in names:
                if any(matches(name, cells) for cells in headers):
                    return name
        cause = f"no header has a column {quoted(names[0])} for the calls' IDs, beside the slots' columns"
        raise InputError(f"{cause}; name that column with --id-column", self.path)

    def _column(self, table: DataTable, name: str) -> str | None:
        titles = (name, self._naming.task.slots[name].label_for(name))
        return next(filter(table.has, titles), None)

    def _cells(self, id_column: str, columns: list[str]) -> dict[str, tuple[int, list[str]]]:
        found: dict[str, tuple[int, list[str]]] = {}
        for line, cells in self._table.select(id_column, *columns, lenient=columns):
            key, *row = map(tidy, cells)
            if not key:
                self.unnamed.append(line)
            elif key not in found:
                found[key] = line, row
            elif found[key][1] == row:
                self.repeated.append(line)
            else:
                first, earlier = found[key]
                column = next(
                    name for name, *both in zip(columns, earlier, row, strict=True) if len({*both}) > 1
                )
                cause = f"row {first} is for the same call, and differs in {quoted(column)}; keep one of them"
                raise self._table.error(cause, line)
        return found

    def _values(self, name: str, cells: set[str]) -> dict[str, PartValues | None]:
        """Read a column's different cells, undoing what a spreadsheet does to dates, zeros and amounts."""
        slot = self._naming.task.slots[name]
        if isinstance(slot, NumberSlot | MoneySlot):
            return self._amounts(name, cells)
        try:
            keys = dict(zip(cells, slot.keys_of(cells), strict=True))
        except Problem as problem:
            raise self._table.error(f"in the column for {quoted(name)}, {problem.cause}") from None
        # A key can stand for its value, except that of an open slot such as a name, which keeps too little.
        is_value = not slot.is_open or slot.is_character_string
        return {
            cell: value_in(self._naming, name, cell)
            or (value_in(self._naming, name, key) if key and is_value else None)
            for cell, key in keys.items()
        }

    def _amounts(self, name: str, cells: set[str]) -> dict[str, PartValues | None]:
        bare = {cell: cell.strip("$€£ ") for cell in cells}
        numeric = [cell for cell in cells if any(number(bare[cell], mark) is not None for mark in ".,")]
        try:
            amounts = self._table.numbers(name, [(0, bare[cell]) for cell in numeric])
        except InputError:
            cause = "it is not clear which mark comes before the decimals; write 1200.50"
            raise self._table.error(f"in the column for {quoted(name)}, {cause}") from None
        values = (value_in(self._naming, name, f"{amount:.15g}") for amount in amounts)
        return dict.fromkeys(cells) | dict(zip(numeric, values, strict=True))

    def _day(self, cell: str, line: int) -> date | None:
        try:
            return as_day(cell) if cell else None
        except Problem as problem:
            raise self._table.error(f"today: {problem.cause}", line) from None
