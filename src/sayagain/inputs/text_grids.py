"""Text files as rows: with a separator between cells, or with one value a line."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from sayagain.errors import InputError
from sayagain.inputs.grids import Grid, Row

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_ONE_COLUMN = "\x1f"
"""The unit separator is for a table of one column, whose cells may hold any of the others."""
_SEPARATORS = ",;\t|"
_COMMA_OF_PROSE = re.compile(r"(?<=\d),(?=\d)|,(?=\s)")
_TEXT_FORMULA = re.compile(r'\s*="((?:[^"]|"")*)"\s*')
"""Exporters write ="02108" so that a spreadsheet keeps the zero."""
_COLUMN_NAME = re.compile(r"\w+_\w+|id|code|name|value", re.IGNORECASE)


@dataclass
class _Separated(Grid):
    text: str = ""
    separator: str = ""

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(cause, self.path, line)

    def rows(self, numeric: Collection[int] = ()) -> Iterator[Row]:
        taken: list[str] = []

        def lines() -> Iterator[str]:
            for match in _LINE.finditer(self.text):
                taken.append(line := match[0])
                self.no_line_end = line[-1] not in "\r\n"
                yield line
            yield "\n"  # A cell that is still open runs on into this.

        reader = csv.reader(lines(), delimiter=self.separator, skipinitialspace=True)
        line, has_formulas = 1, '="' in self.text
        try:
            for cells in reader:
                self.open_quote = reader.line_num > line and not self._is_closed("".join(taken))
                if cells:
                    yield line, list(map(_as_shown, cells)) if has_formulas else cells
                line = reader.line_num + 1
                taken.clear()
        except csv.Error:
            cause = f"a cell is longer than {csv.field_size_limit():,} characters; is a quotation left open?"
            raise self.error(cause, line) from None

    def _is_closed(self, row: str) -> bool:
        """Tell whether each cell that starts with a quotation mark ends with one. That of 15" opens none."""
        separator = re.escape(self.separator)
        cell = rf' *+(?:"(?:[^"]++|"")*+"[ \xa0]*|(?!")[^{separator}\r\n]*+)'
        return re.fullmatch(rf"{cell}(?:{separator}{cell})*+[\r\n]*", row) is not None


class _Lines(_Separated):
    def rows(self, numeric: Collection[int] = ()) -> Iterator[Row]:
        for line, match in enumerate(_LINE.finditer(self.text), 1):
            if "\t" in match[0].strip():
                raise self.error("this line has several columns; name the `column` of values", line)
            yield line, [_as_shown(match[0])]


def _as_shown(cell: str) -> str:
    formula = _TEXT_FORMULA.fullmatch(cell)
    return formula[1].replace('""', '"') if formula else cell


def text_grids(path: Path, text: str, headed: bool) -> list[Grid]:
    """List the ways to split a text. Unless it is `headed` or plainly has columns, a line is one value."""
    grids = [_Separated(path, text=text, separator=each) for each in _ONE_COLUMN + _SEPARATORS]
    if headed or any(map(_has_columns, grids[1:])):
        return list(grids)
    return [_Lines(path, header=["value"], text=text)]


def _has_columns(grid: _Separated) -> bool:
    """Tell whether most lines split alike, and not just at commas like those of "Paris, TX" or "1,000 mg"."""
    try:
        rows = [cells for _, cells in grid.top]
    except InputError:
        return False
    widths = Counter(len(cells) for cells in rows if sum(map(bool, cells)) > 1)
    width, count = max(widths.items(), key=lambda item: item[1], default=(0, 0))
    if count < 2 or 2 * count <= len(rows):
        return False
    if grid.separator != ",":
        return True
    first, *others = (cells for cells in rows if len(cells) == width)
    heads_numbers = any(
        not any(map(str.isdigit, name)) and all(map(str.isdigit, column)) and len(column) > 1
        for name, *column in zip(first, *others, strict=True)
    )
    lines = (match[0] for match, _ in zip(_LINE.finditer(grid.text.lstrip()), rows, strict=False))
    bare_commas = sum("," in _COMMA_OF_PROSE.sub("", line) for line in lines)
    return heads_numbers or any(map(_COLUMN_NAME.fullmatch, first)) or 2 * bare_commas >= count
