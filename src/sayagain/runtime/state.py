"""A call's state as JSON: how it began, the actions taken and the replies, which `resume` replays.

The belief is not stored, so its layout can change between releases, and no number in a state reaches a
kernel unchecked.
"""

import base64
import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, NonNegativeInt, TypeAdapter, with_config

from sayagain.dialog.exchange import Reply
from sayagain.dialog.translate import Names
from sayagain.inputs import limits
from sayagain.language.meaning import Mention
from sayagain.runtime.engine import Step

FORMAT, VERSION = "sayagain-call-state", 1
LARGEST = 16 * limits.MEGABYTE
"""Unpacked."""

_Hypotheses = Annotated[list[tuple[NonNegativeInt, float | None]], Field(min_length=1)]
_Mention = tuple[NonNegativeInt, _Hypotheses, bool, bool, float, Literal["speech", "spell", "keypad"]]
PackedReply = tuple[bool | None, float | None, list[_Mention], Literal["repeat", "person"] | None, bool]


class StateError(ValueError):
    """A saved call is damaged, or belongs to another policy or a newer release."""


@with_config(ConfigDict(allow_inf_nan=False))
@dataclass(frozen=True)
class State:
    today: date
    speaker: str | None
    known: dict[str, str | None]
    candidates: dict[str, list[NonNegativeInt]]
    """Each value's number, less the one before it."""
    steps: list[Step]
    replies: list[PackedReply]
    hung_up: bool


def state_json(state: State, fingerprint: str) -> dict[str, Any]:
    packed = base64.urlsafe_b64encode(zlib.compress(_adapter().dump_json(state), 9)).decode()
    return {"format": FORMAT, "version": VERSION, "policy": fingerprint, "call": packed}


def read_state(data: Mapping[str, Any] | str, fingerprint: str) -> State:
    try:
        data = json.loads(data) if isinstance(data, str) else data
    except (ValueError, RecursionError):
        raise StateError("this is not a saved call: it is not JSON") from None
    if not isinstance(data, Mapping) or data.get("format") != FORMAT:
        raise StateError(f'this is not a saved call: it lacks "format": "{FORMAT}"')
    if data.get("version") != VERSION:
        raise StateError(f"the saved call is not of version {VERSION}, which this sayagain reads")
    if data.get("policy") != fingerprint:
        raise StateError("the call was saved by another policy")
    try:
        unpacker = zlib.decompressobj()
        text = unpacker.decompress(base64.b64decode(data["call"], b"-_", validate=True), LARGEST)
        if unpacker.eof and not unpacker.unused_data:  # only then has its checksum been compared
            return _adapter().validate_json(text)
    except (KeyError, TypeError, ValueError, zlib.error):
        pass
    raise StateError("the saved call is damaged")


@cache
def _adapter() -> TypeAdapter[State]:
    return TypeAdapter(State)


def pack(reply: Reply, names: Names) -> PackedReply:
    """With numbers for names, and without the caller's words."""
    mentions: list[_Mention] = []
    for each in reply.mentions:
        part = names.parts[each.slot][each.part]
        hypotheses = [(names.numbers[part][value], score) for value, score in each.hypotheses]
        mentions.append((part, hypotheses, each.marked, each.denied, float(each.trust), each.method))
    return reply.answer, reply.answer_score, mentions, reply.request, reply.silent


def unpack(packed: PackedReply, names: Names) -> Reply:
    """Raises IndexError for a number that the task does not have."""
    answer, answer_score, mentions, request, silent = packed
    return Reply(answer, answer_score, tuple(_mention(each, names) for each in mentions), request, silent)


def _mention(packed: _Mention, names: Names) -> Mention:
    part, hypotheses, marked, denied, trust, method = packed
    slot, values = (
        names.owners[part],
        tuple((names.values[part][number], score) for number, score in hypotheses),
    )
    return Mention(slot, values, part - names.parts[slot].start, marked, denied, trust, method)
