"""The settings of a threshold rule that are worth trying on a task, and how to change one."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from sayagain.models.scores import score_model, uses_scores
from sayagain.policy.strategy import Rule, SlotRule, Threshold, threshold_number
from sayagain.task.schema import Task

_GIVING_UP = [3, 4, 6, 8, 11, 15, None]
_SWITCHING = [0, 1, 2, 3, 4, None]
_SURE = [0.5, 0.7, 0.8, 0.85, 0.9, 0.93, 0.95, 0.96, 0.97, 0.98, 0.985, 0.99, 0.995, 0.998, 0.999, "never"]
_DOUBTFUL = [0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95]
_THRESHOLDS = ("reject_below", "implicit_from", "accept_from")


def setting_grids(task: Task, rule: Rule) -> dict[str, Sequence[Any]]:
    """Return each setting of a slot that can matter to this kind of rule, with its values in rising order."""
    trusting, doubting = _SURE, _DOUBTFUL
    if rule.holds != "likeliest":
        doubting = score_edges(task)
        trusting = ["always", *doubting, "never"]
    # Spelling or keys change how much there is to doubt, so a search should settle them first.
    grids: dict[str, Sequence[Any]] = {"switch_after": _SWITCHING} if task.acts & {"spell", "keypad"} else {}
    grids |= {"accept_from": trusting, "reject_below": [None, *doubting]}
    if "ask_confirm" in task.acts and len(task.slots) > 1:
        grids["implicit_from"] = trusting
    return grids | {"give_up_after": _GIVING_UP}


def score_edges(task: Task) -> list[float]:
    """Return the scores at which the recognizer's bins part, or none if the task has no scores."""
    return score_model(task.asr, task.asr.scores).bounds[1:-1].tolist() if uses_scores(task.asr) else []


def other_habits(task: Task, rule: Rule) -> dict[str, Any]:
    """Return each setting of the whole rule that could be otherwise, with its other value."""
    habits: dict[str, Any] = {
        key: not getattr(rule, key) for key in ("greet", "read_back") if key in task.acts
    }
    if rule.holds != "likeliest":
        habits["holds"] = "last_not_refused" if rule.holds == "last" else "last"
    return habits


def slot_rule(rule: Rule, slot: str) -> SlotRule:
    return rule.slots.get(slot, rule.default)


def with_slot_setting(rule: Rule, slots: Sequence[str], key: str, value: Any) -> Rule:
    """Return the rule with one setting of some slots changed, and nothing else."""
    changed = {slot: slot_rule(rule, slot).model_copy(update={key: value}) for slot in slots}
    return rule.model_copy(update={"slots": rule.slots | changed})


def nearby(rule: SlotRule, key: str, grid: Sequence[Any], reach: float) -> Iterator[SlotRule]:
    """Yield the rule with one setting moved by up to `reach` places in its grid."""
    if key == "implicit_from":  # what is accepted is never confirmed in passing
        grid = [*(each for each in grid if _as_number(each) < _as_number(rule.accept_from)), "never"]
    now = getattr(rule, key)
    # A threshold that another has pushed may lie between the values of its own grid.
    here = grid.index(now) if now in grid else sum(_as_number(each) < now for each in grid)
    for position, value in enumerate(grid):
        if abs(position - here) <= reach and value != now:
            yield _with_ordered_bands(rule.model_copy(update={key: value}), moved=key)


def _with_ordered_bands(rule: SlotRule, moved: str) -> SlotRule:
    """Let a threshold that has moved push those that it passed, as a rule file's bands may not overlap."""
    reject, implicit, accept = rule.reject_below, rule.implicit_from, rule.accept_from
    if moved == "reject_below" and reject is not None:
        implicit, accept = max(implicit, reject, key=_as_number), max(accept, reject, key=_as_number)
    lowest = min(implicit, accept, key=_as_number)
    if _as_number(lowest) < _as_number(reject):
        reject = None if isinstance(lowest, str) else lowest
    if _as_number(implicit) >= _as_number(accept):
        implicit = "never"
    return rule.model_copy(update=dict(zip(_THRESHOLDS, (reject, implicit, accept), strict=True)))


def _as_number(threshold: Threshold | None) -> float:
    return -math.inf if threshold is None else threshold_number(threshold)
