"""Letters and digits in a fixed pattern, such as a number plate or a booking reference."""

import re
from collections.abc import Sequence
from functools import cached_property
from string import ascii_uppercase, digits

from sayagain.inputs import limits
from sayagain.inputs.fields import Name
from sayagain.inputs.problems import Problem
from sayagain.inputs.text import quoted
from sayagain.language.meaning import UNHEARD
from sayagain.language.speaking import Speaker, in_groups
from sayagain.slots.characters import CharacterSlot
from sayagain.slots.part import Part
from sayagain.slots.slot import Slot

_MARKS = {"9": digits, "A": ascii_uppercase, "X": digits + ascii_uppercase}


class CodeSlot(CharacterSlot):
    pattern: Name | None = None
    """Code: A for a letter, 9 for a digit, X for either. Spaces and punctuation are kept as written."""

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        return tuple(Part(tuple(_MARKS[mark])) for mark in self.pattern or "" if mark in _MARKS)

    def check_keys(self) -> None:
        if self.pattern is None:
            raise Problem("a code needs a `pattern`, such as AA99 9XX")
        if stray := re.search(r"[^\W_AX9]|[?*+\\\[\]{}]", self.pattern):
            advice = "write A for each letter, 9 for a digit and X for either"
            raise Problem(f"{quoted(stray[0])} has no meaning; {advice}", "pattern")
        if not 1 <= len(self.parts) <= limits.PARTS:
            raise Problem(f"a code has from 1 to {limits.PARTS} of A, 9 and X", "pattern")

    def shares_values_with(self, other: Slot) -> bool:
        return isinstance(other, CodeSlot) and self.pattern == other.pattern

    def join(self, pieces: Sequence[str]) -> str:
        remaining = iter(pieces)
        return "".join(next(remaining) if mark in _MARKS else mark for mark in self.pattern or "")

    def say(self, pieces: Sequence[str], speaker: Speaker) -> str:
        """Pause where the pattern has a space or punctuation."""
        groups = re.findall(r"[\w?]+", self.join(pieces))
        if len(groups) < 2:
            return super().say(pieces, speaker)
        return ", ".join(filter(None, (in_groups(group.replace(UNHEARD, "")) for group in groups)))
