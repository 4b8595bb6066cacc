"""A strategy: what a policy does, in the form that is stored. Slots and acts go by name, not number."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from sayagain import acts
from sayagain.acts import ActName
from sayagain.dialog import belief, views
from sayagain.errors import InputError
from sayagain.inputs.fields import Section
from sayagain.kernels import Array
from sayagain.policy.controller import (
    MOST_LAYERS,
    VIEWS,
    WIDTH,
    Controller,
    Layer,
    NumberedStep,
    Settings,
    SlotThresholds,
)
from sayagain.policy.features import FEATURES
from sayagain.sets import NONE, set_of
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
    default: SlotRule = SlotRule.with_defaults()
    slots: dict[str, SlotRule] = Field(default={})


class Network(Section):
    """The scorer's weights. It may use any of the features, in any order."""

    features: tuple[str, ...] = Field(max_length=WIDTH)
    weights: tuple[tuple[tuple[Weight, ...], ...], ...] = Field(min_length=1, max_length=MOST_LAYERS)
    """By layer, unit and input. The last layer has one unit for each act."""
    biases: tuple[tuple[Weight, ...], ...]

    @model_validator(mode="after")
    def _check(self) -> Self:
        units = [len(layer) for layer in self.biases]
        shapes = [[len(row) for row in layer] for layer in self.weights]
        wanted = [
            [inputs] * outputs for inputs, outputs in zip([len(self.features), *units], units, strict=False)
        ]
        if (
            set(self.features) - set(FEATURES)
            or shapes != wanted
            or max(units) > WIDTH
            or units[-1] != acts.ACTS
        ):
            raise ValueError("the network has the wrong features or shape")
        return self

    @classmethod
    def from_arrays(cls, weights: Sequence[Array], biases: Sequence[Array]) -> Self:
        """Store layers that take every feature."""
        rounded = (
            [np.round(each.astype(float), 5).tolist() for each in arrays] for arrays in (weights, biases)
        )
        return cls.model_validate(dict(zip(("weights", "biases"), rounded, strict=True), features=FEATURES))

    def arrays(self) -> tuple[list[Array], list[Array]]:
        """Give each layer's weights and biases. The first layer takes every feature."""
        first = np.zeros((len(self.biases[0]), len(FEATURES)), np.float32)
        first[:, [FEATURES.index(name) for name in self.features]] = self.weights[0]
        later = [np.array(each, np.float32) for each in self.weights[1:]]
        return [first, *later], [np.array(each, np.float32) for each in self.biases]

    def layers(self) -> Array:
        layers = Layer.zeros(len(self.weights))
        for layer, weights, biases in zip(layers, *self.arrays(), strict=True):
            layer.units, inputs = weights.shape
            layer.weights[: layer.units, :inputs], layer.biases[: layer.units] = weights, biases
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
        is_general = not acts.TABLE[acts.act_named(self.act)].has_slot
        most_others = {"ask_confirm": 1, "ask_open": 3}.get(self.act, 0)
        if (
            is_general != (self.slot is None)
            or not int(self.act == "ask_confirm") <= len(self.others) <= most_others
        ):
            raise ValueError(f"these slots do not suit the act {self.act}")
        return self

    def numbered(self, names: list[str]) -> NumberedStep:
        slot = NONE if self.slot is None else names.index(self.slot)
        others = set_of(map(names.index, self.others))
        return NumberedStep.new(act=acts.act_named(self.act, self.piece), slot=slot, others=others)


class StateTable(Section):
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
    """A policy takes its table's step where there is an allowed one, or else the network's, or the rule's."""

    name: str
    rule: Rule = Rule.with_defaults()
    network: Network | None = None
    table: StateTable | None = None
    penalty: float = Field(default=0.0, ge=-1e15, le=1e15)
    """It acts as if a wrong call cost this much more than the task says."""

    def controller(self, task: Task) -> Controller:
        names, rule, table = list(task.slots), self.rule, self.table
        if unknown := set(rule.slots) - set(names):
            raise InputError(f"the policy has a rule for the slot {min(unknown)!r}, which the task lacks")
        if table is not None and list(table.slots) != names:
            raise InputError(f"the policy is for the slots {', '.join(table.slots)}, not {', '.join(names)}")
        states, steps = np.zeros(0, np.int64), NumberedStep.zeros(0)
        if table is not None and table.states:
            order = np.argsort(table.states)
            states = np.array(table.states, np.int64)[order]
            steps = numbered_steps(task, table.steps)[np.array(table.taken)[order]]
        settings = Settings.new(
            holding=_HOLDING[rule.holds],
            table_view=VIEWS.index(table.state if table else "belief"),
            penalty=self.penalty,
            greets=rule.greet,
            reads_back=rule.read_back,
        )
        thresholds = [_thresholds(rule.slots.get(name, rule.default)) for name in names]
        layers = self.network.layers() if self.network else Layer.zeros(0)
        return Controller(settings, np.array(thresholds, SlotThresholds.dtype), layers, states, steps)


def numbered_steps(task: Task, steps: Sequence[Step]) -> Array:
    return np.array([step.numbered(list(task.slots)) for step in steps], NumberedStep.dtype)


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
