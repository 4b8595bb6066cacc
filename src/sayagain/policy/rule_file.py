"""A rule file: what a deployed agent does now, for each slot, by thresholds or by low, medium and high."""

import re
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from sayagain.inputs.document import read_document
from sayagain.inputs.fields import Section
from sayagain.inputs.problems import Problem, under, validated
from sayagain.inputs.text import suggestion
from sayagain.models.scores import boundaries, uses_scores
from sayagain.policy.strategy import Rule, SlotRule, Strategy, Threshold
from sayagain.task.schema import Task

Act = Literal["ask", "confirm", "ask_confirm", "accept"]
_BY_TRUST: tuple[Act, ...] = ("ask", "confirm", "ask_confirm", "accept")
_LEVELS = ("low", "medium", "high")
_THRESHOLDS = ("reject_below", "implicit_from", "accept_from")
_OFF_BY_DEFAULT = ("reject_below", "switch_after", "give_up_after")
_SYNONYMS = {"ask_again": "ask", "reject": "ask", "explicit": "confirm", "implicit": "ask_confirm"}


def _word(text: Any) -> Any:
    """Words may be in any case, with spaces or dashes for underscores."""
    if not isinstance(text, str) or not text[:1].isalpha():
        return text
    word = re.sub(r"[\s-]+", "_", text.strip().lower())
    return _SYNONYMS.get(word, word)


def _words(data: Any) -> Any:
    if not isinstance(data, dict):
        return data
    return {key: _word(item) for key, item in data.items()}


class _WrittenSlot(SlotRule):
    low: Act | None = None
    medium: Act | None = None
    high: Act | None = None

    @classmethod
    def spelled_out(cls, data: Any) -> Any:
        return _words(dict.fromkeys(_LEVELS, data) if isinstance(data, str) else data)


class _WrittenRule(Section):
    holds: Literal["likeliest", "last", "last_not_refused"] = "last"
    greet: bool = False
    read_back: bool = False
    default: Any = None
    slots: dict[str, Any] = Field(default={})

    @classmethod
    def spelled_out(cls, data: Any) -> Any:
        if isinstance(data, dict) and (stray := [key for key in data if key in _WrittenSlot.model_fields]):
            raise Problem("put this under `default`, or under a slot in `slots`", stray[0])
        return _words(data)


def read_rule(path: Path, task: Task) -> Strategy:
    """Read a rule file for a task. A slot's own keys override those under `default`."""
    document = read_document(path)
    try:
        return Strategy(name=path.stem, rule=_rule(validated(_WrittenRule, document.data), task))
    except Problem as problem:
        raise document.error(str(problem), problem.keys) from None


def _rule(written: _WrittenRule, task: Task) -> Rule:
    for habit in ("greet", "read_back"):
        if getattr(written, habit) and habit not in task.acts:
            raise Problem(f"`{habit}` is not among the task's actions", habit)
    with under("default"):
        shared = _keys(written.default)
        default = _slot_rule(shared, written, task)
    slots = {}
    for name, data in written.slots.items():
        with under("slots", name):
            if name not in task.slots:
                raise Problem(f"the task has no such slot; {suggestion(name, task.slots, 'slots')}")
            own = _keys(data)
            if own.keys() & set(_LEVELS):
                inherited = {key: item for key, item in shared.items() if key not in _THRESHOLDS}
            else:
                inherited = default.model_dump()
            slots[name] = _slot_rule(inherited | own, written, task)
    return Rule(
        holds=written.holds, greet=written.greet, read_back=written.read_back, default=default, slots=slots
    )


def _keys(data: Any) -> dict[str, Any]:
    """Return the keys that were written for a slot. `never` lets a slot turn off what `default` turns on."""
    data = _WrittenSlot.spelled_out({} if data is None else data)
    off = [key for key in _OFF_BY_DEFAULT if isinstance(data, dict) and data.get(key) == "never"]
    written = validated(_WrittenSlot, data | dict.fromkeys(off) if off else data)
    return written.model_dump(exclude_unset=True) | dict.fromkeys(off)


def _slot_rule(keys: dict[str, Any], written: _WrittenRule, task: Task) -> SlotRule:
    by_score = written.holds != "likeliest"
    if levels := [level for level in _LEVELS if level in keys]:
        if not by_score:
            raise Problem("levels go by the recognizer's score; remove `holds: likeliest`", levels[0])
        if mixed := [key for key in _THRESHOLDS if key in keys]:
            raise Problem("give thresholds or low, medium and high, not both", mixed[0])
        keys = {key: item for key, item in keys.items() if key not in _LEVELS} | _thresholds(keys, task)
    numbers = {key: keys[key] for key in _THRESHOLDS if isinstance(keys.get(key), float)}
    for key, number in numbers.items():
        if by_score and not uses_scores(task.asr):
            raise Problem("the task has no scores to hold this against; set `asr.confidence: true`", key)
        if not 0 <= number <= 1 and not (by_score and (task.asr.scores or task.asr.boundaries)):
            raise Problem(f"expected a number from 0 to 1, not {number:g}", key)
        if numbers.get("reject_below", number) > number:
            raise Problem(f"this is above {key}, so a score could be both rejected and taken", "reject_below")
    if keys.get("implicit_from", "never") != "never" and "ask_confirm" not in task.acts:
        raise Problem("`ask_confirm` is not among the task's actions")
    return validated(SlotRule, keys)


def _thresholds(keys: dict[str, Any], task: Task) -> dict[str, Threshold | None]:
    if missing := [level for level in _LEVELS if level not in keys]:
        raise Problem(f"say what to do at {' and '.join(missing)} too")
    trust = [_BY_TRUST.index(keys[level]) for level in _LEVELS]
    if trust != sorted(trust):
        raise Problem(f"from low to high, acts must come in the order {', '.join(_BY_TRUST)}")
    if not uses_scores(task.asr):  # a value with no score is of medium confidence
        trust = [trust[1]] * len(_LEVELS)
    if not trust[-1]:
        raise Problem("this would ask again for ever", "high" if uses_scores(task.asr) else "medium")
    starts: tuple[Threshold, ...] = ("always", *boundaries(task.asr))

    def start_of(*acts: Act) -> Threshold:
        return next(
            (start for start, rank in zip(starts, trust, strict=True) if _BY_TRUST[rank] in acts), "never"
        )

    return {
        "reject_below": None if trust[0] else start_of(*_BY_TRUST[1:]),
        "implicit_from": start_of("ask_confirm"),
        "accept_from": start_of("accept"),
    }
