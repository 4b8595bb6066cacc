"""Manners: what no policy may do to a caller, whatever it expects to gain. `allowed` applies them.

- A value that has had a clear yes is left alone, unless getting it wrong is very costly.
- A clear yes to a read-back ends the call.
- After a no to a read-back, the values are gone through one by one.
- A check that the caller has answered twice is not put again.
- A value that was refused twice is never held again (`settling`), and one that was not plainly said needs a
  yes.
- A prompt that brings a slot no further is a setback. After half of `max_setbacks` the agent turns to
  spelling or the keypad, if the slot has either, and after all of them it stops asking.

An answer whose score leaves it in doubt counts as unheard: it is no clear yes, and no second refusal.
"""

from sayagain.acts import (
    ASK_CONFIRM,
    ASK_KEYPAD,
    ASK_SPELLING,
    ASKING_FOR_SLOT,
    BY_KEYPAD,
    BY_SPELLING,
    CONFIRM,
    READ_BACK,
    RELAX,
    TAKING_A_TURN,
)
from sayagain.dialog.action import Action
from sayagain.dialog.belief import LIKELIEST, Belief
from sayagain.dialog.offers import find_offer, held_value
from sayagain.dialog.reward import loss_if_wrong
from sayagain.kernels import kernel
from sayagain.models.tables import Model
from sayagain.sets import NONE, SlotSet, has, members, set_of, with_member

MOST_REFUSALS = 2
MOST_CHECKS = 2
_FOR_A_SECOND_METHOD = 2
"""How many more setbacks a slot may have once spelling or the keypad is tried."""
_COSTLY = 6.0
"""A slot may be checked a second time if a wrong value loses more than this many successes are worth."""
_HEADWAY = 0.1
"""A slot has come further if its value is this much likelier than any that it has held."""
_SECOND_METHODS = BY_SPELLING | BY_KEYPAD
_CHECKS = set_of([CONFIRM, READ_BACK])


@kernel
def costly_slots(model: Model, penalty: float) -> SlotSet:
    """Find the slots whose value may be checked again after a clear yes."""
    costly, success = SlotSet(0), model.reward.success + model.reward.completion
    for index in range(len(model.slots)):
        costly = with_member(costly, index, loss_if_wrong(model, index, penalty) > _COSTLY * success)
    return costly


@kernel
def unconfirmed_guesses(model: Model, belief: Belief) -> SlotSet:
    """Find the held values that still need a yes. A rule that holds the last value heard needs none.

    Where the task allows no check, only those that were never heard are held back.
    """
    call = belief.call
    guessed = call.guessed if model.form.acts & _CHECKS else call.unsaid
    return guessed & call.held & ~call.confirmed if call.holding == LIKELIEST else 0


@kernel
def impolite_acts(model: Model, belief: Belief, index: int) -> int:
    """Give the set of acts about a slot that manners rule out."""
    call, slot, acts = belief.call, belief.slots[index], 0
    if has(call.agreed, index):
        return TAKING_A_TURN & ~(1 << RELAX)
    if 2 * slot.setbacks >= model.form.max_setbacks:
        if model.slots[index].acts & _SECOND_METHODS and not _has_changed_method(belief, index):
            acts |= ASKING_FOR_SLOT & ~_SECOND_METHODS
        if has(call.stalled, index):  # the answer to the last question may still be checked
            is_last = slot.setbacks == _setbacks_allowed(model, belief, index)
            acts |= TAKING_A_TURN & ~(1 << RELAX | int(is_last) << CONFIRM)
    if slot.offers and has(call.held, index):
        offer = find_offer(model, belief, index, held_value(model, belief, index))
        acts |= int(offer != NONE and slot.offer_checks[offer] >= MOST_CHECKS) << CONFIRM
        acts |= int(offer != NONE and slot.uses[ASK_CONFIRM] >= MOST_CHECKS) << ASK_CONFIRM
    return acts


@kernel
def may_read_back(model: Model, belief: Belief) -> bool:
    call = belief.call
    read = call.held & ~call.known
    if not read & ~call.agreed:
        return False
    if call.disputed and (has(model.form.acts, CONFIRM) or call.disputed & (call.disputed - 1)):
        return False
    for index in members(read):
        slot, offer = belief.slots[index], find_offer(model, belief, index, held_value(model, belief, index))
        if offer == NONE:
            return True
        if (slot.offer_read_backs[offer] if read & (read - 1) else slot.offer_checks[offer]) < MOST_CHECKS:
            return True
    return False


@kernel
def count_setbacks(model: Model, belief: Belief, action: Action) -> None:
    """After a turn, count a setback for each slot that the prompt was about, unless it came further."""
    call = belief.call
    about = action.asks if action.asks or action.act != CONFIRM else action.reads
    for index in members(about & ~(call.confirmed | call.skipped)):
        slot, layout, heard_parts = belief.slots[index], model.slots[index], 0
        for position in range(layout.first_part, layout.end_part):
            heard_parts += belief.parts[position].hearings > 0
        is_likelier = has(call.held, index) and slot.probability > slot.best_probability + _HEADWAY
        slot.setbacks += not (is_likelier or heard_parts > slot.heard_parts)
        slot.best_probability = max(slot.best_probability, slot.probability)
        slot.heard_parts = max(slot.heard_parts, heard_parts)
        is_stalled = slot.setbacks >= _setbacks_allowed(model, belief, index)
        call.stalled = with_member(call.stalled, index, is_stalled)


@kernel
def _has_changed_method(belief: Belief, index: int) -> bool:
    return belief.slots[index].uses[ASK_SPELLING] + belief.slots[index].uses[ASK_KEYPAD] > 0


@kernel
def _setbacks_allowed(model: Model, belief: Belief, index: int) -> int:
    return model.form.max_setbacks + _FOR_A_SECOND_METHOD * _has_changed_method(belief, index)
