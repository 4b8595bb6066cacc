"""A language's word lists, as the text of its three files.

This is outside `language` because `phonetics`, which may not import that package, reads them too.
"""

import re
from functools import cache
from importlib.resources import files
from typing import Annotated

from pydantic import Field

from sayagain.inputs import limits
from sayagain.inputs.fields import Section

BUILT_IN = ("en", "es", "fr")
_Toml = Annotated[str, Field(max_length=limits.WORD_LIST_BYTES)]


class WordLists(Section):
    words: _Toml
    """What callers say."""
    prompts: _Toml
    """What the agent says."""
    caller: _Toml
    """What simulated callers say."""


@cache
def built_in(language: str) -> WordLists | None:
    """Return the lists that ship for a voice such as `en-gb`, if there are any."""
    code = re.split("[-_+]", language.strip().lower())[0]
    if code not in BUILT_IN:
        return None
    folder = files("sayagain") / "language" / "data" / code
    return WordLists(
        **{name: (folder / f"{name}.toml").read_text("utf-8") for name in WordLists.model_fields}
    )


def items_of(text: str) -> list[str]:
    """Cut one of the lists into its entries, which commas separate."""
    return [entry.strip() for entry in text.split(",") if entry.strip()]
