"""What the readers share: the state of the call, the words of a reply, and what is found in them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import NamedTuple

from sayagain.language.lexicon import LOOK_BACK, Lexicon
from sayagain.language.meaning import UNHEARD, Attempt, Mention, Move, PartValues

_PAUSES = frozenset(",.;?!¿¡…—\n")
_FAR_BEHIND = 0.1
"""A value with less than this much of the first one's share is far behind it."""


@dataclass(frozen=True)
class Context:
    move: Move
    """The prompt being answered."""
    held: Mapping[str, PartValues]
    """What the agent holds. Parts not yet heard are `UNHEARD`; slots with nothing are absent."""
    today: date
    candidates: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Slots whose list is narrowed for this call."""
    expects_characters: bool = False
    """Whether the prompt asked for a number or a code. The listener works this out."""
    preferences: frozenset[str] = frozenset()
    """The slots that take "don't care". After an open prompt, asking about a value is asking for it."""
    several: frozenset[str] = frozenset()
    """The slots that take any number of their listed values."""
    attempts: Mapping[str, Sequence[Attempt]] = field(default_factory=dict)
    """What was said for each open slot in earlier turns."""
    with_options: Collection[str] = ()
    """The slots that have a host's options. A caller names another of those, and does not correct a piece."""

    def in_focus(self, slot: str) -> bool:
        """Tell whether the prompt named the slot."""
        return slot in self.move.asks or slot in self.move.reads

    def invites(self, slot: str) -> bool:
        """Tell whether the prompt named the slot, or was open to any."""
        return self.move.act in ("greet", "ask_open", "ground") or self.in_focus(slot)

    def piece(self, slot: str) -> range | None:
        """Return the parts of this slot that the prompt was about, or None if it was about all or none."""
        return self.move.piece if slot in (self.move.asks or self.move.reads) else None

    def about(self, slot: str) -> str:
        """Return the piece of an open slot that the prompt asked for, or "" if it asked for all or none."""
        return self.move.about if slot in self.move.asks else ""

    def holds(self, slot: str) -> PartValues:
        """Return the value that the caller may be correcting or continuing, if there is one."""
        parts = self.held.get(slot) or (() if self.move.piece else self.move.reads.get(slot, ()))
        return () if None in parts or slot in self.with_options else parts

    def held_text(self, slot: str) -> str | None:
        """Return the same for an open slot, whose value is one text."""
        return next(iter(self.holds(slot)), None)


Reading = tuple[Mention, ...]
"""Some words as the value of one slot, or of some of its parts."""


def mention_of(slot: str, index: int, *values: str | None, trust: float = 1.0) -> Mention:
    """Make a mention of one part's values, likeliest first, with no scores yet."""
    return Mention(slot, tuple((value, None) for value in dict.fromkeys(values)), index, trust=trust)


def whole_reading(slot: str, value: PartValues) -> Reading:
    """Make the plain reading of a whole value."""
    return tuple(mention_of(slot, part, piece) for part, piece in enumerate(value))


def option_reading(move: Move, option: int) -> Reading:
    """Return the reading for one of the two values of a `choose`."""
    values = move.options[option]
    first = move.piece.start if move.piece and len(move.piece) == len(values) else 0
    return tuple(
        mention_of(move.asks[0], index, value)
        for index, value in enumerate(values, first)
        if value != UNHEARD
    )


def values_of(mention: Mention) -> list[str | None]:
    """Return a mention's values, without those of a near match that are far behind the first."""
    values = [value for value, _ in mention.hypotheses]
    if not mention.shares:
        return values
    least = mention.shares[0] * _FAR_BEHIND
    return [value for value, share in zip(values, mention.shares, strict=True) if share >= least]


def doubted(reading: Reading, factor: float) -> Reading:
    """Multiply the trust in each mention by a factor."""
    return tuple(replace(mention, trust=mention.trust * factor) for mention in reading)


@dataclass
class Find:
    """A run of words with a meaning: a role from the word lists, or a value of some slots."""

    start: int
    end: int
    role: str = "value"
    readings: dict[str, Reading] = field(default_factory=dict)
    everyday: bool = False
    """The words often turn up in speech that is not about the slot."""
    indirect: bool = False
    """The words stand for a value without naming it: "the first one", "I don't care"."""
    certain: bool = False
    """The words can be nothing else, so no number or code may take them for its own characters."""


class Cue(NamedTuple):
    """A run of words that points at some slots, such as "from" or "destination"."""

    start: int
    end: int
    slots: frozenset[str]
    names: bool
    """A noun such as "destination", which may stand on either side, and not a preposition."""


