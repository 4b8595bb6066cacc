"""The one record of a call, for saving, logging and replay: what was put to the caller, and what was heard.

Values are as read to the caller, never IDs, and `None` is "don't care".
"""

import json
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields
from datetime import date
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, TypeAdapter, with_config

from sayagain.dialog.exchange import Reply
from sayagain.language.meaning import Move

Outcome = Literal["completed", "transferred", "abandoned"]


def _with_range(move: Any) -> Any:
    """Read a move's piece, which JSON holds as its two ends."""
    match move:
        case {"piece": [int(start), int(stop)]}:
            return move | {"piece": range(start, stop)}
    return move


_Move = Annotated[Move, BeforeValidator(_with_range)]


@dataclass(frozen=True)
class TurnRecord:
    move: _Move
    heard: Reply
    said: Reply | None = None
    """What the caller meant, in a simulated call."""
    prompt: str = ""
    reason: str = ""


@dataclass(frozen=True)
class HostStep:
    """What the host did in mid-call."""

    turn: int
    """How many turns came before it."""
    act: Literal["offer", "reject"]
    slot: str
    values: tuple[str | None, ...]
    """The options, or the one value that was rejected."""
    say: str = ""
    reopens: bool = False
    """The call had been completed."""


@dataclass(frozen=True)
class Identified:
    turn: int
    """How many turns there had been."""
    id: str | None
    """None where the caller went against an earlier finding."""
    values: Mapping[str, str] = field(default_factory=dict)
    """Those that the caller was heard to say, and that their record has too."""


@with_config(ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False))
@dataclass(frozen=True)
class CallRecord:
    task: str
    policy: str
    today: date
    outcome: Outcome | None
    """None in a call that was saved while it went on."""
    turns: tuple[TurnRecord, ...]
    last_move: _Move
    """`finish`, `transfer`, or the prompt that got no reply."""
    reason: str
    values: Mapping[str, str | None]
    """All that were held if the call was completed; otherwise only confirmed and known ones."""
    confirmed: tuple[str, ...] = ()
    """The slots whose final value the caller said yes to."""
    known: tuple[str, ...] = ()
    candidates: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    speaker: str | None = None
    reward: float | None = None
    success: bool | None = None
    """Whether it was completed with every value right, where that is known."""
    goal: Mapping[str, str | None] | None = None
    """What a simulated caller wanted in the end. A value that is not on the list is UNHEARD."""
    masked: tuple[str, ...] = ()
    """The slots whose values stand as `masking.MASK`. It may also stand for another slot's value."""
    # `fit` knows a logged call by a digest of its repr, so this field and any later ones stay out of that.
    reopened: bool = field(default=False, repr=False)
    """It had been completed, and so logged, when a migration made it ask again."""
    options: Mapping[str, tuple[str, ...]] = field(default_factory=dict, repr=False)
    """The host's options at the start. Later ones are in `host_steps`."""
    host_steps: tuple[HostStep, ...] = field(default=(), repr=False)
    overruled: Mapping[str, str | None] = field(default_factory=dict, repr=False)
    """The known values that are not among `values`, since they were rejected or ruled out by `when`."""
    identifies: bool = field(default=False, repr=False)
    """It had a directory."""
    identified: tuple[Identified, ...] = field(default=(), repr=False)
    """Each change in who the caller was taken to be."""
    ids: Mapping[str, Mapping[str, str]] = field(default_factory=dict, repr=False, compare=False)
    """In a saved call, the ID of each listed value that the host gave, by the text that stands for it."""
    fingerprint: str = field(default="", repr=False, compare=False)
    """Of the policy that made the last move. Only a live call has one."""
    id: str = field(default="", repr=False, compare=False)
    """What tells a live call from all others, however often it is saved, resumed or logged."""

    @property
    def known_values(self) -> dict[str, str | None]:
        return {name: {**self.values, **self.overruled}[name] for name in self.known}


def record_json(record: CallRecord, **heading: object) -> str:
    """Write a record as one line of JSON that opens with `heading`. Keys at their defaults are left out."""
    return json.dumps(heading | _plain(record), default=_plain, separators=(",", ":"), allow_nan=False)


@cache
def record_reader() -> TypeAdapter[CallRecord]:
    return TypeAdapter(CallRecord)


def _plain(item: Any) -> Any:
    if isinstance(item, range):
        return item.start, item.stop
    if isinstance(item, date):
        return item.isoformat()
    defaults = _defaults(item.__class__)
    return {key: value for key, value in vars(item).items() if value != defaults[key]}


@cache
def _defaults(kind: type) -> dict[str, Any]:
    return {
        each.name: each.default if each.default_factory is MISSING else each.default_factory()
        for each in fields(kind)
    }
