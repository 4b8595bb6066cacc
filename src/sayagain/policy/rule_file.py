"""A rule file: what a deployed agent does now, for each slot."""

from pathlib import Path

from sayagain.errors import InputError
from sayagain.policy.strategy import Rule, Strategy
from sayagain.task.document import read_document
from sayagain.task.problems import Problem, validated
from sayagain.task.schema import Task
from sayagain.task.text import suggestion


def read_rule(path: Path, task: Task) -> Strategy:
    """A slot's keys go over those under `default`."""
    document = read_document(path)
    try:
        rule = validated(Rule, document.data)
        for name in rule.slots:
            if name not in task.slots:
                raise Problem(
                    f"the task has no such slot; {suggestion(name, task.slots, 'slots')}", "slots", name
                )
    except Problem as problem:
        raise InputError(str(problem), path, document.line(problem.keys)) from None
    slots = {
        name: rule.default.model_copy(update=own.model_dump(exclude_unset=True))
        for name, own in rule.slots.items()
    }
    return Strategy(name=path.stem, rule=rule.model_copy(update={"slots": slots}))
