"""Bayes' rule for a yes, a no or a lack of objection to values that the agent read out."""

from sayagain.acts import CONFIRM
from sayagain.dialog.action import Action, asks_yes_or_no
from sayagain.dialog.belief import Belief
from sayagain.dialog.candidates import find, probability_at, rank
from sayagain.dialog.evidence import Evidence
from sayagain.dialog.hearing import NEVER_SURE, error_scale
from sayagain.dialog.offers import remember_held
from sayagain.dialog.understanding import misreading
from sayagain.kernels import kernel
from sayagain.models.asr import repeated_score_chance, score_bin, score_chance
from sayagain.models.tables import ANSWERS, LIST, LOST, NO, SPEECH, YES, Model, value_of, vocabulary_of
from sayagain.models.user import at_count
from sayagain.sets import NONE, bit, has, members

_STRAY = 0.02
"""The chance of restating one value among several, or of answering both a correction and the question."""
_PIECE_IF_RIGHT = 0.15
"""The chance that a caller who corrects a piece of a number includes a given digit that was right."""


@kernel
def result_chance(model: Model, said: int, result: int, scale: float) -> float:
    """P(the recognizer's result | the caller said yes, or no), on a first try and leaving out the score."""
    word = value_of(model, model.vocabularies[ANSWERS], said)
    error = min(word.error * scale, max(word.error, 0.9))
    if result == said:
        return 1.0 - error + NEVER_SURE
    return error * (word.lost if result == LOST else 1.0 - word.lost) + NEVER_SURE


@kernel
def note_answer(model: Model, belief: Belief, action: Action, evidence: Evidence) -> None:
    """Once a turn, for every slot that was read out."""
    call, vocabulary, result = belief.call, model.vocabularies[ANSWERS], evidence.turn.answer
    bin = call.answer_bin = score_bin(vocabulary, evidence.turn.answer_score)
    if_yes = result_chance(model, YES, result, error_scale(model, belief, vocabulary, 0.0))
    if_no = result_chance(model, NO, result, _scale_if_wrong(model, belief, action))
    call.answer_if_yes = if_yes * score_chance(vocabulary, bin, result == YES)
    call.answer_if_no = if_no * score_chance(vocabulary, bin, result == NO)


@kernel
def _scale_if_wrong(model: Model, belief: Belief, action: Action) -> float:
    """A caller whose value was misheard is likelier to have their no misheard too."""
    unexpected = 1.0 if action.slot == NONE else belief.slots[action.slot].probability
    return error_scale(model, belief, model.vocabularies[ANSWERS], unexpected)


@kernel
def _with_repeat(
    model: Model, evidence: Evidence, said: int, fresh: float, repeat: float, last: tuple[int, int]
) -> float:
    """Allow for the same word giving the same result as last time."""
    vocabulary, (last_result, last_bin) = model.vocabularies[ANSWERS], last
    if last_result == NONE:
        return fresh
    echo = 0.0
    if evidence.turn.answer == last_result:
        bin = score_bin(vocabulary, evidence.turn.answer_score)
        echo = repeated_score_chance(model, score_chance(vocabulary, bin, last_result == said), bin, last_bin)
    return (1.0 - repeat) * fresh + repeat * echo


