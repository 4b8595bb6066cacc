"""The ways in which dates and times are written in figures."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime

from sayagain.inputs.problems import Problem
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


def rewritten_alike(texts: Iterable[str], layouts: Sequence[str], standard: str) -> dict[str, str]:
    """Rewrite a column's cells. One that fits two layouts takes the one that the other cells bear out.

    Raises `Problem` if they bear out both, or neither.
    """
    fits = {
        text: {layout: found[0] for layout in layouts if (found := rewritten(text, [layout], standard))}
        for text in texts
    }
    shown = {layout for meanings in fits.values() if len(meanings) == 1 for layout in meanings}
    written = {}
    for text, meanings in fits.items():
        likely = {meanings[layout] for layout in shown & meanings.keys()} or set(meanings.values())
        if len(likely) > 1:
            raise Problem("it is not clear whether the day or the month comes first; write 2030-12-31")
        if likely:
            written[text] = likely.pop()
    return written
