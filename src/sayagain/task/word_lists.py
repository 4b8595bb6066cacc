"""A task's own folder of word lists, for a language that is not built in."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sayagain.inputs import limits
from sayagain.inputs.problems import Problem
from sayagain.inputs.text import quoted, read_text, suggestion, with_newlines
from sayagain.language.lexicon import lexicon_for
from sayagain.language.wordings import ABOUT_ONE_SLOT, PLACEHOLDER, PLACEHOLDERS
from sayagain.wordlists import BUILT_IN, WordLists, built_in

_FREE_TABLES = (
    "same_words",
    "symbols",
    "cues",
    "letter_names",
    "regions",
    "day_endings",
    "day_parts",
    "currencies",
    "abbreviations.",
    "tables.",
    "address.",
)
"""The tables of words.toml whose keys differ from one language to the next."""

_BY_KIND = {
    **{name: PLACEHOLDERS[name] for name in ABOUT_ONE_SLOT},
    "ask_rest": ("value",),
    "spell_part": ("piece",),
    "spell_piece": ("piece",),
}
_KIND_ENTRIES: dict[str, Any] = {
    **{name: ["{" + "}{".join(fields) + "}"] for name, fields in _BY_KIND.items()},
    "labels": [""],
    "labelled": "{label}{value}",
}
"""A model of each entry that a kind's table in prompts.toml may have, with all of its placeholders."""


def read_word_lists(written: Any, folder: Path, language: str) -> Any:
    """Read the folder that `word_lists` names. A built-in language's code stays as it is."""
    if not isinstance(written, str) or (written in BUILT_IN and not (folder / written).is_dir()):
        return written
    texts = {}
    for name in WordLists.model_fields:
        if not (path := folder / written / f"{name}.toml").is_file():
            raise Problem(f"there is no file {name}.toml in {(folder / written).resolve()}")
        texts[name] = with_newlines(read_text(path, limits.WORD_LIST_BYTES, language))
    return WordLists(**texts)


def check_word_lists(lists: WordLists, language: str) -> None:
    """Raise a `Problem` unless the lists have every key of the English ones, each in the same form."""
    english = built_in("en")
    for name, text in lists:
        try:
            own = tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            raise Problem(f"{name}.toml is not valid TOML: {error}") from None
        for fault in _faults(own, tomllib.loads(getattr(english, name)), ""):
            raise Problem(f"in {name}.toml, {fault}")
    try:
        lexicon = lexicon_for(language, lists)
    except (LookupError, ValueError, AttributeError, TypeError) as error:
        raise Problem(f"words.toml has an entry that cannot be used: {error}") from None
    counts = {"digits": lexicon.digit_names, "months": lexicon.month_names, "weekdays": lexicon.weekday_names}
    for (key, names), count in zip(counts.items(), (10, 12, 7), strict=True):
        if len(names) != count:
            raise Problem(f"in words.toml, `{key}` needs {count} words with commas between them")


def _faults(own: dict[str, Any], english: dict[str, Any], table: str) -> Iterator[str]:
    """Yield each way in which a table differs from the English one. `table` is its name, ending in a dot."""
    if table.startswith(_FREE_TABLES) and not any(isinstance(entry, dict) for entry in english.values()):
        yield from (f"`{table}{key}` must be text" for key in own if not isinstance(own[key], str))
        return
    if table.startswith(("kinds.", "plain.")):  # a language words as many of these as it likes
        is_one_kind = table.count(".") > 1
        known = {key: _KIND_ENTRIES[key] for key in own if key in _KIND_ENTRIES}
        english = known if is_one_kind else {key: {} for key in own}
    for key in own.keys() - english.keys():
        yield f"{quoted(table + key)} is not known; {suggestion(key, english, 'keys')}"
    for key, model in english.items():
        if key not in own:
            yield f"`{table}{key}` is missing"
        elif type(own[key]) is not type(model):
            yield f"`{table}{key}` must be written as the English one is"
        elif isinstance(model, dict):
            yield from _faults(own[key], model, f"{table}{key}.")
        elif isinstance(model, list) and "".join(map(str, model)).count(" ") and not own[key]:
            yield f"`{table}{key}` needs at least one wording"
        elif unknown := _placeholders(own[key]) - _placeholders(model) - _also_filled(table + key):
            yield f"`{table}{key}` has no placeholder {{{min(unknown)}}}"


def _placeholders(entry: Any) -> set[str]:
    return set(PLACEHOLDER.findall(str(entry)))


def _also_filled(key: str) -> set[str]:
    """Return the placeholders that an entry may hold although the English one has no use for them."""
    return set() if key.startswith("pieces.") else {"label"}
