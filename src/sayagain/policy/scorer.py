"""The learned policy: a small network, shared by all slots, that scores each act for the slot in focus."""

from typing import Annotated

import numpy as np

from sayagain.dialog.allowed import has_turns_left, may_finish
from sayagain.dialog.belief import Belief
from sayagain.dialog.reward import worth_of_finishing
from sayagain.intrinsics import apply_layer, members
from sayagain.jit import Array, Record, kernel, subroutine
from sayagain.models.acts import ACCEPT, FINISH, TRANSFER
from sayagain.models.tables import NONE, Model, has
from sayagain.policy.features import FEATURES, stake, turn_cost

WIDTH = len(FEATURES)
MOST_LAYERS = 4
_TRIES_BEFORE_TRANSFER = 2


class Layer(Record):
    """Rectified linear units, but for the last layer, whose first ACTS outputs are the scores."""

    weights: Annotated[Array, np.float32, WIDTH, WIDTH]
    """By input, then output."""
    biases: Annotated[Array, np.float32, WIDTH]


class Activity(Record):
    """Scratch."""

    inputs: Annotated[Array, np.float32, MOST_LAYERS + 1, WIDTH]
    """Of each layer. The first's are the features, and after the last's come the scores."""


@kernel
def worth_scoring(model: Model, belief: Belief, slot: int, options: int) -> int:
    """Drop the acts that arithmetic rules out, so that no error of the network's can choose them."""
    if slot == NONE:
        if not has(options, FINISH):
            return options & ~(1 << TRANSFER) if options != 1 << TRANSFER else options
        expected = worth_of_finishing(model, belief)
        if model.reward.success + model.reward.completion - expected <= turn_cost(model):
            return 1 << FINISH
        return options & ~(1 << (FINISH if expected < model.reward.transfer else TRANSFER))
    if has(options, ACCEPT):
        needs_yes = has(model.form.must_confirm & ~belief.call.confirmed, slot)
        if not needs_yes and stake(model, belief, slot) <= turn_cost(model):
            return 1 << ACCEPT
        if belief.slots[slot].probability < 0.5 and has_turns_left(model, belief):
            options &= ~(1 << ACCEPT)
    too_soon = belief.slots[slot].prompts < _TRIES_BEFORE_TRANSFER
    has_value = may_finish(model, belief) and worth_of_finishing(model, belief) > model.reward.transfer
    if (too_soon or has_value) and options != 1 << TRANSFER:
        options &= ~(1 << TRANSFER)
    return options


@subroutine
def best_act(layers: Array, activity: Activity, options: int) -> int:
    """Given the features in `activity`."""
    for depth in range(len(layers)):
        layer, least = layers[depth], 0.0 if depth < len(layers) - 1 else -np.inf
        apply_layer(activity.inputs[depth + 1], activity.inputs[depth], layer.weights, layer.biases, least)
    scores, best, most = activity.inputs[len(layers)], NONE, np.float32(-np.inf)
    for act in members(options):
        if scores[act] > most:
            best, most = act, scores[act]
    return best
