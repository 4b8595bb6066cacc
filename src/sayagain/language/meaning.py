"""What words mean in a task's own terms: the agent's moves, and the values that a caller mentions.

Slots go by name and values by their text, one piece for each part. `None` is "don't care".
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Literal, Self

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
"""A value that was only ever heard with this trust or less, or as a near match, needs a yes."""
MOST_SHARES = 32
"""How many values a near match may be shared among. A first name alone fits a few dozen on a long list."""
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
    begun: PartValues = field(default=(), compare=False, repr=False)
    """For an `ask`, the value if only some of its parts are held, so that its words can ask for the rest."""
    about: str = field(default="", compare=False, repr=False)
    """For a question about an open slot, the one piece that it asks for, such as `last_name`."""
    offered: tuple[PartValues, ...] = field(default=(), repr=False)
    """For an `ask`, those of the host's options that it names."""
    is_a_pick: bool = field(default=False, compare=False, repr=False)
    """For a `confirm`, that the caller pointed at the value, as by "the earliest", and did not say it."""
    is_withdrawn: bool = field(default=False, repr=False)
    """Whether the task was edited after this prompt, so that only the slots it still asks for count."""


@dataclass(frozen=True)
class Attempt:
    """What a caller said for an open slot in one turn. It is kept, to be weighed with their later tries."""

    texts: tuple[str, ...]
    """The value or the words that gave it, as the slot's kind writes them, from each transcript."""
    weights: tuple[float, ...] = (1.0,)
    piece: str = ""
    """The one piece that was asked for or named, if any."""
    change: float = 0.0
    """The chance that it is another value, and no new try at the one before. It is 1 for a first attempt."""
    is_keyed: bool = False
    """It came from the keypad, so it cannot be a mishearing of anything that sounds alike."""
    doubtful: str = ""
    """The piece that is in doubt after it, if only one is."""
    is_partial: bool = False
    """All that was said so far makes no whole value, and `doubtful` is missing."""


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
    shares: tuple[float, ...] = field(default=(), repr=False)  # `fit` knows a logged call by its repr
    """Only for a near match: the chance that the words are each hypothesis, were all values equally common.

    The rest of 1 is spread over the other values, and `trust` is the chance that any value was meant.
    """
    attempt: Attempt | None = field(default=None, repr=False)
    """Only for an open slot. Its `shares` then allow for the prior, and for every attempt so far."""

    def among(self, values: Collection[str | None]) -> Self:
        """Keep only the hypotheses that are among some values."""
        kept = [value in values for value, _ in self.hypotheses]
        return replace(
            self, hypotheses=tuple(compress(self.hypotheses, kept)), shares=tuple(compress(self.shares, kept))
        )
