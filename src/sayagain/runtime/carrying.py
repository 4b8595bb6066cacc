"""Going on with a call that began under another task.

A slot whose part in the call no longer fits, as when the caller named a value that has since been removed, is
taken out of the whole call and asked for again. So no yes lands on another value, and the rest is kept.
"""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from sayagain.dialog.exchange import Reply
from sayagain.language.meaning import FAINT, Move
from sayagain.runtime.call import Call
from sayagain.runtime.moves import always_needed, check_value
from sayagain.runtime.records import CallRecord, TurnRecord
from sayagain.runtime.resuming import MISFITS, replayed
from sayagain.slots.slot import Slot
from sayagain.task.schema import Task

if TYPE_CHECKING:
    from sayagain.runtime.directory import Directory
    from sayagain.runtime.policy import Policy

_NOTHING_ASKED = Move("greet")
"""A reply to this can give values, but a yes or a no means nothing."""


def carried_over(policy: "Policy", record: CallRecord, directory: "Directory | None") -> Call:
    """Return a call that keeps all of a record that fits the policy's task.

    A completed call reopens if it now lacks a value. An open one is transferred if none of a slot's
    candidates or options is left.
    """
    task, record = policy.task, _with_host_lists(policy, record)
    turns = tuple(replace(turn, heard=_among_valid(policy, record, turn.heard)) for turn in record.turns)
    goes_on_identifying = record.identifies and bool(directory is not None or record.identified)
    identifies = task.identify is not None and (goes_on_identifying or task.identify.unknown == "transfer")
    record = replace(record, turns=turns, identifies=identifies)
    unlisted = set(_naming_unlisted(policy, record))
    may_fit = [name for name in task.slots if name not in unlisted]

    def replay(slots: Collection[str]) -> Call:
        call = replayed(policy, _about(record, slots, task), directory)
        for name in slots:
            if held := call.engine.held(name):
                check_value(call.course.scope.task, name, held, record.today)
        return call

    with suppress(*MISFITS):
        return replay(may_fit)
    # Some slot does not fit, so add them one at a time and leave out each that fails.
    kept: list[str] = []
    for name in may_fit:
        with suppress(*MISFITS):
            replay([*kept, name])
            kept.append(name)
    return replay(kept)


def _with_host_lists(policy: "Policy", record: CallRecord) -> CallRecord:
    """Keep what the host gave as far as it still fits. A listed value that had an ID goes by that."""
    slots = policy.task.slots

    def listed(name: str, text: str | None) -> str | None:
        """Give the present name of a value that was on a slot's list, if it still is."""
        parts = policy.values.parts(name, record.ids.get(name, {}).get(text or "", text))
        return parts[0] if parts else None

    def options(name: str, given: Iterable[str | None]) -> tuple[str, ...]:
        ids = record.ids.get(name, {})
        texts = (listed(name, text) if text in ids else text for text in given)
        kept = tuple(text for text in texts if text)
        with suppress(*MISFITS):
            policy.scope_for(record.today, (), ((name, kept),) if kept else ())
            return kept
        return ()

    candidates = {
        name: tuple(filter(None, (listed(name, text) for text in texts)))
        for name, texts in record.candidates.items()
        if name in slots and slots[name].is_closed_list
    }
    first = {name: options(name, texts) for name, texts in record.options.items() if name in slots}
    steps = [
        replace(step, values=options(step.slot, step.values)) if step.act == "offer" else step
        for step in record.host_steps
        if step.slot in slots
    ]
    latest = candidates | first | {step.slot: step.values for step in steps if step.act == "offer"}
    if record.outcome is None and not all(latest.values()):
        record = replace(record, outcome="transferred", last_move=Move("transfer"))
    renamed = {
        name: listed(name, text) or ""
        for name, text in record.known_values.items()
        if name in slots and text in record.ids.get(name, ())
    }
    return replace(
        record,
        overruled={**record.overruled, **renamed},
        candidates={name: texts for name, texts in candidates.items() if texts},
        options={name: texts for name, texts in first.items() if texts},
        host_steps=tuple(step for step in steps if step.values),
    )


def _slots_with_options(record: CallRecord) -> set[str]:
    return {*record.options, *(step.slot for step in record.host_steps if step.act == "offer")}


def _naming_unlisted(policy: "Policy", record: CallRecord) -> Iterator[str]:
    """Yield the slots for which the agent has named, or is about to, a value that their list has lost."""
    named = [(wish.slot, wish.nearest) for turn in record.turns for wish in turn.heard.unavailable]
    named += [(name, record.last_move.offered) for name in record.last_move.asks[:1]]
    with_options = _slots_with_options(record)
    for name, values in named:
        slot = policy.task.slots.get(name)
        if slot and slot.is_closed_list and name not in with_options:
            if any(policy.values.parts(name, value[0]) != value for value in values):
                yield name


