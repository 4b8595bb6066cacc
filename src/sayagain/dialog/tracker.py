"""The belief tracker, which is the task model of Pietquin and Dutoit's eq. 5.

A slot is a run of parts: a list has one, and a seven-digit number seven. Each part has a belief b over the
caller's goal g, which starts as the prior. After a prompt, a reply brings an answer a (yes, no or neither)
and perhaps a result r for the part, and

    b′(g) ∝ P(a | g) · {b(g) · [s(g) · L(g) + 1 − s(g)]  +  m · prior(g) · L(g)}.

    P(a | g)  The likelihood of the answer. It has one value for the goal that was read out, and another
              for all the rest (`answers`, `choices`).
    s(g)      The chance that the caller names the part at this prompt, given the answer (`understanding`).
    L(g)      The likelihood ratio of r, against their having named nothing (`results`, `evidence`).
              An open slot's kind applies this part of the rule itself (`attempts`).
    m         The chance that they have just changed their mind.

These are the probabilities that the simulator draws from. Slots are taken as independent, but for two
links: all errors inform one estimate of how hard the caller is (`difficulty`), and a no to several values
is shared among them. The agent then holds one value for each slot (`settling`, `whole_values`), and keeps
what the caller agreed to apart from what it believes (`agreement`). Last come the task's own ties between
slots (`relations`).

Call `start`, and then `update` after every action. `live` has the steps that only live calls take.
"""

from sayagain.acts import ACCEPT, ASK_CONFIRM, CHOOSE, QUERY, RELAX, SPEECH
from sayagain.dialog.action import (
    Action,
    method_of,
    open_prompt_odds,
    parts_asked,
    takes_turn,
    wants_yes_or_no,
)
from sayagain.dialog.agreement import note_agreement
from sayagain.dialog.allowed import empty_slots
from sayagain.dialog.answers import expect_after_reading, is_clearly_heard, note_answer, weigh_answer
from sayagain.dialog.belief import (
    LIKELIEST,
    Belief,
    forget_value,
    reset_to_prior,
)
from sayagain.dialog.choices import find_pick, weigh_choice, weigh_relaxing
from sayagain.dialog.evidence import NamingChances
from sayagain.dialog.last_heard import discounted
from sayagain.dialog.manners import costly_slots, count_setbacks
from sayagain.dialog.matches import count_matches
from sayagain.dialog.numbered import NumberedMention, NumberedReply, is_exact, is_guess
from sayagain.dialog.pieces import prepare_parts
from sayagain.dialog.relations import reopen_dependents, resolve_clashes, review_needs
from sayagain.dialog.results import FIRM, remembered
from sayagain.dialog.scratch import Scratch
from sayagain.dialog.search import most_narrowing
from sayagain.dialog.settling import settle
from sayagain.dialog.understanding import naming_chance, track_place, understand
from sayagain.dialog.weighing import weigh_denial, weigh_loss, weigh_mention
from sayagain.kernels import kernel
from sayagain.models.asr import NEVER_SURE, is_score
from sayagain.models.tables import (
    ANSWERS,
    LOST,
    NO,
    YES,
    Model,
    has_parts,
    parts_sound_alike,
    sound_of,
    vocabulary_of,
)
from sayagain.sets import NONE, SlotSet, bit, has, member, members

# Assumptions about live callers, who do these things even where the model's callers do not.
MAY_CHANGE_MIND = 0.005
"""The least chance that a value named for a slot is a new wish."""
_CHANGES_MIND_WITH_NO = 0.2
"""The same, where a no comes with a value for a slot that was not read out."""
_BREAKS_IN_TO_CHANGE = 100.0
"""The factor on m for a number or a date given unasked, which is seldom a recognizer's insertion."""
_CHANGES_A_PART = 0.0003
"""The least m for one part of a date that was asked for again. On real calls, such a change is an error."""
_ANSWERS_AFTER_NO = 0.05
"""The chance that a caller who objects to a value said in passing also answers the question."""


@kernel
def start(model: Model, belief: Belief, holding: int, penalty: float) -> None:
    """Begin a call. `holding` says which value the agent holds for a slot, such as LIKELIEST.

    `penalty` is what the strategy adds to the cost of a wrong call.
    """
    reset_to_prior(model, belief, holding)
    belief.call.costly = costly_slots(model, penalty)
    review(model, belief)


