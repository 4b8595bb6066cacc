"""One offline HTML file from plain parts. Every string is text: nothing given here is read as markup."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from sayagain.report.charts import Histogram, Plot
from sayagain.report.graph import Graph

_NUMERIC = re.compile(r"[-+−<]?[\d.,]+ ?(%|s)?( ±[\d.,]+)?|–|")
_PROSE, _MOST_COLUMNS = 40, 4
"""A table with longer cells or more columns than this becomes a list of cards on a phone."""

Tone = Literal["win", "loss", "level", ""]


@dataclass(frozen=True)
class Verdict:
    """A decision and its reason, which look different for a win and for a loss."""

    headline: str
    text: str
    tone: Tone = "level"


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
    tones: Sequence[Tone] = ()
    """For the first tiles, whether the figure is better or worse than the one in the remark."""


@dataclass(frozen=True)
class Table:
    """A table whose first column names the rows, with a remark after any line break."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    bold_row: int | None = None
    faults: Mapping[int, str] = field(default_factory=dict)
    """What went wrong in some rows, which then stand out."""

    @property
    def numeric(self) -> list[bool]:
        return [
            all(_NUMERIC.fullmatch(row[column]) for row in self.rows) for column in range(len(self.header))
        ]

    @property
    def layout(self) -> Literal["cards", "wide", "grid"]:
        if self.faults or any(len(cell) > _PROSE for row in self.rows for cell in row):
            return "cards"
        return "wide" if len(self.header) > _MOST_COLUMNS else "grid"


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
    | Verdict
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
    """The finding, in a sentence or two. It may be empty if a `Verdict` opens the page."""
    sections: Sequence[PageSection]
    opening: Sequence[Block] = ()
    """Between the lead and the list of sections."""

    def html(self) -> str:
        return templates().get_template("page.html").render(page=self)


def blocks_html(blocks: Sequence[Block]) -> str:
    """Render some blocks alone, to be put into a page that has the report's styles."""
    return str(templates().get_template("blocks.html").module.show(blocks))  # type: ignore[attr-defined]


@cache
def templates(package: str = "sayagain.report") -> Environment:
    """Load a package's templates, which may use the report's."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("sayagain.report")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    return environment
