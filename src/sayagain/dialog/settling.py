"""From the parts' weights to the value that a slot holds, and how likely that is."""

import numpy as np

from sayagain.dialog.action import Action
from sayagain.dialog.belief import LIKELIEST, Belief, PartBelief, difficulty
from sayagain.dialog.candidates import find, probability_at, rank, value_at
from sayagain.dialog.combinations import mark_doubtful_piece, propose, weigh_held
from sayagain.dialog.evidence import Evidence
from sayagain.dialog.last_heard import propose_last_heard
from sayagain.dialog.offers import gather_held, was_refused
from sayagain.dialog.search import condition_on_matches
from sayagain.kernels import kernel, subroutine
from sayagain.models.tables import LIST, Model
from sayagain.models.validity import is_valid
from sayagain.sets import NONE, bit, has

_WORTH_CONFIRMING = 0.1
"""Below this, an optional slot's value is taken for a stray word."""
_WORTH_GUESSING = 0.25


@kernel
def settle(model: Model, belief: Belief, action: Action, evidence: Evidence, index: int) -> bool:
    """Returns whether the held value changed."""
    call, layout = belief.call, model.slots[index]
    if layout.type == LIST:
        _allow_for_difficulty(model, belief, belief.parts[layout.first_part])
    for position in range(layout.first_part, layout.end_part):
        rank(belief.parts[position])
    if (
        model.form.is_search
        and belief.parts[layout.first_part].hearings == 1
        and has(call.mentioned & ~call.held, index)
    ):
        condition_on_matches(model, belief, index)
    if call.holding != LIKELIEST:
        propose_last_heard(model, belief, action, evidence, index)
    changed = (
        _settle_list(model, belief, index) if layout.type == LIST else _settle_parts(model, belief, index)
    )
    if changed:
        call.confirmed &= ~bit(index)
        call.accepted &= ~bit(index)
        call.matches_stale, call.queried = True, False
    return changed


@kernel
def _allow_for_difficulty(model: Model, belief: Belief, part: PartBelief) -> None:
    """Errors elsewhere in the call cast doubt on a value that was heard before they came to light.

    Not for a slot of several parts, whose errors would then count against each other at every turn.
    """
    before, part.difficulty = part.difficulty, difficulty(model, belief.call, -part.errors)
    held = find(part, part.held)
    if part.trials and _times_heard(part, held):
        part.weights[held] *= before / part.difficulty


@kernel
def _times_heard(part: PartBelief, position: int) -> int:
    return 0 if position == NONE else part.times_heard[position]


@kernel
def _hold(belief: Belief, part: PartBelief) -> bool:
    changed = part.proposed != part.held
    part.held = part.proposed
    at = part.best if part.held == value_at(part, part.best) else find(part, part.held)
    part.held_probability = 0.0 if part.held == NONE else probability_at(part, at)
    errors = part.trials - probability_at(part, part.best) * _times_heard(part, part.best)
    errors -= probability_at(part, part.second) * _times_heard(part, part.second)
    belief.call.errors += max(errors, 0.0) - part.errors
    part.errors = max(errors, 0.0)
    return changed


@kernel
def _settle_list(model: Model, belief: Belief, index: int) -> bool:
    call, slot, part = belief.call, belief.slots[index], belief.parts[model.slots[index].first_part]
    if call.holding == LIKELIEST:
        part.proposed = value_at(part, part.best) if part.hearings else NONE
        if not has(model.form.required, index) and not _was_offered_by_caller(model, belief, index):
            part.proposed = NONE
    changed = _hold(belief, part)
    rival = part.second if part.held == value_at(part, part.best) else part.best
    part.runner_up = value_at(part, rival)
    # A choice between two values that nobody said would baffle the caller.
    slot.has_rival = rival != NONE and _times_heard(part, part.best) + _times_heard(part, part.second) > 0
    slot.probability, slot.runner_up_probability = part.held_probability, probability_at(part, rival)
    slot.unlisted_probability, slot.score = part.unlisted / part.total, part.held_score
    call.held = call.held & ~bit(index) if part.held == NONE else call.held | bit(index)
    return changed


@subroutine
def _was_offered_by_caller(model: Model, belief: Belief, index: int) -> bool:
    part = belief.parts[model.slots[index].first_part]
    if (
        part.best == NONE
        or part.times_heard[part.best] == 0
        or probability_at(part, part.best) < _WORTH_CONFIRMING
    ):
        return False
    belief.call.combination[0] = part.values[part.best]
    return has(belief.call.mentioned, index) or not was_refused(model, belief, index)


@kernel
def _is_told_by_its_losses(part: PartBelief) -> bool:
    """A digit that is lost again and again is worth offering if some digit is known for that."""
    return part.tallied > 1 and probability_at(part, part.best) >= _WORTH_GUESSING


@subroutine
def _settle_parts(model: Model, belief: Belief, index: int) -> bool:
    call, slot, layout = belief.call, belief.slots[index], model.slots[index]
    all_heard, best, second, total = True, 0.0, 0.0, 1.0
    for position in range(layout.first_part, layout.end_part):
        part = belief.parts[position]
        has_value = part.hearings > 0 or _is_told_by_its_losses(part)
        all_heard &= has_value and part.best != NONE
        if call.holding == LIKELIEST:
            part.proposed = value_at(part, part.best) if has_value else NONE
    if all_heard and call.holding == LIKELIEST:
        best, second, total = propose(model, belief, index)

    changed, whole, slot.score = False, True, np.inf
    for position in range(layout.first_part, layout.end_part):
        part = belief.parts[position]
        changed |= _hold(belief, part)
        whole &= part.held != NONE
        slot.score = part.held_score if np.isnan(part.held_score) else min(slot.score, part.held_score)
    gather_held(model, belief, index)
    whole = whole and is_valid(layout, call.combination)
    if whole and not has(model.form.required, index) and not has(call.mentioned, index):
        whole = not was_refused(model, belief, index)
    if whole and all_heard and call.holding != LIKELIEST:
        best, total = weigh_held(model, belief, index)
    slot.probability = min(best / total, 1.0) if whole else 0.0
    slot.runner_up_probability = second / total
    call.held = call.held | bit(index) if whole else call.held & ~bit(index)
    mark_doubtful_piece(model, belief, index)
    return changed
