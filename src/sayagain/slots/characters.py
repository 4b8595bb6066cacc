"""What numbers and codes share: a value is a string of single characters."""

from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

from sayagain.language.lexicon import Lexicon
from sayagain.language.meaning import BLANK, UNHEARD, Span
from sayagain.language.speaking import CallerSpeaker, Speaker, in_groups
from sayagain.language.utterance import Context, Find, Reading, Utterance
from sayagain.slots.character_placing import Positions
from sayagain.slots.character_reading import find_characters
from sayagain.slots.slot import Slot


class CharacterSlot(Slot):
    """The base of kinds whose parts are digits and capital letters."""

    is_character_string = True
    takes_letters: ClassVar[bool] = True
    """Whether words such as "bravo" and "see" are read as letters."""

    def split(self, text: str) -> list[str]:
        return [character for character in text.upper() if character.isalnum() or character == UNHEARD]

    def say(self, pieces: Sequence[str], speaker: Speaker) -> str:
        heard = [piece for piece in pieces if piece not in (BLANK, UNHEARD)]
        return in_groups(heard) or speaker.pieces["blank"]

    def find(self, said: Utterance, name: str, context: Context) -> Iterator[Find]:
        return find_characters(said, Positions(name, self.parts, context), self.takes_letters, context)

    def read_keys(self, keys: str, name: str, context: Context, lexicon: Lexicon) -> Reading:
        positions = Positions(name, self.parts, context)
        if context.in_focus(name):
            return positions.expected(keys) or positions.partial(keys)
        return positions.whole(keys)

    def caller_words(self, said: Mapping[int, str], asked: Span | None, caller: CallerSpeaker) -> str:
        text, first = caller.characters([piece for piece in said.values() if piece != BLANK]), min(said)
        has_gaps = max(said) - first >= len(said)  # as when the recognizer lost a digit
        if len(said) == len(self.parts) or list(said) == list(asked or ()) or has_gaps:
            return text
        if first == 0 or (max(said) == len(self.parts) - 1 and BLANK not in self.parts[-1].values):
            return caller.wording("ends" if first else "starts", text)
        return caller.wording("position", position=first + 1, value=text)

    def phrases(self, span: Span, speaker: Speaker) -> list[list[str]]:
        names = speaker.lexicon.digit_names
        return [
            [names[int(piece)] if piece.isdigit() else piece for piece in self.parts[position].values]
            for position in span
        ]
