"""Transcript logs from any agent: JSON Lines, a call a line, with what was said and the truth."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, ConfigDict, Field

from sayagain.dialog.exchange import Reply
from sayagain.errors import InputError
from sayagain.fitting.calls import KnownCall, observe_call
from sayagain.fitting.cells import meanings
from sayagain.fitting.live import Guesser
from sayagain.fitting.naming import Naming
from sayagain.fitting.near_matches import edits_with, transcribed
from sayagain.fitting.observations import Observations
from sayagain.fitting.placing import Placer, move_about
from sayagain.inputs import limits
from sayagain.inputs.fields import Section
from sayagain.inputs.json_lines import stops_short
from sayagain.inputs.problems import Problem, validated
from sayagain.inputs.text import fold, quoted, read_text
from sayagain.language.meaning import UNHEARD, Move, PartValues
from sayagain.language.utterance import Context
from sayagain.runtime.records import TurnRecord
from sayagain.runtime.values import as_n_best, as_score
from sayagain.talk.listener import Listener
from sayagain.task.settings import with_settings

MOST_TURNS = 1000
_UNREAD_ACTS = ("choose", "relax", "keypad")
"""The replies to these are not the value in words."""
_UNTOLD = ("asr.inserted", "user.agrees_wrongly", "user.changes_mind", "user.hangs_up")
"""A transcript cannot tell the first three from a recognizer's errors, and these logs have no outcome."""

Transcripts = tuple[tuple[str, float | None], ...]


def _as_transcripts(given: Any) -> Transcripts:
    try:
        entries = as_n_best(str(given) if isinstance(given, int) else given)
    except TypeError:
        raise Problem("expected a transcript, a list of them, or a list of [text, score]") from None
    return tuple((text, as_score(score)) for text, score in entries if text)


def _as_list(given: Any) -> Any:
    return [given] if isinstance(given, str) else given


def _as_values(given: Any) -> Any:
    """Read a list of slots as slots whose values the log does not give."""
    given = _as_list(given)
    return dict.fromkeys(map(str, given)) if isinstance(given, list) else given


class _Logged(Section):
    model_config = ConfigDict(extra="ignore")

    @classmethod
    def spelled_out(cls, data: Any) -> Any:
        return {fold(key): item for key, item in data.items()} if isinstance(data, dict) else data


class LoggedTurn(_Logged):
    agent: str = ""
    act: str = ""
    asks: Annotated[tuple[str, ...], BeforeValidator(_as_list)] = ()
    confirms: Annotated[dict[str, str | None], BeforeValidator(_as_values)] = Field(default={})
    caller: Annotated[Transcripts, BeforeValidator(_as_transcripts)] = ()


class LoggedCall(_Logged):
    turns: tuple[LoggedTurn, ...] = Field(max_length=MOST_TURNS)
    truth: dict[str, str | None]
    speaker: str = ""
    today: Annotated[date | None, BeforeValidator(lambda given: str(given)[:10])] = None


class _Placed(NamedTuple):
    """A call with each of its turns that could be told as a move."""

    caller: int
    today: date
    goal: dict[str, PartValues]
    turns: list[tuple[Move, Transcripts]]


class TranscriptLog:
    def __init__(self, path: Path, naming: Naming) -> None:
        self.path, self._naming = path, naming
        self.cut_off: list[int] = []
        self._slots = {fold(name): name for name in naming.task.slots}
        self._calls = list(self._read())

    def records(self) -> Iterator[LoggedCall]:
        return iter(self._calls)

    def observe(self, calls: Iterable[LoggedCall], seen: Observations) -> None:
        seen.source, naming, placer = "people", self._naming, Placer(self._naming)
        placed = [self._placed(call, number, placer, seen) for number, call in enumerate(calls)]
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
                known = guesser.filled(KnownCall(tuple(call.goal), turns, call.goal))
                observe_call(known, call.caller, naming, seen, _UNTOLD)

    def _placed(self, call: LoggedCall, number: int, placer: Placer, seen: Observations) -> _Placed:
        caller = seen.caller(call.speaker or (self.path, number))
        placed = _Placed(caller, call.today or date.today(), dict(self._goal(call, seen)), [])
        if not placed.goal:
            seen.remark(
                "skipped: the truth has no value for a slot of the task", quoted(", ".join(call.truth))
            )
            return placed
        previous = None
        for turn in call.turns:
            move = self._move(turn, placer, previous, placed.today)
            if move is None:
                shown = turn.agent or " ".join((turn.act, *turn.asks, *turn.confirms))
                seen.remark("skipped: a turn's prompt could not be placed", quoted(shown))
            elif placed.goal.keys() >= {*move.asks, *move.reads}:
                placed.turns.append((move, turn.caller))
            else:
                seen.remark(
                    "skipped: a turn is about a slot with no truth",
                    quoted(", ".join((*move.asks, *move.reads))),
                )
            previous = move
        return placed

    def _goal(self, call: LoggedCall, seen: Observations) -> Iterator[tuple[str, PartValues]]:
        for key, text in call.truth.items():
            if (name := self._slots.get(fold(key))) and text:
                if parts := self._value(name, text):
                    yield name, parts
                elif self._naming.task.slots[name].is_closed_list:
                    seen.remark("counted as wanting a value that is not listed", quoted(text))
                    yield name, (UNHEARD,)
                else:
                    seen.remark(f"used without a truth that is not one value of {quoted(name)}", quoted(text))

    def _value(self, name: str, text: str) -> PartValues | None:
        """Read a value as the task or a spreadsheet writes it. A date with two meanings is none."""
        slot, values = self._naming.task.slots[name], self._naming.values
        texts = [text] if values.parts(name, text) else meanings(slot, text)
        parts = values.parts(name, texts[0]) if len(texts) == 1 else None
        return None if parts is None or UNHEARD in parts else parts

    def _move(self, turn: LoggedTurn, placer: Placer, previous: Move | None, today: date) -> Move | None:
        """Make the move that a turn's keys or else its words give, or None if the task has no such move."""
        act = fold(turn.act)
        if not turn.asks and not turn.confirms:
            return Move("greet") if act == "greet" else placer.move(turn.agent, previous, today)
        if act in _UNREAD_ACTS or not all(fold(name) in self._slots for name in (*turn.asks, *turn.confirms)):
            return None
        asks, reads = tuple(dict.fromkeys(self._slots[fold(name)] for name in turn.asks)), {}
        for key, text in turn.confirms.items():
            name = self._slots[fold(key)]
            parts = self._value(name, text) if text else placer.value_read(turn.agent, today, name)
            if parts is None:
                return None
            reads[name] = parts
        return Move("spell", asks) if act == "spell" and len(asks) == 1 else move_about(asks, reads)

    def _read(self) -> Iterator[LoggedCall]:
        for number, line in enumerate(read_text(self.path, limits.TABLE_BYTES).split("\n"), 1):
            try:
                if line := line.strip():
                    yield validated(LoggedCall, json.loads(line))
            except Problem as problem:
                raise InputError(str(problem), self.path, number) from None
            except (ValueError, RecursionError):
                if not stops_short(line):
                    cause = "this line is not JSON; a transcript log has one whole call on each line"
                    raise InputError(cause, self.path, number) from None
                self.cut_off.append(number)


def _heard(listener: Listener, call: _Placed, move: Move, transcripts: Transcripts) -> TurnRecord:
    reply: Reply = listener.understand(transcripts, Context(move, move.reads, call.today))
    mentions = tuple(mention for mention in reply.mentions if mention.slot in call.goal)
    return TurnRecord(move, replace(reply, mentions=mentions, transcripts=transcripts))
