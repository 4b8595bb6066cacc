"""One offline HTML file from plain parts. Every string is text: nothing given here is read as markup."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from sayagain.report.charts import Histogram, Plot
from sayagain.report.graph import Graph

_NUMERIC = re.compile(r"[-+−<]?[\d.,]+ ?(%|s)?( ±[\d.,]+)?|–|")
_PROSE = 40
"""A table with longer cells than this becomes a list of cards on a phone."""


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Note:
    """Small print, such as a method."""

    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Code:
    text: str
    file_name: str = ""
    """If given, a link saves the text under this name."""


@dataclass(frozen=True)
class Tiles:
    """Headline figures, each a name, a figure and a remark."""

    items: Sequence[tuple[str, str, str]]


@dataclass(frozen=True)
class Table:
    """A table whose first column names the rows, with a remark after any line break."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    bold_row: int | None = None

    @property
    def numeric(self) -> list[bool]:
        return [
            all(_NUMERIC.fullmatch(row[column]) for row in self.rows) for column in range(len(self.header))
        ]

    @property
    def has_prose(self) -> bool:
        return any(len(cell) > _PROSE for row in self.rows for cell in row)


@dataclass(frozen=True)
class Matrix:
    """Chances between up to 52 things, by row and then column. Columns go by their rows' letters."""

    corner: str
    names: Sequence[str]
    chances: Sequence[Sequence[float]]


@dataclass(frozen=True)
class Details:
    """Blocks that stay folded until the reader opens them."""

    summary: str
    blocks: Sequence["Block"]
    is_open: bool = False


@dataclass(frozen=True)
class Columns:
    """Blocks that stand side by side where there is room."""

    blocks: Sequence["Block"]


Block = (
    str
    | Heading
    | Note
    | Bullets
    | Code
    | Tiles
    | Table
    | Matrix
    | Details
    | Columns
    | Plot
    | Histogram
    | Graph
)
"""A string is a paragraph."""


@dataclass(frozen=True)
class PageSection:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Page:
    """A whole report, which `html` turns into the text of one file."""

    title: str
    lead: str
    """The finding, in a sentence or two."""
    sections: Sequence[PageSection]
    opening: Sequence[Block] = ()
    """Between the lead and the list of sections."""

    def html(self) -> str:
        return _templates().get_template("page.html").render(page=self)


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("sayagain.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    return environment
