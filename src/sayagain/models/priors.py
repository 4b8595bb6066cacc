"""How often callers want each value of each part.

The priors of a slot's parts multiply to the same for every valid value, and for every length of a number.
"""

from datetime import date

import numpy as np

from sayagain.errors import InputError
from sayagain.kernels import Array
from sayagain.task.parts import FIRST_YEAR, date_range, length_range, parts_of, time_range
from sayagain.task.schema import Task


def part_priors(task: Task, name: str, today: date) -> list[Array]:
    """One array for each part of a slot."""
    slot = task.slots[name]
    sizes = [len(part.values) for part in parts_of(slot)]
    match slot.type:
        case "list":
            weights = [_list_weights(task, name)]
        case "digits":
            fewest, most = length_range(slot)
            weights = [np.ones(10)] * fewest + [np.append(np.ones(10), 10)] * (most - fewest)
        case "code":
            weights = [np.ones(size) for size in sizes]
        case "date":
            earliest, latest = date_range(slot, today)
            if earliest > latest:
                raise InputError(f"the range of the slot {name!r} holds no date when today is {today}")
            days = np.arange(np.datetime64(earliest), np.datetime64(latest) + 1)
            months = days.astype("datetime64[M]")
            columns = (
                months.astype(int) // 12 + 1970 - FIRST_YEAR,
                months.astype(int) % 12,
                (days - months).astype(int),
            )
            weights = [
                np.bincount(column, minlength=size) > 0 for column, size in zip(columns, sizes, strict=True)
            ]
        case "time":
            first, last = time_range(slot)
            minutes = 60 * np.arange(sizes[0])[:, None] + slot.step * np.arange(sizes[1])
            within = (first <= minutes) & (minutes <= last)
            if not within.any():
                raise InputError(f"the range of the slot {name!r} holds no multiple of its step")
            weights = [within.sum(axis=1) > 0, within.sum(axis=0) > 0]
    return [each / each.sum() for each in weights]


def _list_weights(task: Task, name: str) -> Array:
    slot = task.slots[name]
    weights = np.array([value.weight for value in slot.values])
    # A value of weight 0 is not impossible: a live caller who insists on it is believed.
    weights = weights / weights.sum() + 1e-4 / len(weights)
    if not task.allows_any(slot):
        return weights
    empty = np.mean([not record.get(name) for record in task.database.records]) if task.database else 0.0
    dont_care = min(max(1 - (1 - task.user.dont_care) * (1 - float(empty)), 1e-3), 1 - 1e-3)
    return np.append(weights * (1 - dont_care), dont_care)
