"""Each file format as numbered rows of text. `tables` finds the header in them."""

import csv
import json
import re
import sqlite3
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from sayagain.errors import InputError
from sayagain.inputs import limits
from sayagain.inputs.text import check_file, quoted, read_text, tidy

Row = tuple[int, list[str]]

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_CELL_ADDRESS = re.compile(rb"""\sr=["']([A-Za-z]+)(\d{1,12})["']""")
# The unit separator is for a table of one column, whose cells may hold any of the others.
_SEPARATORS = "\x1f,;\t|"
_NOT_A_TASK = "give a table or a list here, such as the file that a slot's `values` names"


@dataclass
class Grid:
    """A sheet, a table, or a text file split one way."""

    path: Path
    name: str = ""
    header: list[str] | None = None
    """Given by formats that keep it apart from the rows."""

    kind = "table"
    separator = ""
    # About the row that was read last.
    no_line_end = False
    open_quote = False

    def rows(self) -> Iterator[Row]:
        raise NotImplementedError

    @cached_property
    def top(self) -> list[Row]:
        """The rows that could be the header."""
        if self.header is not None:
            return [(0, self.header)]
        filled = (row for row in self.rows() if any(map(str.strip, row[1])))
        rows = []
        try:
            for line, cells in islice(filled, limits.TITLE_ROWS):
                rows.append((line, [tidy(cell) for cell in cells[: limits.COLUMNS + 1]]))
        except InputError:
            # This may be the wrong way to split the file. If it is the right one, reading it fails again.
            if not rows:
                raise
        return rows

    def error(self, cause: str, line: int | None = None) -> InputError:
        unit = "row" if self.kind == "sheet" else "record"
        place = [f"{self.kind} {quoted(self.name)}"] * bool(self.name) + [f"{unit} {line}"] * bool(line)
        return InputError(f"{', '.join(place)}: {cause}" if place else cause, self.path)


def grids_in(path: Path, headed: bool) -> list[Grid]:
    """List the ways to read a file. Unless it is `headed`, plain text is one value a line."""
    check_file(path, limits.TABLE_BYTES)
    with path.open("rb") as file:
        start = file.read(16)
    suffix = path.suffix.lower()
    if start == b"SQLite format 3\0" or suffix in (".db", ".sqlite", ".sqlite3"):
        return _sqlite_tables(path)
    if suffix in (".xls", ".xlsb", ".ods", ".numbers"):
        raise InputError(f"{suffix} files are not read; save it as .xlsx or .csv", path)
    if suffix in (".yaml", ".yml"):
        raise InputError(f"this is a task file, or other YAML; {_NOT_A_TASK}", path)
    if start.startswith(b"PK\3\4") or suffix == ".xlsx":
        return _sheets(path)
    text = read_text(path, limits.TABLE_BYTES)
    if not text or text.isspace():
        raise InputError("the file is empty", path)
    if suffix == ".json":
        return _json_tables(path, text)
    if headed or suffix in (".csv", ".tsv"):
        return [_Text(path, text=text, separator=separator) for separator in _SEPARATORS]
    return [_Lines(path, header=["value"], text=text)]


def _cell_text(cell: Any) -> str:
    match cell:
        case str():
            return cell
        case None | bytes():
            return ""
        case bool():
            return str(cell).lower()
        case float():
            return f"{cell:.15g}"
        case datetime() if cell.time() == time():
            return cell.date().isoformat()
        case datetime() | time():
            return str(cell).removesuffix(":00")
        case timedelta():
            minutes, seconds = divmod(round(cell.total_seconds()), 60)
            return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}".removesuffix(":00")
        case list():
            return "; ".join(map(_cell_text, cell))
        case dict():
            return "; ".join(f"{key}: {_cell_text(item)}" for key, item in cell.items())
    return str(cell)


@dataclass
class _Text(Grid):
    text: str = ""
    separator: str = ""

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(cause, self.path, line)

    def rows(self) -> Iterator[Row]:
        quotes = 0

        def lines() -> Iterator[str]:
            nonlocal quotes
            for match in _LINE.finditer(self.text):
                line = match[0]
                quotes += line.count('"')
                self.no_line_end = line[-1] not in "\r\n"
                yield line
            yield "\n"  # A cell that is still open runs on into this.

        reader = csv.reader(lines(), delimiter=self.separator, skipinitialspace=True)
        line = 1
        try:
            for cells in reader:
                self.open_quote = reader.line_num > line and quotes % 2 == 1
                if cells:
                    yield line, cells
                line, quotes = reader.line_num + 1, 0
        except csv.Error:
            cause = f"a cell is longer than {csv.field_size_limit():,} characters; is a quotation left open?"
            raise self.error(cause, line) from None


class _Lines(_Text):
    def rows(self) -> Iterator[Row]:
        for line, match in enumerate(_LINE.finditer(self.text), 1):
            if "\t" in match[0].strip():
                raise self.error("this line has several columns; name the `column` of values", line)
            yield line, [match[0]]


