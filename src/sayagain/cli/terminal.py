"""Printing. Users' text is never read as markup or as a terminal's control codes."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rich import box, progress
from rich.console import Console
from rich.table import Table
from rich.text import Text

from sayagain.progress import Progress

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)


def say(text: str = "", style: str = "") -> None:
    Console(soft_wrap=True).print(Text(printable(text), style))


def print_json(data: Any, indent: int | None = 2) -> None:
    print(json.dumps(data, indent=indent, allow_nan=False))


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for title in header:
        table.add_column(Text(printable(title)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console()
    (console if console.is_terminal else Console(width=200)).print(table)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Show progress on standard error: a bar in a terminal, and elsewhere a line for each stage."""
    console = Console(stderr=True, markup=False, highlight=False)
    columns = progress.TextColumn("{task.description}", markup=False), progress.BarColumn()
    with progress.Progress(
        *columns,
        progress.TimeElapsedColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    ) as bar:
        row = bar.add_task("Starting", total=1.0)

        def show(stage: str, done: float) -> None:
            if not console.is_terminal and stage != bar.tasks[0].description:
                console.print(printable(stage))
            bar.update(row, description=stage, completed=done)

        yield show
