"""A task's `when` and `distinct` as the tables that kernels read."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from sayagain.inputs.text import fold
from sayagain.kernels import Array
from sayagain.models.tables import Condition
from sayagain.sets import NONE
from sayagain.task.schema import Task

Pieces = Sequence[Sequence[str | None]]
"""For each part of a slot, its values in the order of their numbers."""


def related_slots(task: Task) -> set[str]:
    """Return the slots whose values the tables depend on."""
    named = (*task.distinct, *(slot.when for slot in task.slots.values()))
    return {name for names in named for name in names} & task.slots.keys()


def relation_tables(task: Task, pieces: Mapping[str, Pieces] | None = None) -> tuple[Array, Array]:
    """Return `Model.conditions` and `Model.labels`. A live call gives the `pieces` that it has numbered."""
    if pieces is None:
        pieces = {
            name: [part.values + (None,) * task.allows_any(slot) for part in slot.parts]
            for name, slot in task.slots.items()
        }
    return np.array(list(_conditions(task, pieces)), Condition.dtype), _labels(task, pieces)


def _conditions(task: Task, pieces: Mapping[str, Pieces]) -> Iterator[Condition]:
    names = list(task.slots)
    for index, slot in enumerate(task.slots.values()):
        for other in filter(task.slots.__contains__, slot.when):
            for values in _meeting(task, other, slot.when[other], pieces[other]):
                row = Condition.new(slot=index, on=names.index(other))
                row.values[: len(values)] = values
                yield row


def _meeting(task: Task, name: str, texts: Sequence[str], parts: Pieces) -> Iterator[list[int]]:
    """Yield the numbers of each value of a slot that meets a condition."""
    slot = task.slots[name]
    for wanted in filter(None, map(slot.pieces_of, texts)):
        if slot.is_open:
            yield from ([number] for number, one in enumerate(parts[0]) if slot.meets([one or ""], wanted))
        elif all(piece in part for piece, part in zip(wanted, parts, strict=True)):
            yield [part.index(piece) for piece, part in zip(wanted, parts, strict=True)]


def _labels(task: Task, pieces: Mapping[str, Pieces]) -> Array:
    compared, numbers = {name for group in task.distinct for name in group}, dict[str, int]()
    parts = [part if name in compared else () for name in task.slots for part in pieces[name]]
    starts = np.cumsum([len(parts), *map(len, parts)])[:-1]
    labels = (
        NONE if piece is None else numbers.setdefault(fold(piece), len(numbers))
        for part in parts
        for piece in part
    )
    return np.array([*starts, *labels], np.int32)
