"""The likeliest whole value of a slot of several parts.

The parts' beliefs multiply, and three things rescore a combination: whether it is valid, whether a digit
stands in it twice, and what the caller answered when it was read out. A depth-first search leaves out
the branches that are negligible beside the best, and counts their weight into the total.
"""

from typing import NamedTuple

from sayagain.dialog.belief import OFFERS, Belief, PartBelief
from sayagain.dialog.candidates import find, probability_at
from sayagain.dialog.offers import find_offer, gather_held
from sayagain.dialog.same_digit import same_digit_factor
from sayagain.kernels import kernel, subroutine
from sayagain.models.tables import DIGITS, SPEECH, Model, value_of, vocabulary_of
from sayagain.models.validity import BLANK_DIGIT, is_valid
from sayagain.sets import NONE

_NEGLIGIBLE = 0.02
"""Against the best."""
_NEGLIGIBLE_ONCE_HEARD_AGAIN = 0.003
_MOST_GAIN = 1000.0
"""Once positions have a history, a digit that is unlikely alone may gain this much by standing twice."""
_DEEPEST = 1e-5
"""Against the combination of each part's best, where that one is invalid or refused."""
_MOST_TRIED = 3000
"""Only a belief that knows next to nothing has so many combinations. The search narrows on the way."""
_DOUBTFUL = 0.25
"""Against the most doubtful part."""


class Ranking(NamedTuple):
    best: float
    second: float
    total: float


@kernel
def _probability(model: Model, part: PartBelief, index: int, value: int) -> float:
    at = find(part, value)
    if at != NONE:
        return probability_at(part, at)
    return value_of(model, vocabulary_of(model, index, SPEECH), value).prior * part.others_level / part.total


@subroutine
def combination_weight(model: Model, belief: Belief, index: int) -> float:
    """Of the combination in the scratch array, before any answers."""
    layout, values, weight = model.slots[index], belief.call.combination, 1.0
    for part in range(layout.first_part, layout.end_part):
        weight *= _probability(model, belief.parts[part], part, values[part - layout.first_part])
        weight *= same_digit_factor(model, belief, layout.first_part, part)
    return weight


@kernel
def _enter(model: Model, belief: Belief, index: int, weight: float, ranking: Ranking) -> Ranking:
    """Rank the combination in the scratch array. The best so far is kept as the parts' `proposed`."""
    if weight <= ranking.best:
        return Ranking(ranking.best, max(ranking.second, weight), ranking.total)
    layout = model.slots[index]
    for part in range(layout.first_part, layout.end_part):
        belief.parts[part].proposed = belief.call.combination[part - layout.first_part]
    return Ranking(weight, ranking.best, ranking.total)


@subroutine
def propose(model: Model, belief: Belief, index: int) -> tuple[float, float, float]:
    """Set each part's `proposed`. Returns its weight (0 if none is valid), the next best's and the total."""
    layout, values, heard_again = model.slots[index], belief.call.combination, False
    for position in range(layout.first_part, layout.end_part):
        part = belief.parts[position]
        values[position - layout.first_part] = part.proposed = part.values[part.best]
        part.best_after, part.total_after = 0.0, 1.0
        heard_again |= part.tallied > 2
    top = _look_ahead(model, belief, index)
    ranking = _search(model, belief, index, _NEGLIGIBLE * top, 1.0)
    if heard_again or ranking.best < top / 4.0:
        for position in range(layout.first_part, layout.end_part):
            values[position - layout.first_part] = belief.parts[position].proposed
        _look_ahead(model, belief, index)
        share, gain = (_NEGLIGIBLE_ONCE_HEARD_AGAIN, _MOST_GAIN) if heard_again else (_NEGLIGIBLE, 1.0)
        ranking = _search(model, belief, index, max(share * ranking.best, _DEEPEST * top), gain)
    return ranking.best, ranking.second, max(ranking.total, ranking.best + ranking.second, 1e-300)


@subroutine
def _look_ahead(model: Model, belief: Belief, index: int) -> float:
    """Note what later parts may multiply a branch by, going by the scratch array. Returns its weight."""
    layout, after = model.slots[index], 1.0
    for position in range(layout.end_part - 1, layout.first_part - 1, -1):
        part = belief.parts[position]
        part.best_after, part.total_after = max(part.best_after, after), max(part.total_after, after)
        after *= _probability(model, part, position, belief.call.combination[position - layout.first_part])
        after *= max(same_digit_factor(model, belief, layout.first_part, position), 1.0)
    return after


