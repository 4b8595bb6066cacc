"""Writing tables whose text stays text in a spreadsheet, and reads back as itself through `tables`."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from sayagain.files import replacing

# A spreadsheet that splits on semicolons or tabs starts a cell after one. Text that has an apostrophe
# there already gets another, so that reading takes off exactly what writing put on.
_CELL_START = r"(^|[;\t\r\n])"
_FORMULA = r"""(?=['"\s]*[=+\-@])"""
# People put the same apostrophe before a number or a code such as '02108, so that it keeps its zeros.
_FIGURES = r"(?:\d[\d\s.,:/-]*|0\d\d[^']*)\Z"
_UNGUARDED = re.compile(f"{_CELL_START}{_FORMULA}|^(?='+{_FIGURES})")
_GUARDED = re.compile(f"{_CELL_START}'{_FORMULA}|^'(?='*{_FIGURES})")


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[str | float | None]]) -> None:
    """Write a table that no spreadsheet will run as formulas. None is an empty cell."""
    with replacing(path) as file:
        file.write("\ufeff")  # tells Excel that it is UTF-8
        writer = csv.writer(file)
        writer.writerow(map(_guarded, header))
        writer.writerows(map(_guarded, row) for row in rows)


def _guarded(cell: str | float | None) -> str | float | None:
    return _UNGUARDED.sub(r"\1'", cell) if isinstance(cell, str) else cell


def unguarded(cell: str) -> str:
    """Remove the apostrophe that keeps a spreadsheet from taking a text for a formula or a number."""
    return _GUARDED.sub(r"\1", cell) if "'" in cell else cell
