"""A finished call as an episode: its moves and replies go through the tracker again."""

from sayagain.acts import TABLE, act_named
from sayagain.errors import InputError
from sayagain.language.meaning import Move
from sayagain.mdp.derive import rewards_of
from sayagain.policy.decide import state_number
from sayagain.policy.strategy import Step
from sayagain.runtime.policy import Policy
from sayagain.runtime.records import CallRecord
from sayagain.runtime.resuming import before_turns
from sayagain.task.schema import Task


def replay(policy: Policy, call: CallRecord, success: bool | None) -> list[tuple[int, Step, float]]:
    """List each state of the policy's view, the step taken in it, and the reward that followed."""
    task = policy.task
    if call.masked:
        raise InputError("a call with masked values cannot be replayed; learn from the live call instead")
    ending, steps = _final_reward(task, call, success), []
    try:
        engine, is_chosen = before_turns(policy, call).engine, True
        for move, reply in (*((turn.move, turn.heard) for turn in call.turns), (call.last_move, None)):
            step, reward = _step(move), 0.0 if reply is None else rewards_of(task).turn
            # What the caller or the turn limit forces is no choice: it follows from the step before.
            if is_chosen and engine.belief.call.turns < task.turn_limit:
                state = int(state_number(engine.model, engine.belief, policy.controller.settings.table_view))
                steps.append((state, step, reward))
            else:
                steps[-1] = (*steps[-1][:2], steps[-1][2] + reward)
            if reply is None:
                break
            engine.follow(move)
            engine.take(reply)
            is_chosen = not (reply.is_only_a_request or reply.ends_the_call or engine.blamed)
    except (KeyError, IndexError, ValueError):
        raise InputError("this call's slots, values or acts are not those of the policy's task") from None
    state, step, reward = steps.pop()
    return [*steps, (state, step, reward + ending)]


def _step(move: Move) -> Step:
    row = TABLE[act_named(move.act)]
    slot = next(iter(move.reads if row.reads == "slot" else move.asks)) if row.has_slot else None
    return Step(
        act=move.act, slot=slot, others=move.asks if row.asks == "others" else (), piece=bool(move.piece)
    )


def _final_reward(task: Task, call: CallRecord, success: bool | None) -> float:
    if call.outcome != "completed":
        return task.reward.transfer if call.outcome == "transferred" else task.reward.abandoned
    if (success := call.success if success is None else success) is None:
        raise InputError("say whether this completed call had every value right, with success=True or False")
    return rewards_of(task).success if success else rewards_of(task).wrong
