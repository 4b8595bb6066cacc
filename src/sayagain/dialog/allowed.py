"""Which actions may be taken. Every policy chooses among these, so none can break limits or manners."""

from sayagain.acts import (
    ACCEPT,
    ASK,
    ASK_CONFIRM,
    ASK_OPEN,
    ASK_PIECE,
    ASKING_FOR_SLOT,
    BY_KEYPAD,
    BY_SPELLING,
    CHOOSE,
    CONFIRM,
    FINISH,
    GREET,
    GROUND,
    QUERY,
    READ_BACK,
    RELAX,
    TAKING_A_TURN,
    TRANSFER,
)
from sayagain.dialog.belief import Belief
from sayagain.dialog.manners import impolite_acts, may_read_back, unconfirmed_guesses
from sayagain.dialog.offers import held_value
from sayagain.kernels import kernel
from sayagain.models.tables import Model
from sayagain.sets import NONE, SlotSet, has, set_of

_ASKING = ASKING_FOR_SLOT & ~set_of([ASK_PIECE, CHOOSE])
"""The questions that can always be put."""


@kernel
def empty_slots(model: Model, belief: Belief) -> SlotSet:
    """Find the slots that the call needs, and holds nothing for."""
    return belief.call.required & ~belief.call.held


@kernel
def askable_slots(model: Model, belief: Belief) -> SlotSet:
    """Find the empty slots that may be asked for now. In a form of fixed order that is only the first."""
    empty = empty_slots(model, belief)
    return empty & -empty if model.form.in_order and not model.form.is_search else empty


@kernel
def askable_together(model: Model, belief: Belief) -> SlotSet:
    """Find the askable slots that may share a prompt with another slot."""
    return askable_slots(model, belief) & ~model.form.asked_alone


@kernel
def has_turns_left(model: Model, belief: Belief) -> bool:
    call, form = belief.call, model.form
    return call.turns < form.max_turns and call.misses < form.max_misses and not stalled_slots(model, belief)


@kernel
def stalled_slots(model: Model, belief: Belief) -> SlotSet:
    """Find the empty slots that may not be asked for again, so that the call cannot be completed."""
    return belief.call.stalled & empty_slots(model, belief)


@kernel
def _within_turn_limit(model: Model, belief: Belief, acts: int) -> int:
    return acts if has_turns_left(model, belief) else acts & ~TAKING_A_TURN


@kernel
def may_finish(model: Model, belief: Belief) -> bool:
    call, form = belief.call, model.form
    if call.disputed or call.unanswered or form.must_confirm & (call.held | call.required) & ~call.confirmed:
        return False
    if unconfirmed_guesses(model, belief):
        return False
    if form.is_search:
        return call.queried and call.matches > 0 and not needs_narrowing(model, belief)
    return empty_slots(model, belief) == 0


@kernel
def needs_narrowing(model: Model, belief: Belief) -> bool:
    """Tell whether a search has too many matches to present, and a question left that would help."""
    call = belief.call
    return call.narrows_most != NONE and (call.matches > model.form.results or call.held == 0)


@kernel
def call_acts(model: Model, belief: Belief) -> int:
    """Give the set of allowed acts that are about no one slot."""
    call, empty = belief.call, empty_slots(model, belief)
    if call.has_agreed_to_all and may_finish(model, belief):
        return 1 << FINISH
    acts = 1 << TRANSFER
    if call.turns == 0 and empty & (empty - 1):
        acts |= 1 << GREET
    together = askable_together(model, belief)
    if together & (together - 1):
        acts |= 1 << ASK_OPEN
    if call.held & ~call.known:
        acts |= int(may_read_back(model, belief)) << READ_BACK | 1 << GROUND
    if not call.queried:
        acts |= 1 << QUERY
    if may_finish(model, belief):
        acts |= 1 << FINISH
    return _within_turn_limit(model, belief, acts & model.form.acts)


@kernel
def slot_acts(model: Model, belief: Belief, index: int) -> int:
    """Give the set of allowed acts that are about one slot."""
    call, slot, layout = belief.call, belief.slots[index], model.slots[index]
    if not has(askable_slots(model, belief) | call.held & ~call.known, index):
        return 0
    acts = _ASKING
    if layout.is_open and not has(call.referred, index) and has(layout.acts, ASK):
        acts &= ~(BY_SPELLING | BY_KEYPAD)  # nobody asks for a spelling before the name
    if slot.piece_end - slot.piece_start < layout.end_part - layout.first_part:
        acts |= 1 << ASK_PIECE
    if has(call.held, index):
        acts |= 1 << CONFIRM
        if askable_together(model, belief):
            acts |= 1 << ASK_CONFIRM
        # Once only: a second choice would mostly repeat the first one's errors.
        acts |= int(slot.runner_up != NONE and slot.uses[CHOOSE] == 0) << CHOOSE
        acts |= int(may_accept(model, belief, index)) << ACCEPT
        if (
            call.queried
            and call.matches == 0
            and not has(call.relaxed, index)
            and held_value(model, belief, index) != layout.any_value
        ):
            acts |= 1 << RELAX
    return _within_turn_limit(model, belief, acts & layout.acts & ~impolite_acts(model, belief, index))


@kernel
def may_accept(model: Model, belief: Belief, index: int) -> bool:
    call, acts = belief.call, model.slots[index].acts
    waiting = call.held & ~(call.known | call.accepted | call.disputed)
    if not has(acts, READ_BACK):  # else a read-back can get the yes later
        waiting &= call.confirmed | ~model.form.must_confirm
    if has(acts, CONFIRM) or not has(acts, READ_BACK):
        waiting &= ~unconfirmed_guesses(model, belief)
    return has(waiting, index) and has(acts, ACCEPT) and not call.unanswered


@kernel
def is_allowed(model: Model, belief: Belief, act: int, slot: int, others: SlotSet) -> bool:
    """Tell whether an action, as `fill_action` takes it, may be taken now."""
    if others & ~askable_together(model, belief):
        return False
    if slot == NONE:
        return has(call_acts(model, belief), act)
    return has(slot_acts(model, belief, slot), act)
