"""Utterance tables: a row for each thing said, and what the recognizer made of it."""

import math
import unicodedata
from array import array
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from sys import intern
from typing import NamedTuple

from sayagain.errors import InputError
from sayagain.fitting.cells import meanings
from sayagain.fitting.naming import Naming
from sayagain.fitting.observations import FIRST, NOTHING, Observations, Recognition
from sayagain.inputs.tables import DataTable, matches, read_table
from sayagain.inputs.text import fold, may_be_personal, quoted
from sayagain.task.fitted import Source

_TEXTS = ("said", "heard", "text", "speaker", "slot", "call", "source")
_NEVER_ALL_LOST = 20
"""A table of this many rows in which nothing was ever heard is taken for a mistake."""
_NO_SCORE = {"", "-", "na", "n/a", "#n/a", "none", "null"}
_SOURCES: dict[str, Source] = {"synthetic": "synthetic speech", "recorded": "people"}


class Row(NamedTuple):
    said: str
    heard: str
    text: str
    speaker: str
    slot: str
    call: str
    source: str
    score: float | None


class _Reading(NamedTuple):
    results: list[Recognition]
    remark: str = ""
    column: str = ""
    """That of the cell which the remark is about."""


class _UnclearDate(ValueError):
    """A column's cell may have the day or the month first."""


class UtteranceTable:
    def __init__(self, path: Path, naming: Naming) -> None:
        self.path, self._naming = path, naming
        self._table = _table(path, naming.task.language)
        self._rows, self._lines = _rows(self._table)
        self.cut_off = [] if self._table.cut_off is None else [self._table.cut_off]
        # A row may be under the wrong slot, so one slot of callers' own data makes every cell private.
        task = naming.task
        self._is_private = bool(task.identify or task.sensitive_slots) or any(
            slot.is_open and not slot.needs_values for slot in task.slots.values()
        )
        if len(self._rows) >= _NEVER_ALL_LOST and not any(row.heard or row.text for row in self._rows):
            raise InputError("'heard' or 'text' is empty in every row, as if the recognizer never ran", path)

    def records(self) -> Iterator[Row]:
        return iter(self._rows)

    def observe(self, rows: Iterable[Row], seen: Observations) -> None:
        read, speaker = cache(self._read), cache(_speaker)
        last: dict[Hashable, int] = {}
        for number, row in enumerate(rows):
            try:
                results, remark, column = read(row.said, row.heard, row.text, row.slot)
            except _UnclearDate as error:
                cause = "the date may have the day or the month first; save dates as YYYY-MM-DD"
                raise self._table.error(f"in the column '{error}', {cause}", self._line(row)) from None
            if remark:
                seen.remark(remark, "" if remark in seen.examples else self._example(row, column))
            if not results:
                continue
            seen.source = _SOURCES.get(row.source.lower(), "unlabelled speech")
            caller = seen.caller(speaker(row.speaker) or (self.path, row.call or number))
            for part, result in enumerate(results):
                words = caller, row.call, result.slots, part, result.said
                previous = last.get(words, FIRST)
                # One score for a whole number says little about any one digit.
                score = row.score if len(results) == 1 else None
                utterance = seen.add(result, score, caller, previous, bool(row.call) and previous != FIRST)
                if row.speaker or row.call:
                    last[words] = utterance
                if row.call and not row.source and previous == FIRST:
                    for slot in result.slots:
                        seen.wanted[slot][result.said] += 1

    def _line(self, row: Row) -> int:
        return self._lines[self._rows.index(row)]

    def _example(self, row: Row, column: str) -> str:
        """Quote a cell, or else say where it is if it may hold a caller's data."""
        cell = getattr(row, column) if column else ""
        if cell and (self._is_private or may_be_personal(cell)):
            return f"{self.path.name}, line {self._line(row)}, column {quoted(column)}"
        return cell and quoted(cell)

    def _read(self, said: str, heard: str, text: str, slot: str) -> _Reading:
        naming, slots = self._naming, self._naming.names.slots
        if not said:
            return _Reading([], "skipped: what was said is unknown")
        if slot and not (slots := [slots[at] for at in matches(slot, slots)]):
            return _Reading([], "skipped: the task has no such slot", "slot")
        by_parts: dict[tuple[tuple[str, str], ...], list[str]] = {}
        for name in slots:
            if naming.task.slots[name].is_open:
                # Nearly any word could be a name, so a row must say that it is this slot's.
                if len(slots) == 1 and (pair := naming.stood_in(name, said, heard, text)):
                    by_parts.setdefault((pair,), []).append(name)
            elif parts := naming.named(name, self._value(name, said, "said")):
                found = naming.aligned(name, parts, self._value(name, heard, "heard"))
                if text and not heard:
                    found = naming.transcribed(name, parts, text)
                by_parts.setdefault(tuple(zip(parts, found, strict=True)), []).append(name)
        results = [
            Recognition(tuple(names), *pair) for pairs, names in by_parts.items() for pair in pairs if pair[0]
        ]
        if (word := naming.answer(said)) and not (slot and results):
            answer = naming.transcribed_answer(text) if text and not heard else naming.answer(heard)
            results.append(Recognition((), word, answer))
        if not results:
            return _Reading([], "skipped: what was said is not a value of the task", "said")
        if heard and all(result.heard == NOTHING for result in results):
            return _Reading(results, "counted as lost: what was heard is not a value", "heard")
        return _Reading(results)

    def _value(self, slot: str, cell: str, column: str) -> str:
        if self._naming.named(slot, cell):
            return cell
        first, *others = meanings(self._naming.task.slots[slot], cell)
        if others:
            raise _UnclearDate(column)
        return first


def read_rows(path: Path, language: str) -> list[Row]:
    return _rows(_table(path, language))[0]


def _table(path: Path, language: str) -> DataTable:
    table = read_table(path, ["said"], [*_TEXTS[1:], "confidence"], growing=True, language=language)
    if not (table.has("heard") or table.has("text")):
        raise table.error("there is no column 'heard' or 'text'", table.header_line)
    return table


def _rows(table: DataTable) -> tuple[list[Row], Sequence[int]]:
    """Return a table's rows, and the line of each."""
    texts, scores, lines, columns = [], [], array("i"), (*_TEXTS, "confidence")
    first_lines: dict[str, int] = {}
    for line, (*cells, score) in table.select(*columns, numeric=["confidence"], lenient=columns):
        lines.append(line)
        texts.append(tuple(map(intern, cells)))
        scores.append(score := intern(score))
        first_lines.setdefault(score, line)
    written = [(line, score) for score, line in first_lines.items() if fold(score) not in _NO_SCORE]
    # Rounded, so that 85.23% is the same number as 0.8523.
    numbers = {
        score: float(f"{number:.12g}")
        for (_, score), number in zip(written, table.numbers("confidence", written), strict=True)
        if math.isfinite(number)
    }
    rows = [Row._make((*cells, numbers.get(score))) for cells, score in zip(texts, scores, strict=True)]
    return rows, lines


def _speaker(name: str) -> str:
    return unicodedata.normalize("NFKC", fold(name)).rstrip(".")
