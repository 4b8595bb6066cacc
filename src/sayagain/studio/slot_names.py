"""Adding a slot, and renaming one wherever the task file names it."""

from typing import Any

from sayagain.errors import InputError
from sayagain.inputs.problems import Keys
from sayagain.inputs.text import quoted, tidy
from sayagain.language.wordings import PLACEHOLDERS
from sayagain.task.editing import Edits, as_keys, item_at

_PROMPTS_THAT_NAME_SLOTS = [prompt for prompt, names in PLACEHOLDERS.items() if "values" in names]


def new_slot(data: Any, name: str, kind: str) -> Edits:
    _check_new(data, name := tidy(name))
    return {("slots", name): {} if kind == "list" else {"type": kind}}


def renaming(data: Any, old: str, new: str) -> Edits:
    if new != old:
        _check_new(data, new)

    def in_keys(section: Any) -> dict[str, Any]:
        return {new if name == old else name: item for name, item in as_keys(section).items()}

    def in_list(item: Any) -> Any:
        return [*map(in_list, item)] if isinstance(item, list) else new if item == old else item

    def in_prompt(item: Any) -> Any:
        if isinstance(item, list):
            return [*map(in_prompt, item)]
        return item.replace(f"{{{old}}}", f"{{{new}}}") if isinstance(item, str) else item

    slots = in_keys(item_at(data, ("slots",)))
    edits: dict[Keys, Any] = {("slots",): slots}
    for name, keys in slots.items():
        if old in as_keys(when := as_keys(keys).get("when")):
            edits["slots", name, "when"] = in_keys(when)
    places = [(("distinct",), in_list), (("identify", "match"), in_list)]
    places += [(("prompts", name), in_prompt) for name in _PROMPTS_THAT_NAME_SLOTS]
    return edits | {keys: renamed(item) for keys, renamed in places if (item := item_at(data, keys))}


def _check_new(data: Any, name: str) -> None:
    if not name or name in as_keys(item_at(data, ("slots",))):
        raise InputError(f"there is already a slot {quoted(name)}" if name else "a slot needs a name")
