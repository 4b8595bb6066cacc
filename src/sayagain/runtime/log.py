"""The call log: JSON Lines, one finished call a line, for simulated and live calls alike."""

import codecs
import json
import os
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path

from pydantic import ValidationError

from sayagain.errors import InputError
from sayagain.files import replacing
from sayagain.inputs import limits
from sayagain.inputs.json_lines import stops_short
from sayagain.runtime.masking import masked
from sayagain.runtime.records import CallRecord, record_json, record_reader

FORMAT, VERSION = "sayagain-call", 1
LONGEST_LINE = 64 * limits.MEGABYTE
_OPENING = f'{{"format":"{FORMAT}"'


def log_line(call: CallRecord) -> str:
    return record_json(call, format=FORMAT, version=VERSION) + "\n"


def replace_log(path: Path, calls: Iterable[CallRecord], keep: int = 0) -> list[CallRecord]:
    """Write a new log of simulated calls, all or nothing. Returns the first `keep`."""
    _check_is_log(path)
    if path.is_file() and any(call.goal is None for call in LogReader(path)):
        raise InputError("this log holds live calls, which would be lost; choose another file", path)
    kept: list[CallRecord] = []
    with replacing(path) as file:
        for call in calls:
            file.write(log_line(call))
            if len(kept) < keep:
                kept.append(call)
    return kept


def _check_is_log(path: Path) -> None:
    if path.exists():
        with path.open("rb") as file:
            opening = file.read(1000).removeprefix(codecs.BOM_UTF8).strip()
        if FORMAT.encode() not in opening and not _OPENING.encode().startswith(opening):
            raise InputError("this file is not a call log, so it was left as it is; choose another", path)


class CallLog:
    """Appends to a file that only its owner can read. Threads and processes can share the file."""

    def __init__(self, path: str | Path, mask: Iterable[str] = ()) -> None:
        """Open or create a log. `mask` names the slots whose values must not be written.

        Raises `InputError` if the file is something else, and `OSError` if it cannot be written.
        """
        self.path, self._lock = Path(path), threading.Lock()
        self.mask = frozenset([mask] if isinstance(mask, str) else mask)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        _check_is_log(self.path)
        self._append(b"")

    def write(self, call: CallRecord) -> None:
        self._append(log_line(masked(call, self.mask)).encode())

    def _append(self, line: bytes) -> None:
        # Opened for each call, so that the file can be rotated.
        with (
            self._lock,
            open(self.path, "a+b", opener=lambda path, flags: os.open(path, flags, 0o600)) as file,
        ):
            if line and file.tell():
                file.seek(-1, os.SEEK_END)
                if file.read(1) != b"\n":  # a crash cut the last line off
                    line = b"\n" + line
            file.write(line)


class LogReader:
    """Iterates over a log's calls, holding one at a time."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.line = 0
        """Of the call last given."""
        self.cut_off: list[int] = []
        """The lines passed over because they stop short, as after a crash."""

    def __iter__(self) -> Iterator[CallRecord]:
        self.line, self.cut_off = 0, []
        try:
            with self.path.open(encoding="utf-8-sig") as file:
                while text := file.readline(LONGEST_LINE):
                    self.line += 1
                    if len(text) == LONGEST_LINE:
                        raise self._error(f"longer than the limit of {LONGEST_LINE // limits.MEGABYTE} MB")
                    if text.strip() and (call := self._call(text.strip())):
                        yield call
        except UnicodeDecodeError:
            raise InputError("not UTF-8 text, as a call log is; save it as UTF-8", self.path) from None
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror}", self.path) from None

    def _call(self, text: str) -> CallRecord | None:
        try:
            data = json.loads(text)
        except (ValueError, RecursionError):
            if not stops_short(text):
                raise self._error("damaged, or not a call log: this line is not JSON") from None
            self.cut_off.append(self.line)
            return None
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise self._error(f'not a call log: it lacks "format": "{FORMAT}"')
        if (version := data.get("version")) != VERSION:
            newer = isinstance(version, int) and version > VERSION
            raise self._error(
                f"written by a newer sayagain (version {version}; this one reads {VERSION}); upgrade"
                if newer
                else f"damaged: version: expected {VERSION}"
            )
        if data.get("outcome") is None:
            raise self._error("damaged: outcome: the call has none")
        try:
            return record_reader().validate_python(data)
        except ValidationError as error:
            first = error.errors()[0]
            raise self._error(f"damaged: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None

    def _error(self, cause: str) -> InputError:
        return InputError(cause, self.path, self.line)
