"""What the HTTP server takes and returns."""

import json
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from sayagain.dialog.exchange import Request
from sayagain.runtime.call import Prompt
from sayagain.runtime.records import Outcome
from sayagain.runtime.values import GivenValue, HostValue

NBest = list[tuple[str | None, float | None]]
Kind = Literal["understood", "no_match", "silence"]
_LONGEST_PLACE = 200
"""Characters. The place of a fault may hold a key that the client made up."""


def _check_encodable(given: Any) -> Any:
    """Refuse half of a surrogate pair, which a request's JSON can carry but a response cannot."""
    try:
        json.dumps(given, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        raise ValueError("this has half of a surrogate pair") from None
    return given


_SENT_BACK = AfterValidator(_check_encodable)
"""Marks a field whose text may be in a response."""


class Message(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Start(Message):
    model_config = ConfigDict(json_schema_extra={"examples": [{}]})

    known: Annotated[dict[str, GivenValue], _SENT_BACK] = Field(default={})
    """Values that are trusted and not asked for."""
    candidates: dict[str, list[str]] = Field(default={})
    """For a slot, the only values that this caller can want."""
    options: Annotated[dict[str, list[GivenValue]], _SENT_BACK] = Field(default={})
    """For a slot of any kind, this call's only values. The agent may name them."""
    today: date | None = None
    speaker: str | None = Field(default=None, max_length=200)
    """An ID for the log."""


class InCall(Message):
    state: str
    """From the last response."""


class Speech(InCall):
    text: str | NBest | None
    """A transcript, or an N-best list of [text, score]. Null or empty text is silence."""
    confidence: float | None = None


class Parsed(InCall):
    values: dict[str, list[tuple[GivenValue, float | list[float | None] | None]]] = Field(default={})
    """For each slot, an N-best list of [value, score]."""
    answer: tuple[Literal["yes", "no"], float | None] | None = None
    denied: dict[str, list[str | None]] = Field(default={})
    """For each slot, the values that the caller ruled out."""
    request: Request | None = None
    trust: dict[str, float] = Field(default={})
    """For a slot, the chance that the words were meant as its value. The default is 1."""


class Keys(InCall):
    keys: str


class Offer(InCall):
    slot: str
    values: Annotated[list[GivenValue], _SENT_BACK]
    """The only values for the slot from now on."""


class Rejection(InCall):
    slot: str
    say: Annotated[str | None, _SENT_BACK] = None
    """What to tell the caller before asking again."""


class Understanding(Message):
    kind: Kind
    request: Request | None


class Progress(Message):
    state: str
    """Send it with the next request."""
    prompt: Prompt
    """What to say. Once there is an outcome, the closing words."""
    outcome: Outcome | None
    kind: Kind | None
    """What became of the input."""
    request: Request | None
    """What the caller asked for, such as a moment or an answer to a question."""
    reason: str
    values: dict[str, HostValue]
    """Every slot once completed; otherwise only confirmed and known ones."""
    identity: str | None
    """The caller's ID in the directory, once it is established."""
    changes: dict[str, HostValue]
    """For each known value that the caller has objected to, what they gave in its place, or null."""
    beliefs: dict[str, list[tuple[HostValue, float]]]
    records: list[dict[str, str]]
    """A completed search's results."""
    id: str
    """The call's own, as in the log. With it you can act once on a call whose last turn you retried."""
    arm: str
    """`a`, or `b` for the second policy in an A/B test."""


class Refusal(Message):
    detail: str


class Health(Message):
    task: str
    policy: str
    """The fingerprint."""
    against: str | None
    """That of the second policy in an A/B test."""
    problems: list[Literal["bad_file", "log_unwritable"]]
    """Calls go on despite these."""


def fault_in(error: Any) -> str:
    """Say what a validation error found first, and where. Its own text would repeat the input."""
    first = error.errors()[0]
    return f"{'.'.join(map(str, first['loc']))[:_LONGEST_PLACE]}: {first['msg']}"
