"""The data files of `language`, which the recognizer's model also needs."""

import re
import tomllib
from importlib.resources import files
from typing import Any

_DATA = files("sayagain") / "language" / "data"


def read_data(language: str, name: str) -> dict[str, Any]:
    """One of a language's data files, or the English one where it has none."""
    folders = {folder.name: folder for folder in _DATA.iterdir()}
    folder = folders.get(re.split("[-_+]", language.lower())[0], folders["en"])
    return tomllib.loads((folder / f"{name}.toml").read_text(encoding="utf-8"))


def items_of(text: str) -> list[str]:
    return [entry.strip() for entry in text.split(",") if entry.strip()]
