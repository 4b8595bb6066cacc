"""The ways in which dates and times are written in figures."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime

from sayagain.language.meaning import UNHEARD


def two_digits(numbers: range) -> tuple[str, ...]:
    """Write each number with at least two digits."""
    return tuple(f"{number:02}" for number in numbers)


def padded_pieces(text: str) -> list[str]:
    """Cut 2030-3-4 or 9:05 into its numbers, each of at least two digits."""
    return [piece if piece == UNHEARD else piece.zfill(2) for piece in re.split("[-:]", text.strip())]


def rewritten(text: str, layouts: Iterable[str], standard: str) -> list[str]:
    """Return what the text means under each of the `strptime` layouts that fit it, in the standard layout."""
    found = set()
    for layout in layouts:
        with suppress(ValueError):
            found.add(datetime.strptime(text, layout).strftime(standard))
    return sorted(found)
