"""The words of a transcript as the characters of an email address: "jo dot marsh forty two"."""

from collections.abc import Iterator
from typing import NamedTuple

from sayagain.language.characters import letter_at
from sayagain.language.numerals import numbers_at
from sayagain.language.utterance import Utterance
from sayagain.slots.name_words import is_a_letter

SIGNS = {"at_sign": "@", "dot": ".", "underscore": "_", "hyphen": "-", "plus": "+", "apostrophe": "'"}
"""The signs in an address, by their names in the word lists."""
_IN_GAPS = frozenset("@._-%")


class Fragment(NamedTuple):
    """A word, a letter, a number or a sign. A letter that was spelled is a capital."""

    start: int
    end: int
    text: str
    is_written: bool = False
    """The recognizer wrote it as a part of an address, so it is no ordinary word."""

    @property
    def is_sign(self) -> bool:
        return not self.text[0].isalnum()

    @property
    def is_word(self) -> bool:
        return self.text[0].islower()


def fragments_in(said: Utterance) -> list[Fragment]:
    """Read all the words as if they gave an address. Asides such as "all one word" are left out."""
    found: list[Fragment] = []
    index, times = 0, 1
    while index < len(said):
        found += _signs_before(said, index)
        follows_a_letter = bool(found) and found[-1].text.isupper() and found[-1].end >= index - 1
        if _is_written(said, index):
            fragment = _as_written(said, index)
        elif (after := max(said.skip("email_aside", index), _after_a_hesitation(said, index))) > index:
            index = after
            continue
        elif (repeated := said.lookup("times", index)) and _is_a_character(said, repeated[0]):
            if not letter_at(said, index):  # "double u"
                index, times = repeated
                continue
            fragment = _as_said(said, index, True, found)
        else:
            fragment = _as_said(said, index, follows_a_letter or times > 1, found)
        found.append(fragment._replace(text=fragment.text * times))
        index, times = fragment.end, 1
    return found


def _signs_before(said: Utterance, index: int) -> Iterator[Fragment]:
    """Yield the signs that the recognizer wrote, but not a full stop or the hyphens of J-O-E."""
    gap = said.tokens[index].gap
    if "@" in gap:
        yield from (Fragment(index, index, sign, True) for sign in gap if sign in _IN_GAPS and sign != ".")
    elif index and gap and _IN_GAPS.issuperset(gap) and not _is_in_a_spelling(said, index):
        yield from (Fragment(index, index, sign, True) for sign in gap)
    elif gap.endswith(" ."):
        yield Fragment(index, index, ".", True)


def _is_in_a_spelling(said: Utterance, index: int) -> bool:
    """Tell whether the mark before a word only divides spelled characters or the words of a number."""
    before, token = said.tokens[index - 1], said.tokens[index]
    if token.gap == ".":
        pair = before.written + token.written
        return len(pair) == 2 and pair.isalpha() and pair.isupper()
    if token.gap != "-":
        return False
    if said.lookup("cardinal", index - 1) and said.lookup("cardinal", index):
        return True
    start, end = index - 1, index + 1
    while start and said.tokens[start].gap == "-":
        start -= 1
    while end < len(said) and said.tokens[end].gap == "-":
        end += 1
    joined = [each.written for each in said.tokens[start:end]]
    if "@" in said.text and not any(map(str.isupper, joined)):
        return False
    singles = sum(len(word) == 1 for word in joined)
    return singles > 1 or (singles == 1 and all(len(word) < 3 and word.isupper() for word in joined))


def _is_written(said: Utterance, index: int) -> bool:
    """Tell whether a word touches a sign or another word, with no space between."""
    for place in range(max(index, 1), min(index + 2, len(said))):
        gap = said.tokens[place].gap
        if _IN_GAPS.issuperset(gap) and not (gap and _is_in_a_spelling(said, place)):
            return not said.words[place - 1].endswith("'")  # "c'est"
    return False


def _as_written(said: Utterance, index: int) -> Fragment:
    token = said.tokens[index]
    if said.words[index : index + 1] == said.lexicon.words("+") and not token.gap and "+" in said.text:
        return Fragment(index, index + 1, "+", True)
    if len(token.word) == 1 and token.written.isupper():
        return Fragment(index, index + 1, token.word.upper(), True)
    has_apostrophe = "'" in token.written and token.written.isascii() and "@" in said.text
    return Fragment(index, index + 1, token.written.lower() if has_apostrophe else token.word, True)


def _as_said(said: Utterance, index: int, follows_a_letter: bool, found: list[Fragment]) -> Fragment:
    end, sign = max((said.skip(f"email_{name}", index), sign) for name, sign in SIGNS.items())
    if end > index:
        return Fragment(index, end, sign)
    if (numbers := numbers_at(said, index)) and not numbers[0].ordinal:
        return Fragment(index, numbers[0].end, numbers[0].digits)
    is_beside_a_number = (found and found[-1].text.isdigit()) or numbers_at(said, index + 1)
    is_zero = len(said.words[index]) > 1 and said.lookup("like_digit", index) == (index + 1, 0)
    if is_zero and is_beside_a_number and not follows_a_letter:
        return Fragment(index, index + 1, "0")
    letter = letter_at(said, index)
    if letter and is_a_letter(said, index, letter.end, follows_a_letter):
        return Fragment(index, letter.end, "".join(letter.ways[0]))
    is_run_together = said.tokens[index].written.isupper() and not said.text.isupper()
    word = said.words[index].rstrip("'")
    return Fragment(index, index + 1, word.upper() if is_run_together else word)


def _after_a_hesitation(said: Utterance, index: int) -> int:
    is_hesitation = said.has("hesitation", index) and not said.tokens[index].written.isupper()
    return index + 1 if is_hesitation else index


def _is_a_character(said: Utterance, index: int) -> bool:
    return index < len(said) and bool(letter_at(said, index) or numbers_at(said, index))
