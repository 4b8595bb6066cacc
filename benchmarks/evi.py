"""The EVI calls (Spithourakis and others, 2022), in which people give a name, a postcode and a birth date."""

import gzip
import hashlib
import json
from pathlib import Path
from typing import Any

SPELLED_ATTEMPT = 2
"""Callers spell their name at the third attempt."""


def calls_in(folder: Path) -> list[dict[str, Any]]:
    return _lines(folder / "calls.jsonl.gz")


def listed_in(folder: Path, slot: str) -> list[str]:
    """Give every value that the 10,000 profiles have for a slot."""
    return sorted({person[slot] for person in _lines(folder / "people.jsonl.gz")})


def is_held_out(speaker: str) -> bool:
    """Tell whether a speaker is in the third that nothing in the package was fitted to."""
    return int(hashlib.sha1(speaker.encode()).hexdigest(), 16) % 3 == 0


def _lines(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return list(map(json.loads, file))
