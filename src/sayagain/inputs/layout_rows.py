"""Rows under a header that belong to a table's layout and hold no record: footers, headings and headers."""

import re
from collections.abc import Sequence

from sayagain.inputs.text import fold

_FOOTER = re.compile(
    r"((report|list|data) )?(exported|generated|downloaded)( (by|on|at|from|with)\b|:| \d{4}-)"
    r"|(exporté|généré) (par|le)\b|(exportado|generado) (por|el)\b"
    r"|page \d+ of \d+$|\(\d+ rows?( affected)?\)$|end of (report|list)$",
    re.IGNORECASE,
)
_FOOTER_OR_NAME = re.compile(
    r"(printed|created|prepared|extracted|(last )?updated)( (by|on|at|from)\b|:)|(source|note)s?:"
    r"|©|copyright [©(\d]",
    re.IGNORECASE,
)
"""A value may begin so too, as "Printed on Demand" does."""
_MOST_FOOTER_CELLS = 2
"""A label, and a name or a date."""
_USUAL_COLUMN_WORDS = frozenset(("id", "code", "name", "value", "number"))
_WORD = re.compile(r"[^\W_]+")
_DIGIT = re.compile(r"\d")
_SEPARATOR = re.compile(r"[,;\t|]")


def is_footer(cells: Sequence[str]) -> bool:
    """Tell whether a row is plainly a footer, such as "Exported by Jo"."""
    return len(cells) - cells.count("") <= _MOST_FOOTER_CELLS and bool(_FOOTER.match(_first(cells)))


def may_be_footer(cells: Sequence[str]) -> bool:
    return any(opening.match(_first(cells)) for opening in (_FOOTER, _FOOTER_OR_NAME))


def _first(cells: Sequence[str]) -> str:
    return next(filter(None, cells), "")


class Header:
    """Compares rows with a table's header."""

    def __init__(self, names: Sequence[str], merged: Sequence[range]) -> None:
        """`merged` has the columns of each of the header's cells that is merged across several."""
        self._names, self._merged = list(map(fold, names)), merged
        self._words = _USUAL_COLUMN_WORDS.union(*map(_WORD.findall, self._names))

    def is_repeated_by(self, cells: Sequence[str]) -> bool:
        """Tell whether a row is the header again. In a table of one column, it could be a value."""
        return len(cells) > 1 and fold(cells[0]) == self._names[0] and list(map(fold, cells)) == self._names

    def is_like(self, cells: Sequence[str]) -> bool:
        """Tell whether a row may be another header, with the columns in another order or in other words."""
        if _DIGIT.search("".join(cells)) or not self._is_a_column_name(_first(cells)):
            return False
        filled = [fold(cell) for cell in cells if cell]
        if len(filled) == 1:
            # A header such as "name,code" stays in one cell if a title was taken for the header.
            return filled[0] in self._names or _SEPARATOR.search("".join(cells)) is not None
        return len(set(filter(self._is_a_column_name, filled))) > 1

    def is_continued_by(self, cells: Sequence[str]) -> bool:
        """Tell whether the first row may name the columns that a merged cell of the header spans."""
        is_split = any(any(cells[span.start + 1 : span.stop]) for span in self._merged)
        return is_split and all(
            fold(cell) in ("", name) or any(at in span for span in self._merged)
            for at, (cell, name) in enumerate(zip(cells, self._names, strict=True))
        )

    def columns_under_heading(self, cells: Sequence[str], merged: Sequence[range]) -> int:
        """Count the named columns that a row's only cell is merged across, unless the header's is too."""
        if not merged or sum(map(bool, cells)) > 1:
            return 0
        spans = (span for span in merged if span not in self._merged and any(cells[span.start : span.stop]))
        return sum(bool(name) for span in spans for name in self._names[span.start : span.stop])

    def _is_a_column_name(self, cell: str) -> bool:
        words = _WORD.findall(cell.casefold())
        return bool(words) and self._words.issuperset(words)
