"""Letters and digits in a pattern, such as a number plate or a booking reference.

With one pattern each position is a part, which suits recognizers that return characters one by one. With
several the positions are not fixed, so the slot is open.
"""

import builtins
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from math import prod
from typing import Any

from sayagain.inputs import limits
from sayagain.inputs.fields import Name, Texts
from sayagain.inputs.problems import Problem
from sayagain.inputs.text import quoted
from sayagain.language.meaning import UNHEARD
from sayagain.language.speaking import Speaker, in_groups
from sayagain.slots.characters import CharacterSlot
from sayagain.slots.part import Part
from sayagain.slots.patterned import MARKS, PatternedSlot, filled
from sayagain.slots.slot import Slot

_BY_SIZE = 0.25
"""A judgment: a pattern's weight is the number of codes that fit it, to this power."""


class CodeSlot(CharacterSlot):
    pattern: Name | None = None
    """Code: A for a letter, 9 for a digit, X for either. Spaces and punctuation are kept as written."""

    @classmethod
    def variant(cls, keys: Mapping[str, Any]) -> "builtins.type[Slot]":
        return SeveralPatternsSlot if isinstance(keys.get("pattern"), list | tuple) else cls

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        return tuple(Part(tuple(MARKS[mark])) for mark in self.pattern or "" if mark in MARKS)

    def check_keys(self) -> None:
        _check_patterns([self.pattern] if self.pattern else [])

    def shares_values_with(self, other: Slot) -> bool:
        return isinstance(other, CodeSlot) and self.pattern == other.pattern

    def join(self, pieces: Sequence[str]) -> str:
        return filled(self.pattern or "", pieces)

    def say(self, pieces: Sequence[str], speaker: Speaker) -> str:
        """Pause where the pattern has a space or punctuation."""
        groups = re.findall(r"[\w?]+", self.join(pieces))
        if len(groups) < 2:
            return super().say(pieces, speaker)
        return ", ".join(filter(None, (in_groups(group.replace(UNHEARD, "")) for group in groups)))


class SeveralPatternsSlot(PatternedSlot):
    pattern: Texts = ()
    """Code: a list of patterns, of which a value may have any."""

    @cached_property
    def patterns(self) -> Mapping[str, float]:
        """Take a pattern that holds more codes to be somewhat commoner."""
        sizes = {pattern: prod(len(MARKS.get(mark, " ")) for mark in pattern) for pattern in self.pattern}
        return {pattern: size**_BY_SIZE for pattern, size in sizes.items()}

    def check_keys(self) -> None:
        _check_patterns(self.pattern)


def _check_patterns(patterns: Sequence[str]) -> None:
    if not patterns:
        raise Problem("a code needs a `pattern`, such as AA99 9XX", "pattern")
    for pattern in patterns:
        if stray := re.search(r"[^\W_AX9]|[?*+\\\[\]{}]", pattern):
            advice = "write A for each letter, 9 for a digit and X for either"
            raise Problem(f"{quoted(stray[0])} has no meaning; {advice}", "pattern")
        if not 1 <= sum(mark in MARKS for mark in pattern) <= limits.PARTS:
            raise Problem(f"a code has from 1 to {limits.PARTS} of A, 9 and X", "pattern")
