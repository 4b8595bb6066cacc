"""Giving a shared name the detail that stands beside it: "Newton in the south", "Vancouver in Washington"."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from sayagain.inputs.listed import Value
from sayagain.language.meaning import INEXACT, MOST_SHARES, Mention
from sayagain.language.symbols import heard_in
from sayagain.language.utterance import Cue, Find, Utterance, doubted, mention_of
from sayagain.language.vocabulary import ValueIndex
from sayagain.slots.slot import Slot

_ALIKE = 0.0
"""The edit model's log ratio above which some words may be a detail that was misheard."""


class _Detail(NamedTuple):
    start: int
    end: int
    value: str


class Details:
    """Joins the shared names in one transcript to their details."""

    def __init__(
        self, said: Utterance, slots: Mapping[str, Slot], index_of: Callable[[tuple[Value, ...]], ValueIndex]
    ) -> None:
        self._said, self._slots, self._index_of = said, slots, index_of

    def join_to_names(self, cues: list[Cue]) -> None:
        """Make one find of each name and its detail."""
        said = self._said
        for find in said.finds("value"):
            if said.owners[find.start] is find and (joined := self._joined(find, cues)):
                said.replace(joined)

    def prefer_as_regions(self, slot: str, group: Sequence[Value]) -> None:
        """Take "in Washington" for one of the namesakes that a prompt is about, though it is a value too."""
        said = self._said
        for one in self._places(group):
            owner = said.owners[one.start]
            is_alone = owner and said.finds("value") == [owner] and (owner.start, owner.end) == one[:2]
            if is_alone and any(said.skip("located_in", at) == one.start for at in range(one.start)):
                reading = (mention_of(slot, 0, one.value, trust=INEXACT),)
                said.replace(Find(one.start, one.end, readings={slot: reading}))

    def settle_near_matches(self, cues: list[Cue]) -> None:
        """Let a near match favor a namesake only by its detail: Missouri is no sign of Massachusetts."""
        for find in self._said.finds("value"):
            spans_a_cue = any(find.start < cue.start < find.end and not cue.names for cue in cues)
            for slot, mention, group in list(self._namesakes_in(find)):
                if mention.shares and mention.method == "speech" and find.end - find.start > 1:
                    following = self._following(find.end, slot, group, cues)
                    is_contested = self._is_contested(find.end, mention.hypotheses[0][0], following)
                    if spans_a_cue or is_contested or not self._is_borne_out(find, mention, group):
                        find.readings[slot] = (_levelled(mention, group),)
        self.join_to_names(cues)

    def _namesakes_in(self, find: Find) -> Iterator[tuple[str, Mention, tuple[Value, ...]]]:
        for slot, (mention, *_) in find.readings.items():
            if group := self._slots[slot].namesakes_of(mention.hypotheses[0][0]):
                yield slot, mention, group

    def _joined(self, find: Find, cues: list[Cue]) -> Find | None:
        said, joined = self._said, None
        for slot, mention, group in self._namesakes_in(find):
            is_tied = len({value for value, _ in mention.hypotheses} & {each.value for each in group}) > 1
            is_bare = is_tied or said.words[find.start : find.end] == said.lexicon.words(group[0].name)
            if is_bare and (detail := self._beside(find, slot, group, cues)):
                joined = joined or Find(min(find.start, detail.start), max(find.end, detail.end))
                trust = min(mention.trust, INEXACT) if mention.shares else INEXACT
                joined.readings[slot] = (mention_of(slot, 0, detail.value, trust=trust),)
        return joined or self._with_a_namesakes_detail(find)

    def _with_a_namesakes_detail(self, find: Find) -> Find | None:
        """Keep the "south" of "Dover in the south" from answering a question about Newton."""
        said = self._said
        start = said.skip("located_in", find.end)
        if not find.end < start < len(said) or not (other := said.owners[start]):
            return None
        for slot, mention, group in self._namesakes_in(other):
            own = [each for each in group if each.value == mention.hypotheses[0][0]]
            if slot in find.readings and any(one[:2] == (start, other.end) for one in self._places(own)):
                readings = {name: doubted(reading, INEXACT) for name, reading in find.readings.items()}
                return replace(find, end=other.end, readings=readings)
        return None

    def _beside(self, find: Find, slot: str, group: Sequence[Value], cues: list[Cue]) -> _Detail | None:
        """Find the detail that follows a name, or else the one that comes just before it."""
        said = self._said
        after = self._following(find.end, slot, group, cues)
        if after and self._leads_to(find.end, after[0], slot):
            return None if self._is_contested(after[0].end, after[0].value, after) else after[0]
        places = self._places(group)
        before = (one for one in places if one.end == find.start and not said.pause_before(find.start))
        return next((one for one in before if not any(said.owners[one.start : one.end])), None)

    def _following(self, start: int, slot: str, group: Sequence[Value], cues: list[Cue]) -> list[_Detail]:
        """List the details from a place up to a cue such as "to", which turns to another place."""
        turns = (cue.start for cue in cues if cue.start >= start and not (cue.names and slot in cue.slots))
        stop = min(turns, default=len(self._said))
        return [one for one in self._places(group) if start <= one.start < stop]

    def _is_contested(self, end: int, value: str | None, following: list[_Detail]) -> bool:
        """Tell whether another detail is offered too, as in "Newton in the north, sorry, the south"."""
        return any(
            {"negation", "value"}.isdisjoint(map(self._said.role, range(end, one.start)))
            for one in following
            if one.start >= end and one.value != value
        )

    def _leads_to(self, start: int, detail: _Detail, slot: str) -> bool:
        """Tell whether only small words link a name to a detail. One that is also a value needs an "in"."""
        said = self._said
        owners = [
            owner for owner in said.owners[detail.start : detail.end] if owner and owner.role == "value"
        ]
        if any(owner.start < detail.start or owner.end > detail.end for owner in owners):
            return False  # the "Kent" of "Kent Bank"
        links = (at for at in range(start, detail.start) if said.skip("located_in", at) == detail.start)
        link = next(links, None)
        if link is None and owners:
            return False
        column = said.lexicon.words(self._slots[slot].tell_apart_by or "")
        return all(
            said.role(at) == "filler" or said.words[at] in column or self._is_small(at)
            for at in range(start, detail.start if link is None else link)
        )

    def _is_small(self, index: int) -> bool:
        """Tell whether a word only carries others, as the "one" of "the one in" does even beside a number."""
        said = self._said
        return said.carries[index] and said.role(index) in (None, "value")

    def _places(self, group: Sequence[Value]) -> list[_Detail]:
        """List where some namesakes' details stand, in order and the longest first."""
        said = self._said
        details = [(each.value, said.lexicon.words(each.detail or "")) for each in group]
        found = [
            _Detail(start, start + len(words), value)
            for value, words in details
            for start in range(len(said))
            if said.words[start : start + len(words)] == words
            and not all(said.carries[start : start + len(words)])
        ]
        return sorted(found, key=lambda one: (one.start, -one.end))

    def _is_borne_out(self, find: Find, mention: Mention, group: Sequence[Value]) -> bool:
        """Tell whether a near match starts or ends much like its first value's own detail or synonym."""
        index = self._index_of(tuple(_without_shared_name(each) for each in group))
        for cut in range(find.start, find.end):
            for span in ((cut, find.end), (find.start, cut + 1)):
                near = index.near(heard_in(self._said, *span, index.edit_model.stand_ins), frozenset())
                if near.log_ratio > _ALIKE and group[near.values[0]].value == mention.hypotheses[0][0]:
                    return True
        return False


def _without_shared_name(namesake: Value) -> Value:
    own = tuple(each for each in namesake.synonyms if each != namesake.name)
    return Value(value=namesake.detail or namesake.value, synonyms=own)


def _levelled(mention: Mention, group: Sequence[Value]) -> Mention:
    """Share what a near match gives some namesakes equally among them all."""
    shares = dict(zip((value for value, _ in mention.hypotheses), mention.shares, strict=True))
    together = sum(shares.pop(each.value, 0.0) for each in group)
    tied = [(each.value, together / min(len(group), MOST_SHARES)) for each in group]
    pairs = [*tied, *shares.items()][:MOST_SHARES]
    return replace(
        mention,
        hypotheses=tuple((value, None) for value, _ in pairs),
        shares=tuple(share for _, share in pairs),
    )
