"""The call log: JSON Lines, one finished call a line, for simulated and live calls alike."""

import codecs
import json
import logging
import re
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from sayagain.errors import InputError
from sayagain.files import replacing
from sayagain.inputs import limits
from sayagain.inputs.json_lines import stops_short
from sayagain.runtime.appending import AppendOnce
from sayagain.runtime.masking import masked
from sayagain.runtime.records import CallRecord, record_json, record_reader

FORMAT, VERSION = "sayagain-call", 1
LONGEST_LINE = 64 * limits.MEGABYTE
_OPENING = f'{{"format":"{FORMAT}"'
_NAMES_FORMAT = re.compile(rf'"format":\s*"{FORMAT}"'.encode())
_ID = re.compile(r'"id":"(\w+)"}\s*$')
"""The last key of a live call's line."""
_OF_AN_ENDING = "outcome", "values", "speaker", "reward", "success", "goal"
"""The keys that, with the call's ID and its length, tell one ending from another."""
MOST_WAITING = 10_000
"""How many calls are kept in memory while the file cannot be written."""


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


def is_call_log(path: Path) -> bool:
    """Tell whether a file's first or second line is a call. The first is cut short in a trimmed log."""
    with path.open("rb") as file:
        return any(_NAMES_FORMAT.search(file.readline(LONGEST_LINE)[:1000]) for _ in range(2))


def _check_is_log(path: Path) -> None:
    if path.is_file() and not is_call_log(path):
        with path.open("rb") as file:
            opening = file.read(1000).removeprefix(codecs.BOM_UTF8).strip()
        if FORMAT.encode() not in opening and not _OPENING.encode().startswith(opening):
            raise InputError("this file is not a call log, so it was left as it is; choose another", path)


def _ending_of(line: bytes) -> int | None:
    """Hash which live call a line is, and how it ended. A retry gives the same, even under another policy."""
    try:
        call = json.loads(line)
        counts = len(call["turns"]), len(call.get("host_steps", ()))
        return hash(json.dumps([call["id"], *counts, *map(call.get, _OF_AN_ENDING)], sort_keys=True))
    except (ValueError, LookupError, TypeError, RecursionError):
        return None


class CallLog:
    """Appends to a file that only its owner can read. Threads and processes can share the file."""

    def __init__(self, path: str | Path, mask: Iterable[str] = ()) -> None:
        """Open or create a log. `mask` names more slots to mask than the task's `sensitive` ones.

        Raises `InputError` if the file is something else, and `OSError` if it cannot be written.
        """
        self.path, self._lock = Path(path), threading.Lock()
        self.mask = frozenset([mask] if isinstance(mask, str) else mask)
        self.dropped = 0
        """How many calls were given up, because too many were waiting."""
        self._waiting: deque[bytes] = deque(maxlen=MOST_WAITING)
        self._file = AppendOnce(self.path, _ending_of)
        _check_is_log(self.path)
        self._file.append()

    @property
    def waiting(self) -> int:
        """How many calls are kept in memory, because the file cannot be written."""
        return len(self._waiting)

    def write(self, call: CallRecord) -> None:
        """Append a call. If the file cannot be written, the call waits for the next `write` or `flush`."""
        line = log_line(masked(call, self.mask)).encode()
        with self._lock:
            was_writable = not self._waiting
            if not (call.id and line in self._waiting):
                self.dropped += len(self._waiting) == MOST_WAITING
                self._waiting.append(line)
            self._flush(warn=was_writable)

    def flush(self) -> None:
        """Try again to write any calls that are waiting."""
        with self._lock:
            self._flush(warn=False)

    def close(self) -> None:
        """Try a last time to write any calls that are waiting, and warn of those that are lost."""
        self.flush()
        if lost := self.waiting + self.dropped:
            logging.getLogger("sayagain").warning("%s lacks %d calls that it could not take", self.path, lost)

    def _flush(self, warn: bool) -> None:
        try:
            while self._waiting:
                self._file.append(self._waiting[0])
                self._waiting.popleft()
        except OSError as error:
            if warn:
                cause = "%s cannot be written (%s), so calls are kept in memory until it can"
                logging.getLogger("sayagain").warning(cause, self.path, error.strerror)


class LogReader:
    """Iterates over a log's calls, holding one at a time.

    A call may have several lines, as when the host sent it back after its end. Only one is given: the last,
    or with `keeps="first"` the first.
    """

    def __init__(self, path: str | Path, keeps: Literal["first", "last"] = "last") -> None:
        self.path, self._keeps = Path(path), keeps
        self.line = 0
        """Of the call last given."""
        self.cut_off: list[int] = []
        """The lines passed over because they are incomplete, as after a crash or a trim."""

    def __iter__(self) -> Iterator[CallRecord]:
        kept: dict[str, int] = {}
        for text in self._lines():
            if (found := _ID.search(text)) and (self._keeps == "last" or found[1] not in kept):
                kept[found[1]] = self.line
        self.cut_off = []
        for text in self._lines():
            if text and (call := self._call(text)) and kept.setdefault(call.id, self.line) == self.line:
                kept.pop("", None)  # calls with no ID are all different
                yield call

    def _lines(self) -> Iterator[str]:
        self.line = 0
        try:
            with self.path.open(encoding="utf-8-sig") as file:
                while text := file.readline(LONGEST_LINE):
                    self.line += 1
                    if len(text) == LONGEST_LINE:
                        raise self._error(f"longer than the limit of {LONGEST_LINE // limits.MEGABYTE} MB")
                    yield text.strip()
        except UnicodeDecodeError:
            raise InputError("not UTF-8 text, as a call log is; save it as UTF-8", self.path) from None
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror}", self.path) from None

    def _call(self, text: str) -> CallRecord | None:
        try:
            data = json.loads(text)
        except (ValueError, RecursionError):
            if not (stops_short(text) or self._is_trimmed()):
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

    def _is_trimmed(self) -> bool:
        return self.line == 1 and is_call_log(self.path)

    def _error(self, cause: str) -> InputError:
        return InputError(cause, self.path, self.line)
