"""The records that match what is held: their number, what they imply, and what to ask next."""

import numpy as np

from sayagain.dialog.belief import SAMPLE, Belief
from sayagain.dialog.candidates import find, rank
from sayagain.jit import kernel, subroutine
from sayagain.models.records import BUCKETS
from sayagain.models.tables import NONE, Model, SlotSet, bit, has

_ONE = np.uint64(1)


@kernel
def _held(model: Model, belief: Belief, slot: int) -> int:
    return belief.parts[model.slots[slot].first_part].held


@kernel
def constraints(model: Model, belief: Belief) -> SlotSet:
    slots = belief.call.held
    for slot in range(len(model.slots)):
        if _held(model, belief, slot) == model.slots[slot].any_value:
            slots &= ~bit(slot)
    return slots


@subroutine
def find_matches(model: Model, belief: Belief, slots: SlotSet, wanted: int, keep: bool) -> int:
    """Count the records that match on `slots`, estimating once `wanted` are found. `keep` samples them."""
    found, records = 0, len(model.records)
    for word in range(model.record_bits.shape[2]):
        bits = ~np.uint64(0)
        slot, remaining = 0, slots
        while remaining and bits:
            if remaining & 1:
                bits &= model.record_bits[slot, _held(model, belief, slot) & (BUCKETS - 1), word]
            slot, remaining = slot + 1, remaining >> 1
        record = 64 * word
        while bits and record < records:
            if not bits & np.uint64(255):
                bits, record = bits >> np.uint64(8), record + 8
                continue
            if bits & _ONE and _is_match(model, belief, slots, record):
                if found == wanted:
                    return max(wanted * records // record, wanted + 1) if wanted else 1
                if keep:
                    belief.call.sample[found] = record
                found += 1
            bits, record = bits >> _ONE, record + 1
    return found


@kernel
def _is_match(model: Model, belief: Belief, slots: SlotSet, record: int) -> bool:
    for slot in range(len(model.slots)):
        shares_buckets = model.slots[slot].any_value > BUCKETS or model.slots[slot].any_value == NONE
        if shares_buckets and has(slots, slot) and model.records[record, slot] != _held(model, belief, slot):
            return False
    return True


@subroutine
def count_matches(model: Model, belief: Belief) -> None:
    call = belief.call
    if call.matches_stale:
        call.matches = find_matches(model, belief, constraints(model, belief), SAMPLE, True)
        call.sampled, call.matches_stale = min(call.matches, SAMPLE), False


@kernel
def _narrowing(model: Model, belief: Belief, slot: int) -> float:
    """The chance that two matching records differ in a slot, less what asking for it is likely to cost."""
    call, differing, pairs = belief.call, 0, 0
    for offset in range(1, min(call.sampled, 2 + 48 // call.sampled)):
        for one in range(call.sampled - offset):
            differing += (
                model.records[call.sample[one], slot] != model.records[call.sample[one + offset], slot]
            )
            pairs += 1
    if differing == 0:
        return 0.0
    information = -np.log(1.0 - differing / (pairs + 1.0))
    return information * (1.0 - 0.9 * model.slots[slot].error) / (1.0 + 0.5 * belief.slots[slot].prompts)


@subroutine
def most_narrowing(model: Model, belief: Belief, among: SlotSet) -> int:
    """The slot most worth asking for, or NONE if the matches are alike in all."""
    best, most = NONE, 0.0
    for slot in range(len(model.slots) if belief.call.sampled > 1 else 0):
        if has(among, slot):
            worth = _narrowing(model, belief, slot)
            if worth > most:
                best, most = slot, worth
    return best


@subroutine
def condition_on_matches(model: Model, belief: Belief, index: int) -> None:
    """Once, when a slot is first heard: swap its prior for its frequency among the matching records."""
    call, part = belief.call, belief.parts[model.slots[index].first_part]
    count_matches(model, belief)
    slots = constraints(model, belief)
    if slots == 0 or call.sampled == 0:
        return
    applies = 1.0 - model.form.no_match
    for slot in range(len(model.slots)):
        if has(slots, slot):
            applies *= belief.slots[slot].probability
    if call.matches > call.sampled:  # a sample misses rare values
        applies *= max(0.8 * call.sampled / call.matches, 0.5 / (1.0 + model.slots[index].any_value / SAMPLE))
    applies = min(applies, 0.98)
    cares = 1.0 - model.user.dont_care if model.slots[index].any_value != NONE else 1.0
    others = 0.0
    for position in range(part.count):
        part.fits[position] = 0.0
    for sampled in range(call.sampled):
        value = model.records[call.sample[sampled], index]
        at = NONE if value == NONE else find(part, value)
        if at != NONE:
            part.fits[at] += cares / call.sampled
        elif value != NONE:
            others += cares / call.sampled
    for position in range(part.count):
        if part.values[position] != model.slots[index].any_value and part.priors[position] > 0.0:
            part.weights[position] *= applies * part.fits[position] / part.priors[position] + 1.0 - applies
    if part.others_prior > 0.0:
        part.others_level *= applies * others / part.others_prior + 1.0 - applies
    rank(part)
