"""Writing files so that a failure leaves earlier output untouched."""

import os
import secrets
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import TextIO

from sayagain.errors import InputError


@contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[TextIO]:
    """Open a draft that takes the place of `path`, or of what it links to, only once it is whole.

    It gets the permissions of the file that it replaces or, with `private`, the owner's alone.
    """
    path = Path(os.path.realpath(path))
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise InputError("this is not an ordinary file, so it was left as it is", path)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    mode = 0o600 if private else stat.S_IMODE(path.stat().st_mode) if path.exists() else None
    # A private file's draft is private from the start.
    opener = partial(os.open, mode=0o666 if mode is None else mode)
    try:
        with open(draft, "x", encoding="utf-8", newline="", opener=opener) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if mode is not None:
            draft.chmod(mode)  # the umask may have narrowed it
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str, private: bool = False) -> None:
    with replacing(path, private) as file:
        file.write(text)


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
    """Refuse to replace a file unless it is empty or of this `kind`, such as "transcript log".

    `read` must raise `InputError` for a file of any other kind.
    """
    if path.is_file() and path.stat().st_size:
        try:
            read(path)
        except InputError:
            cause = f"this is not a {kind}, so it was left as it is; choose another name"
            raise InputError(cause, path) from None


def as_paths(given: str | Path | Sequence[str | Path]) -> list[Path]:
    """Return one path, or several, as a list."""
    return [Path(each) for each in ([given] if isinstance(given, str | Path) else given)]