def _among_valid(policy: "Policy", record: CallRecord, reply: Reply) -> Reply:
    """Drop the runners-up that a slot no longer takes, and guesses and denials of such values."""
    with_options, mentions = _slots_with_options(record), []
    for mention in reply.mentions:
        slot, values = policy.task.slots.get(mention.slot), [value for value, _ in mention.hypotheses]
        is_whole = not (mention.attempt and mention.attempt.is_partial)
        if slot and (slot.is_closed_list or slot.is_open) and is_whole and mention.slot not in with_options:
            valid = {value for value in values if policy.values.parts(mention.slot, value) == (value,)}
            if values[0] not in valid and (mention.denied or mention.trust < FAINT):
                continue
            mention = mention.among({values[0], *valid})
        mentions.append(mention)
    return replace(reply, mentions=tuple(mentions))


def _about(record: CallRecord, slots: Collection[str], task: Task) -> CallRecord:
    """Take out of a record all that was said and known about any other slots. Each turn keeps its place."""
    outcome, last_move = record.outcome, _last_move(record.last_move, slots, task)
    if outcome == "completed" and last_move.act != "finish":
        outcome = None
    found = {name for each in record.identified for name in each.values}
    return replace(
        record,
        outcome=outcome,
        turns=tuple(_turn_about(turn, slots) for turn in record.turns),
        last_move=last_move,
        known=tuple(name for name in record.known if name in slots),
        host_steps=tuple(step for step in record.host_steps if step.act == "offer" or step.slot in slots),
        identified=record.identified if found.issubset(slots) else (),
    )


def _turn_about(turn: TurnRecord, slots: Collection[str]) -> TurnRecord:
    move, heard = _move_about(turn.move, slots), turn.heard
    reply = replace(
        heard,
        mentions=tuple(each for each in heard.mentions if each.slot in slots),
        unavailable=tuple(each for each in heard.unavailable if each.slot in slots),
        changes={name: text for name, text in heard.changes.items() if name in slots},
        out_of_range=heard.out_of_range if heard.out_of_range in slots else "",
    )
    if move != turn.move and not move.reads:
        reply = replace(reply, answer=None, answer_score=None, restates=False, picks=False)
    is_emptied = not (reply.mentions or reply.answer is not None) and (move, reply) != (turn.move, heard)
    if is_emptied and reply.request in (None, "skip", "options"):
        reply = Reply(request="repeat")  # which counts as no miss
    return TurnRecord(move, reply)


def _move_about(move: Move, slots: Collection[str]) -> Move:
    asks = tuple(name for name in move.asks if name in slots)
    reads = {name: value for name, value in move.reads.items() if name in slots}
    if (asks, reads) == (move.asks, move.reads):
        return move
    if asks and not reads:
        return Move("ask" if len(asks) == 1 else "ask_open", asks)
    if reads and move.act == "ask_confirm" and not asks:
        return Move("ground", reads=reads)
    return replace(move, asks=asks, reads=reads) if reads or move.act == "finish" else _NOTHING_ASKED


def _last_move(move: Move, slots: Collection[str], task: Task) -> Move:
    """Give the move that the next reply will answer, although the caller may have heard the old one."""
    kept, about = _move_about(move, slots), (*move.asks, *move.reads)
    lost = [name for name in about if name in task.slots and name not in slots]
    if move.act == "finish":
        missing = [*lost, *(name for name in always_needed(task) if name not in kept.reads)]
        return Move("ask", (missing[0],)) if missing else kept
    if kept == move:
        return move
    if kept is _NOTHING_ASKED and lost and _can_stand_for(move, task.slots[lost[0]]):
        return Move("ask", (lost[0],))
    others = [name for name in about if name not in slots]
    if any(_may_be_mistaken(other, name, task) for other in others for name in kept.asks):
        kept = _NOTHING_ASKED
    return replace(kept, is_withdrawn=True)


def _may_be_mistaken(other: str, name: str, task: Task) -> bool:
    """Tell whether a value for one slot, which may be gone, could be taken for another's."""
    if other not in task.slots:
        return True
    one, another = task.slots[other], task.slots[name]
    return one.shares_values_with(another) or not (one.is_closed_list or another.is_closed_list)


def _can_stand_for(move: Move, slot: Slot) -> bool:
    """Tell whether a question can replace a move. A yes or no to a check must not fill a slot or skip it."""
    was_a_question = bool(move.asks) and not (move.options or move.reads)
    return was_a_question or not (slot.is_yes_or_no or slot.skippable)
