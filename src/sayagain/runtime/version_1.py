"""Migrating a saved call of version 1, which holds acts and replies by number, but not the values read out.

Those are worked out by tracking the call again. A value counts as shown only if the caller named it and no
rival comes near, or if the policy goes by the last value heard, since then any tracker would have held it.
A yes to any other value is left out, and a prompt that is still open becomes a question for the value.
"""

from dataclasses import dataclass, replace
from datetime import date
from itertools import accumulate
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, NonNegativeInt, TypeAdapter, with_config

from sayagain.acts import ACCEPT, ASK_PIECE, CHOOSE, FINISH, QUERY, TRANSFER, Method
from sayagain.dialog.action import Action, fill_action
from sayagain.dialog.belief import LIKELIEST
from sayagain.dialog.exchange import Reply
from sayagain.dialog.translate import Names
from sayagain.language.meaning import Mention, Move
from sayagain.runtime.call import Call
from sayagain.sets import has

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
        steps = [step for step in self.steps if step[0] not in (ACCEPT, QUERY)]
        named: set[tuple[str, int, str | None]] = set()
        step = steps.pop(0)
        for packed in self.replies:
            reply, (move, is_shown) = _reply(packed, call.names), _move(call, step, named)
            if reply.answer and not is_shown:
                reply = replace(reply, answer=None)
            call.follow(move)
            call.take(reply)
            named |= {
                (each.slot, each.part, each.hypotheses[0][0]) for each in reply.mentions if not each.denied
            }
            if reply.request == "person":
                return
            is_repeated = (
                reply.is_only_a_request and call.engine.belief.call.turns < call.policy.task.turn_limit
            )
            step = step if is_repeated else steps.pop(0)
        if steps:
            raise ValueError("there are more steps than replies")
        move, is_shown = _move(call, step, named)
        if step[0] == FINISH and not is_shown:
            return  # the policy has decided afresh, without any yes that could not be placed
        call.follow(move if is_shown else _question(call, move, named))
        if self.hung_up:
            call.hang_up()


def _move(call: Call, step: _Step, named: set[tuple[str, int, str | None]]) -> tuple[Move, bool]:
    """Work out the move that a step stands for, and whether all that it said is shown."""
    (act, slot, others), engine, action = step, call.engine, Action.new()
    if act == TRANSFER:
        return Move("transfer"), True
    fill_action(engine.model, engine.belief, action, act, slot, others)
    move = call.names.move(engine.belief, action)
    if action.reads & ~engine.belief.call.held or (
        act == CHOOSE and min(action.first_option, action.second_option) < 0
    ):
        return Move("ask", (*move.reads, *move.asks)[:1]), False
    if act == CHOOSE or (act == ASK_PIECE and has(engine.belief.call.held, slot)):
        return move, False  # the options, and the doubtful piece, were the tracker's own choice
    is_complete = (
        act != FINISH or not engine.model.form.must_confirm & action.reads & ~engine.belief.call.confirmed
    )
    return move, is_complete and all(_is_shown(call, name, named) for name in move.reads)


def _is_shown(call: Call, name: str, named: set[tuple[str, int, str | None]]) -> bool:
    belief, index = call.engine.belief, call.names.slots.index(name)
    if belief.call.holding != LIKELIEST or has(belief.call.known, index):
        return True
    value, slot = call.names.held(belief, name), belief.slots[index]
    was_named = all((name, part, piece) in named or piece is None for part, piece in enumerate(value))
    return was_named and slot.probability >= _CLEAR_LEAD * slot.runner_up_probability


def _question(call: Call, move: Move, named: set[tuple[str, int, str | None]]) -> Move:
    """Ask for the first of a move's values that is not shown, so that no yes can land on another."""
    unshown = [name for name in move.reads if not _is_shown(call, name, named)]
    return Move("ask", (*unshown, *move.asks)[:1])


def _reply(packed: _Reply, names: Names) -> Reply:
    answer, answer_score, mentions, request, silent = packed
    return Reply(answer, answer_score, tuple(_mention(each, names) for each in mentions), request, silent)


def _mention(packed: _Mention, names: Names) -> Mention:
    part, hypotheses, marked, denied, trust, method = packed
    slot, values = (
        names.owners[part],
        tuple((names.values[part][number], score) for number, score in hypotheses),
    )
    return Mention(slot, values, part - names.parts[slot].start, marked, denied, trust, method)
