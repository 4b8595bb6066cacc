"""Anything that the caller says, such as why they are calling."""

from collections.abc import Iterator, Sequence
from random import Random

from sayagain.inputs.fields import Clarity
from sayagain.language.meaning import UNHEARD, Attempt
from sayagain.language.nearness import EditModel
from sayagain.language.speaking import Speaker, fill
from sayagain.language.utterance import Context, Find, Utterance
from sayagain.slots.open import OpenSlot, Weighed

_SIMULATED_TEXTS = 8


class TextSlot(OpenSlot):
    clarity: Clarity | None = None

    takes_any_words = True
    identifies = False
    usual_error = 0.002

    def standard(self, text: str) -> str | None:
        return text if text.strip() not in ("", UNHEARD) else None

    def example(self, rng: Random) -> str:
        texts, number = self.lexicon.caller_wordings["text"], rng.randrange(_SIMULATED_TEXTS)
        return texts[number] if number < len(texts) else f"{texts[0]} {number}"

    def find(self, said: Utterance, name: str, context: Context) -> Iterator[Find]:
        """Find nothing, since the listener gives it the whole reply to its own question."""
        return iter(())

    def weigh(self, attempts: Sequence[Attempt], edit_model: EditModel) -> Weighed:
        """Take the best transcript of the last attempt, as it came."""
        return Weighed({attempts[-1].texts[0]: 1.0})

    def say_value(self, value: str, speaker: Speaker) -> str:
        return fill(speaker.pieces["quoted"], {"value": value.strip().rstrip(".")})
