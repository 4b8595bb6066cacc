"""The course of one live call: what each reply and each step of the host's leads to.

The policy makes the next move, unless the caller's request, the host's options, a shared name or
identifying them calls for a particular one.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from sayagain.acts import ASK
from sayagain.dialog.action import Action
from sayagain.dialog.allowed import empty_slots, has_turns_left
from sayagain.dialog.exchange import Reply, Unavailable
from sayagain.language.meaning import FAINT, INEXACT, Move, PartValues
from sayagain.language.utterance import Context
from sayagain.runtime import reasons
from sayagain.runtime.engine import Engine
from sayagain.runtime.known import with_changes
from sayagain.runtime.narrowing import narrowed
from sayagain.runtime.options import Options
from sayagain.runtime.scope import Scope
from sayagain.runtime.telling_apart import TellingApart
from sayagain.sets import bit
from sayagain.talk.picking import asked_about, bare_answer
from sayagain.talk.prompts import NO_APOLOGY, Notice

if TYPE_CHECKING:
    from sayagain.runtime.identifying import Identification

MOST_WAITS = 200
"""Waiting spends no turn, so it needs a limit of its own."""


class Course:
    """Chooses each move of a call, with its reason and the notice that leads its prompt."""

    passed: Sequence[Action]
    """The actions that took no turn on the way to the move."""
    reason: str
    notice: Notice | None
    """What is said before the prompt. With None, an apology is said if the last reply calls for one."""

    def __init__(self, scope: Scope, engine: Engine) -> None:
        self.engine, self.options = engine, Options(scope)
        self.telling_apart = TellingApart(self.options, engine)
        self.identification: Identification | None = None
        self._turns = self._waits = 0

    @property
    def scope(self) -> Scope:
        return self.options.scope

    @property
    def is_asking_who_it_is(self) -> bool:
        return bool(self.identification and self.identification.question())

    def sifted(self, reply: Reply, text: str, context: Callable[[], Context]) -> Reply:
        """Fit a reply to this call's options, candidates and known values. `text` is its best transcript."""
        move, slot = self.engine.move, self._slot_with_options()
        if move.is_withdrawn:
            mentions = tuple(one for one in reply.mentions if one.denied or one.slot in move.asks)
            reply, text = replace(reply, mentions=mentions, out_of_range=""), ""
        is_in_doubt = all(one.slot == slot and one.trust <= INEXACT for one in reply.mentions)
        if slot and text and is_in_doubt and reply.request in (None, "question", "options"):
            if wanted := asked_about(self.scope.listener.exact_words(text, context())[0], slot):
                reply = replace(reply, mentions=wanted, request=None, picks=True)  # "Is 2:30 free?"
        reply = self.options.sifted(self.telling_apart.sifted(reply, text, context), move, slot, text)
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
        if identification := self.identification:
            reply = identification.before_turn(reply)
            if reply.request == "restart":
                identification.forget(engine.names.slots)
        skips, is_idle = engine.is_skipped_by(reply), engine.says_nothing_of_a_value(reply)
        self._turns += 1
        self.options.take(reply, engine)
        for_options = self.telling_apart.take(reply)
        if identification:
            identification.after_turn(move, reply, self._turns)
        # Each of these either makes the move and says so, or leaves it to the next.
        if not (
            self._grant_request(reply, is_idle)
            or self._answer_about_options(for_options, slot)
            or (is_idle and self._put_again(move, reply))
        ):
            self._move_on(Notice("skipped") if skips else self._notice_after(move, reply))

    def _grant_request(self, reply: Reply, is_idle: bool) -> bool:
        if reply.request == "cancel":
            self._moved(reasons.CANCELLED, Notice("cancel", stands_alone=True))
        elif reply.request == "person":
            self._transfer(reasons.ASKED_FOR_A_PERSON)
        elif reply.request == "restart":
            self._move_on(Notice("restart"))
        elif reply.request == "wait" and is_idle:
            self._waits += 1
            self._moved(reasons.PUT_AGAIN["wait"], Notice("wait", stands_alone=True))
            if self._waits > MOST_WAITS:
                self._transfer(reasons.WAITED_TOO_LONG)
        else:
            return False
        return True

    def _answer_about_options(self, reply: Reply, slot: str | None) -> bool:
        if reply.unavailable:
            self.engine.count_as_understood()
            self._turn_down(reply.unavailable[0])
        elif slot and reply.request == "options":
            others = self.options.to_name(slot, others=True)
            if any((slot, each) not in self.options.ever_named for each in others):
                self.engine.count_as_understood()
            self._name_options(slot, others, NO_APOLOGY, reasons.PUT_AGAIN["options"])
        elif slot and reply.picks and not reply.answer and self.engine.check_pick(slot):
            self._moved(reasons.PICKED)
        else:
            return False
        return True

    def _put_again(self, move: Move, reply: Reply) -> bool:
        """Keep the move after a reply that says nothing of any value, unless another would serve better."""
        is_passed_over = reply.request == "skip" and self.is_asking_who_it_is  # another detail may do
        is_greeted = move.act == "greet" and reply.request != "repeat"
        if is_passed_over or is_greeted or not has_turns_left(self.engine.model, self.engine.belief):
            return False
        notice = self._notice_after(move, reply) or NO_APOLOGY
        if reply.request == "skip":
            notice = Notice("not_skippable", (*move.asks, *move.reads)[:1])
        self._moved(reasons.PUT_AGAIN[reply.request or "changes"], notice)
        return True

    def _notice_after(self, move: Move, reply: Reply) -> Notice | None:
        if clashed := self.engine.names.slots_in(self.engine.belief.call.clashed):
            return Notice("same_value", clashed)
        if reply.changes:
            return Notice("unchangeable", tuple(reply.changes)[:1])
        # "I'd like to book a ticket" holds no value, and is a good answer to a greeting all the same.
        return NO_APOLOGY if move.act == "greet" and reply.kind == "no_match" else None

    def follow(self, move: Move) -> None:
        self.engine.follow(move)
        self._moved(reasons.AS_SAVED)

    def offer(self, scope: Scope, slot: str) -> bool:
        """Go on with other options for a slot, and tell whether that has changed the move."""
        engine, held = self.engine, self.engine.held(slot)
        self.options.scope = scope
        self.options.rejected.pop(slot, None)
        self.telling_apart.undecided.pop(slot, None)
        is_kept = held is None or self.options.is_available(slot, held)
        engine.rescope(scope.task, scope.model, scope.names.for_one_call(), slot, is_kept)
        if not is_kept:
            self._turn_down(Unavailable(slot, self.options.nearest(slot, held or ())))
            return True
        move, has_gone_back = engine.move, self.reason == reasons.REJECTED.format(slot)
        if slot in move.asks and (move.options or move.offered or move.piece or move.begun or has_gone_back):
            self._name_options(slot, (), self.notice or NO_APOLOGY, self.reason)
            return True
        engine.follow(move)
        return False

    def reject(self, slot: str, value: PartValues, say: str) -> None:
        """Drop a value that the host refuses, and ask for another."""
        if self.identification:
            self.identification.forget([slot])
        self.options.reject(slot, value, self.engine)
        self.engine.count_as_understood()
        usual = Notice("unavailable" if slot in self.scope.options else "rejected", (slot,))
        notice = Notice(text=say) if say else usual
        self._name_options(slot, self.options.nearest(slot, value), notice, reasons.REJECTED.format(slot))

    def _turn_down(self, wish: Unavailable) -> None:
        notice = Notice("unavailable", (wish.slot,)) if wish.is_definite else NO_APOLOGY
        self._name_options(wish.slot, wish.nearest, notice, reasons.UNAVAILABLE.format(wish.slot))

    def _slot_with_options(self) -> str | None:
        engine = self.engine
        if not self.scope.options:
            return None
        return self.options.in_question(
            engine.move, engine.names.slots_in(empty_slots(engine.model, engine.belief))
        )

    def _name_options(self, slot: str, options: tuple[PartValues, ...], notice: Notice, reason: str) -> None:
        """Ask for a slot again, naming some options, or else the usual few if it has any."""
        engine, call, own = self.engine, self.engine.belief.call, bit(self.engine.index(slot))
        if slot in self.scope.options and not self.options.left(slot):
            if not self.scope.task.slots[slot].skippable:
                self._transfer(reasons.NONE_LEFT.format(slot), notice)
                return
            engine.leave_out(slot)
        is_needed = (call.held | call.required) & ~call.stalled & own
        if self.is_asking_who_it_is:  # the options can wait until the slot's turn comes
            self._move_on(notice if notice.wording != "unavailable" else NO_APOLOGY)
        elif is_needed and has_turns_left(engine.model, engine.belief) and not self._turns_away():
            engine.ask_naming(slot, options or self.options.to_name(slot))
            self._moved(reason, notice)
        else:
            self._move_on(notice)

    def _move_on(self, notice: Notice | None = None) -> None:
        engine = self.engine
        if self._ask_who_it_is(notice) or self._ask_which_one(notice):
            return
        passed, move = engine.decide(), engine.move
        if move.act == "ask" and move.attempt and not move.begun and self.options.left(move.asks[0]):
            engine.ask_naming(move.asks[0], self.options.to_name(move.asks[0]))
        self._moved(reasons.explain(engine, passed), notice, passed)

    def _ask_who_it_is(self, notice: Notice | None) -> bool:
        """Make the move that identifying the caller needs, and tell whether it needs any."""
        engine, identification = self.engine, self.identification
        if identification is None:
            return False
        if self._turns == 0 and not engine.decide() and engine.move.act == "greet":
            return False  # the policy's greeting comes first
        if has_turns_left(engine.model, engine.belief) and (question := identification.question()):
            engine.put(*question, insist=True)
            self._moved(reasons.IDENTIFYING.format(question[1]), notice)
        elif self._turns_away():
            self._transfer(reasons.NOT_IDENTIFIED)
        else:
            return False
        return True

    def _ask_which_one(self, notice: Notice | None) -> bool:
        """Ask which of some namesakes the caller means, and tell whether that is called for now."""
        engine = self.engine
        for slot, namesakes in self.telling_apart.undecided.items():
            # The policy never asks for an optional slot, but the caller has brought this one up.
            insists = engine.task.slots[slot].optional and has_turns_left(engine.model, engine.belief)
            if engine.put(ASK, slot, insists):
                engine.ask_naming(slot, namesakes)
                self._moved(reasons.SHARED_NAME.format(slot), notice)
                return True
        return False

    def _turns_away(self) -> bool:
        """Tell whether the caller is not identified, in a task that transfers such callers."""
        caller = self.identification
        return caller is not None and caller.id is None and caller.identify.unknown == "transfer"

    def _transfer(self, reason: str, notice: Notice | None = None) -> None:
        self.engine.follow(Move("transfer"))
        self._moved(reason, notice)

    def _moved(self, reason: str, notice: Notice | None = None, passed: Sequence[Action] = ()) -> None:
        self.reason, self.notice, self.passed = reason, notice, passed
