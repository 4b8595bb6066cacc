"""Taking some slots' values out of a call's record."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from sayagain.dialog.exchange import Reply
from sayagain.language.meaning import Mention, Move, PartValues
from sayagain.runtime.records import CallRecord, TurnRecord

MASK = "***"


def masked(call: CallRecord, slots: Collection[str]) -> CallRecord:
    """Callers say anything at any prompt, so every transcript goes. Reasons never hold a value."""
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
    """Also hides, for this call, each slot that may have been given words meant for a masked one."""

    def __init__(self, call: CallRecord, slots: Collection[str]) -> None:
        self._slots = {*slots, *_strays(call, set(slots))}

    def hides(self, name: str) -> bool:
        return name in self._slots

    def values(self, values: Mapping[str, str | None]) -> dict[str, str | None]:
        return {name: MASK if self.hides(name) else value for name, value in values.items()}

    def turn(self, turn: TurnRecord) -> TurnRecord:
        move = self.move(turn.move)
        prompt = turn.prompt if (move, move.begun) == (turn.move, turn.move.begun) else MASK
        return TurnRecord(
            move, self.reply(turn.heard), turn.said and self.reply(turn.said), prompt, turn.reason
        )

    def move(self, move: Move) -> Move:
        reads = {name: (MASK,) if self.hides(name) else parts for name, parts in move.reads.items()}
        options = tuple((MASK,) if self.hides(move.asks[0]) else parts for parts in move.options)
        begun = () if any(map(self.hides, move.asks)) else move.begun
        offered = () if any(map(self.hides, move.asks)) else move.offered
        return replace(move, reads=reads, options=options, begun=begun, offered=offered)

    def reply(self, reply: Reply) -> Reply:
        """One mention stands for all of a value's parts, whose number would tell its length."""
        mentions = (
            Mention(each.slot, ((MASK, None),), denied=each.denied, method=each.method)
            if self.hides(each.slot)
            else each
            for each in reply.mentions
        )
        return replace(
            reply,
            mentions=tuple(dict.fromkeys(mentions)),
            transcripts=(),
            unavailable=tuple(each for each in reply.unavailable if not self.hides(each.slot)),
            changes=self.values(reply.changes),
        )


def _strays(call: CallRecord, slots: set[str]) -> Iterator[str]:
    """Other slots that were heard with a masked slot's value, or in place of the masked slot asked for."""
    secrets = {_letters(value) for name, value in _whole_values(call) if name in slots}
    yield from (name for name, value in _whole_values(call) if _letters(value) in secrets - {""})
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
            yield (
                name,
                tuple(
                    each.hypotheses[0][0]
                    for each in turn.heard.mentions
                    if each.slot == name and not each.denied
                ),
            )


def _letters(value: PartValues) -> str:
    return "".join(character for part in value for character in part or "" if character.isalnum())
