"""The prompts that a task can reword, and what each may hold."""

import re
from collections.abc import Collection, Mapping

from sayagain.inputs.fields import Wording
from sayagain.inputs.problems import Problem
from sayagain.inputs.text import suggestion

PLACEHOLDER = re.compile(r"\{(\w*)\}")
PLACEHOLDERS: dict[str, tuple[str, ...]] = {
    "greet": (),
    "ask": ("label",),
    "ask_open": ("labels",),
    "confirm": ("label", "value"),
    "ask_confirm": ("label", "value", "question"),
    "read_back": ("values",),
    "choose": ("label", "first", "second"),
    "spell": ("label",),
    "keypad": ("label", "format"),
    "ground": ("values",),
    "relax": ("label", "value"),
    "finish": ("values",),
    "transfer": (),
    "silence": (),
    "no_match": (),
}
ABOUT_ONE_SLOT = tuple(prompt for prompt, names in PLACEHOLDERS.items() if "label" in names)


def check_wordings(wordings: Mapping[str, Wording], allowed: Collection[str]) -> None:
    for prompt, wording in wordings.items():
        if prompt in PLACEHOLDERS and prompt not in allowed:
            raise Problem("this prompt is not about one slot; put it under the task's own `prompts`", prompt)
        if prompt not in allowed:
            raise Problem(f"unknown prompt; {suggestion(prompt, allowed, 'prompts')}", prompt)
        for name in PLACEHOLDER.findall(wording if isinstance(wording, str) else " ".join(wording)):
            if name not in PLACEHOLDERS[prompt]:
                hint = suggestion(name, PLACEHOLDERS[prompt], "placeholders here")
                raise Problem(f"{{{name}}} is not a placeholder; {hint}", prompt)
