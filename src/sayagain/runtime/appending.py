"""Appending lines to a private file that processes share, so that a line which is sent again is left out."""

import os
import stat
import sys
from pathlib import Path
from typing import BinaryIO

from sayagain.inputs import limits

_LOOKED_BACK = 16 * limits.MEGABYTE
_REMEMBERED = 20_000
"""A retry comes within seconds, so only the newest lines are compared."""
_NOT_THE_OWNERS = stat.S_IRWXG | stat.S_IRWXO


class AppendOnce:
    """It is for one thread at a time."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._recent: dict[int, None] = {}
        """The hashes of the newest lines, oldest first."""
        self._inode = self._read_to = 0

    def append(self, line: bytes = b"", once: bool = False) -> None:
        """Add a line, unless it is to stand `once` and already does. Raises `OSError`."""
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
                if once and self._has(line, file, status):
                    return
                if line and status.st_size:
                    file.seek(-1, os.SEEK_END)
                    if file.read(1) != b"\n":  # a crash cut the last line off
                        file.write(b"\n")
            file.write(line)
        if once:
            self._remember(line)

    def _has(self, line: bytes, file: BinaryIO, status: os.stat_result) -> bool:
        """Read what any process has added since the last time, and tell whether a line has been seen."""
        if status.st_ino != self._inode or status.st_size < self._read_to:
            self._inode, self._read_to = status.st_ino, 0
        file.seek(max(self._read_to, status.st_size - _LOOKED_BACK))
        for written in file:
            self._remember(written)
        self._read_to = file.tell()
        return hash(line.rstrip()) in self._recent

    def _remember(self, line: bytes) -> None:
        self._recent[hash(line.rstrip())] = None
        if len(self._recent) > _REMEMBERED:
            del self._recent[next(iter(self._recent))]
