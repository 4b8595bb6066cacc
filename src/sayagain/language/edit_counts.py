"""What the edit model is fitted to: counts of how values' symbols came out in transcripts."""

from functools import cache
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field

from sayagain.inputs.fields import Amount, Section

NOTHING = ""
"""Stands for the listed symbol of an insertion, and for the heard symbol of a deletion."""
MOST_SYMBOLS = 2000
DEFAULTS_FILE = Path(__file__).with_name("default_edits.json")

_Row = Annotated[dict[str, Amount], Field(max_length=MOST_SYMBOLS)]
Cuts = tuple[Amount, Amount, Amount]
UNCUT, BETWEEN_WORDS, WITHIN_A_WORD = range(3)


class EditCounts(Section):
    heard: dict[str, _Row] = Field(default={}, max_length=MOST_SYMBOLS)
    """For each symbol of a value, how often each symbol was heard. The empty text stands for none."""
    starts: Cuts = (0, 0, 0)
    """How often a value was heard from its start, from a later word, and from the middle of a word."""
    ends: Cuts = (0, 0, 0)
    """The same for where it was heard to."""

    def __add__(self, other: Self) -> Self:
        heard = {
            listed: _added(self.heard.get(listed, {}), other.heard.get(listed, {}))
            for listed in sorted({*self.heard, *other.heard})
        }
        starts, ends = (
            tuple(map(sum, zip(getattr(self, key), getattr(other, key), strict=True)))
            for key in ("starts", "ends")
        )
        return self.model_copy(update={"heard": heard, "starts": starts, "ends": ends})


def _added(row: dict[str, float], other: dict[str, float]) -> dict[str, float]:
    return {heard: round(row.get(heard, 0) + other.get(heard, 0), 2) for heard in row | other}


class Edits(Section):
    """How values came out in transcripts."""

    letters: EditCounts = EditCounts.with_defaults()
    """Of values that were said, by the letters that the recognizer wrote."""
    sounds: EditCounts = EditCounts.with_defaults()
    """Of the same, by phonemes."""
    spelling: EditCounts = EditCounts.with_defaults()
    """Of values that were spelled, by characters and the words that stand for them."""

    def __add__(self, other: Self) -> Self:
        return self.model_copy(update={view: counts + getattr(other, view) for view, counts in self})


@cache
def default_edits() -> Edits:
    """Return the counts that ship with the package. `benchmarks/fit_edits.py` makes them."""
    return Edits.model_validate_json(DEFAULTS_FILE.read_bytes())
