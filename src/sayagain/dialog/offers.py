"""A slot's memory of the values that were put to the caller, and what the caller answered.

The value in question is the one in `call.combination`, which `gather_held` fills with the held one.
"""

from sayagain.dialog.belief import OFFERS, Belief
from sayagain.kernels import kernel
from sayagain.models.tables import Model
from sayagain.sets import NONE


@kernel
def gather_held(model: Model, belief: Belief, index: int) -> None:
    layout, values = model.slots[index], belief.call.combination
    for part in range(layout.first_part, layout.end_part):
        values[part - layout.first_part] = belief.parts[part].held


@kernel
def find_offer(model: Model, belief: Belief, index: int) -> int:
    """Where a slot remembers the value, or NONE."""
    layout, values = model.slots[index], belief.call.combination
    for offer in range(min(belief.slots[index].offers, OFFERS)):
        part = layout.first_part
        while (
            part < layout.end_part and belief.parts[part].offered[offer] == values[part - layout.first_part]
        ):
            part += 1
        if part == layout.end_part:
            return offer
    return NONE


@kernel
def remember_offer(model: Model, belief: Belief, index: int) -> int:
    offer = find_offer(model, belief, index)
    if offer == NONE:
        slot, layout = belief.slots[index], model.slots[index]
        offer = slot.offers % OFFERS
        slot.offers += 1
        slot.offer_weight[offer], slot.offer_refused[offer] = 1.0, False
        slot.offer_answer[offer], slot.offer_bin[offer] = NONE, NONE
        for part in range(layout.first_part, layout.end_part):
            belief.parts[part].offered[offer] = belief.call.combination[part - layout.first_part]
    return offer


@kernel
def was_refused(model: Model, belief: Belief, index: int) -> bool:
    offer = find_offer(model, belief, index)
    return offer != NONE and belief.slots[index].offer_refused[offer] != 0


@kernel
def remember_held(model: Model, belief: Belief, index: int) -> int:
    gather_held(model, belief, index)
    return remember_offer(model, belief, index)
