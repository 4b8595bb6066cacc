"""The one way to read a table: text, CSV, TSV, xlsx, JSON or SQLite. Every cell is text.

table = read_table(path, required=["said"], optional=["speaker"])
for line, (said, speaker) in table.select("said", "speaker"):
    ...

A table is `private` unless its reader says otherwise. Its errors then give lines and columns, and no cells.
"""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise
from pathlib import Path

from sayagain.errors import InputError
from sayagain.inputs import limits
from sayagain.inputs.export import unguarded
from sayagain.inputs.formats import grids_in
from sayagain.inputs.grids import Grid, Row
from sayagain.inputs.layout_rows import Header, is_footer, may_be_footer
from sayagain.inputs.lost_cells import UNCOMPUTED, is_error, loss_in, may_be_lost
from sayagain.inputs.text import fold, listed, may_be_personal, nearest, number, quoted, suggestion, tidy
from sayagain.inputs.totals import is_labelled_total, is_total

_WORD_BREAKS = re.compile(r"[ _-]")
_BARELY_MISSPELLED = 0.85
"""The likeness to a column's name above which a cell is that name: "Nate" has 0.75 to "name"."""
_HIDDEN = "this row is hidden, so it may or may not be meant; show it or delete it"
_MERGED = "this row is one merged cell, so it may be a heading or a record; delete it or unmerge it"
_SECOND_HEADER = (
    "this row may be a second header; keep one header, with a cell for each column, "
    "or rename the columns if this is a record"
)
_TOTAL_OR_FOOTER = "this row may be a {0} or a record; delete it if it is a {0}, or else move it further up"