@dataclass
class _Sheet(Grid):
    kind = "sheet"

    def rows(self) -> Iterator[Row]:
        with _reading_workbook(self.path), CalamineWorkbook.from_path(self.path) as workbook:
            sheet = workbook.get_sheet_by_name(self.name, load_merged_cells=True)
        if sheet.start is None:
            return
        # A cell that is merged downwards speaks for each of its rows.
        merged_until = {start: end[0] for start, end in sheet.merged_cell_ranges if end[0] > start[0]}
        carried: dict[int, tuple[str, int]] = {}
        for row, cells in enumerate(sheet.iter_rows()):
            texts = list(map(_cell_text, cells))
            for position, text in enumerate(texts if merged_until else ()):
                if last_row := merged_until.get((row, position + sheet.start[1])):
                    carried[position] = text, last_row
                elif position in carried and row <= carried[position][1]:
                    texts[position] = carried[position][0]
            yield row + 1, texts


@contextmanager
def _reading_workbook(path: Path) -> Iterator[None]:
    try:
        yield
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"the workbook is damaged, locked or not xlsx ({error})", path) from None


def _sheets(path: Path) -> list[Grid]:
    with _reading_workbook(path):
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > limits.TABLE_BYTES:
                most = limits.TABLE_BYTES // limits.MEGABYTE
                raise InputError(f"unpacked, the workbook is larger than the limit of {most} MB", path)
            if any(_span(archive.read(member)) > limits.CELLS for member in archive.infolist()):
                cause = f"a sheet spans more than the limit of {limits.CELLS:,} cells; delete far-off cells"
                raise InputError(cause, path)
        with CalamineWorkbook.from_path(path) as workbook:
            return [_Sheet(path, name) for name in workbook.sheet_names]


def _span(xml: bytes) -> int:
    """Count the cells up to the farthest one. The reader sets memory aside even for empty ones."""
    columns, last_row = set(), 0
    for address in _CELL_ADDRESS.finditer(xml):
        columns.add(address[1])
        last_row = max(last_row, int(address[2]))
    numbers = (
        sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(column.upper()[:-8:-1]))
        for column in columns
    )
    return last_row * max(numbers, default=0)


@dataclass
class _JsonList(Grid):
    items: tuple[Any, ...] = ()

    def rows(self) -> Iterator[Row]:
        header = self.header or []
        if len(self.items) * len(header) > limits.CELLS:
            raise self.error(f"more cells than the limit of {limits.CELLS:,}")
        for number, item in enumerate(self.items, 1):
            if isinstance(item, list):
                cells = item
            else:
                cells = [item.get(name) for name in header] if isinstance(item, dict) else [item]
            if header and (len(cells) > len(header) or (isinstance(item, list) and item)):
                raise self.error("a list stands among values or objects", number)
            try:
                yield number, list(map(_cell_text, cells))
            except RecursionError:
                raise self.error("nested too deeply", number) from None


def _json_tables(path: Path, text: str) -> list[Grid]:
    def without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        record: dict[str, Any] = {}
        for key, item in pairs:
            if (key := tidy(key)) in record:
                raise InputError(f"an object has the key {quoted(key)} twice", path)
            record[key] = item
        return record

    try:
        data = json.loads(
            text,
            parse_int=str,
            parse_float=str,
            parse_constant=lambda _: None,
            object_pairs_hook=without_duplicates,
        )
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg}", path, error.lineno) from None
    except RecursionError:
        raise InputError("nested too deeply", path) from None
    named = data if isinstance(data, dict) else {"": data}
    if isinstance(named.get("slots"), dict):
        raise InputError(f"this is a task file; {_NOT_A_TASK}", path)
    lists = {name: items for name, items in named.items() if isinstance(items, list)}
    if not lists:
        raise InputError("expected a list of values or of objects, or an object that holds one", path)
    return [_JsonList(path, name, _json_header(name, items), tuple(items)) for name, items in lists.items()]


def _json_header(name: str, items: list[Any]) -> list[str] | None:
    if items and all(isinstance(item, list) for item in items):
        return None
    keys = dict.fromkeys(chain.from_iterable(item for item in items if isinstance(item, dict)))
    return list(keys) or [name or "value"]


class _SqliteTable(Grid):
    @contextmanager
    def cursor(self) -> Iterator[sqlite3.Cursor]:
        # SQL has no parameters for names. This one comes from the file's own catalog, and is quoted.
        identifier = '"' + self.name.replace('"', '""') + '"'
        with _connection(self.path) as connection:
            yield connection.execute(f"SELECT * FROM {identifier}")

    def rows(self) -> Iterator[Row]:
        with self.cursor() as cursor:
            for number, cells in enumerate(cursor, 1):
                yield number, list(map(_cell_text, cells))


@contextmanager
def _connection(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
            connection.set_progress_handler(lambda: True, limits.SQLITE_STEPS)
            connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 16 * limits.MEGABYTE)
            yield connection
    except sqlite3.Error as error:
        endless = str(error) == "interrupted"
        cause = f"a view takes more than the limit of {limits.SQLITE_STEPS:,} steps" if endless else error
        raise InputError(f"the SQLite database cannot be read: {cause}", path) from None


def _sqlite_tables(path: Path) -> list[Grid]:
    with _connection(path) as connection:
        names = connection.execute(
            "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
        ).fetchall()
        catalog = "SELECT name FROM pragma_table_xinfo(?) WHERE hidden != 1"
        tables: list[Grid] = []
        for (name,) in names:
            with suppress(sqlite3.OperationalError):  # A broken view must not hide the other tables.
                header = [tidy(column) for (column,) in connection.execute(catalog, (name,))]
                tables.append(_SqliteTable(path, name, header))
        return tables
