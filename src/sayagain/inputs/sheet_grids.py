"""The sheets of an xlsx workbook as rows, with each cell as it is shown."""

import zipfile
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from sayagain.errors import InputError
from sayagain.inputs import limits
from sayagain.inputs.grids import Grid, Row, cell_text
from sayagain.inputs.lost_cells import UNCOMPUTED
from sayagain.inputs.number_formats import formatted
from sayagain.inputs.sheet_markup import Marks, SheetMarkup

_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, LookupError, SyntaxError)


class _Merged(NamedTuple):
    text: str
    columns: range
    last_row: int


class _Sheet(Grid):
    kind = "sheet"

    def rows(self, numeric: Collection[int] = ()) -> Iterator[Row]:
        marks = self._marks
        with _reading(self.path), CalamineWorkbook.from_path(self.path) as workbook:
            sheet = workbook.get_sheet_by_name(self.name, load_merged_cells=True)
        # Calamine starts at the first column with a value, and sees none in an uncomputed formula.
        margin, height = ([""] * sheet.start[1], sheet.start[0] + sheet.height) if sheet.start else ([], 0)
        rows: Iterator[tuple[int, list[Any]]] = chain(
            enumerate(sheet.iter_rows(preserve_errors=True) if height else (), 1),
            ((row, []) for row in sorted(marks.uncomputed) if row > height),
        )
        starting: dict[int, list[tuple[range, int]]] = defaultdict(list)
        for (top, left), (bottom, right) in sheet.merged_cell_ranges:
            starting[top + 1].append((range(left, right + 1), bottom + 1))
        merged: list[_Merged] = []
        for row, cells in rows:
            texts = self._shown(row, [*margin, *cells], numeric)
            merged = [each for each in merged if row <= each.last_row and each.columns.start < len(texts)]
            for each in merged:  # A cell that is merged downwards fills each of its rows.
                texts[each.columns.start] = each.text
            for columns, last_row in starting.get(row, ()):
                if columns.start < len(texts):
                    merged.append(_Merged(texts[columns.start], columns, last_row))
            self.merged = [each.columns for each in merged if len(each.columns) > 1]
            self.is_row_hidden = row in marks.hidden_rows
            yield row, texts

    def _shown(self, row: int, cells: list[Any], numeric: Collection[int]) -> list[str]:
        texts = [cell.value if isinstance(cell, CellError) else cell_text(cell) for cell in cells]
        for column, code in self._marks.formats.get(row, {}).items():
            if column not in numeric and column < len(cells) and type(cells[column]) in (int, float):
                texts[column] = formatted(cells[column], code) or texts[column]
        for column in self._marks.uncomputed.get(row, ()):
            if column < limits.COLUMNS:
                texts += [""] * (column + 1 - len(texts))
                texts[column] = UNCOMPUTED
        return texts

    @cached_property
    def _marks(self) -> Marks:
        with _reading(self.path), zipfile.ZipFile(self.path) as archive:
            markup = SheetMarkup(archive, self.name)
            if markup.span() > limits.CELLS:
                cause = f"it spans more than the limit of {limits.CELLS:,} cells; delete far-off cells"
                raise self.error(cause)
            return markup.marks()


def sheet_grids(path: Path) -> list[Grid]:
    with _reading(path):
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > limits.TABLE_BYTES:
                most = limits.TABLE_BYTES // limits.MEGABYTE
                raise InputError(f"unpacked, the workbook is larger than the limit of {most} MB", path)
        with CalamineWorkbook.from_path(path) as workbook:
            sheets = [each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    return [_Sheet(path, each.name, is_hidden=each.visible != SheetVisibleEnum.Visible) for each in sheets]


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (*_DAMAGE, ValueError):  # whose own words may quote a cell
        raise InputError("the workbook is damaged, locked or not xlsx", path) from None
