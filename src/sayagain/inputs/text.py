"""Text as people save and type it."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

from sayagain.errors import InputError
from sayagain.inputs.code_pages import code_page
from sayagain.inputs.limits import MEGABYTE

_QUOTED = re.compile(r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")""")
_PERSONAL = re.compile(r"@|\d[\W_]*\d[\W_]*\d[\W_]*\d[\W_]*\d")


def check_file(path: Path, most_bytes: int) -> None:
    if not path.is_file():
        raise InputError("this is not a file" if path.exists() else "there is no such file", path)
    if path.stat().st_size > most_bytes:
        raise InputError(f"the file is larger than the limit of {most_bytes // MEGABYTE} MB", path)


def read_text(path: Path, most_bytes: int, language: str = "en") -> str:
    """Read a text file that is in Unicode, or else in the code page of a language."""
    from charset_normalizer import from_bytes  # slow to import, and a stored policy needs none

    check_file(path, most_bytes)
    # With no sample to score, the first encoding that fits wins. Scores would take IPA in UTF-8 for a mess.
    match = from_bytes(
        path.read_bytes(),
        steps=1,
        chunk_size=0,
        cp_isolation=["utf_8", "utf_16", "utf_32", code_page(language)],
        preemptive_behaviour=False,
    ).best()
    if match is None or "\0" in (text := str(match)):
        cause = f"this is not text in Unicode or the code page of {quoted(language)}; save it as UTF-8"
        raise InputError(cause, path)
    return text


def with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def tidy(text: str) -> str:
    """Remove stray and invisible spaces, and write accents one way."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.replace("\ufeff", "").replace("\u200b", ""))
    return " ".join(text.split())


def fold(text: str) -> str:
    """Return a key that is equal for texts that differ only in case and stray spaces."""
    return tidy(text).casefold()


def quoted(text: object) -> str:
    """Quote a user's text for a message, on one line and cut short."""
    text = str(text)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def without_quoted(message: str) -> str:
    """Mask all that `quoted` has put into a message."""
    return _QUOTED.sub("***", message)


def may_be_personal(text: str) -> bool:
    """Tell whether a text may hold an email address, or a number as long as a card's, a date or a phone's."""
    return _PERSONAL.search(text) is not None


def listed(names: Iterable[str]) -> str:
    names = list(names)
    return ", ".join(map(quoted, names[:25])) + (", ..." if len(names) > 25 else "")


def nearest(wrong: str, choices: Iterable[str], likeness: float = 0.7) -> str | None:
    """Find the choice that an unknown name may be a misspelling of."""
    by_folded = {fold(choice): choice for choice in choices if choice}
    found = get_close_matches(fold(wrong[:100]), by_folded, n=1, cutoff=likeness)
    return by_folded[found[0]] if found else None


def count_of(count: int, noun: str) -> str:
    """Write a number of things, as in "1 call" and "1,200 calls"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def suggestion(wrong: str, choices: Iterable[str], what: str) -> str:
    """End a message about an unknown name with the nearest choice, or else with all of them."""
    choices = list({fold(choice): choice for choice in choices if choice}.values())
    if alike := nearest(wrong, choices):
        return f"did you mean {quoted(alike)}?"
    return f"the {what} are {listed(choices)}" if choices else f"there are no {what}"


def number(text: str, decimal_mark: str) -> float | None:
    """Read a number whose decimals follow this mark, or return None if the text is no such number."""
    thousands_mark = "," if decimal_mark == "." else "."
    text = re.sub(r"[\s'’]", "", unicodedata.normalize("NFKC", text))
    whole, mark, fraction = text.removesuffix("%").partition(decimal_mark)
    if thousands_mark in whole:
        if not re.fullmatch(rf"[+-]?[1-9]\d{{0,2}}(?:[{thousands_mark}]\d{{3}})+", whole):
            return None
        whole = whole.replace(thousands_mark, "")
    try:
        return float(f"{whole}.{fraction}" if mark else whole) / (100 if text.endswith("%") else 1)
    except ValueError:
        return None