@dataclass
class DataTable:
    """A header and the rows under it."""

    grid: Grid
    header: list[str]
    header_line: int
    growing: bool = False
    private: bool = True
    cut_off: int | None = None
    """Once the rows of a growing file are read: the unfinished last line that was left out."""
    _doubts: dict[int, str] = field(default_factory=dict, init=False)
    """By line, why a row may be no record. It is refused only if it is wanted."""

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

    def rows(
        self, numeric: Collection[int] = (), wanted: Callable[[list[str]], bool] | None = None
    ) -> Iterator[Row]:
        """Yield each `wanted` row that is not empty: its line, and one stripped cell for each column.

        The cells are unchecked, so pass those that are used to `check`, or else call `select`.
        """
        end: Row = (0, [])
        for (line, cells), following in pairwise(chain(self._filled_rows(numeric), [end])):
            if (wanted and not wanted(cells)) or (following is end and self._is_total(line, cells)):
                continue
            if following is end and not self.growing and may_be_footer(cells):
                raise self.error(_TOTAL_OR_FOOTER.format("footer"), line)
            if line in self._doubts:
                raise self.error(self._doubts[line], line)
            yield line, cells

    def _is_total(self, last_line: int, cells: list[str]) -> bool:
        if not is_labelled_total(cells):
            return False
        *above, last = (row for line, row in self._filled_rows(range(len(cells))) if line <= last_line)
        if (verdict := is_total(last, above)) is None:
            raise self.error(_TOTAL_OR_FOOTER.format("total"), last_line)
        return verdict

    def _filled_rows(self, numeric: Collection[int]) -> Iterator[Row]:
        """Yield the rows that are not plainly layout, and note those that may be."""
        header, is_first = Header(self.header, ()), True
        may_have_headers = self.grid.header is None and not self.growing
        for line, cells in self._whole_rows(numeric):
            if line == self.header_line:
                header = Header(self.header, self.grid.merged)
                continue
            spanned = header.columns_under_heading(cells, self.grid.merged)
            # Files that were joined end to end repeat their header, and pasted ones keep Markdown's fence.
            if not any(cells) or spanned > 1 or header.is_repeated_by(cells) or cells[0] == "```":
                continue
            if self.grid.is_row_hidden:
                self._doubts[line] = _HIDDEN
            elif spanned:
                self._doubts[line] = _MERGED
            elif may_have_headers and (header.is_like(cells) or (is_first and header.is_continued_by(cells))):
                self._doubts[line] = _SECOND_HEADER
            is_first = False
            yield line, cells

    def _whole_rows(self, numeric: Collection[int]) -> Iterator[Row]:
        """Yield the header, and then each row but footers, with one stripped cell for each column."""
        width = len(self.header)
        for line, cells in self.grid.rows(numeric):
            if line == self.header_line:
                yield line, self.header
            if line <= self.header_line:
                continue
            unfinished = self.grid.open_quote or (self.grid.no_line_end and len(cells) < width)
            if unfinished and self.growing and self.grid.no_line_end:
                self.cut_off = line
                return
            if self.grid.open_quote:
                raise self.error("a quotation mark opens a cell and is never closed", line)
            cells = [unguarded(cell).strip() for cell in cells]
            if not self.growing and is_footer(cells[:width]):
                continue
            if len(cells) != width:
                if any(cell not in ("", UNCOMPUTED) for cell in cells[width:]):
                    raise self.error(
                        f"{len(cells)} cells under a header of {width}; "
                        f"put a cell that holds {self.grid.separator!r} in quotation marks",
                        line,
                    )
                cells = (cells + [""] * width)[:width]
            yield line, cells

    def select(
        self,
        *names: str,
        numeric: Collection[str] = (),
        lenient: Collection[str] = (),
        unchecked: Collection[str] = (),
        wanted: Callable[[list[str]], bool] | None = None,
    ) -> Iterator[Row]:
        """Yield the `wanted` rows with only the named columns. One that is absent gives empty cells.

        The `numeric` columns are meant for `numbers`. In the `lenient` ones, an error such as #N/A is empty.
        Any other cell whose value is lost raises `InputError`, unless its column is `unchecked`.
        """
        positions = [self.position(name) for name in names]

        def named(row: list[str]) -> list[str]:
            return ["" if position is None else row[position] for position in positions]

        in_full = {at for name in numeric if (at := self.position(name)) is not None}
        for line, row in self.rows(in_full, (lambda row: wanted(named(row))) if wanted else None):
            cells = named(row)
            for at, name in enumerate(names) if may_be_lost("".join(cells)) else ():
                cells[at] = "" if name in lenient and is_error(cells[at]) else cells[at]
                if name not in unchecked:
                    self.check(line, name, cells[at], name in numeric)
            yield line, cells

    def check(self, line: int, column: str, cell: str, is_numeric: bool = False) -> None:
        """Raise `InputError` if a spreadsheet has lost a cell's value."""
        if loss := loss_in(cell, is_numeric):
            raise self.error(f"in the column {quoted(column)}, {loss}", line)

    def numbers(self, column: str, cells: Sequence[tuple[int, str]]) -> list[float]:
        """Read a column's cells, each with its line. What 1,234 means is settled by all of them."""

        def fault(line: int, text: str, cause: str) -> InputError:
            cell = "the cell" if self.private or may_be_personal(text) else quoted(text)
            return self.error(f"in the column {quoted(column)}, {cell} {cause}", line)

        rows = [(line, text, number(text, "."), number(text, ",")) for line, text in cells]
        with_point = [point for _, _, point, _ in rows if point is not None]
        with_comma = [comma for _, _, _, comma in rows if comma is not None]
        point_fits, comma_fits = len(with_point) == len(rows), len(with_comma) == len(rows)
        for line, text, point, comma in rows:
            if point is None and comma is None:
                raise fault(line, text, "is not a number")
            # Semicolons between cells are the mark of places where 1.234 is above a thousand.
            doubtful = "," in text or ("." in text and self.grid.separator == ";")
            if point_fits and comma_fits and point != comma and doubtful:
                meanings = "read in two ways" if self.private else f"{point:g} or {comma:g}"
                raise fault(line, text, f"may be {meanings}; drop the thousands mark or add a 0")
        if not (point_fits or comma_fits):
            line, text = next((line, text) for line, text, point, _ in rows if point is None)
            raise fault(line, text, "has a decimal comma, and other rows have a point")
        return with_point if point_fits else with_comma


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    part: str | None = None,
    growing: bool = False,
    language: str = "en",
    private: bool = True,
) -> DataTable:
    """Find the header that has the required columns, below any titles.

    `part` names a sheet or a table, and is needed only if it is hidden or several have those columns. A
    `growing` file, such as a log, may end in the middle of a line: see `DataTable.cut_off`. Text that is not
    Unicode is taken to be in the code page of `language`.
    """
    grids, hidden = _grids(path, part, language)
    tables = [table for grid in grids if (table := _with_header(grid, required))]
    if not tables:
        _check_none_fits(hidden, required)
        raise _missing_column(path, grids, required, optional, private)
    parts = list(dict.fromkeys(table.grid.name for table in tables))
    if len(parts) > 1:
        kind = grids[0].kind
        raise InputError(f"several {kind}s fit ({listed(parts)}); choose one with `{kind}`", path)
    # Of the ways to split a text file, the right one finds the most columns.
    table = max(tables, key=lambda table: (sum(map(table.has, optional)), len(table.header)))
    if len(table.header) > limits.COLUMNS:
        raise table.error(f"more columns than the limit of {limits.COLUMNS:,}", table.header_line)
    table.growing, table.private = growing, private
    return table


