"""What the scorer sees: the slot in focus and the rest of the call, in terms that suit any slot."""

import math

from sayagain.acts import ASK_CONFIRM, ASK_KEYPAD, ASK_SPELLING, CONFIRM, READ_BACK
from sayagain.dialog.belief import Belief, difficulty
from sayagain.dialog.candidates import value_at
from sayagain.kernels import Array, fill, kernel
from sayagain.models.tables import LIST, LOST, NO, YES, Model
from sayagain.models.user import at_count
from sayagain.policy.focus import next_to_ask
from sayagain.sets import NONE, SlotSet, bit, has, members, size_of

FEATURES = (
    "ending", "held", "doubt", "root doubt", "stake", "runner-up", "unlisted", "hang-up risk", "prompts",
    "confirmations", "last answer", "needs a yes", "heard last", "times heard", "error", "parts",
    "piece", "other methods used", "first turn", "difficulty", "slots left", "turns to spare",
    "slots pending", "others' stake", "others' doubt", "read-back risk", "next error", "read-backs",
    "matches", "no match", "lost place", "disputed",
)  # fmt: skip
(
    ENDING, HELD, DOUBT, ROOT_DOUBT, STAKE, RUNNER_UP, UNLISTED, HANG_UP_RISK, PROMPTS,
    CONFIRMATIONS, LAST_ANSWER, NEEDS_YES, HEARD_LAST, TIMES_HEARD, ERROR, PARTS,
    PIECE, OTHER_METHODS, FIRST_TURN, DIFFICULTY, SLOTS_LEFT, SPARE_TURNS,
    SLOTS_PENDING, OTHERS_STAKE, OTHERS_DOUBT, READ_BACK_RISK, NEXT_ERROR, READ_BACKS,
    MATCHES, NO_MATCH, LOST_PLACE, DISPUTED,
) = range(len(FEATURES))  # fmt: skip


@kernel
def stake(model: Model, belief: Belief, slot: int) -> float:
    """What committing the held value is expected to lose."""
    return (1.0 - belief.slots[slot].probability) * (
        model.reward.success + model.reward.completion - model.slots[slot].wrong_reward + belief.call.penalty
    )


@kernel
def turn_cost(model: Model) -> float:
    """The least that a turn costs."""
    reward = model.reward
    return -(reward.turn + reward.action + reward.confidence + reward.second * model.channel.seconds_per_turn)


@kernel
def _saturating(amount: float, half: float) -> float:
    return amount / (amount + half)


@kernel
def describe(model: Model, belief: Belief, index: int, features: Array) -> None:
    """Every feature stays within about [−1, 2] whatever a live call does."""
    call = belief.call
    fill(features, 0.0)
    unit = max(turn_cost(model), 0.002 * abs(model.reward.success), 1e-9)
    others_stake, others_right, most_prompts, read_backs = 0.0, 1.0, 0, 0
    others = ~SlotSet(0) if index == NONE else ~bit(index)
    left, pending = (
        size_of(model.form.required & ~call.held & others),
        size_of(call.held & ~call.accepted & others),
    )
    for other in members(call.held):
        most_prompts = max(most_prompts, belief.slots[other].prompts)
        read_backs = max(read_backs, belief.slots[other].uses[READ_BACK])
    for other in members(call.held & others):
        others_stake += max(stake(model, belief, other), 0.0)
        others_right *= belief.slots[other].probability
    features[FIRST_TURN], features[LOST_PLACE] = call.turns == 0, call.lost_place
    features[DIFFICULTY] = 2.0 * _saturating(difficulty(model, call, 0.0), 1.0) - 1.0
    features[SLOTS_LEFT], features[SLOTS_PENDING] = 2.0 * _saturating(left, 2.0), _saturating(pending, 1.0)
    features[SPARE_TURNS] = 2.0 / (1.0 + max(model.form.max_turns - call.turns - left, 0))
    features[OTHERS_STAKE], features[OTHERS_DOUBT] = (
        2.0 * _saturating(others_stake, 5.0 * unit),
        1.0 - others_right,
    )
    features[READ_BACK_RISK] = 2.0 * _saturating(at_count(model.user.hangs_up, most_prompts), 0.05)
    features[READ_BACKS] = _saturating(read_backs, 1.0)
    if model.form.is_search:
        features[MATCHES], features[NO_MATCH] = (
            _saturating(call.matches, 4.0 * model.form.results),
            call.matches == 0,
        )
    if index == NONE:
        features[ENDING] = 1.0
        features[NEEDS_YES] = model.form.must_confirm & call.held & ~call.confirmed != 0
        return
    following = next_to_ask(model, belief)
    if following != NONE and following != index:
        features[NEXT_ERROR] = (
            0.5 + model.slots[following].error + _saturating(belief.slots[following].prompts, 2.0)
        )
    _describe_slot(model, belief, index, unit, features)


@kernel
def _describe_slot(model: Model, belief: Belief, index: int, unit: float, features: Array) -> None:
    call, slot, layout = belief.call, belief.slots[index], model.slots[index]
    part, parts = belief.parts[layout.first_part], layout.end_part - layout.first_part
    features[UNLISTED], features[ERROR] = math.sqrt(slot.unlisted_probability), 2.0 * layout.error
    features[HANG_UP_RISK] = 2.0 * _saturating(at_count(model.user.hangs_up, slot.prompts), 0.05)
    features[PROMPTS] = 2.0 * _saturating(slot.prompts, 3.0)
    features[CONFIRMATIONS] = 2.0 * _saturating(slot.uses[CONFIRM] + slot.uses[ASK_CONFIRM], 2.0)
    features[OTHER_METHODS] = 2.0 * _saturating(slot.uses[ASK_SPELLING] + slot.uses[ASK_KEYPAD], 1.0)
    features[LAST_ANSWER] = (
        1.0
        if slot.last_answer == YES
        else -1.0
        if slot.last_answer == NO
        else -0.5 * (slot.last_answer == LOST)
    )
    features[HEARD_LAST] = (
        -1.0 if part.last_heard == LOST else 1.0 * (part.last_heard == part.held and part.hearings > 0)
    )
    if layout.type != LIST:
        features[PARTS], features[PIECE] = (
            2.0 * _saturating(parts, 5.0),
            (slot.piece_end - slot.piece_start) / parts,
        )
    if not has(call.held, index):
        return
    doubt = max(1.0 - slot.probability, 0.0)
    features[HELD], features[DOUBT], features[ROOT_DOUBT] = 1.0, 2.0 * doubt, 2.0 * math.sqrt(doubt)
    features[STAKE] = 2.0 * _saturating(max(stake(model, belief, index), 0.0), 5.0 * unit)
    features[RUNNER_UP] = slot.runner_up_probability / (doubt + 1e-6)
    features[NEEDS_YES] = has(model.form.must_confirm & ~call.confirmed, index)
    features[DISPUTED] = has(call.disputed, index)
    if part.held == value_at(part, part.best):
        features[TIMES_HEARD] = 2.0 * _saturating(part.times_heard[part.best], 1.0)
