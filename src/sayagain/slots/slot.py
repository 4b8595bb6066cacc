"""What every kind of slot has: the task file's common keys, and the interface that the rest of the code uses.

A slot is a run of parts, each one choice from a short list: a number is a row of digits, and a date is a
year, a month and a day. A value is one piece of text for each part.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import AfterValidator, Field, SerializerFunctionWrapHandler, model_serializer

from sayagain.inputs import limits
from sayagain.inputs.fields import Amount, Name, Probability, Section, Texts, Wording
from sayagain.inputs.listed import Value, merge_duplicates
from sayagain.language.lexicon import Lexicon
from sayagain.language.meaning import BLANK


@dataclass(frozen=True)
class Part:
    """One position of a slot's value."""

    values: tuple[str, ...]
    """Stored policies and saved calls number these, so their order must never change. BLANK goes last."""
    name: str = ""
    """What prompts and reports call the part, such as "year"."""


class Measured(Section):
    """What a recognizer returned for a slot's values. Counts may be fractions."""

    heard: dict[str, dict[str, Amount]] = Field(default={})
    """For each value said, how often each value was heard. The empty text stands for nothing."""
    error_prior: float = Field(default=8.0, gt=0)
    """How many utterances the predicted error rate of a value is worth."""
    confusion_prior: float = Field(default=3.0, gt=0)
    """How many substitutions the predicted wrong values are worth."""


class Slot(Section):
    """One thing to collect from the caller."""

    type: str
    values: Annotated[
        tuple[Value, ...], Field(max_length=limits.VALUES, fail_fast=True), AfterValidator(merge_duplicates)
    ] = ()
    label: Name | None = None
    """What prompts call the slot. By default its name."""
    ask: Wording | None = None
    """The question, or one for each attempt."""
    prompts: dict[str, Wording] = Field(default={})
    """Wordings for the other acts."""
    cues: Texts = ()
    """Words that point at this slot."""
    optional: bool = False
    allow_any: bool | None = None
    """Whether "don't care" is an answer. By default only in searches."""
    must_confirm: bool = False
    wrong_cost: Amount | None = None
    """What a wrong value here costs, in place of `reward.wrong`."""
    error_rate: Probability | None = None
    """The share of this slot's values (or of its digits and letters) lost or substituted on a first try."""
    lost: Probability | None = None
    """Overrides `asr.lost`."""
    measured: Measured | None = None

    is_closed_list: ClassVar[bool] = False
    """Whether the slot's one part is a choice among its `values`.

    Only such a slot takes `values` and `allow_any`, can be narrowed for a call or be a database's column,
    and has callers who want something unlisted.
    """
    is_character_string: ClassVar[bool] = False
    """Whether a value is a string of single characters, which may be heard too long or too short."""
    parts_sound_alike: ClassVar[bool] = False
    """Whether the parts are symbols of one alphabet, said in a row.

    One caller's errors then repeat across positions, and a part that is missing was lost.
    """
    depends_on_today: ClassVar[bool] = False
    """Whether `follow` reads `today`, so that a live call needs new tables each day."""

    # The values

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        """The positions of a value, in order. Every kind defines this."""
        raise NotImplementedError

    def check_keys(self) -> None:
        """Raise a `Problem` if the kind's own keys make no sense together."""

    def follow(self, state: Any, position: int, piece: str, today: date) -> Hashable | None:
        """Return the state after one more piece of a value, or None if no valid value goes on so.

        The state before the first piece is `()`. A state holds only what later pieces depend on.
        By default every combination of pieces is valid.
        """
        return state

    def is_valid(self, pieces: Sequence[str], today: date) -> bool:
        """Tell whether the pieces make a whole value that the slot allows."""
        if len(pieces) != len(self.parts):
            return False
        state: Hashable = ()
        for position, (piece, part) in enumerate(zip(pieces, self.parts, strict=True)):
            if piece not in part.values or (state := self.follow(state, position, piece, today)) is None:
                return False
        return True

    def weights(self, part: Part) -> np.ndarray:
        """Return how often callers want each of a part's values, relative to the others."""
        return np.ones(len(part.values))

    def shares_values_with(self, other: "Slot") -> bool:
        """Tell whether a value of this slot could as well be the other's."""
        return self.type == other.type and self.parts == other.parts

    # A value as text

    def join(self, pieces: Sequence[str]) -> str:
        """Write a value as the host program gets it."""
        return "".join(pieces)

    def split(self, text: str) -> list[str]:
        """Cut a written value into its pieces. The caller checks that the parts have such values."""
        raise NotImplementedError

    # A value in speech

    @property
    def second_method(self) -> Literal["spell", "keypad"]:
        """How a caller gives the value when speech fails: by keypad if it is all digits."""
        pieces = (piece for part in self.parts for piece in part.values if piece != BLANK)
        return "keypad" if all(map(str.isdigit, pieces)) else "spell"

    def spoken(self, part: Part, lexicon: Lexicon) -> tuple[Value, ...]:
        """Return a part's values as callers say them, in order and without BLANK."""
        return tuple(Value(value=piece) for piece in part.values if piece != BLANK)

    # Pydantic's hooks

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """Copy the slot without what it has cached, since that may depend on the keys that change."""
        copy = super().model_copy(update=update, deep=deep)
        for cached in copy.__dict__.keys() - type(self).model_fields.keys():
            del copy.__dict__[cached]
        return copy

    @model_serializer(mode="wrap")
    def _own_keys_first(self, serialize: SerializerFunctionWrapHandler) -> Any:
        """Put a kind's own keys straight after `type`, where a reader of a saved task looks for them."""
        keys = serialize(self)
        return dict(sorted(keys.items(), key=lambda item: item[0] != "type" and item[0] in Slot.model_fields))
