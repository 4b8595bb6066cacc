"""A command's output folder: checked before the work, and written all at once after it."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING

from sayagain.errors import InputError
from sayagain.files import replacing

if TYPE_CHECKING:
    from sayagain.report.page import Page
    from sayagain.runtime.policy import Policy


def check_writable(paths: Iterable[Path], inputs: Sequence[Path] = ()) -> None:
    """Refuse files that could not be written, or that are among the inputs. Nothing is left behind."""
    for path in paths:
        if path.is_dir():
            raise InputError("this is a folder, so a file cannot be written in its place", path)
        if path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
            raise InputError("this is one of the inputs; write to another file", path)
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            raise InputError("this file cannot be written", path)
        target = Path(os.path.realpath(path)) if path.is_symlink() else path
        folder = next(each for each in target.parents if os.path.lexists(each))
        if not folder.is_dir():
            raise InputError("this is not a folder, so nothing can be written in it", folder)
        try:
            TemporaryFile(dir=folder).close()
        except OSError as error:
            raise InputError(f"cannot write here: {error.strerror}", folder) from None


def check_replaceable(path: Path, kind: str, read: Callable[[Path], object]) -> None:
    """Refuse to replace a file unless it is empty or `read` accepts it, as no list or log would be."""
    if path.is_file() and path.stat().st_size:
        try:
            read(path)
        except InputError:
            cause = f"this is not a valid {kind} file, so it was left as it is; choose another name"
            raise InputError(cause, path) from None


def policy_and_report(folder: Path) -> tuple[Path, Path]:
    return folder / "policy.json", folder / "report.html"


def write_results(folder: Path, policy: "Policy", page: "Page") -> None:
    policy_file, report_file = policy_and_report(folder)
    write_together({policy_file: policy.file_text(), report_file: page.html()})


def write_together(texts: Mapping[Path, str]) -> None:
    """Write several files, replacing none until all are whole on disk."""
    with ExitStack() as drafts:
        for path, text in texts.items():
            draft = drafts.enter_context(replacing(path))
            draft.write(text)
            draft.flush()
            os.fsync(draft.fileno())