@kernel
def expect_after_reading(
    model: Model, belief: Belief, action: Action, evidence: Evidence, index: int
) -> None:
    """For a slot that was read out: how likely the answer was, and given that, a mention of the value."""
    slot, user, layout = belief.slots[index], model.user, model.slots[index]
    yes, no = belief.call.answer_if_yes, belief.call.answer_if_no
    offer = slot.offer = remember_held(model, belief, index)
    if asks_yes_or_no(action.act):
        lets_pass = at_count(user.agrees_wrongly, slot.prompts)
        repeat = model.vocabularies[ANSWERS].repeats
        yes = _with_repeat(
            model, evidence, YES, yes, repeat, (slot.offer_answer[offer], slot.offer_bin[offer])
        )
        if slot.last_answer == YES:  # which, if it was wrong, was more likely said than misheard
            flipped = (1.0 - lets_pass) * result_chance(model, NO, YES, 1.0)
            repeat *= flipped / (flipped + lets_pass)
        no = _with_repeat(model, evidence, NO, no, repeat, (slot.last_answer, slot.last_answer_bin))
    else:
        lets_pass = 1.0 - at_count(user.catches_implicit, slot.prompts)
        yes, no = _objection_chances(model, belief, action, evidence)
    unrelated = misreading(model, belief, action) / 2.0 if action.act == CONFIRM else 0.0
    lets_pass = lets_pass * (1.0 - 2.0 * unrelated) + unrelated
    slot.answer_if_right = (1.0 - unrelated) * yes + unrelated * no
    slot.answer_if_wrong = lets_pass * yes + (1.0 - lets_pass) * no
    corrects = (
        at_count(user.corrects, slot.prompts) * (1.0 - lets_pass) * no / slot.answer_if_wrong + NEVER_SURE
    )
    restates = at_count(user.restates, slot.prompts) + NEVER_SURE if action.act == CONFIRM else _STRAY
    corrects, restates = min(corrects, 1.0 - NEVER_SURE), min(restates, 1.0 - NEVER_SURE)

    slot.says, slot.says_if_held, slot.unsaid_ratio = corrects, restates, 1.0
    if not has(belief.call.mentioned, index):
        vocabulary = vocabulary_of(model, layout.first_part, SPEECH)
        caught = 1.0 - vocabulary.loss if layout.type == LIST else 1.0
        slot.unsaid_ratio = (1.0 - restates * caught) / (1.0 - corrects * caught)
        belief.parts[layout.first_part].unlisted *= (1.0 - corrects * (1.0 - vocabulary.lost)) / (
            1.0 - corrects * caught
        )
    elif layout.type != LIST:
        # That the value was named at all bears on the whole; what was heard, on each part.
        is_whole = 3 * slot.mentioned_parts > 2 * (layout.end_part - layout.first_part)
        slot.says, slot.says_if_held = 1.0, 1.0 if is_whole else _PIECE_IF_RIGHT
        slot.unsaid_ratio = restates / corrects


@kernel
def _objection_chances(
    model: Model, belief: Belief, action: Action, evidence: Evidence
) -> tuple[float, float]:
    """P(the reply | the caller went along), and the same had they objected."""
    caught = result_chance(model, NO, NO, _scale_if_wrong(model, belief, action))
    if evidence.turn.answer == NO:
        went_along, objected = 10.0 * NEVER_SURE, caught
    else:
        went_along, objected = 1.0, 1.0 - caught + 2.0 * NEVER_SURE
    if action.asks & belief.call.mentioned:
        return went_along, objected * _STRAY
    return went_along * (0.1 if action.asks else 1.0), objected


@kernel
def weigh_answer(model: Model, belief: Belief, action: Action, evidence: Evidence) -> None:
    """After the mentions. A no to several values tells against each by how sound the others look."""
    call, all_right = belief.call, 1.0
    several = action.slot == NONE
    if several:
        for index in members(action.reads):
            belief.slots[index].right_so_far = _right_so_far(model, belief, index)
            all_right *= belief.slots[index].right_so_far
    vocabulary = model.vocabularies[ANSWERS]
    answer, bin = evidence.turn.answer, call.answer_bin
    for index in members(action.reads):
        slot, layout = belief.slots[index], model.slots[index]
        others_right = all_right / slot.right_so_far if several else 1.0
        ratio = slot.unsaid_ratio * (
            others_right * slot.answer_if_right / slot.answer_if_wrong + 1.0 - others_right
        )
        offer = slot.offer
        if layout.type == LIST:
            part = belief.parts[layout.first_part]
            at = find(part, part.held)
            part.weights[at] *= ratio
            part.noted[at] = True
        else:
            slot.offer_weight[offer] = min(max(slot.offer_weight[offer] * ratio, 1e-9), 1e30)
        alone = action.reads == bit(index)
        if asks_yes_or_no(action.act) and (alone or answer == YES):
            slot.offer_answer[offer], slot.offer_bin[offer] = answer, bin
            slot.last_answer, slot.last_answer_bin = answer, bin
        if answer != LOST and (alone or answer == YES):
            slot.offer_refused[offer] = answer == NO
    if asks_yes_or_no(action.act):
        call.errors += answer == LOST
        call.usual_errors += vocabulary.loss


@kernel
def _right_so_far(model: Model, belief: Belief, index: int) -> float:
    slot, layout = belief.slots[index], model.slots[index]
    right = slot.probability
    if has(belief.call.mentioned, index):
        right = 1.0
        for position in range(layout.first_part, layout.end_part):
            part = belief.parts[position]
            rank(part)
            right *= probability_at(part, find(part, part.held))
    return max(right * slot.unsaid_ratio / (right * slot.unsaid_ratio + 1.0 - right), NEVER_SURE)
