"""A number that is said digit by digit, such as an account or a card."""

from collections.abc import Hashable, Sequence
from datetime import date
from functools import cached_property
from string import digits
from typing import Any, Literal

import numpy as np

from sayagain.inputs import limits
from sayagain.inputs.problems import Problem
from sayagain.language.meaning import BLANK
from sayagain.language.speaking import Speaker
from sayagain.slots.characters import CharacterSlot
from sayagain.slots.part import Part

_DOUBLED = (0, 2, 4, 6, 8, 1, 3, 5, 7, 9)
"""What Luhn's check counts for every second digit from the right."""


class DigitsSlot(CharacterSlot):
    length: int | tuple[int, int] | None = None
    """Digits: how many, or the fewest and the most."""
    check: Literal["luhn"] | None = None

    parts_sound_alike = True
    takes_letters = False

    @cached_property
    def lengths(self) -> tuple[int, int]:
        """The fewest and the most digits."""
        assert self.length is not None
        return (self.length, self.length) if isinstance(self.length, int) else self.length

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        fewest, most = self.lengths
        return (Part(tuple(digits)),) * fewest + (Part((*digits, BLANK)),) * (most - fewest)

    @property
    def is_sensitive(self) -> bool:
        """Take a number with Luhn's check for a card's, unless the task says otherwise."""
        return self.check == "luhn" if self.sensitive is None else self.sensitive

    def check_keys(self) -> None:
        if self.length is None:
            raise Problem("digits need a `length`, such as 7 or [6, 8]")
        fewest, most = self.lengths
        if fewest > most:
            raise Problem("give the fewest digits first", "length")
        if fewest < 1 or most > limits.PARTS:
            raise Problem(f"a number has from 1 to {limits.PARTS} digits", "length")
        if self.check and fewest < 2:
            raise Problem("a check digit needs a `length` of at least 2", "check")

    def follow(self, state: Any, position: int, piece: str, today: date) -> Hashable | None:
        """Allow only blanks after a blank, and let a number end only where it passes its check.

        The state is BLANK once the number has ended. Before that it is Luhn's sum twice over: as it stands
        if the number ends here, and as it stands if one more digit follows.
        """
        if state == BLANK:
            return BLANK if piece == BLANK else None
        ending, going_on = state or (0, 0)
        if piece == BLANK:
            return None if ending else BLANK
        if not self.check:
            return state
        ending, going_on = (going_on + int(piece)) % 10, (ending + _DOUBLED[int(piece)]) % 10
        fewest, most = self.lengths
        to_come = most - position - 1
        if to_come == 0:
            return None if ending else BLANK
        if fewest < most:
            return ending, going_on
        return (0, going_on) if to_come % 2 else (ending, 0)  # a fixed length needs only one of the sums

    def weights(self, part: Part) -> np.ndarray:
        """Weigh the blank as ten digits, which makes every length equally likely."""
        return np.array([10.0 if piece == BLANK else 1.0 for piece in part.values])

    def split(self, text: str) -> list[str]:
        pieces, (fewest, most) = super().split(text), self.lengths
        return pieces + [BLANK] * (most - len(pieces)) if len(pieces) >= fewest else pieces

    def name_parts(self, span: Sequence[int], speaker: Speaker) -> str:
        fewest, most = self.lengths
        return speaker.positions(span, most, "digit", ranged=fewest < most)
