"""A choice among listed values, such as a station or a drug."""

import builtins
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np

from sayagain.inputs.fields import Section
from sayagain.inputs.listed import Value
from sayagain.inputs.problems import Problem, validated
from sayagain.inputs.text import fold
from sayagain.language.lexicon import Lexicon
from sayagain.language.meaning import Span
from sayagain.language.speaking import CallerSpeaker, Speaker
from sayagain.language.utterance import Context, Find, Reading, Utterance, mention_of
from sayagain.slots.multiple import MultipleSlot
from sayagain.slots.part import Part
from sayagain.slots.slot import SecondMethod, Slot

_FEW_VALUES = 4
_SHARED_EVENLY = 1e-4
"""The share of the prior that ignores weights, so that a caller who insists on a weight of 0 is believed."""


class _Multiple(Section, extra="ignore"):
    multiple: bool = False


class ListSlot(Slot):
    type: str = "list"
    multiple: bool = False
    """List: whether the caller may pick any number of the values."""

    is_closed_list = takes_values = needs_values = True

    @classmethod
    def variant(cls, keys: Mapping[str, Any]) -> "builtins.type[Slot]":
        return MultipleSlot if validated(_Multiple, keys).multiple else cls

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        return (Part(tuple(value.value for value in self.values)),)

    def check_keys(self) -> None:
        if self.values and not any(value.weight for value in self.values):
            raise Problem("every weight is 0, so no caller would want any value", "values")
        for position, value in enumerate(self.values):
            if value.detail and (value.name == value.value or value.name not in value.synonyms):
                cause = "the value must end in a comma and this, and have the rest among its `synonyms`"
                raise Problem(cause, "values", position, "detail")
        if self.namesakes and not self.tell_apart_by:
            raise Problem("say what the values' `detail` is, such as region", "tell_apart_by")

    def weights(self, part: Part) -> np.ndarray:
        weights = np.array([value.weight for value in self.values])
        return weights / weights.sum() + _SHARED_EVENLY / len(weights)

    def split(self, text: str) -> list[str]:
        return [text]

    def pieces_of(self, given: object) -> list[str]:
        return [value] if (value := self.by_any_name.get(fold(str(given)))) else []

    def admitting(self, texts: Sequence[str], today: date) -> Slot:
        return self.listing(texts)

    @property
    def second_method(self) -> SecondMethod:
        return "spell"

    @property
    def suits_second_method(self) -> bool:
        """Return False for a few everyday words, such as yes and no, and for numbers. Nobody spells those."""
        if len(self.values) > _FEW_VALUES:
            return any(character.isalpha() for value in self.values for character in value.value)
        lexicon = self.lexicon
        phrases = [lexicon.words(value.value) for value in self.values]
        everyday = (*lexicon.roles.meanings, *lexicon.tables["cardinal"].meanings)
        return not all(
            words in everyday or all(word in lexicon.common or word.isdigit() for word in words)
            for words in phrases
        )

    def spoken(self, part: Part, lexicon: Lexicon) -> tuple[Value, ...]:
        return self.values

    def say(self, pieces: Sequence[str], speaker: Speaker) -> str:
        return pieces[0]

    def cue_words(self, name: str, lexicon: Lexicon) -> list[str]:
        """Return the slot's own cues, or else the usual ones for such a name: "from" for an origin."""
        usual = (lexicon.default_cues.get(word) for word in lexicon.words(f"{name} {self.label or ''}"))
        return list(self.cues) or next(filter(None, usual), [])

    def find(self, said: Utterance, name: str, context: Context) -> Iterator[Find]:
        """Find nothing, since the listener looks up listed values once for all the slots that share them."""
        return iter(())

    def read_keys(self, keys: str, name: str, context: Context, lexicon: Lexicon) -> Reading:
        """Read the keys as a value, an ID or a synonym, if they fit only one."""
        values = [value.value for value in self.values if keys in (value.value, value.id, *value.synonyms)]
        return (mention_of(name, 0, values[0]),) if len(values) == 1 else ()

    def caller_words(self, said: Mapping[int, str], asked: Span | None, caller: CallerSpeaker) -> str:
        synonyms = next((value.synonyms for value in self.values if value.value == said[0]), ())
        return caller.rng.choice(synonyms) if synonyms and caller.rng.random() < 0.5 else said[0]
