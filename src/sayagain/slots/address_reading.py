"""The likeliest way to read a transcript as pieces of an address, one after another."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from sayagain.language.utterance import Utterance
from sayagain.slots.address_lines import (
    NUMBER,
    POSTCODE,
    STATE,
    STREET,
    TOWN,
    UNIT,
    Conventions,
    is_house_name,
)
from sayagain.slots.address_segments import Segment, Segmenter

MOST_WORDS = 70
"""A longer transcript is not searched. A long address, said digit by digit, has half as many."""
_BEAM = 8

# What a chain scores besides its segments' bonuses, where a word that is explained counts 1.
_ASKED_FOR = 1.5
"""It begins with the piece that was asked for."""
_STREET_LINE = 1.0
"""A number and a street come together, in the usual order."""
_AT_A_PAUSE = 0.2
"""A segment ends at a pause."""
_OUT_OF_ORDER = -1.5
_LINK = 0.3
"""For each small word, such as "in", between two segments."""


class Chain(NamedTuple):
    """Segments with only small words between them."""

    score: float
    segments: tuple[Segment, ...]

    @property
    def address(self) -> dict[str, str]:
        pieces: dict[str, str] = {}
        for each in self.segments:
            pieces[each.piece] = ", ".join(filter(None, (pieces.get(each.piece), each.text)))
        return pieces

    def segment(self, piece: str) -> Segment | None:
        return next((each for each in self.segments if each.piece == piece), None)


@lru_cache(maxsize=1024)
def chains_in(text: str, conventions: Conventions, about: str = "") -> tuple[Chain, ...]:
    """Return the best chain of a text, and then those that lie apart from it, in order of their scores.

    `about` is the piece that was asked for.
    """
    said = Utterance(text, conventions.lexicon)
    if len(said) > MOST_WORDS:
        return ()
    segmenter, found = Segmenter(said, conventions), list[Chain]()
    waiting: list[list[Chain]] = [[] for _ in range(len(said) + 1)]
    for index in range(len(said)):
        beam = _best_of_each_sort(waiting[index])
        for segment in segmenter.at(index):
            own = segment.end - index + segment.bonus + _AT_A_PAUSE * said.pause_before(segment.end)
            for chain in (Chain(0.0, ()), *beam):
                if (fit := _fit(chain, segment, said, conventions, about)) is not None:
                    longer = Chain(chain.score + own + fit, (*chain.segments, segment))
                    waiting[segment.end].append(longer)
                    found.append(longer)
        if (after := max(said.skip("address_link", index), said.after_fillers(index))) > index:
            waiting[after] += [chain._replace(score=chain.score + _LINK * (after - index)) for chain in beam]
    return tuple(_apart(found, about))


def _best_of_each_sort(chains: list[Chain]) -> list[Chain]:
    """Keep the best chain for each sequence of pieces, and only the best few of those."""
    best: dict[tuple[tuple[str, bool], ...], Chain] = {}
    for chain in sorted(chains, key=lambda each: -each.score):
        best.setdefault(tuple((each.piece, each.is_marked) for each in chain.segments), chain)
        if len(best) == _BEAM:
            break
    return list(best.values())


def _apart(chains: list[Chain], about: str) -> Iterator[Chain]:
    """Yield the chains that overlap no better one, best first."""
    taken: set[int] = set()
    for chain in sorted(chains, key=lambda each: -each.score):
        last, words = chain.segments[-1], range(chain.segments[0].start, chain.segments[-1].end)
        # Everyday words at the end are other talk, as in "42 Elm Street, near work".
        trails_off = last.is_everyday and not last.is_marked and last.piece not in (about, STREET)
        if taken.isdisjoint(words) and not (trails_off and not chain.segment(POSTCODE)):
            taken.update(words)
            yield chain


def _fit(chain: Chain, new: Segment, said: Utterance, conventions: Conventions, about: str) -> float | None:
    """Score a segment as the next of a chain, or return None if it cannot be."""
    had = {each.piece for each in chain.segments}
    if not had:
        is_town = new.piece == STATE and (conventions.is_postcode_first or said.has("also_a_town", new.start))
        return _ASKED_FOR * (new.piece == about) + _OUT_OF_ORDER * (is_town and not new.is_marked)
    last = chain.segments[-1]
    is_next = last.end == new.start
    if new.piece == last.piece == TOWN and not conventions.state_names and said.pause_before(new.start):
        return -(new.end - new.start) - _LINK  # a county, which is worth reading only to reach a postcode
    if new.piece in had:
        return _OUT_OF_ORDER / 2 if new.piece == last.piece == UNIT and new.is_marked and new.text else None
    if new.piece == NUMBER and is_house_name(new.text) and not new.is_marked:
        return None
    if last.piece == NUMBER and is_house_name(last.text) and not last.is_marked:
        is_its_street = new.piece == STREET and new.is_marked and is_next and said.pause_before(new.start)
        return 0.0 if is_its_street else None
    if {last.piece, new.piece} == {NUMBER, STREET}:
        number, street = (last, new) if last.piece == NUMBER else (new, last)
        if conventions.is_box(street.text) or not (is_next or street.is_marked or number.is_marked):
            return None
        if is_house_name(number.text):
            return _STREET_LINE * street.is_marked + _OUT_OF_ORDER * (number is new)
        is_usual = (number is last) == conventions.is_number_first or number.is_marked
        return _STREET_LINE if is_usual else _OUT_OF_ORDER if street.is_marked else None
    if new.piece == STATE and TOWN not in had and not new.is_marked:
        is_town = conventions.is_postcode_first or said.has("also_a_town", new.start)
        return 2 * _OUT_OF_ORDER * is_town
    if new.is_marked:
        return _OUT_OF_ORDER * (new.piece == STREET and not had <= {NUMBER, UNIT})
    if new.piece == NUMBER:
        return 0.0 if last.piece == UNIT and last.is_marked and STREET not in had else None
    if new.piece == STREET or (last.piece == NUMBER and STREET not in had and not is_house_name(last.text)):
        return None
    if new.piece == UNIT:
        return 0.0 if last.piece in (NUMBER, STREET) and STREET in had else None
    if new.piece == TOWN and said.after_fillers(last.end) < new.start:
        # "In Leeds" is a town, but "it's urgent" is not.
        return _LINK if said.follows("town_link", new.start) else None
    return _OUT_OF_ORDER * (new.piece == TOWN and STATE in had)


@lru_cache(maxsize=4096)
def address_in(line: str, conventions: Conventions) -> dict[str, str]:
    """Cut a written address into its pieces. It has none unless all its words are explained."""
    words = len(conventions.lexicon.tokens(line))
    for about in ("", STREET, NUMBER):
        for chain in chains_in(line, conventions, about)[:1]:
            if (chain.segments[0].start, chain.segments[-1].end) == (0, words):
                return chain.address
    return {}
