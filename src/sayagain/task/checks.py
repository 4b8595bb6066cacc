"""What must hold between a task's keys. Every `Task` passes these, wherever it came from."""

from sayagain.errors import InputError
from sayagain.inputs import limits
from sayagain.inputs.problems import Problem, under
from sayagain.inputs.text import fold, quoted
from sayagain.language.lexicon import lexicon_for
from sayagain.language.wordings import ABOUT_ONE_SLOT, PLACEHOLDERS, check_wordings
from sayagain.phonetics.espeak import voice_of
from sayagain.slots.slot import Slot
from sayagain.task.relations import check_relations
from sayagain.task.schema import Database, Reward, Task
from sayagain.task.word_lists import check_word_lists
from sayagain.wordlists import WordLists


def check_task(task: Task) -> None:
    if isinstance(task.word_lists, WordLists):
        with under("word_lists"):
            check_word_lists(task.word_lists, task.language)
    names: dict[str, str] = {}
    for name, slot in task.slots.items():
        with under("slots", name):
            if not fold(name):
                raise Problem("a slot needs a name")
            if names.setdefault(fold(name), name) != name:
                raise Problem(f"the name differs from {quoted(names[fold(name)])} only in case or spaces")
            slot.check_keys()
    for name, slot in task.slots.items():
        with under("slots", name):
            _check_slot(task, slot)
    if all(slot.optional for slot in task.slots.values()):
        raise Problem("every slot is optional, so there is nothing to ask for", "slots")
    with under("slots"):
        check_value_count(sum(len(slot.values) for slot in task.slots.values()))
    with under("prompts"):
        check_wordings(task.prompts, PLACEHOLDERS, task.slots)
    _check_actions(task)
    check_relations(task)
    with under("reward"):
        _check_endings(task.reward)
    if task.database:
        _check_records(task, task.database)


def check_can_take_calls(task: Task) -> None:
    """Check for what only calls need, live or simulated: words for the language, and every list's values."""
    try:
        lexicon_for(task.language, task.word_lists)
    except InputError as error:
        raise Problem(error.cause, "language") from None
    for name, slot in task.slots.items():
        if slot.needs_values and not slot.values:
            raise Problem("this slot has no `values`; only `solve` works without them", "slots", name)


def check_value_count(count: int) -> None:
    if count > limits.VALUES_IN_ALL:
        raise Problem(f"more values in all than the limit of {limits.VALUES_IN_ALL:,}")


def _check_slot(task: Task, slot: Slot) -> None:
    if task.database and not slot.is_closed_list:
        raise Problem("in a search every slot is a list of its column's values", "type")
    if slot.must_confirm and not task.acts & {"confirm", "read_back"}:
        raise Problem("this needs confirm or read_back among the `actions`", "must_confirm")
    check_wordings({"ask": slot.ask or ""}, ABOUT_ONE_SLOT)
    with under("prompts"):
        check_wordings(slot.prompts, ABOUT_ONE_SLOT)
    if slot.needs_values and not slot.values and not (slot.is_closed_list and task.asr.levels):
        raise Problem("the list is empty; give `values` or another `type`", "values")
    for method, what in (("spell", "spelled"), ("keypad", "keyed in")):
        if getattr(slot, method) and slot.second_method != method:
            raise Problem(f"this slot's values cannot be {what}", method)


def _check_actions(task: Task) -> None:
    if not task.acts & {"ask", "ask_open", "spell", "keypad"}:
        raise Problem("none of these asks for a slot; add ask", "actions")
    for position, act in enumerate(task.actions or ()):
        if act in ("query", "relax") and task.database is None:
            raise Problem(f"{act} needs a `database`", "actions", position)


def _check_endings(reward: Reward) -> None:
    """Check that a call with every value right pays best, since a policy seeks whichever ending does."""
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


def check_language(language: str) -> None:
    """Check that eSpeak has a task's voice, while the file and the line can still be named."""
    try:
        voice_of(language)
    except InputError as error:
        raise Problem(error.cause, "language") from None
