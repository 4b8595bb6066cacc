"""Bayes' rule for a yes, a no or a lack of objection to values that the agent read out.

A caller says yes to a right value. To a wrong one they say no, unless they let it pass. So for the answer a,

    P(a | right) = P(a | said yes),    P(a | wrong) = pass · P(a | said yes) + (1 − pass) · P(a | said no),

and the value read out is multiplied by the ratio of the two. Whether the caller also named a value is
evidence too, since a correction is commoner than a restatement.
"""

from sayagain.acts import CONFIRM, SPEECH
from sayagain.dialog.action import Action, wants_yes_or_no
from sayagain.dialog.belief import Belief
from sayagain.dialog.candidates import DISCUSSED, find, probability_at, raise_standing, rank
from sayagain.dialog.difficulty import error_scale
from sayagain.dialog.offers import held_value, remember_offer
from sayagain.dialog.pieces import names_the_whole
from sayagain.dialog.scratch import Scratch
from sayagain.dialog.understanding import misreading
from sayagain.kernels import kernel
from sayagain.models.asr import NEVER_SURE, answer_chance, repeated_score_chance, score_bin, score_chance
from sayagain.models.tables import ANSWERS, LOST, NO, YES, Model, has_parts, vocabulary_of
from sayagain.models.user import at_count
from sayagain.sets import NONE, bit, has, members

# These are assumptions about what simulated callers never do and live ones sometimes will.
STRAY = 0.02
"""The chance of restating one value among several, or of both objecting and answering the question."""
_NO_TO_A_RIGHT_VALUE = 1e-3
"""The chance of a no after a right value that was only mentioned in passing."""
_LEAVES_QUESTION_OPEN = 0.1
"""The chance that no answer to the question is heard from a caller who has no objection."""
_PIECE_IF_RIGHT = 0.15
"""The chance that a caller who corrects a piece of a number includes a given digit that was right."""
_CLEAR_ODDS = 50.0
"""A scored answer is clear if it is this much likelier from that word than from its opposite."""
_LEAST_FACTOR, _MOST_FACTOR = 1e-9, 1e30
"""The bounds of `SlotBelief.offer_weight`, which many answers would otherwise take to 0 or infinity."""


@kernel
def note_answer(model: Model, belief: Belief, action: Action, scratch: Scratch) -> None:
    """Work out the answer's likelihood for a yes and for a no, which every slot that was read out shares."""
    turn, vocabulary, answer = scratch.turn, model.vocabularies[ANSWERS], scratch.reply.head.answer
    bin = turn.answer_bin = score_bin(vocabulary, scratch.reply.head.answer_score)
    if_yes = answer_chance(model, YES, answer, error_scale(model, belief, vocabulary, 0.0))
    if_no = answer_chance(model, NO, answer, _scale_if_wrong(model, belief, action))
    turn.answer_if_yes = if_yes * score_chance(vocabulary, bin, answer == YES)
    turn.answer_if_no = if_no * score_chance(vocabulary, bin, answer == NO)


@kernel
def is_clearly_heard(model: Model, scratch: Scratch) -> bool:
    """Tell whether a yes or no was heard with little doubt. One that has no score counts as clear."""
    vocabulary, bin, answer = model.vocabularies[ANSWERS], scratch.turn.answer_bin, scratch.reply.head.answer
    if bin == NONE or answer == LOST:
        return True
    by_score = score_chance(vocabulary, bin, True) / max(score_chance(vocabulary, bin, False), NEVER_SURE)
    opposite = NO if answer == YES else YES
    by_word = answer_chance(model, answer, answer, 1.0) / answer_chance(model, opposite, answer, 1.0)
    return by_score >= 1.0 and by_score * by_word >= _CLEAR_ODDS


@kernel
def _scale_if_wrong(model: Model, belief: Belief, action: Action) -> float:
    """Give the factor on errors for a no: a caller whose value was misheard is a harder caller."""
    # The belief already counts an error with the chance that the value is wrong. This is the rest of one.
    extra_errors = 1.0 if action.slot == NONE else belief.slots[action.slot].probability
    return error_scale(model, belief, model.vocabularies[ANSWERS], extra_errors)


