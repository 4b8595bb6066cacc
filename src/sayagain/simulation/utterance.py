"""P(u | g, k, sys): what the caller says, drawn from the tables of their Bayesian network.

The utterance is a reply that holds the truth. `recognition` then spoils it.
"""

from sayagain.acts import CHOOSE, CONFIRM, GREET, RELAX, SPEECH
from sayagain.dialog.action import Action, is_open_question, method_of, parts_asked, subject, wants_yes_or_no
from sayagain.dialog.belief import Belief
from sayagain.dialog.numbered import NumberedReply, add_mention, clear
from sayagain.dialog.tracker import skipped_by
from sayagain.kernels import kernel, subroutine
from sayagain.models.tables import LOST, NO, YES, Model, has_parts, value_of, vocabulary_of
from sayagain.models.user import at_count
from sayagain.sets import NONE, SlotSet, bit, has, member, members, size_of
from sayagain.simulation.caller import UNLISTED, Caller, is_right
from sayagain.simulation.goal import change_mind, draw_value
from sayagain.simulation.random import below, uniform

_CORRECTS_A_PIECE = 0.5
"""The share of corrections to a number, date or code that give only the run of parts that was wrong."""


@kernel
def speak(model: Model, belief: Belief, action: Action, caller: Caller, said: NumberedReply) -> None:
    mind = caller.mind
    clear(said)
    if uniform(mind) < at_count(model.user.silent, mind.prompts_before):
        said.head.silent = True
        return
    named = SlotSet(0)
    if model.user.changes_mind > 0.0:
        named = change_mind(model, caller)
    if action.act == CHOOSE:
        named = _choose(model, action, caller, said) | named & ~action.asks
    elif action.act == RELAX:
        named |= _relax(model, belief, action, caller, said)
    else:
        # Drawn first, so that an answer meets the same luck with or without an implicit confirmation.
        answered = (
            _answer_question(model, action, caller) if action.asks or action.act == GREET else SlotSet(0)
        )
        if action.reads:
            named |= _answer_reading(model, belief, action, caller, said)
        if said.head.answer != NO:
            named |= answered
    if model.form.skippable | model.form.conditional:
        named = _decline(model, action, caller, said, named)
    backwards = named & (named - 1) != 0 and uniform(mind) < 0.5
    count = size_of(named)
    for step in range(count):
        _name(model, belief, action, caller, said, member(named, count - 1 - step if backwards else step))
    mind.given |= named


@subroutine
def _decline(model: Model, action: Action, caller: Caller, said: NumberedReply, named: SlotSet) -> SlotSet:
    """Return the slots that a caller names, given that they skip some and that others do not apply to them.

    Asked for one that does not apply, they give the answers that rule it out.
    """
    mind = caller.mind
    if said.head.answer != NO or not action.asks:
        said.head.skips = skipped_by(model, action) & mind.skips != 0
    if said.head.skips:
        said.head.answer, said.head.count = LOST, 0
        return SlotSet(0)
    for slot in members(action.asks & ~mind.applying):
        named |= model.slots[slot].depends_on
    return named & (mind.applying | action.reads) & ~mind.skips


@kernel
def _answer_question(model: Model, action: Action, caller: Caller) -> SlotSet:
    mind, user, named = caller.mind, model.user, SlotSet(0)
    if is_open_question(action):
        for slot in range(len(model.slots)):
            if action.act == GREET:
                cares = caller.wishes[model.slots[slot].first_part].goal != model.slots[slot].any_value
                if uniform(mind) < user.gives_after_greeting and cares:
                    named |= bit(slot)
            elif has(action.asks, slot) and uniform(mind) < user.gives_when_open:
                named |= bit(slot)
    else:
        named = bit(subject(action) if mind.misread_as == NONE else mind.misread_as)
    if action.act != GREET and uniform(mind) < user.volunteers:
        spare = (bit(len(model.slots)) - 1) & ~(mind.given | named | action.asks | action.reads)
        if spare:
            named |= bit(member(spare, below(mind, size_of(spare))))
    return named


