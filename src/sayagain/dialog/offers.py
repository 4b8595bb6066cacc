"""A slot's memory of the whole values that were put to the caller, and of what the caller answered."""

from sayagain.dialog.belief import OFFERS, Belief
from sayagain.kernels import kernel
from sayagain.models.tables import Model
from sayagain.sets import NONE


@kernel
def find_offer(model: Model, belief: Belief, index: int, first_value: int) -> int:
    """Find where a slot remembers a value, or NONE. Any parts after the first are taken as they are held."""
    layout = model.slots[index]
    for offer in range(min(belief.slots[index].offers, OFFERS)):
        is_same = belief.parts[layout.first_part].offered[offer] == first_value
        for position in range(layout.first_part + 1, layout.end_part):
            is_same &= belief.parts[position].offered[offer] == belief.parts[position].held
        if is_same:
            return offer
    return NONE


@kernel
def remember_offer(model: Model, belief: Belief, index: int, first_value: int) -> int:
    """Find a value as `find_offer` does, adding it in place of the oldest if it is new."""
    offer = find_offer(model, belief, index, first_value)
    if offer == NONE:
        slot, layout = belief.slots[index], model.slots[index]
        offer = slot.offers % OFFERS
        slot.offers += 1
        slot.offer_weight[offer] = 1.0
        slot.offer_refusals[offer] = slot.offer_checks[offer] = slot.offer_read_backs[offer] = 0
        slot.offer_answer[offer], slot.offer_bin[offer] = NONE, NONE
        for position in range(layout.first_part, layout.end_part):
            belief.parts[position].offered[offer] = belief.parts[position].held
        belief.parts[layout.first_part].offered[offer] = first_value
    return offer


@kernel
def refusals_of(model: Model, belief: Belief, index: int, first_value: int) -> int:
    offer = find_offer(model, belief, index, first_value)
    return 0 if offer == NONE else belief.slots[index].offer_refusals[offer]


@kernel
def was_refused(model: Model, belief: Belief, index: int, first_value: int) -> bool:
    return refusals_of(model, belief, index, first_value) > 0


@kernel
def held_value(model: Model, belief: Belief, index: int) -> int:
    """Give the value held for a slot's first part, which for a list is the whole value."""
    return belief.parts[model.slots[index].first_part].held
