"""The words that give a name, sorted into those said, those spelled, and hints such as "with an E"."""

import re
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Indel

from sayagain.language.characters import letter_at
from sayagain.language.lexicon import Lexicon, letters_of
from sayagain.language.spelling import stated_letters
from sayagain.language.symbols import HALF_SPELLED, spelled_look
from sayagain.language.utterance import Utterance

_SAME_WORD = 0.6
"""A word that is this like the letters after it was said and then spelled."""
_SIGNS = (("hyphen", "-"), ("apostrophe", "'"), ("space", " "))
_PREFIXED = re.compile(r"\b(Mc|[OD]')([a-z])")


class Hint(NamedTuple):
    letters: str
    is_present: bool


class NameWords(NamedTuple):
    said: tuple[str, ...] = ()
    """As the recognizer wrote them. Words joined by a hyphen are one."""
    spelling: str = ""
    """The words that spell some of the name, or all."""
    spelled: tuple[str, ...] = ()
    """The spelled words, if every letter is plain. A pause or "space" divides them."""
    hints: tuple[Hint, ...] = ()


@lru_cache(maxsize=1024)
def name_words(text: str, lexicon: Lexicon) -> NameWords:
    said = Utterance(text, lexicon)
    hints, hinting = hints_in(said)
    kept = [index for index in range(len(said)) if index not in hinting]
    letters = _plain_letters(said, kept)
    words = [index for index in kept if index not in letters]
    if len(letters) < 2:
        letters, words = {}, kept
    links = {at for index in words if letters for at in range(index, said.skip("spelling_link", index))}
    words = [index for index in words if index not in links]
    spelled = "".join(letters.values())
    if letters and all(_is_said_whole(said, index, letters, links) for index in words):
        return NameWords(_joined(said, words), " ".join(spelled.replace(" ", "")), _divided(spelled), hints)
    if len(kept) > 2 and spelled_look(said, kept[0], kept[-1] + 1) >= HALF_SPELLED:
        is_titled = all(said.tokens[at].written.istitle() or said.has("name_particle", at) for at in kept)
        if letters or not is_titled:
            return NameWords(
                spelling=" ".join(said.words[index] for index in kept if index not in links), hints=hints
            )
    return NameWords(_joined(said, kept), hints=hints)


def key_of(name: str, lexicon: Lexicon) -> str:
    """Give a name's letters alone, in lower case and without accents."""
    return letters_of(lexicon.words(name))


def capitalized(name: str, lexicon: Lexicon) -> str:
    """Write a name as names are written, keeping any capitals that the writer chose."""
    words = name.split()
    for place, word in enumerate(words):
        is_particle = place < len(words) - 1 and lexicon.grammar["name_particle"].at(lexicon.words(word), 0)
        if word.isupper() or (word.islower() and not (is_particle and len(words) > 1 + (place == 0))):
            titled = "-".join(part.capitalize() for part in word.split("-"))
            words[place] = _PREFIXED.sub(lambda match: match[1] + match[2].upper(), titled)
    return " ".join(words)


def hints_in(said: Utterance) -> tuple[tuple[Hint, ...], set[int]]:
    """Find each "with an E" and "without the H", and the places of their words."""
    hints, places = [], set[int]()
    for index in range(len(said)):
        if index not in places and (stated := stated_letters(said, index)):
            hints.append(Hint(stated[1], not said.has("without", index)))
            places.update(range(index, stated[0]))
    return tuple(hints), places


def _plain_letters(said: Utterance, places: list[int]) -> dict[int, str]:
    """Give the letter or the sign that each word of a spelling adds, with a space for a pause before it.

    The other words of "B as in bravo" add nothing. A lone letter amid words is left out, as an initial is.
    """
    letters: dict[int, str] = {}
    index, times = 0, 1
    while index < len(said):
        end, text = index + 1, None
        signs = [(said.skip(name, index), sign) for name, sign in _SIGNS if said.has(name, index)]
        repeated, letter = said.lookup("times", index), letter_at(said, index)
        if index not in places:
            pass
        elif repeated and repeated[0] < len(said) and letter_at(said, repeated[0]) and not letter:
            (end, times), text = repeated, ""
        elif signs and index - 1 in letters:
            end, text = signs[0]
        elif letter and is_a_letter(said, index, letter.end, index - 1 in letters):
            is_accented = letter.end == index + 1 and len(said.tokens[index].written) == 1
            one = said.tokens[index].written if is_accented else letter.ways[0][0]
            end, text, times = letter.end, one.lower() * times, 1
        if text is not None:
            is_apart = said.pause_before(index) or index - 1 not in letters
            sign = "'" if "'" in said.tokens[index].gap else ""
            letters |= dict.fromkeys(range(index, end), "") | {index: " " * is_apart + sign + text}
        index = end
    return letters


def is_a_letter(said: Utterance, start: int, end: int, follows_one: bool) -> bool:
    """Tell a letter from a name such as Mike or Kay, which is one only amid other letters."""
    if len(said.words[start]) == 1 or end > start + 1:
        return True
    onward = [index for index in (end, end + 1) if index < len(said) and letter_at(said, index)]
    is_coded = (said.words[start],) in said.lexicon.alphabet.meanings
    rest = "".join(word[0] for word in said.words[end : end + len(said.words[start])])
    if Indel.normalized_similarity(said.words[start], rest) >= _SAME_WORD and len(rest) > 2:
        return False  # "Mike, M I K E"
    return (follows_one and (is_coded or not said.pause_before(start) or bool(onward))) or len(onward) == 2


def _is_said_whole(said: Utterance, index: int, letters: dict[int, str], links: set[int]) -> bool:
    """Tell whether a word beside a spelling is a word of the name, and no garbled part of the spelling."""
    after = [at for at in letters if at > index]
    if after and any(index < at < after[0] for at in links):
        return True
    word, spelled = said.words[index], "".join(letters.values()).replace(" ", "")
    if after and len(word) > 2:
        following = "".join(letters[at] for at in after).replace(" ", "")[: len(word)]
        if Indel.normalized_similarity(word, following) >= _SAME_WORD:
            return True
    if index > min(letters):
        return (
            len(word) > 2
            and (said.pause_before(index) or index - 1 not in letters)
            and _is_titled(said, index)
        )
    # All the words before the spelling are the name, if a pause follows them or the spelling is one of them.
    before = said.words[: min(letters)]
    repeats = any(
        Indel.normalized_similarity(each, spelled) >= _SAME_WORD for each in before if len(each) > 2
    )
    return repeats or (said.pause_before(min(letters)) and len(before[-1]) > 1)


def _is_titled(said: Utterance, index: int) -> bool:
    return said.tokens[index].written[0].isupper() and "," in said.text


def _divided(spelled: str) -> tuple[str, ...]:
    """Cut a spelling at its pauses, unless the caller paused after nearly every letter."""
    words = spelled.split()
    return ("".join(words),) if sum(len(word) == 1 for word in words) > 1 else tuple(words)


def _joined(said: Utterance, places: list[int]) -> tuple[str, ...]:
    words: list[str] = []
    joins = ""
    for index in places:
        token = said.tokens[index]
        if words and index + 1 in places and said.has("hyphen", index):
            joins = "-"
        elif words and (joins or (index - 1 in places and (token.gap == "-" or not token.gap))):
            words[-1], joins = words[-1] + (joins or token.gap) + token.written, ""
        elif not said.has("honorific", index) or len(places) == 1 or words:
            words.append(token.written)
    return tuple(words)
