"""What calamine does not read from an xlsx file: number formats, uncomputed formulas and hidden rows."""

import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from io import BytesIO
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from sayagain.inputs.number_formats import BUILT_IN

_FILLED_CELL = re.compile(rb"""\sr=["']([A-Za-z]+)(\d{1,12})["'][^<>]*(?<!/)>(?!\s*</)""")
_FORMULA_OR_HIDDEN = re.compile(rb"""[<:]f[\s>/]|hidden=["'][1t]""")
_TRUE = ("1", "true")


@dataclass
class Marks:
    """A sheet's formats, uncomputed formulas and hidden rows. Rows count from 1 and columns from 0."""

    formats: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    """For a row, the number format of each of its columns that has one."""
    uncomputed: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    """For a row, its columns that hold a formula with no stored result."""
    hidden_rows: set[int] = field(default_factory=set)


class SheetMarkup:
    def __init__(self, archive: ZipFile, sheet: str) -> None:
        """Raises `LookupError` or `SyntaxError` if the workbook is damaged."""
        self._archive = archive
        self._members = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
        workbook = fromstring(self._read("xl/workbook.xml"))
        links = fromstring(self._read("xl/_rels/workbook.xml.rels"))
        targets = {link.attrib["Id"]: posixpath.join("/xl", link.attrib["Target"]) for link in links}
        entry = {each.get("name"): each for each in workbook.iterfind("{*}sheets/{*}sheet")}[sheet]
        link = {_local(key): value for key, value in entry.items()}["id"]
        self._xml = self._read(posixpath.normpath(targets[link].replace("/xl/xl/", "/xl/")).lstrip("/"))
        # Programs that cannot compute formulas ask for this, and some store 0 for each result meanwhile.
        settings = workbook.iterfind("{*}calcPr")
        self._awaits_computing = any(each.get("fullCalcOnLoad") in _TRUE for each in settings)

    def span(self) -> int:
        """Count the cells up to the farthest filled one. Calamine sets memory aside for all of them."""
        columns, last_row = set(), 0
        for address in _FILLED_CELL.finditer(self._xml):
            columns.add(address[1])
            last_row = max(last_row, int(address[2]))
        return last_row * max((_column(letters.decode()) + 1 for letters in columns), default=0)

    def marks(self) -> Marks:
        """Raises `ValueError` or `SyntaxError` if the sheet is damaged."""
        marks, formats, row = Marks(), self._formats(), 0
        if not formats and not _FORMULA_OR_HIDDEN.search(self._xml):
            return marks
        for _, element in iterparse(BytesIO(self._xml)):
            if _local(element.tag) != "row":
                continue
            row, column = int(element.get("r", row + 1)), -1
            if element.get("hidden") in _TRUE:
                marks.hidden_rows.add(row)
            for cell in element:
                column = (
                    _column(letters) if (letters := cell.get("r", "").rstrip("0123456789")) else column + 1
                )
                if self._is_uncomputed(cell):
                    marks.uncomputed[row].append(column)
                elif len(cell) and (code := formats.get(cell.get("s", "0"))):
                    marks.formats[row][column] = code
            element.clear()
        return marks

    def _is_uncomputed(self, cell: Element) -> bool:
        parts = {_local(part.tag): part.text for part in cell}
        if "f" not in parts or "is" in parts:
            return False
        if cell.get("t") == "str" and "v" in parts:  # The result may be the empty text.
            return self._awaits_computing and not parts["v"]
        return not parts.get("v") or (self._awaits_computing and parts["v"] == "0")

    def _formats(self) -> dict[str, str]:
        """Give the number format of each style that has one, by the style's number."""
        if "xl/styles.xml" not in self._members:
            return {}
        styles = fromstring(self._read("xl/styles.xml"))
        own = styles.iterfind("{*}numFmts/{*}numFmt")
        codes = BUILT_IN | {each.attrib["numFmtId"]: each.attrib["formatCode"] for each in own}
        used = (codes.get(each.get("numFmtId", ""), "") for each in styles.iterfind("{*}cellXfs/{*}xf"))
        return {str(number): code for number, code in enumerate(used) if {"0", "#"} & {*code}}

    def _read(self, name: str) -> bytes:
        return self._archive.read(self._members[name.lower()])


def _local(name: str) -> str:
    return name.rpartition("}")[2]


@lru_cache(maxsize=4096)
def _column(letters: str) -> int:
    """Turn a column's letters into its number. Seven letters are already far beyond any limit."""
    places = enumerate(letters.upper()[:-8:-1])
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in places) - 1
