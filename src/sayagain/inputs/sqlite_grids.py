"""The tables and views of a SQLite database as rows."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from sayagain.errors import InputError
from sayagain.inputs import limits
from sayagain.inputs.grids import Grid, Row, cell_text
from sayagain.inputs.text import tidy

_CANNOT_MAKE_FILES = ("SQLITE_CANTOPEN", "SQLITE_READONLY_DIRECTORY", "SQLITE_READONLY_CANTINIT")


class _SqliteTable(Grid):
    def rows(self, numeric: Collection[int] = ()) -> Iterator[Row]:
        # SQL has no parameters for names. This one comes from the file's own catalog, and is quoted.
        identifier, number = '"' + self.name.replace('"', '""') + '"', 0
        with _connection(self.path) as connection:
            connection.text_factory = bytes.decode  # The default's error repeats the cell.
            try:
                for number, cells in enumerate(connection.execute(f"SELECT * FROM {identifier}"), 1):
                    yield number, list(map(cell_text, cells))
            except UnicodeDecodeError:
                raise self.error("a cell's text is not UTF-8", number + 1) from None


def sqlite_grids(path: Path) -> list[Grid]:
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


@contextmanager
def _connection(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(_address(path), uri=True)) as connection:
            connection.set_progress_handler(lambda: True, limits.SQLITE_STEPS)
            connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 16 * limits.MEGABYTE)
            yield connection
    except sqlite3.Error as error:
        endless = str(error) == "interrupted"
        cause = f"a view takes more than the limit of {limits.SQLITE_STEPS:,} steps" if endless else error
        raise InputError(f"the SQLite database cannot be read: {cause}", path) from None


def _address(path: Path) -> str:
    """Give the URI that opens a database read-only, even where no file can be made beside it.

    To read in WAL mode, SQLite makes two such files. `immutable` needs neither, but takes no locks and
    ignores the write-ahead log, so it serves only where the usual way fails and the log is empty.
    """
    address, log = f"{path.resolve().as_uri()}?mode=ro", Path(f"{path.resolve()}-wal")
    try:
        with closing(sqlite3.connect(address, uri=True)) as connection:
            connection.execute("PRAGMA schema_version")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname not in _CANNOT_MAKE_FILES:
            raise
        if log.is_file() and log.stat().st_size:
            raise InputError(
                f"the latest changes are in {log.name}, which SQLite cannot read in a read-only folder; "
                "run `PRAGMA wal_checkpoint(TRUNCATE)` before copying the database there",
                path,
            ) from None
        return f"{address}&immutable=1"
    return address
