"""Which combinations of a slot's parts are values at all: check digits, lengths, calendars and ranges."""

from sayagain.kernels import Array, kernel, subroutine
from sayagain.models.tables import DATE, DIGITS, TIME, SlotModel
from sayagain.slots.date import FIRST_YEAR

BLANK_DIGIT = 10


@kernel
def day_number(year: int, month: int, day: int) -> int:
    """Orders dates."""
    return year * 10_000 + month * 100 + day


@subroutine
def is_valid(slot: SlotModel, values: Array) -> bool:
    """`values` starts with one value for each of the slot's parts."""
    if slot.type == DIGITS:
        return _is_number(slot, values)
    if slot.type == DATE:
        year, month, day = FIRST_YEAR + values[0], 1 + values[1], 1 + values[2]
        return day <= _days_in(year, month) and slot.earliest <= day_number(year, month, day) <= slot.latest
    if slot.type == TIME:
        return slot.earliest <= 60 * values[0] + slot.step * values[1] <= slot.latest
    return True


@kernel
def _is_number(slot: SlotModel, values: Array) -> bool:
    length, check_sum = 0, 0
    for position in range(slot.end_part - slot.first_part - 1, -1, -1):
        digit = values[position]
        if digit == BLANK_DIGIT:
            if length > 0:
                return False
            continue
        check_sum += digit if length % 2 == 0 else 2 * digit - 9 * (digit > 4)
        length += 1
    return not slot.luhn or check_sum % 10 == 0


@kernel
def _days_in(year: int, month: int) -> int:
    if month == 2:
        return 29 if year % 4 == 0 and (year % 100 != 0 or year % 400 == 0) else 28
    return 30 if month == 4 or month == 6 or month == 9 or month == 11 else 31
