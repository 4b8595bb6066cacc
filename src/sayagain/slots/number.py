"""A whole number, such as the size of a party."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from random import Random
from typing import Annotated

from pydantic import Field

from sayagain.inputs.problems import Problem
from sayagain.language.meaning import INEXACT
from sayagain.language.speaking import Speaker
from sayagain.language.utterance import Context, Find, Utterance, doubted
from sayagain.slots.number_counting import AGES, Count, Subject, counts_in
from sayagain.slots.number_speaking import SOUND_ALIKE_ODDS, alikes_of, for_voice
from sayagain.slots.open import OpenSlot
from sayagain.slots.slot import SecondMethod, Slot

LARGEST = 10**12 - 1
"""The most that a number or an amount may be. With its decimals, a float still holds it exactly enough."""
_USUAL_HIGHEST = 200
"""Simulated callers want no more than this where there is no range."""
_LEAST_WORTH_KEYING = 100
"""A smaller number is a word or two, and as quick to say again as to key in."""

_Whole = Annotated[int, Field(ge=0, le=LARGEST)]


class QuantitySlot(OpenSlot):
    """The base of numbers and amounts of money."""

    range: tuple[float, float] | None = None

    def admitting(self, texts: Sequence[str], today: date) -> Slot:
        return self if all(map(self.standard, texts)) else self.without_range() or self

    def magnitude(self, pieces: Sequence[str]) -> float | None:
        return float(pieces[0])

    def key(self, text: str) -> str:
        return self.standard(text) or ""

    def without_range(self) -> Slot | None:
        return self.model_copy(update={"range": None}) if self.range else None


class NumberSlot(QuantitySlot):
    range: tuple[_Whole, _Whole] | None = None
    """Number: the lowest and the highest."""

    has_decimals = True  # so that 2*5 is refused, and not read as 25

    @property
    def bounds(self) -> tuple[int, int]:
        return self.range or (0, LARGEST)

    def check_keys(self) -> None:
        if self.bounds[0] >= self.bounds[1]:
            raise Problem("give the lowest number first, and then a higher one", "range")

    def standard(self, text: str) -> str | None:
        match = re.fullmatch(r"([0-9]{1,20})(?:\.0+)?", text.strip())
        return str(int(match[1])) if match and self.bounds[0] <= int(match[1]) <= self.bounds[1] else None

    def example(self, rng: Random) -> str:
        return str(rng.randint(*(self.range or (1, _USUAL_HIGHEST))))

    def sound_alikes(self, value: str) -> Mapping[str, float]:
        alikes = alikes_of(int(value), self.lexicon) if self.standard(value) == value else ()
        return dict.fromkeys(map(str, alikes), SOUND_ALIKE_ODDS)

    @property
    def second_method(self) -> SecondMethod:
        return "keypad"

    @property
    def suits_second_method(self) -> bool:
        return self.bounds[1] >= _LEAST_WORTH_KEYING

    def wordings(self, name: str) -> str:
        """Ask "How many rooms?" where the label is what is counted."""
        label = Utterance(self.label_for(name), self.lexicon)
        is_counted = any(0 < label.skip(nouns, 0) == len(label) for nouns in ("counted", *AGES))
        return "count" if is_counted and not label.has("people", 0) else self.type

    def say_value(self, value: str, speaker: Speaker) -> str:
        return for_voice(int(value), speaker.lexicon)

    def say_range(self, speaker: Speaker, today: date) -> tuple[str, str]:
        return for_voice(self.bounds[0], speaker.lexicon), for_voice(self.bounds[1], speaker.lexicon)

    def find(self, said: Utterance, name: str, context: Context) -> Iterator[Find]:
        counts = counts_in(said, self._subject(name), name, context)
        if name in context.move.asks and not context.move.reads:
            like = said.lookup("like_digit", 0)
            if like and like[0] == len(said) and like[1]:  # "for", "too"
                counts = [Count(0, len(said), {like[1]: 1.0}, is_plain=False)]
            elif 0 < said.skip("none_of_them", 0) == len(said) and self.range and not self.range[0]:
                counts = [Count(0, len(said), {0: 1.0}, is_plain=True)]
        allowed = [
            {str(value): weight for value, weight in count.weights.items() if self.standard(str(value))}
            for count in counts
        ]
        for count, weights in zip(counts, allowed, strict=True):
            if weights:
                reading = self.reading(name, weights)
                is_plain = count.is_plain and all(allowed)  # in "four, no, forty" the four is not meant
                yield Find(
                    count.start, count.end, readings={name: doubted(reading, 1.0 if is_plain else INEXACT)}
                )

    def _subject(self, name: str) -> Subject:
        """Work out what is counted from the label, or else from the question."""
        lexicon = self.lexicon
        nouns = frozenset(words[0] for words in self.nouns(name, lexicon))
        for text in (self.label_for(name), self.ask_text):
            words = Utterance(text, lexicon)
            for heads in (*AGES, "people", "party"):
                if words.has_anywhere(heads):
                    return Subject(nouns, heads if heads in AGES else "people")
            if words.has_anywhere("counted"):
                break  # "rooms", asked as "How many rooms for your party?"
        return Subject(nouns, "")
