"""A strategy: what a policy does, in the form that is stored. It names slots and acts, not tables' rows."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from sayagain import acts
from sayagain.acts import ActName
from sayagain.dialog import belief, views
from sayagain.errors import InputError
from sayagain.inputs.fields import Section
from sayagain.kernels import Array
from sayagain.policy.decide import STATES, Choice, Controller, Outlook
from sayagain.policy.features import FEATURES
from sayagain.policy.scorer import MOST_LAYERS, WIDTH, Layer
from sayagain.policy.thresholds import Habits, SlotThresholds
from sayagain.sets import NONE
from sayagain.task.schema import Task

Threshold = float | Literal["always", "never"]
_NUMBERS = {"always": -np.inf, "never": np.inf}
_NEVER = 2**30
_HOLDING = {
    "likeliest": belief.LIKELIEST,
    "last": belief.LAST_HEARD,
    "last_not_refused": belief.LAST_NOT_REFUSED,
}
Weight = Annotated[float, Field(ge=-1e6, le=1e6)]


class SlotRule(Section):
    """A value that is not rejected, accepted or confirmed in passing is confirmed outright."""

    reject_below: float | None = None
    implicit_from: Threshold = "never"
    accept_from: Threshold = "never"
    switch_after: int | None = Field(default=None, ge=0, le=1000)
    """After this many prompts about the slot, ask for spelling or the keypad."""
    give_up_after: int | None = Field(default=None, ge=1, le=1000)
    """After this many prompts about the slot, transfer rather than ask again."""


class Rule(Section):
    holds: Literal["likeliest", "last", "last_not_refused"] = "last"
    """With `likeliest`, thresholds are on the tracker's probability; otherwise on the recognizer's score."""
    greet: bool = False
    read_back: bool = False
    default: SlotRule = SlotRule()
    slots: dict[str, SlotRule] = Field(default={})


class Network(Section):
    features: tuple[str, ...]
    weights: tuple[tuple[tuple[Weight, ...], ...], ...] = Field(min_length=1, max_length=MOST_LAYERS)
    """By layer, output and input. The last layer has one output for each act."""
    biases: tuple[tuple[Weight, ...], ...]

    @model_validator(mode="after")
    def _check(self) -> Self:
        outputs = [WIDTH] * (len(self.weights) - 1) + [acts.ACTS]
        shaped = [len(layer) for layer in self.weights] == [len(layer) for layer in self.biases] == outputs
        if (
            self.features != FEATURES
            or not shaped
            or any(len(row) != WIDTH for each in self.weights for row in each)
        ):
            raise ValueError("the network has the wrong features or shape")
        return self

    @classmethod
    def from_layers(cls, layers: Array) -> Self:
        def stored(by_output: Array) -> list[object]:
            *hidden, last = np.round(by_output.astype(float), 5)
            return [each.tolist() for each in (*hidden, last[: acts.ACTS])]

        return cls.model_validate(
            {
                "features": FEATURES,
                "weights": stored(layers["weights"]),
                "biases": stored(layers["biases"]),
            }
        )

    def layers(self) -> Array:
        layers = Layer.zeros(len(self.weights))
        for layer, weights, biases in zip(layers, self.weights, self.biases, strict=True):
            layer.weights[: len(weights)], layer.biases[: len(biases)] = weights, biases
        return layers


class Step(Section):
    """One action of a table."""

    act: ActName
    slot: str | None = None
    others: tuple[str, ...] = ()
    """What `ask_confirm` or `ask_open` asks for."""
    piece: bool = False

    @model_validator(mode="after")
    def _check(self) -> Self:
        is_general = self.act in ("greet", "ask_open", "read_back", "ground", "query", "finish", "transfer")
        most_others = {"ask_confirm": 1, "ask_open": 3}.get(self.act, 0)
        if (
            is_general != (self.slot is None)
            or not int(self.act == "ask_confirm") <= len(self.others) <= most_others
        ):
            raise ValueError(f"these slots do not suit the act {self.act}")
        return self

    def choice(self, names: list[str]) -> Choice:
        return Choice.new(
            act=acts.ASK_PIECE if self.piece and self.act == "ask" else acts.NAMES.index(self.act),
            slot=NONE if self.slot is None else names.index(self.slot),
            others=sum(1 << names.index(name) for name in set(self.others)),
        )


class Table(Section):
    state: Literal["levels", "flags"]
    slots: tuple[str, ...] = Field(max_length=views.MOST_SLOTS)
    """In the order that numbers the states; see `dialog.views`."""
    steps: tuple[Step, ...]
    states: tuple[Annotated[int, Field(ge=0, lt=2**63)], ...]
    taken: tuple[Annotated[int, Field(ge=0)], ...]
    """For each state, a position in `steps`."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        named = {name for step in self.steps for name in (step.slot, *step.others) if name is not None}
        if (
            len(self.states) != len(self.taken)
            or max(self.taken, default=-1) >= len(self.steps)
            or named - set(self.slots)
        ):
            raise ValueError("the table's states, steps and slots do not agree")
        return self


class Strategy(Section):
    """The table's step where there is an allowed one, else the network's, else the rule's."""

    name: str
    rule: Rule = Rule()
    network: Network | None = None
    table: Table | None = None
    penalty: float = Field(default=0.0, ge=-1e15, le=1e15)
    """It acts as if a wrong call cost this much more than the task says."""

    def controller(self, task: Task) -> Controller:
        names, rule, table = list(task.slots), self.rule, self.table
        if unknown := set(rule.slots) - set(names):
            raise InputError(f"the policy has a rule for the slot {min(unknown)!r}, which the task lacks")
        if table is not None and list(table.slots) != names:
            raise InputError(f"the policy is for the slots {', '.join(table.slots)}, not {', '.join(names)}")
        states, choices = np.zeros(0, np.int64), Choice.zeros(0)
        if table is not None and table.states:
            order = np.argsort(table.states)
            states = np.array(table.states, np.int64)[order]
            choices = np.array([step.choice(names) for step in table.steps], Choice.dtype)[
                np.array(table.taken)[order]
            ]
        return Controller(
            Outlook.new(
                penalty=self.penalty,
                holding=_HOLDING[rule.holds],
                state=STATES.index(table.state if table else "belief"),
            ),
            Habits.new(greets=rule.greet, reads_back=rule.read_back),
            np.array(
                [_thresholds(rule.slots.get(name, rule.default)) for name in names], SlotThresholds.dtype
            ),
            self.network.layers() if self.network else Layer.zeros(0),
            states,
            choices,
        )


def threshold_number(threshold: Threshold) -> float:
    return _NUMBERS[threshold] if isinstance(threshold, str) else threshold


def _thresholds(rule: SlotRule) -> SlotThresholds:
    return SlotThresholds.new(
        reject_below=-np.inf if rule.reject_below is None else rule.reject_below,
        implicit_from=threshold_number(rule.implicit_from),
        accept_from=threshold_number(rule.accept_from),
        switch_after=_NEVER if rule.switch_after is None else rule.switch_after,
        give_up_after=rule.give_up_after or _NEVER,
    )


FIXED_RULES = {
    "never-confirm": Rule(default=SlotRule(accept_from="always")),
    "always-confirm": Rule(),
    "read-back": Rule(default=SlotRule(accept_from="always"), read_back=True),
}
TUNED_RULES = ("tuned-bands", "tuned-belief")
