"""Values and dates in logs and tables, which a spreadsheet or a person may have written in another way."""

import re
import unicodedata
from datetime import date
from typing import Any

from sayagain.fitting.naming import Naming
from sayagain.inputs.problems import Problem
from sayagain.language.meaning import UNHEARD, PartValues
from sayagain.slots.date import DateSlot
from sayagain.slots.date_completing import FIRST_YEAR, LAST_YEAR
from sayagain.slots.slot import Slot


def meanings(slot: Slot, cell: str) -> list[str]:
    """Return the cell as the task would write it. A date such as 04/03/2030 has two meanings."""
    text = unicodedata.normalize("NFKC", cell).rstrip(".")
    return slot.meanings(text) or [text]


def value_in(naming: Naming, name: str, text: str) -> PartValues | None:
    """Read a slot's value as the task or a spreadsheet writes it. A date with two meanings is none."""
    slot, values = naming.task.slots[name], naming.values
    texts = [text] if values.parts(name, text) else meanings(slot, text)
    parts = values.parts(name, texts[0]) if len(texts) == 1 else None
    return None if parts is None or UNHEARD in parts else parts


def as_day(given: Any) -> date:
    """Read a date, or the date of a timestamp, as a spreadsheet or a program may have written it."""
    days = meanings(DateSlot(type="date"), re.sub(r"[T ]\d+:.*", "", str(given)))
    if len(days) > 1:
        raise Problem("this date has two meanings; write the year first, as in 2030-03-14")
    if not re.fullmatch(r"\d{4}-\d\d-\d\d", days[0]) or not FIRST_YEAR <= int(days[0][:4]) <= LAST_YEAR:
        raise Problem(f"expected a date from {FIRST_YEAR} to {LAST_YEAR}, such as 2030-03-14")
    return date.fromisoformat(days[0])
