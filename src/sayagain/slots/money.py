"""An amount of money in one currency, written 1200.05."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from random import Random
from typing import Annotated

from babel.numbers import get_currency_precision, get_territory_currencies, is_currency
from pydantic import AfterValidator, Field

from sayagain.inputs.fields import Name
from sayagain.inputs.problems import Problem
from sayagain.inputs.text import quoted
from sayagain.language.lexicon import Lexicon
from sayagain.language.meaning import INEXACT
from sayagain.language.speaking import Speaker, fill
from sayagain.language.utterance import Context, Find, Utterance, doubted
from sayagain.slots.money_currencies import currency_for
from sayagain.slots.money_reading import sums_in
from sayagain.slots.number import LARGEST, QuantitySlot
from sayagain.slots.number_setting import follows_label, is_expected
from sayagain.slots.number_speaking import SOUND_ALIKE_ODDS, alikes_of, for_voice, locale_of
from sayagain.slots.slot import SecondMethod

_USUAL_RANGE = (1, 2000)
"""What simulated callers want where there is no range."""
_ROUND_SHARE = 0.5
"""A judgment: the share of their amounts that have no cents."""
_FALLBACK_CURRENCY = "USD"


def _as_currency(text: str) -> str:
    if not is_currency(text.upper()):
        raise Problem(f"{quoted(text)} is no currency's code; use three letters, such as USD, EUR or MXN")
    return text.upper()


_Amount = Annotated[float, Field(ge=0, le=LARGEST)]


class MoneySlot(QuantitySlot):
    currency: Annotated[Name, AfterValidator(_as_currency)] | None = None
    """Money: a currency's three-letter code. By default that of the language's country."""
    range: tuple[_Amount, _Amount] | None = None
    """Money: the lowest and the highest amount."""

    has_decimals = True

    @cached_property
    def code(self) -> str:
        """The slot's `currency`, or else its country's."""
        return self.currency or next(iter(get_territory_currencies(self.lexicon.region)), _FALLBACK_CURRENCY)

    @cached_property
    def decimals(self) -> int:
        return get_currency_precision(self.code)

    @cached_property
    def bounds(self) -> tuple[int, int]:
        """The lowest and the highest amount, in the currency's smallest unit."""
        lowest, highest = (
            round(Fraction(str(end)) * 10**self.decimals) for end in self.range or (0, LARGEST)
        )
        return lowest, highest

    def check_keys(self) -> None:
        # A slot does not know its language yet, so this cannot go by the currency's decimals.
        if self.range and self.range[0] >= self.range[1]:
            raise Problem("give the lowest amount first, and then a higher one", "range")

    def standard(self, text: str) -> str | None:
        is_figures = re.fullmatch(r"[0-9]{1,20}(\.[0-9]{1,20})?", text.strip())
        return self._written(Fraction(text.strip())) if is_figures else None

    def example(self, rng: Random) -> str:
        per_unit = 10**self.decimals
        lowest, highest = self.bounds if self.range else (end * per_unit for end in _USUAL_RANGE)
        amount = rng.randint(lowest, highest)
        if rng.random() < _ROUND_SHARE and amount - amount % per_unit >= lowest:
            amount -= amount % per_unit
        return self._figures(amount)

    def sound_alikes(self, value: str) -> Mapping[str, float]:
        if self.standard(value) != value:
            return {}
        whole, point, change = value.partition(".")
        alikes = [f"{other}{point}{change}" for other in alikes_of(int(whole), self.lexicon)]
        alikes += [f"{whole}.{other:0{self.decimals}}" for other in alikes_of(int(change or 0), self.lexicon)]
        return dict.fromkeys(alikes, SOUND_ALIKE_ODDS)

    @property
    def second_method(self) -> SecondMethod:
        return "keypad"

    def keys_format(self, speaker: Speaker) -> str:
        return speaker.pieces["keys_amount"] if self.decimals else ""

    def caller_keys(self, pieces: Sequence[str], lexicon: Lexicon) -> str:
        whole, _, change = pieces[0].partition(".")
        return f"{whole}*{change}" if change.strip("0") else whole

    def say_value(self, value: str, speaker: Speaker) -> str:
        lexicon, amount = speaker.lexicon, Decimal(value)
        currency = currency_for(self.code, lexicon)

        def counted(number: int | Decimal, names: Sequence[str]) -> str:
            name = names[0 if locale_of(lexicon).plural_form(number) == "one" else -1]
            return fill(speaker.pieces["with_unit"], {"number": for_voice(number, lexicon), "unit": name})

        whole, change = divmod(int(amount.scaleb(self.decimals)), 10**self.decimals)
        if not change:
            return counted(whole, currency.major)
        if not currency.minor:
            return counted(amount, currency.major)
        fields = {"whole": counted(whole, currency.major), "change": counted(change, currency.minor)}
        return fill(speaker.pieces["with_change"], fields) if whole else fields["change"]

    def say_range(self, speaker: Speaker, today: date) -> tuple[str, str]:
        lowest, highest = (self.say_value(self._figures(end), speaker) for end in self.bounds)
        return lowest, highest

    def find(self, said: Utterance, name: str, context: Context) -> Iterator[Find]:
        expected, nouns = is_expected(said, name, context), {one[0] for one in self.nouns(name, said.lexicon)}
        sums = [
            one
            for one in sums_in(said, currency_for(self.code, said.lexicon), expected)
            if one.is_marked or expected or follows_label(said, one.start, nouns)
        ]
        allowed = [dict.fromkeys(filter(None, map(self._written, one.values)), 1.0) for one in sums]
        for one, weights in zip(sums, allowed, strict=True):
            if weights:
                is_plain = one.is_plain and len(weights) == 1 and all(allowed)
                reading = doubted(self.reading(name, weights), 1.0 if is_plain else INEXACT)
                yield Find(one.start, one.end, readings={name: reading})

    def _written(self, amount: Fraction) -> str | None:
        """Write an amount, unless it is out of range or finer than the currency."""
        units = amount * 10**self.decimals
        is_valid = units.denominator == 1 and self.bounds[0] <= units <= self.bounds[1]
        return self._figures(int(units)) if is_valid else None

    def _figures(self, units: int) -> str:
        return f"{Decimal(units).scaleb(-self.decimals):f}"
