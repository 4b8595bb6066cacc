"""Which actions may be taken. Every policy chooses among these, so none can break a task's limits."""

from sayagain.acts import (
    ACCEPT,
    ASK,
    ASK_CONFIRM,
    ASK_KEYPAD,
    ASK_OPEN,
    ASK_PIECE,
    ASK_SPELLING,
    CHOOSE,
    CONFIRM,
    FINISH,
    GREET,
    GROUND,
    QUERY,
    READ_BACK,
    RELAX,
    TRANSFER,
    act_set,
)
from sayagain.dialog.belief import Belief
from sayagain.kernels import kernel
from sayagain.models.tables import Model
from sayagain.sets import NONE, SlotSet, has

_ASKING = act_set([ASK, ASK_SPELLING, ASK_KEYPAD])
_TAKING_NO_TURN = act_set([QUERY, ACCEPT, FINISH, TRANSFER])


@kernel
def empty_slots(model: Model, belief: Belief) -> SlotSet:
    """Those that the agent may ask for and holds nothing for."""
    return model.form.required & ~belief.call.held


@kernel
def has_turns_left(model: Model, belief: Belief) -> bool:
    return belief.call.turns < model.form.max_turns and belief.call.misses < model.form.max_misses


@kernel
def _within_turn_limit(model: Model, belief: Belief, acts: int) -> int:
    return acts if has_turns_left(model, belief) else acts & _TAKING_NO_TURN


@kernel
def may_finish(model: Model, belief: Belief) -> bool:
    call, form = belief.call, model.form
    if call.disputed or call.unanswered or form.must_confirm & call.held & ~call.confirmed:
        return False
    if form.is_search:
        return call.queried and call.matches > 0 and not needs_narrowing(model, belief)
    return empty_slots(model, belief) == 0


@kernel
def needs_narrowing(model: Model, belief: Belief) -> bool:
    """Whether a search has too many matches to present, and a question left that would help."""
    call = belief.call
    return call.narrows_most != NONE and (call.matches > model.form.results or call.held == 0)


@kernel
def call_acts(model: Model, belief: Belief) -> int:
    """The allowed acts that are about no one slot, a bit each."""
    call, empty = belief.call, empty_slots(model, belief)
    acts = 1 << TRANSFER
    if call.turns == 0 and empty & (empty - 1):
        acts |= 1 << GREET
    if empty & (empty - 1):
        acts |= 1 << ASK_OPEN
    if call.held & ~call.known:
        acts |= 1 << READ_BACK | 1 << GROUND
    if not call.queried:
        acts |= 1 << QUERY
    if may_finish(model, belief):
        acts |= 1 << FINISH
    return _within_turn_limit(model, belief, acts & model.form.acts)


@kernel
def slot_acts(model: Model, belief: Belief, index: int) -> int:
    """The allowed acts that are about one slot, a bit each."""
    call, slot, layout = belief.call, belief.slots[index], model.slots[index]
    if has(call.known, index):
        return 0
    acts = _ASKING
    if slot.piece_end - slot.piece_start < layout.end_part - layout.first_part:
        acts |= 1 << ASK_PIECE
    if has(call.held, index):
        acts |= 1 << CONFIRM
        if empty_slots(model, belief):
            acts |= 1 << ASK_CONFIRM
        # Once only: a second choice would mostly repeat the first one's errors.
        acts |= int(slot.has_rival & (slot.uses[CHOOSE] == 0)) << CHOOSE
        acts |= int(may_accept(model, belief, index)) << ACCEPT
        if (
            call.queried
            and call.matches == 0
            and not has(call.relaxed, index)
            and belief.parts[layout.first_part].held != layout.any_value
        ):
            acts |= 1 << RELAX
    return _within_turn_limit(model, belief, acts & layout.acts)


@kernel
def may_accept(model: Model, belief: Belief, index: int) -> bool:
    call, acts = belief.call, model.slots[index].acts
    waiting = call.held & ~(call.known | call.accepted | call.disputed)
    if not has(acts, READ_BACK):
        waiting &= call.confirmed | ~model.form.must_confirm
    return has(waiting, index) & has(acts, ACCEPT) & (not call.unanswered)


@kernel
def is_allowed(model: Model, belief: Belief, act: int, slot: int, others: SlotSet) -> bool:
    """For an action as `aim` takes it."""
    if others & ~empty_slots(model, belief):
        return False
    if slot == NONE:
        return has(call_acts(model, belief), act)
    return has(slot_acts(model, belief, slot), act)
