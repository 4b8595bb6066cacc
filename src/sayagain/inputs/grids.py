"""What every format of table is read into: numbered rows of text. `tables` finds the header in them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from sayagain.errors import InputError
from sayagain.inputs import limits
from sayagain.inputs.lost_cells import UNCOMPUTED
from sayagain.inputs.text import quoted, tidy

Row = tuple[int, list[str]]

NOT_A_TASK = "give a table or a list here, such as the file that a slot's `values` names"


@dataclass
class Grid:
    """A sheet, a table, or a text file split one way."""

    path: Path
    name: str = ""
    header: list[str] | None = None
    """Given by formats that keep it apart from the rows."""
    is_hidden: bool = field(default=False, kw_only=True)

    kind = "table"
    separator = ""
    # About the row that was read last.
    no_line_end = False
    open_quote = False
    is_row_hidden = False
    merged: Sequence[range] = field(default=(), init=False)
    """The columns of each of its cells that is merged across several."""

    def rows(self, numeric: Collection[int] = ()) -> Iterator[Row]:
        """Yield the rows. The `numeric` columns hold their numbers in full, however a sheet shows them."""
        raise NotImplementedError

    @cached_property
    def top(self) -> list[Row]:
        """The rows that could be the header."""
        if self.header is not None:
            return [(0, self.header)]
        filled = (row for row in self.rows() if any(map(str.strip, row[1])))
        rows = []
        try:
            for line, cells in islice(filled, limits.TITLE_ROWS):
                names = ("" if cell == UNCOMPUTED else tidy(cell) for cell in cells[: limits.COLUMNS + 1])
                rows.append((line, list(names)))
        except InputError:
            # This may be the wrong way to split the file. If it is the right one, reading it fails again.
            if not rows:
                raise
        return rows

    def error(self, cause: str, line: int | None = None) -> InputError:
        unit = "row" if self.kind == "sheet" else "record"
        place = [f"{self.kind} {quoted(self.name)}"] * bool(self.name) + [f"{unit} {line}"] * bool(line)
        return InputError(f"{', '.join(place)}: {cause}" if place else cause, self.path)


def cell_text(cell: Any) -> str:
    match cell:
        case str():
            return cell
        case None | bytes():
            return ""
        case bool():
            return str(cell).lower()
        case float():
            return f"{cell:.15g}"
        case datetime() if cell.time() == time():
            return cell.date().isoformat()
        case datetime() | time():
            return str(cell).removesuffix(":00")
        case timedelta():
            minutes, seconds = divmod(round(cell.total_seconds()), 60)
            return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}".removesuffix(":00")
        case list():
            return "; ".join(map(cell_text, cell))
        case dict():
            return "; ".join(f"{key}: {cell_text(item)}" for key, item in cell.items())
    return str(cell)
