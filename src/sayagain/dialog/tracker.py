"""The belief tracker: `start`, then `update` after every action. The task model of eq. 5."""

from sayagain.acts import ACCEPT, ASK_CONFIRM, CHOOSE, GREET, GROUND, QUERY, READ_BACK, RELAX
from sayagain.dialog.action import Action, asks_yes_or_no, is_open, parts_asked, subject, takes_turn
from sayagain.dialog.allowed import empty_slots
from sayagain.dialog.answers import expect_after_reading, note_answer, weigh_answer
from sayagain.dialog.belief import LIKELIEST, Belief, forget_all
from sayagain.dialog.candidates import admit, rank
from sayagain.dialog.choices import weigh_choice, weigh_relaxing
from sayagain.dialog.evidence import Evidence, is_guess
from sayagain.dialog.hearing import NEVER_SURE, hear, hear_denial, hear_nothing
from sayagain.dialog.last_heard import discounted
from sayagain.dialog.matches import count_matches
from sayagain.dialog.pieces import prepare_parts
from sayagain.dialog.search import most_narrowing
from sayagain.dialog.settling import settle
from sayagain.dialog.understanding import naming_chance, understand
from sayagain.kernels import Array, kernel, subroutine
from sayagain.models.asr import is_score, open_prompt_odds
from sayagain.models.tables import ANSWERS, DIGITS, LIST, NO, SPEECH, YES, Model, value_of, vocabulary_of
from sayagain.models.user import MISREADS_WHEN_LOST
from sayagain.sets import NONE, SlotSet, bit, has, members, size_of

MAY_CHANGE_MIND = 0.005
"""Even where the model has callers keep their goals, a live one who names a new value is listened to."""
CHANGES_MIND_WITH_NO = 0.2


@kernel
def start(model: Model, belief: Belief, holding: int) -> None:
    forget_all(model, belief, holding)
    _review_search(model, belief)


@subroutine
def know(model: Model, belief: Belief, index: int, values: Array) -> None:
    """Take a slot's value as given, before the first turn."""
    call, layout = belief.call, model.slots[index]
    for position in range(layout.first_part, layout.end_part):
        part = belief.parts[position]
        part.held, part.held_probability, part.others_level, part.unlisted = (
            values[position - layout.first_part],
            1.0,
            0.0,
            0.0,
        )
        part.weights[admit(part, part.held, 0.0)] = 1.0
        rank(part)
    belief.slots[index].probability, belief.slots[index].unlisted_probability = 1.0, 0.0
    call.held |= bit(index)
    call.known |= bit(index)
    call.accepted |= bit(index)
    call.confirmed |= bit(index)
    call.matches_stale = True
    _review_search(model, belief)


@kernel
def update(model: Model, belief: Belief, action: Action, evidence: Evidence) -> None:
    """`evidence` is read only if the action takes a turn. Understanding may add mentions to it."""
    call = belief.call
    if not takes_turn(action.act):
        if action.act == ACCEPT:
            call.accepted |= bit(action.slot)
        call.queried |= action.act == QUERY
        return
    call.turns += 1
    call.mentioned, call.contradicted, call.heard_score = 0, 0, 0.0
    call.misses += 2 if evidence.turn.silent else 1
    if not evidence.turn.silent:
        _listen(model, belief, action, evidence)
    call.unanswered = asks_yes_or_no(action.act) and evidence.turn.answer < 0 and not call.mentioned
    about = action.asks | action.reads
    for index in members(about):
        belief.slots[index].prompts += 1
        belief.slots[index].uses[action.act] += 1
    call.referred |= about | call.mentioned
    call.current = action.slot
    if action.act == RELAX and (evidence.turn.answer >= 0 or belief.slots[action.slot].uses[RELAX] > 1):
        call.relaxed |= action.reads
    _review_search(model, belief)


@kernel
def _listen(model: Model, belief: Belief, action: Action, evidence: Evidence) -> None:
    call = belief.call
    understand(model, belief, action, evidence)
    denied = _note_mentions(model, belief, action, evidence)
    touched = (action.asks | action.reads | call.mentioned | denied) & ~call.known
    if action.reads:
        note_answer(model, belief, action, evidence)
    pick = NONE
    for index in members(touched):
        if model.slots[index].type != LIST:
            prepare_parts(model, belief, action, evidence, index)
        if action.act == CHOOSE and index == action.slot:
            pick = weigh_choice(model, belief, action, evidence)
        elif action.act == RELAX and index == action.slot:
            weigh_relaxing(model, belief, action, evidence)
        elif has(action.reads, index):
            expect_after_reading(model, belief, action, evidence, index)
        else:
            _expect_value(model, belief, action, evidence, index)
    _hear_mentions(model, belief, action, evidence, pick)
    if action.reads and action.act != RELAX:
        weigh_answer(model, belief, action, evidence)
    if call.holding == LIKELIEST:
        call.accepted &= ~touched
    changed = SlotSet(0)
    for index in members(touched):
        if settle(model, belief, action, evidence, index):
            changed |= bit(index)
    _note_agreement(model, belief, action, evidence, changed, denied)
    if model.user.loses_place > 0.0:
        _track_place(model, belief, action)


