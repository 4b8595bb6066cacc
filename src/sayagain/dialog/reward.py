"""Rewards, which include Pietquin and Dutoit's eq. 28: w_TC · TC + w_CL · CL − w_N · N."""

from sayagain.acts import KEYPAD, QUERY, SPELL
from sayagain.dialog.action import Action, method_of
from sayagain.dialog.belief import Belief
from sayagain.dialog.search import unsuited_chance
from sayagain.kernels import kernel
from sayagain.models.tables import Model
from sayagain.sets import members


@kernel
def turn_reward(model: Model, belief: Belief, action: Action, seconds: float, corrected: bool) -> float:
    """Give the reward for a turn, once the tracker has been updated."""
    reward = model.reward
    method = (
        reward.spell if method_of(action) == SPELL else reward.keypad if method_of(action) == KEYPAD else 0.0
    )
    costs = reward.turn + reward.action + reward.second * seconds + reward.correction * corrected + method
    return costs + reward.confidence * belief.call.heard_score


@kernel
def silent_reward(model: Model, act: int) -> float:
    """Give the reward for an act that takes no turn and does not end the call."""
    return model.reward.query + model.reward.action if act == QUERY else 0.0


@kernel
def loss_if_wrong(model: Model, slot: int, penalty: float) -> float:
    """Give what a call loses by ending with this slot wrong."""
    return model.reward.success + model.reward.completion - model.slots[slot].wrong_reward + penalty


@kernel
def believed_success(model: Model, belief: Belief) -> float:
    """Give the chance that every held value is right and, in a search, that a presented record suits."""
    success = 1.0 - unsuited_chance(model, belief) if model.form.is_search else 1.0
    for slot in members(belief.call.held):
        success *= belief.slots[slot].probability
    return success


@kernel
def expected_finish_reward(model: Model, belief: Belief) -> float:
    """Give the expected reward of finishing, without that for completion, which a transfer earns too."""
    doubt = 1e-12  # if every value is sure, only an unsuited record can be wrong
    cost = doubt * model.slots[0].wrong_reward
    for slot in members(belief.call.held):
        doubt += 1.0 - belief.slots[slot].probability
        cost += (1.0 - belief.slots[slot].probability) * model.slots[slot].wrong_reward
    success = believed_success(model, belief)
    return success * model.reward.success + (1.0 - success) * cost / doubt


@kernel
def worth_of_finishing(model: Model, belief: Belief, penalty: float) -> float:
    """Give the same as a strategy sees it, which may add a penalty for a wrong call."""
    expected = expected_finish_reward(model, belief)
    return expected - penalty * (1.0 - believed_success(model, belief)) if penalty else expected
