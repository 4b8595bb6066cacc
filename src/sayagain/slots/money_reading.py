"""Finding amounts of money: "$45.00", "a dollar fifty", "cuarenta y cinco con cincuenta"."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from sayagain.language.numerals import counts_something, numbers_at, padded_numbers_at
from sayagain.language.utterance import Utterance
from sayagain.slots.money_currencies import Currency, Unit
from sayagain.slots.number_figures import Quantity, quantity_at
from sayagain.slots.number_setting import is_broken, is_time_or_date, is_uncertain, signs_beside


class Sum(NamedTuple):
    start: int
    end: int
    values: tuple[Fraction, ...]
    """What the words may mean. All are as likely."""
    is_marked: bool
    """A unit or a sign shows that it is money."""
    is_plain: bool
    """Nothing in its wording calls for a check."""


def sums_in(said: Utterance, currency: Currency, is_asked: bool) -> Iterator[Sum]:
    """Yield each run of words that may be an amount."""
    index = 0
    while index < len(said):
        found = quantity_at(said, index)
        if not found and said.has("article", index) and _unit_at(said, index + 1, currency):
            found = Quantity(index, index + 1, Fraction(1))
        if found and (glued := _around_its_sign(said, found, currency)):
            yield glued
            index = glued.end
            continue
        amount = _sum_from(said, found, currency, is_asked) if found and not is_broken(said, found) else None
        if amount:
            yield amount._replace(is_plain=amount.is_plain and not is_uncertain(said, index, amount.end))
        index = amount.end if amount else found.end if found else index + 1


def _around_its_sign(said: Utterance, found: Quantity, currency: Currency) -> Sum | None:
    """Read "12€50"."""
    end = found.end
    sign = said.tokens[end].gap.lstrip() if end < len(said) else ""
    if len(sign) != 1 or sign not in "€£" or not re.fullmatch("[0-9]{2}", said.words[end]):
        return None
    return Sum(
        found.start,
        end + 1,
        (found.value + Fraction(int(said.words[end]), 100),),
        True,
        sign in currency.signs,
    )


def _sum_from(said: Utterance, found: Quantity, currency: Currency, is_asked: bool) -> Sum | None:
    start, per_unit = found.start, 10**currency.decimals
    end, unit = _unit_at(said, found.end, currency) or (found.end, None)
    if not unit and start and not said.pause_before(start) and said.tokens[start - 1].written.isupper():
        unit = currency.units.meanings.get((said.words[start - 1],))  # "USD 45"
        start -= unit is not None
    signs = signs_beside(said, found.start, found.end)
    is_marked = bool(unit or signs) or said.has("money_scale", end - 1)
    is_plain = not (unit and unit.is_foreign) and all(sign in currency.signs for sign in signs)
    if unit and unit.is_minor:
        return Sum(start, end, _as_change(said, found, per_unit), True, is_plain and per_unit > 1)
    values = _meanings(said, found, currency)
    is_plain &= len(found.tail) != 1  # "four five" is no usual way to give an amount
    if is_marked and said.has("and_a_half", end):
        return Sum(start, said.skip("and_a_half", end), (found.value + Fraction(1, 2),), True, is_plain)
    if found.value.denominator == 1 and per_unit > 1 and (change := _change(said, end, currency, is_marked)):
        values = tuple(found.value + part for part in change.values)
        return Sum(start, change.end, values, is_marked or change.is_marked, is_plain and change.is_plain)
    if not is_marked and _is_something_else(said, found, is_asked):
        return None
    return Sum(start, end, values, is_marked, is_plain)


def _unit_at(said: Utterance, index: int, currency: Currency) -> tuple[int, Unit] | None:
    if said.pause_before(index):
        return None
    return currency.units.at(said.words, index) or currency.units.at(said.words, said.skip("of_unit", index))


def _meanings(said: Utterance, found: Quantity, currency: Currency) -> tuple[Fraction, ...]:
    """Give what a quantity may mean in whole units."""
    if len(found.tail) == currency.decimals == 2:  # "forty five fifty"
        return found.value / 100, found.value
    last = said.tokens[found.end - 1]
    if currency.decimals == 3 == len(last.word) and last.gap in (",", ".") and found.value.denominator == 1:
        return found.value / 1000, found.value
    unit = currency.units.meanings.get((last.word,))
    if unit and unit.is_minor and 2000 <= found.value < 10_000:  # the French "cents" is also hundreds
        return found.value / 10_000, found.value
    return (found.value,)


def _as_change(said: Utterance, found: Quantity, per_unit: int) -> tuple[Fraction, ...]:
    """Give what a quantity of cents may mean. "Two hundred and five cents" may leave its dollars unsaid."""
    if found.tail:
        return (found.value // 10 ** len(found.tail) + Fraction(int(found.tail), per_unit),)
    split = [
        number.value + (found.value - number.value) / per_unit
        for number in numbers_at(said, found.start)
        if number.value % 100 == 0
        and found.value - number.value < 100
        and said.has("number_link", number.end)
    ]
    return (*split, found.value / per_unit)


def _change(said: Utterance, index: int, currency: Currency, is_marked: bool) -> Sum | None:
    """Read the cents that follow the whole units."""
    start = max(said.skip("change_link", index), said.skip("number_link", index))
    per_unit = 10**currency.decimals
    numbers = [one for one in padded_numbers_at(said, start) if not one.ordinal]
    if not numbers and said.has("article", start):
        unit = _unit_at(said, start + 1, currency)
        if not unit or not unit[1].is_minor:
            return None
        return Sum(index, unit[0], (Fraction(1, per_unit),), True, not unit[1].is_foreign)
    for number in (one for one in numbers if one.value < per_unit):
        value, unit = Fraction(number.value, per_unit), _unit_at(said, number.end, currency)
        if unit and unit[1].is_minor:
            return Sum(index, unit[0], (value,), True, not unit[1].is_foreign)
        is_linked = (is_marked or said.has("change_link", index)) and not said.pause_before(index)
        if number is not numbers[0] or not is_linked or (unit and is_marked):
            continue
        found = Quantity(start, number.end, value)
        if unit or not (is_broken(said, found) or _is_something_else(said, found, True)):
            # "Con cinco" is five cents to some and fifty to others.
            values = (value, value * 10) if len(number.digits) == 1 else (value,)
            end, is_foreign = (unit[0], unit[1].is_foreign) if unit else (number.end, False)
            return Sum(index, end, values, unit is not None, not is_foreign)
    return None


def _is_something_else(said: Utterance, found: Quantity, is_asked: bool) -> bool:
    """Tell whether a quantity with no unit is a count, a time, a date or no number at all."""
    start, end = found.start, found.end
    is_article = said.skip("article", start) == end and said.after_fillers(end) < len(said)
    if is_article or (found.value == 1 and said.directly_follows("pointing", start)):
        return True
    return counts_something(said, start, end) or is_time_or_date(said, found, is_asked)
