"""What words mean in a task's own terms: the agent's moves, and the values that a caller mentions.

Slots go by name and values by their text, one piece for each part. `None` is "don't care".
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from sayagain.acts import ActName

BLANK = ""
"""The piece at a position past the end of a value of ranged length."""
UNHEARD = "?"
"""The piece for a part that was not heard."""
PartValues = tuple[str | None, ...]
"""A value as the text of each of its parts."""
Span = range
"""The positions of a run of parts. Some kinds of slot have a key called `range`, which hides the builtin."""
INEXACT = 0.9
"""The most trust in anything but a value's own words. A value heard only so needs a yes."""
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
    begun: PartValues = field(default=(), compare=False)
    """For an `ask`, the value if only some of its parts are held, so that its words can ask for the rest."""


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
