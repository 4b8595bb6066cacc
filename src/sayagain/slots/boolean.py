"""The answer to a question that takes a yes or a no."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from sayagain.inputs.listed import Value
from sayagain.language.lexicon import Lexicon, Words
from sayagain.language.utterance import Context, Find, Reading, Utterance, mention_of
from sayagain.slots.boolean_reading import NO, YES, find_answers
from sayagain.slots.part import Part
from sayagain.slots.slot import SecondMethod, Slot

_KEYS = {"1": YES, "2": NO}
_FROM_HOST = {"true": YES, "false": NO}


class BooleanSlot(Slot):
    is_yes_or_no = True

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        return (Part((YES, NO)),)

    def shares_values_with(self, other: Slot) -> bool:
        """Return False, since a yes is only ever taken for the slot that was asked for or named."""
        return False

    def split(self, text: str) -> list[str]:
        return super().split(_FROM_HOST.get(text.strip().casefold(), text))

    @property
    def second_method(self) -> SecondMethod:
        return "keypad"

    def spoken(self, part: Part, lexicon: Lexicon) -> tuple[Value, ...]:
        return tuple(Value(value=lexicon.prompts["pieces"][piece]) for piece in part.values)

    def nouns(self, name: str, lexicon: Lexicon) -> list[Words]:
        """Add the telling words of the question, since callers say "insurance" of a slot called `insured`."""
        question = Utterance(self.ask_text, lexicon)
        words = [
            word
            for index, word in enumerate(question.words)
            if word not in lexicon.common and not question.phrase_at(index)
            if not any(question.has(phrase, index) for phrase in ("proposing", "question_word", "framing"))
        ]
        forms = [(form,) for word in words for form in (word, word.removesuffix("s"), f"{word}s")]
        return [*super().nouns(name, lexicon), *forms]

    def find(self, said: Utterance, name: str, context: Context) -> Iterator[Find]:
        phrases = (*self.nouns(name, said.lexicon), *map(said.lexicon.words, self.cues))
        topic = {word for words in phrases for word in words} - said.lexicon.carriers
        return find_answers(said, name, topic, context)

    def read_keys(self, keys: str, name: str, context: Context, lexicon: Lexicon) -> Reading:
        return (mention_of(name, 0, _KEYS[keys]),) if keys in _KEYS and context.move.asks == (name,) else ()

    def caller_keys(self, pieces: Sequence[str], lexicon: Lexicon) -> str:
        return next((key for key, value in _KEYS.items() if value == pieces[0]), "")
