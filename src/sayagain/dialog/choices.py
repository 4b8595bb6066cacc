"""Bayes' rule for the replies to `choose` and `relax`."""

from sayagain.dialog.action import Action, options_of
from sayagain.dialog.answers import result_chance
from sayagain.dialog.belief import Belief, PartBelief
from sayagain.dialog.candidates import admit, make_room
from sayagain.dialog.evidence import Evidence
from sayagain.dialog.hearing import NEVER_SURE
from sayagain.dialog.offers import remember_offer
from sayagain.kernels import kernel, subroutine
from sayagain.models.asr import pick_error, score_bin, score_chance
from sayagain.models.tables import ANSWERS, LOST, NO, SPEECH, YES, Model, value_of, vocabulary_of
from sayagain.models.user import at_count
from sayagain.sets import NONE, has


@kernel
def _scale_all(part: PartBelief, factor: float) -> None:
    for position in range(part.count):
        part.weights[position] *= factor
    part.others_level *= factor
    part.unlisted *= factor


@subroutine
def weigh_choice(model: Model, belief: Belief, action: Action, evidence: Evidence) -> int:
    """Returns the mention that picked an option, or NONE. Any other mention is a correction."""
    slot, index = belief.slots[action.slot], model.slots[action.slot].first_part
    part, vocabulary = belief.parts[index], vocabulary_of(model, index, SPEECH)
    first, second = options_of(model, belief, action)
    pick = NONE
    for position in range(evidence.turn.mentions):
        mention = evidence.mentions[position]
        if (
            mention.part == index
            and not mention.denied
            and mention.method == SPEECH
            and evidence.turn.answer != NO
        ):
            if mention.values[0] == first or mention.values[0] == second:
                pick = position
    lets_pass = at_count(model.user.agrees_wrongly, slot.prompts)
    if pick != NONE:
        mention = evidence.mentions[pick]
        picked = mention.values[0]
        other = second if picked == first else first
        bin = score_bin(model.vocabularies[ANSWERS], mention.scores[0])
        right = score_chance(model.vocabularies[ANSWERS], bin, True)
        wrong = score_chance(model.vocabularies[ANSWERS], bin, False)
        not_meant = (1.0 - mention.trust) / mention.trust * right / 2.0
        if_picked = (1.0 - pick_error(model, vocabulary, picked, other, part.last_heard)) * right + not_meant
        if_other = (
            pick_error(model, vocabulary, other, picked, part.last_heard) + NEVER_SURE
        ) * wrong + not_meant
        if_neither = (lets_pass * right + result_chance(model, NO, YES, 1.0) * wrong) / 2.0 + not_meant
    else:
        picked, other = first, second
        result = NO if evidence.turn.answer == NO else LOST
        if_neither = (1.0 - lets_pass) * result_chance(model, NO, result, 1.0) + NEVER_SURE
        if_picked = if_other = result_chance(model, YES, result, 1.0)
        if has(belief.call.mentioned, action.slot):
            if_picked = if_other = if_picked / 10.0
    make_room(part)
    _scale_all(part, if_neither)
    for value, chance in ((picked, if_picked), (other, if_other)):
        at = admit(part, value, value_of(model, vocabulary, value).prior)
        part.weights[at] *= chance / if_neither
        part.noted[at] = True
        if evidence.turn.answer == NO or (pick != NONE and value == other):
            belief.call.combination[0] = value
            slot.offer_refused[remember_offer(model, belief, action.slot)] = True
    slot.says = slot.says_if_held = at_count(model.user.corrects, slot.prompts) + NEVER_SURE
    return pick


@subroutine
def weigh_relaxing(model: Model, belief: Belief, action: Action, evidence: Evidence) -> None:
    """A caller who says yes no longer minds, whatever they wanted before."""
    slot, layout = belief.slots[action.slot], model.slots[action.slot]
    part = belief.parts[layout.first_part]
    yes, no = belief.call.answer_if_yes, belief.call.answer_if_no
    lets_pass = at_count(model.user.agrees_wrongly, slot.prompts)
    make_room(part)
    any_prior = value_of(model, vocabulary_of(model, layout.first_part, SPEECH), layout.any_value).prior
    held, indifferent = admit(part, part.held, 0.0), admit(part, layout.any_value, any_prior)
    if_held, already = part.weights[held], part.weights[indifferent]
    relaxes = min(max(model.user.relaxes, NEVER_SURE), 1.0 - NEVER_SURE)
    agreeing = already + relaxes * if_held + lets_pass * max(part.total - if_held - already, 0.0)
    _scale_all(part, (1.0 - lets_pass) * no)
    part.weights[held], part.weights[indifferent] = if_held * (1.0 - relaxes) * no, agreeing * yes
    part.noted[indifferent] = True
    slot.says, slot.says_if_held = at_count(model.user.corrects, slot.prompts) + NEVER_SURE, 0.02
