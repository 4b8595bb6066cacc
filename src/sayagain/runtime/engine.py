"""One call's tracker and policy, driven a move at a time. Live calls and every replay go through it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sayagain.acts import ASK, FINISH, TRANSFER
from sayagain.dialog import tracker
from sayagain.dialog.action import Action, fill_action, takes_turn
from sayagain.dialog.allowed import is_allowed
from sayagain.dialog.belief import new_belief
from sayagain.dialog.exchange import Reply
from sayagain.dialog.numbered import new_reply
from sayagain.dialog.scratch import new_scratch
from sayagain.dialog.translate import Names
from sayagain.language.meaning import Attempt, Move, PartValues
from sayagain.models.tables import Model
from sayagain.policy.controller import Controller, new_activations
from sayagain.policy.decide import decide

MOST_ATTEMPTS = 4
"""Each is weighed again at every turn, and older ones add little."""


class Engine:
    move: Move
    """The current move, which `action` gives in numbers."""

    def __init__(self, model: Model, controller: Controller, names: Names) -> None:
        self.model, self.controller, self.names = model, controller, names
        self.belief, self.scratch, self.action = new_belief(model), new_scratch(model), Action.new()
        self.blamed: tuple[str, ...] = ()
        """The slots that the last reply singled out as wrong. The first is asked for next."""
        self.attempts: dict[str, list[Attempt]] = {}
        """What was said for each open slot, since it last began afresh."""
        self.begun: dict[str, PartValues] = {}
        """The open slots whose value the last reply only began. The first is asked for next."""
        tracker.start(model, self.belief, controller.settings.holding)

    def take_as_known(self, slot: str, value: PartValues) -> None:
        tracker.take_as_known(
            self.model, self.belief, self.names.slots.index(slot), self.names.numbered(slot, value)
        )

    def decide(self) -> Sequence[Action]:
        """Go on to the next move that takes a turn or ends the call. Return the silent actions before it."""
        passed, activations, no_reply = list[Action](), new_activations(), new_reply(self.model)
        while True:
            action = Action.new()
            due = [self.names.slots.index(name) for name in (*self.blamed, *self.begun)]
            if due and is_allowed(self.model, self.belief, ASK, due[0], 0):
                fill_action(self.model, self.belief, action, ASK, due[0], 0)
            else:
                decide(self.model, self.controller, self.belief, activations, action)
            if takes_turn(action) or action.act in (FINISH, TRANSFER):
                self.action, self.move = action, self._about_a_piece(self.names.move(self.belief, action))
                return passed
            passed.append(action)
            tracker.update(self.model, self.belief, action, no_reply, self.scratch)

    def follow(self, move: Move) -> None:
        """Make a recorded move current, so that the reply is weighed against what was really read out.

        Raises `LookupError` or `ValueError` if the move is not one of the task's.
        """
        self.action, self.move = self.names.action(move), move
        for slot, value in move.reads.items():
            tracker.hold(
                self.model, self.belief, self.names.slots.index(slot), self.names.numbered(slot, value)
            )

    @np.errstate(all="ignore")  # as in compiled code
    def take(self, reply: Reply) -> None:
        """Update the belief with the reply to the current move."""
        refused, action = self._singled_out(reply), self.action
        self.blamed, self.begun = tuple(refused), {}
        if reply.is_only_a_request:
            tracker.pass_turn(self.belief, action)
            # The agent can only repeat and wait, so a caller who keeps asking for more needs a person.
            self.belief.call.misses += reply.request not in ("repeat", "wait")
            return
        if refused:  # "the time is wrong" is a no to the time, and says nothing about the day
            action, reply = self.names.action(Move("read_back", reads=refused)), replace(reply, answer=False)
        self._keep_attempts(reply)
        # Denying a number does not deny each of its digits.
        mentions = (
            one
            for one in reply.mentions
            if (len(self.names.parts[one.slot]) == 1 if one.denied else one.slot not in self.begun)
        )
        numbered = self.names.numbered_reply(self.model, replace(reply, mentions=tuple(mentions)))
        tracker.update(self.model, self.belief, action, numbered, self.scratch)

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
