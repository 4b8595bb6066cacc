"""Call logs, simulated or live, brought into the task's own slots and values."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from sayagain.dialog.exchange import Reply
from sayagain.fitting.calls import KnownCall, observe_call
from sayagain.fitting.live import CALLS_A_ROUND, NOT_SHOWN, Guesser, settled_guesser
from sayagain.fitting.naming import Naming
from sayagain.fitting.observations import Observations
from sayagain.inputs.text import quoted
from sayagain.language.meaning import UNHEARD, Move, PartValues
from sayagain.runtime.log import LogReader
from sayagain.runtime.records import CallRecord, TurnRecord

_ASKING = ("ask", "ask_open", "ask_confirm", "choose", "spell", "keypad")
_READING = ("confirm", "ask_confirm", "read_back", "relax")


class CallLogFile:
    def __init__(self, path: Path, naming: Naming) -> None:
        self.path, self._naming, self._reader = path, naming, LogReader(path, keeps="first")

    @property
    def cut_off(self) -> list[int]:
        return self._reader.cut_off

    def records(self) -> Iterator[CallRecord]:
        return iter(self._reader)

    def observe(self, calls: Iterable[CallRecord], seen: Observations) -> None:
        guesser, has_tried_guesser = None, False
        for number, logged in enumerate(calls):
            call, live = self._known(logged), logged.goal is None
            for name in _slots_in(logged) - {*call.slots, *logged.known}:
                seen.remark("used without a slot that is masked, or has values not in the task", quoted(name))
            if not call.turns:
                seen.remark("skipped: no turn is about the task's slots and values", "")
                continue
            if live and not has_tried_guesser:
                guesser, has_tried_guesser = self._guesser(), True
            if live and guesser is None:
                seen.remark("skipped: no live call confirms a value, so what callers wanted is unknown", "")
                continue
            seen.source = "people" if live else "simulation"
            # Two simulations may number their callers alike.
            caller = seen.caller(logged.speaker if live and logged.speaker else (self.path, number))
            if live and guesser:
                observe_call(guesser.filled(call), caller, self._naming, seen, NOT_SHOWN)
            else:
                observe_call(call, caller, self._naming, seen)

    def _guesser(self) -> Guesser | None:
        """Make a guesser from the log's first live calls, or return None if no call confirms a value."""
        if not any(call.confirmed for call in LogReader(self.path, "first") if call.goal is None):
            return None
        live = (self._known(call) for call in LogReader(self.path, "first") if call.goal is None)
        return settled_guesser(self._naming, list(islice(live, CALLS_A_ROUND)))

    def _known(self, call: CallRecord) -> KnownCall:
        """Keep the slots and turns of a call that this task can be fitted to."""
        task = self._naming.task
        goal: dict[str, PartValues] = {
            name: (text,)
            if text in (None, UNHEARD) and len(task.slots[name].parts) == 1
            else tuple(task.slots[name].split(text or UNHEARD))
            for name, text in (call.goal or {}).items()
            if name in task.slots
        }
        left_out = {*call.known, *call.masked, *self._mismatched_slots(call, goal), *self._naming.free_texts}
        slots = tuple(name for name in task.slots if name not in left_out)
        turns = tuple(
            TurnRecord(turn.move, _within(turn.heard, slots), turn.said and _within(turn.said, slots))
            for turn in call.turns
            if slots and _is_usable(turn.move, slots) and (call.goal is None or turn.said)
        )
        cancelled = bool(call.turns) and call.turns[-1].heard.request == "cancel"
        hung_up = call.outcome == "abandoned" and not cancelled and _is_usable(call.last_move, slots)
        known = KnownCall(slots, turns, goal, call.last_move if hung_up else None)
        return known.with_stand_ins(self._naming, call.values)

    def _mismatched_slots(self, call: CallRecord, goal: dict[str, PartValues]) -> Iterator[str]:
        """Yield the slots for which the call has a value or a part that the task lacks."""
        names = self._naming.names

        def has(slot: str, part: int, value: str | None) -> bool:
            parts = names.parts.get(slot, range(0))
            if 0 == part < len(parts) and self._naming.task.slots[slot].is_open:
                return value is not None
            return 0 <= part < len(parts) and value in names.numbers[parts[part]]

        def has_whole(slot: str, parts: PartValues) -> bool:
            return len(parts) == len(names.parts.get(slot, ())) and all(
                has(slot, *each) for each in enumerate(parts)
            )

        yield from (
            name for name, parts in goal.items() if parts != (UNHEARD,) and not has_whole(name, parts)
        )
        for turn in call.turns:
            move = turn.move
            offered = [
                *move.reads.items(),
                *((name, parts) for name in move.asks[:1] for parts in move.options),
            ]
            yield from (name for name, parts in offered if not has_whole(name, parts))
            if move.piece:
                yield from (
                    name
                    for name in move.asks
                    if move.piece.start < 0 or move.piece.stop > len(names.parts.get(name, ()))
                )
            for each in turn.heard.mentions:
                if not (
                    each.hypotheses and all(has(each.slot, each.part, value) for value, _ in each.hypotheses)
                ):
                    yield each.slot
            for each in turn.said.mentions if turn.said else ():
                if not each.hypotheses or not 0 <= each.part < len(names.parts.get(each.slot, ())):
                    yield each.slot


def _slots_in(call: CallRecord) -> set[str]:
    return {
        name
        for turn in call.turns
        for name in (*turn.move.asks, *turn.move.reads, *(each.slot for each in turn.heard.mentions))
    }


def _within(reply: Reply, slots: tuple[str, ...]) -> Reply:
    return replace(reply, mentions=tuple(each for each in reply.mentions if each.slot in slots))


def _is_usable(move: Move, slots: tuple[str, ...]) -> bool:
    """Tell whether a move is about these slots alone, and has all that its act needs."""
    return (
        move.act in (*_ASKING, *_READING, "greet", "ground")
        and {*move.asks, *move.reads} <= set(slots)
        and bool(move.asks) == (move.act in _ASKING)
        and (bool(move.reads) == (move.act in _READING) or move.act == "ground")
        and len(move.options) == (2 if move.act == "choose" else 0)
        and (move.act == "ask" or not move.piece)
    )
