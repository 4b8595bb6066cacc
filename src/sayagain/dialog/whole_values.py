"""The likeliest whole values of a slot of several parts, by a beam search from its first part to its last.

A whole value x weighs

    [x is valid] · ∏ P(xᵢ) · ∏ shared(xᵢ | the parts before it) · answers(x),

where P is each part's own belief, `shared` allows for a digit that stands twice (`same_symbol`), and
`answers` is what the caller said when x itself was read out. Validity is an automaton over the parts. A
backward pass gives each state's chance of ending validly, so a branch's mass is that of all the values that
begin so. The mass of the branches that are dropped still counts in the total.
"""

from typing import NamedTuple

from sayagain.acts import SPEECH
from sayagain.dialog.belief import OFFERS, Belief, PartBelief
from sayagain.dialog.results import remembered
from sayagain.dialog.same_symbol import count_shared_results, note_positions, same_symbol_factor
from sayagain.dialog.scratch import BEAM, Beam
from sayagain.kernels import Array, kernel, subroutine
from sayagain.models.tables import Model, parts_sound_alike, prior_of, transitions_from, vocabulary_of
from sayagain.sets import NONE, bit, members

PROPOSED = OFFERS
"""The bit of `Branch.followed` for the proposed value."""
_NEGLIGIBLE = 0.02
"""A branch is dropped if it weighs less than this share of the heaviest one."""
_MANY_RESULTS, _NEGLIGIBLE_AFTER_MANY = 3, 1e-4
"""The share is lower once a digit has had so many results, as one that stands twice may then gain a lot."""
_HOPELESS = 0.1
"""A branch with less than this share of the mass that it needs is left as it is, in the total."""


class WholeValues(NamedTuple):
    number: int
    """They are this many branches in the beam's row after the last part, each with its final `mass`."""
    total: float


@subroutine
def search_whole_values(
    model: Model, belief: Belief, index: int, proposed: Array, beam: Beam, keeps_all: bool
) -> WholeValues:
    """Fill the beam, reading the belief only. The offered values and the proposed one are always followed.

    With `keeps_all`, the beam is filled even with branches that are negligible.
    """
    layout, slot, alike = model.slots[index], belief.slots[index], parts_sound_alike(model, index)
    negligible = 0.0 if keeps_all else _NEGLIGIBLE
    for position in range(layout.first_part, layout.end_part if alike else 0):
        if belief.parts[position].results >= _MANY_RESULTS:
            negligible = min(negligible, _NEGLIGIBLE_AFTER_MANY)
    _fill_completions(model, belief, index, beam)
    root = beam.branches[0, 0]
    root.state, root.weight, root.mass = 0, 1.0, beam.completions[0, 0]
    root.followed = bit(min(slot.offers, OFFERS)) - 1 | bit(PROPOSED)
    found = WholeValues(1, root.mass)
    for position in range(layout.first_part, layout.end_part):
        found = _extend(model, belief, position, proposed[position], beam, found, negligible)
    dropped, kept = found.total, 0.0
    for number in range(found.number):
        branch = beam.branches[layout.end_part - layout.first_part, number]
        dropped -= branch.mass
        for offer in members(branch.followed & ~bit(PROPOSED)):
            branch.mass *= slot.offer_weight[offer]
        kept += branch.mass
    return WholeValues(found.number, float(kept + max(dropped, 1e-300)))


@kernel
def _fill_completions(model: Model, belief: Belief, index: int, beam: Beam) -> None:
    first, parts = model.slots[index].first_part, model.slots[index].end_part - model.slots[index].first_part
    chances = beam.chances
    beam.completions[parts, 0] = 1.0
    for place in range(parts - 1, -1, -1):
        part, layout = belief.parts[first + place], model.parts[first + place]
        if layout.first_transition == NONE:
            beam.completions[place, 0] = 1.0
            continue
        count, after = vocabulary_of(model, first + place, SPEECH).count, beam.completions[place + 1]
        for value in range(count):
            chances[value] = prior_of(model, first + place, value) * part.others_level / part.total
        for at in range(part.count):
            chances[part.values[at]] = part.weights[at] / part.total
        for state in range(layout.states):
            start, completion = transitions_from(model, first + place, state), 0.0
            for value in range(count):
                onward = model.transitions[start + value]
                if onward != NONE:
                    completion += chances[value] * after[onward]
            beam.completions[place, state] = completion