@kernel
def _answer_reading(
    model: Model, belief: Belief, action: Action, caller: Caller, said: NumberedReply
) -> SlotSet:
    mind, user, explicit = caller.mind, model.user, wants_yes_or_no(action)
    if explicit and mind.misread_as != NONE:
        said.head.answer = YES if uniform(mind) < 0.5 else NO
        return SlotSet(0)
    wrong, named = SlotSet(0), SlotSet(0)
    for slot in members(action.reads):
        if not is_right(model, belief, caller, slot):
            wrong |= bit(slot)
    if not wrong:
        if explicit:
            said.head.answer = YES
        restates = action.act == CONFIRM and uniform(mind) < at_count(user.restates, mind.prompts_before)
        return action.reads if restates else named
    if explicit:
        lets_pass = at_count(user.agrees_wrongly, mind.prompts_before)
    else:
        lets_pass = 1.0 - at_count(user.catches_implicit, mind.prompts_before)
    if uniform(mind) < lets_pass:
        if explicit:
            said.head.answer = YES
        return named
    said.head.answer, mind.corrected = NO, True
    for slot in members(wrong):
        if uniform(mind) < at_count(user.corrects, mind.prompts_before):
            named |= bit(slot)
    return named


@subroutine
def _choose(model: Model, action: Action, caller: Caller, said: NumberedReply) -> SlotSet:
    mind, part = caller.mind, model.slots[action.slot].first_part
    goal, first, second = caller.wishes[part].goal, action.first_option, action.second_option
    if goal == first or goal == second:
        add_mention(said, part, goal)
    elif uniform(mind) < at_count(model.user.agrees_wrongly, mind.prompts_before):
        add_mention(said, part, first if uniform(mind) < 0.5 else second)
    else:
        said.head.answer, mind.corrected = NO, True
        if uniform(mind) < at_count(model.user.corrects, mind.prompts_before):
            return action.asks
    return SlotSet(0)


@subroutine
def _relax(model: Model, belief: Belief, action: Action, caller: Caller, said: NumberedReply) -> SlotSet:
    mind, layout = caller.mind, model.slots[action.slot]
    wish, right = caller.wishes[layout.first_part], is_right(model, belief, caller, action.slot)
    lets_pass = uniform(mind) < at_count(model.user.agrees_wrongly, mind.prompts_before)
    if wish.goal == layout.any_value or (not has(mind.firm, action.slot) if right else lets_pass):
        said.head.answer, wish.goal = YES, layout.any_value
        return SlotSet(0)
    said.head.answer, mind.corrected = NO, not right
    corrects = not right and uniform(mind) < at_count(model.user.corrects, mind.prompts_before)
    return action.reads if corrects else SlotSet(0)


@kernel
def _name(
    model: Model, belief: Belief, action: Action, caller: Caller, said: NumberedReply, slot: int
) -> None:
    mind, layout = caller.mind, model.slots[slot]
    first, end = parts_asked(model, action, slot)
    is_correction = said.head.answer == NO and has(action.reads, slot)
    if is_correction and has_parts(layout) and uniform(mind) < _CORRECTS_A_PIECE:
        while first < end - 1 and belief.parts[first].held == caller.wishes[first].goal:
            first += 1
        while end > first + 1 and belief.parts[end - 1].held == caller.wishes[end - 1].goal:
            end -= 1
    method = method_of(action) if slot == action.slot else SPEECH
    marked = layout.siblings == 0 or has_parts(layout) or uniform(mind) >= model.channel.unmarked
    for part in range(first, end):
        vocabulary, value = vocabulary_of(model, part, method), caller.wishes[part].goal
        if model.user.slips > 0.0 and uniform(mind) < model.user.slips:
            value = draw_value(model, vocabulary, mind)
        mention = add_mention(said, part, value)
        mention.method, mention.marked = method, marked
        mind.seconds += value_of(model, vocabulary, 0 if value == UNLISTED else value).seconds
