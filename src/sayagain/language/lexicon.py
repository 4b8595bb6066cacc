"""A language's word lists, and how its text is cut into words."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any, Generic, NamedTuple, TypeVar

from sayagain.errors import InputError
from sayagain.wordlists import BUILT_IN, WordLists, built_in, items_of

Meaning = TypeVar("Meaning")
Words = tuple[str, ...]
LOOK_BACK = 4
"""The most words in a phrase that is looked for by where it ends."""

_ACCENT = re.compile("[\u0300-\u036f]")
_PLAIN = str.maketrans({"’": "'", "‘": "'", "`": "'", "œ": "oe", "Œ": "Oe", "æ": "ae", "Æ": "Ae"})


def _unaccented(text: str) -> str:
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text.translate(_PLAIN)))


def letters_of(words: Words) -> str:
    return "".join(words).replace("'", "")


class Token(NamedTuple):
    word: str
    """In lower case, without accents."""
    written: str
    gap: str
    """The spaces and punctuation before it."""


class Phrases(Generic[Meaning]):
    """Runs of words, each with a meaning."""

    def __init__(self, entries: Iterable[tuple[Words, Meaning]]) -> None:
        self.meanings = {words: meaning for words, meaning in entries if words}
        self._longest: dict[str, int] = {}
        for words in self.meanings:
            self._longest[words[0]] = max(len(words), self._longest.get(words[0], 0))

    def all_at(self, words: Words, start: int) -> Iterator[tuple[int, Meaning]]:
        """Yield the end and meaning of each phrase that begins at `start`, longest first."""
        longest = self._longest.get(words[start], 0) if start < len(words) else 0
        for end in range(min(start + longest, len(words)), start, -1):
            if words[start:end] in self.meanings:
                yield end, self.meanings[words[start:end]]

    def at(self, words: Words, start: int) -> tuple[int, Meaning] | None:
        """Return the end and meaning of the longest phrase at `start`, if there is one."""
        if start >= len(words) or words[start] not in self._longest:
            return None
        return next(self.all_at(words, start), None)

    def skip(self, words: Words, start: int) -> int:
        """Return the end of the phrase at `start`, or `start` if there is none."""
        if start >= len(words) or words[start] not in self._longest:
            return start
        return next(self.all_at(words, start), (start,))[0]

    def ends_at(self, words: Words, end: int) -> bool:
        """Tell whether a phrase of up to LOOK_BACK words ends just before `end`."""
        return any(words[start:end] in self.meanings for start in range(max(0, end - LOOK_BACK), end))


class Lexicon:
    """The word lists of one language."""

    def __init__(self, language: str, lists: WordLists) -> None:
        data = tomllib.loads(lists.words)
        self.language, self._lists = language, lists
        voice = language.strip().lower().replace("_", "-")
        self.month_first: bool = voice.startswith(tuple(data["month_first"]))
        self.region: str = data["regions"].get(voice) or data["regions"]["default"]
        self.twelve_hour: bool = data["twelve_hour"]
        self.near_days: int = data["near_days"]
        self.near_days_back: int = data["near_days_back"]
        self.takes_teens = frozenset(data["takes_teens"])
        self.digit_names, self.month_names = items_of(data["digits"]), items_of(data["months"])
        self.weekday_names = items_of(data["weekdays"])
        self.inflections = items_of(data["inflections"])
        self._symbols: dict[str, str] = data["symbols"]
        shortened = (pair for kind in ("titles", "words") for pair in data["abbreviations"][kind].items())
        self._same_words: dict[str, str] = {_unaccented(full): short for short, full in shortened}
        self._same_words |= data["same_words"]
        self._elisions = {f"{word}'" for word in items_of(data["elisions"])}
        patterns = [
            *(rf"\b{word}" for word in sorted(self._elisions)),
            rf"[0-9]+(?:{'|'.join(map(re.escape, items_of(data['ordinal_endings'])))})\b",
            "[0-9]+",
            r"[^\W0-9_]+(?:'[^\W0-9_]+)*",
            *map(re.escape, self._symbols),
        ]
        self._token = re.compile("|".join(patterns), re.IGNORECASE)

        self.carriers = frozenset(word for entry in items_of(data["carriers"]) for word in self.words(entry))
        self.common = self.carriers | {self.words(entry)[0] for entry in items_of(data["common"])}
        self.roles = self._phrases((text, role) for role, text in data["phrases"].items())
        self.names: dict[str, str] = data["names"]
        self.dont_care = items_of(data["phrases"]["any"])[0]
        self.grammar = {name: self._phrases([(text, name)]) for name, text in data["grammar"].items()}
        self.default_cues = {
            self.words(name)[0]: items_of(cues)
            for cues, names in data["cues"].items()
            for name in items_of(names)
        }
        listed = {
            "cardinal": [(name, digit) for digit, name in enumerate(self.digit_names)],
            "month": [(name, month) for month, name in enumerate(self.month_names, 1)],
            "weekday": [(name, day) for day, name in enumerate(self.weekday_names)],
        }
        for name, table in data["tables"].items():
            listed.setdefault(name, []).extend((text, int(number)) for number, text in table.items())
        self.tables = {name: self._phrases(entries) for name, entries in listed.items()}
        self.address_tables: dict[str, dict[str, str]] = data["address"]
        self.address_words = {
            name: self._phrases((text, written) for written, text in table.items())
            for name, table in self.address_tables.items()
        }
        self.letter_names = self._phrases((text, letter) for letter, text in data["letter_names"].items())
        self.alphabet = self._phrases(
            (word, word[0].upper()) for word in items_of(_unaccented(data["alphabet"]["words"]))
        )

    @cached_property
    def prompts(self) -> dict[str, Any]:
        """The tables of prompts.toml."""
        return tomllib.loads(self._lists.prompts)

    @cached_property
    def caller_wordings(self) -> dict[str, list[str]]:
        """The entries of caller.toml."""
        return tomllib.loads(self._lists.caller)

    def tokens(self, text: str) -> list[Token]:
        """Cut a text into words, keeping how each was written."""
        text, tokens, position = unicodedata.normalize("NFC", text.translate(_PLAIN)), [], 0
        for match in self._token.finditer(text):
            written = self._symbols.get(match[0], match[0])
            word = written.lower() if written.isascii() else _unaccented(written).casefold()
            if word not in self._elisions:
                word = word.replace("'", "")
            if word:
                tokens.append(Token(word, written, text[position : match.start()]))
            position = match.end()
        return tokens

    def words(self, text: str) -> Words:
        """Cut a text into words, in lower case and without accents."""
        if text.isascii() and text.replace(" ", "").isalpha():  # most values, of which there may be very many
            return tuple(text.lower().split())
        return tuple(token.word for token in self.tokens(text))

    def standard(self, words: Sequence[str]) -> Words:
        """Give one spelling to words that are written two ways, such as Saint and St."""
        return tuple([self._same_words.get(word) or word.rstrip("'") for word in words])

    def _phrases(self, lists: Iterable[tuple[str, Meaning]]) -> Phrases[Meaning]:
        entries = []
        for text, meaning in lists:
            for entry in items_of(text):
                words = self.words(entry)
                entries.append((words, meaning))
                if not entry.isascii() or "'" in entry:
                    # Some recognizers write no apostrophes: "c est", "cest".
                    bare = tuple(word.rstrip("'") for word in words), self.words(entry.replace("'", ""))
                    entries += [(form, meaning) for form in bare]
        return Phrases(entries)


@lru_cache(maxsize=32)
def lexicon_for(language: str, own: WordLists | str | None = None) -> Lexicon:
    """Return a language's lexicon. `own` is a task's `word_lists`. Raises `InputError` if there are none."""
    lists = own if isinstance(own, WordLists) else built_in(own or language)
    if lists is None:
        raise InputError(
            f"there are no word lists for {language[:40]!r}, so callers would not be understood; "
            f"{', '.join(BUILT_IN)} are built in. Set `word_lists` to a folder of your own, or to en "
            "for English prompts and replies"
        )
    return Lexicon(language, lists)
