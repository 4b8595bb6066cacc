"""How a simulated call ended, judged against the caller's goal."""

import numpy as np

from sayagain.acts import FINISH
from sayagain.dialog.action import Action
from sayagain.dialog.belief import Belief
from sayagain.dialog.reward import believed_success, expected_finish_reward
from sayagain.kernels import Record, kernel, subroutine
from sayagain.models.tables import Model
from sayagain.sets import NONE, members, size_of
from sayagain.simulation.caller import Caller, is_right
from sayagain.simulation.goal import unmet_wish

SIMULATED_OUTCOMES = ("success", "wrong", "transferred", "abandoned")
SUCCESS, WRONG, TRANSFERRED, ABANDONED, ONGOING = range(5)


class CallResult(Record):
    outcome: int
    turns: int
    reward: float
    seconds: float
    staying: float
    """The weight on further rewards; see `Mind.stays`."""
    completion: float
    """TC: the share of values right or, in a search, of the matches' values that the caller wanted."""
    believed_success: float
    """At `finish`, by the agent's belief; NaN for other endings."""
    believed_reward: float
    """The reward with the belief's expectation in place of the finish's real outcome."""
    believed_loss: float
    """How much lower that is for the chance of a wrong value."""
    trouble_slot: int
    """The costliest wrong slot, or the one at which the call broke off; NONE for a success."""
    trouble_goal: int
    """What the caller wanted for that slot's first part."""


@kernel
def close(model: Model, belief: Belief, action: Action, caller: Caller, result: CallResult) -> None:
    """Judge a call that has just ended, and add the reward for its outcome."""
    reward, call = model.reward, belief.call
    counted, right, worst, result.trouble_slot = max(size_of(call.required | call.held), 1), 0, np.inf, NONE
    for slot in members(call.held):
        if is_right(model, belief, caller, slot):
            right += 1
        elif model.slots[slot].wrong_reward < worst:
            worst, result.trouble_slot = model.slots[slot].wrong_reward, slot
    result.completion = _search_completion(model, belief, caller) if model.form.is_search else right / counted
    if caller.mind.hung_up:  # the prompt was spoken, but with no reply it is not a turn
        result.outcome, result.trouble_slot = ABANDONED, _most_prompted(belief, action, caller)
        result.reward += reward.abandoned
    elif action.act != FINISH:
        result.outcome = TRANSFERRED
        result.trouble_slot = max(action.slot if action.slot != NONE else call.current, 0)
        result.reward += result.staying * (reward.transfer + reward.completion * result.completion)
    else:
        if model.form.is_search and result.trouble_slot == NONE:
            result.trouble_slot = unmet_wish(model, belief, caller)
            worst = model.slots[max(result.trouble_slot, 0)].wrong_reward
        result.outcome = SUCCESS if result.trouble_slot == NONE else WRONG
        result.reward += result.staying * reward.completion * result.completion
    result.believed_reward, result.believed_loss = result.reward, 0.0
    if result.outcome == SUCCESS or result.outcome == WRONG:
        result.believed_success = believed_success(model, belief)
        expected = expected_finish_reward(model, belief)
        result.believed_reward += result.staying * expected
        result.believed_loss = result.staying * (reward.success - expected)
        result.reward += result.staying * (reward.success if result.outcome == SUCCESS else worst)
    result.trouble_goal = NONE
    if result.trouble_slot != NONE:
        result.trouble_goal = caller.wishes[model.slots[result.trouble_slot].first_part].goal


@subroutine
def _most_prompted(belief: Belief, action: Action, caller: Caller) -> int:
    """Find which of a prompt's slots wore the caller out. Ties go to the most doubtful."""
    worst, most = 0, -1.0
    for slot in members(action.asks | action.reads):
        wear = caller.knowledge[slot].prompts - 0.5 * belief.slots[slot].probability
        if wear > most:
            worst, most = slot, wear
    return worst


@subroutine
def _search_completion(model: Model, belief: Belief, caller: Caller) -> float:
    """Give the share of the retrieved records' values that the caller wanted. Only a query retrieves any."""
    common = 0
    for sampled in range(belief.call.sampled if belief.call.queried else 0):
        for slot in range(len(model.slots)):
            goal = caller.wishes[model.slots[slot].first_part].goal
            common += (
                goal == model.slots[slot].any_value
                or goal == model.records[belief.call.sample[sampled], slot]
            )
    return common / max(belief.call.sampled * len(model.slots), 1)
