"""Telling which of a log's records an earlier fit has counted, although the log has grown or been trimmed.

A fit keeps one digest of all its records, and one for each of up to 256 blocks of them. A log that has lost
lines since is known by the blocks that are left, to within a block.
"""

import hashlib
from base64 import b64decode, b64encode
from collections.abc import Iterable, Sequence

from sayagain.runtime.records import CallRecord
from sayagain.task.fitted import Blocks, FittedLog

_MARK_BYTES, _BLOCK_MARK_BYTES = 8, 6
"""The bytes that stand for a record, and for a block."""
_MOST_BLOCKS = 256
_LEAST_BLOCK, _LEAST_VARIETY = 16, 8
"""Records with no ID may be alike by chance, so a block of them is this long, with so many different ones."""
_BEYOND_CHANCE = 64
"""So many records in blocks that match are no coincidence."""


def _marked_text(record: object) -> str:
    """Write a record as the digests in fitted task files were made from it, with its classes' old names."""
    return repr(record).replace("CallRecord(", "LoggedCall(").replace("TurnRecord(", "LoggedTurn(").casefold()


class Marks:
    """A short hash of each of a log's records."""

    def __init__(self, records: Iterable[object]) -> None:
        self._marks, self._have_ids = bytearray(), True
        for record in records:
            own_id = record.id if isinstance(record, CallRecord) else ""
            self._have_ids &= bool(own_id)
            self._marks += hashlib.blake2b(
                (own_id or _marked_text(record)).encode(), digest_size=_MARK_BYTES
            ).digest()

    def __len__(self) -> int:
        return len(self._marks) // _MARK_BYTES

    def digest(self, start: int, end: int) -> str:
        return hashlib.sha256(self._marks[start * _MARK_BYTES : end * _MARK_BYTES]).hexdigest()[:24]

    def blocks(self, start: int) -> Blocks | None:
        """Mark the records from `start` on in blocks that end with the last, unless they are too alike."""
        size = max(-((start - len(self)) // _MOST_BLOCKS), 1 if self._have_ids else _LEAST_BLOCK)
        starts = range(len(self) - size, start - 1, -size)[::-1]
        if not starts or not (self._have_ids or all(self._is_varied(each, size) for each in starts)):
            return None
        return Blocks(
            size=size, marks=b64encode(b"".join(self._block(each, size) for each in starts)).decode()
        )

    def counted_by(self, earlier: Sequence[FittedLog]) -> int:
        """Count the records at the start that some earlier fits have had."""
        start = 0
        while (end := max((self._end_of(log, start) for log in earlier), default=start)) > start:
            start = end
        return start

    def _end_of(self, log: FittedLog, start: int) -> int:
        """Find where what is left of an earlier fit's records ends, if it begins at `start`."""
        if self.digest(start, start + log.records) == log.digest:
            return start + log.records
        if log.blocks is None:
            return start
        size, stored = log.blocks.size, b64decode(log.blocks.marks)
        numbers = {
            stored[at : at + _BLOCK_MARK_BYTES]: at // _BLOCK_MARK_BYTES
            for at in range(0, len(stored), _BLOCK_MARK_BYTES)
        }
        end, last, matched = start, -1, 0
        position = start
        # Where lines were taken out, parts of two blocks may come before the next whole one.
        while position <= min(end + 2 * (size - 1), len(self) - size):
            if (number := numbers.get(self._block(position, size), -1)) > last:
                end, last, matched = position + size, number, matched + size
            position = max(position + 1, end)
        if matched and last == len(stored) // _BLOCK_MARK_BYTES - 1:
            return end
        if matched and len(self) - end < size:  # the rest is of a block whose end was trimmed
            return len(self)
        return end if matched >= _BEYOND_CHANCE or self._have_ids else start

    def _block(self, start: int, size: int) -> bytes:
        return hashlib.sha256(self._marks[start * _MARK_BYTES : (start + size) * _MARK_BYTES]).digest()[
            :_BLOCK_MARK_BYTES
        ]

    def _is_varied(self, start: int, size: int) -> bool:
        marks = {
            bytes(self._marks[at * _MARK_BYTES : (at + 1) * _MARK_BYTES]) for at in range(start, start + size)
        }
        return len(marks) >= _LEAST_VARIETY
