"""What the scorer sees of the slot in focus, the call and the task, in terms that suit any slot.

A stored network names its features, so one can be added here, but the meaning of one must not change.
The numbers given to `_squashed` are only the sizes that map to 1. They too are part of a feature's meaning.
"""

import math

from sayagain.acts import ASK_CONFIRM, ASK_KEYPAD, ASK_SPELLING, CONFIRM, READ_BACK, SPEECH
from sayagain.dialog.belief import Belief
from sayagain.dialog.candidates import value_at
from sayagain.dialog.difficulty import difficulty
from sayagain.dialog.manners import unconfirmed_guesses
from sayagain.dialog.reward import loss_if_wrong
from sayagain.kernels import Array, fill, kernel, subroutine
from sayagain.models.tables import ANSWERS, COUNTS, LOST, NO, YES, Model, has_parts, vocabulary_of
from sayagain.models.user import at_count
from sayagain.policy.focus import next_to_ask
from sayagain.sets import NONE, SlotSet, bit, has, members, size_of

FEATURES = (
    "ending", "held", "doubt", "root doubt", "stake", "runner-up", "unlisted", "hang-up risk", "prompts",
    "confirmations", "last answer", "needs a yes", "heard last", "times heard", "error", "parts",
    "piece", "other methods used", "first turn", "difficulty", "slots left", "turns to spare",
    "slots pending", "others' stake", "others' doubt", "read-back risk", "next error", "read-backs",
    "matches", "no match", "lost place", "disputed",
    "turn cost", "wrong cost", "transfer gain", "reading cost", "read-back cost", "second method error",
    "second method cost", "repeats", "answer doubt", "catches", "corrects", "greeting yield", "scored",
    "may read back", "impatience", "risk",
)  # fmt: skip
(
    ENDING, HELD, DOUBT, ROOT_DOUBT, STAKE, RUNNER_UP, UNLISTED, HANG_UP_RISK, PROMPTS,
    CONFIRMATIONS, LAST_ANSWER, NEEDS_YES, HEARD_LAST, TIMES_HEARD, ERROR, PARTS,
    PIECE, OTHER_METHODS, FIRST_TURN, DIFFICULTY, SLOTS_LEFT, SPARE_TURNS,
    SLOTS_PENDING, OTHERS_STAKE, OTHERS_DOUBT, READ_BACK_RISK, NEXT_ERROR, READ_BACKS,
    MATCHES, NO_MATCH, LOST_PLACE, DISPUTED,
    TURN_COST, WRONG_COST, TRANSFER_GAIN, READING_COST, READ_BACK_COST, SECOND_METHOD_ERROR,
    SECOND_METHOD_COST, REPEATS, ANSWER_DOUBT, CATCHES, CORRECTS, GREETING_YIELD, SCORED,
    MAY_READ_BACK, IMPATIENCE, RISK,
) = range(len(FEATURES))  # fmt: skip


@kernel
def stake(model: Model, belief: Belief, slot: int, penalty: float) -> float:
    """Give what committing the held value is expected to lose."""
    return max((1.0 - belief.slots[slot].probability) * loss_if_wrong(model, slot, penalty), 0.0)


@kernel
def turn_cost(model: Model) -> float:
    """Give the least that a turn costs."""
    reward = model.reward
    return -(reward.turn + reward.action + reward.confidence + reward.second * model.channel.seconds_per_turn)


@kernel
def _squashed(amount: float, middle: float) -> float:
    """Map an amount of any size to the range from 0 to 2, with 1 for `middle`."""
    return 2.0 * amount / (amount + middle)


@subroutine
def describe(model: Model, belief: Belief, index: int, penalty: float, features: Array) -> None:
    """Fill in the features for a slot, or for the ending if it is NONE. Each stays within about −1 to 2."""
    fill(features, 0.0)
    turn = max(turn_cost(model), 0.002 * abs(model.reward.success), 1e-9)
    worth = max(model.reward.success + model.reward.completion - model.reward.abandoned, turn)
    _describe_task(model, turn, worth, features)
    _describe_call(model, belief, index, penalty, turn, features)
    if index == NONE:
        features[ENDING] = 1.0
        features[NEEDS_YES] = model.form.must_confirm & belief.call.held & ~belief.call.confirmed != 0
    else:
        _describe_slot(model, belief, index, turn, features)
        features[WRONG_COST] = _squashed(max(loss_if_wrong(model, index, penalty), 0.0), 4.0 * worth)
        if has(belief.call.held, index):
            _describe_value(model, belief, index, stake(model, belief, index, penalty), turn, worth, features)


@kernel
def _describe_task(model: Model, turn: float, worth: float, features: Array) -> None:
    user, answers = model.user, model.vocabularies[ANSWERS]
    features[TURN_COST] = _squashed(turn, 0.01 * worth) - 1.0
    features[TRANSFER_GAIN] = min(
        max(2.0 * (model.reward.transfer - model.reward.abandoned) / worth, -1.0), 2.0
    )
    features[ANSWER_DOUBT] = _squashed(answers.error - answers.loss + user.agrees_wrongly[1], 0.07) - 1.0
    features[CATCHES], features[CORRECTS] = 2.0 * user.catches_implicit[1] - 1.0, 2.0 * user.corrects[1] - 1.0
    features[GREETING_YIELD] = 2.0 * user.gives_after_greeting - 1.0
    features[IMPATIENCE] = _squashed(user.hangs_up[COUNTS - 1], 0.05) - 1.0
    features[SCORED], features[MAY_READ_BACK] = answers.scored, has(model.form.acts, READ_BACK)


