"""One part of a slot, and the cutting of a written value into a piece for each part."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sayagain.language.meaning import UNHEARD


@dataclass(frozen=True)
class Part:
    """One position of a slot's value."""

    values: tuple[str, ...]
    """Stored policies and saved calls number these, so their order must never change. BLANK goes last."""
    name: str = ""
    """What prompts and reports call the part, such as "year". A language's prompts.toml may translate it."""
    plural: bool = False
    """Whether prompts use the name in the plural: "What are the minutes?"."""
    wording: str = ""
    """The entry of a language's caller.toml with which simulated callers offer this part alone."""


def cut(text: str, parts: Sequence[Part]) -> list[str]:
    """Cut text into a piece for each part, ignoring case and punctuation between. Return [] if it fails."""
    known = [{piece.casefold(): piece for piece in (*part.values, UNHEARD)} for part in parts]
    choices = ("|".join(map(re.escape, sorted(pieces, key=len, reverse=True))) for pieces in known)
    match = re.fullmatch(r"[^\w?]*?".join(f"({choice})" for choice in choices), text.strip().casefold())
    return [pieces[found] for pieces, found in zip(known, match.groups(), strict=True)] if match else []
