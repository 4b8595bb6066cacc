"""The row of units that some tables have under their header."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from sayagain.inputs.grids import Row
from sayagain.inputs.tables import DataTable

_ROWS_COMPARED = 50
_FIGURES = re.compile(r"\W*\d[\d\W]*")
"""A number, a price, a date or a time."""
_BRACKETED = re.compile(r"\(.*\)|\[.*\]")
_FILLER = re.compile(r"[-–—/]*|(units?|unités?|unidad(es)?|text|texte|texto|string):?", re.IGNORECASE)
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
    return chain(top[len(top) > 1 and _starts_with_units(table, top) :], rows)


def _starts_with_units(table: DataTable, rows: list[Row]) -> bool:
    over_figures, over_text = list[str](), list[str]()
    for first, *others in zip(*(cells for _, cells in rows), strict=True):
        below = list(filter(None, others))
        if _FILLER.fullmatch(first):
            continue
        if first in below or _FIGURES.fullmatch(first):
            return False
        is_of_figures = 2 * sum(bool(_FIGURES.fullmatch(cell)) for cell in below) > len(below)
        (over_figures if is_of_figures else over_text).append(first)
    if all(map(_is_unit, over_figures)) and all(map(_BRACKETED.fullmatch, over_text)):
        return bool(over_figures or over_text)
    # Beside a name, a lone letter is likelier to be a size than a unit.
    has_units = any(_is_unit(cell) and not re.fullmatch(r"\w", cell) for cell in over_figures)
    if has_units or (not over_text and len(table.header) > 1):
        raise table.error(
            "this row has words where the others have numbers; delete it if it gives units, "
            "or move it further down if it is a record",
            rows[0][0],
        )
    return False


def _is_unit(cell: str) -> bool:
    return bool(_BRACKETED.fullmatch(cell) or _UNIT.fullmatch(cell))