@kernel
def update(model: Model, belief: Belief, action: Action, reply: NumberedReply, scratch: Scratch) -> None:
    """Update the belief after an action. The reply is read only if the action takes a turn."""
    call = belief.call
    if not takes_turn(action):
        if action.act == ACCEPT:
            call.accepted |= bit(action.slot)
        call.queried |= action.act == QUERY
        return
    call.turns += 1
    call.misses += 2 if reply.head.silent else 1  # `_note_mentions` clears it if anything is understood
    call.heard_score, scratch.turn.mentioned, call.clashed, call.has_agreed_to_all = 0.0, 0, 0, False
    skipped = skipped_by(model, action) if reply.head.skips else SlotSet(0)
    if skipped:
        forget_value(model, belief, member(skipped, 0))
        call.skipped, call.misses = call.skipped | skipped, 0
    elif not reply.head.silent:
        call.held, call.dormant = call.held | call.dormant, 0  # `review` separates them again
        understand(model, belief, action, reply, scratch.reply)
        weigh_reply(model, belief, action, scratch)
    about, is_answered = action.asks | action.reads, reply.head.answer != LOST or skipped != 0
    for index in members(about):
        belief.slots[index].prompts += 1
        belief.slots[index].uses[action.act] += 1
    call.unanswered = wants_yes_or_no(action) and not is_answered and not scratch.turn.mentioned
    call.referred |= about | scratch.turn.mentioned
    call.current = action.slot
    if action.act == RELAX and (is_answered or belief.slots[action.slot].uses[RELAX] > 1):
        call.relaxed |= action.reads
    count_setbacks(model, belief, action)
    review(model, belief)


@kernel
def skipped_by(model: Model, action: Action) -> SlotSet:
    """Find the slot that "skip that" declines: the only one that the prompt is about, if it is skippable."""
    about = action.asks if action.asks else action.reads
    return about & model.form.skippable if about & (about - 1) == 0 else SlotSet(0)


@kernel
def weigh_reply(model: Model, belief: Belief, action: Action, scratch: Scratch) -> None:
    """Apply the equation above to each slot that the prompt or the reply touched."""
    call, turn = belief.call, scratch.turn
    _note_mentions(model, belief, scratch)
    touched = (action.asks | action.reads | turn.mentioned | turn.denied) & ~call.known
    pick = find_pick(model, action, scratch.reply) if action.act == CHOOSE else NONE
    if action.reads:
        note_answer(model, belief, action, scratch)
    for index in members(touched):  # each branch below sets s(g) for the slot
        if has_parts(model.slots[index]):
            prepare_parts(model, belief, action, scratch, index)
        if action.act == CHOOSE and index == action.slot:
            weigh_choice(model, belief, action, scratch, pick)
        elif action.act == RELAX and index == action.slot:
            weigh_relaxing(model, belief, action, scratch)
        elif has(action.reads, index):
            expect_after_reading(model, belief, action, scratch, index)
        else:
            _expect_value(model, belief, action, scratch, index)
    _weigh_mentions(model, belief, action, scratch, pick)
    if action.reads and action.act != RELAX:
        weigh_answer(model, belief, action, scratch)

    if call.holding == LIKELIEST:  # new evidence reopens an accepted slot
        call.accepted &= ~touched
    changed = SlotSet(0)
    for index in members(touched):
        if settle(model, belief, action, scratch, index):
            changed |= bit(index)
    answer = scratch.reply.head.answer
    is_clear_yes = wants_yes_or_no(action) and answer == YES and is_clearly_heard(model, scratch)
    note_agreement(call, action, turn, answer, is_clear_yes, changed)
    if changed & model.form.distinct:
        resolve_clashes(model, belief, changed)
    if changed and model.form.conditional:
        reopen_dependents(model, belief, changed)
    if model.user.loses_place > 0.0:
        call.lost_place = track_place(model, call.lost_place, action, turn.mentioned)


@kernel
def _note_mentions(model: Model, belief: Belief, scratch: Scratch) -> None:
    """Note which slots the reply names, denies and contradicts, its mean score, and whether it is a miss."""
    call, turn, head, scores, scored = belief.call, scratch.turn, scratch.reply.head, 0.0, 0
    turn.denied = turn.contradicted = 0
    for index in range(len(model.slots)):
        scratch.slots[index].named_parts = 0
    for position in range(head.count):
        mention = scratch.reply.mentions[position]
        index = model.parts[mention.part].slot
        if has(call.known, index):
            continue
        if _contradicts(model, mention, belief.parts[mention.part].held):
            turn.contradicted |= bit(index)
        if mention.denied:
            turn.denied |= bit(index)
            continue
        turn.mentioned |= bit(index)
        scratch.slots[index].named_parts |= bit(mention.part - model.slots[index].first_part)
        belief.slots[index].nearly_matched |= not is_exact(mention)
        if not is_guess(mention):
            call.misses = 0
            if is_score(vocabulary_of(model, mention.part, mention.method), mention.scores[0]):
                scores, scored = scores + discounted(model, mention.scores[0], mention), scored + 1
    if is_score(model.vocabularies[ANSWERS], head.answer_score):
        scores, scored = scores + head.answer_score, scored + 1
    if turn.denied or head.answer != LOST:
        call.misses = 0
    call.heard_score = min(max(scores / max(scored, 1), 0.0), 1.0)


