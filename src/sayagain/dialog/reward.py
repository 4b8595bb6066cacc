"""Rewards, which include Pietquin and Dutoit's eq. 28: w_TC · TC + w_CL · CL − w_N · N."""

from sayagain.acts import QUERY
from sayagain.dialog.action import Action
from sayagain.dialog.belief import Belief
from sayagain.dialog.search import unsuited_chance
from sayagain.kernels import kernel
from sayagain.models.tables import KEYPAD, SPELL, Model
from sayagain.sets import members


@kernel
def turn_reward(model: Model, belief: Belief, action: Action, seconds: float, corrected: bool) -> float:
    """After the tracker's update."""
    reward = model.reward
    method = reward.spell if action.method == SPELL else reward.keypad if action.method == KEYPAD else 0.0
    costs = reward.turn + reward.action + reward.second * seconds + reward.correction * corrected + method
    return costs + reward.confidence * belief.call.heard_score


@kernel
def silent_reward(model: Model, act: int) -> float:
    """For an act that takes no turn and does not end the call."""
    return model.reward.query + model.reward.action if act == QUERY else 0.0


@kernel
def believed_success(model: Model, belief: Belief) -> float:
    """The chance that every held value is right and, in a search, that a presented record suits."""
    success = 1.0 - unsuited_chance(model, belief) if model.form.is_search else 1.0
    for slot in members(belief.call.held):
        success *= belief.slots[slot].probability
    return success


@kernel
def expected_finish_reward(model: Model, belief: Belief) -> float:
    """By the belief, and without the reward for completion, which a transfer earns too."""
    doubt = 1e-12  # if every value is sure, only an unsuited record can be wrong
    cost = doubt * model.slots[0].wrong_reward
    for slot in members(belief.call.held):
        doubt += 1.0 - belief.slots[slot].probability
        cost += (1.0 - belief.slots[slot].probability) * model.slots[slot].wrong_reward
    success = believed_success(model, belief)
    return success * model.reward.success + (1.0 - success) * cost / doubt


@kernel
def worth_of_finishing(model: Model, belief: Belief) -> float:
    """As the strategy sees it, with its own penalty on a wrong call."""
    expected = expected_finish_reward(model, belief)
    if belief.call.penalty == 0.0:
        return expected
    return expected - belief.call.penalty * (1.0 - believed_success(model, belief))
