"""Migrating a saved call of version 1, which holds acts and replies by number, but not the values read out.

Those are worked out by tracking the call again. A value counts as shown if it is the caller's last word on
the slot and no rival comes near, or if the policy goes by the last value heard. A prompt with any other
value becomes a question, so that no yes or no lands on it. If that was the closing words, the call reopens.
"""

from dataclasses import dataclass, replace
from datetime import date
from itertools import accumulate, chain
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, NonNegativeInt, TypeAdapter, with_config

from sayagain.acts import ACCEPT, QUERY, SPEECH, TABLE, TRANSFER, Method, act_named
from sayagain.dialog.action import Action, fill_action
from sayagain.dialog.belief import LIKELIEST
from sayagain.dialog.exchange import Reply
from sayagain.dialog.translate import Names
from sayagain.language.meaning import FAINT, UNHEARD, Mention, Move, PartValues
from sayagain.models.tables import value_of, vocabulary_of
from sayagain.runtime.beliefs import slot_belief
from sayagain.runtime.call import Call
from sayagain.sets import NONE, has

_CLEAR_LEAD = 3.0
"""A value is shown if it is this many times as likely as the next."""

_Step = tuple[NonNegativeInt, int, NonNegativeInt]
"""An act, its slot, and the other slots that it asks for."""
_Hypotheses = Annotated[list[tuple[NonNegativeInt, float | None]], Field(min_length=1)]
_Mention = tuple[NonNegativeInt, _Hypotheses, bool, bool, float, Method]
_Reply = tuple[bool | None, float | None, list[_Mention], Literal["repeat", "person"] | None, bool]


@with_config(ConfigDict(allow_inf_nan=False))
@dataclass(frozen=True)
class FirstVersion:
    today: date
    speaker: str | None
    known: dict[str, str | None]
    candidates: dict[str, list[NonNegativeInt]]
    """Each value's number, less the one before it."""
    steps: list[_Step]
    replies: list[_Reply]
    hung_up: bool

    @staticmethod
    def read(text: bytes) -> "FirstVersion":
        return TypeAdapter(FirstVersion).validate_json(text)

    def named_candidates(self, names: Names) -> dict[str, list[str | None]]:
        return {
            name: [names.values[names.parts[name][0]][number] for number in accumulate(gaps)]
            for name, gaps in self.candidates.items()
        }

    def replay(self, call: Call) -> None:
        """Take a call that has just begun through the saved turns."""
        steps = iter([step for step in self.steps if step[0] not in (ACCEPT, QUERY)])
        replay, step = _Replay(call), next(steps, None)
        if len(self.replies) > call.policy.task.turn_limit:
            raise ValueError("there are more turns than the task allows")
        for packed in self.replies:
            reply = _reply(packed, call.engine.names)
            replay.take_turn(_move(call, step), reply)
            if reply.request == "person":
                return
            if not reply.is_only_a_request or call.engine.belief.call.turns == call.policy.task.turn_limit:
                step = next(steps, None)
        if next(steps, None):
            raise ValueError("there are more steps than replies")
        replay.end_on(_move(call, step))
        if self.hung_up:
            call.hang_up()


