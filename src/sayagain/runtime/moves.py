"""Checking that a move or a value from outside, as in a saved call, is one of the task's."""

from datetime import date

from sayagain.acts import ASK, ASK_PIECE, CHOOSE, FINISH, RELAX, TABLE, TRANSFER, act_named
from sayagain.inputs import limits
from sayagain.language.meaning import Move, PartValues
from sayagain.runtime.values import no_such_value
from sayagain.task.schema import Task

_SOME = range(1, limits.SLOTS + 1)
_SLOTS_ASKED = {"nothing": [0], "anything": [0], "slot": [1], "piece": [1], "others": _SOME}
_SLOTS_READ = {"nothing": [0], "slot": [1], "heard": _SOME, "all": range(limits.SLOTS + 1)}


def always_needed(task: Task) -> list[str]:
    """List the slots that every completed call has a value for."""
    matched = task.identify.match if task.identify else ()
    return [
        name
        for name, slot in task.slots.items()
        if not (task.database or slot.optional or slot.skippable or slot.when or name in matched)
    ]


def check_move(move: Move, task: Task, today: date) -> None:
    """Raise `ValueError` unless a move asks, reads out and offers what its act's row says."""
    number = act_named(move.act, move.piece is not None)
    act = TABLE[number]
    if not (
        (act.takes_turn or number in (FINISH, TRANSFER))
        and len(move.asks) in _SLOTS_ASKED[act.asks]
        and len(move.reads) in _SLOTS_READ[act.reads]
        and len(move.options) == 2 * (number == CHOOSE)
        and (number == ASK or not move.offered)
        and (move.piece is None or (number == ASK_PIECE and move.piece.start >= 0))
        and (number != RELAX or all(task.allows_any(task.slots[name]) for name in move.reads))
        and (number != FINISH or move.reads.keys() >= set(always_needed(task)))
        and move.attempt >= 0
    ):
        raise ValueError(f"the move does not suit the act {move.act}")
    for name, value in (*move.reads.items(), *((move.asks[0], each) for each in move.offered)):
        check_value(task, name, value, today)


def check_value(task: Task, name: str, parts: PartValues, today: date) -> None:
    slot, pieces = task.slots[name], [part or "" for part in parts]
    if not slot.is_closed_list and not slot.is_valid(pieces, today):
        raise no_such_value(task, name, slot.join(pieces))
