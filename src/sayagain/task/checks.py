"""What must hold between a task's keys. Every `Task` passes these, wherever it came from."""

import re
from datetime import date

from sayagain.inputs import limits
from sayagain.inputs.problems import Problem, under
from sayagain.inputs.text import fold, quoted
from sayagain.language.wordings import ABOUT_ONE_SLOT, PLACEHOLDERS, check_wordings
from sayagain.task.parts import FIRST_YEAR, LAST_YEAR, date_range, length_range, parts_of, time_range
from sayagain.task.schema import Database, Reward, Slot, Task

_TYPES_WITH_KEY = {
    "values": ("list",),
    "allow_any": ("list",),
    "length": ("digits",),
    "check": ("digits",),
    "pattern": ("code",),
    "range": ("date", "time"),
    "step": ("time",),
}
_TIME = re.compile(r"([01]?[0-9]|2[0-3]):[0-5][0-9]")


def check_task(task: Task) -> None:
    names: dict[str, str] = {}
    for name, slot in task.slots.items():
        with under("slots", name):
            if not fold(name):
                raise Problem("a slot needs a name")
            if names.setdefault(fold(name), name) != name:
                raise Problem(f"the name differs from {quoted(names[fold(name)])} only in case or spaces")
            _check_slot(task, slot)
    if all(slot.optional for slot in task.slots.values()):
        raise Problem("every slot is optional, so there is nothing to ask for", "slots")
    with under("slots"):
        check_value_count(sum(len(slot.values) for slot in task.slots.values()))
    with under("prompts"):
        check_wordings(task.prompts, PLACEHOLDERS)
    _check_actions(task)
    with under("reward"):
        _check_endings(task.reward)
    if task.database:
        _check_records(task, task.database)


def check_has_values(task: Task) -> None:
    for name, slot in task.slots.items():
        if slot.type == "list" and not slot.values:
            raise Problem("this slot has no `values`; only `solve` works without them", "slots", name)


def check_value_count(count: int) -> None:
    if count > limits.VALUES_IN_ALL:
        raise Problem(f"more values in all than the limit of {limits.VALUES_IN_ALL:,}")


def _check_slot(task: Task, slot: Slot) -> None:
    for key, types in _TYPES_WITH_KEY.items():
        if slot.type not in types and getattr(slot, key) not in (Slot.model_fields[key].default, False):
            raise Problem(f"this is for slots of `type` {' or '.join(types)}, not {slot.type}", key)
    if task.database and slot.type != "list":
        raise Problem("in a search every slot is a list of its column's values", "type")
    if slot.must_confirm and not task.acts & {"confirm", "read_back"}:
        raise Problem("this needs confirm or read_back among the `actions`", "must_confirm")
    check_wordings({"ask": slot.ask or ""}, ABOUT_ONE_SLOT)
    with under("prompts"):
        check_wordings(slot.prompts, ABOUT_ONE_SLOT)
    match slot.type:
        case "list" if not slot.values:
            if task.asr.levels is None:
                raise Problem("the list is empty; give `values` or another `type`", "values")
        case "list":
            if not any(value.weight for value in slot.values):
                raise Problem("every weight is 0, so no caller would want any value", "values")
        case "digits":
            _check_digits(slot)
        case "code":
            _check_pattern(slot)
        case "date":
            _check_dates(slot)
        case "time":
            _check_times(slot)


def _check_digits(slot: Slot) -> None:
    if slot.length is None:
        raise Problem("digits need a `length`, such as 7 or [6, 8]")
    fewest, most = length_range(slot)
    if fewest > most:
        raise Problem("give the fewest digits first", "length")
    if fewest < 1 or most > limits.PARTS:
        raise Problem(f"a number has from 1 to {limits.PARTS} digits", "length")
    if slot.check and fewest < 2:
        raise Problem("a check digit needs a `length` of at least 2", "check")


def _check_pattern(slot: Slot) -> None:
    if slot.pattern is None:
        raise Problem("a code needs a `pattern`, such as AA99 9XX")
    if stray := re.search(r"[^\W_AX9]|[?*+\\\[\]{}]", slot.pattern):
        cause = f"{quoted(stray[0])} has no meaning; write A for each letter, 9 for a digit and X for either"
        raise Problem(cause, "pattern")
    if not 1 <= len(parts_of(slot)) <= limits.PARTS:
        raise Problem(f"a code has from 1 to {limits.PARTS} of A, 9 and X", "pattern")


def _check_dates(slot: Slot) -> None:
    for position, end in enumerate(slot.range or ()):
        try:
            date_range(slot.model_copy(update={"range": (end, end)}), date.today())
        except (ValueError, OverflowError):
            cause = f"{quoted(end)} is not a date such as 2030-12-31, today, today+90 or today-120y"
            raise Problem(cause, "range", position) from None
    earliest, latest = date_range(slot, date.today())
    if earliest > latest:
        cause = f"no date from {FIRST_YEAR} to {LAST_YEAR} is in this range; give the earliest first"
        raise Problem(cause, "range")


def _check_times(slot: Slot) -> None:
    for position, end in enumerate(slot.range or ()):
        if not _TIME.fullmatch(end.strip()):
            raise Problem(f"{quoted(end)} is not a time from 00:00 to 23:59", "range", position)
    if 60 % slot.step:
        raise Problem("the step must divide an hour, as 5, 15 and 30 do", "step")
    earliest, latest = time_range(slot)
    if earliest > latest:
        raise Problem("give the earliest time first; a range cannot cross midnight", "range")
    if latest - latest % slot.step < earliest:
        raise Problem(f"no multiple of {slot.step} minutes is in this range", "range")


def _check_actions(task: Task) -> None:
    if not task.acts & {"ask", "ask_open", "spell", "keypad"}:
        raise Problem("none of these asks for a slot; add ask", "actions")
    for position, act in enumerate(task.actions or ()):
        if act in ("query", "relax") and task.database is None:
            raise Problem(f"{act} needs a `database`", "actions", position)


def _check_endings(reward: Reward) -> None:
    """A policy seeks whichever ending pays best, so that must be a call with every value right."""
    if reward.success < 0:
        raise Problem("this is what a good call earns, so it cannot be below 0", "success")
    if reward.wrong > 0:
        cause = f"this would pay the policy for wrong values; write a cost as {-reward.wrong:g}"
        raise Problem(cause, "wrong")
    for key, ending in (("transfer", "a transfer"), ("abandoned", "a hang-up")):
        paid = getattr(reward, key)
        if paid > 0 and paid >= reward.success:
            cause = (
                f"{ending} would earn as much as `success` ({reward.success:g}); write a cost as {-paid:g}"
            )
            raise Problem(cause, key)


def _check_records(task: Task, database: Database) -> None:
    for name, slot in task.slots.items():
        allowed = {"", *(value.value for value in slot.values)}
        for number, record in enumerate(database.records):
            if record.get(name) not in allowed:
                cause = f"{quoted(name)} must be empty or exactly one of that slot's values"
                raise Problem(cause, "database", "records", number)
