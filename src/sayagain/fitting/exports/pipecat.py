"""Pipecat: the messages of a context, or those of its turn events."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from sayagain.fitting.exports.shared import (
    Content,
    Exported,
    ExportedCall,
    FrameworkCall,
    Message,
    Role,
    Time,
    from_history,
)

_UNSPOKEN = re.compile(r"[●◐○]|<<[\w '/-]+:|<<[^<>]*>>|>>|\[\[[^\[\]]*\]\]|\^\^")
"""A context keeps the model's marks for a complete or incomplete turn, and its expression tags."""
_KEYS = "DTMF: "


class _Message(Exported):
    role: Role = ""
    """A message in one model's own format has none."""
    content: Content = ""
    interrupted: bool = False
    timestamp: Time = None

    def messages(self) -> Iterator[Message]:
        if self.role in ("assistant", "bot", "agent"):
            yield Message("agent", _UNSPOKEN.sub("", self.content), interrupted=self.interrupted)
        elif self.role == "user":
            yield Message("keypad") if _KEYS in self.content else from_history(self.content)


class PipecatCall(FrameworkCall):
    messages: tuple[_Message, ...]

    @classmethod
    def fits(cls, data: Mapping[str, Any]) -> bool:
        return "messages" in data

    def exported(self) -> ExportedCall:
        return ExportedCall(
            self.added_ids or ("",),
            tuple(message for each in self.messages for message in each.messages()),
            next((each.timestamp for each in self.messages if each.timestamp), None),
        )
