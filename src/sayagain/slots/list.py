"""A choice among listed values, such as a station or a drug."""

from functools import cached_property
from typing import Literal

import numpy as np

from sayagain.inputs.listed import Value
from sayagain.inputs.problems import Problem
from sayagain.language.lexicon import Lexicon
from sayagain.slots.slot import Part, Slot

_SHARED_EVENLY = 1e-4
"""The share of the prior that ignores weights, so that a caller who insists on a weight of 0 is believed."""


class ListSlot(Slot):
    type: str = "list"

    is_closed_list = True

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        return (Part(tuple(value.value for value in self.values)),)

    def check_keys(self) -> None:
        if self.values and not any(value.weight for value in self.values):
            raise Problem("every weight is 0, so no caller would want any value", "values")

    def weights(self, part: Part) -> np.ndarray:
        weights = np.array([value.weight for value in self.values])
        return weights / weights.sum() + _SHARED_EVENLY / len(weights)

    def split(self, text: str) -> list[str]:
        return [text]

    @property
    def second_method(self) -> Literal["spell", "keypad"]:
        return "spell"

    def spoken(self, part: Part, lexicon: Lexicon) -> tuple[Value, ...]:
        return self.values
