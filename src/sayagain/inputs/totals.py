"""The row of totals that some tables end with. Total is also the name of a company."""

import math
import re
from collections.abc import Iterable
from itertools import pairwise

from sayagain.inputs.lost_cells import UNCOMPUTED
from sayagain.inputs.text import number

_LABEL = re.compile(r"(grand )?totals?( général)?:?|sum", re.IGNORECASE)


def is_labelled_total(cells: list[str]) -> bool:
    return _LABEL.fullmatch(next(filter(None, cells))) is not None


def is_total(cells: list[str], above: Iterable[list[str]]) -> bool | None:
    """Tell whether a row that is labelled as a total is one, or return None if it may as well be a record."""
    label = next(at for at, cell in enumerate(cells) if cell)
    sums, has_gap, has_words = list[bool | None](), False, False
    for at, (cell, *column) in enumerate(zip(cells, *above, strict=True)):
        if cell == UNCOMPUTED:
            sums.append(None if UNCOMPUTED in column else True)
        elif any(map(str.isdigit, cell)):
            readings = {_is_sum(cell, column, mark) for mark in ".,"}
            sums.append(next(each for each in (True, None, False) if each in readings))
        elif any(map(str.isalpha, cell)):
            has_words |= at != label
        else:
            has_gap |= all(column)
    if all(each is False for each in sums):
        return False
    return True if not has_words and (has_gap or all(sums)) else None


def _is_sum(cell: str, column: list[str], decimal_mark: str) -> bool | None:
    """Tell whether a column adds up to a cell, or return None if it may well do so by chance."""
    total = number(cell, decimal_mark)
    amounts = [amount for each in column if (amount := number(each, decimal_mark))]
    if not total or not math.isclose(sum(amounts), total, rel_tol=1e-3):
        return False
    # With one amount the steps are alike too, as they are in rows that are numbered 1, 2, 3.
    return True if len({later - earlier for earlier, later in pairwise([*amounts, total])}) > 1 else None
