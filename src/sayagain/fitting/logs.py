"""Reading logs of any kind, and leaving out what an earlier fit has counted."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Protocol

from sayagain.fitting.call_log import CallLogFile
from sayagain.fitting.dstc2 import Dstc2Archive
from sayagain.fitting.naming import Naming
from sayagain.fitting.observations import Observations
from sayagain.fitting.transcript_log import TranscriptLog
from sayagain.fitting.utterance_table import UtteranceTable
from sayagain.runtime.log import FORMAT
from sayagain.task.fitted import FittedLog

_MARK = 8
"""Bytes that stand for one record."""


class Log(Protocol):
    path: Path

    @property
    def cut_off(self) -> list[int]:
        """The numbers of the unfinished lines, known once the records have been read."""

    def records(self) -> Iterator[Any]:
        """Yield rows or calls, from the start each time."""

    def observe(self, records: Iterable[Any], seen: Observations, /) -> None: ...


def log_paths(logs: str | Path | Sequence[str | Path]) -> list[Path]:
    return [Path(log) for log in ([logs] if isinstance(logs, str | Path) else logs)]


def open_log(path: Path, naming: Naming) -> Log:
    name = path.name.lower()
    if name.endswith((".tar.gz", ".tgz", ".tar")):
        return Dstc2Archive(path, naming)
    opening = _opening(path)
    if FORMAT.encode() in opening[:100]:
        return CallLogFile(path, naming)
    if name.endswith((".jsonl", ".ndjson")) or (
        opening.lstrip(b"\xef\xbb\xbf \r\n").startswith((b"{", b"[")) and b'"turns"' in opening
    ):
        return TranscriptLog(path, naming)
    return UtteranceTable(path, naming)


def _opening(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(10_000)


def _marked_text(record: object) -> str:
    """Write a record as the digests in fitted task files have it, which is under its classes' first names."""
    return repr(record).replace("CallRecord(", "LoggedCall(").replace("TurnRecord(", "LoggedTurn(").casefold()


def read_log(log: Log, seen: Observations, earlier: Sequence[FittedLog]) -> FittedLog | None:
    """Observe the records that follow any already fitted, or return None if there are none."""
    marks = bytearray()
    for record in log.records():
        marks += hashlib.blake2b(_marked_text(record).encode(), digest_size=_MARK).digest()
    count, start = len(marks) // _MARK, 0

    def digest(records: int) -> str:
        return hashlib.sha256(marks[start * _MARK : (start + records) * _MARK]).hexdigest()[:24]

    while known := next((each for each in earlier if digest(each.records) == each.digest), None):
        start += known.records
    if start:
        seen.remark("skipped: already in the fit", log.path.name, start)
    for line in log.cut_off:
        seen.remark("skipped: the line is cut off", f"{log.path.name}, line {line}")
    if start == count:
        return None
    first = len(seen)
    seen.log_sources.clear()
    log.observe(islice(log.records(), start, None), seen)
    return FittedLog(
        name=log.path.name,
        sources=tuple(sorted(seen.log_sources)),
        records=count - start,
        digest=digest(count - start),
        utterances=len(seen) - first,
        callers=seen.callers_since(first),
    )
