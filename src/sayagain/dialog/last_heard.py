"""Holding the last value heard, as hand-written rules and the papers' states do, not the likeliest."""

import numpy as np

from sayagain.acts import CHOOSE, RELAX
from sayagain.dialog.action import Action, asks_yes_or_no
from sayagain.dialog.belief import LAST_NOT_REFUSED, Belief
from sayagain.dialog.candidates import admit, make_room
from sayagain.dialog.evidence import Evidence, Heard, is_guess
from sayagain.dialog.offers import was_refused
from sayagain.kernels import kernel, subroutine
from sayagain.models.asr import is_score
from sayagain.models.tables import LIST, NO, SPEECH, YES, Model, value_of, vocabulary_of
from sayagain.sets import NONE, bit, has


@subroutine
def propose_last_heard(model: Model, belief: Belief, action: Action, evidence: Evidence, index: int) -> None:
    """Set each part's `proposed`, and its score."""
    call, layout, answer = belief.call, model.slots[index], evidence.turn.answer
    read = has(action.reads, index)
    objected = read and answer != YES and has(call.contradicted, index)
    refused = answer == NO and (action.reads == bit(index) or (action.act == CHOOSE and index == action.slot))
    # A rule that let any stray word replace a value would be weaker than those that people write.
    takes = has(action.asks, index) or not has(call.held, index) or objected or answer == NO
    takes |= layout.type != LIST  # several parts do not come by accident
    restarts = refused and action.act != RELAX and (layout.type == LIST or not has(call.mentioned, index))
    for position in range(layout.first_part, layout.end_part):
        part = belief.parts[position]
        part.proposed = NONE if restarts else part.held
        if action.act == RELAX and read and answer == YES:
            part.proposed, part.held_score = layout.any_value, np.nan
    for position in range(evidence.turn.mentions):
        mention = evidence.mentions[position]
        if model.parts[mention.part].slot == index and not is_guess(mention):
            part = belief.parts[mention.part]
            if mention.denied and mention.values[0] == part.proposed:
                part.proposed = NONE
            elif not mention.denied and (takes or model.user.changes_mind > 0.0):
                _take(model, belief, index, mention)
    if read and not asks_yes_or_no(action.act) and answer != NO and not objected:
        call.accepted |= bit(index)


@kernel
def _take(model: Model, belief: Belief, index: int, mention: Heard) -> None:
    part, vocabulary = belief.parts[mention.part], vocabulary_of(model, mention.part, mention.method)
    skips_refused = belief.call.holding == LAST_NOT_REFUSED and model.slots[index].type == LIST
    for entry in range(mention.count):
        value = belief.call.combination[0] = mention.values[entry]
        if skips_refused and was_refused(model, belief, index):
            continue
        make_room(part)
        admit(part, value, value_of(model, vocabulary_of(model, mention.part, SPEECH), value).prior)
        part.proposed, part.held_score = value, np.nan
        if is_score(vocabulary, mention.scores[entry]):
            part.held_score = discounted(model, mention.scores[entry], mention)
        return


@kernel
def discounted(model: Model, score: float, mention: Heard) -> float:
    """CL_ASR × CL_NLU, or CL_ASR alone where the task says so."""
    factor = mention.trust if model.channel.nlu_confidence else mention.trust / mention.slot_confidence
    return score - abs(score) * (1.0 - factor)
