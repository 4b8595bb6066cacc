"""Numbers and codes in an utterance, with the words that place a piece: "it ends in nine six"."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

from sayagain.language.characters import Alphabet, Chunk, readings, runs, trimmings
from sayagain.language.meaning import INEXACT, Move
from sayagain.language.numerals import numbers_at
from sayagain.language.utterance import Context, Find, Reading, Utterance, doubted, mention_of
from sayagain.slots.character_placing import Characters, Positions
from sayagain.slots.part import Part

STRAINED = 0.8
"""The trust in a run that has the right length only when read in a less usual way."""

Placer = Callable[[Characters], Reading]


def find_characters(said: Utterance, positions: Positions, letters: bool, context: Context) -> Iterator[Find]:
    """Yield each run of digits, and of letters if they count, that can be placed in the slot."""
    name, focus = positions.name, context.in_focus(positions.name)
    alphabet = Alphabet(digits=True, letters=letters, run_together=focus)
    anchors = dict(_anchors(said, positions))
    roles = ((index, said.phrase_at(index)) for index in range(len(said)))
    corrections = [range(index, role[0]) for index, role in roles if role and role[1] == "correction"]
    taken = frozenset(said.reserved.union(*anchors, *corrections))
    found = list(runs(said, alphabet, taken))
    if focus and (swap := _swap(said, found, positions)):
        yield swap
        return
    for run, is_corrected in _with_corrections(said, found, positions):
        if len(run) > 1 and not _is_character(run[-1]) and not said.pause_before(run[-1].end):
            run = run[:-1]  # the "to" of "... eight, to Leeds"
        span = next((span for span in anchors if _leads_to(said, span.stop, run[0].start)), None)
        after = next((side for side in ("at_end", "at_start") if said.has(side, run[-1].end)), None)
        if span and (focus or positions.held or context.invites(name)):
            counted = any(not number.ordinal for number in numbers_at(said, span.start))
            has_article = len(run) == 2 and said.has("article", run[0].start) and not counted  # "un huit"
            placed = _first_placed(run[has_article:], anchors[span], loose=True)
            start, end = span.start, run[-1].end
        elif after and focus:
            placed = _first_placed(
                run,
                positions.ending if after == "at_end" else lambda piece: positions.at(0, piece),
                loose=True,
            )
            start, end = run[0].start, said.skip(after, run[-1].end)
        else:
            placed = _first_placed(run, positions.expected if focus else positions.whole)
            if focus and not placed:
                placed = _first_placed(run, positions.partial, loose=True)
            start, end = (placed[0][0].start, placed[0][-1].end) if placed else (run[0].start, run[-1].end)
        if placed:
            few = sum(len(chunk.ways[0]) for chunk in placed[0]) < 4
            reading = placed[1]
            if is_corrected:  # where the correction belongs is our guess
                reading = reading[:-1] + doubted(reading[-1:], INEXACT)
            yield Find(start, end, readings={name: reading}, everyday=few and not span)
        elif focus and sum(chunk.plain for chunk in run) > 1:
            yield Find(start, end, "surplus")  # too many, say: no other slot should take a part of them


def corrected_characters(
    said: Utterance, name: str, held: str, allowed: str, context: Context
) -> Iterator[tuple[Find, str]]:
    """Yield each correction of a part of an open slot's held characters, with the string that it gives.

    `allowed` has the characters that any position may hold.
    """
    as_parts = replace(
        context, held={name: tuple(held)}, move=Move("confirm", reads={name: tuple(held)}), attempts={}
    )
    positions = Positions(name, (Part(tuple(allowed)),) * len(held), as_parts)
    for find in find_characters(said, positions, not allowed.isdigit(), as_parts):
        placed = {one.part: one.hypotheses[0][0] or "" for one in find.readings.get(name, ())}
        is_anchored = any(span.start >= find.start for span, _ in _anchors(said, positions))
        if placed and (is_anchored or (len(placed) < len(held) - 2 and name not in context.move.asks)):
            yield find, "".join(placed.get(position, old) for position, old in enumerate(held))


def _with_corrections(
    said: Utterance, found: list[list[Chunk]], positions: Positions
) -> list[tuple[list[Chunk], bool]]:
    """Join each run to a short one that corrects it, and say of each run whether it was corrected."""
    joined: list[tuple[list[Chunk], bool]] = []
    for run in found:
        old = joined[-1][0] if joined else []
        if old and not old[-1].plain:
            if said.pause_before(old[-1].start) or len(next(readings(old))) > positions.most:
                old = old[:-1]  # the "oh" of "two, oh sorry"
        first = next((place for place, chunk in enumerate(run) if _is_character(chunk)), len(run))
        new = next(readings(run[first:]))
        if old and 0 < len(new) < positions.fewest and _takes_back(said, old[-1].end, run[first].start):
            characters = tuple(positions.corrected(next(readings(old)), new))
            joined[-1] = [Chunk(old[0].start, run[-1].end, (characters,))], True
        else:
            joined.append((run, False))
    return joined


def _takes_back(said: Utterance, start: int, end: int) -> bool:
    """Tell whether the words between two runs only say that a correction follows: "no, sorry, that's"."""
    roles = set()
    while start < end:
        found = said.phrase_at(start)
        if not found and not said.carries[start]:
            return False
        start, role = found or (start + 1, "filler")
        roles.add(role)
    return roles <= {"correction", "no", "filler"} and bool(roles - {"filler"})


def _first_placed(run: list[Chunk], place: Placer, loose: bool = False) -> tuple[list[Chunk], Reading] | None:
    """Return the first reading of a run that can be placed.

    A `loose` place takes any length, so a fit there proves nothing.
    """
    candidates = sorted(
        trimmings(run), key=lambda one: not (_is_character(one[0]) and _is_character(one[-1]))
    )
    if loose:
        # "Oh" and single letters stay; "for" and "to" at an end are more likely just words.
        kept = [one for one in candidates if _is_character(one[0]) and _is_character(one[-1])]
        candidates = kept[:1] if any(chunk.plain for chunk in run) else []
    for usual in (True,) if loose else (True, False):
        for trimmed in candidates:
            if not any(chunk.plain for chunk in trimmed) and len(trimmed) < max(2, len(run)):
                continue
            ways = list(readings(trimmed))
            if placed := list(filter(None, map(place, ways[:1] if usual else ways[1:]))):
                sure = usual and _is_character(trimmed[0]) and _is_character(trimmed[-1])
                return trimmed, placed[0] if sure else doubted(_pooled(placed), STRAINED)
    return None


def _pooled(ways: list[Reading]) -> Reading:
    """Merge readings into one, in which each part is trusted as far as they agree on it."""
    pooled = []
    for first in ways[0]:
        values = [one.hypotheses[0][0] for way in ways for one in way if one.part == first.part]
        ranked = [value for value, _ in Counter(values).most_common()]
        pooled.append(
            mention_of(first.slot, first.part, *ranked, trust=values.count(ranked[0]) / len(values))
        )
    return tuple(pooled)


def _is_character(chunk: Chunk) -> bool:
    return chunk.plain or chunk.ways[0][0][0] in "0AI"


def _leads_to(said: Utterance, index: int, start: int) -> bool:
    return index <= start <= index + 6 and all(said.carries[index:start])


def _anchors(said: Utterance, positions: Positions) -> Iterator[tuple[range, Placer]]:
    """Yield the words that say where the next characters go, each with a function that places them."""
    index = 0
    while index < len(said):
        end, place = index, None
        numbers = numbers_at(said, index)
        if said.has("before_last", index):
            end = said.skip("character", said.skip("before_last", index))
            place = lambda piece: positions.ending(piece, before_last=True)  # noqa: E731
        elif said.has("starts", index) or said.has("ends", index):
            end = _after_count(said, max(said.skip("starts", index), said.skip("ends", index)))
            place = positions.ending if said.has("ends", index) else _from(positions, 1)
            if index and numbers_at(said, index - 1) and said.has("character", end - 1):
                index -= 1  # "les deux derniers chiffres"
        elif numbers and numbers[0].ordinal and said.has("character", numbers[0].end):
            end, place = said.skip("character", numbers[0].end), _from(positions, numbers[0].value)
        elif said.has("unit", index) and (numbers := numbers_at(said, index + 1)):
            if numbers[0].end < len(said) and said.has("is", numbers[0].end):  # "digit three is"
                end, place = numbers[0].end, _from(positions, numbers[0].value)
        if place:
            yield range(index, end), place
        index = max(end, index + 1)


def _from(positions: Positions, position: int) -> Placer:
    return lambda piece: positions.at(position - 1, piece)


def _after_count(said: Utterance, index: int) -> int:
    """Skip the "two digits" of "the last two digits are", or the "one" of "the last one is"."""
    count = numbers_at(said, index)
    if count and (said.has("unit", count[0].end) or said.has("is", count[0].end)):
        index = count[0].end
    return said.skip("unit", index)


def _is_not(said: Utterance, index: int) -> bool:
    """Tell whether a no means "not", as in "nueve, no cinco"."""
    is_placed = said.pause_before(index) or said.has("article", index + 1)
    return index > 0 and is_placed and said.has("negating", index) and not said.pause_before(index + 1)


def _swap(said: Utterance, found: list[list[Chunk]], positions: Positions) -> Find | None:
    """Find a correction such as "nine, not five" or "not five, nine"."""
    negations = [
        (index, match[0])
        for index in range(len(said))
        if (match := said.phrase_at(index)) and (match[1] == "negation" or _is_not(said, index))
    ]
    chunks = [chunk for run in found for chunk in run if chunk.plain]
    if not negations or not chunks:
        return None
    negation, after = negations[0]
    new = [chunk for chunk in chunks if chunk.end <= negation]
    old = [chunk for chunk in chunks if chunk.start >= after]
    if not new:
        old, new = old[: len(old) // 2], old[len(old) // 2 :]
    if not old or not _leads_to(said, after, old[0].start):
        return None
    reading = positions.replacing(next(readings(old)), next(readings(new)))
    if not reading:
        return None
    return Find(min(negation, chunks[0].start), chunks[-1].end, readings={positions.name: reading})
