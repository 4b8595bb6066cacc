"""Checks on the keys that tie slots together: `when`, `distinct` and `identify`."""

from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter

from sayagain.inputs.problems import Problem, under
from sayagain.inputs.text import quoted, suggestion
from sayagain.task.schema import Identify, Task


def check_relations(task: Task) -> None:
    for name, slot in task.slots.items():
        with under("slots", name):
            if slot.skippable and slot.optional:
                raise Problem("an optional slot is never asked for, so it cannot be skipped", "skippable")
            for other, wanted in slot.when.items():
                with under("when", other):
                    _check_condition(task, other, wanted)
    try:
        TopologicalSorter({name: slot.when for name, slot in task.slots.items()}).prepare()
    except CycleError as error:
        circle = error.args[1]
        raise Problem(f"the conditions go in a circle: {', '.join(circle)}", "slots", circle[0]) from None
    for position, group in enumerate(task.distinct):
        with under("distinct", position):
            _check_names(task, group)
            if len(set(group)) < len(group):
                raise Problem("a slot is named twice")
            if len({task.slots[name].type for name in group}) > 1:
                raise Problem("these slots are of different types, so their values cannot be compared")
    if task.identify:
        with under("identify"):
            _check_identify(task, task.identify)


def _check_names(task: Task, names: Iterable[str]) -> None:
    for name in names:
        if name not in task.slots:
            raise Problem(f"there is no slot {quoted(name)}; {suggestion(name, task.slots, 'slots')}")


def _check_condition(task: Task, name: str, wanted: Iterable[str]) -> None:
    _check_names(task, [name])
    slot = task.slots[name]
    for text in wanted:
        if not slot.pieces_of(text):
            listed = (
                [each.value for each in slot.values] if slot.needs_values and not slot.is_sensitive else []
            )
            hint = f"; {suggestion(text, listed, 'values')}" if listed else ""
            raise Problem(f"{quoted(text)} is not a value of that slot{hint}")


def _check_identify(task: Task, identify: Identify) -> None:
    if task.database:
        raise Problem("a task cannot both search a `database` and identify the caller")
    if "ask" not in task.acts:
        raise Problem("this needs ask among the `actions`")
    with under("match"):
        _check_names(task, identify.match)
        for name in identify.match:
            slot = task.slots[name]
            if slot.optional or slot.when:
                raise Problem(f"{quoted(name)} is not always asked for, since it has `optional` or `when`")
            if not slot.identifies:
                raise Problem(f"the values of {quoted(name)} cannot be looked up in a directory")
    if identify.at_least > len(identify.match):
        raise Problem(f"`match` has only {len(identify.match)}, so nobody could be identified", "at_least")
