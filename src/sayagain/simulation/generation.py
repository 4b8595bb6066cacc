"""P(sys | a, s) and P(k | sys, s, n): what the caller takes the prompt to be, and what they then know."""

from sayagain.acts import CHOOSE, READING_HEARD, SPEECH
from sayagain.dialog.action import Action, subject
from sayagain.dialog.belief import Belief
from sayagain.dialog.understanding import mistakable_for, refers_back
from sayagain.kernels import kernel, subroutine
from sayagain.models.tables import Model, value_of, vocabulary_of
from sayagain.models.user import at_count, misreading_chance
from sayagain.sets import NONE, bit, has, member, members, size_of
from sayagain.simulation.caller import Caller, switch_stream
from sayagain.simulation.random import below, uniform


@kernel
def hear_prompt(model: Model, belief: Belief, action: Action, caller: Caller) -> None:
    """Update the caller's knowledge. They may hang up."""
    mind, about = caller.mind, action.asks | action.reads
    topic = len(model.slots) if action.slot == NONE else subject(action)
    switch_stream(mind, 1 + topic, caller.knowledge[topic].turns)
    caller.knowledge[topic].turns += 1
    patience = uniform(mind)
    mind.misread_as, mind.prompts_before, mind.corrected = NONE, 0, False
    if model.channel.ambiguity > 0.0 or model.channel.misheard > 0.0 or model.user.loses_place > 0.0:
        _misread(model, belief, action, caller)
        if mind.misread_as != NONE:
            about = bit(mind.misread_as)
    mind.seconds = model.channel.seconds_per_turn
    for slot in members(about):
        mind.prompts_before = max(mind.prompts_before, caller.knowledge[slot].prompts)
        caller.knowledge[slot].prompts += 1
    for slot in members(action.reads):
        for part in range(model.slots[slot].first_part, model.slots[slot].end_part):
            vocabulary = vocabulary_of(model, part, SPEECH)
            mind.seconds += value_of(model, vocabulary, belief.parts[part].held).seconds
    if action.act == CHOOSE:
        vocabulary = vocabulary_of(model, model.slots[action.slot].first_part, SPEECH)
        for value in (action.first_option, action.second_option):
            mind.seconds += value_of(model, vocabulary, value).seconds
    mind.hang_up_chance = at_count(model.user.hangs_up, mind.prompts_before)
    mind.hung_up = patience < mind.hang_up_chance and not mind.stays


@subroutine
def _misread(model: Model, belief: Belief, action: Action, caller: Caller) -> None:
    """Draw whether the caller takes the prompt to be about another slot (eq. 27)."""
    mind, others = caller.mind, mistakable_for(model, belief, action)
    if has(READING_HEARD, action.act):  # hearing all that the agent holds gives a caller their place back
        mind.lost_place = False
    chance = misreading_chance(model, refers_back(belief, action), 1.0 * mind.lost_place)
    if others and uniform(mind) < chance:
        mind.misread_as = member(others, below(mind, size_of(others)))
    mind.lost_place |= uniform(mind) < model.user.loses_place
