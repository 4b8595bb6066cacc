"""Listed values that the caller spells, wholly or in part: "R E I D", "Reid with an I"."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from sayagain.language.characters import Alphabet, Chunk, readings, runs, trimmings
from sayagain.language.lists import Listed
from sayagain.language.numerals import numbers_at
from sayagain.language.symbols import looks_spelled, spelling_in
from sayagain.language.utterance import Context, Find, Reading, Utterance, values_of


def spelled_runs(said: Utterance, context: Context, digits: bool) -> Iterator[list[Chunk]]:
    """Yield the runs of words that are plainly a spelling."""
    asked = context.move.act == "spell"
    for run in _all_runs(said, Alphabet(digits=digits, letters=True, run_together=asked)):
        spoken = [chunk for chunk in run if chunk.plain and _is_spelled(said, chunk)]
        letters = sum(len(chunk.ways[0]) for chunk in run)
        if asked:
            is_spelling = len(run) > 1 or said.tokens[run[0].start].written.isupper()
        else:
            is_spelling = len(spoken) > 1 or (
                letters > 2 and all(len(said.words[chunk.start]) == 1 for chunk in run)
            )
        if is_spelling:
            yield run


@lru_cache(maxsize=2)  # every list looks at the same transcript
def _all_runs(said: Utterance, alphabet: Alphabet) -> list[list[Chunk]]:
    return list(runs(said, alphabet))


def find_spelled(said: Utterance, listed: Listed, context: Context) -> Iterator[Find]:
    """Yield the values that are spelled with no mistake."""
    by_letters = listed.vocabulary.by_letters
    for run in spelled_runs(said, context, listed.vocabulary.spells_digits):
        for chunks in _without_the_word(said, run):
            if spelled := by_letters.get("".join(each[0] for each in next(readings(chunks))).lower()):
                yield Find(chunks[0].start, chunks[-1].end, readings=_as_spelled(listed, spelled))
                break
    is_asked = not set(listed.slots).isdisjoint(context.move.asks)
    if is_asked and len(said) > 1 and said.words not in listed.vocabulary.by_words:
        if context.move.act == "spell" or looks_spelled(said):  # "re id", "ga r e t h"
            for joined in ("".join(said.words), "".join(spelling_in(said, 0, len(said)))):
                if joined in by_letters:
                    yield Find(0, len(said), readings=_as_spelled(listed, by_letters[joined]))


def _is_spelled(said: Utterance, chunk: Chunk) -> bool:
    """Tell whether a chunk was said as letters. A word in capitals may only be the recognizer's habit."""
    written = said.tokens[chunk.start].written
    return chunk.end - chunk.start > 1 or len(chunk.ways[0]) == 1 or (len(written) <= 3 and written.isupper())


def _without_the_word(said: Utterance, run: list[Chunk]) -> Iterator[list[Chunk]]:
    """Yield the run with and without a word at either end, which may be the name that is being spelled."""
    first = run[0]
    if len(run) > 2 and not first.plain and not said.pause_before(first.start):
        if said.tokens[first.start].written.islower() and said.tokens[run[1].start].written.isupper():
            yield from trimmings(run[1:])  # "that would be L O C K"
    yield from trimmings(run)
    for word, rest in ((run[0], run[1:]), (run[-1], run[:-1])):
        if len(rest) > 1 and len(said.words[word.start]) > 1:
            yield from trimmings(rest)


def _as_spelled(listed: Listed, indices: list[int]) -> dict[str, Reading]:
    method = listed.method(True, indices[0])
    return {
        slot: tuple(replace(mention, method=method) for mention in reading)
        for slot, reading in listed.equals(indices).items()
    }


def apply_distinctions(said: Utterance, lists: Sequence[Listed], context: Context) -> None:
    """Pick among values that sound alike by "with an I", "with two Es" or "without the H"."""
    for index in range(len(said)):
        if (stated := stated_letters(said, index)) is None:
            continue
        end, letters = stated
        named = said.owners[index - 1] if index else None
        for listed in lists:
            if named and listed.slots[0] in named.readings:
                start, values = named.start, values_of(named.readings[listed.slots[0]][0])
            else:
                held = (context.holds(slot) for slot in listed.slots if context.in_focus(slot))
                start, values = index, [parts[0] for parts in (*context.move.options, *held) if parts]
            if fitting := _fitting(listed, values, letters, present=not said.has("without", index)):
                said.replace(Find(start, end, readings=_as_spelled(listed, fitting)))
                return


def stated_letters(said: Utterance, start: int) -> tuple[int, str] | None:
    """Return the end and the letters of a "with two Ls" or a "without the H" that begins here."""
    after = max(said.skip("with", start), said.skip("without", start))
    if after == start:
        return None
    twice = after + 1 < len(said) and any(number.digits == "2" for number in numbers_at(said, after))
    if twice and said.words[after + 1][1:] in ("", "s"):
        return after + 2, said.words[after + 1][0] * 2
    for run in runs(said, Alphabet(digits=False, letters=True), frozenset(range(after))):
        if run[0].start == after:
            *_, stated = (trimmed for trimmed in trimmings(run) if trimmed[0] is run[0])
            return said.skip("at_end", stated[-1].end), "".join(next(readings(stated))).lower()
    if after == len(said) and after - start > 1 and len(said.words[-1]) == 1:  # "with A"
        return after, said.words[-1]
    return None


def _fitting(listed: Listed, values: list[str | None], letters: str, present: bool) -> list[int]:
    """Return those of the values and their homophones that fit, if the letters tell them apart at all."""
    vocabulary = listed.vocabulary
    named = [vocabulary.index_of[value] for value in values if value in vocabulary.index_of]
    group = dict.fromkeys([*named, *(other for index in named for other in vocabulary.sound_alikes(index))])
    if named and present and not any(letters in vocabulary.values[index].value.casefold() for index in group):
        # "Smith with a Y" is Smyth, though that may be pronounced otherwise.
        name = vocabulary.values[named[0]].value.casefold()
        close = process.extract(
            name, vocabulary.spellings, scorer=Levenshtein.distance, score_cutoff=1, limit=None
        )
        group = dict.fromkeys(index for spelling, *_ in close for index in vocabulary.by_letters[spelling])
    counts = {index: vocabulary.values[index].value.casefold().count(letters) for index in group}
    wanted = max(counts.values(), default=0) if present else min(counts.values(), default=0)
    return [index for index in group if counts[index] == wanted] if wanted or not present else []