@kernel
def _note_mentions(model: Model, belief: Belief, action: Action, evidence: Evidence) -> SlotSet:
    """Returns the slots in which a value was denied."""
    call, denied, scores, scored = belief.call, SlotSet(0), 0.0, 0
    for position in range(evidence.turn.mentions):
        mention = evidence.mentions[position]
        index, held = model.parts[mention.part].slot, belief.parts[mention.part].held
        if has(call.known, index):
            continue
        if mention.denied:
            denied |= bit(index)
            if mention.values[0] == held:
                call.contradicted |= bit(index)
            continue
        if not has(call.mentioned, index):
            belief.slots[index].mentioned_parts = 0
        belief.slots[index].mentioned_parts += 1
        call.mentioned |= bit(index)
        if is_guess(mention):
            continue
        call.misses = 0
        vocabulary = vocabulary_of(model, mention.part, mention.method)
        if held != NONE and mention.values[0] != held:
            sounds_alike = (
                value_of(model, vocabulary, mention.values[0]).sound
                == value_of(model, vocabulary, held).sound
            )
            if mention.method != SPEECH or not sounds_alike:
                call.contradicted |= bit(index)
        if is_score(vocabulary, mention.scores[0]):
            scores, scored = scores + discounted(model, mention.scores[0], mention), scored + 1
    if is_score(model.vocabularies[ANSWERS], evidence.turn.answer_score):
        scores, scored = scores + evidence.turn.answer_score, scored + 1
    if denied or evidence.turn.answer >= 0:
        call.misses = 0
    call.heard_score = min(max(scores / max(scored, 1), 0.0), 1.0)
    return denied


@kernel
def _expect_value(model: Model, belief: Belief, action: Action, evidence: Evidence, index: int) -> None:
    """For a slot that was not read out: set how likely a mention was, and weigh the lack of one."""
    slot, layout, mentioned = belief.slots[index], model.slots[index], has(belief.call.mentioned, index)
    says = naming_chance(model, belief, action, index)
    if action.act == ASK_CONFIRM and evidence.turn.answer == NO:
        says = 0.05
    if mentioned and (layout.type != LIST or not has(belief.call.held, index)):
        # Parts do not come by accident; and live callers offer values at prompts where simulated ones do not.
        says = 1.0 if layout.type != LIST else max(says, model.user.volunteers / len(model.slots))
    slot.says = slot.says_if_held = says + NEVER_SURE * (1.0 - says)
    if has(action.asks, index) and (not mentioned if layout.type == LIST else layout.type != DIGITS):
        first, end = parts_asked(model, belief, action, index)
        for part in range(first, end):
            if belief.parts[part].mentioned_at != belief.call.turns:
                hear_nothing(model, belief, part, action.method, says)


@kernel
def _hear_mentions(model: Model, belief: Belief, action: Action, evidence: Evidence, pick: int) -> None:
    call, open_odds = belief.call, 1.0
    if is_open(action.act):
        open_odds = open_prompt_odds(model, len(model.slots) if action.act == GREET else size_of(action.asks))
    for position in range(evidence.turn.mentions):
        mention = evidence.mentions[position]
        index = model.parts[mention.part].slot
        if position == pick or has(call.known, index):
            continue
        if mention.denied:
            hear_denial(model, belief.parts[mention.part], mention)
            continue
        new_goal = 0.0
        if belief.parts[mention.part].hearings:
            new_goal = max(model.user.changes_mind, MAY_CHANGE_MIND)
            if evidence.turn.answer == NO and action.act != CHOOSE and has(call.held & ~action.reads, index):
                new_goal = max(new_goal, CHANGES_MIND_WITH_NO)
            if model.slots[index].type != LIST:
                new_goal = min(new_goal * (1.0 if has(action.asks | action.reads, index) else 100.0), 1.0)
        hear(model, belief, belief.slots[index], mention, new_goal, open_odds)


@kernel
def _note_agreement(
    model: Model, belief: Belief, action: Action, evidence: Evidence, changed: SlotSet, denied: SlotSet
) -> None:
    """Keep what the caller said apart from what we believe: no belief stands in for a yes or undoes a no."""
    call, answer = belief.call, evidence.turn.answer
    if call.holding == LIKELIEST:
        call.confirmed &= ~call.contradicted
    if changed & call.disputed or (answer == NO and action.reads & call.disputed and action.slot != NONE):
        call.disputed = 0
    if answer == YES and asks_yes_or_no(action.act):
        call.confirmed |= action.reads & ~(changed | call.contradicted)
        call.disputed &= ~action.reads
    elif answer == NO and action.act != RELAX:
        call.disputed |= _unexplained(belief, action.reads, changed)
    restated = call.mentioned & ~call.contradicted
    call.disputed = (call.disputed | denied & call.contradicted & ~changed) & call.held & ~restated
    call.confirmed &= ~call.disputed
    call.accepted &= ~call.disputed


@kernel
def _unexplained(belief: Belief, read: SlotSet, changed: SlotSet) -> SlotSet:
    """The slots that a no leaves in question. A value that we only inferred from it is one."""
    call = belief.call
    if read & changed:
        return read & changed & ~call.mentioned
    if read & call.contradicted:
        return read & call.contradicted
    return read & ~call.confirmed if read & ~call.confirmed else read


@subroutine
def _track_place(model: Model, belief: Belief, action: Action) -> None:
    """A reply about another slot than the one asked for is the sign of a caller who has lost their place."""
    call = belief.call
    lost = 0.0 if action.act == GROUND or action.act == READ_BACK else call.lost_place
    if action.slot != NONE and action.asks and call.mentioned:
        off_topic = not has(call.mentioned, subject(action)) and not call.mentioned & action.reads
        otherwise = model.channel.misheard + model.channel.ambiguity / 2.0 + 0.01
        if_lost, if_not = (MISREADS_WHEN_LOST, otherwise) if off_topic else (1.0 - MISREADS_WHEN_LOST, 1.0)
        lost = lost * if_lost / (lost * if_lost + (1.0 - lost) * if_not)
    call.lost_place = lost + (1.0 - lost) * model.user.loses_place


@kernel
def _review_search(model: Model, belief: Belief) -> None:
    if model.form.is_search:
        count_matches(model, belief)
        belief.call.narrows_most = most_narrowing(model, belief, empty_slots(model, belief))
