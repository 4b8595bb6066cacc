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
from sayagain.dialog.exchange import Reply, Unavailable
from sayagain.language.meaning import FAINT, Move, PartValues
from sayagain.runtime import reasons
from sayagain.runtime.engine import Engine
from sayagain.runtime.known import with_changes
from sayagain.runtime.narrowing import narrowed
from sayagain.runtime.options import Options
from sayagain.runtime.records import Identified
from sayagain.runtime.scope import Scope
from sayagain.sets import bit
from sayagain.talk.picking import bare_answer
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

    @property
    def is_asking_who_it_is(self) -> bool:
        return self._is_identifying() and bool(self.identification and self.identification.question())

    def sifted(self, reply: Reply, text: str = "") -> Reply:
        """Fit a reply to this call's options, candidates and known values. `text` is its best transcript."""
        move = self.engine.move
        reply = self.options.sifted(reply, move, self._slot_with_options(), text)
        reply = with_changes(narrowed(reply, move, self.scope), self.engine, self.scope.values)
        if move.act == "ask" and self.scope.task.slots[move.asks[0]].skippable and not move.offered:
            answer = bare_answer(text, self.scope.task.lexicon) if text else reply.answer
            if answer is False and not any(one.trust >= FAINT for one in reply.mentions):
                return Reply(request="skip")  # "What is your email address?" "No."
        return reply

    def begin(self) -> None:
        self._move_on()

    def take(self, reply: Reply) -> None:
        """Update the belief with a reply, and make the next move. A cancellation leaves the move as it is."""
        engine, move, slot = self.engine, self.engine.move, self._slot_with_options()
        skips, is_idle = engine.is_skipped_by(reply), engine.says_nothing_of_a_value(reply)
        self._turns += 1
        if reply.request == "restart":
            self._forget_identity()
        self.options.take(reply, engine)
        others = self.options.to_name(slot, others=True) if slot and reply.request == "options" else ()
        if reply.unavailable or any((slot, each) not in self.options.ever_named for each in others):
            engine.belief.call.misses = 0  # the caller was understood, and gets a new answer
        self._identify(move, reply)

        may_serve_otherwise = reply.request == "skip" and self._is_identifying()  # another detail may do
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
            self._turn_down(reply.unavailable[0])
        elif slot and reply.request == "options":
            self._name_options(slot, others, Notice(), reasons.PUT_AGAIN["options"])
        elif reply.picks and not reply.answer and engine.put(CONFIRM, reply.mentions[-1].slot):
            engine.move = replace(engine.move, is_a_pick=True)
            self._moved(reasons.PICKED)
        elif move.act == "greet" and not reply.silent and reply.request != "repeat":
            # "I'd like to book a ticket" holds no value, and is a good answer all the same.
            self._move_on(self._clash() or (None if reply.kind == "understood" else Notice()))
        elif is_idle and has_turns_left(engine.model, engine.belief) and not may_serve_otherwise:
            notice = (
                Notice("not_skippable", (*move.asks, *move.reads)[:1])
                if reply.request == "skip"
                else Notice()
            )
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
            self._turn_down(Unavailable(slot, self.options.nearest(slot, held or ())))
            return True
        move = engine.move
        if slot in move.asks and (move.options or move.offered or move.piece or move.begun):
            self._turn_down(Unavailable(slot, is_definite=False))
            return True
        engine.follow(move)
        return False

    def reject(self, slot: str, value: PartValues, say: str) -> None:
        self.options.reject(slot, value, self.engine)
        self.engine.belief.call.unanswered = False
        notice = Notice(text=say) if say else Notice("unavailable", (slot,))
        self._name_options(slot, self.options.nearest(slot, value), notice, reasons.REJECTED.format(slot))

    def _turn_down(self, wish: Unavailable) -> None:
        notice = Notice("unavailable", (wish.slot,)) if wish.is_definite else Notice()
        self._name_options(wish.slot, wish.nearest, notice, reasons.UNAVAILABLE.format(wish.slot))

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

    def _name_options(self, slot: str, options: tuple[PartValues, ...], notice: Notice, reason: str) -> None:
        """Ask for a slot again, naming some options, or else the usual few if it has any."""
        engine, call, own = self.engine, self.engine.belief.call, bit(self.engine.index(slot))
        if slot in self.scope.options and not self.options.left(slot):
            if not self.scope.task.slots[slot].skippable:
                self._transfer(reasons.NONE_LEFT.format(slot), notice)
                return
            engine.leave_out(slot)
        if self.is_asking_who_it_is:  # the options can wait until the slot's turn comes
            self._move_on(Notice())
        elif (call.held | call.required) & ~call.stalled & own and has_turns_left(
            engine.model, engine.belief
        ):
            engine.put(ASK, slot, insist=True)
            engine.move = replace(
                engine.move, offered=options or self.options.to_name(slot), begun=(), about=""
            )
            self._moved(reason, notice)
        else:
            self._move_on(notice)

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
