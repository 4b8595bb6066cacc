"""Holding the last value heard, as hand-written rules and the papers' states do, and not the likeliest."""

import numpy as np

from sayagain.acts import CHOOSE, RELAX
from sayagain.dialog.action import Action, wants_yes_or_no
from sayagain.dialog.belief import LAST_NOT_REFUSED, Belief
from sayagain.dialog.candidates import admit, make_room
from sayagain.dialog.numbered import NumberedMention, clarity_of, is_guess
from sayagain.dialog.offers import was_refused
from sayagain.dialog.scratch import Scratch
from sayagain.kernels import kernel, subroutine
from sayagain.models.asr import is_score
from sayagain.models.tables import NO, YES, Model, has_parts, prior_of, vocabulary_of
from sayagain.sets import NONE, bit, has


@subroutine
def propose_last_heard(model: Model, belief: Belief, action: Action, scratch: Scratch, index: int) -> None:
    """Propose each part's value as just heard, or else the held one unless it was refused."""
    call, layout, reply = belief.call, model.slots[index], scratch.reply
    answer, read, mentioned = reply.head.answer, has(action.reads, index), has(scratch.turn.mentioned, index)
    objected = read and answer != YES and has(scratch.turn.contradicted, index)
    refused = answer == NO and (action.reads == bit(index) or (action.act == CHOOSE and index == action.slot))
    restarts = refused and action.act != RELAX and not (has_parts(layout) and mentioned)
    # A rule that let any stray word replace a value would be weaker than those that people write.
    takes = has(action.asks, index) or not has(call.held, index) or objected or answer == NO
    takes |= has_parts(layout) or model.user.changes_mind > 0.0  # several parts do not come by accident
    for position in range(layout.first_part, layout.end_part):
        scratch.proposed[position] = NONE if restarts else belief.parts[position].held
        if action.act == RELAX and read and answer == YES:
            scratch.proposed[position], belief.parts[position].held_score = layout.any_value, np.nan
    for position in range(reply.head.count):
        mention = reply.mentions[position]
        if model.parts[mention.part].slot == index and not is_guess(mention):
            if mention.denied and mention.values[0] == scratch.proposed[mention.part]:
                scratch.proposed[mention.part] = NONE
            elif takes and not mention.denied:
                _take(model, belief, scratch, index, mention)
    if read and not wants_yes_or_no(action) and answer != NO and not objected:
        call.accepted |= bit(index)


@kernel
def _take(model: Model, belief: Belief, scratch: Scratch, index: int, mention: NumberedMention) -> None:
    """Propose the first entry of an N-best list or, if the rule skips refused values, the first other one."""
    part = belief.parts[mention.part]
    is_one_part = not has_parts(model.slots[index])
    skips_refused = belief.call.holding == LAST_NOT_REFUSED and is_one_part
    for entry in range(mention.count):
        value = mention.values[entry]
        prior = prior_of(model, mention.part, value)
        is_invalid = is_one_part and prior == 0.0
        if not (is_invalid or (skips_refused and was_refused(model, belief, index, value))):
            make_room(part)
            admit(part, value, prior)
            scratch.proposed[mention.part] = value
            part.held_score = score_of(model, mention, entry)
            return


@kernel
def score_of(model: Model, mention: NumberedMention, entry: int) -> float:
    """Give the discounted score of one entry of an N-best list, or NaN if it has none."""
    score, vocabulary = mention.scores[entry], vocabulary_of(model, mention.part, mention.method)
    return discounted(model, score, mention) if is_score(vocabulary, score) else np.nan


@kernel
def discounted(model: Model, score: float, mention: NumberedMention) -> float:
    """Discount a score by the trust in its mention: CL_ASR × CL_NLU, or CL_ASR alone if the task says so."""
    factor = mention.trust if model.channel.nlu_confidence else mention.trust / mention.slot_confidence
    return score - abs(score) * (1.0 - factor * clarity_of(mention))
