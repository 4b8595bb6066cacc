"""P(g | k): what a caller wants, and how that changes."""

import math

from sayagain.dialog.belief import Belief
from sayagain.dialog.search import presented
from sayagain.kernels import Array, kernel, subroutine
from sayagain.models.tables import DIGITS, LIST, SPEECH, Model, Vocabulary, value_of, vocabulary_of
from sayagain.models.validity import BLANK_DIGIT, is_valid
from sayagain.sets import NONE, SlotSet, bit, member, members, size_of
from sayagain.simulation.caller import UNLISTED, Caller, Mind
from sayagain.simulation.random import below, mix, normal, uniform


@kernel
def draw_value(model: Model, vocabulary: Vocabulary, mind: Mind) -> int:
    """From the prior."""
    spot = uniform(mind) * vocabulary.count
    value = int(spot)
    row = value_of(model, vocabulary, value)
    return value if spot - value < row.alias_below else row.alias


@kernel
def draw_caller(model: Model, caller: Caller, seed: int, number: int, scratch: Array) -> None:
    """The caller depends on nothing but the seed and their number."""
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
            draw_goal(model, caller, slot, scratch)
        if uniform(mind) < model.slots[slot].unlisted:
            caller.wishes[model.slots[slot].first_part].goal = UNLISTED


@kernel
def draw_goal(model: Model, caller: Caller, slot: int, scratch: Array) -> None:
    first = model.slots[slot].first_part
    if model.slots[slot].type == LIST:
        caller.wishes[first].goal = draw_value(model, vocabulary_of(model, first, SPEECH), caller.mind)
    else:
        _draw_combination(model, caller, slot, scratch)


@subroutine
def _draw_combination(model: Model, caller: Caller, slot: int, values: Array) -> None:
    """Every valid combination is as likely, and for a number every length."""
    layout, mind = model.slots[slot], caller.mind
    parts = length = layout.end_part - layout.first_part
    for part in range(layout.first_part, layout.end_part):
        caller.wishes[part].tallied = 0
    if layout.type == DIGITS:
        length = layout.fewest + below(mind, parts - layout.fewest + 1)
    while True:
        for position in range(parts):
            vocabulary = vocabulary_of(model, layout.first_part + position, SPEECH)
            value = below(mind, BLANK_DIGIT if layout.type == DIGITS else vocabulary.count)
            while value_of(model, vocabulary, value).prior == 0.0:
                value = below(mind, vocabulary.count)
            values[position] = caller.wishes[layout.first_part + position].goal = (
                value if position < length else BLANK_DIGIT
            )
        if is_valid(layout, values):
            return


@subroutine
def _draw_from_records(model: Model, caller: Caller) -> None:
    mind = caller.mind
    record, mind.firm = below(mind, len(model.records)), 0
    misfit = below(mind, len(model.slots)) if uniform(mind) < model.form.no_match else NONE
    for slot in range(len(model.slots)):
        layout, goal = model.slots[slot], model.records[record, slot]
        if layout.any_value != NONE and (goal == NONE or uniform(mind) < model.user.dont_care):
            goal = layout.any_value
        if slot == misfit or goal == NONE:
            goal = draw_value(model, vocabulary_of(model, layout.first_part, SPEECH), mind)
        caller.wishes[layout.first_part].goal = goal
        if uniform(mind) >= model.user.relaxes:
            mind.firm |= bit(slot)


@subroutine
def unmet_wish(model: Model, belief: Belief, caller: Caller) -> int:
    """A slot, never asked for, in which the presented records fail the caller. NONE if one of them suits."""
    unmet = NONE
    for position in range(presented(model, belief)):
        record, unmet = belief.call.sample[position], NONE
        for slot in members(caller.mind.firm & model.form.required & ~belief.call.held):
            goal = caller.wishes[model.slots[slot].first_part].goal
            if goal != model.slots[slot].any_value and goal != model.records[record, slot]:
                unmet = slot
        if unmet == NONE:
            break
    return unmet


@subroutine
def change_mind(model: Model, caller: Caller, scratch: Array) -> SlotSet:
    """Returns the slot whose goal changed, if any. The caller names it in this turn."""
    mind = caller.mind
    if uniform(mind) >= model.user.changes_mind * size_of(mind.given):
        return SlotSet(0)
    slot = member(mind.given, below(mind, size_of(mind.given)))
    draw_goal(model, caller, slot, scratch)
    return bit(slot)
