"""Vapi: a call object, or a server message such as the end-of-call report."""

from collections.abc import Iterator, Mapping
from statistics import fmean
from typing import Any

from sayagain.fitting.exports.shared import Exported, ExportedCall, Message, PlatformCall, Role, Score, Time

_KEYS = "User's Keypad Entry:"
_OWN_KEYS = frozenset(("artifact", "orgId", "org_id", "assistantId", "assistant_id", "endedReason"))


class _Word(Exported):
    confidence: Score = None


class _Metadata(Exported):
    word_level_confidence: tuple[_Word, ...] = ()
    type: str = ""
    """Set on a message that was not spoken, such as an SMS."""


class _Message(Exported):
    role: Role
    message: str = ""
    original_message: str = ""
    """What was heard, if a security filter changed it."""
    confidence: Score = None
    metadata: _Metadata = _Metadata.with_defaults()

    @classmethod
    def spelled_out(cls, data: Any) -> Any:
        # A tool's result has metadata too, in any shape.
        is_other = isinstance(data, dict) and data.get("role") != "user"
        return super().spelled_out(data | {"metadata": None} if is_other else data)

    def messages(self) -> Iterator[Message]:
        if self.role in ("bot", "assistant"):
            yield Message("agent", self.message)
        elif self.role == "user" and _KEYS in self.message:
            yield Message("keypad")
        elif self.role == "user" and not self.metadata.type:
            yield Message("caller", self.original_message or self.message, self._score())

    def _score(self) -> float | None:
        words = [each.confidence for each in self.metadata.word_level_confidence if each.confidence]
        return fmean(words) if self.confidence is None and words else self.confidence


class _Artifact(Exported):
    messages: tuple[_Message, ...] = ()


class _Customer(Exported):
    number: str = ""


class _Call(Exported):
    id: str = ""
    artifact: _Artifact | None = None
    messages: tuple[_Message, ...] = ()
    customer: _Customer | None = None
    started_at: Time = None
    created_at: Time = None


class VapiCall(_Call, PlatformCall):
    call: _Call | None = None
    """In a server message. It may be as the call was at its start, so the message's own keys come first."""

    @classmethod
    def fits(cls, data: Mapping[str, Any]) -> bool:
        return not _OWN_KEYS.isdisjoint(data) or ("type" in data and isinstance(data.get("call"), dict))

    def exported(self) -> ExportedCall:
        call = self.call or self
        lists = (holder.messages for holder in (self.artifact, self, call.artifact, call) if holder)
        customer = self.customer or call.customer
        return ExportedCall(
            (call.id,),
            tuple(message for each in next(filter(None, lists), ()) for message in each.messages()),
            self.started_at or call.started_at or call.created_at,
            customer.number if customer else "",
        )