@kernel
def _describe_call(
    model: Model, belief: Belief, index: int, penalty: float, turn: float, features: Array
) -> None:
    call, others = belief.call, ~SlotSet(0) if index == NONE else ~bit(index)
    others_stake, others_right, seconds, most_prompts, read_backs = 0.0, 1.0, 0.0, 0, 0
    for other in members(call.held):
        seconds += model.slots[other].seconds
        most_prompts = max(most_prompts, belief.slots[other].prompts)
        read_backs = max(read_backs, belief.slots[other].uses[READ_BACK])
        if other != index:
            others_stake += stake(model, belief, other, penalty)
            others_right *= belief.slots[other].probability
    left = size_of(call.required & ~call.held & others)
    pending = size_of(call.held & ~call.accepted & others)
    features[FIRST_TURN], features[LOST_PLACE] = call.turns == 0, call.lost_place
    features[DIFFICULTY] = _squashed(difficulty(model, call, 0.0), 1.0) - 1.0
    features[SLOTS_LEFT], features[SLOTS_PENDING] = _squashed(left, 2.0), _squashed(pending, 1.0) / 2.0
    features[SPARE_TURNS] = 2.0 / (1.0 + max(model.form.max_turns - call.turns - left, 0))
    features[OTHERS_STAKE], features[OTHERS_DOUBT] = _squashed(others_stake, 5.0 * turn), 1.0 - others_right
    features[READ_BACK_RISK] = _squashed(at_count(model.user.hangs_up, most_prompts), 0.05)
    features[READ_BACKS] = _squashed(read_backs, 1.0) / 2.0
    features[READ_BACK_COST] = _squashed(-model.reward.second * seconds, turn)
    if model.form.is_search:
        features[MATCHES] = _squashed(call.matches, 4.0 * model.form.results) / 2.0
        features[NO_MATCH] = call.matches == 0


@kernel
def _describe_slot(model: Model, belief: Belief, index: int, turn: float, features: Array) -> None:
    slot, layout, following = belief.slots[index], model.slots[index], next_to_ask(model, belief)
    part, parts = belief.parts[layout.first_part], layout.end_part - layout.first_part
    features[UNLISTED], features[ERROR] = math.sqrt(slot.unlisted_probability), 2.0 * layout.error
    features[REPEATS] = 2.0 * vocabulary_of(model, layout.first_part, SPEECH).repeats - 1.0
    features[HANG_UP_RISK] = _squashed(at_count(model.user.hangs_up, slot.prompts), 0.05)
    features[PROMPTS] = _squashed(slot.prompts, 3.0)
    features[CONFIRMATIONS] = _squashed(slot.uses[CONFIRM] + slot.uses[ASK_CONFIRM], 2.0)
    features[OTHER_METHODS] = _squashed(slot.uses[ASK_SPELLING] + slot.uses[ASK_KEYPAD], 1.0)
    answer = slot.last_answer
    features[LAST_ANSWER] = (
        1.0 if answer == YES else -1.0 if answer == NO else -0.5 if answer == LOST else 0.0
    )
    features[HEARD_LAST] = -1.0 if part.last_heard == LOST else 1.0 * (part.last_heard == part.held != NONE)
    features[READING_COST] = _squashed(-model.reward.second * layout.seconds, turn)
    features[SECOND_METHOD_ERROR] = _squashed(layout.second_method_error, 0.1)
    if layout.second_method_error < 1.0:
        charge = model.reward.spell if has(layout.acts, ASK_SPELLING) else model.reward.keypad
        features[SECOND_METHOD_COST] = _squashed(
            -charge - model.reward.second * layout.second_method_seconds, 2.0 * turn
        )
    if has_parts(layout):
        features[PARTS], features[PIECE] = _squashed(parts, 5.0), (slot.piece_end - slot.piece_start) / parts
    if following != NONE and following != index:
        features[NEXT_ERROR] = (
            0.5 + model.slots[following].error + _squashed(belief.slots[following].prompts, 2.0) / 2.0
        )


@kernel
def _describe_value(
    model: Model, belief: Belief, index: int, at_stake: float, turn: float, worth: float, features: Array
) -> None:
    call, slot, part = belief.call, belief.slots[index], belief.parts[model.slots[index].first_part]
    doubt = max(1.0 - slot.probability, 0.0)
    features[HELD], features[DOUBT], features[ROOT_DOUBT] = 1.0, 2.0 * doubt, 2.0 * math.sqrt(doubt)
    features[STAKE], features[RISK] = _squashed(at_stake, 5.0 * turn), _squashed(at_stake, 0.1 * worth)
    features[RUNNER_UP] = slot.runner_up_probability / (doubt + 1e-6)
    features[NEEDS_YES] = has(
        model.form.must_confirm & ~call.confirmed | unconfirmed_guesses(model, belief), index
    )
    features[DISPUTED] = has(call.disputed, index)
    if part.held == value_at(part, part.best):
        features[TIMES_HEARD] = _squashed(part.times_heard[part.best], 1.0)
