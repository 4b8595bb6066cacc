"""Transcript logs from any agent: JSON Lines, a call a line, with what was said and the truth."""

import json
import re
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
from sayagain.fitting.unplaced import UNPLACED, Unplaced
from sayagain.inputs import limits
from sayagain.inputs.fields import Section
from sayagain.inputs.json_lines import stops_short
from sayagain.inputs.problems import Model, Problem, validated
from sayagain.inputs.text import fold, quoted, read_text
from sayagain.language.meaning import UNHEARD, Move, PartValues
from sayagain.language.utterance import Context
from sayagain.runtime.records import TurnRecord
from sayagain.runtime.values import as_transcripts
from sayagain.slots.date import DateSlot
from sayagain.slots.date_completing import FIRST_YEAR, LAST_YEAR
from sayagain.talk.listener import Listener
from sayagain.task.settings import with_settings

MOST_TURNS = 1000
_CHECKS, _QUESTIONS = ("confirm", "read_back"), ("", "ask", "ask_open", "ask_confirm", "spell")
"""The acts that are read. The replies to any others are not the value in words."""
_UNTOLD = ("asr.inserted", "user.agrees_wrongly", "user.changes_mind", "user.hangs_up")
"""A transcript cannot tell the first three from a recognizer's errors, and these logs have no outcome."""

Transcripts = tuple[tuple[str, float | None], ...]


def _as_transcripts(given: Any) -> Transcripts:
    try:
        return tuple(as_transcripts(str(given) if isinstance(given, int) else given))
    except TypeError:
        raise Problem("expected a transcript, a list of them, or a list of [text, score]") from None


def _as_truth(given: Any) -> Any:
    """Write each value as text, or leave it out. A log may hold any others, for slots that the task lacks."""
    if not isinstance(given, dict):
        return given
    plain = {key: json.dumps(value) if isinstance(value, list) else value for key, value in given.items()}
    words = {key: "yes" if value else "no" for key, value in given.items() if isinstance(value, bool)}
    return {key: value for key, value in plain.items() if type(value) in (str, int, float)} | words


def as_day(given: Any) -> date:
    """Read a date, or the date of a timestamp, as a spreadsheet or a program may have written it."""
    days = meanings(DateSlot(type="date"), re.sub(r"[T ]\d+:.*", "", str(given)))
    if len(days) > 1:
        raise Problem("this date has two meanings; write the year first, as in 2030-03-14")
    if not re.fullmatch(r"\d{4}-\d\d-\d\d", days[0]) or not FIRST_YEAR <= int(days[0][:4]) <= LAST_YEAR:
        raise Problem(f"expected a date from {FIRST_YEAR} to {LAST_YEAR}, such as 2030-03-14")
    return date.fromisoformat(days[0])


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
        if not isinstance(data, dict):
            return data
        # Elsewhere a null is a key left out, but here it is silence.
        return {
            fold(key): "" if item is None and fold(key) == "caller" else item for key, item in data.items()
        }


class LoggedTurn(_Logged):
    agent: str = ""
    act: str = ""
    asks: Annotated[tuple[str, ...], BeforeValidator(_as_list)] = ()
    confirms: Annotated[dict[str, str | None], BeforeValidator(_as_values)] = Field(default={})
    caller: Annotated[Transcripts, BeforeValidator(_as_transcripts)] = ()


class LoggedCall(_Logged):
    turns: tuple[LoggedTurn, ...] = Field(max_length=MOST_TURNS)
    truth: Annotated[dict[str, str], BeforeValidator(_as_truth)]
    speaker: str = ""
    today: Annotated[date | None, BeforeValidator(as_day)] = None


def validated_quietly(model: type[Model], data: Any) -> Model:
    """Validate data, and raise a `Problem` that does not repeat it, since it may be a caller's."""
    try:
        return validated(model, data)
    except Problem as problem:
        raise Problem(re.sub(r", not ['\"].*", "", problem.cause), *problem.keys) from None


def value_in(naming: Naming, name: str, text: str) -> PartValues | None:
    """Read a slot's value as the task or a spreadsheet writes it. A date with two meanings is none."""
    slot, values = naming.task.slots[name], naming.values
    texts = [text] if values.parts(name, text) else meanings(slot, text)
    parts = values.parts(name, texts[0]) if len(texts) == 1 else None
    return None if parts is None or UNHEARD in parts else parts


def logged_calls(path: Path, cut_off: list[int], language: str) -> Iterator[tuple[int, LoggedCall]]:
    """Yield each call with its line. The numbers of unfinished lines are added to `cut_off`."""
    for number, line in enumerate(re.split("\r\n?|\n", read_text(path, limits.TABLE_BYTES, language)), 1):
        try:
            if line.lstrip().startswith("["):
                raise Problem("this is a JSON list; a transcript log has one whole call on each line")
            if line := line.strip():
                yield number, validated_quietly(LoggedCall, json.loads(line))
        except Problem as problem:
            raise InputError(str(problem), path, number) from None
        except (ValueError, RecursionError):
            if not stops_short(line):
                cause = "this line is not JSON; a transcript log has one whole call on each line"
                raise InputError(cause, path, number) from None
            cut_off.append(number)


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
                observe_call(known, call.caller, naming, seen, _UNTOLD)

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
        if act in _CHECKS:
            asked, read = (), read or dict.fromkeys(asked)
        if act not in (*_CHECKS, *_QUESTIONS) or not all(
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
    reply: Reply = listener.understand(transcripts, Context(move, move.reads, call.today))
    mentions = tuple(mention for mention in reply.mentions if mention.slot in call.goal)
    return TurnRecord(move, replace(reply, mentions=mentions, transcripts=transcripts))
