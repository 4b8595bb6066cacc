"""A value, or some words of a transcript, as the symbols that the edit model compares."""

from collections.abc import Collection, Iterator
from functools import cache
from string import ascii_lowercase, digits
from typing import NamedTuple

import numpy as np

from sayagain.language.characters import letter_at
from sayagain.language.edits import SPACE
from sayagain.language.lexicon import Lexicon, Words, letters_of
from sayagain.language.numerals import numbers_at
from sayagain.language.utterance import Utterance
from sayagain.phonetics.costs import phoneme_costs
from sayagain.phonetics.features import PHONEMES
from sayagain.phonetics.pronounce import STRESS, transcription

CHARACTERS = ascii_lowercase + digits
_LONGEST_RUN_TOGETHER = 4
"""In a spelling, a longer word is taken for an example of its first letter, as in "Tommy"."""
HALF_SPELLED = 0.5
"""Words whose `spelled_look` is at least this are taken for a spelling."""
_AS_A_WORD = 0.3
"""How often a letter is assumed to come as a word that begins with it, relative to coming as its name."""
_BY_SOUND = 4
"""The assumed odds that a phoneme's error goes by sound, and is not at random."""
_SHARPNESS = 8.0
"""How quickly an assumed substitution of phonemes gets rarer with its cost, as λ does in eq. 24."""

Likeness = dict[str, dict[str, float]]


class Listing(NamedTuple):
    """One way to write and say a value."""

    letters: str
    """With a space between words."""
    phonemes: str
    """As `transcription` gives them."""


class Heard(NamedTuple):
    """Some words of a transcript."""

    words: Words
    letters: str
    phonemes: str
    spelling: tuple[str, ...]
    """Characters, and words that may stand for one, supposing that the caller was spelling."""
    spelled_look: float
    """The share of the words that look like characters."""


def is_code(value: str) -> bool:
    """Tell whether a value, such as a postcode, is said one character at a time."""
    return any(map(str.isdigit, value)) and not any(character.islower() for character in value)


def listed_letters(words: Words) -> str:
    return SPACE.join(words).replace("'", "")


def sounds_in(phonemes: str) -> list[str]:
    """Cut a `transcription` into phonemes without stress."""
    return phonemes.replace(STRESS, "").split()


def heard_in(said: Utterance, start: int, end: int, stand_ins: Collection[str]) -> Heard:
    """Write some words of a transcript as symbols. `stand_ins` are the words that may mean one character."""
    text = " ".join(token.written.lower() for token in said.tokens[start:end]).replace("' ", "'")
    return Heard(
        said.words[start:end],
        letters_of(said.words[start:end]),
        transcription(text, said.lexicon.language),
        tuple(spelling_in(said, start, end, stand_ins)),
        spelled_look(said, start, end),
    )


def spelled_look(said: Utterance, start: int, end: int) -> float:
    """Give the share of some words that are very short, or figures, or from the spelling alphabet."""
    words, alphabet = said.words[start:end], said.lexicon.alphabet.meanings
    return sum(len(word) <= 2 or word.isdigit() or (word,) in alphabet for word in words) / len(words)


def looks_spelled(said: Utterance) -> bool:
    """Tell whether a whole transcript is mostly characters, and not just small words such as "is it to"."""
    characters = sum(
        token.word.isdigit()
        or (token.word,) in said.lexicon.alphabet.meanings
        or (len(token.word) == 1 and not carries)
        or (1 < len(token.word) <= 3 and token.written.isupper())
        for token, carries in zip(said.tokens, said.carries, strict=True)
    )
    return characters > 1 and len(said) > 2 and spelled_look(said, 0, len(said)) >= HALF_SPELLED


def spelling_in(
    said: Utterance, index: int, end: int, stand_ins: Collection[str] = (), marks_words: bool = False
) -> Iterator[str]:
    """Yield the symbols of some words, supposing that they are a spelling.

    With `marks_words`, a letter that was given by a word, as in "foxtrot", is a capital, since it is far
    surer.
    """
    times = 1
    while index < end:
        word, letter, numbers = said.words[index], letter_at(said, index), numbers_at(said, index)
        repeated = said.lookup("times", index)
        symbols: Words | str
        if letter and (letter.end > index + 1 or (word,) in said.lexicon.alphabet.meanings):
            is_sure = marks_words and len(said.words[letter.end - 1]) > 3 and len(letter.ways[0]) == 1
            letters = "".join(letter.ways[0])
            index, symbols = letter.end, letters.upper() if is_sure else letters.lower()
        elif not numbers and (example := _garbled_example(said, index, end)):
            index, symbols = index + 3, example[0]
        elif repeated and repeated[0] < end:
            index, times = repeated
            continue
        elif numbers and not numbers[0].ordinal:
            index, symbols = numbers[0].end, numbers[0].digits
        elif len(word) > 3 and said.has("separator", index):  # "space", but not "and", which may be an N
            index = said.skip("separator", index)
            continue
        elif word in stand_ins:
            index, symbols = index + 1, (word,)
        elif len(word) > _LONGEST_RUN_TOGETHER and word.isalpha():
            index, symbols = index + 1, (example_of(word[0]),)
        else:
            index, symbols = index + 1, word.replace("'", "")
        yield from [*symbols[:1]] * (times - 1) + [*symbols]
        times = 1


def _garbled_example(said: Utterance, index: int, end: int) -> str:
    """Return the "Sugar" of "S 4 Sugar" or "yes for Sugar", which were "S for Sugar", or else ""."""
    if index + 2 >= end or len(example := said.words[index + 2]) < _LONGEST_RUN_TOGETHER:
        return ""
    if (example,) in said.lexicon.alphabet.meanings or numbers_at(said, index + 2):
        return ""
    like_digits = said.lexicon.tables["like_digit"].meanings
    figures = (str(like_digits.get(words)) for words in said.lexicon.grammar["as_in"].meanings)
    is_in_figures = said.words[index + 1] in figures and example[0] == said.words[index]
    is_named = said.has("as_in", index + 1) and said.tokens[index + 2].written.istitle()
    return example if is_in_figures or is_named else ""


def example_of(letter: str) -> str:
    """Give the symbol for any long word that begins with a letter."""
    return f"{letter}…"


def spelling_likeness(lexicon: Lexicon) -> Likeness:
    """List for each character the words that the language's lists give for it."""
    likeness: Likeness = {character: {} for character in CHARACTERS}
    for letter in ascii_lowercase:
        likeness[letter] |= {example_of(letter): _AS_A_WORD, letter.upper(): _AS_A_WORD}
    for words, meaning in [
        *lexicon.letter_names.meanings.items(),
        *lexicon.tables["like_digit"].meanings.items(),
    ]:
        if len(words) == 1 and len(str(meaning)) == 1:
            likeness.setdefault(str(meaning).lower(), {})[words[0]] = 1.0
    return likeness


@cache
def sound_likeness() -> Likeness:
    """Share out each phoneme's errors by the costs of eq. 14."""
    alike = np.exp(-_SHARPNESS * phoneme_costs().substitution.astype(float))
    np.fill_diagonal(alike, 0)
    alike *= _BY_SOUND / alike.sum(axis=1, keepdims=True)
    return {
        said: dict(zip(PHONEMES, row, strict=True))
        for said, row in zip(PHONEMES, alike.tolist(), strict=True)
    }