@kernel
def _with_repeat(
    model: Model, scratch: Scratch, said: int, repeat: float, last_answer: int, last_bin: int
) -> float:
    """Give the answer's likelihood for the word `said`, which may have given the same result as last time."""
    turn, echo = scratch.turn, 0.0
    fresh = turn.answer_if_yes if said == YES else turn.answer_if_no
    if last_answer == NONE:
        return fresh
    if scratch.reply.head.answer == last_answer:
        score = score_chance(model.vocabularies[ANSWERS], turn.answer_bin, last_answer == said)
        echo = repeated_score_chance(model, score, turn.answer_bin, last_bin)
    return (1.0 - repeat) * fresh + repeat * echo


@kernel
def expect_after_reading(model: Model, belief: Belief, action: Action, scratch: Scratch, index: int) -> None:
    """Note for a slot that was read out how likely the answer was, and given that, a mention of the slot."""
    slot, notes, user = belief.slots[index], scratch.slots[index], model.user
    offer = notes.offer = remember_offer(model, belief, index, held_value(model, belief, index))
    if wants_yes_or_no(action):
        lets_pass, repeat = at_count(user.agrees_wrongly, slot.prompts), model.vocabularies[ANSWERS].repeats
        yes = _with_repeat(model, scratch, YES, repeat, slot.offer_answer[offer], slot.offer_bin[offer])
        if slot.last_answer == YES:  # a yes to a wrong value repeats only if it was a misheard no
            flipped = (1.0 - lets_pass) * answer_chance(model, NO, YES, 1.0)
            repeat *= flipped / (flipped + lets_pass)
        earlier, earlier_bin = slot.last_answer, slot.last_answer_bin
        if slot.offer_answer[offer] == NO:  # a no to this value can repeat too, as a yes to it can
            earlier, earlier_bin = NO, slot.offer_bin[offer]
        no = _with_repeat(model, scratch, NO, repeat, earlier, earlier_bin)
    else:
        lets_pass = 1.0 - at_count(user.catches_implicit, slot.prompts)
        yes, no = _objection_chances(model, belief, action, scratch)
    # A caller who takes the question to be about another slot says yes or no as it happens.
    unrelated = misreading(model, belief, action) / 2.0 if action.act == CONFIRM else 0.0
    lets_pass = lets_pass * (1.0 - 2.0 * unrelated) + unrelated
    notes.answer_if_right = (1.0 - unrelated) * yes + unrelated * no
    notes.answer_if_wrong = lets_pass * yes + (1.0 - lets_pass) * no

    corrects = at_count(user.corrects, slot.prompts) * (1.0 - lets_pass) * no / notes.answer_if_wrong
    restates = at_count(user.restates, slot.prompts) + NEVER_SURE if action.act == CONFIRM else STRAY
    if scratch.reply.head.restates and has(scratch.turn.mentioned, index):
        restates = max(restates, corrects)  # so it is no sign of a correction whose no was lost
    notes.naming = min(corrects + NEVER_SURE, 1.0 - NEVER_SURE)
    notes.naming_if_held = min(restates, 1.0 - NEVER_SURE)
    _note_whether_named(model, belief, scratch, index)


@kernel
def _objection_chances(model: Model, belief: Belief, action: Action, scratch: Scratch) -> tuple[float, float]:
    """Give the reply's likelihood if the caller accepted a value said in passing, and if they objected."""
    caught = answer_chance(model, NO, NO, _scale_if_wrong(model, belief, action))
    # `caught` includes NEVER_SURE, so adding it twice gives its complement the same floor.
    went_along, objected = 1.0, 1.0 - caught + 2.0 * NEVER_SURE
    if scratch.reply.head.answer == NO:
        went_along, objected = _NO_TO_A_RIGHT_VALUE, caught
    if action.asks & scratch.turn.mentioned:
        return went_along, objected * STRAY
    return went_along * (_LEAVES_QUESTION_OPEN if action.asks else 1.0), objected


