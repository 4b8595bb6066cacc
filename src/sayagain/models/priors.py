"""How often a task's callers want each value of each part, "don't care" included."""

from datetime import date

import numpy as np

from sayagain.errors import InputError
from sayagain.slots.valid import NoValidValue, ValidValues, valid_values
from sayagain.task.schema import Task


def wanted_values(task: Task, name: str, today: date) -> ValidValues:
    """Return a slot's priors and automaton. Where "don't care" is an answer, it is the last value."""
    slot = task.slots[name]
    if task.allows_any(slot):
        dont_care = _dont_care(task, name)
        weights = np.append(slot.weights(slot.parts[0]) * (1 - dont_care), dont_care)
        return ValidValues([weights / weights.sum()], None)
    try:
        return valid_values(slot, today)
    except NoValidValue:
        raise InputError(
            f"the range of the slot {name!r} holds no {slot.type} when today is {today}"
        ) from None


def _dont_care(task: Task, name: str) -> float:
    """Return the share of callers with no wish, counting those whose record leaves the slot empty."""
    empty = np.mean([not record.get(name) for record in task.database.records]) if task.database else 0.0
    return min(max(1 - (1 - task.user.dont_care) * (1 - float(empty)), 1e-3), 1 - 1e-3)
