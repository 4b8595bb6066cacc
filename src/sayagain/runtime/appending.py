"""Appending lines to a private file that processes share, so that a retried line is written once."""

import os
import stat
import sys
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from sayagain.inputs import limits

_BYTES_COMPARED, _LINES_COMPARED = 16 * limits.MEGABYTE, 20_000
"""A retry comes within seconds, so only the newest lines are compared."""
_NOT_THE_OWNERS = stat.S_IRWXG | stat.S_IRWXO


class AppendOnce:
    """Appends lines to a file, leaving out repeats. One belongs to one thread at a time."""

    def __init__(self, path: Path, key_of: Callable[[bytes], int | None]) -> None:
        """`key_of` gives a line's key. Lines with the same key are repeats, unless it is None."""
        self._path, self._key_of = path, key_of
        self._recent: dict[int, None] = {}
        """The keys of the newest lines, oldest first."""
        self._inode = self._read_to = 0

    def append(self, line: bytes = b"") -> None:
        """Add a line, unless one with its key has been written. Raises `OSError`."""
        key = self._key_of(line)
        self._path.parent.mkdir(parents=True, exist_ok=True)
        # Opened each time, so that the file can be rotated.
        with open(self._path, "a+b", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            if sys.platform != "win32":
                import fcntl

                fcntl.flock(file, fcntl.LOCK_EX)
            status = os.fstat(file.fileno())
            if stat.S_ISREG(status.st_mode):
                if status.st_mode & _NOT_THE_OWNERS:
                    self._path.chmod(stat.S_IMODE(status.st_mode) & ~_NOT_THE_OWNERS)
                if key is not None:
                    self._catch_up(file, status)
                if key in self._recent:
                    return
                if line and status.st_size:
                    file.seek(-1, os.SEEK_END)
                    if file.read(1) != b"\n":  # a crash cut the last line off
                        file.write(b"\n")
            file.write(line)
        self._remember(key)

    def _catch_up(self, file: BinaryIO, status: os.stat_result) -> None:
        """Read what any process has added since the last time."""
        if status.st_ino != self._inode or status.st_size < self._read_to:
            self._inode, self._read_to = status.st_ino, 0
        file.seek(max(self._read_to, status.st_size - _BYTES_COMPARED))
        for written in file:
            self._remember(self._key_of(written))
        self._read_to = file.tell()

    def _remember(self, key: int | None) -> None:
        if key is not None:
            self._recent[key] = None
        if len(self._recent) > _LINES_COMPARED:
            del self._recent[next(iter(self._recent))]
