"""Values as a host program gives and gets them: text or an ID, `None` for "don't care"."""

import math
from collections.abc import Iterable, Mapping, Sequence
from datetime import time
from decimal import Decimal
from itertools import islice
from numbers import Real
from typing import Any

from sayagain.dialog.numbered import N_BEST
from sayagain.errors import ArgumentError
from sayagain.inputs import limits
from sayagain.inputs.text import quoted, suggestion, tidy
from sayagain.language.meaning import UNHEARD, Mention, PartValues
from sayagain.runtime.records import CallRecord
from sayagain.task.schema import Task

HostValue = str | list[str] | None
"""A list with `multiple` gives a list."""
GivenValue = HostValue | bool | int | float
"""What a host may give for a slot. It always gets a `HostValue` back."""
Score = float | Sequence[float | None] | None
"""A number, date or code may have one for each part."""


def as_score(score: object) -> float | None:
    """Return a finite number as a float, and anything else as None."""
    try:
        return float(score) if isinstance(score, Real | Decimal) and math.isfinite(score) else None
    except (OverflowError, ValueError):
        return None


def as_n_best(given: object, score: float | None = None) -> list[tuple[str | None, Score]]:
    """Turn a text, or a list of texts or of (text, score), into an N-best list.

    An empty text stays only if it has a score, which says how likely it is that nothing was said.
    """
    entries = [(given, score)] if given is None or isinstance(given, str) else given
    if not isinstance(entries, Iterable) or isinstance(entries, Mapping | bytes):
        raise TypeError(f"expected text or a list of (text, score), not {type(given).__name__}")
    n_best: list[tuple[str | None, Score]] = []
    for entry in entries:
        match (entry, None) if isinstance(entry, str) else entry:
            case [str(text), own]:
                # Half of a surrogate pair, which JSON can carry, cannot be written anywhere.
                text = text.encode(errors="replace").decode() if text.strip() else ""
                n_best += [(text, own)] if text or as_score(own) else []
            case [None, own]:
                n_best.append((None, own))
            case _:
                raise TypeError("each entry of an N-best list must be (text, score)")
    if all(as_score(own) is not None for _, own in n_best):
        n_best.sort(key=lambda entry: -(as_score(entry[1]) or 0.0))
    return n_best


def as_transcripts(given: object, confidence: float | None = None) -> list[tuple[str, float | None]]:
    """Turn what a recognizer returned into transcripts with scores, best first. Silence gives none."""
    n_best = [(text, as_score(score)) for text, score in as_n_best(given, confidence) if text is not None]
    return n_best if any(text for text, _ in n_best) else []


def no_such_value(task: Task, name: str, value: object) -> ArgumentError:
    """Make the error for a value that a slot cannot hold, without repeating one that may be private."""
    # Any sensitive slot counts, since its value may have been given for this one by mistake.
    is_private = task.sensitive_slots or (task.identify and name in task.identify.match)
    shown = "what was given" if is_private else quoted(value)
    return ArgumentError(f"{shown} is not a value of the slot {quoted(name)}")


def _without_seconds(value: object) -> str:
    return value.strftime("%H:%M") if isinstance(value, time) else str(value)


def _score_of_part(score: Score, parts: PartValues, position: int) -> float | None:
    """Return a part's own score if each part has one, and otherwise the whole value's."""
    if isinstance(score, Sequence) and position < len(score) == sum(map(bool, parts)):
        return as_score(score[position])
    return as_score(score)


