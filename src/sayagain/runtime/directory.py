"""An index of the people who may call, and the belief over which of them a caller is.

For a slot, the caller's own words give each value v a chance s(v), with no help from the directory. If f(v)
is the share of other people who have v, a person whose record has it is r = s(v) / f(v) + rest times likelier
to have said those words than anybody else. `rest` allows for words that were garbled, and for an outdated
record. With N people,

    P(person) ∝ (1 − strangers) / N · ∏ r,
    P(none of them) ∝ strangers + relatives · Σ over people of (1 − strangers) / N · ∏ r of all but one slot.

The last term is a relative who is not on file: a twin who shares all but the name, or a parent's namesake
who shares all but the date of birth.
"""

import warnings
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from sayagain.errors import InputError
from sayagain.inputs import limits
from sayagain.inputs.grids import Row
from sayagain.inputs.lost_cells import loss_in, may_be_lost
from sayagain.inputs.problems import Problem
from sayagain.inputs.tables import matches, no_such_column, read_table
from sayagain.inputs.text import quoted
from sayagain.kernels import Array
from sayagain.slots.slot import Slot
from sayagain.task.schema import Task

People = str | Path | Iterable[Mapping[str, Any]]
"""A table's path, or a dict for each person."""
Chances = Mapping[str, Mapping[str, float]]
"""For some slots, the chance of each likely value."""
_Fault = Callable[[str, int | None], InputError]
"""Makes the error for a cause and a line."""

_STRANGERS, _RELATIVES, _OUTDATED = 0.3, 0.01, 0.02
"""Assumptions: the shares of callers who are not on file, of those who share all but one detail with somebody
who is, and of the values on file that the caller no longer gives."""
_LEAST_CHANCE, _LEAST_OF_THE_BEST = 0.002, 0.025
"""The caller's words bear a value out if they make it this likely, outright and beside the likeliest value.
So a value that was heard clearly bears out no neighbor. Both were chosen on two thirds of the real
callers."""
_PER_LETTER, _PER_DIGIT = 0.1, 0.03
"""The share of a name's chance that goes to one a letter away, and of a birth date's to one a digit away.
Such a value bears nothing out, but is no sign of a relative either."""
_FEWEST = 10_000
"""In a smaller directory, a value that stands once is still taken to be this rare."""
_ENOUGH_TO_JUDGE = 30
"""Fewer people than this say little about how common it is to share a value."""
_COMPARED = 200
"""Only this many of the likeliest people have their values compared character by character."""
_MISSING = 0
"""The number of the empty key."""


class Column(NamedTuple):
    numbers: dict[str, int]
    """The number of each different key. A key is what a slot's values are compared by."""
    keys: list[str]
    codes: Array
    """For each person, the number of their key."""
    shares: Array
    """For each key, f of the equation above."""
    sameness: float
    """The chance that two people have the same key."""


class Match(NamedTuple):
    """The person whom a caller is likeliest to be."""

    id: str
    probability: float
    borne_out: Mapping[str, str]
    """The key of each slot for which the caller's words bear the record out."""


class _Index(NamedTuple):
    ids: list[str]
    columns: dict[str, Column]


