"""Importing calls, from the exports and the table to the log and an account of what was left out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime, tzinfo
from math import inf
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from sayagain.errors import InputError
from sayagain.files import as_paths
from sayagain.fitting.exports.reading import PLATFORMS, ExportFile, FoundCall
from sayagain.fitting.fit import Remark
from sayagain.fitting.importing.lines import LineWriter
from sayagain.fitting.importing.log_files import export_files, write_log
from sayagain.fitting.importing.matching import Note, matched
from sayagain.fitting.importing.truth import TruthTable
from sayagain.fitting.naming import Naming
from sayagain.fitting.unplaced import UNPLACED
from sayagain.inputs.text import fold, quoted, suggestion
from sayagain.progress import Progress, quiet
from sayagain.task.load import as_task
from sayagain.task.schema import Task


@dataclass(frozen=True)
class Imported:
    calls: int
    turns: int
    skipped: list[Remark]
    """What was left out or read in some special way, each with its count and its first place."""

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


def import_calls(
    task: Task | str | Path,
    exports: str | Path | Sequence[str | Path],
    truth: str | Path,
    output: str | Path,
    *,
    platform: str | None = None,
    id_column: str | None = None,
    sheet: str | None = None,
    timezone: str | None = None,
    progress: Progress = quiet,
) -> Imported:
    """Write the calls that LiveKit, Pipecat, Vapi or Retell exported as a transcript log for `fit`.

    `exports` are files or folders. `truth` is a table with a row for each call, which has the call's ID and
    the slots' final values; `id_column` and `sheet` say where, if that is not plain. `platform` is needed
    only if a file's shape does not show it. `timezone`, such as America/Chicago, decides on which day a call
    was made, and is UTC by default.

    Raises `InputError` if an input cannot be read, if `output` is anything but an earlier transcript log,
    or if no call can be used. Nothing is then written.
    """
    if platform is not None and fold(platform) not in PLATFORMS:
        raise InputError(f"no platform {quoted(platform)}; {suggestion(platform, PLATFORMS, 'platforms')}")
    zone, naming, places = _zone(timezone), Naming(as_task(task)), defaultdict[str, list[str]](list)
    paths = export_files(as_paths(exports), Path(truth), Path(output), naming.task.language)
    files = [ExportFile(path, platform and fold(platform), naming.task.language) for path in paths]

    def note(what: str, place: str) -> None:
        places[what].append(place)

    table = TruthTable(Path(truth), naming, id_column, sheet)
    pairs = list(matched(_calls(files, note, progress), table, note))
    # Oldest first, so that a later import of more calls begins with this one, which `fit` then skips.
    pairs.sort(key=lambda pair: time.timestamp() if (time := _local(pair[0].call.time, zone)) else inf)
    writer, lines = LineWriter(naming, table, note), []
    for position, (found, row) in enumerate(pairs):
        progress("Placing prompts", position / len(pairs))
        time = _local(found.call.time, zone)
        if line := writer.line(found, row, row.today or (time.date() if time else None)):
            lines.append(line)
    skipped = [Remark(len(where), what, where[0]) for what, where in places.items()]
    if writer.unplaced.count:
        skipped.append(Remark(writer.unplaced.count, UNPLACED, writer.unplaced.example()))
    if not lines:
        raise InputError(f"no call can be imported: {'; '.join(map(str, skipped)) or 'there are none'}")
    write_log(Path(output), lines)
    return Imported(len(lines), writer.turns, skipped)


def _calls(files: Sequence[ExportFile], note: Note, progress: Progress) -> Iterator[FoundCall]:
    for position, file in enumerate(files):
        progress("Reading exports", position / len(files))
        if not (calls := file.calls()):
            note("skipped: a file has no call", file.path.name)
        if file.cut_off:
            note("skipped: the line is cut off", f"{file.path.name}, line {file.cut_off}")
        yield from calls


def _zone(name: str | None) -> tzinfo:
    try:
        return ZoneInfo(name) if name else UTC
    except (KeyError, ValueError, OSError):
        raise InputError(f"no time zone {quoted(name)}; name one such as America/Chicago") from None


def _local(time: datetime | None, zone: tzinfo) -> datetime | None:
    """Put a time in the zone. One that names no zone is taken to be in it."""
    return time and (time.astimezone(zone) if time.tzinfo else time.replace(tzinfo=zone))
