"""From the parts' weights to the value that a slot holds, and how likely that value is."""

import numpy as np

from sayagain.acts import KEYPAD
from sayagain.dialog.action import Action
from sayagain.dialog.belief import LIKELIEST, OFFERS, Belief, PartBelief, withdraw_agreement
from sayagain.dialog.candidates import NAMED, find, probability_at, rank, times_heard, value_at
from sayagain.dialog.difficulty import allow_for_difficulty, count_errors, difficulty
from sayagain.dialog.last_heard import propose_last_heard, score_of
from sayagain.dialog.manners import MOST_REFUSALS
from sayagain.dialog.numbered import is_guess
from sayagain.dialog.offers import held_value, refusals_of, was_refused
from sayagain.dialog.pieces import mark_doubtful_piece
from sayagain.dialog.scratch import Scratch
from sayagain.dialog.search import condition_on_matches
from sayagain.dialog.whole_values import PROPOSED, read_whole_value, search_whole_values
from sayagain.kernels import kernel, subroutine
from sayagain.models.asr import are_answers_reliable
from sayagain.models.tables import Model, has_parts, parts_sound_alike
from sayagain.sets import NONE, bit, has, with_member

_WORTH_CONFIRMING = 0.1
"""Below this probability, an optional slot's value is taken for a stray word."""
_WORTH_GUESSING = 0.25
"""A digit that is lost again and again is offered if the losses alone make one digit this likely."""
_RULED_OUT = 1e-9
"""The odds that are left to a value which was refused twice."""


@kernel
def settle(model: Model, belief: Belief, action: Action, scratch: Scratch, index: int) -> bool:
    """Choose the value that a slot holds after this turn, and return whether it changed."""
    call, layout = belief.call, model.slots[index]
    first, mentioned = belief.parts[layout.first_part], has(scratch.turn.mentioned, index)
    if not has_parts(layout):  # the errors of a number's digits would count against each other every turn
        allow_for_difficulty(model, call, first)
    if belief.slots[index].offers:
        _discount_refused(model, belief, index)
    for position in range(layout.first_part, layout.end_part):
        rank(belief.parts[position])
    if model.form.is_search and first.hearings == 1 and mentioned and not has(call.held, index):
        condition_on_matches(model, belief, index, scratch.evidence)
    if call.holding == LIKELIEST:
        _propose_likeliest(model, belief, scratch, index)
    else:
        propose_last_heard(model, belief, action, scratch, index)
    is_whole = True
    if has_parts(layout):
        is_whole = _weigh_whole(model, belief, scratch, index)
    elif _is_barred(model, belief, index, scratch.proposed[layout.first_part]):
        scratch.proposed[layout.first_part] = NONE

    changed = False
    for position in range(layout.first_part, layout.end_part):
        part = belief.parts[position]
        if part.held != scratch.proposed[position]:
            changed = True
            if call.holding == LIKELIEST:
                part.held_score = np.nan
        part.held = scratch.proposed[position]
        part.held_probability = probability_at(part, find(part, part.held))
        is_whole &= part.held != NONE
        count_errors(call, part)
    if call.holding == LIKELIEST and mentioned:
        _note_scores(model, belief, scratch, index)
    if has_parts(layout):
        is_whole = _summarize_parts(model, belief, index, is_whole, mentioned)
        is_whole &= not _is_barred(model, belief, index, first.held)
    else:
        _summarize_one_part(model, belief, index, first)
    call.held = with_member(call.held, index, is_whole)
    call.unsaid = with_member(call.unsaid, index, is_whole and _is_unsaid(model, belief, index))
    call.guessed |= call.unsaid
    if is_whole and was_refused(model, belief, index, first.held):
        if call.turns < model.form.max_turns and are_answers_reliable(model):
            call.guessed |= bit(index)  # hearing it again may be the same error again
    if changed:
        withdraw_agreement(belief, index)
    return changed


@kernel
def _is_barred(model: Model, belief: Belief, index: int, first_value: int) -> bool:
    """Tell whether a value may not be held: it was refused twice, or is a forbidden "don't care"."""
    if first_value == model.slots[index].any_value and has(model.form.needs_value, index):
        return True
    return refusals_of(model, belief, index, first_value) >= MOST_REFUSALS


@subroutine
def _discount_refused(model: Model, belief: Belief, index: int) -> None:
    """Take the weight from the values that were refused twice, so that the next best can be held."""
    slot, part = belief.slots[index], belief.parts[model.slots[index].first_part]
    for offer in range(min(slot.offers, OFFERS)):
        if slot.offer_refusals[offer] >= MOST_REFUSALS:
            slot.offer_weight[offer], at = _RULED_OUT, find(part, part.offered[offer])
            if at != NONE and not has_parts(model.slots[index]):
                rank(part)
                others = part.total - part.weights[at]
                part.weights[at] = min(part.weights[at], _RULED_OUT * others + 1e-300)


@kernel
def _propose_likeliest(model: Model, belief: Belief, scratch: Scratch, index: int) -> None:
    """Propose each part's heaviest candidate, once there is some ground for it."""
    layout = model.slots[index]
    for position in range(layout.first_part, layout.end_part):
        part = belief.parts[position]
        has_ground = part.hearings > 0
        if not has_ground and parts_sound_alike(model, index):
            has_ground = part.results > 1 and probability_at(part, part.best) >= _WORTH_GUESSING
        if has_ground and not has(model.form.required, index) and not has_parts(layout):
            has_ground = _was_volunteered(model, belief, scratch, index)
        scratch.proposed[position] = value_at(part, part.best) if has_ground else NONE


