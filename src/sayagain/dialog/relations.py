"""How slots bear on each other: which are needed now (`when`), and which may not be alike (`distinct`)."""

from sayagain.dialog.belief import Belief, forget_value, withdraw_agreement
from sayagain.kernels import Array, kernel, subroutine
from sayagain.models.tables import Model, label_of
from sayagain.sets import NONE, SlotSet, bit, has, members

_AS_LIKELY = 0.8
"""Of two claims that are about as likely, the one that comes first is kept."""
_GIVEN = 0.5
"""A value that is less likely than this was only guessed at."""


@kernel
def review_needs(model: Model, belief: Belief) -> None:
    """Work out which slots the call needs now, and put aside the values of those that are ruled out."""
    call, form = belief.call, model.form
    whole = call.held | call.dormant
    applying = applying_slots(model, belief.parts["held"], whole) if form.conditional else SlotSet(-1)
    call.held, call.dormant = whole & applying, whole & ~applying
    call.matches_stale |= form.conditional != 0
    call.skipped &= ~whole
    call.disputed &= call.held
    call.required = form.required & applying & ~call.skipped
    if form.is_search:  # a search goes on without a slot that has stalled
        call.required &= ~(call.stalled & ~call.held & ~form.must_confirm)


@subroutine
def applying_slots(model: Model, values: Array, filled: SlotSet) -> SlotSet:
    """Find the slots whose conditions are met, given each part's value and the slots that have one."""
    applying, before = ~model.form.conditional, SlotSet(0)
    while applying != before:  # a slot that a condition names may have one of its own
        before = applying
        for index in members(model.form.conditional & ~applying):
            met = SlotSet(0)
            for number in range(len(model.conditions)):
                row = model.conditions[number]
                if row.slot == index and has(filled & applying, row.on):
                    first, is_same = model.slots[row.on].first_part, True
                    for position in range(first, model.slots[row.on].end_part):
                        is_same &= values[position] == row.values[position - first]
                    met |= bit(row.on) if is_same else 0
            applying |= bit(index) if met == model.slots[index].depends_on else 0
    return applying


@subroutine
def reopen_dependents(model: Model, belief: Belief, changed: SlotSet) -> None:
    """Ask for a yes again for the settled values that were given under an answer that has now changed."""
    call = belief.call
    for index in members(model.form.conditional & (call.accepted | call.confirmed) & ~call.known):
        if model.slots[index].depends_on & changed:
            withdraw_agreement(belief, index)
            call.guessed |= bit(index)


@kernel
def are_alike(model: Model, values: Array, one: int, other: int) -> bool:
    """Tell whether two slots of a `distinct` group have the same value, given each part's."""
    first, second = model.slots[one].first_part, model.slots[other].first_part
    parts = model.slots[one].end_part - first
    if parts != model.slots[other].end_part - second:
        return False
    for place in range(parts):
        if values[first + place] < 0 or values[second + place] < 0:
            return False
        label = label_of(model, first + place, values[first + place])
        if label == NONE or label != label_of(model, second + place, values[second + place]):
            return False
    return True


@subroutine
def resolve_clashes(model: Model, belief: Belief, changed: SlotSet) -> None:
    """Where two distinct slots hold one value, drop the weaker claim to it."""
    call, slots = belief.call, belief.slots
    for one in members(model.form.distinct & changed):
        for other in members(model.slots[one].differs_from):
            are_held = has(call.held, one) and has(call.held, other)
            if are_held and are_alike(model, belief.parts["held"], one, other):
                is_kept = (
                    not has(call.confirmed, other)
                    and slots[one].probability > _AS_LIKELY * slots[other].probability
                )
                _settle_clash(model, belief, one if is_kept else other, other if is_kept else one)


@kernel
def _settle_clash(model: Model, belief: Belief, kept: int, dropped: int) -> None:
    """Drop one slot's value. If the caller really gave it for both, the other is in doubt as well."""
    call, was_given = belief.call, belief.slots[dropped].probability >= _GIVEN
    forget_value(model, belief, dropped)
    if was_given:
        call.clashed |= bit(kept) | bit(dropped)
        belief.slots[dropped].clashes += 1
        # A caller who insists gives cause to doubt even a value that had its yes.
        insists = belief.slots[dropped].clashes == 2 and not has(call.known, kept)
        if insists or not has(call.confirmed, kept):
            withdraw_agreement(belief, kept)
            call.guessed |= bit(kept)
