"""Young's model of filling a form (section 4), with its transition written once, in `outcomes`.

A slot is unknown, held at low, medium or high confidence, or closed. A closed slot is right (cc) or
wrong (cf), and a running agent cannot tell which. The dialog ends when every slot is closed, and
succeeds if all are right.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import numpy as np

from sayagain.errors import InputError
from sayagain.task.schema import Levels

UNKNOWN, LOW, MEDIUM, HIGH, CLOSED, CLOSED_WRONG = range(6)
HELD = (LOW, MEDIUM, HIGH)
LEVEL_NAMES = ("unknown", "low", "medium", "high", "closed")
VISIBLE_LEVELS = len(LEVEL_NAMES)
MAX_SLOTS = 8
_NEVER_HEARD = 0.999
_ROUNDING = 1e-14

Act = Literal["ask", "confirm", "accept", "ask_confirm"]
ByLevel = tuple[float, ...]
"""A probability for each of low, medium and high."""


class Action(NamedTuple):
    """An act on a slot, which is given by its place in the form."""

    act: Act
    slot: int
    other: int | None = None
    """The slot that `ask_confirm` asks for while it confirms `slot`."""


class Outcome(NamedTuple):
    probability: float
    level: int
    """What the action's slot becomes."""
    other_level: int = UNKNOWN


class Check(NamedTuple):
    """The chances that confirming closes or refuses a value. What remains is a reply that was not caught."""

    closes_right: float
    refuses_right: float
    closes_wrong: float
    refuses_wrong: float

    @classmethod
    def misheard(cls, chance: float) -> Self:
        """Return the paper's check, in which a reply is taken the wrong way with one chance."""
        return cls(1 - chance, chance, chance, 1 - chance)


@dataclass(frozen=True)
class FormSlot:
    name: str
    error: ByLevel
    """P(err|l)."""
    ask: ByLevel
    """P(l|a) for this slot's value, as are the next two."""
    ask_again: ByLevel
    ask_confirm: ByLevel
    explicit: Check
    implicit: Check
    """The checks that `confirm` and `ask_confirm` make."""
    must_confirm: bool = False
    lost: float = 0.0
    """The chance that asking for the value brings none. P(l|a) is among those that it does bring."""
    corrected: float | None = None
    """The chance that a refusal brings a new value; otherwise the slot is unknown again. With None, as in
    the paper, a refused value stays, at low."""

    @classmethod
    def from_levels(cls, name: str, levels: Levels, must_confirm: bool = False) -> Self:
        def shares(act: str) -> ByLevel:
            given = getattr(levels, act) or levels.ask
            return tuple(share / sum(given) for share in given)  # typed shares may be rounded

        return cls(
            name,
            levels.error,
            shares("ask"),
            shares("ask_again"),
            shares("ask_confirm"),
            explicit=Check.misheard(min(float(np.dot(shares("confirm"), levels.error)), 1.0)),
            implicit=Check.misheard(min(float(np.dot(shares("ask_confirm"), levels.error)), 1.0)),
            must_confirm=must_confirm,
        )

    def heard(self, shares: ByLevel, brought: float, otherwise: int) -> list[tuple[float, int]]:
        """Return each level's chance, where a value comes with the chance `brought`."""
        levels = zip(shares, HELD, strict=True)
        return [*((brought * share, level) for share, level in levels), (1 - brought, otherwise)]


def check_size(slots: int) -> None:
    if not 1 <= slots <= MAX_SLOTS:
        raise InputError(
            f"solve handles 1 to {MAX_SLOTS} required slots, and this task has {slots}; use `sayagain train`"
        )


