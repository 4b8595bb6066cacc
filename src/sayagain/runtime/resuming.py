"""Going on with a saved call, by taking a new one through its turns."""

from dataclasses import replace
from typing import TYPE_CHECKING

from sayagain.inputs import limits
from sayagain.language.meaning import Move
from sayagain.runtime.call import Call, CallEnded
from sayagain.runtime.course import MOST_WAITS
from sayagain.runtime.records import CallRecord, record_reader
from sayagain.runtime.state import SavedCall, StateError, unpacked_state

if TYPE_CHECKING:
    from sayagain.runtime.directory import Directory
    from sayagain.runtime.policy import Policy

MISFITS = LookupError, ValueError, OverflowError, CallEnded
"""What replaying raises for a record that does not fit the task."""


def resumed(policy: "Policy", saved: SavedCall, directory: "Directory | None", take_over: bool) -> Call:
    """Return a saved call as it stands under a policy. Raises `StateError`."""
    is_own, is_numbered = saved.fingerprint == policy.fingerprint, saved.version == 1
    if is_numbered:  # Its values are numbers, which only the policy that saved it can turn into names.
        can_carry_over = bool(policy.lineage.numbering) and policy.lineage.replaces[-1:] == (
            saved.fingerprint,
        )
    else:
        can_carry_over = take_over or policy.answers_for(saved.fingerprint)
    if not (is_own or can_carry_over):
        raise StateError("the call was saved by another policy")
    try:
        if is_own and is_numbered:
            return _migrated(policy, saved.text)
        if is_own:
            return replayed(policy, _record(saved), directory)
        # These lead back to this module, so they cannot be imported at its top.
        from sayagain.runtime.carrying import carried_over
        from sayagain.runtime.updating import predecessor_of

        if is_numbered:
            saved = unpacked_state(_migrated(predecessor_of(policy), saved.text).save())
        call = carried_over(policy, record := _record(saved), directory)
        call.ended_on_resuming = record.outcome is None and call.outcome is not None
        return call
    except MISFITS:
        raise StateError("the saved call is damaged") from None  # the cause may quote a value


def _record(saved: SavedCall) -> CallRecord:
    record = record_reader().validate_json(saved.text)
    return record if record.id.isalnum() else replace(record, id="")


def _migrated(policy: "Policy", text: bytes) -> Call:
    from sayagain.runtime.version_1 import FirstVersion  # Few processes need it.

    saved = FirstVersion.read(text)
    call = policy.start(saved.known, saved.named_candidates(policy.names), saved.today, speaker=saved.speaker)
    saved.replay(call)
    return call


def before_turns(policy: "Policy", record: CallRecord, directory: "Directory | None" = None) -> Call:
    """Begin a call as a recorded one began."""
    known, candidates, options = record.known_values, record.candidates, record.options
    return Call(
        policy, record.today, known, candidates, options, record.speaker, record.identifies, directory
    )


def replayed(policy: "Policy", record: CallRecord, directory: "Directory | None") -> Call:
    """Return a call that stands where a recorded one did, or raise `LookupError` or `ValueError`."""
    if len(record.turns) > limits.TURNS + MOST_WAITS + 1:  # the task's own limit may have been lowered since
        raise ValueError("there are more turns than any task allows")
    if record.identifies and policy.task.identify is None:
        raise ValueError("the task identifies nobody")
    call = before_turns(policy, record, directory)
    call.reopened, call.id = record.reopened, record.id
    if identification := call.course.identification:
        identification.recorded = record.identified
    for number, turn in enumerate(record.turns):
        if any(mention.part < 0 for mention in turn.heard.mentions):
            raise ValueError("no slot has such a part")
        _take_host_steps(call, record, number)
        call.follow(turn.move)
        call.take(turn.heard)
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
