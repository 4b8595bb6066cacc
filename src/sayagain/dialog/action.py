"""An action: an act, with the slots that it asks for and those whose held values it reads out."""

from sayagain.acts import (
    ABOUT_ONE_SLOT,
    ASK_PIECE,
    ASKING_FOR_OTHERS,
    ASKING_FOR_SLOT,
    BY_KEYPAD,
    BY_SPELLING,
    CHOOSE,
    GREET,
    KEYPAD,
    OPEN_QUESTIONS,
    READING_ALL,
    READING_HEARD,
    READING_SLOT,
    SPEECH,
    SPELL,
    TAKING_A_TURN,
    TRANSFER,
    WANTING_YES_OR_NO,
)
from sayagain.dialog.belief import Belief
from sayagain.kernels import Record, kernel
from sayagain.models.tables import Model
from sayagain.sets import NONE, SlotSet, bit, has, member, size_of


class Action(Record):
    act: int
    slot: int
    """The slot that it is about, or NONE. `ask_confirm` confirms it, and `transfer` gives up on it."""
    asks: SlotSet
    reads: SlotSet
    piece_start: int
    piece_end: int
    """The run of parts that a question about a piece asks for."""
    first_option: int
    second_option: int
    """The two values that `choose` offers."""


@kernel
def fill_action(model: Model, belief: Belief, action: Action, act: int, slot: int, others: SlotSet) -> None:
    """Fill in an action from its row of the table of acts. `others` is what it asks for besides its slot."""
    action.act, action.slot = act, slot if has(ABOUT_ONE_SLOT, act) or act == TRANSFER else NONE
    action.asks, action.reads = 0, 0
    if has(ASKING_FOR_SLOT, act):
        action.asks = bit(slot)
    elif has(ASKING_FOR_OTHERS, act):
        action.asks = others
    if has(READING_SLOT, act):
        action.reads = bit(slot)
    elif has(READING_HEARD, act):
        action.reads = belief.call.held & ~belief.call.known
    elif has(READING_ALL, act):
        action.reads = belief.call.held
    if act == ASK_PIECE:
        action.piece_start, action.piece_end = belief.slots[slot].piece_start, belief.slots[slot].piece_end
    elif act == CHOOSE:
        action.first_option = belief.parts[model.slots[slot].first_part].held
        action.second_option = belief.slots[slot].runner_up


@kernel
def takes_turn(action: Action) -> bool:
    return has(TAKING_A_TURN, action.act)


@kernel
def wants_yes_or_no(action: Action) -> bool:
    return has(WANTING_YES_OR_NO, action.act)


@kernel
def is_open_question(action: Action) -> bool:
    return has(OPEN_QUESTIONS, action.act)


@kernel
def method_of(action: Action) -> int:
    return SPELL if has(BY_SPELLING, action.act) else KEYPAD if has(BY_KEYPAD, action.act) else SPEECH


@kernel
def open_prompt_odds(model: Model, action: Action) -> float:
    """Give the factor on the odds of error for a grammar that must cover several slots (eq. 11).

    The paper gives no figure, so it is assumed to be the square root of the number of slots.
    """
    if not (model.channel.prompt_grammar and is_open_question(action)):
        return 1.0
    return float(max(len(model.slots) if action.act == GREET else size_of(action.asks), 1)) ** 0.5


@kernel
def parts_asked(model: Model, action: Action, slot: int) -> tuple[int, int]:
    """Give the start and the end of the run of a slot's parts that the caller should name."""
    if action.act == ASK_PIECE and slot == action.slot:
        return action.piece_start, action.piece_end
    return model.slots[slot].first_part, model.slots[slot].end_part


@kernel
def subject(action: Action) -> int:
    """Find the slot that a reply should be about first: one that was asked for, or else one read out."""
    return member(action.asks if action.asks else action.reads, 0)