class Utterance:
    """The words of one transcript, and which of them have been explained.

    The names that its methods take are keys of words.toml: of `[grammar]` for `skip`, `has` and `follows`,
    and of `[tables]` for `lookup`. A role is a key of `[phrases]`.
    """

    def __init__(self, text: str, lexicon: Lexicon, known_words: frozenset[str] = frozenset()) -> None:
        """`known_words` are the task's own: its labels and cues."""
        self.text, self.lexicon = text, lexicon
        self.tokens = lexicon.tokens(text)
        self.words = tuple(token.word for token in self.tokens)
        self.carries = [word in lexicon.carriers or word in known_words for word in self.words]
        """For each word, whether it only surrounds a value, as "the" and the task's own labels do."""
        self.owners: list[Find | None] = [None] * len(self.words)
        """For each word, the find that has claimed it."""
        self.reserved: set[int] = set()
        """The indices of the words in certain finds."""

    def __len__(self) -> int:
        return len(self.words)

    def claim(self, find: Find) -> None:
        """Explain the words, unless something else already does."""
        if not any(self.owners[find.start : find.end]):
            self.owners[find.start : find.end] = [find] * (find.end - find.start)

    def replace(self, find: Find) -> None:
        """Explain the words, in place of whatever overlaps them."""
        for owner in filter(None, self.owners[find.start : find.end]):
            self.owners[owner.start : owner.end] = [None] * (owner.end - owner.start)
        self.claim(find)

    def finds(self, *roles: str) -> list[Find]:
        return [
            find
            for index, find in enumerate(self.owners)
            if find and find.start == index and find.role in roles
        ]

    def role(self, index: int) -> str | None:
        """Return the role of the find that has claimed this word, if any has."""
        owner = self.owners[index] if 0 <= index < len(self) else None
        return owner.role if owner else None

    def is_stray(self, index: int) -> bool:
        """Tell whether there is a word here that nothing explains."""
        return 0 <= index < len(self) and self.owners[index] is None and not self.carries[index]

    def written(self, start: int, end: int) -> str:
        """Return some of the words as the recognizer wrote them, with the punctuation between them."""
        text = ""
        for token in self.tokens[start:end]:
            was_a_symbol = not token.gap and text[-1:].isalpha() and token.written[0].isalpha()  # as in "B&Q"
            text += (" " if was_a_symbol else token.gap if text else "") + token.written
        return text

    def strays(self) -> int:
        return sum(not (owner or carries) for owner, carries in zip(self.owners, self.carries, strict=True))

    def pause_before(self, index: int) -> bool:
        """Tell whether punctuation comes before this word. Both ends of the transcript count as pauses."""
        return not 0 < index < len(self) or not _PAUSES.isdisjoint(self.tokens[index].gap)

    def free_runs(self) -> Iterator[tuple[int, int]]:
        """Yield the start and the end of each run of words that no find has claimed."""
        start = 0
        for index, owner in enumerate(self.owners):
            if owner:
                if start < index:
                    yield start, index
                start = index + 1
        if start < len(self):
            yield start, len(self)

    def skip(self, name: str, index: int) -> int:
        """Return the index after a phrase of the grammar, or `index` if it is not there."""
        return self.lexicon.grammar[name].skip(self.words, index)

    def has(self, name: str, index: int) -> bool:
        """Tell whether a phrase of the grammar begins at this word."""
        return self.skip(name, index) > index

    def has_anywhere(self, name: str) -> bool:
        return any(self.has(name, index) for index in range(len(self)))

    def follows(self, name: str, index: int) -> bool:
        """Tell whether a phrase of the grammar ends just before this word."""
        return self.lexicon.grammar[name].ends_at(self.words, index)

    def directly_follows(self, name: str, index: int) -> bool:
        """Tell whether a phrase of the grammar ends just before this word, with no pause between."""
        return not self.pause_before(index) and self.follows(name, index)

    def start_of(self, name: str, end: int) -> int:
        """Return the start of a phrase of the grammar that ends here, or `end` if there is none."""
        starts = range(max(end - LOOK_BACK, 0), end)
        return next((start for start in starts if self.skip(name, start) == end), end)

    def phrase_at(self, index: int) -> tuple[int, str] | None:
        """Return the end and the role of a phrase such as "no" or "sorry" here, claimed or not."""
        return self.lexicon.roles.at(self.words, index)

    def lookup(self, table: str, index: int) -> tuple[int, int] | None:
        """Return the end and the number of a table's phrase at this index."""
        return self.lexicon.tables[table].at(self.words, index)

    def after_fillers(self, index: int) -> int:
        while (found := self.phrase_at(index)) and found[1] == "filler":
            if self.lookup("like_digit", index):  # "oh"
                break
            index = found[0]
        return index