@subroutine
def _note_scores(model: Model, belief: Belief, scratch: Scratch, index: int) -> None:
    """Give each part the score of its held value, if the reply has that value in an N-best list."""
    for position in range(scratch.reply.head.count):
        mention = scratch.reply.mentions[position]
        if model.parts[mention.part].slot == index and not mention.denied and not is_guess(mention):
            for entry in range(mention.count):
                if mention.values[entry] == belief.parts[mention.part].held:
                    belief.parts[mention.part].held_score = score_of(model, mention, entry)


@subroutine
def _was_volunteered(model: Model, belief: Belief, scratch: Scratch, index: int) -> bool:
    """Tell whether the caller gave an optional slot's likeliest value, and has not taken it back."""
    part = belief.parts[model.slots[index].first_part]
    if times_heard(part, part.best) == 0 or probability_at(part, part.best) < _WORTH_CONFIRMING:
        return False
    return has(scratch.turn.mentioned, index) or not was_refused(model, belief, index, part.values[part.best])


@subroutine
def _weigh_whole(model: Model, belief: Belief, scratch: Scratch, index: int) -> bool:
    """Set the slot's probabilities, and return whether the proposed parts make a valid value.

    An agent that holds the likeliest value gets the likeliest valid one proposed in their place.
    """
    slot, layout = belief.slots[index], model.slots[index]
    slot.probability = slot.runner_up_probability = 0.0
    for position in range(layout.first_part, layout.end_part):
        if scratch.proposed[position] == NONE:
            return False
    found = search_whole_values(model, belief, index, scratch.proposed, scratch.beam, False)
    parts = layout.end_part - layout.first_part
    values, chosen = scratch.beam.branches[parts], NONE
    for number in range(found.number):
        if belief.call.holding != LIKELIEST:
            chosen = number if has(values[number].followed, PROPOSED) else chosen
        elif chosen == NONE or values[number].mass > values[chosen].mass:
            chosen = number
    if chosen == NONE:
        return False
    read_whole_value(scratch.beam, parts, chosen, scratch.proposed[layout.first_part :])
    total = found.total
    if parts_sound_alike(model, index) and _has_check_digit(model, index):
        # A rival passes the check only by a second error, which is likelier in a caller who made the first.
        total += (total - values[chosen].mass) * max(difficulty(model, belief.call, 1.0) - 1.0, 0.0)
    slot.probability = values[chosen].mass / total
    for number in range(found.number):
        if number != chosen:
            slot.runner_up_probability = max(slot.runner_up_probability, values[number].mass / total)
    return True


@subroutine
def _summarize_parts(model: Model, belief: Belief, index: int, is_whole: bool, mentioned: bool) -> bool:
    """Set the score and the doubtful piece of a slot of several parts, and return whether it is held."""
    slot, layout = belief.slots[index], model.slots[index]
    slot.score = np.inf
    for position in range(layout.first_part, layout.end_part):
        score = belief.parts[position].held_score
        slot.score = score if np.isnan(score) else min(slot.score, score)
    mark_doubtful_piece(model, belief, index)
    is_guessed = False
    if slot.nearly_matched and not parts_sound_alike(model, index):
        for position in range(layout.first_part, layout.end_part):
            part = belief.parts[position]
            is_guessed |= part.held != NONE and part.standing[find(part, part.held)] != NAMED
    belief.call.guessed = with_member(
        belief.call.guessed, index, is_guessed or _may_be_short(model, belief, index)
    )
    is_optional = not has(model.form.required, index)
    if is_optional and not mentioned and was_refused(model, belief, index, held_value(model, belief, index)):
        slot.probability = 0.0
        return False
    return is_whole


@kernel
def _is_unsaid(model: Model, belief: Belief, index: int) -> bool:
    """Tell whether some part of the held value was only inferred, and never heard."""
    for position in range(model.slots[index].first_part, model.slots[index].end_part):
        part = belief.parts[position]
        at = find(part, part.held)
        is_blank = part.held == model.parts[position].blank
        if times_heard(part, at) == 0 and part.standing[at] != NAMED and not is_blank:
            return True
    return False


@kernel
def _may_be_short(model: Model, belief: Belief, index: int) -> bool:
    """Tell whether a spoken number of ranged length would be just as valid if a digit of it had been lost."""
    last = model.slots[index].end_part - 1
    is_short = belief.parts[last].held == model.parts[last].blank != NONE
    was_keyed = belief.parts[model.slots[index].first_part].last_method == KEYPAD
    return is_short and not _has_check_digit(model, index) and not was_keyed


@kernel
def _has_check_digit(model: Model, index: int) -> bool:
    """Tell whether a number has a check digit. Without one, its only two states are ended and not ended."""
    return model.parts[model.slots[index].end_part - 1].states > 2


@kernel
def _summarize_one_part(model: Model, belief: Belief, index: int, part: PartBelief) -> None:
    """Set the probabilities, the score and the runner-up of a slot of one part."""
    call, slot = belief.call, belief.slots[index]
    rival = part.second if part.held == value_at(part, part.best) else part.best
    # A choice between two values that nobody said would baffle the caller.
    was_said = times_heard(part, part.best) + times_heard(part, part.second) > 0
    is_offerable = was_said and not _is_barred(model, belief, index, value_at(part, rival))
    slot.runner_up = value_at(part, rival) if is_offerable else NONE
    slot.probability, slot.runner_up_probability = part.held_probability, probability_at(part, rival)
    slot.unlisted_probability, slot.score = part.unlisted / part.total, part.held_score
    is_guessed = slot.nearly_matched and part.held != NONE and part.standing[find(part, part.held)] != NAMED
    call.guessed = with_member(call.guessed, index, is_guessed)
