"""What a recognizer listens for: a regular language over phrases."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Phrase:
    text: str
    pronunciations: tuple[str, ...] = ()
    """As a task file gives them."""


@dataclass(frozen=True)
class OneOf:
    items: tuple["Pattern", ...]


@dataclass(frozen=True)
class Series:
    items: tuple["Pattern", ...]


@dataclass(frozen=True)
class Maybe:
    item: "Pattern"


@dataclass(frozen=True)
class Repeated:
    """Once or more."""

    item: "Pattern"


@dataclass(frozen=True)
class Seldom:
    """An alternative that few callers take."""

    item: "Pattern"


Pattern = Phrase | OneOf | Series | Maybe | Repeated | Seldom


def one_of(*items: Pattern) -> Pattern:
    distinct = tuple(dict.fromkeys(items))
    return distinct[0] if len(distinct) == 1 else OneOf(distinct)


def series(*items: Pattern) -> Pattern:
    return items[0] if len(items) == 1 else Series(items)


@dataclass(frozen=True, eq=False)
class Grammar:
    """Within a run, prompts that listen for the same things share one Grammar, so it can key a cache."""

    pattern: Pattern
    language: str

    @cached_property
    def phrases(self) -> tuple[str, ...]:
        """Every phrase once, for recognizers that take hints."""
        return tuple(dict.fromkeys(phrase.text.rstrip(",") for phrase in phrases_in(self.pattern)))


def phrases_in(pattern: Pattern) -> Iterator[Phrase]:
    if isinstance(pattern, Phrase):
        yield pattern
    else:
        for item in pattern.items if isinstance(pattern, OneOf | Series) else (pattern.item,):
            yield from phrases_in(item)
