"""Retell: a call object."""

from collections.abc import Iterator, Mapping
from itertools import takewhile
from typing import Any

from sayagain.fitting.exports.shared import Exported, ExportedCall, Message, PlatformCall, Role, Time

_OWN_KEYS = frozenset(("call_status", "call_type", "transcript_object", "transcript_with_tool_calls"))


class _Metadata(Exported):
    is_backchannel: bool = False


class _Utterance(Exported):
    role: Role
    content: str = ""
    metadata: _Metadata = _Metadata.with_defaults()

    def messages(self) -> Iterator[Message]:
        if self.role == "dtmf":
            yield Message("keypad")
        elif self.role == "user":
            yield Message("caller", self.content)
        elif self.role == "agent" and not self.metadata.is_backchannel:
            yield Message("agent", self.content)


class RetellCall(PlatformCall):
    call_id: str
    transcript_with_tool_calls: tuple[_Utterance, ...] = ()
    """Only this one shows key presses."""
    transcript_object: tuple[_Utterance, ...] = ()
    start_timestamp: Time = None
    direction: str = ""
    from_number: str = ""
    to_number: str = ""

    @classmethod
    def fits(cls, data: Mapping[str, Any]) -> bool:
        return not _OWN_KEYS.isdisjoint(data) and "messages" not in data

    def exported(self) -> ExportedCall:
        utterances = self.transcript_with_tool_calls or self.transcript_object
        # After a transfer the caller answers someone else.
        with_the_agent = takewhile(lambda each: each.role != "transfer_target", utterances)
        return ExportedCall(
            (self.call_id,),
            tuple(message for each in with_the_agent for message in each.messages()),
            self.start_timestamp,
            self.to_number if self.direction == "outbound" else self.from_number,
        )
