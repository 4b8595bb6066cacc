"""Observing the calls in a transcript log, by hearing its words as a live call would."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import NamedTuple

from sayagain.fitting.calls import YES_OR_NO, KnownCall, observe_call
from sayagain.fitting.cells import value_in
from sayagain.fitting.live import Guesser
from sayagain.fitting.naming import Naming
from sayagain.fitting.near_matches import edits_with, transcribed
from sayagain.fitting.observations import Observations
from sayagain.fitting.placing import Placer, move_about
from sayagain.fitting.transcript_format import LoggedCall, LoggedTurn, Transcripts, logged_calls
from sayagain.fitting.unplaced import UNPLACED, Unplaced
from sayagain.inputs.text import fold, quoted
from sayagain.language.meaning import UNHEARD, Move, PartValues
from sayagain.language.utterance import Context
from sayagain.runtime.records import TurnRecord
from sayagain.talk.listener import Listener
from sayagain.task.settings import with_settings

_QUESTIONS = ("", "ask", "ask_open", "ask_confirm", "spell")
"""With `YES_OR_NO`, the acts that are fitted. A reply to any other does not say the value in words."""
_NOT_SHOWN = ("asr.inserted", "user.agrees_wrongly", "user.changes_mind", "user.hangs_up")
"""A transcript cannot tell the first three from a recognizer's errors, and these logs have no outcome."""


class _Placed(NamedTuple):
    """A call, with those of its turns whose prompts could be placed as moves."""

    caller: int
    today: date
    goal: dict[str, PartValues]
    turns: list[tuple[Move, Transcripts]]


class TranscriptLog:
    def __init__(self, path: Path, naming: Naming) -> None:
        self.path, self._naming = path, naming
        self.cut_off: list[int] = []
        self._slots = {fold(name): name for name in naming.task.slots}
        self._numbered = list(logged_calls(path, self.cut_off, naming.task.language))
        self._unplaced = Unplaced(naming)

    def records(self) -> Iterator[LoggedCall]:
        return (call for _, call in self._numbered)

    def observe(self, calls: Iterable[LoggedCall], seen: Observations) -> None:
        seen.source, naming, placer = "people", self._naming, Placer(self._naming)
        lines = {id(call): line for line, call in self._numbered}
        placed = [self._placed(call, lines[id(call)], placer, seen) for call in calls]
        if self._unplaced.count:
            seen.remark(UNPLACED, self._unplaced.example(), self._unplaced.count)
        # How clear the transcripts are depends on the edit model, so that is fitted before they are read.
        utterances = [
            utterance
            for call in placed
            for move, n_best in call.turns
            for name in move.asks[:1]
            for utterance in transcribed(naming, call.caller, move, call.goal[name][0], tuple(dict(n_best)))
        ]
        task = with_settings(naming.task, {"asr.edits": edits_with(naming.task, utterances)})
        listener, guesser = Listener(task), Guesser(task, 0)
        for call in placed:
            if turns := tuple(_heard(listener, call, *turn) for turn in call.turns):
                known = guesser.filled(KnownCall(tuple(call.goal), turns, call.goal).with_stand_ins(naming))
                observe_call(known, call.caller, naming, seen, _NOT_SHOWN)

    def _placed(self, call: LoggedCall, line: int, placer: Placer, seen: Observations) -> _Placed:
        caller, place = seen.caller(call.speaker or (self.path, line)), f"{self.path.name}, line {line}"
        placed = _Placed(caller, call.today or date.today(), dict(self._goal(call, place, seen)), [])
        if not placed.goal:
            seen.remark(
                "skipped: the truth has no value for a slot of the task", quoted(", ".join(call.truth))
            )
            return placed
        previous = None
        for number, turn in enumerate(call.turns, 1):
            move = self._move(turn, placer, previous, placed.today)
            if "caller" not in turn.model_fields_set:
                seen.remark("skipped: a turn has no `caller`", f"{place}, turn {number}")
            elif move is None:
                prompt = turn.agent or " ".join((turn.act, *turn.asks, *turn.confirms))
                self._unplaced.add(prompt, caller, call.truth.values(), f"{place}, turn {number}")
            elif placed.goal.keys() >= {*move.asks, *move.reads}:
                placed.turns.append((move, turn.caller))
            else:
                seen.remark(
                    "skipped: a turn is about a slot with no truth",
                    quoted(", ".join((*move.asks, *move.reads))),
                )
            previous = move
        return placed

    def _goal(self, call: LoggedCall, place: str, seen: Observations) -> Iterator[tuple[str, PartValues]]:
        for key, text in call.truth.items():
            if (name := self._slots.get(fold(key))) and text and name not in self._naming.free_texts:
                if parts := value_in(self._naming, name, text):
                    yield name, parts
                elif self._naming.task.slots[name].is_closed_list:
                    seen.remark("counted as wanting a value that is not listed", f"{place}, {quoted(name)}")
                    yield name, (UNHEARD,)
                else:
                    seen.remark(f"used without a truth that is not one value of {quoted(name)}", place)

    def _move(self, turn: LoggedTurn, placer: Placer, previous: Move | None, today: date) -> Move | None:
        """Make the move that a turn's keys or else its words give, or None if the task has no such move."""
        act = fold(turn.act)
        if not turn.asks and not turn.confirms:
            return Move("greet") if act == "greet" else placer.move(turn.agent, previous, today)
        asked, read = turn.asks, turn.confirms
        if act in YES_OR_NO:
            asked, read = (), read or dict.fromkeys(asked)
        if act not in (*YES_OR_NO, *_QUESTIONS) or not all(
            fold(name) in self._slots for name in (*asked, *read)
        ):
            return None
        asks, reads = tuple(dict.fromkeys(self._slots[fold(name)] for name in asked)), {}
        for key, text in read.items():
            name = self._slots[fold(key)]
            parts = value_in(self._naming, name, text) if text else placer.value_read(turn.agent, today, name)
            if parts is None:
                return None
            reads[name] = parts
        return Move("spell", asks) if act == "spell" and len(asks) == 1 else move_about(asks, reads)


def _heard(listener: Listener, call: _Placed, move: Move, transcripts: Transcripts) -> TurnRecord:
    reply = listener.understand(transcripts, Context(move, move.reads, call.today))
    mentions = tuple(mention for mention in reply.mentions if mention.slot in call.goal)
    return TurnRecord(move, replace(reply, mentions=mentions, transcripts=transcripts))
