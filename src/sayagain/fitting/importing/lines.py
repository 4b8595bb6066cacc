"""Writing a call as a line of a transcript log, with only what a fit uses."""

import json
from collections.abc import Iterator, Mapping
from datetime import date
from typing import Any
from zlib import crc32

from sayagain.fitting.exports.reading import FoundCall
from sayagain.fitting.importing.exchanges import Exchange, exchanges
from sayagain.fitting.importing.matching import Note
from sayagain.fitting.importing.screening import Screen
from sayagain.fitting.importing.truth import Row, TruthTable
from sayagain.fitting.naming import Naming
from sayagain.fitting.placing import Placer
from sayagain.fitting.transcript_format import MOST_TURNS
from sayagain.fitting.unplaced import Unplaced
from sayagain.inputs.text import quoted
from sayagain.language.meaning import UNHEARD, Move, PartValues

MOST_MESSAGES = 2 * MOST_TURNS


class LineWriter:
    """Makes the log's lines, and counts their `turns` and the prompts that were `unplaced`."""

    def __init__(self, naming: Naming, table: TruthTable, note: Note) -> None:
        self._naming, self._table, self._note = naming, table, note
        self._placer, self.unplaced = Placer(naming), Unplaced(naming)
        self._speakers: dict[str, str] = {}
        self.turns = 0

    def line(self, found: FoundCall, row: Row, day: date | None) -> str | None:
        """Return the call's line, or None if nothing in it is of use."""
        if len(found.call.messages) > MOST_MESSAGES:
            self._note(f"skipped: a call has more than the limit of {MOST_MESSAGES:,} messages", found.place)
            return None
        today = day or date.today()
        screen = Screen(self._naming, row.secrets, today)
        truth = dict(self._truth(row, screen))
        if not truth:
            self._note("skipped: a call's row has no value", self._table.place(row.line))
            return None
        # A hidden number comes as a word, such as "anonymous".
        number = "".join(filter(str.isdigit, found.call.number))
        caller, turns = row.speaker or number, []
        known = [*self._texts(truth).values(), *row.secrets.values()]
        for count, each in enumerate(exchanges(found.call.messages, self._placer, today), 1):
            place = f"{found.place}, turn {count}"
            if each.doubt:
                self._note(f"skipped: {each.doubt}", place)
            elif each.move is None:
                self.unplaced.add(each.prompt, caller or row.line, known, place)
            elif cause := self._why_left_out(each, each.move, truth, screen):
                self._note(f"skipped: {cause}", place)
            else:
                turns.append(self._turn(each, each.move))
        if not turns:
            self._note("skipped: a call has no turn that can be used", found.place)
            return None
        if not day and any(self._naming.task.slots[name].depends_on_today for name in truth):
            self._note(
                "used without a date, so `tomorrow` will be misread; add a column `today`", found.place
            )
        if len(turns) > MOST_TURNS:
            self._note(f"used only as far as the limit of {MOST_TURNS:,} turns", found.place)
            del turns[MOST_TURNS:]
        self.turns += len(turns)
        call: dict[str, Any] = {"truth": self._texts(truth), "turns": turns}
        call = ({"today": day.isoformat()} if day else {}) | call
        return json.dumps(({"speaker": self._speaker(caller, call)} if caller else {}) | call) + "\n"

    def _truth(self, row: Row, screen: Screen) -> Iterator[tuple[str, PartValues]]:
        place = self._table.place(row.line)
        for name, parts in row.values.items():
            if parts is None and self._naming.task.slots[name].is_closed_list:
                self._note(f"counted as wanting a value of {quoted(name)} that is not listed", place)
                yield name, (UNHEARD,)
            elif parts is None:
                self._note(f"used without a cell that is not one value of {quoted(name)}", place)
            elif screen.hides_value(self._texts({name: parts})[name]):
                self._note(f"used without a value of {quoted(name)} that is also a sensitive one", place)
            else:
                yield name, parts

    def _why_left_out(
        self, exchange: Exchange, move: Move, truth: Mapping[str, PartValues], screen: Screen
    ) -> str:
        if exchange.is_keyed:
            return "a reply was keyed in"
        if screen.hides_turn(move, exchange.reply, truth):
            return "a turn may hold a sensitive value"
        return "" if truth.keys() >= {*move.asks, *move.reads} else "a turn is about a slot with no truth"

    def _turn(self, exchange: Exchange, move: Move) -> dict[str, Any]:
        reply = exchange.reply if exchange.score is None else [[exchange.reply, exchange.score]]
        about = {"asks": list(move.asks), "confirms": self._texts(move.reads)}
        return {"act": move.act, **{key: item for key, item in about.items() if item}, "caller": reply}

    def _texts(self, values: Mapping[str, PartValues]) -> dict[str, str]:
        return {name: self._naming.values.text(name, parts) or "" for name, parts in values.items()}

    def _speaker(self, caller: str, call: Mapping[str, Any]) -> str:
        """Make up a name for a caller. It is no hash of their number, which trying them all would undo.

        The checksum of their first call keeps apart the callers of two logs that are fitted together.
        """
        name = f"s{len(self._speakers) + 1}-{crc32(json.dumps(call).encode()):08x}"
        return self._speakers.setdefault(caller, name)