class Values:
    """Converts a task's values between the host's text and the parts that are tracked."""

    def __init__(self, task: Task, wider: "Values | None" = None) -> None:
        """`wider` has the task's own values, for a call in which options have taken the place of a list."""
        self._task, self._wider = task, wider
        self._ids: dict[str, dict[str, str]] = {
            name: wider._ids[name] if wider else {each.value: each.id for each in slot.values if each.id}
            for name, slot in task.slots.items()
        }

    def check_slot(self, name: str) -> None:
        if name not in self._task.slots:
            # The host may have passed a sensitive value where the name belongs.
            shown = "such slot" if self._task.sensitive_slots else f"slot {quoted(str(name))}"
            raise ArgumentError(f"no {shown}; {suggestion(str(name), self._task.slots, 'slots')}")

    def parts(self, name: str, text: str | None) -> PartValues | None:
        """Return the parts of a value, some perhaps UNHEARD, or None if the slot has no such value."""
        slot = self._task.slots[name]
        if text is None:
            return (None,) if self._task.allows_any(slot) else None
        if slot.is_closed_list or slot.is_open:
            return tuple(slot.pieces_of(text)) or (self._wider.parts(name, text) if self._wider else None)
        pieces = slot.split(slot.from_host(text))
        fits = len(pieces) == len(slot.parts) and all(
            piece in (*part.values, UNHEARD) for piece, part in zip(pieces, slot.parts, strict=True)
        )
        return tuple(pieces) if fits else None

    def given(self, name: str, value: object) -> PartValues:
        """Return the parts of a value that the host vouches for, or raise ValueError if it is no value."""
        self.check_slot(name)
        parts = self.parts(name, None if value is None else self._task.slots[name].from_host(value))
        if parts is None or (UNHEARD in parts and not self._task.slots[name].is_closed_list):
            raise no_such_value(self._task, name, value)
        return parts

    def ids_given(self, call: CallRecord) -> dict[str, dict[str, str]]:
        """Return, by slot, the ID of each text that the host gave for a listed value with one."""
        given = [
            *((name, [text]) for name, text in call.known_values.items()),
            *call.candidates.items(),
            *call.options.items(),
            *((step.slot, step.values) for step in call.host_steps if step.act == "offer"),
        ]
        found: dict[str, dict[str, str]] = {}
        for name, texts in given:
            for text in filter(None, texts if (ids := self._ids[name]) else ()):
                if (parts := self.parts(name, text)) and parts[0] in ids:
                    found.setdefault(name, {})[text] = ids[parts[0]]
        return found

    def candidates(self, name: str, values: Iterable[object]) -> tuple[str, ...]:
        """Return the listed names of a host's candidates, each once."""
        self.check_slot(name)
        if not self._task.slots[name].is_closed_list:
            raise ArgumentError(f"the slot {quoted(name)} has no list for candidates to narrow")
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise ArgumentError(f"give the candidates for the slot {quoted(name)} as a list")
        listed = dict.fromkeys(str(self.given(name, str(value))[0]) for value in values)
        if not listed:
            raise ArgumentError(
                f"there are no candidates for the slot {quoted(name)}, so no call could fill it"
            )
        return tuple(listed)

    def options(self, name: str, values: Iterable[object]) -> tuple[str, ...]:
        """Return a host's options as text, each once and in the order given."""
        self.check_slot(name)
        if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
            raise ArgumentError(f"give the options for the slot {quoted(name)} as a list")
        given = list(islice(values, limits.OPTIONS + 1))
        if len(given) > limits.OPTIONS:
            raise ArgumentError(
                f"the slot {quoted(name)} has more options than the limit of {limits.OPTIONS:,}"
            )
        if not given:
            raise ArgumentError(f"there are no options for the slot {quoted(name)}, so no call could fill it")
        texts = ["" if value is None else tidy(_without_seconds(value)) for value in given]
        if not all(0 < len(text) <= limits.VALUE_LENGTH for text in texts):
            cause = f"is empty, or longer than {limits.VALUE_LENGTH} characters"
            raise ArgumentError(f"an option for the slot {quoted(name)} {cause}")
        return tuple(dict.fromkeys(texts))

    def text(self, name: str, parts: PartValues) -> str | None:
        """Write a value by its name, as it is read to the caller."""
        return None if parts == (None,) else self._task.slots[name].join([part or "" for part in parts])

    def shown(self, name: str, parts: PartValues) -> HostValue:
        """Give a value by its name, in the form that the host gets."""
        text = self.text(name, parts)
        return text and self._task.slots[name].for_host(text)

    def result(self, name: str, parts: PartValues) -> HostValue:
        """Give a value as it is handed back to the host, which is by its ID if it has one."""
        shown, ids = self.shown(name, parts), self._ids[name]
        if isinstance(shown, list):
            return [ids.get(each, each) for each in shown]
        return shown and ids.get(shown, shown)

    def mentions(self, name: str, n_best: Iterable[tuple[GivenValue, Score]]) -> list[Mention]:
        """Turn a host's own N-best list into mentions, skipping entries that are not values of the slot."""
        self.check_slot(name)
        slot = self._task.slots[name]
        if isinstance(n_best, list | tuple):
            n_best = [self._with_text(name, entry) for entry in n_best]
        entries = [
            (self.parts(name, each), score)
            for text, score in as_n_best(() if n_best is None else n_best)
            for each in slot.values_called(text)
        ]
        mentions = []
        for position in range(len(slot.parts)):
            hypotheses: dict[str | None, float | None] = {}
            for parts, score in entries:
                if parts is not None and (parts[position] != UNHEARD or slot.is_closed_list):
                    hypotheses.setdefault(parts[position], _score_of_part(score, parts, position))
            if hypotheses:
                mentions.append(Mention(name, tuple(hypotheses.items())[:N_BEST], part=position))
        return mentions

    def _with_text(self, name: str, entry: Any) -> Any:
        """Write the value of an N-best entry as text, if it is a list, a number, true or false."""
        match entry:
            case [list() | int() | float() as value, score]:
                return self._task.slots[name].from_host(value), score
        return entry
