"""Putting the word that a caller spelled in the place of its letters, so that an address reads as usual."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

from sayagain.language.characters import Alphabet, Chunk, readings, runs
from sayagain.language.lexicon import letters_of
from sayagain.language.numerals import numbers_at
from sayagain.language.utterance import Utterance

_FEWEST_LETTERS = 3
"""Two letters are more often a state or the start of a postcode."""
ALIKE = 0.55
"""Names that share this much of their letters are taken for tries at the same one, as Elm and Elk are."""
_MISHEARD_ALIKE = 0.42
"""The same for the one word just before a spelling, which is likely the name misheard."""


class Respelled(NamedTuple):
    text: str
    spans: Sequence[tuple[int, int]]
    """For each of its words, the words of the transcript that it stands for."""
    spelled: frozenset[int]
    """The places of its words that were spelled."""


def respelled(said: Utterance, known: Sequence[str]) -> Respelled:
    """Turn "42 Elk, E L M, Street" into "42 Elm Street". A `known` name lends its spaces and accents."""
    spellings = {run[0].start: run for run in _spellings(said)}
    words: list[tuple[str, int, int]] = []
    spelled, index, is_joined = set[int](), 0, False
    while index < len(said):
        token = said.tokens[index]
        if not (run := spellings.get(index)):
            is_type = is_joined and said.lexicon.address_words["street_types"].at(said.words, index)
            touches = not token.gap and token.word.isalpha() and said.words[index - 1].isalpha()
            gap = " " if is_type or touches or (is_joined and token.gap == "-") else token.gap
            words.append((gap + token.written, index, index + 1))
            index, is_joined = index + 1, False
            continue
        letters = "".join("".join(chunk.ways[0]) for chunk in run).lower()
        link = said.start_of("spelling_link", index)
        first, last = _said_before(said, link, letters)
        if any(end - start != 1 for _, start, end in words if end > first):  # already respelled
            first = last = link
        forms = (said.written(first, last), *known)
        name = next((each for each in forms if letters_of(said.lexicon.words(each)) == letters), None)
        tokens = said.lexicon.tokens(name or _with_type_apart(letters, said))
        kept = [word for word in words if last <= word[1] < link]
        words = [word for word in words if word[1] < first]
        for place, each in enumerate(tokens):
            spelled.add(len(words))
            words.append(
                ((each.gap if place else said.tokens[first].gap or " ") + each.written, first, run[-1].end)
            )
        words += [(text, first, run[-1].end) for text, *_ in kept]
        index, is_joined = run[-1].end, not kept
    if not spelled:
        return Respelled(said.text, [(index, index + 1) for index in range(len(said))], frozenset())
    return Respelled("".join(text for text, *_ in words), [word[1:] for word in words], frozenset(spelled))


def _spellings(said: Utterance) -> Iterator[list[Chunk]]:
    for run in runs(said, Alphabet(digits=False, letters=True)):
        # The recognizer's own capitals are words here, and so is the Victor of "Victor, V I C T O R".
        while run and not _is_letter(said, run[0], run):
            run = run[1:]
        while run and not _is_letter(said, run[-1], run):
            run = run[:-1]
        if (
            len(run) < 2
            or len(next(readings(run))) < _FEWEST_LETTERS
            or said.lexicon.address_words["boxes"].at(said.words, run[0].start)
        ):
            continue
        end = run[-1].end
        # In "3 B, N W 1" the letters belong to the numbers beside them.
        is_code = len(run) <= 4 and numbers_at(said, end) and not said.pause_before(end)
        if not is_code and any(chunk.plain for chunk in run):
            yield run


def _is_letter(said: Utterance, chunk: Chunk, run: list[Chunk]) -> bool:
    word = said.words[chunk.start]
    if len(word) == 1 or chunk.end > chunk.start + 1:
        return True
    others = "".join("".join(each.ways[0]) for each in run if each is not chunk).lower()
    is_word = len(word) > 2 and Indel.normalized_similarity(word, others) > ALIKE
    # A recognizer runs some letters together, as in SCHU-B-E-R-T, but "MA" after a spelling is the state.
    is_joined = chunk is run[0] or said.tokens[chunk.start].gap == "-"
    is_joined |= bool(said.lexicon.address_words["street_types"].at(said.words, chunk.end))
    return (
        chunk.plain and (len(chunk.ways[0]) == 1 or is_joined) and not (is_word and len(word) >= len(others))
    )


def _said_before(said: Utterance, end: int, letters: str) -> tuple[int, int]:
    """Find the words that the letters spell again, which a type word may follow. There may be none."""
    ends = (
        [end, end - 1]
        if end > 1 and said.lexicon.address_words["street_types"].at(said.words, end - 1)
        else [end]
    )
    spans = [
        (first, last)
        for last in ends
        for first in range(max(last - 3, 0), last)
        if all(word.rstrip("'").isalpha() for word in said.words[first:last])
    ]
    scores = {
        span: Indel.normalized_similarity(letters_of(said.words[slice(*span)]), letters) for span in spans
    }
    alike = (span for span in spans if scores[span] >= (_MISHEARD_ALIKE if span == (end - 1, end) else ALIKE))
    return max(alike, key=scores.__getitem__, default=(end, end))


def _with_type_apart(letters: str, said: Utterance) -> str:
    """Cut off a type word that was spelled too. Only the commonest count, so that Broadway stays whole."""
    for kind in map(str.lower, list(said.lexicon.address_tables["street_types"])[:3]):
        if len(letters) > len(kind) + 2 and kind in (letters[: len(kind)], letters[-len(kind) :]):
            return letters.replace(kind, f" {kind} ", 1).strip().title()
    return letters.title()
