"""The one way to read a table: text, CSV, TSV, xlsx, JSON or SQLite. Every cell is text.

table = read_table(path, required=["said"], optional=["speaker"])
for line, (said, speaker) in table.select("said", "speaker"):
    ...
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from sayagain.errors import InputError
from sayagain.inputs import limits
from sayagain.inputs.export import unguarded
from sayagain.inputs.grids import Grid, Row, grids_in
from sayagain.inputs.text import fold, listed, number, quoted, suggestion, tidy

_WORD_BREAKS = re.compile(r"[ _-]")
_TOTAL = re.compile(r"(grand )?totals?( général)?:?|sum", re.IGNORECASE)


@dataclass
class DataTable:
    """A header and the rows under it."""

    grid: Grid
    header: list[str]
    header_line: int
    growing: bool
    cut_off: int | None = None
    """Once the rows of a growing file are read: the unfinished last line that was left out."""

    def error(self, cause: str, line: int | None = None) -> InputError:
        """Make an error that names the file, and the line, row or record."""
        return self.grid.error(cause, line)

    def position(self, name: str) -> int | None:
        found = matches(name, self.header)
        if len(found) > 1:
            raise self.error(f"more than one column is called {quoted(name)}", self.header_line)
        return found[0] if found else None

    def has(self, name: str) -> bool:
        return self.position(name) is not None

    def rows(self) -> Iterator[Row]:
        """Yield each row that is not empty: its line, and one stripped cell for each column."""
        last = None
        for row in self._filled_rows():
            if last:
                yield last
            last = row
        if last and not self._is_total(*last):
            yield last

    def _is_total(self, last_line: int, cells: list[str]) -> bool:
        """Tell whether the last row is a spreadsheet's total: it says so, and a column adds up to it."""
        if not _TOTAL.fullmatch(next(filter(None, cells))):
            return False
        stated = {
            (column, mark): total
            for column, cell in enumerate(cells)
            for mark in ".,"
            if (total := number(cell, mark))
        }
        sums = dict.fromkeys(stated, 0.0)
        for line, row in self._filled_rows():
            for column, mark in sums if line < last_line else ():
                sums[column, mark] += number(row[column], mark) or 0
        return any(math.isclose(sums[key], stated[key], rel_tol=1e-3) for key in stated)

    def _filled_rows(self) -> Iterator[Row]:
        width = len(self.header)
        for line, cells in self.grid.rows():
            if line <= self.header_line:
                continue
            unfinished = self.grid.open_quote or (self.grid.no_line_end and len(cells) < width)
            if unfinished and self.growing and self.grid.no_line_end:
                self.cut_off = line
                return
            if self.grid.open_quote:
                raise self.error("a quotation mark opens a cell and is never closed", line)
            cells = [unguarded(cell).strip() for cell in cells]
            if len(cells) != width:
                if any(cells[width:]):
                    raise self.error(
                        f"{len(cells)} cells under a header of {width}; "
                        f"put a cell that holds {self.grid.separator!r} in quotation marks",
                        line,
                    )
                cells = (cells + [""] * width)[:width]
            # Files that were joined end to end repeat their header, and pasted ones keep Markdown's fence.
            if any(cells) and (width == 1 or cells != self.header) and cells[0] != "```":
                yield line, cells

    def select(self, *names: str) -> Iterator[Row]:
        """Yield the rows with only the named columns. One that is absent gives empty cells."""
        positions = [self.position(name) for name in names]
        for line, cells in self.rows():
            yield line, ["" if position is None else cells[position] for position in positions]

    def numbers(self, cells: Sequence[tuple[int, str]]) -> list[float]:
        """Read a column's cells, each with its line. What 1,234 means is settled by all of them."""
        rows = [(line, text, number(text, "."), number(text, ",")) for line, text in cells]
        with_point = [point for _, _, point, _ in rows if point is not None]
        with_comma = [comma for _, _, _, comma in rows if comma is not None]
        point_fits, comma_fits = len(with_point) == len(rows), len(with_comma) == len(rows)
        for line, text, point, comma in rows:
            if point is None and comma is None:
                raise self.error(f"{quoted(text)} is not a number", line)
            # Semicolons between cells are the mark of places where 1.234 is above a thousand.
            doubtful = "," in text or ("." in text and self.grid.separator == ";")
            if point_fits and comma_fits and point != comma and doubtful:
                cause = f"{quoted(text)} may be {point:g} or {comma:g}; drop the thousands mark or add a 0"
                raise self.error(cause, line)
        if not (point_fits or comma_fits):
            line, text = next((line, text) for line, text, point, _ in rows if point is None)
            raise self.error(f"{quoted(text)} has a decimal comma, and other rows have a point", line)
        return with_point if point_fits else with_comma


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    part: str | None = None,
    growing: bool = False,
) -> DataTable:
    """Find the header that has the required columns, below any titles.

    `part` names a sheet or a table, and is needed only if several have those columns. A `growing`
    file, such as a log, may end in the middle of a line: see `DataTable.cut_off`.
    """
    grids = _grids(path, part)
    tables = [table for grid in grids if (table := _with_header(grid, required, growing))]
    if not tables:
        raise _missing_column(path, grids, required)
    parts = list(dict.fromkeys(table.grid.name for table in tables))
    if len(parts) > 1:
        kind = grids[0].kind
        raise InputError(f"several {kind}s fit ({listed(parts)}); choose one with `{kind}`", path)
    # Of the ways to split a text file, the right one finds the most columns.
    table = max(tables, key=lambda table: (sum(map(table.has, optional)), len(table.header)))
    if len(table.header) > limits.COLUMNS:
        raise table.error(f"more columns than the limit of {limits.COLUMNS:,}", table.header_line)
    return table