@dataclass(frozen=True)
class Form:
    """A form's slots, rewards and acts. The default rewards are the paper's."""

    slots: tuple[FormSlot, ...]
    success: float = 100.0
    wrong: float = 0.0
    turn: float = -1.0
    acts: frozenset[str] = frozenset({"ask", "confirm", "ask_confirm"})
    """`accept` is always allowed."""

    def __post_init__(self) -> None:
        check_size(len(self.slots))
        if self.turn >= 0:
            raise InputError("solve has no turn limit, so reward.turn must be below 0")
        if "ask" not in self.acts:
            raise InputError("solve needs `ask` among the actions")
        for number, slot in enumerate(self.slots):
            if slot.lost > _NEVER_HEARD:
                raise InputError(f"slot {slot.name} is almost never heard, and solve has no transfer")
            if slot.must_confirm and not self._can_confirm(number):
                cause = (
                    "no confirmation can succeed" if "confirm" in self.acts else "`confirm` is not an action"
                )
                raise InputError(f"slot {slot.name} must be confirmed, but {cause}")

    def _can_confirm(self, slot: int) -> bool:
        """Tell whether a slot can be closed by confirming, even from low, where a refusal leads."""
        levels = {LOW, *(outcome.level for outcome in self.outcomes(Action("ask", slot), LOW))}
        return "confirm" in self.acts and any(
            outcome.level >= CLOSED
            for level in levels
            for outcome in self.outcomes(Action("confirm", slot), level)
        )

    @property
    def actions(self) -> tuple[Action, ...]:
        """Every allowed action, in the order that settles ties."""
        actions = []
        for number, slot in enumerate(self.slots):
            if not slot.must_confirm:
                actions.append(Action("accept", number))
            if "confirm" in self.acts:
                actions.append(Action("confirm", number))
            # Going on without objection is not the yes that `must_confirm` promises.
            if "ask_confirm" in self.acts and not slot.must_confirm:
                others = (other for other in range(len(self.slots)) if other != number)
                actions += [Action("ask_confirm", number, other) for other in others]
            actions.append(Action("ask", number))
        return tuple(actions)

    def outcomes(self, action: Action, level: int) -> list[Outcome]:
        """Return what may follow an action on a slot at this level; nothing if it does not apply there.

        `ask_confirm` also needs its other slot to be unknown.
        """
        slot = self.slots[action.slot]
        if action.act == "ask" and level < CLOSED:
            shares = slot.ask if level == UNKNOWN else slot.ask_again
            outcomes = [Outcome(*each) for each in slot.heard(shares, 1 - slot.lost, level)]
        elif level not in HELD:
            outcomes = []
        elif action.act == "accept":
            error = slot.error[level - LOW]
            outcomes = [Outcome(1 - error, CLOSED), Outcome(error, CLOSED_WRONG)]
        else:
            outcomes = self._confirming(action, level)
        merged: dict[tuple[int, int], float] = {}
        for outcome in outcomes:
            levels = outcome.level, outcome.other_level
            merged[levels] = merged.get(levels, 0.0) + outcome.probability
        return [Outcome(probability, *levels) for levels, probability in merged.items() if probability > 0]

    def _confirming(self, action: Action, level: int) -> list[Outcome]:
        slot = self.slots[action.slot]
        error, check = slot.error[level - LOW], slot.explicit if action.other is None else slot.implicit
        outcomes = [
            Outcome((1 - error) * check.closes_right, CLOSED),
            Outcome(error * check.closes_wrong, CLOSED_WRONG),
        ]
        refused = (1 - error) * check.refuses_right + error * check.refuses_wrong
        unanswered = 1 - refused - sum(outcome.probability for outcome in outcomes)
        if action.other is not None:
            other = self.slots[action.other]
            outcomes = [
                Outcome(closing.probability * share, closing.level, heard)
                for closing in outcomes
                for share, heard in other.heard(other.ask_confirm, 1 - other.lost, UNKNOWN)
            ]
        after = (
            [(1.0, LOW)] if slot.corrected is None else slot.heard(slot.ask_again, slot.corrected, UNKNOWN)
        )
        outcomes += [Outcome(refused * share, heard) for share, heard in after]
        return [*outcomes, Outcome(unanswered if unanswered > _ROUNDING else 0.0, level)]