class _Replay:
    """A call that is being tracked again, with what its caller's own words bear out."""

    def __init__(self, call: Call) -> None:
        self.call = call
        self._named: dict[tuple[str, int], list[str | None]] = {}
        """For each part, its last N-best list, with each entry followed by its homophones."""
        self._refused: set[tuple[str, int, str | None]] = set()
        """The pieces of the values that got a no, and have not been named since."""
        self._lost: set[str] = set()
        """The slots for which a yes or no had to be left out, so that their values are in doubt."""
        self._doubted: set[str] = set()
        """The slots that were read out and got some other reply than a yes, which counts for a homophone."""

    def take_turn(self, move: Move, reply: Reply) -> None:
        unshown = self._unshown(move)
        if move.options and (reply.answer is False or (UNHEARD,) in move.options):
            unshown = list(move.asks)  # a pick names its value, but "neither" does not
        if reply.answer is False and unshown:  # it may have been about any of the values
            self._lost.update(move.reads)
        if reply.answer is not None:
            self._lost.update(unshown)
        if reply.answer is False:
            self._refused |= {(name, *each) for name in move.reads for each in enumerate(move.reads[name])}
        if TABLE[act_named(move.act)].wants_yes_or_no and not (reply.answer or reply.silent or reply.request):
            self._doubted.update(move.reads)
        shown = {name: value for name, value in move.reads.items() if name not in unshown}
        if shown and reply.answer:  # a yes to all is a yes to each
            self.call.follow(replace(move, reads=shown))
        else:
            self.call.follow(_as_question(move, unshown))
        self.call.take(reply)
        for each in reply.mentions:
            if not each.denied and each.trust >= FAINT:
                groups = (self._alike(each.slot, each.part, value) for value, _ in each.hypotheses)
                self._named[each.slot, each.part] = list(chain.from_iterable(groups))
                self._refused.discard((each.slot, each.part, each.hypotheses[0][0]))

    def end_on(self, move: Move) -> None:
        """Make the last saved move current, or else a question in its place."""
        call, unshown = self.call, self._unshown(move)
        holds_asked = set(move.asks) & set(call.engine.names.slots_in(call.engine.belief.call.held))
        if move.options or (move.piece and holds_asked):
            unshown = list(move.asks)  # the options and their order, or the piece, were the tracker's choice
        call.reopened = move.act == "finish" and bool(unshown)
        call.follow(_as_question(move, unshown))

    def _unshown(self, move: Move) -> list[str]:
        unshown = [name for name, value in move.reads.items() if not self._is_shown(name, value)]
        if move.act != "finish":
            return unshown
        call, form = self.call.engine.belief.call, self.call.engine.model.form
        missing = 0 if form.is_search else form.required & ~call.held
        unconfirmed = form.must_confirm & call.held & ~call.confirmed
        return [*unshown, *self.call.engine.names.slots_in(missing | unconfirmed)]

    def _is_shown(self, name: str, value: PartValues) -> bool:
        engine, index = self.call.engine, self.call.engine.index(name)
        if not has(engine.belief.call.held, index) or name in self._lost:
            return False
        if engine.belief.call.holding != LIKELIEST or has(engine.belief.call.known, index):
            return True
        same = {value}
        if len(value) == 1 and name not in self._doubted:  # the spelling that was heard breaks their tie
            same |= {(each,) for each in self._alike(name, 0, value[0])}
        rival = max((chance for each, chance in slot_belief(engine, name) if each not in same), default=0.0)
        is_named = value == (None,) or all(self._is_named(name, *each) for each in enumerate(value))
        return is_named and engine.belief.slots[index].probability >= _CLEAR_LEAD * rival

    def _is_named(self, name: str, part: int, piece: str | None) -> bool:
        """Tell whether a piece is in its part's last N-best list, with only refused ones before it."""
        for value in self._named.get((name, part), ()):
            if value == piece or (name, part, value) not in self._refused:
                return value == piece
        return False

    def _alike(self, name: str, part: int, piece: str | None) -> list[str | None]:
        """List a piece, and then the others that sound the same."""
        model, names = self.call.engine.model, self.call.engine.names
        position = names.parts[name][part]
        vocabulary = vocabulary_of(model, position, SPEECH)
        sound = value_of(model, vocabulary, names.numbers[position][piece]).sound
        row = value_of(model, vocabulary, sound)
        return [piece, *(names.values[position][each] for each in (sound, *row.source[: row.homophones]))]


def _move(call: Call, step: _Step | None) -> Move:
    """Work out the move that a step stands for, with the values that are held now."""
    if step is None:
        raise ValueError("there are more replies than steps")
    (act, slot, others), engine, action = step, call.engine, Action.new()
    slots = len(engine.names.slots)
    if act >= len(TABLE) or not NONE <= slot < slots or others >> slots:
        raise ValueError("the step is not one of the task's")
    if act == TRANSFER:
        return Move("transfer")
    fill_action(engine.model, engine.belief, action, act, slot, others)
    return engine.names.move(engine.belief, action)


def _as_question(move: Move, unshown: list[str]) -> Move:
    """Replace a move with values that are not shown. It keeps its question, which the caller has heard."""
    return Move("ask", (*move.asks, *unshown)[:1]) if unshown else move


def _reply(packed: _Reply, names: Names) -> Reply:
    answer, answer_score, mentions, request, silent = packed
    return Reply(answer, answer_score, tuple(_mention(each, names) for each in mentions), request, silent)


def _mention(packed: _Mention, names: Names) -> Mention:
    part, hypotheses, marked, denied, trust, method = packed
    slot = names.owners[part]
    values = tuple((names.values[part][number], score) for number, score in hypotheses)
    return Mention(slot, values, part - names.parts[slot].start, marked, denied, trust, method)
