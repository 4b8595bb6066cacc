"""Which slot a value is for (Pietquin and Dutoit, section VII).

Where the words do not say, inference in the caller's network does:
P(slot | value) ∝ P(only this slot is heard, of those with such values | prompt, knowledge) P(value | slot).
The likeliest slot gets the value, and that probability is CL_NLU.
"""

from sayagain.acts import ASK_OPEN, CHOOSE, GREET, RELAX
from sayagain.dialog.action import Action, asks_yes_or_no
from sayagain.dialog.belief import Belief
from sayagain.dialog.evidence import Evidence, Heard
from sayagain.dialog.hearing import NEVER_SURE
from sayagain.kernels import kernel, subroutine
from sayagain.models.tables import SPEECH, Model, value_of, vocabulary_of
from sayagain.models.user import at_count, misreading_chance
from sayagain.sets import NONE, SlotSet, bit, has, members, size_of

_WORTH_TRACKING = 0.02


@kernel
def refers_back(belief: Belief, action: Action) -> bool:
    """Whether a prompt is about a slot that has come up before, when others have too."""
    referred, about = belief.call.referred, action.asks | action.reads
    return bool(referred & about) and bool(referred & ~about)


@kernel
def mistakable_for(model: Model, belief: Belief, action: Action) -> SlotSet:
    """The slots that a caller could wrongly take this prompt to be about, each as likely."""
    if action.slot == NONE or action.act == CHOOSE or action.act == RELAX:
        return SlotSet(0)
    among = belief.call.referred if refers_back(belief, action) else bit(len(model.slots)) - 1
    return among & ~(action.asks | action.reads)


@kernel
def misreading(model: Model, belief: Belief, action: Action) -> float:
    """The chance that the caller took this prompt to be about another slot."""
    chance = misreading_chance(model, refers_back(belief, action), belief.call.lost_place)
    return chance if chance > 0.0 and mistakable_for(model, belief, action) else 0.0


@kernel
def naming_chance(model: Model, belief: Belief, action: Action, index: int) -> float:
    """P(the caller names this slot's value), before hearing the reply."""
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
        if asks_yes_or_no(action.act):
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
def understand(model: Model, belief: Belief, action: Action, evidence: Evidence) -> None:
    """Give each mention its slot. One that may be another slot's is added again for that slot."""
    turn, any_unmarked = belief.call.turns, False
    for index in range(evidence.turn.mentions):
        mention = evidence.mentions[index]
        any_unmarked |= not mention.marked
        if mention.marked and not mention.denied:
            belief.parts[mention.part].mentioned_at = turn
    if any_unmarked:
        _assign_slots(model, belief, action, evidence)


@subroutine
def _assign_slots(model: Model, belief: Belief, action: Action, evidence: Evidence) -> None:
    guessed = SlotSet(0)
    for index in range(evidence.turn.mentions):
        mention = evidence.mentions[index]
        if mention.marked:
            continue
        best, second, most, next_most = NONE, NONE, 0.0, 0.0
        best_weight, second_weight, total = 0.0, 0.0, 0.0
        for slot in members(_possible_slots(model, mention)):
            weight = _weight(model, belief, action, mention, slot)
            weight *= _left_free(model, belief, action, evidence, index, slot)
            total += weight
            # Two bare values in one breath go to two slots, though each may be either's.
            rank = weight * (1e-3 if has(guessed, slot) else 1.0)
            if rank > most:
                second, next_most, second_weight = best, most, best_weight
                best, most, best_weight = slot, rank, weight
            elif rank > next_most:
                second, next_most, second_weight = slot, rank, weight
        if second_weight > _WORTH_TRACKING * total and evidence.turn.mentions < len(evidence.mentions):
            evidence.mentions[evidence.turn.mentions] = mention
            other = evidence.mentions[evidence.turn.mentions]
            _give(model, other, second, second_weight / total)
            other.runner_up = True
            evidence.turn.mentions += 1
        _give(model, mention, best, best_weight / total)
        if mention.part == model.slots[best].end_part - 1 and not mention.denied:
            guessed |= bit(best)


@kernel
def _possible_slots(model: Model, mention: Heard) -> SlotSet:
    own = model.parts[mention.part].slot
    return model.slots[own].siblings | bit(own)


@kernel
def _part_in(model: Model, mention: Heard, slot: int) -> int:
    """The part of another slot that is in the same position as the mention's."""
    return (
        model.slots[slot].first_part + mention.part - model.slots[model.parts[mention.part].slot].first_part
    )


@kernel
def _give(model: Model, mention: Heard, slot: int, confidence: float) -> None:
    mention.part, mention.slot_confidence = _part_in(model, mention, slot), confidence
    mention.trust *= confidence


@kernel
def _is_free(model: Model, belief: Belief, action: Action, mention: Heard, slot: int) -> bool:
    """Not given beforehand, not named with a cue in this turn, and listened for."""
    call = belief.call
    if model.channel.prompt_grammar and action.act != GREET and not has(action.asks | action.reads, slot):
        return False
    is_named = belief.parts[_part_in(model, mention, slot)].mentioned_at == call.turns
    return not has(call.known, slot) and (mention.denied or not is_named)


@subroutine
def _weight(model: Model, belief: Belief, action: Action, mention: Heard, slot: int) -> float:
    vocabulary = vocabulary_of(model, _part_in(model, mention, slot), SPEECH)
    prior = value_of(model, vocabulary, mention.values[0]).prior + NEVER_SURE / vocabulary.count
    if not _is_free(model, belief, action, mention, slot):
        return NEVER_SURE**4 * prior
    misread, alone = misreading(model, belief, action), 1.0
    for other in members(_possible_slots(model, mention)):
        if _is_free(model, belief, action, mention, other):
            names = _if_understood(model, belief, action, other)
            caught = 1.0 - vocabulary_of(model, _part_in(model, mention, other), SPEECH).loss
            heard = min(max(names * caught, NEVER_SURE), 1.0 - NEVER_SURE)
            alone *= heard if other == slot else 1.0 - heard
    by_mistake = _if_misread(model, belief, action, slot) * (1.0 - vocabulary.loss)
    return ((1.0 - misread) * alone + misread * by_mistake + NEVER_SURE**3) * prior


@kernel
def _left_free(
    model: Model, belief: Belief, action: Action, evidence: Evidence, index: int, slot: int
) -> float:
    """The chance that no other bare value of this turn is the slot's. It is exact for two values."""
    mention, free = evidence.mentions[index], 1.0
    for position in range(evidence.turn.mentions):
        other = evidence.mentions[position]
        if position == index or other.marked or other.runner_up or other.denied or mention.denied:
            continue
        slots = _possible_slots(model, other)
        if has(slots, slot) and _part_in(model, other, slot) == _part_in(model, mention, slot):
            total = 0.0
            for each in members(slots):
                total += _weight(model, belief, action, other, each)
            taken = _weight(model, belief, action, other, slot) / total
            free *= max(1.0 - other.trust / other.slot_confidence * taken, NEVER_SURE**2)
    return free
