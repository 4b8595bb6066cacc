"""What a reply says about a slot of several parts, beyond the value of each part that it names."""

import numpy as np

from sayagain.acts import ASK_PIECE
from sayagain.dialog.action import Action, parts_asked
from sayagain.dialog.belief import LIKELIEST, OFFERS, Belief, PartBelief
from sayagain.dialog.candidates import find, probability_at
from sayagain.dialog.evidence import Evidence, Heard
from sayagain.dialog.hearing import hear_nothing
from sayagain.dialog.tallies import FIRM
from sayagain.kernels import kernel, subroutine
from sayagain.models.asr import score_bin, score_chance
from sayagain.models.tables import DIGITS, NO, SPEECH, Model, vocabulary_of
from sayagain.sets import NONE, SlotSet, bit, has

_REPLACES = 0.5
"""The least trust with which a part takes the place of one that was not firm."""
_SHORT_PIECE = 2
_PLAUSIBLE = 0.1
_SINGLED_OUT = 0.15
"""The factor on a held part to which the caller objects in particular."""


@subroutine
def prepare_parts(model: Model, belief: Belief, action: Action, evidence: Evidence, index: int) -> None:
    """Call before the slot's mentions are heard."""
    call, layout = belief.call, model.slots[index]
    unprompted = not has(action.asks | action.reads, index) and has(call.contradicted, index)
    is_new = _is_another_value(model, belief, evidence, index)
    span = belief.slots[index].mentioned_parts = _span(model, evidence, index)
    is_whole = 3 * span > 2 * (layout.end_part - layout.first_part)
    corrects_a_piece = (has(action.reads, index) or evidence.turn.answer == NO) and not is_whole
    named, all_firm, spoken, score, scored_alike = SlotSet(0), True, True, np.nan, 0
    for position in range(evidence.turn.mentions):
        mention = evidence.mentions[position]
        if _names(model, mention, index):
            part = belief.parts[mention.part]
            if is_new or (
                part.hearings and not part.firm and not part.tallied and mention.trust >= _REPLACES
            ):
                _start_afresh(part)
            if unprompted:
                part.tallied = 0
            if corrects_a_piece and mention.trust >= FIRM and mention.values[0] != part.held != NONE:
                part.weights[find(part, part.held)] *= _SINGLED_OUT
            part.firm |= mention.trust >= FIRM
            all_firm, spoken = all_firm and mention.trust >= FIRM, spoken and mention.method == SPEECH
            scored_alike = scored_alike + 1 if mention.scores[0] == score else 1
            named, score = named | bit(mention.part - layout.first_part), mention.scores[0]
    # A caller who breaks in with a change takes back their yes.
    for offer in range(min(belief.slots[index].offers, OFFERS) if unprompted or is_new else 0):
        belief.slots[index].offer_weight[offer] = min(belief.slots[index].offer_weight[offer], 1.0)
    if call.holding == LIKELIEST and scored_alike > 2:
        _drop_low_score(model, evidence, index, score)
    if layout.type == DIGITS and all_firm and spoken:
        _hear_lost_digits(model, belief, action, index, named)


@kernel
def _names(model: Model, mention: Heard, index: int) -> bool:
    return model.parts[mention.part].slot == index and not mention.denied


@kernel
def _span(model: Model, evidence: Evidence, index: int) -> int:
    """How many parts the caller gave, counting any that were lost in between."""
    earliest, latest = len(model.parts), -1
    for position in range(evidence.turn.mentions):
        mention = evidence.mentions[position]
        if _names(model, mention, index):
            earliest, latest = min(earliest, mention.part), max(latest, mention.part)
    return max(latest - earliest + 1, 0)


@kernel
def _is_another_value(model: Model, belief: Belief, evidence: Evidence, index: int) -> bool:
    """Whether too much differs from all that went before for the recognizer to be at fault."""
    named, surprising = 0, 0
    for position in range(evidence.turn.mentions):
        mention = evidence.mentions[position]
        part = belief.parts[mention.part]
        if _names(model, mention, index) and mention.trust >= _REPLACES and part.hearings:
            at = find(part, mention.values[0])
            named += 1
            surprising += at == NONE or not (part.noted[at] or probability_at(part, at) > _PLAUSIBLE)
    return surprising >= 4 and 3 * surprising >= 2 * named


@kernel
def _start_afresh(part: PartBelief) -> None:
    """For a new value, and for readings that were not firm: those go wrong together, so must not add up."""
    for at in range(part.count):
        part.weights[at] = part.priors[at]
    part.others_level, part.total, part.last_heard = 1.0, 1.0, NONE
    part.results, part.tallied = 0, 0


@kernel
def _drop_low_score(model: Model, evidence: Evidence, index: int, score: float) -> None:
    """One high score for the whole value speaks for every part. A low one does not speak against each."""
    vocabulary = vocabulary_of(model, model.slots[index].first_part, SPEECH)
    bin = score_bin(vocabulary, score)
    if score_chance(vocabulary, bin, True) < score_chance(vocabulary, bin, False):
        for position in range(evidence.turn.mentions):
            mention = evidence.mentions[position]
            if _names(model, mention, index) and mention.scores[0] == score:
                mention.scores[0] = np.nan


@kernel
def _hear_lost_digits(model: Model, belief: Belief, action: Action, index: int, named: SlotSet) -> None:
    """A digit was lost if the caller must have said it. Many missing at the end are a pause."""
    first = model.slots[index].first_part
    start, end = parts_asked(model, belief, action, index)
    if named == 0:
        if action.act != ASK_PIECE or index != action.slot or end - start > _SHORT_PIECE:
            return
    else:
        earliest, latest = first, model.slots[index].end_part - 1
        while not has(named, earliest - first):
            earliest += 1
        while not has(named, latest - first):
            latest -= 1
        asked, few = has(action.asks, index), (end - start) // 3
        if not (asked or latest - earliest >= end - start - 2):
            few = 0
        start = start if 0 <= earliest - start <= few else earliest
        end = end if 0 <= end - 1 - latest <= few else latest + 1
    for position in range(start, end):
        if not has(named, position - first):
            hear_nothing(model, belief, position, SPEECH, 1.0)
