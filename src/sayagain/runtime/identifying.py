"""Finding one caller in a directory.

Only the caller's own words count. A second tracker hears just the values that they give, and none of their
answers to checks. What is asked, and how often, depends on those words and on the directory as a whole, but
never on who is in it. So all that a caller can learn is whether they were identified.
"""

import math
from collections import Counter

from sayagain.acts import ASK, ASK_KEYPAD, ASK_SPELLING
from sayagain.dialog.belief import LIKELIEST
from sayagain.dialog.exchange import Reply
from sayagain.language.meaning import FAINT, Move, PartValues
from sayagain.runtime.beliefs import slot_belief
from sayagain.runtime.directory import Directory
from sayagain.runtime.engine import Engine
from sayagain.runtime.records import Identified
from sayagain.runtime.scope import Scope
from sayagain.sets import has

SURE = 0.95
MOST_QUESTIONS, MOST_TRIES = 3, 4
"""For each slot: how often it is asked for, and how many of the caller's tries at it count."""
_HEARD_WELL = {"transfer": (0.99, 0.9), "continue": (0.7, 0.0)}
"""A slot is not asked for again if a value is this likely after one try, or after more. A new caller's values
will be checked anyway, and their corrections still count."""
_TELLING_ENOUGH = 1e-3
"""Slots that people share more rarely than this are asked for in the task's own order."""


class Identification:
    def __init__(self, scope: Scope, engine: Engine, directory: Directory | None) -> None:
        assert scope.task.identify
        self.directory, self.identify = directory, scope.task.identify
        self.found: Identified | None = None
        self._scope, self._engine = scope, engine
        self._questions, self._tries = Counter[str](), Counter[str]()
        self.restart()

    def restart(self) -> None:
        """Forget what the caller has said, but not how many tries they have had."""
        scope, engine = self._scope, self._engine
        self._own = Engine(scope.task, scope.model, engine.controller, scope.names.for_one_call())
        self._own.belief.call.holding = LIKELIEST
        self._unasked = {slot for slot in self.identify.match if self._tries[slot] < MOST_TRIES}
        self.found = None

    def hear(self, move: Move, reply: Reply) -> None:
        """Take note of a reply's values, unless they are picks among those that the agent put forward."""
        if reply.request not in ("repeat", "wait", "question", "restart") or reply.mentions:
            self._questions.update(move.asks)
            self._unasked -= set(move.asks)
        own = [one for one in reply.mentions if one.slot in self.identify.match and not one.denied]
        if own and not (move.options or move.offered or reply.picks):
            self._own.begun = {}
            self._own.weigh_unasked([one for one in own if self._tries[one.slot] < MOST_TRIES])
            self._tries.update({one.slot for one in own})
            self._unasked -= {one.slot for one in own if one.trust >= FAINT and self._own.held(one.slot)}

    def search(self, turn: int) -> Identified | None:
        """Return who the caller is, if the directory and their words so far leave no real doubt."""
        known = self._known()
        chances = {slot: self._chances(slot) for slot in self.identify.match if slot not in known}
        if self.directory is None or sum(map(bool, chances.values())) < self.identify.at_least:
            return None
        given = {slot: {self._text(slot, self._engine.held(slot) or ()): 1.0} for slot in known}
        match = self.directory.likeliest(chances | given)
        if (
            not match
            or match.probability < SURE
            or len(match.borne_out.keys() - known) < self.identify.at_least
        ):
            return None
        # Only a value that the caller was heard to say is kept, so that none comes from the record.
        heard = {
            slot: text
            for slot, key in match.borne_out.items()
            for text in list(chances.get(slot, ()))[:1]
            if self._scope.task.slots[slot].key(text) == key
        }
        return Identified(turn, match.id, heard)

    def question(self) -> tuple[int, str] | None:
        """Choose the next act and its slot, or return None if there is nothing left to ask."""
        engine, known, skipped = self._engine, self._known(), self._engine.belief.call.skipped
        slots = [
            slot
            for slot in self._in_order()
            if slot not in known and self._tries[slot] < MOST_TRIES and not has(skipped, engine.index(slot))
        ]
        if first := next((slot for slot in slots if slot in engine.begun or slot in self._unasked), None):
            if self._questions[first] <= MOST_QUESTIONS:
                return ASK, first
        sureness = {slot: max(self._chances(slot).values(), default=0.0) for slot in slots}
        enough = _HEARD_WELL[self.identify.unknown]
        doubtful = [
            slot
            for slot in slots
            if sureness[slot] < enough[self._questions[slot] > 1] and self._questions[slot] < MOST_QUESTIONS
        ]
        if not doubtful:
            return None
        slot = min(doubtful, key=lambda slot: (self._questions[slot], sureness[slot] > 0.9))
        acts, is_second = engine.model.slots[engine.index(slot)].acts, self._questions[slot] == 1
        for act in (ASK_SPELLING, ASK_KEYPAD) if is_second and self._tries[slot] else ():
            if has(acts, act):
                return act, slot
        return ASK, slot

    def _in_order(self) -> list[str]:
        """List the slots, first those that do most to tell the directory's people apart."""
        task, directory = self._scope.task, self.directory
        slots = [slot for slot in task.slots if slot in self.identify.match]
        if directory is None or task.order == "fixed":
            return slots
        return sorted(
            slots, key=lambda slot: math.floor(math.log10(max(directory.sameness(slot), _TELLING_ENOUGH)))
        )

    def _known(self) -> set[str]:
        return set(self._engine.names.slots_in(self._engine.belief.call.known)) & set(self.identify.match)

    def _chances(self, slot: str) -> dict[str, float]:
        return {self._text(slot, parts): chance for parts, chance in slot_belief(self._own, slot)}

    def _text(self, slot: str, parts: PartValues) -> str:
        return self._scope.values.text(slot, parts) or ""
