"""Which slot a value is for (Pietquin and Dutoit, section VII).

Where the words do not say, inference in the caller's network does:
P(slot | value) ∝ P(only this slot is heard, of those with such values | prompt, knowledge) P(value | slot).
The likeliest slot gets the value, and that probability is CL_NLU.
"""

from sayagain.acts import ASK_OPEN, CHOOSE, GREET, READING_HEARD, RELAX, SPEECH
from sayagain.dialog.action import Action, subject, wants_yes_or_no
from sayagain.dialog.belief import Belief
from sayagain.dialog.numbered import NumberedMention, NumberedReply, add_copy
from sayagain.kernels import kernel, subroutine
from sayagain.models.asr import NEVER_SURE
from sayagain.models.tables import Model, value_of, vocabulary_of
from sayagain.models.user import MISREADS_WHEN_LOST, at_count, misreading_chance
from sayagain.sets import NONE, SlotSet, bit, has, members, size_of

_WORTH_TRACKING = 0.02
"""A mention is weighed for a second slot too, if that one is this likely."""
_ALREADY_GIVEN = 1e-3
"""Two bare values in one breath go to two slots, so a slot that has one ranks this much lower."""
_OFF_TOPIC = 0.01
"""The assumed chance of a reply about another slot from a caller who has misread nothing."""
# These floors keep a mention's weights from all being 0. Each counts only where nothing likelier is left.
_NOT_FREE = NEVER_SURE**4
"""The weight of a slot that is known, is not listened for, or is named with a cue in the same reply."""
_NOT_EXPECTED = NEVER_SURE**3
"""The least weight of any other slot."""
_TAKEN = NEVER_SURE**2
"""The least chance that a slot is left free by the reply's other bare value."""


@kernel
def refers_back(belief: Belief, action: Action) -> bool:
    """Tell whether a prompt is about a slot that has come up before, when others have too."""
    referred, about = belief.call.referred, action.asks | action.reads
    return bool(referred & about) and bool(referred & ~about)


@kernel
def mistakable_for(model: Model, belief: Belief, action: Action) -> SlotSet:
    """Find the slots that a caller could wrongly take this prompt to be about, each as likely."""
    if action.slot == NONE or action.act == CHOOSE or action.act == RELAX:
        return SlotSet(0)
    among = belief.call.referred if refers_back(belief, action) else bit(len(model.slots)) - 1
    return among & ~(action.asks | action.reads)


@kernel
def misreading(model: Model, belief: Belief, action: Action) -> float:
    """Give the chance that the caller took this prompt to be about another slot."""
    chance = misreading_chance(model, refers_back(belief, action), belief.call.lost_place)
    return chance if chance > 0.0 and mistakable_for(model, belief, action) else 0.0


@kernel
def naming_chance(model: Model, belief: Belief, action: Action, index: int) -> float:
    """Give the chance that the caller names this slot's value, before hearing the reply."""
    misread, understood = misreading(model, belief, action), _if_understood(model, belief, action, index)
    if misread == 0.0:
        return understood
    return (1.0 - misread) * understood + misread * _if_misread(model, belief, action, index)


@kernel
def _if_understood(model: Model, belief: Belief, action: Action, index: int) -> float:
    user, call, slot = model.user, belief.call, belief.slots[index]
    if action.act == GREET:
        return user.gives_after_greeting
    if has(action.asks, index):
        return user.gives_when_open if action.act == ASK_OPEN else 1.0
    if has(action.reads, index):
        corrects = (1.0 - slot.probability) * at_count(user.corrects, slot.prompts)
        if wants_yes_or_no(action):
            return corrects + slot.probability * at_count(user.restates, slot.prompts)
        return corrects * at_count(user.catches_implicit, slot.prompts)
    if has(call.held, index) or not action.asks:
        return 0.0
    return user.volunteers / max(len(model.slots) - size_of(call.held | action.asks), 1)


@kernel
def _if_misread(model: Model, belief: Belief, action: Action, index: int) -> float:
    slots = mistakable_for(model, belief, action)
    return 1.0 / size_of(slots) if action.asks and has(slots, index) else 0.0


@kernel
def understand(
    model: Model, belief: Belief, action: Action, reply: NumberedReply, understood: NumberedReply
) -> None:
    """Copy a reply, giving each mention its slot. One that may be another slot's is added again for that."""
    head, any_unmarked = understood.head, False
    head.answer, head.answer_score, head.count = reply.head.answer, reply.head.answer_score, 0
    head.restates = reply.head.restates
    for position in range(reply.head.count):
        any_unmarked |= not add_copy(understood, reply.mentions[position]).marked
    if any_unmarked:
        _assign_slots(model, belief, action, understood)


