"""Finding one caller in a directory.

Only the caller's own words count. A second tracker hears just the values that they give, and none of their
answers to checks. What is asked, and how often, depends on those words and on the directory as a whole, but
never on who is in it. So all that a caller can learn is whether they were identified.
"""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from sayagain.acts import ASK, ASK_KEYPAD, ASK_SPELLING
from sayagain.dialog.belief import LIKELIEST
from sayagain.dialog.exchange import Reply
from sayagain.language.meaning import FAINT, Move, PartValues
from sayagain.language.utterance import whole_reading
from sayagain.runtime.beliefs import slot_belief
from sayagain.runtime.directory import Directory
from sayagain.runtime.engine import Engine
from sayagain.runtime.records import Identified
from sayagain.runtime.scope import Scope
from sayagain.sets import has

SURE = 0.95
"""How likely a person must be for the caller to count as identified."""
MOST_QUESTIONS, MOST_TRIES = 3, 4
"""For each slot: how often it is asked for, and how many of the caller's tries at it count."""
_HEARD_WELL = {"transfer": (0.95, 0.9), "continue": (0.7, 0.0)}
"""A slot is not asked for again if a value is this likely after one try, or after more. A new caller's values
will be checked anyway, and their corrections still count."""
_NEARLY_SURE = 0.9
"""Of slots that were asked for equally often, those with a value this likely are asked for again last."""
_TELLING_ENOUGH = 1e-3
"""Slots that people share more rarely than this are asked for in the task's own order."""


