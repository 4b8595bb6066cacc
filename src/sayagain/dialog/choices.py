"""Bayes' rule for the replies to `choose` and `relax`."""

from sayagain.acts import SPEECH
from sayagain.dialog.action import Action
from sayagain.dialog.answers import STRAY
from sayagain.dialog.belief import Belief
from sayagain.dialog.candidates import DISCUSSED, NAMED, admit, find, make_room, raise_standing, scale_weights
from sayagain.dialog.evidence import NamingChances, add_candidate, apply_evidence, begin_evidence
from sayagain.dialog.numbered import NumberedReply, is_exact
from sayagain.dialog.offers import remember_offer
from sayagain.dialog.scratch import Scratch
from sayagain.kernels import subroutine
from sayagain.models.asr import NEVER_SURE, answer_chance, pick_error, score_bin, score_chance
from sayagain.models.tables import ANSWERS, LOST, NO, YES, Model, prior_of, vocabulary_of
from sayagain.models.user import at_count
from sayagain.sets import NONE, has

_NAMES_A_THIRD = 0.1
"""The assumed chance that a caller who wants one of the two options is heard to name another value."""


@subroutine
def find_pick(model: Model, action: Action, reply: NumberedReply) -> int:
    """Find the mention that picks one of a choice's two options, or NONE. Any other is a correction."""
    pick = NONE
    for position in range(0 if reply.head.answer == NO else reply.head.count):
        mention = reply.mentions[position]
        is_option = mention.values[0] == action.first_option or mention.values[0] == action.second_option
        is_affirmed = mention.method == SPEECH and not mention.denied
        if mention.part == model.slots[action.slot].first_part and is_option and is_affirmed:
            pick = position
    return pick


@subroutine
def weigh_choice(model: Model, belief: Belief, action: Action, scratch: Scratch, pick: int) -> None:
    """Weigh which of the two options the caller picked, or that they picked neither."""
    slot, index = belief.slots[action.slot], model.slots[action.slot].first_part
    part = belief.parts[index]
    vocabulary = vocabulary_of(model, index, SPEECH)
    answers = model.vocabularies[ANSWERS]
    picked, other, standing = action.first_option, action.second_option, DISCUSSED
    lets_pass, is_no = at_count(model.user.agrees_wrongly, slot.prompts), scratch.reply.head.answer == NO
    if pick != NONE:
        mention = scratch.reply.mentions[pick]
        if mention.values[0] == other:
            picked, other = other, picked
        bin, standing = score_bin(answers, mention.scores[0]), NAMED if is_exact(mention) else DISCUSSED
        right, wrong = score_chance(answers, bin, True), score_chance(answers, bin, False)
        # A reply that means neither option is taken for each of the two equally often, hence the halves.
        not_meant = (1.0 - mention.trust) / mention.trust * right / 2.0
        if_picked = (1.0 - pick_error(model, vocabulary, picked, other, part.last_heard)) * right + not_meant
        mistaken = pick_error(model, vocabulary, other, picked, part.last_heard) + NEVER_SURE
        if_other = mistaken * wrong + not_meant
        if_neither = (lets_pass * right + answer_chance(model, NO, YES, 1.0) * wrong) / 2.0 + not_meant
    else:
        if_neither = (1.0 - lets_pass) * answer_chance(model, NO, NO if is_no else LOST, 1.0) + NEVER_SURE
        if_picked = if_other = answer_chance(model, YES, NO if is_no else LOST, 1.0)
        if has(scratch.turn.mentioned, action.slot):
            if_picked = if_other = if_picked * _NAMES_A_THIRD
    make_room(part)
    begin_evidence(scratch.evidence, if_neither, if_neither)
    add_candidate(scratch.evidence, picked, prior_of(model, index, picked), if_picked)
    add_candidate(scratch.evidence, other, prior_of(model, index, other), if_other)
    apply_evidence(part, scratch.evidence, NamingChances(1.0, 1.0, 0.0))
    raise_standing(part, picked, standing)
    raise_standing(part, other, DISCUSSED)
    if is_no:
        slot.offer_refusals[remember_offer(model, belief, action.slot, picked)] += 1
    if is_no or pick != NONE:
        slot.offer_refusals[remember_offer(model, belief, action.slot, other)] += 1
    notes = scratch.slots[action.slot]
    notes.naming = notes.naming_if_held = at_count(model.user.corrects, slot.prompts) + NEVER_SURE


@subroutine
def weigh_relaxing(model: Model, belief: Belief, action: Action, scratch: Scratch) -> None:
    """Move weight to "don't care" after a yes, since that caller no longer minds, whatever they wanted."""
    slot, layout, notes = belief.slots[action.slot], model.slots[action.slot], scratch.slots[action.slot]
    part, yes, no = belief.parts[layout.first_part], scratch.turn.answer_if_yes, scratch.turn.answer_if_no
    lets_pass = at_count(model.user.agrees_wrongly, slot.prompts)
    relaxes = min(max(model.user.relaxes, NEVER_SURE), 1.0 - NEVER_SURE)
    make_room(part)
    indifferent = admit(part, layout.any_value, prior_of(model, layout.first_part, layout.any_value))
    held = find(part, part.held)
    if_held, already = part.weights[held], part.weights[indifferent]
    agreeing = already + relaxes * if_held + lets_pass * max(part.total - if_held - already, 0.0)
    scale_weights(part, (1.0 - lets_pass) * no)
    part.weights[held], part.weights[indifferent] = if_held * (1.0 - relaxes) * no, agreeing * yes
    raise_standing(part, layout.any_value, NAMED if scratch.reply.head.answer == YES else DISCUSSED)
    notes.naming, notes.naming_if_held = at_count(model.user.corrects, slot.prompts) + NEVER_SURE, STRAY
