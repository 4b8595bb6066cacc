"""P(g | k): what a caller wants, and how that changes."""

import math

from sayagain.acts import SPEECH
from sayagain.dialog.belief import Belief
from sayagain.dialog.relations import applying_slots, are_alike
from sayagain.dialog.search import presented
from sayagain.kernels import kernel, subroutine
from sayagain.models.tables import Model, Vocabulary, transitions_from, value_of, vocabulary_of
from sayagain.sets import NONE, SlotSet, bit, has, member, members, size_of
from sayagain.simulation.caller import UNLISTED, Caller, Mind
from sayagain.simulation.random import below, mix, normal, uniform

_MOST_DRAWS = 50
"""How often a goal is drawn again to make it differ from another slot's, which may be impossible."""


@kernel
def draw_value(model: Model, vocabulary: Vocabulary, mind: Mind) -> int:
    """Draw a part's value from its prior."""
    spot = uniform(mind) * vocabulary.count
    value = int(spot)
    row = value_of(model, vocabulary, value)
    return value if spot - value < row.alias_below else row.alias


@kernel
def draw_caller(model: Model, caller: Caller, seed: int, number: int) -> None:
    """Draw a new caller, who depends on nothing but the seed and their number."""
    mind = caller.mind
    mind.key = mind.state = mix(seed, number)
    mind.difficulty = math.exp(model.channel.caller_spread * normal(mind))
    mind.given, mind.lost_place, mind.stays, mind.hung_up = 0, False, False, False
    for slot in range(len(caller.knowledge)):
        caller.knowledge[slot].prompts, caller.knowledge[slot].turns = 0, 0
    for part in range(len(caller.wishes)):
        caller.wishes[part].times_said, caller.wishes[part].last_said = 0, NONE
    if model.form.is_search:
        _draw_from_records(model, caller)
    for slot in range(len(model.slots)):
        if not model.form.is_search:
            draw_goal(model, caller, slot)
        if uniform(mind) < model.slots[slot].unlisted:
            caller.wishes[model.slots[slot].first_part].goal = UNLISTED
    mind.skips = 0
    for slot in members(model.form.skippable):
        mind.skips |= bit(slot) if uniform(mind) < model.user.skips else 0
    _make_consistent(model, caller, model.form.distinct)


@subroutine
def _make_consistent(model: Model, caller: Caller, redrawn: SlotSet) -> None:
    """Draw some goals again until distinct slots differ, and find the slots that apply to this caller."""
    goals, mind = caller.wishes["goal"], caller.mind
    for slot in members(SlotSet(0) if model.form.is_search else redrawn):
        for _ in range(_MOST_DRAWS):
            is_taken = False
            for other in members(model.slots[slot].differs_from):
                is_taken |= are_alike(model, goals, slot, other)
            if not is_taken:
                break
            draw_goal(model, caller, slot)
    mind.applying = applying_slots(model, goals, ~mind.skips)


@kernel
def draw_goal(model: Model, caller: Caller, slot: int) -> None:
    """Draw a valid value from the prior, a part at a time."""
    state = 0
    for part in range(model.slots[slot].first_part, model.slots[slot].end_part):
        if model.parts[part].first_transition == NONE:
            value = draw_value(model, vocabulary_of(model, part, SPEECH), caller.mind)
        else:
            start, luck, value = transitions_from(model, part, state), uniform(caller.mind), 0
            while model.transitions_up_to[start + value] <= luck:
                value += 1
            state = model.transitions[start + value]
        caller.wishes[part].goal = value


@subroutine
def _draw_from_records(model: Model, caller: Caller) -> None:
    mind = caller.mind
    record, mind.firm = below(mind, len(model.records)), 0
    misfit = below(mind, len(model.slots)) if uniform(mind) < model.form.no_match else NONE
    for slot in range(len(model.slots)):
        layout, goal = model.slots[slot], model.records[record, slot]
        may_not_care = layout.any_value != NONE and not has(model.form.needs_value, slot)
        if may_not_care and (goal == NONE or uniform(mind) < model.user.dont_care):
            goal = layout.any_value
        if slot == misfit or goal == NONE:
            goal = draw_value(model, vocabulary_of(model, layout.first_part, SPEECH), mind)
        caller.wishes[layout.first_part].goal = goal
        if uniform(mind) >= model.user.relaxes:
            mind.firm |= bit(slot)


@subroutine
def unmet_wish(model: Model, belief: Belief, caller: Caller) -> int:
    """Find a slot, never asked for, in which every presented record fails the caller, or NONE."""
    unmet = NONE
    for position in range(presented(model, belief)):
        record, unmet = belief.call.sample[position], NONE
        for slot in members(caller.mind.firm & belief.call.required & ~belief.call.held):
            goal = caller.wishes[model.slots[slot].first_part].goal
            if goal != model.slots[slot].any_value and goal != model.records[record, slot]:
                unmet = slot
        if unmet == NONE:
            break
    return unmet


@subroutine
def change_mind(model: Model, caller: Caller) -> SlotSet:
    """Perhaps give one slot a new goal, which the caller names in this turn. Return the set of such slots."""
    mind = caller.mind
    if uniform(mind) >= model.user.changes_mind * size_of(mind.given):
        return SlotSet(0)
    slot = member(mind.given, below(mind, size_of(mind.given)))
    draw_goal(model, caller, slot)
    _make_consistent(model, caller, bit(slot))
    return bit(slot)
