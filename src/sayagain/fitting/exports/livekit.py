"""LiveKit Agents: a session report, or a chat history alone."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import Field

from sayagain.fitting.exports.shared import (
    Content,
    Exported,
    ExportedCall,
    FrameworkCall,
    Message,
    Role,
    Score,
    Time,
    from_history,
)

_EXPRESSION_TAG = re.compile(r"</?expr\b[^<>]*>")
_KEYS = "<dtmf_inputs>"
"""`GetDtmfTask` hands keys to the model in a message from the user."""


class _Item(Exported):
    type: str
    role: Role = ""
    content: Content = ""
    interrupted: bool = False
    transcript_confidence: Score = None
    created_at: Time = None
    extra: dict[str, Any] = Field(default={})

    def messages(self) -> Iterator[Message]:
        if self.role == "assistant" and not self.extra.get("is_summary"):
            yield Message("agent", _EXPRESSION_TAG.sub("", self.content), interrupted=self.interrupted)
        elif self.role == "user" and _KEYS in self.content:
            yield Message("keypad")
        elif self.role == "user":
            # A recognizer that gives no score leaves it at 0.
            yield from_history(self.content, self.transcript_confidence or None)


class _History(Exported):
    items: tuple[_Item, ...] = ()


class LiveKitCall(FrameworkCall):
    job_id: str = ""
    room_id: str = ""
    room: str = ""
    timestamp: Time = None
    chat_history: _History | None = None
    items: tuple[_Item, ...] = ()

    @classmethod
    def fits(cls, data: Mapping[str, Any]) -> bool:
        is_report = "chat_history" in data or {"job_id", "room_id"} <= data.keys()
        return is_report or isinstance(data.get("items"), list)

    def exported(self) -> ExportedCall:
        items = self.chat_history.items if self.chat_history else self.items
        return ExportedCall(
            (self.job_id or next(iter(self.added_ids), ""), *self.added_ids, self.room_id, self.room),
            tuple(message for item in items for message in item.messages()),
            next((item.created_at for item in items if item.created_at), self.timestamp),
        )
