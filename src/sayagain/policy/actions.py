"""A task's actions as a numbered list, for learners that choose among all of them at every step."""

from collections.abc import Iterator
from itertools import combinations

from sayagain import acts
from sayagain.models.tables import Model
from sayagain.policy.strategy import Step
from sayagain.sets import has, members
from sayagain.task.schema import Task

MOST_SLOTS_FOR_GROUPS = 6
"""A larger form, like a search, has one open question: about the next few slots."""

# Gymnasium's action numbers and a saved adaptation's columns follow this order.
_BEFORE_SLOTS = list(members(acts.OPEN_QUESTIONS))
_ABOUT_A_SLOT = list(members(acts.ABOUT_ONE_SLOT))
_AFTER_SLOTS = [act for act in range(acts.ACTS) if act not in _BEFORE_SLOTS + _ABOUT_A_SLOT]


def steps_of(task: Task, model: Model) -> tuple[Step, ...]:
    """List every action that the task can ever allow. An action's number is its place here."""
    return tuple(_steps(task, model))


def label(step: Step) -> str:
    """Write a step, such as `ask_confirm(origin, day)`, which confirms origin and asks for day."""
    slots = [*filter(None, [step.slot]), *step.others]
    return step.act + "_piece" * step.piece + (f"({', '.join(slots)})" if slots else "")


def _steps(task: Task, model: Model) -> Iterator[Step]:
    required = [name for name, slot in task.slots.items() if not slot.optional]
    for act in filter(lambda act: has(model.form.acts, act), _BEFORE_SLOTS):
        if act == acts.ASK_OPEN and not task.database and len(task.slots) <= MOST_SLOTS_FOR_GROUPS:
            groups = (*combinations(required, 2), *combinations(required, 3))
            yield from (Step(act="ask_open", others=group) for group in groups)
        else:
            yield Step(act=acts.TABLE[act].name)
    for name, slot in zip(task.slots, model.slots, strict=True):
        for act in _ABOUT_A_SLOT:
            if not has(slot.acts, act):
                continue
            if act == acts.ASK_CONFIRM:
                others = (other for other in required if other != name)
                yield from (Step(act="ask_confirm", slot=name, others=(other,)) for other in others)
            else:
                yield Step(act=acts.TABLE[act].name, slot=name, piece=act == acts.ASK_PIECE)
    yield from (Step(act=acts.TABLE[act].name) for act in _AFTER_SLOTS if has(model.form.acts, act))
