"""The row of units that some tables have under their header."""

import re
from collections.abc import Container, Iterator
from itertools import chain, islice

from sayagain.inputs.grids import Row
from sayagain.inputs.tables import DataTable
from sayagain.inputs.text import fold

_ROWS_COMPARED = 50
_UNLIKE_THE_REST = (
    "this row is unlike those below it; delete it if it gives units or describes the columns, "
    "or move it further down if it is a record"
)
_FIGURES = re.compile(r"\W*\d[\d\W]*")
"""A number, a price, a date or a time."""
_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_FILLER = re.compile(
    r"[-–—/?]*|(units?|unités?|unidad(es)?|text|texte|texto|string):?"
    r"|\(?(#?n[/.]?[acd]\.?|nan|null|none|unknown|tb[acd]|poa|on request|inconnu|desconocido)\)?",
    re.IGNORECASE,
)
"""What people write in a cell that has no value."""
_SIZE = re.compile(r"\w|[SML]{2}")
"""As likely a size or a grade as a unit."""
_WORD = re.compile(r"[^\s()\[\],:]+")
_UNIT = re.compile(
    r"((in|en) )?([$€£¥%\"]|°[CF]?|usd|eur|gbp|chf|cad|aud|mxn|jpy|(dollar|euro|pound|cent)s?"
    r"|[kmgt](b|o|hz)|hz|[mk]?(g|w|wh|ah|v)|[mck]?m[²³23]?|[mc]?l|lbs?|oz|in|inch(es)?|ft|sq ft|mi(les)?|mph"
    r"|hp|rpm|px|kcal|m?s|sec|mins?|h|hrs?|(second|minute|hour|day|week|month|year|star)s?|pcs|count"
    r"|hh:mm|[ymd]{2,4}([-/.][ymd]{2,4}){2})(/\w+)?",
    re.IGNORECASE,
)


def rows_under_units(table: DataTable) -> Iterator[Row]:
    """Yield a table's rows, without a first one that only gives units. One that may do so is refused."""
    rows = table.rows()
    top = list(islice(rows, _ROWS_COMPARED))
    if (verdict := _starts_with_units(table.header, [cells for _, cells in top])) is None:
        raise table.error(_UNLIKE_THE_REST, top[0][0])
    # Files that were joined end to end repeat it.
    return (row for row in chain(top, rows) if not verdict or row[1] != top[0][1])


def line_of_units(table: DataTable, used: Container[int]) -> int | None:
    """Return the first row's line if it is `used` and only gives units. One that may do so is refused."""
    width = len(table.header)
    top = [
        (line, (cells + [""] * width)[:width]) for line, cells in table.grid.top if line > table.header_line
    ]
    if width == 1 or not top or top[0][0] not in used:
        return None
    if (verdict := _starts_with_units(table.header, [cells for _, cells in top])) is None:
        raise table.error(_UNLIKE_THE_REST, top[0][0])
    return top[0][0] if verdict else None


def _starts_with_units(header: list[str], rows: list[list[str]]) -> bool | None:
    """Tell whether the first row gives units, or return None if it is unclear what it is."""
    if len(rows) < 2:
        return False
    over_amounts, names, like_the_rest = list[str](), list[str](), list[str]()
    has_remarks = describes = False
    for column, first, *others in zip(header, *rows, strict=True):
        if _FILLER.fullmatch(first):
            continue
        below = [cell for cell in others if not _FILLER.fullmatch(cell)]
        amounts = sum(map(_is_amount, below))
        is_of_amounts = 2 * amounts > len(below)
        if _is_amount(first) or (first in below and not (is_of_amounts and _is_plainly_a_unit(first))):
            like_the_rest.append(first)
        elif is_of_amounts:
            over_amounts.append(first)
            words = _WORD.findall(fold(first))  # as in "RAM in GB" and "Memory size"
            describes |= fold(column) in words or (len(words) > 1 and _is_plainly_a_unit(words[-1]))
        elif _BRACKETED.fullmatch(first) or (amounts and _is_plainly_a_unit(first) and not rows[0][0]):
            has_remarks = True
        else:
            names.append(first)
    has_unit = any(map(_is_plainly_a_unit, over_amounts))
    if like_the_rest:
        is_doubtful = has_unit and not names and all(map(_is_amount, like_the_rest))
    elif names:
        is_doubtful = has_unit or describes or len(over_amounts) > 1
    elif has_unit and all(map(_may_be_a_unit, over_amounts)):
        return True
    else:
        is_doubtful = bool(over_amounts or has_remarks) and len(header) > 1
    return None if is_doubtful else False


def _is_amount(cell: str) -> bool:
    """Tell whether a cell is figures, with or without a unit: "8", "8 GB", "EUR 900"."""
    if _UNIT.fullmatch(cell) or not any(map(str.isdigit, cell)):  # "m2" is a unit, despite its digit.
        return False
    return bool(_FIGURES.fullmatch(cell) or _UNIT.fullmatch(cell.strip("0123456789.,- \xa0")))


def _is_plainly_a_unit(cell: str) -> bool:
    if _BRACKETED.fullmatch(cell):
        return bool(_UNIT.fullmatch(cell[1:-1].strip()))
    return bool(_UNIT.fullmatch(cell)) and not _SIZE.fullmatch(cell)


def _may_be_a_unit(cell: str) -> bool:
    return bool(_BRACKETED.fullmatch(cell) or _UNIT.fullmatch(cell))
