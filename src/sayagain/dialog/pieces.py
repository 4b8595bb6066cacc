"""What a reply says about a slot of several parts, beyond the value of each part that it names.

The thresholds here are judgments, checked on recorded digits by `benchmarks/digits.py`.
"""

import numpy as np

from sayagain.acts import ASK_PIECE, SPEECH
from sayagain.dialog.action import Action, parts_asked
from sayagain.dialog.belief import LIKELIEST, OFFERS, Belief, PartBelief
from sayagain.dialog.candidates import INFERRED, find, probability_at
from sayagain.dialog.numbered import NumberedMention, NumberedReply
from sayagain.dialog.results import FIRM
from sayagain.dialog.scratch import Scratch, SlotNotes
from sayagain.dialog.weighing import weigh_loss
from sayagain.kernels import kernel, subroutine
from sayagain.models.asr import score_bin, score_chance
from sayagain.models.tables import NO, Model, SlotModel, parts_sound_alike, vocabulary_of
from sayagain.sets import NONE, has, member, size_of

_REPLACES = 0.5
"""The least trust with which a part takes the place of one that was not firm."""
_SHORT_PIECE = 2
"""A piece of no more parts than this may be lost whole."""
_PLAUSIBLE = 0.1
"""A value that was this likely before it was heard is no surprise."""
_MANY_SURPRISES = 4
"""A reply is a new value if this many parts are surprises, and they are two thirds of those named."""
_SHARING_A_SCORE = 3
"""If this many parts in a row have the same score, it is taken to be the whole utterance's."""
_SINGLED_OUT = 0.15
"""The factor on a held part to which the caller objects in particular."""
_DOUBTFUL = 0.25
"""A part is asked for again if its doubt is this share of the most doubtful part's."""


@kernel
def _named_run(notes: SlotNotes) -> tuple[int, int]:
    """Give the start and the end of the positions that the caller named, with any lost in between."""
    return member(notes.named_parts, 0), member(notes.named_parts, size_of(notes.named_parts) - 1) + 1


@kernel
def names_the_whole(layout: SlotModel, notes: SlotNotes) -> bool:
    """Tell whether the caller gave over two thirds of the value, and so meant to give all of it."""
    start, end = _named_run(notes)
    return notes.named_parts != 0 and 3 * (end - start) > 2 * (layout.end_part - layout.first_part)


@subroutine
def prepare_parts(model: Model, belief: Belief, action: Action, scratch: Scratch, index: int) -> None:
    """Allow for a new value, a corrected piece and lost digits, before the slot's mentions are weighed."""
    slot, reply, alike = belief.slots[index], scratch.reply, parts_sound_alike(model, index)
    breaks_in = not has(action.asks | action.reads, index) and has(scratch.turn.contradicted, index)
    is_new = _is_another_value(model, belief, reply, index)
    objects = has(action.reads, index) or reply.head.answer == NO
    corrects_a_piece = objects and not names_the_whole(model.slots[index], scratch.slots[index])
    is_plain_speech, score, scored_alike = True, np.nan, 0
    for position in range(reply.head.count):
        mention = reply.mentions[position]
        if _names(model, mention, index):
            part, is_firm = belief.parts[mention.part], mention.trust >= FIRM
            is_loosely_held = part.hearings > 0 and not part.firm and not (alike and part.results > 0)
            if is_new or (is_loosely_held and mention.trust >= _REPLACES):
                _start_afresh(part)
            if breaks_in and alike:
                part.results = 0
            is_replaced = is_firm and mention.values[0] != part.held != NONE
            if is_replaced and (corrects_a_piece or (objects and not alike)):
                part.weights[find(part, part.held)] *= _SINGLED_OUT
                if alike:  # or two digits that were swapped would pass for one digit, heard both ways
                    part.results = 0
            part.firm |= is_firm
            is_plain_speech &= is_firm and mention.method == SPEECH
            score, scored_alike = mention.scores[0], scored_alike + 1 if mention.scores[0] == score else 1
    if breaks_in or is_new:  # such a caller takes back their yes
        for offer in range(min(slot.offers, OFFERS)):
            slot.offer_weight[offer] = min(slot.offer_weight[offer], 1.0)
    if belief.call.holding == LIKELIEST and scored_alike >= _SHARING_A_SCORE:
        _drop_low_score(model, reply, index, score)
    if alike and is_plain_speech:
        _weigh_lost_parts(model, belief, action, scratch, index)


