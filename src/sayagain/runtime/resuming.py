"""Taking a new call through the turns of a recorded one."""

from typing import TYPE_CHECKING

from sayagain.language.meaning import Move
from sayagain.runtime.call import Call
from sayagain.runtime.course import MOST_WAITS
from sayagain.runtime.records import CallRecord

if TYPE_CHECKING:
    from sayagain.runtime.directory import Directory
    from sayagain.runtime.policy import Policy


def before_turns(policy: "Policy", record: CallRecord, directory: "Directory | None" = None) -> Call:
    """Begin a call as a recorded one began."""
    known, candidates, options = record.known_values, record.candidates, record.options
    return Call(
        policy, record.today, known, candidates, options, record.speaker, record.identifies, directory
    )


def replayed(policy: "Policy", record: CallRecord, directory: "Directory | None") -> Call:
    """Return a call that stands where a recorded one did, or raise `LookupError` or `ValueError`."""
    if len(record.turns) > policy.task.turn_limit + MOST_WAITS + 1:
        raise ValueError("there are more turns than the task allows")
    if record.identifies and policy.task.identify is None:
        raise ValueError("the task identifies nobody")
    call = before_turns(policy, record, directory)
    call.reopened = record.reopened
    if identification := call.course.identification:
        identification.recorded = record.identified
    for number, turn in enumerate(record.turns):
        if any(mention.part < 0 for mention in turn.heard.mentions):
            raise ValueError("no slot has such a part")
        _take_host_steps(call, record, number)
        call.follow(turn.move)
        call.take(turn.heard)
        if call.engine.belief.call.turns > policy.task.turn_limit:
            raise ValueError("there are more turns than the task allows")
    _take_host_steps(call, record, len(record.turns))
    call.follow(record.last_move)
    if identification:
        identification.recorded = None
    if record.outcome == "abandoned" and call.outcome != "abandoned":  # else the caller cancelled
        call.hang_up()
    if call.outcome != record.outcome:
        raise ValueError("the last move does not lead to the outcome")
    return call


def _take_host_steps(call: Call, record: CallRecord, turn: int) -> None:
    for step in (step for step in record.host_steps if step.turn == turn):
        outcome = call.outcome
        call.outcome = "completed" if step.reopens else None  # whatever a changed tracker has made of it
        if step.act == "offer":
            move = call.move
            call.offer(step.slot, step.values)
            call.outcome = outcome if call.move == move else call.outcome
        else:
            value = call.course.scope.values.given(step.slot, step.values[0])
            call.engine.follow(Move("confirm", reads={step.slot: value}))
            call.reject(step.slot, step.say)