@kernel
def _extend(
    model: Model,
    belief: Belief,
    position: int,
    proposed: int,
    beam: Beam,
    before: WholeValues,
    negligible: float,
) -> WholeValues:
    """Fill the beam's next row with the heaviest branches that add one of this part's candidates."""
    part, vocabulary = belief.parts[position], vocabulary_of(model, position, SPEECH)
    place = position - model.slots[model.parts[position].slot].first_part
    row, after, positions = beam.branches[place + 1], beam.completions[place + 1], beam.positions
    values, weights, best = part.values, part.weights, max(part.best, 0)
    any_may_follow = model.parts[position].first_transition == NONE
    has_urns = vocabulary.shared_by_parts and remembered(part, vocabulary, SPEECH) > 0
    heard_alike = count_shared_results(model, belief, position, beam) if has_urns else 0
    count, free, lightest, least, mass_before, mass_after = 0, 0, NONE, 0.0, 0.0, 0.0
    for parent in range(before.number):
        branch = beam.branches[place, parent]
        per_weight, following = branch.weight / part.total, branch.followed
        start = transitions_from(model, position, branch.state)
        mass_before, mass_after = mass_before + branch.mass, mass_after + branch.mass
        if has_urns:
            note_positions(beam, place, parent, vocabulary.count)
        for rank in range(part.count):
            # The best candidate swaps places with the first, so that it sets the bar for the others.
            at = best if rank == 0 else 0 if rank == best else rank
            value, weight = values[at], per_weight * weights[at]
            state = 0 if any_may_follow else model.transitions[start + value]
            if state == NONE or weight == 0.0:
                continue
            mass = weight * after[state]
            followed = _still_followed(part, following, value, proposed) if following else 0
            # Only a result in common can raise a branch, so a hopeless one with none needs no factor.
            matters = followed != 0 or mass > _HOPELESS * least
            if has_urns and positions[value] & (-1 if matters else heard_alike):
                factor = same_symbol_factor(model, belief, position, value, beam)
                weight, mass, mass_after = weight * factor, mass * factor, mass_after + mass * (factor - 1.0)
            if mass <= least and not followed:
                continue
            target = count if followed or free < BEAM else lightest
            count, free = max(count, target + 1), min(free + int(not followed), BEAM)
            child = row[target]
            child.parent, child.value, child.state = parent, value, state
            child.weight, child.mass, child.followed = weight, mass, followed
            if not followed & ~bit(PROPOSED):  # an offer may have been refused, so it sets no bar
                least = max(least, negligible * mass)
            if free == BEAM:
                lightest = _lightest_free(row, count)
                least = max(least, row[lightest].mass)
    # The dropped branches are taken to gain or lose by shared results as the kept ones did.
    return WholeValues(count, before.total * mass_after / max(mass_before, 1e-300))


@kernel
def _still_followed(part: PartBelief, following: int, value: int, proposed: int) -> int:
    followed = 0
    for each in members(following):
        if value == (proposed if each == PROPOSED else part.offered[each]):
            followed |= 1 << each
    return followed


@kernel
def _lightest_free(row: Array, count: int) -> int:
    """Find the lightest of the branches that are kept for their mass alone."""
    lightest, least = NONE, 1e300
    for number in range(count):
        if row[number].mass < least and not row[number].followed:
            lightest, least = number, row[number].mass
    return lightest


@kernel
def read_whole_value(beam: Beam, parts: int, number: int, values: Array) -> None:
    """Write the parts of one of the values that the search found."""
    for place in range(parts, 0, -1):
        values[place - 1], number = beam.branches[place, number].value, beam.branches[place, number].parent
