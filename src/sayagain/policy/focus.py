"""Rules and the scorer work through a call one slot at a time. This says which, and what it allows."""

from sayagain.acts import (
    ACCEPT,
    ASK_CONFIRM,
    ASK_OPEN,
    CONFIRM,
    FINISH,
    GREET,
    GROUND,
    QUERY,
    READ_BACK,
    RELAX,
    TRANSFER,
)
from sayagain.dialog.action import Action, fill_action
from sayagain.dialog.allowed import askable_slots, askable_together, call_acts, needs_narrowing, slot_acts
from sayagain.dialog.belief import LIKELIEST, Belief
from sayagain.dialog.manners import MOST_CHECKS
from sayagain.dialog.matches import constraints, matching
from sayagain.dialog.search import most_narrowing
from sayagain.kernels import kernel, subroutine
from sayagain.models.tables import Model
from sayagain.sets import NONE, SlotSet, bit, has, member, members, set_of

OPEN_QUESTION_SLOTS = 3
_MOST_IN_VAIN = 3
"""Offers to relax that came to nothing, after which a search gives up."""
_AT_THE_END = set_of([READ_BACK, FINISH, TRANSFER])
_WHILE_EMPTY = set_of([GREET, ASK_OPEN, GROUND, TRANSFER])


@kernel
def focus(model: Model, belief: Belief) -> int:
    """Find a slot with a value to decide on, or else one to ask for, or NONE at the ending."""
    call = belief.call
    pending = call.held & ~call.accepted
    if model.form.in_order and not model.form.is_search:  # a value that came early waits for its turn
        pending &= askable_slots(model, belief) - 1
    if call.current != NONE and has(pending, call.current):
        return call.current
    if pending:
        return _most_doubtful(belief, pending) if call.holding == LIKELIEST else member(pending, 0)
    if model.form.is_search and call.matches == 0:
        return _blocking_slot(model, belief) if call.queried else NONE
    return next_to_ask(model, belief)


@kernel
def next_to_ask(model: Model, belief: Belief) -> int:
    call, empty = belief.call, askable_slots(model, belief)
    if model.form.is_search:
        if needs_narrowing(model, belief):
            return call.narrows_most
        empty &= model.form.must_confirm
    return call.current if call.current != NONE and has(empty, call.current) else member(empty, 0)


@kernel
def _most_doubtful(belief: Belief, among: SlotSet) -> int:
    doubtful, least = NONE, 2.0
    for slot in members(among):
        if belief.slots[slot].probability < least:
            doubtful, least = slot, belief.slots[slot].probability
    return doubtful


@subroutine
def _blocking_slot(model: Model, belief: Belief) -> int:
    """Find the most doubtful value without which there would be a match, or else the most doubtful of all.

    It is NONE once the caller has refused enough, or what they will not give up rules out every record.
    """
    wishes, open_to_question, blocking = constraints(model, belief), SlotSet(0), SlotSet(0)
    refusals = 0
    for slot in members(wishes):
        refusals += belief.slots[slot].uses[RELAX]
        if _acts_for_no_match(model, belief, slot):
            open_to_question |= bit(slot)
            if matching(model, belief, wishes & ~bit(slot), 0):
                blocking |= bit(slot)
    if refusals >= _MOST_IN_VAIN or not matching(model, belief, wishes & ~open_to_question, 0):
        return NONE
    return _most_doubtful(belief, blocking if blocking else open_to_question)


@kernel
def _acts_for_no_match(model: Model, belief: Belief, slot: int) -> int:
    """Give the acts that may yet bring a match when a search has none: to confirm a wish, or to relax it."""
    is_settled = has(belief.call.confirmed | belief.call.relaxed, slot)
    may_confirm = not is_settled and belief.slots[slot].uses[CONFIRM] < MOST_CHECKS
    return slot_acts(model, belief, slot) & (1 << RELAX | int(may_confirm) << CONFIRM)


@kernel
def options(model: Model, belief: Belief, slot: int) -> int:
    """Give the set of allowed acts that make sense at this focus."""
    call, general = belief.call, call_acts(model, belief)
    if general == 1 << FINISH:
        return general if slot == NONE else 1 << ACCEPT
    if slot == NONE:
        if has(general, QUERY):
            return 1 << QUERY
        return general & _AT_THE_END if call.matches or not model.form.is_search else 1 << TRANSFER
    if has(call.accepted, slot):
        return _acts_for_no_match(model, belief, slot) | 1 << TRANSFER
    acts = slot_acts(model, belief, slot)
    if not has(call.held, slot):
        return acts | general & _WHILE_EMPTY
    following = next_to_ask(model, belief)
    if following != NONE:
        if has(model.form.asked_alone, following):
            acts &= ~(1 << ASK_CONFIRM)
        return acts | general & (1 << GROUND | 1 << TRANSFER)
    return acts & ~(1 << ASK_CONFIRM) | general & (1 << READ_BACK | 1 << TRANSFER)


@kernel
def fill_at_focus(model: Model, belief: Belief, action: Action, act: int, slot: int) -> None:
    """Fill in an action for the slot in focus, choosing any others that it asks for."""
    others = SlotSet(0)
    if act == ASK_CONFIRM:
        others = bit(next_to_ask(model, belief))
    elif act == ASK_OPEN:
        others = open_question(model, belief)
    fill_action(model, belief, action, act, slot, others)


@subroutine
def open_question(model: Model, belief: Belief) -> SlotSet:
    """Find the next few slots that would be asked for."""
    left, chosen = askable_together(model, belief), SlotSet(0)
    for _ in range(OPEN_QUESTION_SLOTS):
        slot = most_narrowing(model, belief, left) if model.form.is_search else NONE
        if slot == NONE and (not model.form.is_search or chosen & (chosen - 1) == 0):
            slot = member(left, 0)
        if slot != NONE:
            left, chosen = left & ~bit(slot), chosen | bit(slot)
    return chosen
