"""Values as a host program gives and gets them: text or an ID, `None` for "don't care"."""

import math
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import TypeVar

from sayagain.dialog.evidence import N_BEST
from sayagain.dialog.exchange import Mention, PartValues
from sayagain.dialog.translate import Names
from sayagain.task.parts import UNHEARD, join, split
from sayagain.task.schema import Task
from sayagain.task.text import fold, quoted, suggestion

Entry = TypeVar("Entry")
Score = float | Sequence[float | None] | None
"""A number, date or code may have one for each part."""


def as_score(score: object) -> float | None:
    """Anything but a finite number is no score."""
    return float(score) if isinstance(score, Real) and math.isfinite(score) else None


def best_first(entries: Iterable[tuple[Entry, Score]]) -> list[tuple[Entry, Score]]:
    """By score where all have one, and otherwise as given."""
    listed = list(entries)
    if all(as_score(score) is not None for _, score in listed):
        listed.sort(key=lambda entry: -(as_score(entry[1]) or 0.0))
    return listed


class Values:
    def __init__(self, task: Task, names: Names) -> None:
        self._task, self._names = task, names
        self._listed: dict[str, dict[str, str]] = {}
        self._ids: dict[str, dict[str, str]] = {}
        for name, slot in task.slots.items():
            # Later entries win: a value's own name over an ID, and an ID over a synonym.
            self._listed[name] = (
                {fold(synonym): each.value for each in reversed(slot.values) for synonym in each.synonyms}
                | {fold(each.id): each.value for each in slot.values if each.id}
                | {fold(each.value): each.value for each in slot.values}
            )
            self._ids[name] = {each.value: each.id for each in slot.values if each.id}

    def check_slot(self, name: str) -> None:
        if name not in self._task.slots:
            raise ValueError(
                f"no slot {quoted(str(name))}; {suggestion(str(name), self._task.slots, 'slots')}"
            )

    def parts(self, name: str, text: str | None) -> PartValues | None:
        """The parts of a value, some perhaps UNHEARD, or None if the slot has no such value."""
        slot, numbers = (
            self._task.slots[name],
            [self._names.numbers[part] for part in self._names.parts[name]],
        )
        if text is None:
            return (None,) if self._task.allows_any(slot) else None
        if slot.type == "list":
            return (self._listed[name][fold(text)],) if fold(text) in self._listed[name] else None
        pieces = split(slot, text)
        fits = len(pieces) == len(numbers) and all(
            piece in known or piece == UNHEARD for piece, known in zip(pieces, numbers, strict=True)
        )
        return tuple(pieces) if fits else None

    def text(self, name: str, parts: PartValues) -> str | None:
        """As it is read to the caller."""
        return None if parts == (None,) else join(self._task.slots[name], [part or "" for part in parts])

    def result(self, name: str, parts: PartValues) -> str | None:
        """As it is handed back: the ID if there is one."""
        text = self.text(name, parts)
        return text and self._ids[name].get(text, text)

    def mentions(self, name: str, n_best: Iterable[tuple[str | None, Score]]) -> list[Mention]:
        """From a host's own N-best list. Entries that are empty or not values of the slot are skipped."""
        self.check_slot(name)
        entries = [(self.parts(name, text), score) for text, score in best_first(n_best) if text != ""]
        mentions = []
        for position in range(len(self._names.parts[name])):
            hypotheses: dict[str | None, float | None] = {}
            for parts, score in entries:
                if parts is not None and (
                    parts[position] != UNHEARD or self._task.slots[name].type == "list"
                ):
                    own = (
                        score[position] if isinstance(score, Sequence) and len(score) == len(parts) else score
                    )
                    hypotheses.setdefault(parts[position], as_score(own))
            if hypotheses:
                mentions.append(Mention(name, tuple(hypotheses.items())[:N_BEST], part=position))
        return mentions
