"""A value in an utterance table, which a spreadsheet or a person may have written in another way."""

import unicodedata

from sayagain.slots.slot import Slot


def meanings(slot: Slot, cell: str) -> list[str]:
    """Return the cell as the task would write it. A date such as 04/03/2030 has two meanings."""
    text = unicodedata.normalize("NFKC", cell).rstrip(".")
    return slot.meanings(text) or [text]
