"""A finished call as an episode: its moves and replies go through the tracker again."""

from sayagain.errors import InputError
from sayagain.language.meaning import Move
from sayagain.mdp.derive import rewards_of
from sayagain.policy.decide import state_number
from sayagain.policy.strategy import Step
from sayagain.runtime.call import is_only_a_request
from sayagain.runtime.engine import Step as EngineStep
from sayagain.runtime.policy import Policy
from sayagain.runtime.records import LoggedCall
from sayagain.task.schema import Task


def replay(policy: Policy, call: LoggedCall, success: bool | None) -> list[tuple[int, Step, float]]:
    """Each state of the policy's view, the step taken in it, and the reward that followed."""
    task, slots = policy.task, list(policy.task.slots)
    if call.masked:
        raise InputError("a call with masked values cannot be replayed; learn from the live call instead")
    ending, steps = _final_reward(task, call, success), []
    try:
        live = policy.start({name: call.values[name] for name in call.known}, call.candidates, call.today)
        engine, is_chosen = live.engine, True
        for move, reply in (*((turn.move, turn.heard) for turn in call.turns), (call.last_move, None)):
            step, reward = _step(move), 0.0 if reply is None else rewards_of(task).turn
            # What the caller or the turn limit forces is no choice: it follows from the step before.
            if is_chosen and engine.belief.call.turns < task.turn_limit:
                state = int(state_number(engine.model, engine.belief, policy.controller.outlook.state))
                steps.append((state, step, reward))
            else:
                steps[-1] = (*steps[-1][:2], steps[-1][2] + reward)
            if reply is None:
                break
            choice = step.choice(slots)
            others = (
                sum(1 << slots.index(name) for name in move.asks) if step.act == "ask_open" else choice.others
            )
            engine.impose(EngineStep(int(choice.act), int(choice.slot), int(others)))
            if only_a_request := is_only_a_request(reply):
                engine.pass_turn()
            else:
                engine.update(live.names.evidence(engine.model, reply))
            is_chosen = not only_a_request and reply.request != "person"
    except (KeyError, IndexError, ValueError):
        raise InputError("this call's slots, values or acts are not those of the policy's task") from None
    state, step, reward = steps.pop()
    return [*steps, (state, step, reward + ending)]


def _step(move: Move) -> Step:
    if move.act in ("confirm", "ask_confirm"):
        return Step(act=move.act, slot=next(iter(move.reads)), others=move.asks)
    if move.act in ("ask", "choose", "spell", "keypad"):
        return Step(act=move.act, slot=move.asks[0], piece=move.piece is not None)
    return Step(act=move.act, others=move.asks if move.act == "ask_open" else ())


def _final_reward(task: Task, call: LoggedCall, success: bool | None) -> float:
    if call.outcome != "completed":
        return task.reward.transfer if call.outcome == "transferred" else task.reward.abandoned
    if (success := call.success if success is None else success) is None:
        raise InputError("say whether this completed call had every value right, with success=True or False")
    return rewards_of(task).success if success else rewards_of(task).wrong
