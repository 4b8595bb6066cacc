"""What every kind of slot has: the task file's common keys, and the interface that the rest of the code uses.

A slot is a run of parts, each one choice from a short list: a number is a row of digits, and a date is a
year, a month and a day. A value is one piece of text for each part.

A kind is a subclass of `Slot` that is listed in `kinds.KINDS`. Its fields are its own keys in the task file.
It must define `parts`. Every other method has a default that says and finds each part's values as words.
"""

import builtins
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import cached_property
from itertools import product
from math import prod
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import AfterValidator, Field, SerializerFunctionWrapHandler, model_serializer

from sayagain.inputs import limits
from sayagain.inputs.fields import Amount, Clarity, Name, Probability, Section, Texts, Wanted, Wording
from sayagain.inputs.listed import Value, merge_duplicates
from sayagain.inputs.problems import validated
from sayagain.inputs.text import fold
from sayagain.language.lexicon import Lexicon, Words, lexicon_for
from sayagain.language.meaning import BLANK, UNHEARD, Span
from sayagain.language.speaking import CallerSpeaker, Speaker
from sayagain.language.utterance import Context, Find, Reading, Utterance, mention_of
from sayagain.slots.part import Part, cut
from sayagain.slots.part_reading import find_parts, part_words
from sayagain.wordlists import WordLists

SecondMethod = Literal["spell", "keypad"] | None
_MOST_PHRASES = 2000
"""A grammar lists whole values up to this many, which is enough for every minute of a day."""


class Measured(Section):
    """What a recognizer returned for a slot's values. Counts may be fractions."""

    heard: dict[str, dict[str, Amount]] = Field(default={})
    """For each value said, how often each value was heard. The empty text stands for nothing."""
    error_prior: float = Field(default=8.0, gt=0)
    """How many utterances the predicted error rate of a value is worth."""
    confusion_prior: float = Field(default=3.0, gt=0)
    """How many substitutions the predicted wrong values are worth."""


