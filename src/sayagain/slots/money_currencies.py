"""The words and signs of a currency. The everyday ones are in prompts.toml, and Babel has the rest."""

from functools import lru_cache
from typing import NamedTuple

from babel.numbers import get_currency_name, get_currency_precision, get_currency_symbol

from sayagain.language.lexicon import Lexicon, Phrases
from sayagain.slots.number_speaking import locale_of
from sayagain.wordlists import items_of


class Unit(NamedTuple):
    is_minor: bool
    is_foreign: bool


class Currency(NamedTuple):
    decimals: int
    major: tuple[str, ...]
    """What the agent calls one unit, and several."""
    minor: tuple[str, ...]
    """The same for the hundredth, or nothing if the language has no word for it."""
    signs: str
    units: Phrases[Unit]
    """The words for the units of this currency and of all others."""


@lru_cache(maxsize=32)
def currency_for(code: str, lexicon: Lexicon) -> Currency:
    locale = locale_of(lexicon)
    major, minor = tuple(get_currency_name(code, count, locale) for count in (1, 2)), tuple[str, ...]()
    # Later entries win, so the slot's own currency gets a word that several share.
    names = [
        (get_currency_name(other, count, locale), Unit(False, other != code))
        for other in sorted(locale.currencies, key=lambda other: other == code)
        for count in (1, 2)
    ]
    names = [(text, unit) for text, unit in names if " " in text or not unit.is_foreign]
    signs = get_currency_symbol(code, locale) + get_currency_symbol(code, "en")
    for codes, text in sorted(lexicon.prompts["currencies"].items(), key=lambda entry: code in entry[0]):
        whole, _, small = text.partition(";")
        names += [(word, Unit(False, code not in codes)) for word in (*items_of(whole), *items_of(codes)[:1])]
        names += [(word, Unit(True, code not in codes)) for word in items_of(small)]
        if code in codes:
            major, minor = tuple(items_of(whole)[:2]) or major, tuple(items_of(small)[:2])
            signs += whole
            names += [(other, Unit(False, other != code)) for other in items_of(codes)]
    if (words := lexicon.words(code))[0] not in lexicon.common:  # TRY and ALL are words too
        names.append((words[0], Unit(False, False)))
    units = Phrases((lexicon.words(text), unit) for text, unit in names)
    return Currency(get_currency_precision(code), major, minor, signs, units)
