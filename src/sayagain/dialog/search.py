"""What the matching records imply: what to ask next, what the caller likely wants, and whether they suit."""

import numpy as np

from sayagain.acts import SPEECH
from sayagain.dialog.belief import Belief
from sayagain.dialog.candidates import find, rank
from sayagain.dialog.evidence import (
    Evidence,
    NamingChances,
    add_candidate,
    apply_evidence,
    begin_evidence,
)
from sayagain.dialog.matches import constraints, count_matches, holders_of_held
from sayagain.kernels import kernel, subroutine
from sayagain.models.tables import Model, value_of, vocabulary_of
from sayagain.sets import NONE, SlotSet, members, size_of

_PAIRS = 48
"""About how many pairs of records are enough to tell how varied a slot is."""
_COST_OF_ERRORS, _COST_OF_A_PROMPT = 0.9, 0.5
"""Assumed weights by which a slot is less worth asking for: on its error rate, and on its earlier prompts."""
_MOST_TRUST = 0.98
"""The most weight that the matches get against the prior, since a live caller may want what none offers."""


@kernel
def _narrowing(model: Model, belief: Belief, slot: int) -> float:
    """Estimate how much a slot tells the matches apart, less what asking for it is likely to cost."""
    call, differing, pairs = belief.call, 0, 0
    for offset in range(1, min(call.sampled, 2 + _PAIRS // call.sampled)):
        for one in range(call.sampled - offset):
            differing += (
                model.records[call.sample[one], slot] != model.records[call.sample[one + offset], slot]
            )
            pairs += 1
    if differing == 0:
        return 0.0
    information = -np.log(1.0 - differing / (pairs + 1.0))
    expected = information * (1.0 - _COST_OF_ERRORS * model.slots[slot].error)
    return expected / (1.0 + _COST_OF_A_PROMPT * belief.slots[slot].prompts)


@subroutine
def most_narrowing(model: Model, belief: Belief, among: SlotSet) -> int:
    """Find the slot most worth asking for, or NONE if the matches are alike in all."""
    best, most = NONE, 0.0
    for slot in members(among if belief.call.sampled > 1 else SlotSet(0)):
        worth = _narrowing(model, belief, slot)
        if worth > most and not (model.form.in_order and best != NONE):
            best, most = slot, worth
    return best


@subroutine
def condition_on_matches(model: Model, belief: Belief, index: int, evidence: Evidence) -> None:
    """Swap a slot's prior for its frequency among the matching records, at its first hearing."""
    call, layout = belief.call, model.slots[index]
    count_matches(model, belief)
    slots, part = constraints(model, belief), belief.parts[layout.first_part]
    if slots == 0 or call.sampled == 0:
        return
    # The matches say nothing if a value was misheard, or if the caller's wishes are not one record's.
    applies = 1.0 - model.form.no_match * (size_of(slots) + 1) / len(model.slots)
    for slot in members(slots):
        applies *= belief.slots[slot].probability
    unseen = vocabulary_of(model, layout.first_part, SPEECH).count * (1.0 - call.sampled / call.matches)
    applies = min(applies * call.sampled / (call.sampled + unseen), _MOST_TRUST)

    begin_evidence(evidence, 0.0, 1.0)
    for at in range(part.count):
        add_candidate(evidence, part.values[at], part.priors[at], 0.0)
    indifferent = model.user.dont_care if layout.any_value != NONE else 0.0
    _credit(evidence, layout.any_value, indifferent, part.others_prior)
    for sampled in range(call.sampled):
        value, share = model.records[call.sample[sampled], index], (1.0 - indifferent) / call.sampled
        _credit(evidence, layout.any_value if value == NONE else value, share, part.others_prior)
    apply_evidence(part, evidence, NamingChances(applies, applies, 0.0))
    rank(part)


@kernel
def _credit(evidence: Evidence, value: int, share: float, others_prior: float) -> None:
    """Credit a value with a share of the matches. Its ratio is its share of them over its prior."""
    place = find(evidence, value)
    if place != NONE:
        evidence.ratios[place] += share / evidence.priors[place]
    elif others_prior > 0.0:
        evidence.other += share / others_prior


@kernel
def presented(model: Model, belief: Belief) -> int:
    """Count the records that the caller hears of, which are the first of the sample."""
    return min(belief.call.sampled, model.form.results)


@subroutine
def unsuited_chance(model: Model, belief: Belief) -> float:
    """Give the chance that no presented record has all else that the caller insists on.

    The held values are taken to be right. So this can happen only if one of the caller's wishes differs from
    the record that they have in mind, or is not listed.
    """
    firm, changed = 1.0 - model.user.relaxes, model.form.no_match / len(model.slots)
    risk, all_met = 0.0, 1.0
    for slot in members(belief.call.required & ~belief.call.held):
        unmet = firm * _not_presented(model, belief, slot)
        risk += changed * unmet + firm * model.slots[slot].unlisted
        all_met *= 1.0 - unmet
    for slot in members(constraints(model, belief) & ~belief.call.relaxed):
        from_elsewhere = 1.0 - holders_of_held(model, belief, slot).number / len(model.records)
        risk += changed * from_elsewhere * (1.0 - all_met)
    return min(risk, 1.0)


@kernel
def _not_presented(model: Model, belief: Belief, slot: int) -> float:
    """Sum the priors of the values that no presented record has."""
    call, layout = belief.call, model.slots[slot]
    vocabulary = vocabulary_of(model, layout.first_part, SPEECH)
    missing = 1.0 if layout.any_value == NONE else 1.0 - value_of(model, vocabulary, layout.any_value).prior
    for one in range(presented(model, belief)):
        value = model.records[call.sample[one], slot]
        is_new = value != NONE
        for earlier in range(one):
            is_new &= model.records[call.sample[earlier], slot] != value
        if is_new:
            missing -= value_of(model, vocabulary, value).prior
    return max(missing, 0.0)