class Slot(Section):
    """One thing to collect from the caller."""

    type: str
    values: Annotated[
        tuple[Value, ...], Field(max_length=limits.VALUES, fail_fast=True), AfterValidator(merge_duplicates)
    ] = ()
    label: Name | None = None
    """What prompts call the slot. By default its name."""
    ask: Wording | None = None
    """The question, or one for each attempt."""
    prompts: dict[str, Wording] = Field(default={})
    """Wordings for the other acts."""
    tell_apart_by: Name | None = None
    """What prompts call the `detail` of values that share a name. By default the name of its column."""
    cues: Texts = ()
    """Words that point at this slot."""
    spell: bool | None = None
    """Whether the agent may ask for a spelling. By default as the task's `actions` and the kind say."""
    keypad: bool | None = None
    """The same for the keypad."""
    optional: bool = False
    skippable: bool = False
    """Whether the caller may decline to give it."""
    when: dict[str, Wanted] = Field(default={})
    """Collect it only if each of these other slots has the value, or one of the values."""
    allow_any: bool | None = None
    """Whether "don't care" is an answer. By default only in searches."""
    must_confirm: bool = False
    sensitive: bool | None = None
    """Whether its values are masked wherever they would be stored or shown. By default with a check digit."""
    wrong_cost: Amount | None = None
    """What a wrong value here costs, in place of `reward.wrong`."""
    error_rate: Probability | None = None
    """The share of this slot's values (or of its digits and letters) lost or substituted on a first try."""
    lost: Probability | None = None
    """Overrides `asr.lost`."""
    measured: Measured | None = None
    clarity: Clarity | None = None
    """For a list: how results divide among near matches that give their first value 20, 45, 70, 87 and 99%,
    and last, exact ones. By default every simulated result is exact."""

    _language: tuple[str, WordLists | str | None] = ("en-us", None)

    is_open: ClassVar[bool] = False
    """Whether its values are too many to list, so that a call numbers each as it is heard; see `OpenSlot`."""
    takes_values: ClassVar[bool] = False
    """Whether the task file may give it `values`."""
    needs_values: ClassVar[bool] = False
    """Whether callers pick among its `values`, which the listener then looks up."""
    is_closed_list: ClassVar[bool] = False
    """Whether the slot's one part is a choice among its `values`.

    Only such a slot takes `allow_any`, can be narrowed for a call or be a database's column,
    and has callers who want something unlisted.
    """
    is_character_string: ClassVar[bool] = False
    """Whether a value is a string of single characters, which may be heard too long or too short."""
    parts_sound_alike: ClassVar[bool] = False
    """Whether the parts are symbols of one alphabet, said in a row.

    One caller's errors then repeat across positions, and a part that is missing was lost.
    """
    is_yes_or_no: ClassVar[bool] = False
    """Whether callers answer it with the words that also answer a check, so that it must be asked alone."""
    is_spelled_freely: ClassVar[bool] = False
    """Whether a directory may spell a value otherwise than it is heard, as Jon for John."""
    identifies: ClassVar[bool] = True
    """Whether a person has one such value, by which a directory can be searched."""
    depends_on_today: ClassVar[bool] = False
    """Whether `follow` reads `today`, so that a live call needs new tables each day."""

    has_decimals: ClassVar[bool] = False
    """Whether `read_keys` gets a point where the caller pressed the star key."""
    offers_second_method: ClassVar[bool] = False
    """Whether spelling or the keypad is on in a task that lists no `actions`."""

    @classmethod
    def variant(cls, keys: Mapping[str, Any]) -> "builtins.type[Slot]":
        """Return the class for a slot of this `type` with these keys, which may make it another kind."""
        return cls

    def in_language(self, language: str, word_lists: WordLists | str | None) -> Self:
        """Return the slot as part of a task in this language."""
        if self._language == (language, word_lists):
            return self
        copy = self.model_copy()
        copy._language = language, word_lists
        return copy

    @property
    def lexicon(self) -> Lexicon:
        """The words of its task's language."""
        return lexicon_for(*self._language)

    @property
    def is_sensitive(self) -> bool:
        return bool(self.sensitive)

    @property
    def ask_text(self) -> str:
        """All the wordings in `ask` as one text, which is empty if the task gives none."""
        return self.ask if isinstance(self.ask, str) else " ".join(self.ask or ())

    # The values

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        """The positions of a value, in order. Every kind defines this."""
        raise NotImplementedError

    @cached_property
    def by_any_name(self) -> Mapping[str, str]:
        """Its `values` by folded name, ID and synonym. A name beats an ID, and an ID a synonym.

        A name that several values share is left out.
        """
        by_synonym = {fold(text): each.value for each in reversed(self.values) for text in each.synonyms}
        return (
            {text: value for text, value in by_synonym.items() if text not in self.namesakes}
            | {fold(each.id): each.value for each in self.values if each.id}
            | {fold(each.value): each.value for each in self.values}
        )

    @cached_property
    def namesakes(self) -> Mapping[str, tuple[Value, ...]]:
        """The `values` that only their detail tells apart, by their folded name."""
        groups: dict[str, list[Value]] = {}
        for each in self.values:
            if each.detail:
                groups.setdefault(fold(each.name), []).append(each)
        return {name: tuple(group) for name, group in groups.items() if len(group) > 1}

    def values_called(self, text: str | None) -> list[str | None]:
        """Return the values that share this name, or else just the text."""
        return [each.value for each in self.namesakes.get(fold(text or ""), ())] or [text]

    def namesakes_of(self, value: str | None) -> tuple[Value, ...]:
        """Return a value with those that share its name, or nothing if none does."""
        return self._namesakes_by_value.get(value, ())

    @cached_property
    def _namesakes_by_value(self) -> Mapping[str | None, tuple[Value, ...]]:
        return {each.value: group for group in self.namesakes.values() for each in group}

    def listing(self, texts: Sequence[str]) -> Self:
        """Return the slot with just these `values`, all as likely. Those it has keep their other names."""
        names = dict.fromkeys(self.by_any_name.get(fold(text), text) for text in texts)
        own = {each.value: each for each in self.values if each.value in names}
        values = (own.get(name) or validated(Value, {"value": name}) for name in names)
        alike = tuple(each.model_copy(update={"weight": 1.0}) for each in values)
        return self.model_copy(update={"values": alike, "measured": None})

    def check_keys(self) -> None:
        """Raise a `Problem` if the kind's own keys make no sense together."""

    def follow(self, state: Any, position: int, piece: str, today: date) -> Hashable | None:
        """Return the state after one more piece of a value, or None if no valid value goes on so.

        The state before the first piece is `()`. A state holds only what later pieces depend on.
        By default every combination of pieces is valid.
        """
        return state

    def is_valid(self, pieces: Sequence[str], today: date) -> bool:
        """Tell whether the pieces make a whole value that the slot allows."""
        if len(pieces) != len(self.parts):
            return False
        state: Hashable = ()
        for position, (piece, part) in enumerate(zip(pieces, self.parts, strict=True)):
            if piece not in part.values or (state := self.follow(state, position, piece, today)) is None:
                return False
        return True

    def weights(self, part: Part) -> np.ndarray:
        """Return how often callers want each of a part's values, relative to the others."""
        return np.ones(len(part.values))

    def without_range(self) -> "Slot | None":
        """Return the slot with its range taken off, or None if it has none."""
        return None

    def shares_values_with(self, other: "Slot") -> bool:
        """Tell whether a value of this slot could as well be the other's."""
        return self.type == other.type and self.parts == other.parts

    def meets(self, pieces: Sequence[str], wanted: Sequence[str]) -> bool:
        """Tell whether a value meets a condition that names another. By default they must be the same."""
        return list(pieces) == list(wanted)

    def admitting(self, texts: Sequence[str], today: date) -> "Slot":
        """Return the slot changed so that a host's options are among its values, as far as that can be."""
        return self

    def magnitude(self, pieces: Sequence[str]) -> float | None:
        """Give a value's place on the scale by which "the earliest" and "the nearest" go, if there is one."""
        return None

    # Writing a value

    def join(self, pieces: Sequence[str]) -> str:
        """Write a value as the host program gets it."""
        return "".join(pieces)

    def split(self, text: str) -> list[str]:
        """Cut a written value into its pieces. Text that is no value may give any pieces, or none."""
        return cut(text, self.parts)

    def for_host(self, text: str) -> str | list[str]:
        """Turn a value that `join` wrote into what `call.values` holds."""
        return text

    def from_host(self, value: object) -> str:
        """Turn a value that the host program gives into text for `split`."""
        return str(value)

    def pieces_of(self, given: object) -> list[str]:
        """Cut a value that a person or a program wrote into pieces, or give none if the slot lacks it."""
        pieces = self.split(self.from_host(given))
        fits = len(pieces) == len(self.parts) and all(
            piece in part.values for piece, part in zip(pieces, self.parts, strict=True)
        )
        return pieces if fits or self.is_open else []

    def meanings(self, text: str) -> list[str]:
        """Return the values that a spreadsheet may have written as this text, as `join` would write them."""
        return []

    # Finding a value in a directory

    @property
    def is_personal(self) -> bool:
        """Whether it may be all that tells a person from a relative, as a first name does a twin."""
        return False

    def key(self, text: str) -> str:
        """Reduce a value that `join` wrote to what two ways of writing the same one have in common."""
        return text

    def keys_of(self, cells: Collection[str]) -> Iterable[str]:
        """Give the key for each different cell of a table's column, or "" for one that holds no value.

        Raises `Problem` if the column can be read in two ways.
        """
        for cell in cells:
            # A spreadsheet drops the zeros at the start of a number.
            pieces = self.pieces_of(cell) or self.pieces_of(cell.zfill(len(self.parts)))
            yield self.key(self.join(pieces)) if pieces else ""

    # Speaking to the caller

    @property
    def second_method(self) -> SecondMethod:
        """How a caller gives the value when speech fails. By default it is the keypad if it is all digits."""
        pieces = (piece for part in self.parts for piece in part.values if piece != BLANK)
        return "keypad" if all(map(str.isdigit, pieces)) else "spell"

    @property
    def suits_second_method(self) -> bool:
        """Whether it makes sense to ask for that method, unless the slot's own key says so."""
        return self.second_method is not None

    def wordings(self, name: str) -> str:
        """Name its table under `kinds` and `plain` in prompts.toml. Without one it gets general wordings."""
        return self.type

    def label_for(self, name: str) -> str:
        """Return what prompts call the slot, given its name in the task."""
        return self.label or name.replace("_", " ")

    def spoken(self, part: Part, lexicon: Lexicon) -> tuple[Value, ...]:
        """Return the words for a part's values, in order and without BLANK. Confusions go by their sound."""
        return tuple(Value(value=piece) for piece in part.values if piece != BLANK)

    def say(self, pieces: Sequence[str], speaker: Speaker) -> str:
        """Put a value into words that read well aloud, leaving out the pieces that are UNHEARD."""
        words = [
            self.spoken(part, speaker.lexicon)[part.values.index(piece)].value
            for part, piece in zip(self.parts, pieces, strict=True)
            if piece not in (BLANK, UNHEARD)
        ]
        return " ".join(words) or speaker.pieces["blank"]

    def say_in_doubt(self, pieces: Sequence[str], speaker: Speaker) -> str:
        """Word a whole, valid value that was just guessed at, with whatever helps the caller to check it."""
        return self.say(pieces, speaker)

    def say_begun(self, text: str, speaker: Speaker) -> str:
        """Word what has been said of an open slot's value that is not yet whole."""
        return self.say([text], speaker)

    def name_parts(self, span: Sequence[int], speaker: Speaker) -> str:
        """Return what a prompt calls some of the parts: "the year", "the last two characters"."""
        names = [self.parts[position].name for position in span]
        if all(names):
            return speaker.series([speaker.part(name) for name in names])
        return speaker.positions(span, len(self.parts), "character")

    def say_range(self, speaker: Speaker, today: date) -> tuple[str, str]:
        """Word the two ends of the range. A kind that overrides `without_range` defines this."""
        raise NotImplementedError

    def keys_format(self, speaker: Speaker) -> str:
        """Return what the keypad prompt adds about the order of the keys."""
        return ""

    # Understanding the caller

    def cue_words(self, name: str, lexicon: Lexicon) -> list[str]:
        """Return the words that callers put before a value to point at this slot."""
        return list(self.cues)

    def nouns(self, name: str, lexicon: Lexicon) -> list[Words]:
        """Return the single words that callers may use for the slot, besides its whole label."""
        words = [word for word in lexicon.words(self.label_for(name)) if word not in lexicon.carriers]
        return [(form,) for word in words for form in (word, word.removesuffix("s"))]

    def find(self, said: Utterance, name: str, context: Context) -> Iterator[Find]:
        """Yield each run of words that may give the slot's value, or some of its parts."""
        words = [part_words(part, self.spoken(part, said.lexicon), said.lexicon) for part in self.parts]
        return find_parts(said, name, words, context)

    def read_keys(self, keys: str, name: str, context: Context, lexicon: Lexicon) -> Reading:
        """Read digits from the keypad as the parts that were asked for, or else as the whole value."""
        for span in filter(None, (context.piece(name), range(len(self.parts)))):
            if pieces := cut(keys, self.parts[span.start : span.stop]):
                return tuple(mention_of(name, *placed) for placed in zip(span, pieces, strict=True))
        return ()

    # Simulating the caller

    def caller_words(self, said: Mapping[int, str], asked: Span | None, caller: CallerSpeaker) -> str:
        """Word the pieces that a caller gives, by position. `asked` is the parts that the prompt named."""
        text = self.say([said.get(position, UNHEARD) for position in range(len(self.parts))], caller.speaker)
        wording = self.parts[min(said)].wording
        return caller.wording(wording, text) if wording and len(said) == 1 and not asked else text

    def caller_keys(self, pieces: Sequence[str], lexicon: Lexicon) -> str:
        """Return the keys that a caller presses for a value, or for some of its parts."""
        return "".join(pieces)

    def phrases(self, span: Span, speaker: Speaker) -> list[list[str]]:
        """Return what a grammar recognizer listens for in some parts: steps, each a choice of phrases.

        A step that holds BLANK may be left out.
        """
        if len(span) > 1 and prod(len(self.parts[position].values) for position in span) > _MOST_PHRASES:
            return [
                step for position in span for step in self.phrases(range(position, position + 1), speaker)
            ]
        choices = [
            part.values if position in span else (UNHEARD,) for position, part in enumerate(self.parts)
        ]
        values = product(*choices)
        return [[self.say(each, speaker) if set(each) - {BLANK, UNHEARD} else BLANK for each in values]]

    # Pydantic's hooks

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """Copy the slot without what it has cached, since that may depend on the keys that change."""
        copy = super().model_copy(update=update, deep=deep)
        for cached in copy.__dict__.keys() - type(self).model_fields.keys():
            del copy.__dict__[cached]
        return copy

    @model_serializer(mode="wrap")
    def _own_keys_first(self, serialize: SerializerFunctionWrapHandler) -> Any:
        """Put a kind's own keys straight after `type`, where a reader of a saved task looks for them."""
        keys = serialize(self)
        return dict(sorted(keys.items(), key=lambda item: item[0] != "type" and item[0] in Slot.model_fields))
