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

Act = Literal["ask", "confirm", "accept", "ask_confirm"]
ByLevel = tuple[float, ...]
"""A probability for each of low, medium and high."""


class Action(NamedTuple):
    act: Act
    slot: int
    other: int | None = None
    """The slot that `ask_confirm` asks for while it confirms `slot`."""


class Outcome(NamedTuple):
    probability: float
    level: int
    """What the action's slot becomes."""
    other_level: int = UNKNOWN


@dataclass(frozen=True)
class FormSlot:
    name: str
    error: ByLevel
    """P(err|l)."""
    ask: ByLevel
    """P(l|a) for this slot's value, as are the next two."""
    ask_again: ByLevel
    ask_confirm: ByLevel
    confirm_error: float
    """The chance that the reply to a confirmation of this slot is taken the wrong way."""
    ask_confirm_error: float
    must_confirm: bool = False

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
            confirm_error=min(float(np.dot(shares("confirm"), levels.error)), 1.0),
            ask_confirm_error=min(float(np.dot(shares("ask_confirm"), levels.error)), 1.0),
            must_confirm=must_confirm,
        )


@dataclass(frozen=True)
class Form:
    """The default rewards are the paper's."""

    slots: tuple[FormSlot, ...]
    success: float = 100.0
    wrong: float = 0.0
    turn: float = -1.0
    acts: frozenset[str] = frozenset({"ask", "confirm", "ask_confirm"})
    """`accept` is always allowed."""

    def __post_init__(self) -> None:
        if not 1 <= len(self.slots) <= MAX_SLOTS:
            raise InputError(
                f"solve handles 1 to {MAX_SLOTS} required slots, and this task has {len(self.slots)}; "
                "use `sayagain train`"
            )
        if self.turn >= 0:
            raise InputError("solve has no turn limit, so reward.turn must be below 0")
        if "ask" not in self.acts:
            raise InputError("solve needs `ask` among the actions")
        for number, slot in enumerate(self.slots):
            if slot.must_confirm and not self._can_confirm(number):
                cause = (
                    "no confirmation can succeed" if "confirm" in self.acts else "`confirm` is not an action"
                )
                raise InputError(f"slot {slot.name} must be confirmed, but {cause}")

    def _can_confirm(self, slot: int) -> bool:
        """A refusal leads to low, so the slot must be able to close from there."""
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
        """What may follow an action on a slot at this level; nothing if it does not apply there.

        `ask_confirm` also needs its other slot to be unknown.
        """
        slot = self.slots[action.slot]
        if action.act == "ask" and level < CLOSED:
            outcomes = list(map(Outcome, slot.ask if level == UNKNOWN else slot.ask_again, HELD))
        elif level not in HELD:
            outcomes = []
        elif action.act == "accept":
            error = slot.error[level - LOW]
            outcomes = [Outcome(1 - error, CLOSED), Outcome(error, CLOSED_WRONG)]
        else:
            error = slot.error[level - LOW]
            misheard = slot.confirm_error if action.other is None else slot.ask_confirm_error
            outcomes = [
                Outcome((1 - error) * (1 - misheard), CLOSED),
                Outcome(error * misheard, CLOSED_WRONG),
            ]
            if action.other is not None:
                outcomes = [
                    Outcome(closing.probability * share, closing.level, heard)
                    for closing in outcomes
                    for share, heard in zip(self.slots[action.other].ask_confirm, HELD, strict=True)
                ]
            outcomes.append(Outcome(error * (1 - misheard) + (1 - error) * misheard, LOW))
        return [outcome for outcome in outcomes if outcome.probability > 0]
