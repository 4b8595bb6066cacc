"""A task file's `pronunciations`, which correct listed values without a change to the lists' own files."""

from collections.abc import Collection
from typing import Any

from pydantic import Field

from sayagain.errors import InputError
from sayagain.inputs.fields import Name, Section, Texts
from sayagain.inputs.problems import Problem, validated
from sayagain.inputs.text import fold, nearest, quoted
from sayagain.phonetics.pronounce import read_override
from sayagain.slots.slot import Slot
from sayagain.task.checks import check_language

_MISSPELLED = 0.85
"""The likeness to a listed value above which a name is taken for a slip of the keys."""


class Corrections(Section):
    pronunciations: dict[Name, Texts] = Field(default={})
    """How listed values are said, where eSpeak has them wrong: a respelling, or IPA between slashes."""


def with_pronunciations(slots: dict[str, Slot], written: Any, language: str) -> dict[str, Slot]:
    """Give each named value its pronunciations, in every list that has it. Raises `Problem` for a fault."""
    corrections = validated(Corrections, {"pronunciations": written}).pronunciations
    check_language(language)
    listed = {fold(value.name) for slot in slots.values() for value in slot.values}
    for name, overrides in corrections.items():
        _check(name, overrides, language)
        # A value may have left a list that is exported anew, which is no reason to refuse the task.
        if fold(name) not in listed and (
            meant := nearest(name, _uncorrected(slots, corrections), _MISSPELLED)
        ):
            raise Problem(f"no list has this value; did you mean {quoted(meant)}?", "pronunciations", name)
    by_name = {fold(name): {"pronunciations": overrides} for name, overrides in corrections.items()}

    def corrected(slot: Slot) -> Slot:
        values = (
            each.model_copy(update=update) if (update := by_name.get(fold(each.name))) else each
            for each in slot.values
        )
        return slot.model_copy(update={"values": tuple(values)}) if slot.values else slot

    return {name: corrected(slot) for name, slot in slots.items()}


def _uncorrected(slots: dict[str, Slot], corrections: Collection[str]) -> list[str]:
    names = (value.name for slot in slots.values() if not slot.is_sensitive for value in slot.values)
    return [name for name in names if name not in corrections]


def _check(name: str, overrides: tuple[str, ...], language: str) -> None:
    try:
        for override in overrides:
            read_override(override, language)
    except InputError as error:
        raise Problem(error.cause, "pronunciations", name) from None
