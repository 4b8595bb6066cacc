"""A strategy as the arrays that kernels read. `Strategy.controller` fills them."""

from typing import Annotated, NamedTuple

import numpy as np

from sayagain.kernels import Array, Record
from sayagain.sets import SlotSet

BELIEF, LEVELS, FLAGS = range(3)
VIEWS = ("belief", "levels", "flags")
"""What a policy sees of the belief: all of it, or one of the papers' states."""
WIDTH = 48
"""The most features, and the most units in a layer."""
MOST_LAYERS = 4


class Settings(Record):
    holding: int
    table_view: int
    penalty: float
    """What the strategy adds to the cost of a wrong call."""
    greets: bool
    reads_back: bool


class SlotThresholds(Record):
    """One slot's rule. It goes by the probability if the agent holds the likeliest value, else the score."""

    reject_below: float
    implicit_from: float
    accept_from: float
    switch_after: int
    """After this many prompts about the slot, ask for spelling or the keypad."""
    give_up_after: int


class Layer(Record):
    """Rectified linear units, but for the last layer, which gives a score for each act."""

    weights: Annotated[Array, np.float32, WIDTH, WIDTH]
    """[unit, input]"""
    biases: Annotated[Array, np.float32, WIDTH]
    units: int


class NumberedStep(Record):
    """A table's step, as `fill_action` takes it. An open question with no `others` asks for the next few."""

    act: int
    slot: int
    others: SlotSet


class Controller(NamedTuple):
    settings: Settings
    thresholds: Array
    layers: Array
    states: Array
    """The table's states, rising."""
    steps: Array
    """What to do in each."""


def new_activations() -> Array:
    """Make room for the inputs of each layer. The first row holds the features."""
    return np.zeros((MOST_LAYERS, WIDTH), np.float32)