class Directory:
    """Made by `Policy.directory`. Many calls and threads can share one."""

    def __init__(self, task: Task, people: People) -> None:
        if task.identify is None:
            raise ValueError("the task has no `identify`, so it needs no directory")
        self.identify, self._slots = task.identify, {name: task.slots[name] for name in task.identify.match}
        self._language = task.language
        self.replace(people)

    def __len__(self) -> int:
        return len(self._index.ids)

    def __repr__(self) -> str:
        return f"<Directory of {len(self):,} people>"

    def replace(self, people: People) -> None:
        """Index other people in place of these. Calls in progress meet them from their next turn on.

        Raises `InputError`, and keeps the people that it has, if they cannot be read.
        """
        rows, fault = _read(people, [self.identify.id_column, *self._slots], self._language)
        ids, lines, codes = list[str](), array("i"), [array("i") for _ in self._slots]
        cells: list[dict[str, int]] = [{"": _MISSING} for _ in self._slots]
        for line, (person, *own) in rows:
            ids.append(person)
            lines.append(line)
            for cell, numbers, column in zip(own, cells, codes, strict=True):
                column.append(numbers.setdefault(cell, len(numbers)))
        columns = {
            name: _column(name, slot, list(cells.pop(0)), np.array(codes.pop(0), np.int32), lines, fault)
            for name, slot in self._slots.items()
        }
        self._index = _Index(ids, columns)

    def sameness(self, slot: str) -> float:
        """Give the chance that two people have the same value for a slot, or that both have none."""
        return self._index.columns[slot].sameness

    def likeliest(self, chances: Chances) -> Match | None:
        """Find the person whom some values' chances point to most, or None if there are no people."""
        ids, columns = self._index
        if not ids:
            return None
        by_key = {name: _by_key(self._slots[name].key, own) for name, own in chances.items() if own}
        ratios = {name: _ratios(columns[name], own)[columns[name].codes] for name, own in by_key.items()}
        weights = reduce(np.multiply, ratios.values(), np.full(len(ids), (1 - _STRANGERS) / len(ids)))

        few = np.argpartition(-weights, min(_COMPARED, len(ids) - 1))[:_COMPARED]
        keys = {name: [columns[name].keys[code] for code in columns[name].codes[few]] for name in by_key}
        support = {name: np.array([own.get(key, 0.0) for key in keys[name]]) for name, own in by_key.items()}
        for name in by_key:
            is_free, codes = self._slots[name].is_spelled_freely, columns[name].codes[few]
            if not (is_free or self._slots[name].is_personal):
                continue
            edits = process.cdist(keys[name], list(by_key[name]), scorer=Levenshtein.distance)
            near = (_PER_LETTER if is_free else _PER_DIGIT) ** edits @ np.array(list(by_key[name].values()))
            refined = np.where(
                codes == _MISSING, 1.0, near / columns[name].shares[codes] + _rest(by_key[name])
            )
            weights[few] *= refined / ratios[name][few]
            ratios[name][few] = refined
        personal = (name for name, slot in self._slots.items() if slot.is_personal)
        none = _STRANGERS + _RELATIVES * sum((weights / ratios.get(name, 1.0)).sum() for name in personal)

        best = int(weights[few].argmax())
        person = ids[few[best]]
        weight = sum(weights[row] for row in few if ids[row] == person)  # who may have several rows
        borne_out = {
            name: keys[name][best] for name in by_key if support[name][best] >= _enough(by_key[name])
        }
        return Match(person, float(weight / (weights.sum() + none)), borne_out)


def rows_of(people: People, columns: Sequence[str], language: str = "en") -> Iterator[list[str]]:
    """Yield each person's cells for some columns, of which the first is the ID. No message repeats a cell."""
    rows, _ = _read(people, columns, language)
    return ([person, *("" if _loss(cell) else cell for cell in own)] for _, (person, *own) in rows)


def _loss(cell: str) -> str | None:
    return loss_in(cell) if may_be_lost(cell) else None


def _read(people: People, columns: Sequence[str], language: str) -> tuple[Iterator[Row], _Fault]:
    if isinstance(people, str | Path):
        table = read_table(Path(people), columns, language=language)
        rows = table.select(*columns, unchecked={*columns} - {columns[0]})
        return _checked(rows, columns, table.error), table.error
    return _checked(_rows_of_dicts(people, columns), columns, _fault_in_dicts), _fault_in_dicts


def _fault_in_dicts(cause: str, row: int | None) -> InputError:
    return InputError(f"row {row}: {cause}" if row else cause)


