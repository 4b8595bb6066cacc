"""An action: an act, the slots that it asks for and the slots whose values it reads out."""

from sayagain.acts import (
    ASK_CONFIRM,
    ASK_KEYPAD,
    ASK_OPEN,
    ASK_PIECE,
    ASK_SPELLING,
    CONFIRM,
    FINISH,
    FIRST_SILENT,
    GREET,
    GROUND,
    READ_BACK,
    RELAX,
)
from sayagain.dialog.belief import Belief
from sayagain.kernels import Record, kernel
from sayagain.models.tables import KEYPAD, SPEECH, SPELL, Model
from sayagain.sets import NONE, SlotSet, bit, member


class Action(Record):
    act: int
    slot: int
    """The slot that it is chiefly about, or NONE. For `ask_confirm`, the one confirmed."""
    asks: SlotSet
    reads: SlotSet
    method: int


@kernel
def aim(model: Model, belief: Belief, action: Action, act: int, slot: int, others: SlotSet) -> None:
    """Fill in an action. `others` is what `ask_confirm` or `ask_open` asks for."""
    action.act, action.slot, action.asks, action.reads = act, slot, 0, 0
    action.method = SPELL if act == ASK_SPELLING else KEYPAD if act == ASK_KEYPAD else SPEECH
    if act == READ_BACK or act == GROUND:
        action.slot, action.reads = NONE, belief.call.held & ~belief.call.known
    elif act == FINISH:
        action.slot, action.reads = NONE, belief.call.held
    elif act == ASK_OPEN:
        action.slot, action.asks = NONE, others
    elif act == ASK_CONFIRM:
        action.asks, action.reads = others, bit(slot)
    elif act == CONFIRM or act == RELAX:
        action.reads = bit(slot)
    elif act == GREET:
        action.slot = NONE
    elif act < FIRST_SILENT:
        action.asks = bit(slot)


@kernel
def takes_turn(act: int) -> bool:
    return act < FIRST_SILENT


@kernel
def asks_yes_or_no(act: int) -> bool:
    return act == CONFIRM or act == READ_BACK


@kernel
def is_open(act: int) -> bool:
    return act == GREET or act == ASK_OPEN


@kernel
def parts_asked(model: Model, belief: Belief, action: Action, slot: int) -> tuple[int, int]:
    if action.act == ASK_PIECE and slot == action.slot:
        return belief.slots[slot].piece_start, belief.slots[slot].piece_end
    return model.slots[slot].first_part, model.slots[slot].end_part


@kernel
def options_of(model: Model, belief: Belief, action: Action) -> tuple[int, int]:
    """The two values that a `choose` offers."""
    part = belief.parts[model.slots[action.slot].first_part]
    return part.held, part.runner_up


@kernel
def subject(action: Action) -> int:
    """The slot that the caller's reply should be about first: one asked for, or else one read."""
    return member(action.asks if action.asks else action.reads, 0)
