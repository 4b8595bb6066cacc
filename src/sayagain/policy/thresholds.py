"""The kind of rule that engineers write: ask again, confirm or accept, by thresholds for each slot."""

import numpy as np

from sayagain.acts import (
    ACCEPT,
    ASK,
    ASK_CONFIRM,
    ASK_KEYPAD,
    ASK_OPEN,
    ASK_PIECE,
    ASK_SPELLING,
    CHOOSE,
    CONFIRM,
    FINISH,
    GREET,
    QUERY,
    READ_BACK,
    RELAX,
    TRANSFER,
)
from sayagain.dialog.allowed import may_accept
from sayagain.dialog.belief import LIKELIEST, Belief
from sayagain.dialog.manners import MOST_CHECKS
from sayagain.dialog.reward import worth_of_finishing
from sayagain.kernels import Array, kernel
from sayagain.models.tables import Model
from sayagain.policy.controller import Settings, SlotThresholds
from sayagain.policy.focus import options
from sayagain.sets import NONE, has

# Where the task does not allow what a rule wants, it takes the first of these that it does allow.
_FALLBACKS = (
    QUERY, RELAX, CONFIRM, FINISH, ACCEPT, ASK, READ_BACK, ASK_SPELLING, ASK_KEYPAD, ASK_OPEN, GREET, CHOOSE,
)  # fmt: skip


@kernel
def _reaches(certainty: float, threshold: float) -> bool:
    """Tell whether a certainty reaches a threshold. One of NaN, for no score, reaches only "always"."""
    return certainty >= threshold or threshold == -np.inf


@kernel
def _is_sure(belief: Belief, thresholds: SlotThresholds, index: int) -> bool:
    call, slot = belief.call, belief.slots[index]
    if call.holding != LIKELIEST:
        return has(call.confirmed, index) or _reaches(slot.score, thresholds.accept_from)
    if thresholds.accept_from == np.inf:  # no probability is enough, so it takes a yes
        return has(call.confirmed, index)
    return _reaches(slot.probability, thresholds.accept_from)


@kernel
def by_thresholds(model: Model, belief: Belief, settings: Settings, thresholds: Array, slot: int) -> int:
    """Choose a rule's act for the slot in focus."""
    if slot != NONE and may_accept(model, belief, slot) and _is_sure(belief, thresholds[slot], slot):
        return ACCEPT
    acts = options(model, belief, slot)
    if slot == NONE:
        wanted = _ending(model, belief, settings)
    elif settings.greets and has(acts, GREET):
        wanted = GREET
    else:
        wanted = _for_slot(belief, thresholds[slot], slot, acts)
    if has(acts, wanted):
        return wanted
    for act in _FALLBACKS:
        if has(acts, act):
            return act
    return TRANSFER


@kernel
def _ending(model: Model, belief: Belief, settings: Settings) -> int:
    call = belief.call
    if model.form.is_search and not call.queried:
        return QUERY
    if settings.reads_back and call.held & ~call.confirmed:
        return READ_BACK
    if (
        call.holding == LIKELIEST
        and worth_of_finishing(model, belief, settings.penalty) < model.reward.transfer
    ):
        return TRANSFER
    return FINISH


@kernel
def _for_slot(belief: Belief, thresholds: SlotThresholds, index: int, acts: int) -> int:
    call, slot = belief.call, belief.slots[index]
    if has(call.held, index):
        if has(call.accepted, index):
            return RELAX
        if _is_sure(belief, thresholds, index):
            return ACCEPT
        certainty = slot.probability if call.holding == LIKELIEST else slot.score
        if (
            _reaches(certainty, thresholds.implicit_from)
            and has(acts, ASK_CONFIRM)
            and not has(call.disputed, index)
        ):
            return ASK_CONFIRM if slot.uses[ASK_CONFIRM] < MOST_CHECKS else CONFIRM
        if not certainty < thresholds.reject_below:
            return CONFIRM
    if slot.prompts >= thresholds.give_up_after:
        return TRANSFER
    if slot.prompts >= thresholds.switch_after and has(acts, ASK_SPELLING):
        return ASK_SPELLING
    if slot.prompts >= thresholds.switch_after and has(acts, ASK_KEYPAD):
        return ASK_KEYPAD
    return (
        ASK_PIECE if call.holding == LIKELIEST and has(acts, ASK_PIECE) and not has(call.held, index) else ASK
    )
