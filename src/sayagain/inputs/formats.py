"""Choosing the reader for a table's file."""

from pathlib import Path

from sayagain.errors import InputError
from sayagain.inputs import limits
from sayagain.inputs.grids import NOT_A_TASK, Grid
from sayagain.inputs.json_grids import json_grids
from sayagain.inputs.text import check_file, read_text
from sayagain.inputs.text_grids import text_grids


def grids_in(path: Path, headed: bool, language: str) -> list[Grid]:
    """List the ways to read a file. Unless it is `headed`, plain text may be one value a line."""
    check_file(path, limits.TABLE_BYTES)
    with path.open("rb") as file:
        start = file.read(16)
    suffix = path.suffix.lower()
    if start == b"SQLite format 3\0" or suffix in (".db", ".sqlite", ".sqlite3"):
        from sayagain.inputs.sqlite_grids import sqlite_grids  # slow to import, and most tables are text

        return sqlite_grids(path)
    if suffix in (".xls", ".xlsb", ".ods", ".numbers"):
        raise InputError(f"{suffix} files are not read; save it as .xlsx or .csv", path)
    if suffix in (".yaml", ".yml"):
        raise InputError(f"this is a task file, or other YAML; {NOT_A_TASK}", path)
    if start.startswith(b"PK\3\4") or suffix == ".xlsx":
        from sayagain.inputs.sheet_grids import sheet_grids  # as above

        return sheet_grids(path)
    text = read_text(path, limits.TABLE_BYTES, language)
    if not text or text.isspace():
        raise InputError("the file is empty", path)
    if suffix == ".json":
        return json_grids(path, text)
    return text_grids(path, text, headed or suffix in (".csv", ".tsv"))