class Identification:
    def __init__(self, scope: Scope, engine: Engine, directory: Directory | None) -> None:
        assert scope.task.identify
        self.directory, self.identify = directory, scope.task.identify
        self.id: str | None = None
        self.findings: list[Identified] = []
        self.recorded: Sequence[Identified] | None = None
        """While a saved call is replayed, its findings. The directory may have changed since."""
        self._scope, self._engine = scope, engine
        self._own = Engine(scope.task, scope.model, engine.controller, scope.names.for_one_call())
        self._own.belief.call.holding = LIKELIEST
        self._questions, self._tries = Counter[str](), Counter[str]()
        self._unasked, self._begun = set(self.identify.match), set[str]()
        self._settled: list[str] = []
        """The slots that are known or left out only because the caller was found."""

    def forget(self, slots: Collection[str]) -> None:
        """Forget what the caller said for some slots, and so who they are, but not their tries."""
        if slots := [slot for slot in slots if slot in self.identify.match]:
            self._release()
        for slot in slots:
            self._own.forget(slot, wholly=True)
            self._unasked.add(slot)

    def before_turn(self, reply: Reply) -> Reply:
        """Let the caller object to a value that identified them, as they may not to one of the host's."""
        objected = [slot for slot in reply.changes if slot in self._settled]
        self.forget(objected)
        for slot in objected:
            self._engine.forget(slot)
        return replace(
            reply, changes={slot: text for slot, text in reply.changes.items() if slot not in objected}
        )

    def after_turn(self, move: Move, reply: Reply, turn: int) -> None:
        """Note a reply's values, and look the caller up again if it bears on who they are."""
        if reply.request not in ("repeat", "wait", "question", "restart") or reply.mentions:
            self._questions.update(move.asks)
            self._unasked -= set(move.asks)
        if reply.answer is False and len(move.reads) == 1:
            was_identified = self.id is not None
            self.forget(move.reads)
            if not was_identified:  # the policy itself will ask again
                self._unasked -= move.reads.keys()
        own = [one for one in reply.mentions if one.slot in self.identify.match and not one.denied]
        own = [] if move.options or move.offered or reply.picks else own  # the agent put these forward
        own = [one for one in own if one.slot not in self._known()]
        self._own.weigh_unasked([one for one in own if self._tries[one.slot] < MOST_TRIES])
        self._tries.update({one.slot for one in own})
        given = {one.slot for one in own if one.trust >= FAINT}
        self._begun = {slot for slot in given if not self._own.held(slot)}
        self._unasked -= given - self._begun

        if self.recorded is not None:
            found = next((each for each in self.recorded if each.turn == turn), None)
        else:
            found = self._search(turn) if own else None
        if found and found.id != self.id:
            self.findings.append(found)
            self._release()
            self._settle(found)

    def question(self) -> tuple[int, str] | None:
        """Choose the next act and its slot, or None if the caller is found or nothing is left to ask."""
        if self.id is not None:
            return None
        engine, known, skipped = self._engine, self._known(), self._engine.belief.call.skipped
        slots = [
            slot
            for slot in self._in_order()
            if slot not in known and not has(skipped, engine.index(slot))
            if self._tries[slot] < MOST_TRIES and self._questions[slot] < MOST_QUESTIONS
        ]
        for waiting in (self._begun, self._unasked):
            if first := next((slot for slot in slots if slot in waiting), None):
                return ASK, first
        sureness = {slot: max(self._chances(slot).values(), default=0.0) for slot in slots}
        enough = _HEARD_WELL[self.identify.unknown]
        doubtful = [slot for slot in slots if sureness[slot] < enough[self._questions[slot] > 1]]
        if not doubtful:
            return None
        slot = min(doubtful, key=lambda slot: (self._questions[slot], sureness[slot] > _NEARLY_SURE))
        acts, is_second = engine.model.slots[engine.index(slot)].acts, self._questions[slot] == 1
        for act in (ASK_SPELLING, ASK_KEYPAD) if is_second and self._tries[slot] else ():
            if has(acts, act):
                return act, slot
        return ASK, slot

    def _search(self, turn: int) -> Identified:
        """Find who the caller is, if the directory and their words so far leave no real doubt."""
        nobody, known = Identified(turn, None), self._known()
        chances = {slot: self._chances(slot) for slot in self.identify.match if slot not in known}
        if self.directory is None or not self._suffice({slot for slot in chances if chances[slot]}):
            return nobody
        given = {slot: {self._text(slot, self._engine.held(slot) or ()): 1.0} for slot in known}
        match = self.directory.likeliest(chances | given)
        if not match or match.probability < SURE or not self._suffice(match.borne_out.keys() - known):
            return nobody
        # Only a value that the caller was heard to say is kept, so that none comes from the record.
        heard = {
            slot: text
            for slot, key in match.borne_out.items()
            for text in list(chances.get(slot, ()))[:1]
            if self._scope.task.slots[slot].key(text) == key
        }
        return Identified(turn, match.id, heard)

    def _suffice(self, borne_out: set[str]) -> bool:
        """Tell whether some slots are enough. A first and a last name are not, where there is more to ask."""
        slots, match, at_least = self._scope.task.slots, set(self.identify.match), self.identify.at_least
        others = {slot for slot in match if not slots[slot].is_spelled_freely}
        vital = {slot for slot in match - self._known() if slots[slot].must_confirm}
        has_more = at_least == 1 or not others or bool(others & borne_out)
        return len(borne_out) >= at_least and vital <= borne_out and has_more

    def _settle(self, found: Identified) -> None:
        """Take a caller to be somebody, and ask no more for what the directory has."""
        slots, known, self.id = self._scope.task.slots, self._known(), found.id
        needed = {name for slot in slots.values() for name in slot.when}
        for name in self.identify.match if found.id is not None else ():
            if name in known or slots[name].must_confirm or (name in needed and name not in found.values):
                continue
            self._settled.append(name)
            self._engine.leave_out(name)
            if name in found.values:
                self._engine.take_as_known(name, self._scope.values.given(name, found.values[name]))

    def _release(self) -> None:
        """Take the caller to be nobody, and turn what they had said back into values that may be checked."""
        self.id = None
        while self._settled:
            slot = self._settled.pop()
            held = self._engine.held(slot)
            self._engine.forget(slot, wholly=True)
            self._engine.weigh_unasked(whole_reading(slot, held or ()))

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
        """Find the slots of `match` whose values the host gave."""
        known = self._engine.names.slots_in(self._engine.belief.call.known)
        return set(known) & set(self.identify.match) - set(self._settled)

    def _chances(self, slot: str) -> dict[str, float]:
        return {self._text(slot, parts): chance for parts, chance in slot_belief(self._own, slot)}

    def _text(self, slot: str, parts: PartValues) -> str:
        return self._scope.values.text(slot, parts) or ""
