"""Which slot a value is for (Pietquin and Dutoit, section VII).

Where the words do not say, inference in the caller's network does:
P(slot | value) ∝ P(the caller names this slot | prompt, knowledge) · P(value | slot).
The likeliest slot gets the value, and that probability is CL_NLU.
"""

from sayagain.dialog.action import Action, asks_yes_or_no
from sayagain.dialog.belief import Belief
from sayagain.dialog.evidence import Evidence, Heard
from sayagain.dialog.hearing import NEVER_SURE
from sayagain.intrinsics import copy_record
from sayagain.jit import kernel, subroutine
from sayagain.models.acts import ASK_OPEN, GREET
from sayagain.models.tables import NONE, SPEECH, Model, SlotSet, bit, has, size_of, value_of, vocabulary_of
from sayagain.models.user import at_count, misreading_chance

_WORTH_TRACKING = 0.02


@kernel
def misreading(model: Model, belief: Belief, action: Action) -> float:
    """The chance that the caller took this prompt to be about another slot."""
    if action.slot == NONE or len(model.slots) == 1:
        return 0.0
    referred, about = belief.call.referred, action.asks | action.reads
    return misreading_chance(
        model, bool(referred & about) and bool(referred & ~about), belief.call.lost_place
    )


@kernel
def naming_chance(model: Model, belief: Belief, action: Action, index: int) -> float:
    """P(the caller names this slot's value), before hearing the reply."""
    user, call, slot = model.user, belief.call, belief.slots[index]
    if action.act == GREET:
        return user.gives_after_greeting
    misread = misreading(model, belief, action)
    if has(action.asks, index):
        return user.gives_when_open if action.act == ASK_OPEN else 1.0 - misread
    if has(action.reads, index):
        corrects = (1.0 - slot.probability) * at_count(user.corrects, slot.prompts)
        if asks_yes_or_no(action.act):
            return corrects + slot.probability * at_count(user.restates, slot.prompts)
        return corrects * at_count(user.catches_implicit, slot.prompts)
    by_mistake = misread / (len(model.slots) - 1) if action.asks and misread > 0.0 else 0.0
    if has(call.held, index) or not action.asks:
        return by_mistake
    return by_mistake + user.volunteers / max(len(model.slots) - size_of(call.held | action.asks), 1)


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
        own = model.parts[mention.part].slot
        offset = mention.part - model.slots[own].first_part
        best, second, most, next_most, total = NONE, NONE, 0.0, 0.0, 0.0
        for slot in range(len(model.slots)):
            if slot != own and not has(model.slots[own].siblings, slot):
                continue
            weight = _weight(model, belief, action, mention, slot, offset)
            total += weight
            # Two bare values in one breath go to two slots, though each may be either's.
            rank = weight * (1e-3 if has(guessed, slot) else 1.0)
            if rank > most:
                best, second, most, next_most = slot, best, rank, most
            elif rank > next_most:
                second, next_most = slot, rank
        trust = mention.trust
        if second != NONE and evidence.turn.mentions < len(evidence.mentions):
            share = _weight(model, belief, action, mention, second, offset) / total
            if share > _WORTH_TRACKING:
                other = evidence.mentions[evidence.turn.mentions]
                copy_record(other, mention)
                other.part, other.runner_up = model.slots[second].first_part + offset, True
                other.trust, other.slot_confidence = trust * share, share
                evidence.turn.mentions += 1
        mention.slot_confidence = _weight(model, belief, action, mention, best, offset) / total
        mention.part, mention.trust = model.slots[best].first_part + offset, trust * mention.slot_confidence
        if offset == model.slots[best].end_part - model.slots[best].first_part - 1 and not mention.denied:
            guessed |= bit(best)


@kernel
def _weight(model: Model, belief: Belief, action: Action, mention: Heard, slot: int, offset: int) -> float:
    part = model.slots[slot].first_part + offset
    vocabulary = vocabulary_of(model, part, SPEECH)
    prior = value_of(model, vocabulary, mention.values[0]).prior + NEVER_SURE / vocabulary.count
    if has(belief.call.known, slot) or (
        belief.parts[part].mentioned_at == belief.call.turns and not mention.denied
    ):
        return NEVER_SURE**2 * prior
    return (naming_chance(model, belief, action, slot) + NEVER_SURE) * prior
