"""Taking some slots' values out of a call's record."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import TypeVar

from sayagain.dialog.exchange import Reply
from sayagain.language.meaning import FAINT, Mention, Move, PartValues
from sayagain.runtime.records import CallRecord, TurnRecord

Value = TypeVar("Value")

MASK = "***"
_TELLING_PIECE = 6
"""So many characters of a masked value, in another slot's, give too much of it away."""


def masked(call: CallRecord, slots: Collection[str]) -> CallRecord:
    """Return a record without these slots' values. All transcripts go, since any of them may hold one."""
    if not slots:
        return call
    mask = _Mask(call, slots)
    return replace(
        call,
        turns=tuple(map(mask.turn, call.turns)),
        last_move=mask.move(call.last_move),
        values=mask.values(call.values),
        goal=call.goal and mask.values(call.goal),
        candidates={name: values for name, values in call.candidates.items() if not mask.hides(name)},
        options={name: values for name, values in call.options.items() if not mask.hides(name)},
        host_steps=tuple(
            replace(step, values=(MASK,), say="") if mask.hides(step.slot) else step
            for step in call.host_steps
        ),
        overruled=mask.values(call.overruled),
        identified=tuple(replace(each, values={}) for each in call.identified),
        masked=tuple(sorted({*slots, *call.masked})),
    )


class _Mask:
    """Masks some slots in one call, and any others that may have been given words meant for them."""

    def __init__(self, call: CallRecord, slots: Collection[str]) -> None:
        self._slots = {*slots, *_strays(call, set(slots))}
        # A task's own wordings may name a known value, which no move records.
        found = (name for each in call.identified for name in each.values)
        self._hides_prompts = not self._slots.isdisjoint((*call.known, *found))

    def hides(self, name: str) -> bool:
        return name in self._slots

    def values(self, values: Mapping[str, str | None]) -> dict[str, str | None]:
        return masked_values(values, self._slots)

    def turn(self, turn: TurnRecord) -> TurnRecord:
        move = self.move(turn.move)
        is_unchanged = (move, move.begun) == (turn.move, turn.move.begun)
        prompt = turn.prompt if is_unchanged and not self._hides_prompts else MASK
        said = turn.said and masked_reply(turn.said, self._slots)
        return TurnRecord(move, masked_reply(turn.heard, self._slots), said, prompt, turn.reason)

    def move(self, move: Move) -> Move:
        reads = {name: (MASK,) if self.hides(name) else parts for name, parts in move.reads.items()}
        options = tuple((MASK,) if self.hides(move.asks[0]) else parts for parts in move.options)
        begun = () if any(map(self.hides, move.asks)) else move.begun
        offered = () if any(map(self.hides, move.asks)) else move.offered
        return replace(move, reads=reads, options=options, begun=begun, offered=offered)


def masked_values(values: Mapping[str, Value], slots: Collection[str]) -> dict[str, Value | str]:
    return {name: MASK if name in slots else value for name, value in values.items()}


def masked_reply(reply: Reply, slots: Collection[str]) -> Reply:
    """Mask some slots in a reply. One mention stands for all of a value's parts, to hide its length."""
    mentions = (
        Mention(each.slot, ((MASK, None),), denied=each.denied, trust=_coarse(each.trust), method=each.method)
        if each.slot in slots
        else _without_words(each)
        for each in reply.mentions
    )
    return replace(
        reply,
        mentions=tuple(dict.fromkeys(mentions)),
        transcripts=(),
        unavailable=tuple(each for each in reply.unavailable if each.slot not in slots),
        changes=masked_values(reply.changes, slots),
    )


def _coarse(trust: float) -> float:
    """Keep only whether a mention was a guess, so that the parts of a value come out alike."""
    return 1.0 if trust >= FAINT else 0.0


def _without_words(mention: Mention) -> Mention:
    """Put an open slot's likeliest value in place of the words that gave it, which may hold anything."""
    if mention.attempt is None:
        return mention
    value = mention.hypotheses[0][0] or ""
    return replace(mention, attempt=replace(mention.attempt, texts=(value,), weights=(1.0,)))


def _strays(call: CallRecord, slots: set[str]) -> Iterator[str]:
    """Find other slots that were heard with some of a masked slot's value, or in answer to its question."""
    secrets = {piece for name, value in _whole_values(call) if name in slots for piece in _pieces(value)}
    yield from (name for name, value in _whole_values(call) if not secrets.isdisjoint(_pieces(value)))
    for turn in call.turns:
        heard = {mention.slot for mention in turn.heard.mentions}
        if slots.intersection(turn.move.asks) and slots.isdisjoint(heard):
            yield from heard - {*turn.move.asks, *turn.move.reads}


def _whole_values(call: CallRecord) -> Iterator[tuple[str, PartValues]]:
    yield from ((name, (value,)) for name, value in [*call.values.items(), *(call.goal or {}).items()])
    for turn in call.turns:
        yield from turn.move.reads.items()
        yield from ((turn.move.asks[0], option) for option in turn.move.options)
        for name in {mention.slot for mention in turn.heard.mentions}:
            given = (each for each in turn.heard.mentions if each.slot == name and not each.denied)
            yield name, tuple(each.hypotheses[0][0] for each in given)


def _pieces(value: PartValues) -> set[str]:
    """List each telling run of a value's letters and digits, or all of them if it is short."""
    letters = "".join(character for part in value for character in part or "" if character.isalnum())
    starts = range(max(len(letters) - _TELLING_PIECE, 0) + 1)
    return {letters[start : start + _TELLING_PIECE] for start in starts} - {""}
