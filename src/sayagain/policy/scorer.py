"""The learned policy: a small network, shared by all slots, that scores each act for the slot in focus."""

import numpy as np

from sayagain.acts import (
    ACCEPT,
    ASK,
    ASK_SPELLING,
    ASKING_FOR_SLOT,
    CHOOSE,
    CONFIRM,
    FINISH,
    KEYPAD,
    READ_BACK,
    READING_HEARD,
    READING_SLOT,
    TRANSFER,
)
from sayagain.dialog.allowed import has_turns_left, may_accept, may_finish
from sayagain.dialog.belief import Belief
from sayagain.dialog.manners import unconfirmed_guesses
from sayagain.dialog.offers import held_value, was_refused
from sayagain.dialog.reward import worth_of_finishing
from sayagain.kernels import Array, dot, kernel, subroutine
from sayagain.models.asr import are_answers_reliable
from sayagain.models.tables import LOST, Model, has_parts
from sayagain.policy.controller import Layer
from sayagain.policy.features import stake, turn_cost
from sayagain.policy.focus import options
from sayagain.sets import NONE, bit, has, member, members

_TRIES_BEFORE_TRANSFER = 2
"""A slot gets this many prompts before the scorer may give up on it."""
_LIKELY = 0.5
"""A value that is less likely than this is not accepted while there are turns left."""
# From these probabilities on, a held value is checked and not asked for again.
_WORTH_CHECKING = 0.35
"""For an open slot's value, or one that was keyed in."""
_GOOD_GUESS = 0.6
"""For a value that was guessed at, and so needs a yes."""
_HEARD_WELL = 0.95
"""For a list's value. Once it has been asked for _ENOUGH_ASKING times, _LIKELY will do."""
_ENOUGH_ASKING = 2
_WORTH_OFFERING = 0.01
"""A choice with a rival less likely than this is only a baffling way to confirm."""
_OPEN_RIVAL = 0.4
"""Two names or codes are long to listen to, so there the rival needs this much of the held value's chance."""


@kernel
def worth_scoring(model: Model, belief: Belief, slot: int, penalty: float) -> int:
    """Give the acts that the network may choose among: those allowed, less the plainly worse ones."""
    if slot != NONE and _is_not_worth_a_turn(model, belief, slot, penalty):
        return 1 << ACCEPT
    acts = options(model, belief, slot)
    if acts & (acts - 1) == 0:
        return acts
    if slot == NONE:
        if not has(acts, FINISH):
            return acts & ~(1 << TRANSFER)
        expected = worth_of_finishing(model, belief, penalty)
        if model.reward.success + model.reward.completion - expected <= turn_cost(model):
            return 1 << FINISH
        return acts & ~(1 << (FINISH if expected < model.reward.transfer else TRANSFER))
    if belief.slots[slot].probability < _LIKELY and has_turns_left(model, belief):
        acts &= ~(1 << ACCEPT)
    acts &= ~_needless_questions(model, belief, slot, acts)
    least_rival = (
        _OPEN_RIVAL * belief.slots[slot].probability if model.slots[slot].is_open else _WORTH_OFFERING
    )
    if belief.slots[slot].runner_up_probability < max(least_rival, _WORTH_OFFERING):
        acts &= ~(1 << CHOOSE)
    if has(acts, CONFIRM) and belief.call.held & ~belief.call.known == bit(slot):
        acts &= ~(1 << READ_BACK)  # of one value, which would only be a stiffer confirmation
    if acts & ASKING_FOR_SLOT & ~(1 << CHOOSE) and _was_just_refused(model, belief, slot):
        acts &= ~(READING_SLOT | READING_HEARD)
    if acts != 1 << TRANSFER and (
        belief.slots[slot].prompts < _TRIES_BEFORE_TRANSFER
        or (may_finish(model, belief) and worth_of_finishing(model, belief, penalty) > model.reward.transfer)
    ):
        acts &= ~(1 << TRANSFER)
    return acts


@kernel
def _is_not_worth_a_turn(model: Model, belief: Belief, slot: int, penalty: float) -> bool:
    call = belief.call
    is_settled = has(call.agreed, slot) or stake(model, belief, slot, penalty) <= turn_cost(model)
    return (
        is_settled
        and may_accept(model, belief, slot)
        and not has(model.form.must_confirm & ~call.confirmed, slot)
    )


@kernel
def _needless_questions(model: Model, belief: Belief, index: int, acts: int) -> int:
    """Give the acts that would ask again for a value which is likely enough to be checked instead.

    Asking again pays in simulation, where callers are heard clearly in the end. A real caller is mostly
    misheard in the same way again, and feels ignored if asked for what they have just given.
    """
    layout, slot = model.slots[index], belief.slots[index]
    if not acts & (1 << CONFIRM | 1 << READ_BACK) or not has(belief.call.held, index):
        return 0
    if was_refused(model, belief, index, held_value(model, belief, index)):
        return 0
    if has(unconfirmed_guesses(model, belief), index) and slot.probability >= _GOOD_GUESS:
        return ASKING_FOR_SLOT  # it needs its yes anyway, so nothing else is quicker
    if layout.is_open or belief.parts[layout.first_part].last_method == KEYPAD:
        is_given = slot.probability >= _WORTH_CHECKING
    elif has_parts(layout):
        is_given = slot.probability >= _LIKELY and slot.uses[ASK] == 0
    else:
        is_asked_enough = slot.uses[ASK] + slot.uses[ASK_SPELLING] >= _ENOUGH_ASKING
        least = _LIKELY if is_asked_enough else _HEARD_WELL
        is_given = slot.probability >= least and are_answers_reliable(model)
    return ASKING_FOR_SLOT & ~(1 << CHOOSE) if is_given else 0


@kernel
def _was_just_refused(model: Model, belief: Belief, index: int) -> bool:
    """Tell whether the caller has just said no to the held value, so that it must not be read out again.

    A number is exempt, since hearing it again lets the caller say which piece is wrong.
    """
    part = belief.parts[model.slots[index].first_part]
    if not has(belief.call.disputed, index) or has_parts(model.slots[index]):
        return False
    return was_refused(model, belief, index, part.held) and part.last_heard != LOST


@kernel
def _weighted_sum(layer: Layer, unit: int, inputs: Array) -> float:
    return layer.biases[unit] + dot(layer.weights[unit], inputs)


@subroutine
def best_act(layers: Array, activations: Array, acts: int) -> int:
    """Run the network on the features in the first row of `activations`, and pick the best of some acts."""
    last = len(layers) - 1
    for depth in range(last):
        inputs, outputs = activations[depth], activations[depth + 1]
        for unit in range(layers[depth].units):
            outputs[unit] = max(_weighted_sum(layers[depth], unit, inputs), np.float32(0.0))
    best, most = member(acts, 0), -np.inf
    for act in members(acts):
        score = _weighted_sum(layers[last], act, activations[last])
        if score > most:
            best, most = act, score
    return best