@subroutine
def _assign_slots(model: Model, belief: Belief, action: Action, reply: NumberedReply) -> None:
    guessed = SlotSet(0)
    for index in range(reply.head.count):
        mention = reply.mentions[index]
        if mention.marked:
            continue
        best, second, most, next_most = NONE, NONE, 0.0, 0.0
        best_weight, second_weight, total = 0.0, 0.0, 0.0
        for slot in members(_possible_slots(model, mention)):
            weight = _weight(model, belief, action, reply, mention, slot)
            weight *= _left_free(model, belief, action, reply, index, slot)
            total += weight
            rank = weight * (_ALREADY_GIVEN if has(guessed, slot) else 1.0)
            if rank > most:
                second, next_most, second_weight = best, most, best_weight
                best, most, best_weight = slot, rank, weight
            elif rank > next_most:
                second, next_most, second_weight = slot, rank, weight
        if second_weight > _WORTH_TRACKING * total:
            other = add_copy(reply, mention)
            _give(model, other, second, second_weight / total)
            other.second_choice = True
        _give(model, mention, best, best_weight / total)
        if mention.part == model.slots[best].end_part - 1 and not mention.denied:
            guessed |= bit(best)


@kernel
def _possible_slots(model: Model, mention: NumberedMention) -> SlotSet:
    own = model.parts[mention.part].slot
    return model.slots[own].siblings | bit(own)


@kernel
def _part_in(model: Model, mention: NumberedMention, slot: int) -> int:
    """Find the part of another slot that is in the same position as the mention's."""
    return (
        model.slots[slot].first_part + mention.part - model.slots[model.parts[mention.part].slot].first_part
    )


@kernel
def _give(model: Model, mention: NumberedMention, slot: int, confidence: float) -> None:
    mention.part, mention.slot_confidence = _part_in(model, mention, slot), confidence
    mention.trust *= confidence


@kernel
def _is_free(
    model: Model, belief: Belief, action: Action, reply: NumberedReply, mention: NumberedMention, slot: int
) -> bool:
    """Tell whether a slot is listened for, is not known, and is not named with a cue in this turn."""
    if model.channel.prompt_grammar and action.act != GREET and not has(action.asks | action.reads, slot):
        return False
    for position in range(0 if mention.denied else reply.head.count):
        other = reply.mentions[position]
        if other.marked and not other.denied and other.part == _part_in(model, mention, slot):
            return False
    return not has(belief.call.known, slot)


@subroutine
def _weight(
    model: Model, belief: Belief, action: Action, reply: NumberedReply, mention: NumberedMention, slot: int
) -> float:
    """Give P(slot | value) of the equation above, up to a factor."""
    vocabulary = vocabulary_of(model, _part_in(model, mention, slot), SPEECH)
    prior = value_of(model, vocabulary, mention.values[0]).prior + NEVER_SURE / vocabulary.count
    if not _is_free(model, belief, action, reply, mention, slot):
        return _NOT_FREE * prior
    misread, alone = misreading(model, belief, action), 1.0
    for other in members(_possible_slots(model, mention)):
        if _is_free(model, belief, action, reply, mention, other):
            names = _if_understood(model, belief, action, other)
            caught = 1.0 - vocabulary_of(model, _part_in(model, mention, other), SPEECH).loss
            heard = min(max(names * caught, NEVER_SURE), 1.0 - NEVER_SURE)
            alone *= heard if other == slot else 1.0 - heard
    by_mistake = _if_misread(model, belief, action, slot) * (1.0 - vocabulary.loss)
    return ((1.0 - misread) * alone + misread * by_mistake + _NOT_EXPECTED) * prior


@kernel
def _left_free(
    model: Model, belief: Belief, action: Action, reply: NumberedReply, index: int, slot: int
) -> float:
    """Give the chance that no other bare value of this turn is the slot's. It is exact for two values."""
    mention, free = reply.mentions[index], 1.0
    for position in range(reply.head.count):
        other = reply.mentions[position]
        if position == index or other.marked or other.second_choice or other.denied or mention.denied:
            continue
        slots = _possible_slots(model, other)
        if has(slots, slot) and _part_in(model, other, slot) == _part_in(model, mention, slot):
            total = 0.0
            for each in members(slots):
                total += _weight(model, belief, action, reply, other, each)
            taken = _weight(model, belief, action, reply, other, slot) / total
            free *= max(1.0 - other.trust / other.slot_confidence * taken, _TAKEN)
    return free


@subroutine
def track_place(model: Model, lost: float, action: Action, mentioned: SlotSet) -> float:
    """Update the chance that the caller has lost their place. A reply about another slot is the sign."""
    if has(READING_HEARD, action.act):
        lost = 0.0
    if action.slot != NONE and action.asks and mentioned:
        if_lost, if_not = 1.0 - MISREADS_WHEN_LOST, 1.0
        if not has(mentioned, subject(action)) and not mentioned & action.reads:
            if_lost = MISREADS_WHEN_LOST
            # Ambiguity only affects prompts that refer back, which are taken to be half of them.
            if_not = model.channel.misheard + model.channel.ambiguity / 2.0 + _OFF_TOPIC
        lost = lost * if_lost / (lost * if_lost + (1.0 - lost) * if_not)
    return lost + (1.0 - lost) * model.user.loses_place