def _checked(rows: Iterator[Row], columns: Sequence[str], fault: _Fault) -> Iterator[Row]:
    for count, (line, cells) in enumerate(rows):
        if count == limits.PEOPLE:
            raise fault(f"more people than the limit of {limits.PEOPLE:,}", line)
        if not cells[0]:
            raise fault(f"the column {quoted(columns[0])} is empty, and everybody needs an ID", line)
        if max(map(len, cells)) > limits.VALUE_LENGTH:
            column = columns[cells.index(max(cells, key=len))]
            cause = f"the cell is longer than the limit of {limits.VALUE_LENGTH} characters"
            raise fault(f"in the column {quoted(column)}, {cause}", line)
        yield line, cells


def _rows_of_dicts(people: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> Iterator[Row]:
    keys: list[str] = []
    for line, person in enumerate(people, 1):
        if not hasattr(person, "keys"):
            raise _fault_in_dicts(f"expected a dict, not {type(person).__name__}", line)
        if not keys:
            header = list(person.keys())
            for name in columns:
                if not (found := matches(name, list(map(str, header)))):
                    raise _fault_in_dicts(no_such_column(name, list(map(str, header)), columns), line)
                keys.append(header[found[0]])
        cells = [_as_text(cell) for cell in map(dict(person).get, keys)]
        if any(cells):
            yield line, cells


def _as_text(cell: object) -> str:
    """Write a cell. A data frame has NaN for an empty one, and then whole numbers in its column as floats."""
    if cell is None or cell != cell:
        return ""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()


def _column(
    name: str, slot: Slot, cells: list[str], codes: Array, lines: Sequence[int], fault: _Fault
) -> Column:
    numbers = {"": _MISSING}
    whole = [at for at, cell in enumerate(cells) if cell and not _loss(cell)]
    by_cell = np.full(len(cells), _MISSING, np.int32)
    try:
        by_cell[whole] = [
            numbers.setdefault(key, len(numbers)) for key in slot.keys_of([cells[at] for at in whole])
        ]
    except Problem as problem:
        raise fault(f"in the column {quoted(name)}, {problem.cause}", None) from None
    renumbered = by_cell[codes]
    if len(unread := np.flatnonzero((renumbered == _MISSING) & (codes != _MISSING))):
        cause = f"{len(unread):,} cells in the column {quoted(name)} hold no {slot.type} that can be read"
        loss = _loss(cells[codes[unread[0]]])
        error = fault(f"{cause}, and this is the first{f' ({loss})' if loss else ''}", lines[unread[0]])
        if 2 * len(unread) > np.count_nonzero(codes):
            raise error
        warnings.warn(f"{error}; they count as empty", stacklevel=5)
    people, counts = max(len(codes), 1), np.bincount(renumbered, minlength=len(numbers)).astype(float)
    others = np.maximum(counts - 1, 0) / people
    usual_share = max(counts[1:] @ others[1:] / people, 1 / max(people, _FEWEST))
    sameness = (counts[1:] @ (counts[1:] - 1) + counts[_MISSING] ** 2) / max(people, _ENOUGH_TO_JUDGE) ** 2
    return Column(numbers, list(numbers), renumbered, (others + usual_share) / 2, sameness)


def _by_key(key_of: Callable[[str], str], chances: Mapping[str, float]) -> dict[str, float]:
    by_key: dict[str, float] = {}
    for text, chance in chances.items():
        if key := key_of(text):
            by_key[key] = by_key.get(key, 0.0) + chance
    return by_key or {"?": 0.0}


def _enough(chances: Mapping[str, float]) -> float:
    return max(_LEAST_CHANCE, _LEAST_OF_THE_BEST * max(chances.values()))


def _rest(chances: Mapping[str, float]) -> float:
    return max(1 - sum(chances.values()), 0.0) + _OUTDATED


def _ratios(column: Column, chances: Mapping[str, float]) -> Array:
    """Give r for each of a column's keys."""
    ratios = np.full(len(column.keys), _rest(chances))
    ratios[_MISSING] = 1.0
    for key, chance in chances.items():
        if number := column.numbers.get(key):
            ratios[number] += chance / column.shares[number]
    return ratios
