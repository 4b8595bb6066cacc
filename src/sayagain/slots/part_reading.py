"""Finds a slot's parts as words, one after another, for any kind that has no reader of its own.

For a seat, it reads "12C", "twelve charlie" and "row twelve, letter C", and "C" alone if the seat was asked.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from sayagain.inputs.listed import Value
from sayagain.language.characters import letter_at
from sayagain.language.lexicon import Lexicon, Phrases
from sayagain.language.meaning import BLANK, UNHEARD
from sayagain.language.numerals import padded_numbers_at
from sayagain.language.utterance import Context, Find, Utterance, mention_of
from sayagain.slots.part import Part

_LONGEST_GAP = 3
"""The most small words between one part and the next."""


class PartWords:
    """The words for one part's name and for each of its values."""

    def __init__(self, part: Part, spoken: tuple[Value, ...], lexicon: Lexicon) -> None:
        self.name, self.may_be_blank = lexicon.words(part.name), BLANK in part.values
        self._pieces = Phrases(
            (lexicon.words(text), piece)
            for piece, value in zip(part.values, spoken, strict=False)
            for text in (*value.synonyms, value.value)
        )

    def after_name(self, said: Utterance, index: int) -> int:
        """Return the index after the part's name, or `index` if the name is not there."""
        end = index + len(self.name)
        return said.skip("is", end) if self.name and said.words[index:end] == self.name else index

    def piece_at(self, said: Utterance, index: int) -> tuple[int, str] | None:
        """Return the end and the piece of the longest value here. A number or a letter may be in words."""
        written = [(each.end, each.digits) for each in padded_numbers_at(said, index) if not each.ordinal]
        written += [(end, str(int(digits))) for end, digits in written]
        if index < len(said) and (letter := letter_at(said, index)):
            # An ordinary word is a letter only before a pause: "twelve see", but not "that would be 8".
            if letter.plain or len(said.words[index]) == 1 or said.pause_before(letter.end):
                written.append((letter.end, letter.ways[0][0].lower()))
        known = self._pieces.meanings
        found = [*self._pieces.all_at(said.words, index)]
        found += [(end, known[word,]) for end, word in written if (word,) in known]
        return max(found, key=lambda pair: pair[0], default=None)


part_words = lru_cache(maxsize=256)(PartWords)


def find_parts(said: Utterance, name: str, parts: Sequence[PartWords], context: Context) -> Iterator[Find]:
    """Find each whole value. Some parts alone count if the prompt was about the slot or they are named."""
    finds = list(_candidates(said, name, parts, context))
    # The "a" of "it's a twelve C" is no letter.
    clear = [find for find in finds if not (find.everyday and all(said.carries[find.start : find.end]))]
    return iter(clear or finds)


def _candidates(said: Utterance, name: str, parts: Sequence[PartWords], context: Context) -> Iterator[Find]:
    held, asked = context.holds(name), context.piece(name)
    expected = asked.start if asked else held.index(UNHEARD) if UNHEARD in held else 0
    start = 0
    while start < len(said):
        # Where the words fit several positions equally, the expected one wins.
        runs = {first: _run(said, start, parts[first:]) for first in (expected, *range(len(parts)))}
        first, (end, pieces) = max(runs.items(), key=lambda item: item[1][0])
        is_named = parts[first].after_name(said, start) > start
        everyday = len(pieces) == 1 and not is_named
        rest = parts[first + len(pieces) :]
        if pieces and first == 0 and all(part.may_be_blank for part in rest):
            pieces += [BLANK] * len(rest)
        if pieces and (len(pieces) == len(parts) or is_named or context.in_focus(name)):
            reading = tuple(mention_of(name, position, piece) for position, piece in enumerate(pieces, first))
            yield Find(start, end, readings={name: reading}, everyday=everyday)
        start = max(end, start + 1)


def _run(said: Utterance, start: int, parts: Sequence[PartWords]) -> tuple[int, list[str]]:
    """Read as many of the parts as follow one another from here, and return their end and their pieces."""
    end, pieces = start, list[str]()
    for part in parts:
        places = _after_small_words(said, end) if pieces else [end]
        found = next(filter(None, (part.piece_at(said, part.after_name(said, at)) for at in places)), None)
        if found is None:
            break
        end = found[0]
        pieces.append(found[1])
    return end, pieces


def _after_small_words(said: Utterance, index: int) -> Iterator[int]:
    """Yield the places where the next part may begin."""
    for _ in range(_LONGEST_GAP + 1):
        if index == len(said):
            return
        yield index
        index = max(said.after_fillers(index), said.skip("separator", index), index + said.carries[index])
