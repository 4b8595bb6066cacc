"""One turn in a task's own terms: what the agent put to the caller, and what came back.

Slots go by name and values by their text, as in `task.parts`. `None` is "don't care".
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from sayagain.task.schema import ActName

PartValues = tuple[str | None, ...]
"""A value as the text of each of its parts."""
FAINT = 0.1
"""A mention trusted less than this is a guess: the tracker weighs it, but the reply is still no match."""


@dataclass(frozen=True)
class Move:
    """An action of the agent, with the values that it reads out."""

    act: ActName
    asks: tuple[str, ...] = ()
    """The slots asked for. `choose` asks for its slot."""
    reads: Mapping[str, PartValues] = field(default_factory=dict)
    """Values put to the caller: confirmed, restated, offered for relaxing, or final."""
    options: tuple[PartValues, ...] = ()
    """The two values of a `choose`."""
    piece: range | None = None
    """The parts that the act is about, where that is less than the whole slot."""
    attempt: int = 0
    """How many times this act has been used on this slot before."""


@dataclass(frozen=True)
class Mention:
    """One part's value, as heard."""

    slot: str
    hypotheses: tuple[tuple[str | None, float | None], ...]
    """Distinct values with the recognizer's scores, best first."""
    part: int = 0
    marked: bool = True
    """False where nothing in the words tells this slot from others with the same values."""
    denied: bool = False
    """The caller said that it is not the first hypothesis."""
    trust: float = 1.0
    """The chance that the words were meant as this value, if the recognizer got the words right."""
    method: Literal["speech", "spell", "keypad"] = "speech"


@dataclass(frozen=True)
class Reply:
    """All that the agent took from one turn of the caller's."""

    answer: bool | None = None
    """Yes or no. After a `choose`, no is "neither"."""
    answer_score: float | None = None
    mentions: tuple[Mention, ...] = ()
    request: Literal["repeat", "person"] | None = None
    silent: bool = False
    transcripts: tuple[tuple[str, float | None], ...] = field(default=(), compare=False)
    """The words or keys that it was read from, with their scores, best first."""

    @property
    def kind(self) -> Literal["understood", "no_match", "silence"]:
        if self.silent:
            return "silence"
        has_value = any(mention.trust >= FAINT for mention in self.mentions)
        return "understood" if has_value or self.request or self.answer is not None else "no_match"