@kernel
def _note_whether_named(model: Model, belief: Belief, scratch: Scratch, index: int) -> None:
    """Set `naming_ratio`. For a mention of a one-part slot it is 1, since `apply_evidence` weighs that."""
    notes, layout = scratch.slots[index], model.slots[index]
    corrects, restates, notes.naming_ratio = notes.naming, notes.naming_if_held, 1.0
    if not has(scratch.turn.mentioned, index):
        vocabulary = vocabulary_of(model, layout.first_part, SPEECH)
        caught = 1.0 if has_parts(layout) else 1.0 - vocabulary.loss
        if_wrong, if_unlisted = 1.0 - corrects * caught, 1.0 - corrects * (1.0 - vocabulary.lost)
        notes.naming_ratio = (1.0 - restates * caught) / if_wrong
        belief.parts[layout.first_part].unlisted *= if_unlisted / if_wrong
    elif has_parts(layout):
        # That the value was named at all bears on the whole; what was heard, on each part.
        notes.naming_ratio = restates / corrects
        notes.naming, notes.naming_if_held = 1.0, 1.0 if names_the_whole(layout, notes) else _PIECE_IF_RIGHT


@kernel
def weigh_answer(model: Model, belief: Belief, action: Action, scratch: Scratch) -> None:
    """Update the slots that were read out, given the caller's yes or no.

    A no means that at least one value is wrong, so each is blamed in proportion to the chance that all the
    others are right. Call this after the reply's values have been weighed.
    """
    answer, bin, several = scratch.reply.head.answer, scratch.turn.answer_bin, action.slot == NONE
    all_right, is_clear = 1.0, is_clearly_heard(model, scratch)
    if several:
        for index in members(action.reads):
            scratch.slots[index].right_so_far = _right_so_far(model, belief, scratch, index)
            all_right *= scratch.slots[index].right_so_far
    for index in members(action.reads):
        slot, notes, layout = belief.slots[index], scratch.slots[index], model.slots[index]
        others_right, offer = all_right / notes.right_so_far if several else 1.0, notes.offer
        ratio = others_right * notes.answer_if_right / notes.answer_if_wrong + 1.0 - others_right
        ratio *= notes.naming_ratio
        if has_parts(layout):
            slot.offer_weight[offer] = min(max(slot.offer_weight[offer] * ratio, _LEAST_FACTOR), _MOST_FACTOR)
        else:
            part = belief.parts[layout.first_part]
            part.weights[find(part, part.held)] *= ratio
            raise_standing(part, part.held, DISCUSSED)
        if action.reads == bit(index) or answer == YES:  # a no to several values refuses no one of them
            if wants_yes_or_no(action):
                slot.offer_answer[offer] = slot.last_answer = answer
                slot.offer_bin[offer] = slot.last_answer_bin = bin
            if answer == YES:
                slot.offer_refusals[offer] = 0
            elif answer == NO and (is_clear or slot.offer_refusals[offer] == 0):
                slot.offer_refusals[offer] += 1
        if wants_yes_or_no(action) and is_clear and (answer != LOST or scratch.turn.mentioned & action.reads):
            slot.offer_checks[offer] += action.reads == bit(index)
            slot.offer_read_backs[offer] += action.reads != bit(index)
    if wants_yes_or_no(action):
        belief.call.errors += answer == LOST
        belief.call.usual_errors += model.vocabularies[ANSWERS].loss


@kernel
def _right_so_far(model: Model, belief: Belief, scratch: Scratch, index: int) -> float:
    """Give the chance that the value read out is right, by all of this reply but its yes or no."""
    right = belief.slots[index].probability
    layout = model.slots[index]
    ratio = scratch.slots[index].naming_ratio
    if has(scratch.turn.mentioned, index):
        right = 1.0
        for position in range(layout.first_part, layout.end_part):
            part = belief.parts[position]
            rank(part)
            right *= probability_at(part, find(part, part.held))
    return max(right * ratio / (right * ratio + 1.0 - right), NEVER_SURE)
