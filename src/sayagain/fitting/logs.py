"""Reading logs of any kind, and leaving out what an earlier fit has counted."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Protocol

from sayagain.fitting.call_log import CallLogFile
from sayagain.fitting.counted import Marks
from sayagain.fitting.dstc2 import Dstc2Archive
from sayagain.fitting.naming import Naming
from sayagain.fitting.observations import Observations
from sayagain.fitting.transcript_log import TranscriptLog
from sayagain.fitting.utterance_table import UtteranceTable
from sayagain.runtime.log import is_call_log
from sayagain.task.fitted import FittedLog


class Log(Protocol):
    path: Path

    @property
    def cut_off(self) -> list[int]:
        """The numbers of the unfinished lines, known once the records have been read."""

    def records(self) -> Iterator[Any]:
        """Yield rows or calls, from the start each time."""

    def observe(self, records: Iterable[Any], seen: Observations, /) -> None: ...


def open_log(path: Path, naming: Naming) -> Log:
    name = path.name.lower()
    if name.endswith((".tar.gz", ".tgz", ".tar")):
        return Dstc2Archive(path, naming)
    opening = _opening(path)
    if opening and is_call_log(path):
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


def read_log(log: Log, seen: Observations, earlier: Sequence[FittedLog]) -> FittedLog | None:
    """Observe the records that follow any already fitted, or return None if there are none."""
    marks = Marks(log.records())
    count, start = len(marks), marks.counted_by(earlier)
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
        digest=marks.digest(start, count),
        blocks=marks.blocks(start),
        utterances=len(seen) - first,
        callers=seen.callers_since(first),
    )
