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
from sayagain.dialog.allowed import has_turns_left, may_accept, may_finish, unconfirmed_guesses
from sayagain.dialog.belief import Belief
from sayagain.dialog.offers import held_value, was_refused
from sayagain.dialog.reward import worth_of_finishing
from sayagain.kernels import Array, dot, kernel, subroutine
from sayagain.models.asr import are_answers_reliable
from sayagain.models.tables import LOST, Model, has_parts
from sayagain.policy.controller import Layer
from sayagain.policy.features import loss_if_wrong, stake, turn_cost
from sayagain.policy.focus import options
from sayagain.sets import NONE, bit, has, member, members

_TRIES_BEFORE_TRANSFER = 2
_ENOUGH_ASKING = 2
_WORTH_CHECKING, _GOOD_GUESS = 0.35, 0.6
_WORTH_OFFERING = 0.01
"""A choice with a rival less likely than this is only a baffling way to confirm."""
_OPEN_RIVAL = 0.4
"""Two names or codes are long to listen to, so there the rival needs this much of the held value's chance."""
_SETTLED_BY_A_READ_BACK = 0.97
_GRAVE = 6.0
"""Where a wrong value loses this many successes, a second check is worth the caller's impatience."""
_READ_BACKS_IN_DISPUTE = 2
"""One no may be misheard. After more, only confirming the values one by one can tell which is wrong."""


@kernel
def worth_scoring(model: Model, belief: Belief, slot: int, penalty: float) -> int:
    """Give the options that arithmetic does not rule out. The network chooses only among these."""
    if slot != NONE and _is_not_worth_a_turn(model, belief, slot, penalty):
        return 1 << ACCEPT
    acts = options(model, belief, slot)
    if slot == NONE:
        if not has(acts, FINISH):
            return acts & ~(1 << TRANSFER) if acts != 1 << TRANSFER else acts
        expected = worth_of_finishing(model, belief, penalty)
        if model.reward.success + model.reward.completion - expected <= turn_cost(model):
            return 1 << FINISH
        if _is_all_agreed(model, belief, penalty):
            acts &= ~(1 << READ_BACK)
        return acts & ~(1 << (FINISH if expected < model.reward.transfer else TRANSFER))
    if belief.slots[slot].probability < 0.5 and has_turns_left(model, belief):
        acts &= ~(1 << ACCEPT)
    if has(acts, CONFIRM) and has(unconfirmed_guesses(model, belief), slot):
        acts &= ~(1 << ACCEPT)
        if belief.slots[slot].probability >= _GOOD_GUESS and not _is_refused(model, belief, slot):
            acts &= ~ASKING_FOR_SLOT  # it needs its yes anyway, so nothing else is quicker
    if has(acts, CONFIRM) and _is_asked_enough(model, belief, slot):
        acts &= ~(1 << ASK | 1 << ASK_SPELLING)
    if acts & (1 << CONFIRM | 1 << READ_BACK) and _is_given_well_enough(model, belief, slot):
        acts &= ~(ASKING_FOR_SLOT & ~(1 << CHOOSE))
    least_rival = (
        _OPEN_RIVAL * belief.slots[slot].probability if model.slots[slot].is_open else _WORTH_OFFERING
    )
    if belief.slots[slot].runner_up_probability < max(least_rival, _WORTH_OFFERING):
        acts &= ~(1 << CHOOSE)
    if has(acts, CONFIRM) and belief.call.held & ~belief.call.known == bit(slot):
        acts &= ~(1 << READ_BACK)  # of one value, which would only be a stiffer confirmation
    if has(acts, ASK) and _was_just_refused(model, belief, slot):
        acts &= ~(READING_SLOT | READING_HEARD)
    disputed, read_backs = belief.call.disputed, belief.slots[slot].uses[READ_BACK]
    if disputed & (disputed - 1) and read_backs >= _READ_BACKS_IN_DISPUTE and has(acts, CONFIRM):
        acts &= ~(1 << READ_BACK)
    if acts != 1 << TRANSFER and (
        belief.slots[slot].prompts < _TRIES_BEFORE_TRANSFER
        or (may_finish(model, belief) and worth_of_finishing(model, belief, penalty) > model.reward.transfer)
    ):
        acts &= ~(1 << TRANSFER)
    return acts


@kernel
def _is_not_worth_a_turn(model: Model, belief: Belief, slot: int, penalty: float) -> bool:
    needs_yes = has(model.form.must_confirm & ~belief.call.confirmed, slot)
    return _is_settled(model, belief, slot, penalty) and may_accept(model, belief, slot) and not needs_yes


@kernel
def _is_settled(model: Model, belief: Belief, slot: int, penalty: float) -> bool:
    """Tell whether a value is sure enough to leave alone, or has had a yes that another would not better."""
    is_grave = loss_if_wrong(model, slot, penalty) > _GRAVE * (model.reward.success + model.reward.completion)
    if has(belief.call.confirmed, slot) and not is_grave:
        own = belief.slots[slot]
        if model.slots[slot].is_open and own.probability >= 0.5:
            return True  # a caller who has just heard their name spelled out will not hear it better again
        if own.uses[READ_BACK] and own.probability >= _SETTLED_BY_A_READ_BACK:
            return True  # after "yes, that's all right", a check sounds like not listening
    return stake(model, belief, slot, penalty) <= turn_cost(model)


@kernel
def _is_all_agreed(model: Model, belief: Belief, penalty: float) -> bool:
    """Tell whether every value has had a yes that settled it, so that a read-back would only repeat them."""
    call = belief.call
    for slot in members(call.held & ~call.known):
        if not (has(call.confirmed, slot) and _is_settled(model, belief, slot, penalty)):
            return False
    return True


@kernel
def _is_asked_enough(model: Model, belief: Belief, index: int) -> bool:
    """Tell whether a listed value is likely and was asked for twice, so that it is time to check it.

    Simulated callers are heard clearly in the end, but a real one is mostly misheard in the same way again.
    """
    slot, layout = belief.slots[index], model.slots[index]
    if (
        has_parts(layout)
        or slot.probability < 0.5
        or slot.uses[ASK] + slot.uses[ASK_SPELLING] < _ENOUGH_ASKING
    ):
        return False
    return are_answers_reliable(model) and not _is_refused(model, belief, index)


@kernel
def _is_given_well_enough(model: Model, belief: Belief, index: int) -> bool:
    """Tell whether a value is likely enough to be checked and not asked for again.

    A caller who has just spelled a name, keyed a date or given one unasked takes a question about it for not
    listening.
    """
    layout, own = model.slots[index], belief.slots[index]
    came_unasked = has_parts(layout) and own.uses[ASK] == 0 and own.probability >= 0.5
    was_keyed = belief.parts[layout.first_part].last_method == KEYPAD
    if not (layout.is_open or was_keyed or came_unasked):
        return False
    return own.probability >= _WORTH_CHECKING and not _is_refused(model, belief, index)


@kernel
def _is_refused(model: Model, belief: Belief, index: int) -> bool:
    return was_refused(model, belief, index, held_value(model, belief, index))


@kernel
def _was_just_refused(model: Model, belief: Belief, index: int) -> bool:
    """Tell whether the caller has just said no to the held value, so that offering it would be not listening.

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
