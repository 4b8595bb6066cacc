"""The course of one live call: what each reply and each step of the host's leads to.

The policy makes the next move, unless the caller's request, the host's options or identifying them calls for
a particular one.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from sayagain.acts import ASK, CONFIRM
from sayagain.dialog.action import Action
from sayagain.dialog.allowed import empty_slots, has_turns_left
from sayagain.dialog.exchange import Reply
from sayagain.language.meaning import FAINT, Move, PartValues
from sayagain.language.utterance import whole_reading
from sayagain.runtime import reasons
from sayagain.runtime.engine import Engine
from sayagain.runtime.known import with_changes
from sayagain.runtime.narrowing import narrowed
from sayagain.runtime.options import Options
from sayagain.runtime.records import Identified
from sayagain.runtime.scope import Scope
from sayagain.sets import bit
from sayagain.talk.prompts import Notice

if TYPE_CHECKING:
    from sayagain.runtime.identifying import Identification

MOST_WAITS = 200
"""Waiting spends no turn, so it needs a limit of its own."""


class Course:
    passed: Sequence[Action]
    """The actions that took no turn on the way to the move."""
    reason: str
    notice: Notice | None
    """What leads the move's words."""

    def __init__(self, scope: Scope, engine: Engine) -> None:
        self.engine, self.options = engine, Options(scope)
        self.identification: Identification | None = None
        self.recorded: Sequence[Identified] | None = None
        """While a saved call is replayed, who it found. The directory may have changed since."""
        self._turns = self._waits = 0
        self._settled_by_identity: list[str] = []

    @property
    def scope(self) -> Scope:
        return self.options.scope

    @property
    def identified(self) -> Identified | None:
        return self.identification.found if self.identification else None

    def sifted(self, reply: Reply, text: str = "") -> Reply:
        """Fit a reply to this call's options, candidates and known values. `text` is its best transcript."""
        move = self.engine.move
        reply = self.options.sifted(reply, move, self._slot_with_options(), text)
        reply = with_changes(narrowed(reply, move, self.scope), self.engine, self.scope.values)
        is_bare_no = reply.answer is False and not (reply.mentions or reply.request)
        if is_bare_no and move.act == "ask" and self.scope.task.slots[move.asks[0]].skippable:
            return Reply(request="skip")  # "What is your email address?" "No."
        return reply

    def begin(self) -> None:
        self._move_on()

    def take(self, reply: Reply) -> None:
        """Update the belief with a reply, and make the next move. A cancellation leaves the move as it is."""
        engine, move, slot = self.engine, self.engine.move, self._slot_with_options()
        skips, is_idle = engine.is_skipped_by(reply), engine.says_nothing_of_a_value(reply)
        misses, self._turns = engine.belief.call.misses, self._turns + 1
        if reply.request == "restart":
            self._forget_identity()
        self.options.take(reply, engine)
        if reply.unavailable or (slot and reply.request == "options"):
            engine.belief.call.misses = 0 if reply.unavailable else misses
        self._identify(move, reply)

        self._waits += reply.request == "wait" and is_idle
        if reply.request == "cancel":
            self._moved(reasons.CANCELLED, Notice("cancel", stands_alone=True))
        elif reply.request == "person" or self._waits > MOST_WAITS:
            self._transfer(
                reasons.ASKED_FOR_A_PERSON if reply.request == "person" else reasons.WAITED_TOO_LONG
            )
        elif reply.request == "restart":
            self._move_on(Notice("restart"))
        elif reply.request == "wait" and is_idle:
            self._moved(reasons.PUT_AGAIN["wait"], Notice("wait", stands_alone=True))
        elif reply.unavailable:
            is_refused = any(one.trust >= FAINT for one in reply.unavailable)
            wanted = reply.unavailable[0].slot
            self._name_options(wanted, reply, Notice("unavailable", (wanted,)) if is_refused else Notice())
        elif slot and reply.request == "options":
            self._name_options(slot, reply, Notice())
        elif reply.picks and engine.put(CONFIRM, reply.mentions[-1].slot):
            engine.move = replace(engine.move, is_a_pick=True)
            self._moved(reasons.PICKED)
        elif move.act == "greet" and not reply.silent and reply.request != "repeat":
            # "I'd like to book a ticket" holds no value, and is a good answer all the same.
            self._move_on(self._clash() or (None if reply.kind == "understood" else Notice()))
        elif is_idle and has_turns_left(engine.model, engine.belief) and not self._is_overasked(reply):
            notice = Notice("not_skippable", move.asks[:1]) if reply.request == "skip" and move.asks else None
            self._moved(reasons.PUT_AGAIN[reply.request or "changes"], notice)
        else:
            self._move_on(Notice("skipped") if skips else self._clash())

    def follow(self, move: Move) -> None:
        self.engine.follow(move)
        self._moved(reasons.AS_SAVED)

    def offer(self, scope: Scope, slot: str) -> bool:
        """Go on with other options for a slot, and tell whether that has changed the move."""
        engine, held = self.engine, self.engine.held(slot)
        self.options.scope = scope
        self.options.rejected.pop(slot, None)
        is_kept = held is None or self.options.is_available(slot, held)
        engine.rescope(scope.task, scope.model, scope.names.for_one_call(), slot, is_kept)
        if not is_kept:
            self._name_options(
                slot, Reply(unavailable=whole_reading(slot, held or ())), Notice("unavailable", (slot,))
            )
            return True
        move = engine.move
        if slot in move.asks and (move.options or move.offered or move.piece):
            self._name_options(slot, Reply(), Notice())
            return True
        engine.follow(move)
        return False

    def reject(self, slot: str, value: PartValues, say: str) -> None:
        self.options.reject(slot, value, self.engine)
        notice = Notice(text=say) if say else Notice("unavailable", (slot,))
        self.engine.belief.call.unanswered = False
        self._name_options(slot, Reply(unavailable=whole_reading(slot, value)), notice)
        if self.engine.move.act != "transfer":
            self.reason = reasons.REJECTED.format(slot)

    def _slot_with_options(self) -> str | None:
        engine = self.engine
        if not self.scope.options:
            return None
        return self.options.in_question(
            engine.move, engine.names.slots_in(empty_slots(engine.model, engine.belief))
        )

    def _clash(self) -> Notice | None:
        clashed = self.engine.names.slots_in(self.engine.belief.call.clashed)
        return Notice("same_value", clashed) if clashed else None

    def _name_options(self, slot: str, reply: Reply, notice: Notice) -> None:
        """Ask for a slot again, naming a few of its options if it has any."""
        engine, left = self.engine, self.options.left(slot)
        if slot in self.scope.options and not left and not self.scope.task.slots[slot].skippable:
            self._transfer(reasons.NONE_LEFT.format(slot), notice)
            return
        if slot in self.scope.options and not left:
            engine.leave_out(slot)
        is_stalled = engine.belief.call.stalled & bit(engine.index(slot))
        is_needed = engine.held(slot) or engine.belief.call.required & bit(engine.index(slot))
        if (
            self._is_identifying()
            or is_stalled
            or not is_needed
            or not has_turns_left(engine.model, engine.belief)
        ):
            self._move_on(notice)
            return
        engine.put(ASK, slot, insist=True)
        offered = self.options.to_name(slot, reply.unavailable, others=reply.request == "options")
        engine.move = replace(engine.move, offered=offered, begun=(), about="")
        self._moved(reasons.naming_options(slot, reply), notice)

    def _move_on(self, notice: Notice | None = None) -> None:
        engine = self.engine
        if self._is_identifying() and self._ask_who_it_is(notice):
            return
        passed, move = engine.decide(), engine.move
        if move.act == "ask" and move.attempt and not move.begun and self.options.left(move.asks[0]):
            engine.follow(replace(move, piece=None, offered=self.options.to_name(move.asks[0])))
        self._moved(reasons.explain(engine, passed), notice, passed)

    def _is_identifying(self) -> bool:
        return self.identification is not None and self.identification.found is None

    def _is_overasked(self, reply: Reply) -> bool:
        """Tell whether a question to identify the caller was declined, so that another may serve."""
        return self._is_identifying() and reply.request == "skip"

    def _ask_who_it_is(self, notice: Notice | None) -> bool:
        """Make the move that identifying the caller needs, and tell whether it needs any."""
        engine, identification = self.engine, self.identification
        assert identification
        if self._turns == 0 and not engine.decide() and engine.move.act == "greet":
            return False
        if has_turns_left(engine.model, engine.belief) and (question := identification.question()):
            engine.put(*question, insist=True)
            self._moved(reasons.IDENTIFYING.format(question[1]), notice)
        elif identification.identify.unknown == "transfer":
            self._transfer(reasons.NOT_IDENTIFIED)
        else:
            return False
        return True

    def _identify(self, move: Move, reply: Reply) -> None:
        """Look the caller up, and once they are found ask no more for what the directory has."""
        engine, identification = self.engine, self.identification
        if identification is None or identification.found:
            return
        identification.hear(move, reply)
        if self.recorded is not None:
            identification.found = next((each for each in self.recorded if each.turn == self._turns), None)
        elif reply.mentions:
            identification.found = identification.search(self._turns)
        if found := identification.found:
            slots = self.scope.task.slots
            needed = {name for slot in slots.values() for name in slot.when}
            known = engine.names.slots_in(engine.belief.call.known)
            for name in (name for name in identification.identify.match if name not in known):
                if name in found.values and not slots[name].must_confirm:
                    engine.take_as_known(name, self.scope.values.given(name, found.values[name]))
                    self._settled_by_identity.append(name)
                elif not (slots[name].must_confirm or name in needed):
                    engine.leave_out(name)
            engine.blamed, engine.begun = (), {}

    def _forget_identity(self) -> None:
        if self.identification:
            self.identification.restart()
        while self._settled_by_identity:
            self.engine.forget(self._settled_by_identity.pop(), wholly=True)

    def _transfer(self, reason: str, notice: Notice | None = None) -> None:
        self.engine.follow(Move("transfer"))
        self._moved(reason, notice)

    def _moved(self, reason: str, notice: Notice | None = None, passed: Sequence[Action] = ()) -> None:
        self.reason, self.notice, self.passed = reason, notice, passed
