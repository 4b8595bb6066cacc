"""Fitting the edit model: align each value with what was heard of it, and count the edits."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein

from sayagain.fitting.observations import Transcribed
from sayagain.language.edit_counts import BETWEEN_WORDS, NOTHING, UNCUT, WITHIN_A_WORD, EditCounts, Edits
from sayagain.language.edits import LONGEST, SPACE, Symbols
from sayagain.language.lexicon import Lexicon
from sayagain.language.nearness import EditModel
from sayagain.language.symbols import heard_in, listed_letters, looks_spelled, sounds_in
from sayagain.language.utterance import Utterance
from sayagain.phonetics.pronounce import transcription

MOST_UTTERANCES = 20_000
"""More would change the tables too little to be worth the wait."""
_TRANSCRIPTS = 3
"""How many of each N-best list are counted."""
_ROUNDS = 2
"""One round learns which letter a word in a spelling stands for, and the next aligns better for it."""
_LEAST_ALIKE = 0.35
"""A transcript that is less like the value than this is taken to be about something else."""
_FEWEST_CALLERS = 3
"""A word becomes a symbol only once this many callers have used it, so no caller's own words are stored."""
_SHORTEST_CUT, _SHORTEST_ASIDE = 2, 3
"""At either end, this many dropped symbols are a cut, and this many inserted ones are other words."""


class _Pair(NamedTuple):
    """One transcript of an utterance."""

    utterance: Transcribed
    said: Utterance
    weight: float


def counted_edits(utterances: Sequence[Transcribed], lexicon: Lexicon, earlier: Edits) -> Edits:
    """Count the edits in some utterances. `earlier` are the counts that guide the first alignments."""
    pairs = list(_pairs(utterances[:MOST_UTTERANCES], lexicon))
    new_words, counts = _new_stand_ins(pairs), Edits()
    for _ in range(_ROUNDS):
        model = EditModel(lexicon, earlier + counts)
        letters, sounds, spelling = _Tally(), _Tally(), _Tally()
        for utterance, said, weight in pairs:
            heard = heard_in(said, 0, len(said), new_words | model.stand_ins.keys())
            is_spelled = utterance.is_spelled or looks_spelled(said)
            characters = model.as_characters(heard.spelling) if is_spelled else heard.letters
            if (text := _most_alike(utterance.texts, characters, lexicon)) is None:
                continue
            listed = listed_letters(lexicon.words(text))
            if is_spelled:
                spelling.add(listed, heard.spelling, characters, weight)
            else:
                letters.add(listed, heard.letters, heard.letters, weight)
                heard_sounds = sounds_in(heard.phonemes)
                sounds.add(
                    sounds_in(transcription(text, lexicon.language)), heard_sounds, heard_sounds, weight
                )
        counts = Edits(letters=letters.counts(), sounds=sounds.counts(), spelling=spelling.counts())
    return counts


def _pairs(utterances: Sequence[Transcribed], lexicon: Lexicon) -> Iterator[_Pair]:
    for utterance in utterances:
        transcripts = [Utterance(text, lexicon) for text in utterance.transcripts[:_TRANSCRIPTS]]
        yield from (
            _Pair(utterance, said, 1 / len(transcripts)) for said in transcripts if 0 < len(said) <= LONGEST
        )


def _new_stand_ins(pairs: list[_Pair]) -> set[str]:
    """Find the words that turn up in several callers' spellings, and are not just letters run together."""
    callers: dict[str, set[int]] = defaultdict(set)
    for utterance, said, _ in pairs:
        letters = utterance.texts[0].casefold().replace(" ", "")
        for word in said.words if utterance.is_spelled else ():
            is_word = len(word) > 2 or (len(word) == 2 and word in said.lexicon.common)
            if is_word and word.isalpha() and word not in letters:
                callers[word].add(utterance.caller)
    return {word for word, own in callers.items() if len(own) >= _FEWEST_CALLERS}


def _most_alike(texts: Collection[str], characters: str, lexicon: Lexicon) -> str | None:
    """Pick the name or synonym that was heard, or None if the words are like none of them."""
    alike = {text: Indel.normalized_similarity("".join(lexicon.words(text)), characters) for text in texts}
    best = max(alike, key=alike.__getitem__)
    return best if alike[best] >= _LEAST_ALIKE else None


class _Tally:
    """Counts for one table."""

    def __init__(self) -> None:
        self._heard: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        self._starts, self._ends = [0.0] * 3, [0.0] * 3

    def add(self, listed: Symbols, heard: Symbols, meanings: Symbols, weight: float) -> None:
        """Align by the fewest edits. `meanings` has the likeliest listed symbol for each heard one."""
        symbols = [symbol for symbol in listed if symbol != SPACE]
        counts = accumulate(symbol != SPACE for symbol in listed)
        between_words = {count for count, symbol in zip(counts, listed, strict=True) if symbol == SPACE}
        edits: list[tuple[str, str]] = []
        for tag, start, end, heard_start, heard_end in Levenshtein.opcodes(symbols, meanings).as_list():
            own, theirs = symbols[start:end], heard[heard_start:heard_end]
            edits += zip(
                own if tag != "insert" else [NOTHING] * len(theirs),
                theirs if tag != "delete" else [NOTHING] * len(own),
                strict=True,
            )
        (first, cut_before), (after, cut_after) = _edge(edits), _edge(edits[::-1])
        for cuts, cut, place in (
            (self._starts, cut_before, cut_before),
            (self._ends, cut_after, len(symbols) - cut_after),
        ):
            cuts[UNCUT if not cut else BETWEEN_WORDS if place in between_words else WITHIN_A_WORD] += weight
        for symbol, result in edits[first : len(edits) - after]:
            self._heard[symbol][result] += weight

    def counts(self) -> EditCounts:
        heard = {
            symbol: {result: round(count, 2) for result, count in Counter(row).most_common()}
            for symbol, row in sorted(self._heard.items())
        }
        starts, ends = ([round(count, 2) for count in cuts] for cuts in (self._starts, self._ends))
        return EditCounts.model_validate({"heard": heard, "starts": starts, "ends": ends})


def _edge(edits: list[tuple[str, str]]) -> tuple[int, int]:
    """Return how many of the first edits to leave out, and how many of the value's symbols were cut off."""
    dropped = next((place for place, (_, result) in enumerate(edits) if result != NOTHING), 0)
    inserted = next((place for place, (symbol, _) in enumerate(edits) if symbol != NOTHING), 0)
    if dropped >= _SHORTEST_CUT:
        return dropped, dropped
    return inserted if inserted >= _SHORTEST_ASIDE else 0, 0
