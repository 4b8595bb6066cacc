"""The one form to which every platform's calls are converted, and the base classes that read them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator, AliasChoices, AliasGenerator, BeforeValidator, ConfigDict
from pydantic.alias_generators import to_camel

from sayagain.inputs.fields import Section
from sayagain.inputs.problems import Problem
from sayagain.inputs.text import fold, number
from sayagain.runtime.masking import MASK
from sayagain.runtime.values import as_score
from sayagain.slots.date_completing import FIRST_YEAR, LAST_YEAR

_KEY_PRESSES = re.compile(r"(?=.*[*#])[\d*#]+")


class Message(NamedTuple):
    source: Literal["agent", "caller", "keypad"]
    text: str = ""
    """Empty for keys, which are never kept."""
    score: float | None = None
    interrupted: bool = False


def from_history(text: str, score: float | None = None) -> Message:
    """Read a caller's line in a framework's history, where sayagain's adapters end key presses with #."""
    is_keyed = text != MASK and _KEY_PRESSES.fullmatch(text)
    return Message("keypad") if is_keyed else Message("caller", text, score)


@dataclass(frozen=True)
class ExportedCall:
    ids: tuple[str, ...]
    """The IDs that a table may have for it. The first is unique, or empty if the format has none."""
    messages: tuple[Message, ...]
    time: datetime | None = None
    number: str = ""
    """The caller's phone number."""


def _within_the_calendar(time: datetime | None) -> datetime | None:
    if time and not FIRST_YEAR < time.year < LAST_YEAR:
        raise Problem(f"expected a time between {FIRST_YEAR} and {LAST_YEAR}")
    return time


def _as_score(given: Any) -> float | None:
    return as_score(number(given, ".") if isinstance(given, str) else given)


def _as_text(content: Any) -> Any:
    """Join the text among a message's parts, leaving out sound and pictures."""
    if not isinstance(content, list):
        return content
    texts = (part.get("text") if isinstance(part, dict) else part for part in content)
    return " ".join(text for text in texts if isinstance(text, str))


Time = Annotated[
    datetime | None, BeforeValidator(lambda given: given or None), AfterValidator(_within_the_calendar)
]
"""In ISO 8601, or in seconds or milliseconds since 1970."""
Score = Annotated[float | None, BeforeValidator(_as_score)]
Role = Annotated[str, AfterValidator(fold)]
Content = Annotated[str, BeforeValidator(_as_text)]


class Exported(Section):
    """A part of an export. Its keys may be in snake or camel case, as its makers' SDKs write both."""

    model_config = ConfigDict(
        extra="ignore",
        alias_generator=AliasGenerator(validation_alias=lambda name: AliasChoices(name, to_camel(name))),
    )

    @classmethod
    def spelled_out(cls, data: Any) -> Any:
        is_keyed = isinstance(data, dict)
        return {key: item for key, item in data.items() if item is not None} if is_keyed else data


class PlatformCall(Exported):
    """One call, as a platform writes it. Each platform defines both methods."""

    @classmethod
    def fits(cls, data: Mapping[str, Any]) -> bool:
        """Tell whether an object has the keys of this platform's calls."""
        raise NotImplementedError

    def exported(self) -> ExportedCall:
        raise NotImplementedError


class FrameworkCall(PlatformCall):
    """A call whose framework gives it no ID, so that the program which saved it may have added one."""

    call_id: str = ""
    session_id: str = ""
    conversation_id: str = ""
    id: str = ""

    @property
    def added_ids(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.call_id, self.session_id, self.conversation_id, self.id)))
