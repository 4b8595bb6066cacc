"""The learned policy: a small network, shared by all slots, that scores each act for the slot in focus."""

from typing import Annotated

import numpy as np

from sayagain.acts import (
    ACCEPT,
    ASK,
    ASK_CONFIRM,
    CONFIRM,
    FINISH,
    GROUND,
    READ_BACK,
    TRANSFER,
    act_set,
)
from sayagain.dialog.allowed import has_turns_left, may_accept, may_finish
from sayagain.dialog.belief import Belief
from sayagain.dialog.offers import gather_held, was_refused
from sayagain.dialog.reward import worth_of_finishing
from sayagain.kernels import Array, Record, dot, kernel, subroutine
from sayagain.models.tables import LIST, LOST, Model
from sayagain.policy.features import FEATURES, stake, turn_cost
from sayagain.policy.focus import options
from sayagain.sets import NONE, has, members

WIDTH = len(FEATURES)
MOST_LAYERS = 4
_TRIES_BEFORE_TRANSFER = 2
_READING_OUT = act_set([CONFIRM, ASK_CONFIRM, READ_BACK, GROUND])


class Layer(Record):
    """Rectified linear units, but for the last layer, whose first ACTS outputs are the scores."""

    weights: Annotated[Array, np.float32, WIDTH, WIDTH]
    """By output, then input."""
    biases: Annotated[Array, np.float32, WIDTH]


class Activity(Record):
    """Scratch."""

    units: Annotated[Array, np.float32, MOST_LAYERS, WIDTH]
    """The inputs of each layer. The first's are the features."""


@kernel
def worth_scoring(model: Model, belief: Belief, slot: int) -> int:
    """The options that arithmetic does not rule out. No error of the network's can choose another."""
    if slot != NONE and _is_not_worth_a_turn(model, belief, slot):
        return 1 << ACCEPT
    acts = options(model, belief, slot)
    if slot == NONE:
        if not has(acts, FINISH):
            return acts & ~(1 << TRANSFER) if acts != 1 << TRANSFER else acts
        expected = worth_of_finishing(model, belief)
        if model.reward.success + model.reward.completion - expected <= turn_cost(model):
            return 1 << FINISH
        return acts & ~(1 << (FINISH if expected < model.reward.transfer else TRANSFER))
    if belief.slots[slot].probability < 0.5 and has_turns_left(model, belief):
        acts &= ~(1 << ACCEPT)
    if has(acts, ASK) and _was_just_refused(model, belief, slot):
        acts &= ~_READING_OUT
    if acts != 1 << TRANSFER and (
        belief.slots[slot].prompts < _TRIES_BEFORE_TRANSFER
        or (may_finish(model, belief) and worth_of_finishing(model, belief) > model.reward.transfer)
    ):
        acts &= ~(1 << TRANSFER)
    return acts


@kernel
def _is_not_worth_a_turn(model: Model, belief: Belief, slot: int) -> bool:
    needs_yes = has(model.form.must_confirm & ~belief.call.confirmed, slot)
    return (
        stake(model, belief, slot) <= turn_cost(model) and may_accept(model, belief, slot) and not needs_yes
    )


@kernel
def _was_just_refused(model: Model, belief: Belief, index: int) -> bool:
    """The no may have been misheard, but offering the value again would sound like not listening.

    A number is exempt: hearing it again lets the caller say which piece is wrong.
    """
    layout = model.slots[index]
    if not has(belief.call.disputed, index) or layout.type != LIST:
        return False
    gather_held(model, belief, index)
    return was_refused(model, belief, index) and belief.parts[layout.first_part].last_heard != LOST


@kernel
def _weighted_sum(layer: Layer, unit: int, inputs: Array) -> float:
    return layer.biases[unit] + dot(layer.weights[unit], inputs)


@subroutine
def best_act(layers: Array, activity: Activity, acts: int) -> int:
    """Given the features in `activity`."""
    last = len(layers) - 1
    for depth in range(last):
        inputs, outputs = activity.units[depth], activity.units[depth + 1]
        for unit in range(WIDTH):
            outputs[unit] = max(_weighted_sum(layers[depth], unit, inputs), np.float32(0.0))
    best, most = NONE, -np.inf
    for act in members(acts):
        score = _weighted_sum(layers[last], act, activity.units[last])
        if score > most:
            best, most = act, score
    return best
