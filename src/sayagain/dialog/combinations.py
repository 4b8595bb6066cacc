"""The likeliest whole value of a slot of several parts.

The parts' beliefs multiply, and two things rescore a combination: whether it is valid, and what the
caller answered when it was read out. The search covers the combinations within two changes of each
part's best, and those that were read out.
"""

from typing import NamedTuple

from sayagain.dialog.belief import OFFERS, Belief, PartBelief
from sayagain.dialog.candidates import find, probability_at, value_at
from sayagain.dialog.offers import find_offer, gather_held
from sayagain.jit import Array, kernel, subroutine
from sayagain.models.tables import NONE, SPEECH, Model, value_of, vocabulary_of
from sayagain.models.validity import is_valid

_NEGLIGIBLE = 1e-3
"""Against the best so far."""
_DOUBTFUL = 0.25
"""Against the most doubtful part."""


class Search(NamedTuple):
    best: float
    second: float
    searched: float
    valid: float
    """The probability of the combinations tried, and of the valid ones among them, before any answers."""


@kernel
def _probability(model: Model, part: PartBelief, index: int, value: int) -> float:
    at = find(part, value)
    if at != NONE:
        return probability_at(part, at)
    return value_of(model, vocabulary_of(model, index, SPEECH), value).prior * part.others_level / part.total


@kernel
def _product(model: Model, belief: Belief, index: int, values: Array) -> float:
    layout, product = model.slots[index], 1.0
    for part in range(layout.first_part, layout.end_part):
        product *= _probability(model, belief.parts[part], part, values[part - layout.first_part])
    return product


@kernel
def _rank(model: Model, belief: Belief, index: int, weight: float, search: Search) -> Search:
    """Enter the combination in the scratch array. The best so far is kept as the parts' `proposed`."""
    if weight <= search.best:
        return Search(search.best, max(search.second, weight), search.searched, search.valid)
    layout = model.slots[index]
    for part in range(layout.first_part, layout.end_part):
        belief.parts[part].proposed = belief.call.combination[part - layout.first_part]
    return Search(weight, search.best, search.searched, search.valid)


@subroutine
def _try(model: Model, belief: Belief, index: int, chance: float, search: Search) -> Search:
    values = belief.call.combination
    if not is_valid(model.slots[index], values):
        return Search(search.best, search.second, search.searched + chance, search.valid)
    search = Search(search.best, search.second, search.searched + chance, search.valid + chance)
    if chance <= search.second or find_offer(model, belief, index) != NONE:
        return search
    return _rank(model, belief, index, chance, search)


@subroutine
def propose(model: Model, belief: Belief, index: int) -> tuple[float, float, float]:
    """Set each part's `proposed`. Returns its weight (0 if none is valid), the next best's and the total."""
    layout, slot, values = model.slots[index], belief.slots[index], belief.call.combination
    first, search, by_answers = layout.first_part, Search(0.0, 0.0, 0.0, 0.0), 0.0
    for offer in range(min(slot.offers, OFFERS)):
        for part in range(first, layout.end_part):
            values[part - first] = belief.parts[part].offered[offer]
        chance = _product(model, belief, index, values)
        by_answers += chance * (slot.offer_weight[offer] - 1.0)
        search = _rank(model, belief, index, chance * slot.offer_weight[offer], search)

    top = 1.0
    for part in range(first, layout.end_part):
        values[part - first] = value_at(belief.parts[part], belief.parts[part].best)
        top *= probability_at(belief.parts[part], belief.parts[part].best)
    search = _try(model, belief, index, top, search)
    for changes in (1, 2):
        for one in range(first, layout.end_part):
            part = belief.parts[one]
            for at in range(part.count):
                once = top * part.weights[at] / part.weights[part.best]
                if at == part.best or once <= _NEGLIGIBLE**2 * search.best:
                    continue
                values[one - first] = part.values[at]
                if changes == 1:
                    search = _try(model, belief, index, once, search)
                elif once > _NEGLIGIBLE * search.best:
                    search = _change_another(model, belief, index, one, once, search)
            values[one - first] = part.values[part.best]
    total = search.valid + max(1.0 - search.searched, 0.0) * layout.valid_share + by_answers
    return search.best, search.second, max(total, search.best + search.second, 1e-300)


@kernel
def _change_another(
    model: Model, belief: Belief, index: int, after: int, chance: float, search: Search
) -> Search:
    layout, values = model.slots[index], belief.call.combination
    for another in range(after + 1, layout.end_part):
        part = belief.parts[another]
        least = _NEGLIGIBLE * search.best * part.weights[part.best] / chance
        if part.second == NONE or part.weights[part.second] <= least:
            continue
        for at in range(part.count):
            if at != part.best and part.weights[at] > least:
                values[another - layout.first_part] = part.values[at]
                search = _try(
                    model, belief, index, chance * part.weights[at] / part.weights[part.best], search
                )
        values[another - layout.first_part] = part.values[part.best]
    return search


@subroutine
def weight_of_held(model: Model, belief: Belief, index: int) -> float:
    gather_held(model, belief, index)
    offer = find_offer(model, belief, index)
    return _product(model, belief, index, belief.call.combination) * (
        1.0 if offer == NONE else belief.slots[index].offer_weight[offer]
    )


@subroutine
def mark_doubtful_piece(model: Model, belief: Belief, index: int) -> None:
    """The shortest run that covers the parts not yet heard or, failing those, the doubtful ones."""
    layout, slot, worst, any_unheard = model.slots[index], belief.slots[index], 0.0, False
    for position in range(layout.first_part, layout.end_part):
        worst = max(worst, 1.0 - belief.parts[position].held_probability)
        any_unheard |= belief.parts[position].held == NONE
    slot.piece_start, slot.piece_end = layout.end_part, layout.first_part
    for position in range(layout.first_part, layout.end_part):
        part = belief.parts[position]
        if part.held == NONE if any_unheard else 1.0 - part.held_probability >= _DOUBTFUL * worst:
            slot.piece_start, slot.piece_end = min(slot.piece_start, position), position + 1