@kernel
def _contradicts(model: Model, mention: NumberedMention, held: int) -> bool:
    """Tell whether a mention denies the held value, or names one that sounds or is spelled otherwise."""
    value, vocabulary = mention.values[0], vocabulary_of(model, mention.part, mention.method)
    if mention.denied:
        return value == held
    if held == NONE or value == held or is_guess(mention):
        return False
    sounds_alike = sound_of(model, vocabulary, value) == sound_of(model, vocabulary, held)
    return mention.method != SPEECH or not sounds_alike


@kernel
def _expect_value(model: Model, belief: Belief, action: Action, scratch: Scratch, index: int) -> None:
    """Note for a slot that was not read out how likely a mention was, and weigh the lack of one."""
    notes, layout = scratch.slots[index], model.slots[index]
    naming = naming_chance(model, belief, action, index)
    if action.act == ASK_CONFIRM and scratch.reply.head.answer == NO:
        naming = _ANSWERS_AFTER_NO
    if notes.named_parts and has_parts(layout):  # several parts do not come by accident
        naming = 1.0
    elif notes.named_parts and not has(belief.call.held, index):  # live callers volunteer at any prompt
        naming = max(naming, model.user.volunteers / len(model.slots))
    notes.naming = notes.naming_if_held = naming + NEVER_SURE * (1.0 - naming)
    if has(action.asks, index) and not parts_sound_alike(model, index):  # `pieces` has weighed lost digits
        first, end = parts_asked(model, action, index)
        for part in range(first, end):
            if not has(notes.named_parts, part - layout.first_part):
                weigh_loss(model, belief, part, method_of(action), naming, scratch.evidence)


@kernel
def _weigh_mentions(model: Model, belief: Belief, action: Action, scratch: Scratch, pick: int) -> None:
    """Weigh every mention but `pick`, which `weigh_choice` has weighed."""
    prompt_odds = open_prompt_odds(model, action)
    for position in range(scratch.reply.head.count):
        mention = scratch.reply.mentions[position]
        index = model.parts[mention.part].slot
        if position == pick or has(belief.call.known, index):
            continue
        if mention.denied:
            weigh_denial(model, belief, mention, scratch.evidence)
        else:
            changes = _change_of_mind(model, belief, action, scratch.reply.head.answer, mention)
            chances = NamingChances(scratch.slots[index].naming, scratch.slots[index].naming_if_held, changes)
            weigh_mention(model, belief, mention, chances, prompt_odds, scratch.evidence)


@kernel
def _change_of_mind(
    model: Model, belief: Belief, action: Action, answer: int, mention: NumberedMention
) -> float:
    """Give m of the equation above."""
    part, index = belief.parts[mention.part], model.parts[mention.part].slot
    vocabulary = vocabulary_of(model, mention.part, mention.method)
    if part.hearings == 0:
        return 0.0
    blank = model.parts[mention.part].blank
    is_digit = vocabulary.shared_by_parts and mention.trust >= FIRM and mention.values[0] != blank
    if is_digit and remembered(part, vocabulary, mention.method) and part.last_heard != blank:
        return 0.0  # `pieces` tells a new number by the whole reply, and not by one digit
    chance = max(model.user.changes_mind, MAY_CHANGE_MIND)
    is_asked_again = has(action.asks, index) and answer != NO
    if answer == NO and action.act != CHOOSE and has(belief.call.held & ~action.reads, index):
        chance = max(chance, _CHANGES_MIND_WITH_NO)
    if has_parts(model.slots[index]) and not has(action.asks | action.reads, index):
        chance *= _BREAKS_IN_TO_CHANGE
    elif is_asked_again and has_parts(model.slots[index]) and not parts_sound_alike(model, index):
        chance = max(model.user.changes_mind, _CHANGES_A_PART)
    return min(chance, 1.0)


@kernel
def review(model: Model, belief: Belief) -> None:
    """Bring up to date what follows from the held values: the needed slots, and a search's matches."""
    review_needs(model, belief)
    if model.form.is_search:
        count_matches(model, belief)
        belief.call.narrows_most = most_narrowing(model, belief, empty_slots(model, belief))
