"""Any number of a list's values, such as a pizza's toppings. A value is written as a JSON list."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property
from random import Random

from sayagain.inputs.fields import Clarity
from sayagain.inputs.text import fold
from sayagain.language.meaning import FAINT, INEXACT, Mention
from sayagain.language.speaking import Speaker
from sayagain.language.utterance import Context, Find, Reading, Utterance, doubted, mention_of
from sayagain.slots.open import OpenSlot
from sayagain.slots.slot import Slot

NONE_OF_THEM, ALL_OF_THEM = "\0none", "\0all"
"""What `find` gives in place of a listed value. No value can hold a null character."""
_MOST_WANTED = 3
_RIVALS = 3


class MultipleSlot(OpenSlot):
    type: str = "list"
    multiple: bool
    clarity: Clarity | None = (0.0, 0.0, 0.02, 0.05, 0.13, 0.8)

    takes_values = needs_values = True
    identifies = False
    usual_error = 0.15

    def standard(self, text: str) -> str | None:
        with suppress(ValueError, RecursionError, KeyError):
            if isinstance(items := json.loads(text), list):
                return self._written(self.by_any_name[fold(str(item))] for item in items)
        return None

    def example(self, rng: Random) -> str:
        """Draw from the first values only, so that a stored policy has as many examples in every release."""
        values = [value.value for value in self.values[:50]]
        return self._written(rng.sample(values, rng.randint(0, min(_MOST_WANTED, len(values)))))

    def meets(self, pieces: Sequence[str], wanted: Sequence[str]) -> bool:
        """Tell whether the value holds all that is wanted, and perhaps more."""
        return set(json.loads(wanted[0])) <= set(json.loads(pieces[0]))

    def admitting(self, texts: Sequence[str], today: date) -> Slot:
        return self.listing(texts)

    def for_host(self, text: str) -> list[str]:
        return json.loads(text)

    def from_host(self, value: object) -> str:
        """Take a list, or text that is JSON, one value, or values with commas or semicolons between."""
        if not isinstance(value, str):
            return json.dumps(list(map(str, value))) if isinstance(value, Iterable) else ""
        items = [value] if fold(value) in self.by_any_name else value.replace(";", ",").split(",")
        return value if self.standard(value) else json.dumps([item for item in items if item.strip()])

    def wordings(self, name: str) -> str:
        return "multiple"

    def say_value(self, value: str, speaker: Speaker) -> str:
        return speaker.series(json.loads(value)) or speaker.pieces["none"]

    def find(self, said: Utterance, name: str, context: Context) -> Iterator[Find]:
        """Find "none" and "all of them". The listener looks up the listed values."""
        for start in range(len(said)) if context.in_focus(name) else ():
            for phrase, meaning in (("none_of_them", NONE_OF_THEM), ("all_of_them", ALL_OF_THEM)):
                end = said.skip(phrase, start)
                is_over = said.pause_before(end) or said.carries[end] or said.phrase_at(end)
                if (
                    end > start
                    and is_over
                    and not (meaning == ALL_OF_THEM and _only_closes(said, start, end))
                ):
                    is_an_answer = said.lexicon.roles.skip(said.words, start) >= end
                    if not (is_an_answer and context.move.reads):
                        yield Find(start, end, readings={name: (mention_of(name, 0, meaning),)})

    def gathered(self, name: str, named: Sequence[Mention], said: Utterance, context: Context) -> Reading:
        """Make one reading of the values that a reply names and rules out."""
        held = json.loads(context.held_text(name) or "[]")
        wanted = [one for one in named if not one.denied and one.trust >= FAINT]
        ruled_out = {one.hypotheses[0][0] for one in named if one.denied}
        if not wanted and not ruled_out.intersection(held):
            return ()
        items = [one.hypotheses[0][0] for one in wanted]
        if any(item not in self._places for item in set(items) - {NONE_OF_THEM, ALL_OF_THEM}):
            return ()  # one is not among this call's options
        if items and set(items) == {ALL_OF_THEM}:
            items = [value.value for value in self.values]
        is_plain = all(one.trust > INEXACT and not one.shares for one in wanted)
        is_plain &= not said.finds("alternative") and all(
            one.hypotheses[0][0] != ALL_OF_THEM for one in wanted
        )
        if held and NONE_OF_THEM not in items:
            adds = said.has_anywhere("adding")
            restates = name in context.move.asks or said.has_anywhere("only")
            if adds or ruled_out or not (restates or {*held} & {*items}):
                # "No, olives" may add them or replace something, so the caller must hear the result.
                items, is_plain = [*held, *items], is_plain and bool(adds or ruled_out)
        chosen = set(items) - ruled_out
        weights = {self._written(chosen): 1.0}
        for one in wanted:
            first, *rivals = (value for value, _ in one.hypotheses[: 1 + _RIVALS])
            shares = one.shares or (1.0,) * len(one.hypotheses)
            for rival, share in zip(rivals, shares[1:], strict=False):
                weights.setdefault(self._written(chosen - {first} | {rival}), share / shares[0])
            if one.shares or one.trust <= INEXACT:
                weights.setdefault(self._written(chosen - {first}), (1 - one.trust) / one.trust)
        reading = self.reading(name, weights, replaces=bool(held))
        return reading if is_plain else doubted(reading, INEXACT)

    def _written(self, items: Iterable[str | None]) -> str:
        listed = {item for item in items if item in self._places}
        return json.dumps(sorted(listed, key=self._places.__getitem__), ensure_ascii=False)

    @cached_property
    def _places(self) -> dict[str | None, int]:
        return {value.value: place for place, value in enumerate(self.values)}


def _only_closes(said: Utterance, start: int, end: int) -> bool:
    """Tell whether an "all" is that of "that's all" or "all I need"."""
    return any(said.skip("that_is_all", index) >= end for index in range(max(start - 3, 0), start + 1))