def read_list(path: Path, usual_names: Sequence[str], *, part: str | None = None) -> tuple[DataTable, str]:
    """Find a table and its column of values, where the user named no column."""
    grids = _grids(path, part, headed=False)
    if len(grids) == 1 and grids[0].header is not None and len(grids[0].header) == 1:
        return DataTable(grids[0], grids[0].header, 0, growing=False), grids[0].header[0]
    for name in usual_names:
        if any(_with_header(grid, [name], growing=False) for grid in grids):
            return read_table(path, [name], part=part), name
    grid, line, header = _likeliest_header(path, grids, ())
    if len(header) == 1 and grid.header is None:
        raise grid.error(
            f"{quoted(header[0])} may be a header or a value; name it as the `column`, "
            "or save a list that has no header as a .txt file",
            line,
        )
    raise grid.error(f"name the `column` that holds the values: {listed(filter(None, header))}", line)


def matches(name: str, names: Sequence[str]) -> list[int]:
    """Find a name as written, or else in another case, or else with other breaks between words."""
    for form in (tidy, fold, lambda text: _WORD_BREAKS.sub("", fold(text))):
        wanted = form(name)
        if found := [position for position, other in enumerate(names) if other and form(other) == wanted]:
            return found
    return []


def _grids(path: Path, part: str | None, headed: bool = True) -> list[Grid]:
    grids = grids_in(path, headed)
    if part is None:
        return grids
    names = [grid.name for grid in grids]
    if found := matches(part, names):
        return [grids[position] for position in found]
    kind = grids[0].kind if grids else "table"
    raise InputError(f"there is no {kind} {quoted(part)}; {suggestion(part, names, f'{kind}s')}", path)


def _with_header(grid: Grid, required: Sequence[str], growing: bool) -> DataTable | None:
    fitting = [(line, cells) for line, cells in grid.top if all(matches(name, cells) for name in required)]
    if not fitting:
        return None
    # A title may be the very name of a column, but it stands alone on its row.
    line, header = next((row for row in fitting if sum(map(bool, row[1])) > 1), fitting[0])
    return DataTable(grid, header, line, growing)


def _likeliest_header(path: Path, grids: list[Grid], wanted: Sequence[str]) -> tuple[Grid, int, list[str]]:
    rows = [(grid, line, cells) for grid in grids for line, cells in grid.top]
    if not rows:
        raise InputError("the file is empty", path)
    return max(
        rows, key=lambda row: (sum(bool(matches(name, row[2])) for name in wanted), sum(map(bool, row[2])))
    )


def _missing_column(path: Path, grids: list[Grid], required: Sequence[str]) -> InputError:
    grid, line, header = _likeliest_header(path, grids, required)
    name = next(name for name in required if not matches(name, header))
    return grid.error(f"there is no column {quoted(name)}; {suggestion(name, header, 'columns')}", line)
