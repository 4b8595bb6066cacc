"""What numbers and codes share: a value is a string of single characters."""

from sayagain.language.meaning import UNHEARD
from sayagain.slots.slot import Slot


class CharacterSlot(Slot):
    is_character_string = True

    def split(self, text: str) -> list[str]:
        return [character for character in text.upper() if character.isalnum() or character == UNHEARD]
