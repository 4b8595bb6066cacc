"""Text as people save and type it."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

from sayagain.errors import InputError
from sayagain.inputs.limits import MEGABYTE


def check_file(path: Path, most_bytes: int) -> None:
    if not path.is_file():
        raise InputError("this is not a file" if path.exists() else "there is no such file", path)
    if path.stat().st_size > most_bytes:
        raise InputError(f"the file is larger than the limit of {most_bytes // MEGABYTE} MB", path)


def read_text(path: Path, most_bytes: int) -> str:
    """Read a text file in any usual encoding. Valid UTF-8 is UTF-8, however unusual its characters."""
    check_file(path, most_bytes)
    content = path.read_bytes()
    try:
        text: str | None = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = _decode_by_guess(content)
    if text is None or "\0" in text:
        raise InputError("this is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8", path)
    return text


def _decode_by_guess(content: bytes) -> str | None:
    from charset_normalizer import from_bytes  # slow to import, and seldom needed

    match = from_bytes(
        content, cp_isolation=["utf_16", "cp1252"], threshold=10, preemptive_behaviour=False
    ).best()
    return None if match is None else str(match)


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


def listed(names: Iterable[str]) -> str:
    names = list(names)
    return ", ".join(map(quoted, names[:25])) + (", ..." if len(names) > 25 else "")


def suggestion(wrong: str, choices: Iterable[str], what: str) -> str:
    """End a message about an unknown name with the nearest choice, or else with all of them."""
    by_folded = {fold(choice): choice for choice in choices if choice}
    if nearest := get_close_matches(fold(wrong[:100]), by_folded, n=1, cutoff=0.7):
        return f"did you mean {quoted(by_folded[nearest[0]])}?"
    return f"the {what} are {listed(by_folded.values())}" if by_folded else f"there are no {what}"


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
