"""One call's tracker and policy, driven a move at a time. Live calls and every replay go through it."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace

import numpy as np

from sayagain.acts import ASK, CONFIRM, FINISH, TRANSFER
from sayagain.dialog import live, tracker
from sayagain.dialog.action import Action, fill_action, takes_turn
from sayagain.dialog.allowed import is_allowed
from sayagain.dialog.belief import forget_slot, forget_value, new_belief
from sayagain.dialog.exchange import Reply
from sayagain.dialog.manners import MOST_REFUSALS
from sayagain.dialog.numbered import NumberedReply, new_reply
from sayagain.dialog.offers import held_value, remember_offer, was_refused
from sayagain.dialog.relations import are_alike
from sayagain.dialog.scratch import new_scratch
from sayagain.dialog.translate import Names
from sayagain.language.meaning import INEXACT, Attempt, Mention, Move, PartValues
from sayagain.language.utterance import whole_reading
from sayagain.models.relations import related_slots, relation_tables
from sayagain.models.tables import Model
from sayagain.policy.controller import Controller, new_activations
from sayagain.policy.decide import decide
from sayagain.sets import NONE, bit, has, members
from sayagain.task.schema import Task

MOST_ATTEMPTS = 4
"""How many tries at an open slot are kept. Each is weighed again at every turn, and older ones add little."""


class Engine:
    move: Move
    """The current move, which `action` gives in numbers."""

    def __init__(self, task: Task, model: Model, controller: Controller, names: Names) -> None:
        self.controller = controller
        self._use(task, model, names)
        self.belief, self.action = new_belief(model), Action.new()
        self.blamed: tuple[str, ...] = ()
        """The slots that the last reply singled out as wrong. The first is asked for next."""
        self.attempts: dict[str, list[Attempt]] = {}
        """What was said for each open slot, since it last began afresh."""
        self.begun: dict[str, PartValues] = {}
        """The open slots whose value the last reply only began. The first is asked for next."""
        tracker.start(self.model, self.belief, controller.settings.holding, controller.settings.penalty)

    def _use(self, task: Task, model: Model, names: Names) -> None:
        self.task, self.model, self.names, self.scratch = task, model, names, new_scratch(model)
        self._related, self._tabulated = related_slots(task), [0]

    def index(self, slot: str) -> int:
        return self.names.slots.index(slot)

    def held(self, slot: str) -> PartValues | None:
        """Give the whole value that is held for a slot, if one is."""
        call = self.belief.call
        return self.names.held(self.belief, slot) if has(call.held | call.dormant, self.index(slot)) else None

    def take_as_known(self, slot: str, value: PartValues) -> None:
        numbers = self.names.numbered(slot, value)
        live.take_as_known(self._with_relations(), self.belief, self.index(slot), numbers)
        self.attempts.pop(slot, None)

    def alike_slots(self) -> tuple[str, ...]:
        """Find two slots that hold one value although they are `distinct`, if there are any."""
        model, held = self.model, self.belief.call.held
        pairs = (
            (one, other)
            for one in members(held & model.form.distinct)
            for other in members(held & model.slots[one].differs_from)
            if are_alike(model, self.belief.parts["held"], one, other)
        )
        return tuple(self.names.slots[index] for index in next(pairs, ()))

    def decide(self) -> Sequence[Action]:
        """Go on to the next move that takes a turn or ends the call. Return the silent actions before it."""
        if any(self.put(ASK, slot) for slot in (*self.blamed, *self.begun)[:1]):
            return []
        passed, activations, no_reply = list[Action](), new_activations(), new_reply(self.model)
        while True:
            action = Action.new()
            decide(self.model, self.controller, self.belief, activations, action)
            if takes_turn(action) or action.act in (FINISH, TRANSFER):
                self._make_current(action)
                return passed
            passed.append(action)
            tracker.update(self.model, self.belief, action, no_reply, self.scratch)

    def put(self, act: int, slot: str, insist: bool = False) -> bool:
        """Make an act about a slot the current move if it is allowed, or with `insist`, and say if it was."""
        if not (insist or is_allowed(self.model, self.belief, act, self.index(slot), 0)):
            return False
        fill_action(self.model, self.belief, action := Action.new(), act, self.index(slot), 0)
        self._make_current(action)
        return True

    def ask_naming(self, slot: str, options: tuple[PartValues, ...]) -> None:
        """Make a question about a whole slot the current move, in which some options are named."""
        self.put(ASK, slot, insist=True)
        self.move = replace(self.move, offered=options, begun=(), about="")

    def check_pick(self, slot: str) -> bool:
        """Confirm next an option that the caller only pointed at, and tell whether that is allowed."""
        if is_put := self.put(CONFIRM, slot):
            self.move = replace(self.move, is_a_pick=True)
        return is_put

    def count_as_understood(self) -> None:
        self.belief.call.misses, self.belief.call.unanswered = 0, False

    def _make_current(self, action: Action) -> None:
        self.action, self.move = action, self._about_a_piece(self.names.move(self.belief, action))

    def follow(self, move: Move) -> None:
        """Make a recorded move current, so that the reply is weighed against what was really read out.

        Raises `LookupError` or `ValueError` if the move is not one of the task's.
        """
        self.action, self.move = self.names.action(move), move
        for slot, value in move.reads.items():
            numbers = self.names.numbered(slot, value)
            live.hold(self._with_relations(), self.belief, self.index(slot), numbers)

    def is_skipped_by(self, reply: Reply) -> bool:
        """Tell whether a reply asks to skip the move's slot, and that slot is skippable."""
        return reply.request == "skip" and bool(tracker.skipped_by(self.model, self.action))

    @np.errstate(all="ignore")  # as in compiled code
    def take(self, reply: Reply) -> None:
        """Update the belief with the reply to the current move."""
        refused, action, before = self._singled_out(reply), self.action, self.begun
        self.blamed, self.begun = tuple(refused), {}
        if reply.request == "restart":
            self._restart(reply)
        elif reply.request == "wait" and reply.is_only_a_request:
            self.begun = before
        elif self.says_nothing_of_a_value(reply):
            live.pass_turn(self.belief, action)
            # A caller who keeps asking for what the agent cannot give needs a person.
            self.belief.call.misses += reply.request not in ("repeat", None)
        else:
            if refused:  # "the time is wrong" is a no to the time, and says nothing about the day
                action = self.names.action(Move("read_back", reads=refused))
                reply = replace(reply, answer=False)
            numbered = self._numbered(reply)
            for slot in self.begun:
                if slot in self.move.asks and _length(self.begun, slot) > _length(before, slot):
                    self.belief.slots[self.index(slot)].setbacks -= 1  # the value has come further
            tracker.update(self._with_relations(), self.belief, action, numbered, self.scratch)
            for slot in self.names.slots_in(self.belief.call.clashed | self.belief.call.skipped):
                if self.held(slot) is None and slot not in self.begun:
                    self.attempts.pop(slot, None)

    def says_nothing_of_a_value(self, reply: Reply) -> bool:
        """Tell whether a reply is only a request that is not carried out, or objects to a known value."""
        is_bare = reply.answer is None and all(one.slot in reply.changes for one in reply.mentions)
        return (reply.is_only_a_request and not self.is_skipped_by(reply)) or bool(reply.changes and is_bare)

    @np.errstate(all="ignore")
    def weigh_unasked(self, mentions: Sequence[Mention]) -> None:
        """Weigh some values as the answers to plain questions, with no turn."""
        self.begun = {
            slot: parts for slot, parts in self.begun.items() if slot not in {one.slot for one in mentions}
        }
        for slot in dict.fromkeys(mention.slot for mention in mentions):
            own = tuple(self._with_a_prior(mention) for mention in mentions if mention.slot == slot)
            numbered, action = self._numbered(Reply(mentions=own)), self.names.action(Move("ask", (slot,)))
            if numbered.head.count:
                live.weigh_unasked(self._with_relations(), self.belief, action, numbered, self.scratch)

    def forget(self, slot: str, wholly: bool = False) -> None:
        """Drop all that was heard for a slot, and with `wholly` also what was asked and offered."""
        (forget_slot if wholly else forget_value)(self.model, self.belief, self.index(slot))
        self.attempts.pop(slot, None)
        self.begun.pop(slot, None)
        self.blamed = tuple(each for each in self.blamed if each != slot)
        self.belief.call.has_agreed_to_all = False
        tracker.review(self._with_relations(), self.belief)

    def leave_out(self, slot: str) -> None:
        """Go on without a value for a slot."""
        self.forget(slot)
        self.belief.call.skipped |= bit(self.index(slot))
        tracker.review(self.model, self.belief)

    def is_refused(self, slot: str) -> bool:
        """Tell whether the caller has said no to the value that is held."""
        index = self.index(slot)
        return was_refused(self.model, self.belief, index, held_value(self.model, self.belief, index))

    def bar(self, slot: str, value: PartValues) -> None:
        """Keep a value from being held for a slot, now or later."""
        index, numbers = self.index(slot), self.names.numbered(slot, value)
        live.hold(self._with_relations(), self.belief, index, numbers)
        offer = remember_offer(self.model, self.belief, index, numbers[0])
        self.belief.slots[index].offer_refusals[offer] = MOST_REFUSALS
        self.forget(slot)

    def rescope(self, task: Task, model: Model, names: Names, slot: str, keeps_value: bool) -> None:
        """Switch to tables that differ in one slot, and forget what was said about it.

        With `keeps_value`, it keeps its value and whether that was accepted, confirmed or disputed.
        """
        held, call, before = self.held(slot), self.belief.call, copy(self.belief.call)
        for part in filter(names.is_open, range(len(names.values))):
            if part not in names.parts[slot]:
                names.values[part], names.numbers[part] = self.names.values[part], self.names.numbers[part]
        self._use(task, model, names)
        self.forget(slot, wholly=True)
        call.skipped = before.skipped
        if held and keeps_value:
            self.weigh_unasked(whole_reading(slot, held))
            call.accepted, call.confirmed, call.agreed = before.accepted, before.confirmed, before.agreed
            call.disputed, call.guessed, call.queried = before.disputed, before.guessed, before.queried
        tracker.review(self.model, self.belief)

    def _restart(self, reply: Reply) -> None:
        call = self.belief.call
        for slot in self.names.slots_in((bit(len(self.names.slots)) - 1) & ~call.known):
            self.forget(slot, wholly=True)
        live.pass_turn(self.belief, Action.new(act=ASK))
        self.blamed, call.current, call.referred, call.misses = (), NONE, 0, 0
        self.weigh_unasked([mention for mention in reply.mentions if not mention.denied])

    def _with_a_prior(self, mention: Mention) -> Mention:
        """Make a bare value of an open slot an attempt, since the tracker takes its prior from that."""
        if mention.attempt or not self.task.slots[mention.slot].is_open:
            return mention
        value = mention.hypotheses[0]
        return replace(
            mention, hypotheses=(value,), shares=(INEXACT,), attempt=Attempt((value[0] or "",), change=1.0)
        )

    def _numbered(self, reply: Reply) -> NumberedReply:
        self._keep_attempts(reply)
        # Denying a number does not deny each of its digits.
        mentions = (
            one
            for one in reply.mentions
            if (len(self.names.parts[one.slot]) == 1 if one.denied else one.slot not in self.begun)
        )
        return self.names.numbered_reply(self.model, replace(reply, mentions=tuple(mentions)))

    def _with_relations(self) -> Model:
        """Return the model, with `when` and `distinct` tabulated for every value numbered so far."""
        names = self.names
        counts = [len(names.values[part]) for slot in self._related for part in names.parts[slot]]
        if counts and counts != self._tabulated:
            pieces = {slot: [names.values[part] for part in parts] for slot, parts in names.parts.items()}
            conditions, labels = relation_tables(self.task, pieces)
            self.model, self._tabulated = self.model._replace(conditions=conditions, labels=labels), counts
        return self.model

    def _keep_attempts(self, reply: Reply) -> None:
        for mention in reply.mentions:
            if attempt := mention.attempt:
                earlier = self.attempts.get(mention.slot, []) if attempt.change < 1 else []
                self.attempts[mention.slot] = [*earlier, attempt][-MOST_ATTEMPTS:]
                if attempt.is_partial:
                    self.begun[mention.slot] = (mention.hypotheses[0][0],)

    def _about_a_piece(self, move: Move) -> Move:
        """Narrow a question about an open slot to its doubtful piece, unless that was just asked for."""
        if move.act not in ("ask", "spell") or move.asks[0] not in self.attempts:
            return move
        last = self.attempts[move.asks[0]][-1]
        if move.asks[0] in self.blamed or (last.piece == last.doubtful and not last.is_partial):
            return move
        return replace(move, about=last.doubtful, begun=self.begun.get(move.asks[0], ()))

    def _singled_out(self, reply: Reply) -> dict[str, PartValues]:
        """Return the held values that a reply refuses, unless they are just what was read out."""
        move, call = self.move, self.belief.call
        denies = [one.denied for one in reply.mentions]
        if not any(denies) or move.act == "relax" or (move.asks and not all(denies)):
            return {}
        slots = (name for name in self.names.slots_in(call.held & ~call.known) if name not in move.asks)
        refused = reply.refuses({name: self.names.held(self.belief, name) for name in slots})
        return {} if refused.keys() == move.reads.keys() else refused


def _length(begun: Mapping[str, PartValues], slot: str) -> int:
    return len(begun.get(slot, ("",))[0] or "")
