"""Telling whether some words give away a value, as it is written, spoken or spelled."""

from collections.abc import Iterable

from sayagain.language.characters import Alphabet, readings, runs
from sayagain.language.lexicon import Lexicon, letters_of
from sayagain.language.utterance import Utterance

_TELLING_DIGITS, _TELLING_LETTERS = 4, 3
"""So many in a row are a part of a value worth hiding. Fewer match other numbers and words by chance."""


def digits_in(text: str, lexicon: Lexicon) -> str:
    """Return all the digits of a text, in figures or in words: "forty one, then double 2" has 4122."""
    found = runs(Utterance(text, lexicon), Alphabet(digits=True, letters=False))
    # A lone "to" or "for" is a word.
    return "".join("".join(next(readings(run))) for run in found if len(run) > 1 or run[0].plain)


def gives_away(text: str, values: Iterable[str], lexicon: Lexicon) -> bool:
    """Tell whether a text has a word of one of the values, or four of its digits, or all if it has fewer."""
    digits, words = digits_in(text, lexicon), lexicon.words(text)
    spelled = "".join(word if len(word) == 1 else " " for word in words)
    for value in values:
        own = "".join(filter(str.isdigit, value))
        stretches = (own[at : at + _TELLING_DIGITS] for at in range(max(len(own) - _TELLING_DIGITS, 0) + 1))
        # One or two digits turn up in many numbers, so they count only if the text has no others.
        if own and (own == digits if len(own) < 3 else any(each in digits for each in stretches)):
            return True
        telling = [
            word
            for word in lexicon.words(value)
            if word.isalpha() and len(word) >= _TELLING_LETTERS and word not in lexicon.carriers
        ]
        if any(word in words or word in spelled for word in telling):
            return True
        # A recognizer may break a long word in two.
        if any(len(word) > 2 * _TELLING_LETTERS and word in letters_of(words) for word in telling):
            return True
    return False
