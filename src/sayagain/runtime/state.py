"""A saved call: its record so far, compressed, with the fingerprint of its policy.

The belief is not stored, so the tracker can change between releases.
"""

import base64
import json
import zlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from sayagain.inputs import limits
from sayagain.runtime.records import CallRecord, TurnRecord, record_json

FORMAT, VERSION = "sayagain-call-state", 2
LARGEST = 16 * limits.MEGABYTE
"""The limit on a call's size, once unpacked."""
_KEPT_CHARACTERS = 200


class StateError(ValueError):
    """A saved call is damaged, or belongs to another policy or a newer release."""


class SavedCall(NamedTuple):
    version: int
    fingerprint: str
    """Of the policy that saved it."""
    text: bytes
    """Its JSON."""


def turn_to_save(turn: TurnRecord, keep_unmatched: bool) -> TurnRecord:
    """Drop a turn's transcripts. With `keep_unmatched`, a no match keeps the start of its best one."""
    best = turn.heard.transcripts[:1] if keep_unmatched and turn.heard.kind == "no_match" else ()
    kept = tuple((text[:_KEPT_CHARACTERS], score) for text, score in best)
    return TurnRecord(turn.move, replace(turn.heard, transcripts=kept))


def packed_state(record: CallRecord, fingerprint: str) -> dict[str, Any]:
    packed = base64.urlsafe_b64encode(zlib.compress(record_json(record).encode(), 9)).decode()
    return {"format": FORMAT, "version": VERSION, "policy": fingerprint, "call": packed}


def unpacked_state(data: Mapping[str, Any] | str) -> SavedCall:
    """Check that a saved call is whole, and unpack it."""
    try:
        data = json.loads(data) if isinstance(data, str) else data
    except (ValueError, RecursionError):
        raise StateError("this is not a saved call: it is not JSON") from None
    if not isinstance(data, Mapping) or data.get("format") != FORMAT:
        raise StateError(f'this is not a saved call: it lacks "format": "{FORMAT}"')
    if data.get("version") not in range(1, VERSION + 1):
        raise StateError(
            f"the saved call is not of a version that this sayagain reads, which are 1 to {VERSION}"
        )
    try:
        unpacker = zlib.decompressobj()
        text = unpacker.decompress(base64.b64decode(data["call"], b"-_", validate=True), LARGEST)
        if unpacker.eof and not unpacker.unused_data:  # only then has its checksum been compared
            return SavedCall(data["version"], str(data.get("policy")), text)
    except (KeyError, TypeError, ValueError, zlib.error):
        pass
    raise StateError("the saved call is damaged")
