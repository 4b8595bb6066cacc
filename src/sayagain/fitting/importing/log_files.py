"""The files of an import: those that are read, and the private one that is written."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from sayagain.errors import InputError
from sayagain.files import check_replaceable, check_writable, write_text
from sayagain.fitting.transcript_format import logged_calls
from sayagain.inputs import limits
from sayagain.inputs.text import check_file

MOST_FILES = 200_000
_ENDINGS = (".json", ".jsonl", ".ndjson")


def export_files(given: Sequence[Path], truth: Path, output: Path, language: str) -> list[Path]:
    """List the exports, each once, having checked their sizes and that the output is none of the inputs."""
    check_writable([output], inputs=[*given, truth])
    check_replaceable(output, "transcript log", partial(_check_has_a_call, language=language))
    others = {truth.resolve(), output.resolve()}
    found = (file for path in given for file in (_in_folder(path, others) if path.is_dir() else [path]))
    files = list(islice(found, MOST_FILES + 1))
    if len(files) > MOST_FILES:
        raise InputError(f"there are more files than the limit of {MOST_FILES:,}; import fewer at a time")
    for file in files:
        check_file(file, limits.TABLE_BYTES)
    return list({file.resolve(): file for file in files}.values())


def _in_folder(folder: Path, others: set[Path]) -> Iterator[Path]:
    files = (
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in _ENDINGS and path.is_file() and path.resolve() not in others
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )
    if not (found := sorted(islice(files, MOST_FILES + 1))):
        raise InputError("this folder has no export that ends in .json, .jsonl or .ndjson", folder)
    return iter(found)


def _check_has_a_call(log: Path, language: str) -> None:
    if not next(logged_calls(log, [], language), None):
        raise InputError("there is no call in it", log)


def write_log(output: Path, lines: Iterable[str]) -> None:
    """Write the log whole or not at all, for its owner alone to read."""
    text = "".join(lines)
    if len(text) > limits.TABLE_BYTES:
        most = limits.TABLE_BYTES // limits.MEGABYTE
        raise InputError(f"the log would be larger than the limit of {most} MB; import fewer calls", output)
    write_text(output, text, private=True)
