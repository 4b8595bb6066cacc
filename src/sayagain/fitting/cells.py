"""A value in an utterance table, which a spreadsheet or a person may have written in another way."""

import unicodedata
from contextlib import suppress
from datetime import datetime

from sayagain.slots.slot import Slot

_DATES = ("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y/%m/%d", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%B %d, %Y")
_TIMES = ("%H:%M:%S", "%I:%M %p", "%I:%M:%S %p")
_LAYOUTS = {"date": (_DATES, "%Y-%m-%d"), "time": (_TIMES, "%H:%M")}


def meanings(slot: Slot, cell: str) -> list[str]:
    """The cell as the task would write it. A date such as 04/03/2030 has two meanings."""
    text = unicodedata.normalize("NFKC", cell).rstrip(".")
    layouts, standard = _LAYOUTS.get(slot.type, ((), ""))
    found = set()
    for layout in layouts:
        with suppress(ValueError):
            found.add(datetime.strptime(text, layout).strftime(standard))
    return sorted(found) or [text]