@kernel
def _names(model: Model, mention: NumberedMention, index: int) -> bool:
    return model.parts[mention.part].slot == index and not mention.denied


@kernel
def _is_another_value(model: Model, belief: Belief, reply: NumberedReply, index: int) -> bool:
    """Tell whether too much differs from all that went before for the recognizer to be at fault."""
    named, surprising = 0, 0
    for position in range(reply.head.count):
        mention = reply.mentions[position]
        part = belief.parts[mention.part]
        if _names(model, mention, index) and mention.trust >= _REPLACES and part.hearings:
            at = find(part, mention.values[0])
            named += 1
            if at == NONE or (part.standing[at] == INFERRED and probability_at(part, at) <= _PLAUSIBLE):
                surprising += 1
    return surprising >= _MANY_SURPRISES and 3 * surprising >= 2 * named


@kernel
def _start_afresh(part: PartBelief) -> None:
    """Go back to the prior. Readings that were not firm go wrong together, so they must not add up."""
    for at in range(part.count):
        part.weights[at] = part.priors[at]
    part.others_level, part.total, part.last_heard, part.results = 1.0, 1.0, NONE, 0


@kernel
def _drop_low_score(model: Model, reply: NumberedReply, index: int, score: float) -> None:
    """Ignore one low score for the whole value, since it does not say which part is at fault."""
    vocabulary = vocabulary_of(model, model.slots[index].first_part, SPEECH)
    bin = score_bin(vocabulary, score)
    if score_chance(vocabulary, bin, True) < score_chance(vocabulary, bin, False):
        for position in range(reply.head.count):
            mention = reply.mentions[position]
            if _names(model, mention, index) and mention.scores[0] == score:
                mention.scores[0] = np.nan


@kernel
def _weigh_lost_parts(model: Model, belief: Belief, action: Action, scratch: Scratch, index: int) -> None:
    """Weigh as lost each digit that the caller must have said. Many missing at either end are a pause."""
    first, notes = model.slots[index].first_part, scratch.slots[index]
    start, end = parts_asked(model, action, index)
    if notes.named_parts:
        named_start, named_end = _named_run(notes)
        is_meant_whole = has(action.asks, index) or named_end - named_start >= end - start - 1
        few = (end - start) // 3 if is_meant_whole else 0
        start = start if 0 <= first + named_start - start <= few else first + named_start
        end = end if 0 <= end - first - named_end <= few else first + named_end
    elif action.act != ASK_PIECE or index != action.slot or end - start > _SHORT_PIECE:
        return
    for position in range(start, end):
        if not has(notes.named_parts, position - first):
            weigh_loss(model, belief, position, SPEECH, 1.0, scratch.evidence)


@subroutine
def mark_doubtful_piece(model: Model, belief: Belief, index: int) -> None:
    """Note the shortest run that covers the parts not yet heard or, failing those, the doubtful ones."""
    layout, slot, worst, any_unheard = model.slots[index], belief.slots[index], 0.0, False
    end = layout.end_part
    while end > layout.first_part + 1 and belief.parts[end - 1].held == model.parts[end - 1].blank != NONE:
        end -= 1
    for position in range(layout.first_part, end):
        worst = max(worst, 1.0 - belief.parts[position].held_probability)
        any_unheard |= belief.parts[position].held == NONE
    slot.piece_start, slot.piece_end = end, layout.first_part
    for position in range(layout.first_part, end):
        part = belief.parts[position]
        is_doubtful = part.held == NONE if any_unheard else 1.0 - part.held_probability >= _DOUBTFUL * worst
        if is_doubtful:
            slot.piece_start, slot.piece_end = min(slot.piece_start, position), position + 1
    if slot.piece_end == end:  # to ask for a number's last digits is also to ask where it ends
        slot.piece_end = layout.end_part
