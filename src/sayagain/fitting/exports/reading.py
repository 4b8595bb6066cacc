"""Finding the calls in files of JSON, whatever lists, pages and envelopes they come in."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from sayagain.errors import InputError
from sayagain.fitting.exports.livekit import LiveKitCall
from sayagain.fitting.exports.pipecat import PipecatCall
from sayagain.fitting.exports.retell import RetellCall
from sayagain.fitting.exports.shared import ExportedCall, PlatformCall
from sayagain.fitting.exports.vapi import VapiCall
from sayagain.fitting.transcript_format import validated_quietly
from sayagain.inputs import limits
from sayagain.inputs.json_lines import stops_short
from sayagain.inputs.problems import Keys, Problem, under
from sayagain.inputs.text import read_text

PLATFORMS: dict[str, type[PlatformCall]] = {
    "vapi": VapiCall,
    "retell": RetellCall,
    "livekit": LiveKitCall,
    "pipecat": PipecatCall,
}
"""In the order in which they are tried. Vapi's calls have `messages` too."""
_PAGES = ("items", "results", "calls")
_NOT_SPACE = re.compile(r"\S")


class FoundCall(NamedTuple):
    call: ExportedCall
    path: Path
    place: str
    is_alone: bool
    """Whether its file holds no other call, so that the file's name may stand for it."""


class ExportFile:
    def __init__(self, path: Path, platform: str | None, language: str) -> None:
        self.path, self._platform, self._language = path, platform, language
        self.cut_off: int | None = None
        """Once the calls are read: the unfinished last line that was left out."""

    def calls(self) -> list[FoundCall]:
        calls: list[tuple[ExportedCall, int]] = []
        for line, document in self._documents():
            records = _records(document, ("list",) if isinstance(document, list) else ())
            try:
                calls += [(self._call(record, keys), line) for record, keys in records]
            except Problem as problem:
                raise InputError(str(problem), self.path, line) from None
        if len(calls) == 1:
            return [FoundCall(calls[0][0], self.path, self.path.name, True)]
        for number, (call, line) in enumerate(calls, 1):
            if call.messages and not any(call.ids):
                cause = f"call {number} has no ID; give each a `call_id`, or save each in a file of its own"
                raise InputError(cause, self.path, line)
        return [
            FoundCall(call, self.path, f"{self.path.name}, call {number}", False)
            for number, (call, _) in enumerate(calls, 1)
        ]

    def _call(self, record: Any, keys: Keys) -> ExportedCall:
        with under(*keys):
            if not isinstance(record, dict):
                raise Problem("expected a call, which is an object in { }")
            if {"turns", "truth"} <= record.keys():
                raise Problem("this is a transcript log already; give it to `sayagain fit`")
            likely = [name for name, model in PLATFORMS.items() if model.fits(record)]
            if not likely and not self._platform:
                raise Problem("this is not a call as LiveKit, Pipecat, Vapi or Retell exports one")
            if likely and self._platform and self._platform not in likely and "messages" not in record:
                raise Problem(f"this has the shape of a call from {likely[0]}, not {self._platform}")
            return validated_quietly(PLATFORMS[self._platform or likely[0]], record).exported()

    def _documents(self) -> Iterator[tuple[int, Any]]:
        """Yield the file's values with their lines. A message on each line is one call's list of them."""
        values = self._values()
        for line, value in values:
            yield line, [value, *(other for _, other in values)] if _is_message(value) else value

    def _values(self) -> Iterator[tuple[int, Any]]:
        """Read JSON values one after another, as in JSON Lines or in pages that were saved end to end."""
        text = re.sub("\r\n?", "\n", read_text(self.path, limits.TABLE_BYTES, self._language))
        decoder, line, start, end = json.JSONDecoder(), 1, 0, 0
        while found := _NOT_SPACE.search(text, end):
            line, start = line + text.count("\n", start, found.start()), found.start()
            try:
                value, end = decoder.raw_decode(text, start)
            except json.JSONDecodeError as error:
                rest = text[start:].rstrip()
                if end and "\n" not in rest and stops_short(rest):
                    self.cut_off = line
                    return
                cause = f"not valid JSON at column {error.colno}: {error.msg.removesuffix(' at')}"
                raise InputError(cause, self.path, error.lineno) from None
            except (ValueError, RecursionError):
                raise InputError(
                    "this is nested too deeply, or has too long a number", self.path, line
                ) from None
            yield line, value


def _records(data: Any, keys: Keys) -> Iterator[tuple[Any, Keys]]:
    """Take calls out of what they are wrapped in, and give each with the keys that lead to it."""
    if len(keys) > limits.NESTING:
        raise Problem("this is nested too deeply")
    if isinstance(data, list) and data and _is_message(data[0]):
        is_livekit = all(isinstance(item, dict) and "type" in item for item in data)
        yield {"items" if is_livekit else "messages": data}, keys
    elif isinstance(data, list):
        for position, item in enumerate(data):
            yield from _records(item, (*keys, position))
    elif isinstance(data, dict) and (key := _wrapping_key(data)):
        yield from _records(data[key], (*keys, key))
    else:
        yield data, keys


def _wrapping_key(data: dict[str, Any]) -> str | None:
    """Name the key under which a webhook or a list's page holds its calls, if this is one."""
    if "event" in data and "call" in data:
        return "call"
    if isinstance(data.get("message"), dict):
        return "message"
    if items := data.get("items"):
        # A page of Retell's has `items`, and so has a history of LiveKit's.
        return "items" if isinstance(items, list) and not _is_message(items[0]) else None
    is_empty_history = "items" in data and "has_more" not in data
    return (
        None if is_empty_history else next((key for key in _PAGES if isinstance(data.get(key), list)), None)
    )


def _is_message(data: Any) -> bool:
    """Tell an entry of a conversation from a call. LiveKit's handoffs and tool calls have no role."""
    if not isinstance(data, dict):
        return False
    return "role" in data or str(data.get("type")).startswith(("agent_", "function_call"))
