"""A task's actions as a numbered list, for learners that choose among all of them at every step."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from sayagain import acts
from sayagain.kernels import Array
from sayagain.models.tables import Model
from sayagain.policy.decide import Choice
from sayagain.policy.strategy import Step
from sayagain.sets import has
from sayagain.task.schema import Task

MOST_SLOTS_FOR_GROUPS = 6
"""A larger form, like a search, has one open question: about the next few slots."""

_BEFORE_SLOTS = (acts.GREET, acts.ASK_OPEN)
_ABOUT_A_SLOT = (
    acts.ASK, acts.ASK_PIECE, acts.ASK_SPELLING, acts.ASK_KEYPAD, acts.CONFIRM, acts.ASK_CONFIRM,
    acts.CHOOSE, acts.RELAX, acts.ACCEPT,
)  # fmt: skip
_AFTER_SLOTS = (acts.READ_BACK, acts.GROUND, acts.QUERY, acts.FINISH, acts.TRANSFER)


def steps_of(task: Task, model: Model) -> tuple[Step, ...]:
    """Every action that the task can ever allow. An action's number is its place here."""
    return tuple(_steps(task, model))


def choices_of(task: Task, steps: tuple[Step, ...]) -> Array:
    """The steps as kernels read them."""
    return np.array([step.choice(list(task.slots)) for step in steps], Choice.dtype)


def label(step: Step) -> str:
    """Such as `ask_confirm(origin, day)`, which confirms origin and asks for day."""
    slots = [*filter(None, [step.slot]), *step.others]
    return step.act + "_piece" * step.piece + (f"({', '.join(slots)})" if slots else "")


def _steps(task: Task, model: Model) -> Iterator[Step]:
    required = [name for name, slot in task.slots.items() if not slot.optional]
    for act in filter(lambda act: has(model.form.acts, act), _BEFORE_SLOTS):
        if act == acts.ASK_OPEN and not task.database and len(task.slots) <= MOST_SLOTS_FOR_GROUPS:
            groups = (*combinations(required, 2), *combinations(required, 3))
            yield from (Step(act="ask_open", others=group) for group in groups)
        else:
            yield Step(act=acts.NAMES[act])
    for name, slot in zip(task.slots, model.slots, strict=True):
        for act in _ABOUT_A_SLOT:
            if not has(slot.acts, act):
                continue
            if act == acts.ASK_CONFIRM:
                others = (other for other in required if other != name)
                yield from (Step(act="ask_confirm", slot=name, others=(other,)) for other in others)
            else:
                yield Step(act=acts.NAMES[act], slot=name, piece=act == acts.ASK_PIECE)
    yield from (Step(act=acts.NAMES[act]) for act in _AFTER_SLOTS if has(model.form.acts, act))