def read_list(
    path: Path, usual_names: Sequence[str], *, part: str | None, language: str, private: bool
) -> tuple[DataTable, str]:
    """Find a table and its column of values, where the user named no column."""
    grids, hidden = _grids(path, part, language, headed=False)
    if len(grids) == 1 and grids[0].header is not None and len(grids[0].header) == 1:
        return DataTable(grids[0], grids[0].header, 0, private=private), grids[0].header[0]
    for name in usual_names:
        if any(_with_header(grid, [name]) for grid in grids):
            return read_table(path, [name], part=part, language=language, private=private), name
    for name in usual_names:
        _check_none_fits(hidden, [name])
    grid, line, header = _likeliest_header(path, grids, ())
    names, may_quote = list(filter(None, header)), _may_quote(grid, line, header, private)
    if len(names) == 1 and grid.header is None:
        raise grid.error(
            f"{quoted(names[0]) if may_quote else 'this'} may be a header or a value; name it as the "
            "`column`, or save a list that has no header as a .txt file",
            line,
        )
    cause = "there are several columns; name the `column` that holds the values"
    cause += f": {listed(names)}" if may_quote else ", as a header has it"
    if grid.separator:
        cause += "; or, if each line is one value, add a first line that says `value`"
    raise grid.error(cause, line)


def columns_in(path: Path, language: str) -> dict[str, list[str]]:
    """List the names in the likeliest header of each visible sheet or table, for a user to choose from."""
    parts: dict[str, list[Grid]] = {}
    for grid in _grids(path, None, language)[0]:
        if grid.top:
            parts.setdefault(grid.name, []).append(grid)
    return {name: list(filter(None, _likeliest_header(path, own, ())[2])) for name, own in parts.items()}


def matches(name: str, names: Sequence[str]) -> list[int]:
    """Find a name as written, or else in another case, or else with other breaks between words."""
    for form in (tidy, fold, lambda text: _WORD_BREAKS.sub("", fold(text))):
        wanted = form(name)
        if found := [position for position, other in enumerate(names) if other and form(other) == wanted]:
            return found
    return []


def _grids(path: Path, part: str | None, language: str, headed: bool = True) -> tuple[list[Grid], list[Grid]]:
    """Return the grids to look in, and the hidden ones that were passed over."""
    grids = grids_in(path, headed, language)
    if part is None:
        return [grid for grid in grids if not grid.is_hidden], [grid for grid in grids if grid.is_hidden]
    names = [grid.name for grid in grids]
    if found := matches(part, names):
        return [grids[position] for position in found], []
    kind = grids[0].kind if grids else "table"
    raise InputError(f"there is no {kind} {quoted(part)}; {suggestion(part, names, f'{kind}s')}", path)


def _check_none_fits(hidden: list[Grid], required: Sequence[str]) -> None:
    for grid in hidden:
        if _with_header(grid, required):
            raise grid.error(
                "only this sheet has the columns, and it is hidden; show it, or name it as `sheet`"
            )


def _with_header(grid: Grid, required: Sequence[str]) -> DataTable | None:
    fitting = [(line, cells) for line, cells in grid.top if all(matches(name, cells) for name in required)]
    if not fitting:
        return None
    # A title may be the very name of a column, but it stands alone on its row.
    line, header = next((row for row in fitting if sum(map(bool, row[1])) > 1), fitting[0])
    return DataTable(grid, header, line)


def _likeliest_header(path: Path, grids: list[Grid], wanted: Sequence[str]) -> tuple[Grid, int, list[str]]:
    rows = [(grid, line, cells) for grid in grids for line, cells in grid.top]
    if not rows:
        raise InputError("the file is empty", path)
    return max(
        rows, key=lambda row: (sum(bool(matches(name, row[2])) for name in wanted), sum(map(bool, row[2])))
    )


def _missing_column(
    path: Path, grids: list[Grid], required: Sequence[str], optional: Sequence[str], private: bool
) -> InputError:
    grid, line, header = _likeliest_header(path, grids, [*required, *optional])
    name = next(name for name in required if not matches(name, header))
    if _may_quote(grid, line, header, private):
        return grid.error(f"there is no column {quoted(name)}; {suggestion(name, header, 'columns')}", line)
    cause = no_such_column(name, header, [*required, *optional])
    # In JSON, even a table's name may be somebody's.
    return grid.error(cause, line) if grid.header is None else InputError(cause, path)


def no_such_column(name: str, header: Sequence[str], expected: Sequence[str]) -> str:
    """Say that a column is missing, without repeating a "header" that may be somebody's row."""
    cause = f"there is no column {quoted(name)}"
    is_a_header = any(matches(other, header) for other in expected)
    alike = nearest(name, header) if is_a_header else nearest(name, header, _BARELY_MISSPELLED)
    if alike and not may_be_personal(alike):
        return f"{cause}; did you mean {quoted(alike)}?"
    return cause if is_a_header else f"{cause}; check its name, and that the table has a header"


def _may_quote(grid: Grid, line: int, header: list[str], private: bool) -> bool:
    """Tell whether a message may list a row that was only guessed to be the header."""
    is_first = all(sum(map(bool, cells)) < 2 for above, cells in grid.top if above < line)
    return not private and is_first and not any(map(may_be_personal, header))
