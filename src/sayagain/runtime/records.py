"""What a call log holds. Values are as read to the caller, never IDs, and `None` is "don't care"."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, with_config

from sayagain.dialog.exchange import Reply
from sayagain.language.meaning import Move

Outcome = Literal["completed", "transferred", "abandoned"]


def _with_range(move: Any) -> Any:
    """JSON holds a piece as its two ends."""
    match move:
        case {"piece": [int(start), int(stop)]}:
            return move | {"piece": range(start, stop)}
    return move


_Move = Annotated[Move, BeforeValidator(_with_range)]


@dataclass(frozen=True)
class LoggedTurn:
    move: _Move
    heard: Reply
    said: Reply | None = None
    """What the caller meant, in a simulated call."""
    prompt: str = ""
    reason: str = ""


@with_config(ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False))
@dataclass(frozen=True)
class LoggedCall:
    task: str
    policy: str
    today: date
    outcome: Outcome
    turns: tuple[LoggedTurn, ...]
    last_move: _Move
    """`finish`, `transfer`, or the prompt at which the caller hung up."""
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
