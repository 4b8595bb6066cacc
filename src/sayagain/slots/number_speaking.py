"""How numbers sound: written out for a voice, and mistaken for one another."""

from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache

from babel import Locale, UnknownLocaleError
from babel.numbers import format_decimal

from sayagain.language.lexicon import Lexicon

SOUND_ALIKE_ODDS = 0.04
"""A judgment: the odds that fifteen was fifty. They are enough for a check, and too low for a choice."""
_LEAST_GROUPED = 10_000


@lru_cache(maxsize=32)
def locale_of(lexicon: Lexicon) -> Locale:
    """Return the nearest locale that Babel has."""
    language = lexicon.language.replace("_", "-").partition("-")[0]
    for name in (f"{language}_{lexicon.region}", language):
        with suppress(ValueError, UnknownLocaleError):
            return Locale.parse(name)
    return Locale("en")


def for_voice(number: int | Decimal, lexicon: Lexicon) -> str:
    """Write a number in figures, with a long one in groups so that no voice reads it digit by digit."""
    return format_decimal(number, locale=locale_of(lexicon), group_separator=number >= _LEAST_GROUPED)


def alikes_of(number: int, lexicon: Lexicon) -> Iterator[int]:
    """Yield the numbers that differ from this one by a word that sounds alike, in its units or thousands."""
    for (figures, *_), other in lexicon.tables["sounds_like"].meanings.items():
        pair = (int(figures), other) if figures.isdecimal() else (other, other)
        for heard, meant in (pair, pair[::-1]):
            for scale in (1, 1000):
                group = number // scale % 100
                are_tens = heard % 10 == meant % 10 == 0  # "sesenta y dos" and "setenta y dos"
                if heard != meant and (group - group % 10 if are_tens else group) == heard:
                    yield number + (meant - heard) * scale
