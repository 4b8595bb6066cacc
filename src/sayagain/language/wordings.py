"""The prompts that a task can reword, and what each may hold."""

import re
from collections.abc import Collection, Mapping

from sayagain.inputs.fields import Wording
from sayagain.inputs.problems import Problem
from sayagain.inputs.text import suggestion

PLACEHOLDER = re.compile(r"\{(\w*|\w[\w -]*\w)\}")
PLACEHOLDERS: dict[str, tuple[str, ...]] = {
    "greet": (),
    "ask": ("label",),
    "ask_open": ("labels",),
    "confirm": ("label", "value", "labelled"),
    "ask_confirm": ("label", "value", "labelled", "question"),
    "read_back": ("values",),
    "choose": ("label", "first", "second"),
    "spell": ("label",),
    "keypad": ("label", "format"),
    "ground": ("values",),
    "relax": ("label", "value"),
    "out_of_range": ("label", "lowest", "highest"),
    "offer": ("label", "options"),
    "tell_apart": ("label", "value", "column", "options"),
    "tell_apart_many": ("label", "value", "column"),
    "unavailable": ("label",),
    "rejected": ("label",),
    "unchangeable": ("label",),
    "not_skippable": ("label",),
    "same_value": ("labels",),
    "wait": (),
    "restart": (),
    "cancel": (),
    "finish": ("values",),
    "transfer": (),
    "silence": (),
    "no_match": (),
}
ABOUT_ONE_SLOT = tuple(prompt for prompt, names in PLACEHOLDERS.items() if "label" in names)


def check_wordings(
    wordings: Mapping[str, Wording], allowed: Collection[str], slots: Collection[str] = ()
) -> None:
    """Check each prompt's name and placeholders. One that reads out all values may also name the `slots`."""
    for prompt, wording in wordings.items():
        if prompt in PLACEHOLDERS and prompt not in allowed:
            raise Problem("this prompt is not about one slot; put it under the task's own `prompts`", prompt)
        if prompt not in allowed:
            raise Problem(f"unknown prompt; {suggestion(prompt, allowed, 'prompts')}", prompt)
        known = (*PLACEHOLDERS[prompt], *(slots if "values" in PLACEHOLDERS[prompt] else ()))
        for name in PLACEHOLDER.findall(wording if isinstance(wording, str) else " ".join(wording)):
            if name not in known:
                hint = suggestion(name, known, "placeholders here")
                raise Problem(f"{{{name}}} is not a placeholder; {hint}", prompt)