@kernel
def _rank_offers(model: Model, belief: Belief, index: int) -> Ranking:
    """The total is what the answers add to that of the search."""
    layout, slot, ranking = model.slots[index], belief.slots[index], Ranking(0.0, 0.0, 0.0)
    for offer in range(min(slot.offers, OFFERS)):
        for part in range(layout.first_part, layout.end_part):
            belief.call.combination[part - layout.first_part] = belief.parts[part].offered[offer]
        weight = combination_weight(model, belief, index)
        ranking = Ranking(
            ranking.best, ranking.second, ranking.total + weight * (slot.offer_weight[offer] - 1.0)
        )
        ranking = _enter(model, belief, index, weight * slot.offer_weight[offer], ranking)
    return ranking


@subroutine
def _search(model: Model, belief: Belief, index: int, least: float, most_gain: float) -> Ranking:
    """Each part's best is always tried, and another value if the whole may then still weigh `least`."""
    layout, values, ranking = model.slots[index], belief.call.combination, _rank_offers(model, belief, index)
    first, valid, left_out, tried = layout.first_part, 0.0, 0.0, 0
    # What a check digit or a range is worth lies in which single changes it rules out. And in a long
    # number, most changes are to a digit that stands elsewhere too.
    tries_each_change = layout.type != DIGITS or layout.valid_share < 1.0 or layout.end_part - first > 10
    position, first_change = first, layout.end_part
    left_out += _begin(belief.parts[first], 1.0)
    while position >= first:
        part = belief.parts[position]
        cut = 0.0 if tries_each_change and first_change >= position else least
        needed = cut * part.total / (part.weight_before * part.best_after * most_gain + 1e-300)
        if not _next_branch(part, needed if tried < _MOST_TRIED else 1e300):
            position -= 1
            continue
        if first_change >= position:
            first_change = layout.end_part if part.trying == part.best else position
        values[position - first] = part.values[part.trying]
        weight = part.weight_before * probability_at(part, part.trying)
        left_out -= weight * part.total_after
        weight *= same_digit_factor(model, belief, first, position)
        if part.trying != part.best and weight * part.best_after < cut:
            left_out += weight * part.total_after
            continue
        if position + 1 < layout.end_part:
            position += 1
            left_out += _begin(belief.parts[position], weight)
            continue
        tried += 1
        if tried % (_MOST_TRIED // 6) == 0:
            least *= 2.5
        if is_valid(layout, values):
            valid += weight
            if weight > ranking.second and find_offer(model, belief, index) == NONE:
                ranking = _enter(model, belief, index, weight, ranking)
    total = ranking.total + valid + max(left_out, 0.0) * layout.valid_share
    return Ranking(ranking.best, ranking.second, total)


@kernel
def _begin(part: PartBelief, weight_before: float) -> float:
    """Returns about what all the branches from here weigh."""
    part.trying, part.weight_before = NONE, weight_before
    return weight_before * part.total_after


@kernel
def _next_branch(part: PartBelief, needed: float) -> bool:
    """Move `trying` on to the next candidate that is the best, or weighs more than is `needed`."""
    if part.second == NONE or part.weights[part.second] <= needed:
        found, part.trying = part.trying < part.best, part.best
        return found
    for at in range(part.trying + 1, part.count):
        if at == part.best or part.weights[at] > needed:
            part.trying = at
            return True
    return False


@subroutine
def weigh_held(model: Model, belief: Belief, index: int) -> tuple[float, float]:
    """The held value's weight and about the total. Rules that hold the last value heard need no search."""
    gather_held(model, belief, index)
    offer, weight = find_offer(model, belief, index), combination_weight(model, belief, index)
    total = weight + max(1.0 - weight, 0.0) * model.slots[index].valid_share
    by_answers = 1.0 if offer == NONE else belief.slots[index].offer_weight[offer]
    return weight * by_answers, max(total + weight * (by_answers - 1.0), 1e-300)


@subroutine
def mark_doubtful_piece(model: Model, belief: Belief, index: int) -> None:
    """The shortest run that covers the parts not yet heard or, failing those, the doubtful ones."""
    layout, slot, worst, any_unheard = model.slots[index], belief.slots[index], 0.0, False
    end = layout.end_part
    while layout.type == DIGITS and belief.parts[end - 1].held == BLANK_DIGIT:
        end -= 1
    for position in range(layout.first_part, end):
        worst = max(worst, 1.0 - belief.parts[position].held_probability)
        any_unheard |= belief.parts[position].held == NONE
    slot.piece_start, slot.piece_end = end, layout.first_part
    for position in range(layout.first_part, end):
        part = belief.parts[position]
        if part.held == NONE if any_unheard else 1.0 - part.held_probability >= _DOUBTFUL * worst:
            slot.piece_start, slot.piece_end = min(slot.piece_start, position), position + 1
    if slot.piece_end == end:  # to ask for a number's last digits is also to ask where it ends
        slot.piece_end = layout.end_part
