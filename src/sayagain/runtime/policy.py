"""A policy, ready to take calls."""

import secrets
from collections.abc import Iterable, Mapping
from datetime import date
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from sayagain.collector import collector_paused
from sayagain.dialog.translate import Names
from sayagain.errors import ArgumentError, InputError
from sayagain.files import write_text
from sayagain.kernels import Array
from sayagain.models.build import build_model
from sayagain.models.recognizer import Channels, predict_channels
from sayagain.models.records import record_values
from sayagain.models.tables import Model
from sayagain.phonetics.distance import pack
from sayagain.phonetics.pronounce import NO_TRANSCRIPTIONS, Transcriptions, pronounce, transcription
from sayagain.policy.controller import Controller
from sayagain.policy.file import (
    NOT_STORED,
    VERSION,
    Lineage,
    PolicyParts,
    fingerprint_of,
    names_a_task,
    policy_json,
    policy_path,
    read_policy,
)
from sayagain.policy.ready_made import ready_made_strategy
from sayagain.policy.strategy import Strategy
from sayagain.runtime.call import Call
from sayagain.runtime.rebuilding import rebuilt
from sayagain.runtime.resuming import resumed
from sayagain.runtime.scope import Scope
from sayagain.runtime.state import unpacked_state
from sayagain.runtime.values import Values
from sayagain.slots.open import OpenSlot
from sayagain.slots.slot import Slot
from sayagain.talk.listener import Listener
from sayagain.talk.prompts import Phrasebook, homophones_in
from sayagain.task.load import TaskSource, as_task
from sayagain.task.schema import Task

if TYPE_CHECKING:
    from sayagain.runtime.directory import Directory, People
    from sayagain.runtime.log import CallLog

_DAYS_KEPT, _SCOPES_KEPT = 8, 64
_NO_LINEAGE = Lineage.with_defaults()
_NO_VALUES = (
    "the policy's task lists no values, so it cannot take a live call; give each slot its `values`, then "
    "solve again, or run `sayagain evaluate TASK --policy POLICY --save FILE`"
)


class Policy:
    """A strategy, with the task and the confusions that its tracker goes by. One serves many threads."""

    def __init__(
        self,
        task: Task,
        channels: Channels,
        strategy: Strategy,
        pronunciations: Transcriptions = NO_TRANSCRIPTIONS,
        fingerprint: str | None = None,
        lineage: Lineage = _NO_LINEAGE,
        version: int = VERSION,
    ) -> None:
        """The arguments are those of `PolicyParts`. Missing pronunciations and fingerprint are worked out."""
        self.lineage, self.version = lineage, version
        self.task, self.channels, self.strategy = task, channels, strategy
        self._pronunciations, self._fingerprint = pronunciations, fingerprint
        self.model_for = lru_cache(_DAYS_KEPT)(self._model_for)
        self.scope_for = lru_cache(_SCOPES_KEPT)(partial(Scope, self))
        self._own_channels: dict[tuple[str, str], Channels] = {}

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        """Pickle the policy for a process pool, without the tables that it has built."""
        stored = self._pronunciations, self._fingerprint, self.lineage, self.version
        return type(self), (self.task, self.channels, self.strategy, *stored)

    def __copy__(self) -> Self:
        """Share the tables that have been built, which a copy made by `__reduce__` would build again."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def prepare(self) -> Self:
        """Build now all that would keep the first caller waiting, and return the policy."""
        with collector_paused():
            _ = self.listener, self.phrasebook, self.values, self.controller, self.fingerprint
            _ = self._first_model, self._record_values
            for slot in self.task.slots.values():
                _ = slot.by_any_name
            # A stored policy has yet to load eSpeak NG's voice and the costs of edits.
            pack([pronounce(self.task.name, self.task.language)])
        return self

    def start(
        self,
        known: Mapping[str, object] | None = None,
        candidates: Mapping[str, Iterable[object]] | None = None,
        today: date | str | None = None,
        *,
        options: Mapping[str, Iterable[object]] | None = None,
        directory: "Directory | None" = None,
        log: "CallLog | None" = None,
        speaker: str | None = None,
    ) -> Call:
        """Begin a call, and return it with its first prompt ready.

        `known` values are trusted and not asked for. `candidates` narrows a slot's list for this call.
        `options` are the only values for a slot of any kind, and the agent may name them. The caller is
        looked up in `directory`. Dates such as "tomorrow" count from `today`. The call is written to `log`
        when it ends, under the ID `speaker`. Raises `ValueError` for a slot or a value that the task does not
        have, for a `today` outside the years that a date may have, and for a directory that is missing.
        """
        if not self.task.has_values:
            raise InputError(_NO_VALUES)
        self.check_mask(log)
        self.check_directory(directory)
        day = date.today() if today is None else date.fromisoformat(str(today)[:10])
        who = None if speaker is None else str(speaker)
        call = Call(
            self, day, known or {}, candidates or {}, options or {}, who, directory is not None, directory
        )
        call.log, call.id = log, secrets.token_hex(12)
        if log and call.outcome:
            log.write(call.record())
        return call

    def resume(
        self,
        saved: Mapping[str, Any] | str,
        *,
        directory: "Directory | None" = None,
        log: "CallLog | None" = None,
        take_over: bool = False,
    ) -> Call:
        """Go on with a call from `call.save()`, or from its JSON text, and return it.

        It must be this policy's call or that of one which this was updated from, unless `take_over` is set.
        The call is written to `log` when it ends, unless it had ended before. Raises `StateError` if it is
        damaged or another policy's, and `ValueError` if its caller is yet to be found and there is no
        `directory`.
        """
        self.check_mask(log)
        if directory is not None:
            self.check_directory(directory)
        call = resumed(self, unpacked_state(saved), directory, take_over)
        if call.course.identification and directory is None and not (call.identity or call.outcome):
            raise ArgumentError("this call's caller is not yet identified, so give `resume` the directory")
        call.log = None if call.reopened else log
        if log and call.ended_on_resuming:
            log.write(call.record())
        return call

    def answers_for(self, fingerprint: str) -> bool:
        """Tell whether a fingerprint is this policy's, or that of one which this was updated from."""
        return fingerprint == self.fingerprint or fingerprint in self.lineage.replaces

    def directory(self, people: "People") -> "Directory":
        """Index the people who may call, from a table's path or from a dict for each, for `start`.

        Raises `InputError` if they cannot be read, and `ValueError` if the task has no `identify`.
        """
        from sayagain.runtime.directory import Directory  # Most tasks need no reader of tables.

        with collector_paused():
            return Directory(self.task, people)

    def check_directory(self, directory: "Directory | None") -> None:
        """Refuse a directory made for another task, and the lack of one where strangers are turned away."""
        identify = self.task.identify
        if directory is None:
            if identify and identify.unknown == "transfer":
                raise ValueError("this task identifies its callers, so it needs a directory of people")
        elif not hasattr(directory, "identify"):
            raise TypeError("give a directory that `policy.directory` has made")
        elif identify is None or directory.identify.match != identify.match:
            raise ValueError("the directory was made for another task")

    def channels_for(self, name: str, slot: Slot) -> Channels:
        """Predict how a slot is heard once a call's options have changed it."""
        key = name, slot.model_dump_json()
        if (channels := self._own_channels.get(key)) is None:
            channels = predict_channels(self.task.model_copy(update={"slots": {name: slot}}))
            self._own_channels = dict([*self._own_channels.items(), (key, channels)][-_SCOPES_KEPT:])
        return channels

    def masked_slots(self, log: "CallLog | None") -> frozenset[str]:
        """Find the slots to mask in a log. With any, free text is masked too, since it may hold theirs."""
        named = self.task.sensitive_slots | (log.mask if log else frozenset())
        free = (
            name
            for name, slot in self.task.slots.items()
            if isinstance(slot, OpenSlot) and slot.takes_any_words
        )
        return named.union(free) if named else named

    def check_mask(self, log: "CallLog | None") -> None:
        """Refuse a log that masks an unknown slot, since it would leak the slot that was meant."""
        for name in log.mask if log else ():
            self.values.check_slot(name)

    def matching(self, wishes: Mapping[str, str]) -> list[dict[str, str]]:
        """Return the database's records with these values, in its order."""
        records, names = self.task.database.records if self.task.database else (), self.names
        wanted = [names.numbers[names.parts[name][0]][value] for name, value in wishes.items() if records]
        columns = [names.slots.index(name) for name in wishes if records]
        return [
            records[row] for row in np.flatnonzero((self._record_values[:, columns] == wanted).all(axis=1))
        ]

    def _model_for(self, today: date) -> Model:
        built_on, model = self._first_model
        dated = [name for name, slot in self.task.slots.items() if slot.depends_on_today]
        return (
            rebuilt(model, self.task, self.channels, today, dated) if dated and today != built_on else model
        )

    @cached_property
    def _first_model(self) -> tuple[date, Model]:
        today = date.today()
        return today, build_model(self.task, self.channels, today)

    @cached_property
    def _record_values(self) -> Array:
        return record_values(self.task)

    @cached_property
    def fingerprint(self) -> str:
        """The hash of the file that the policy was read from, or else of the one that it would write."""
        return self._fingerprint or fingerprint_of(self.file_text().encode())

    @cached_property
    def controller(self) -> Controller:
        return self.strategy.controller(self.task)

    @cached_property
    def names(self) -> Names:
        return Names(self.task)

    @cached_property
    def values(self) -> Values:
        return Values(self.task)

    @cached_property
    def listener(self) -> Listener:
        return Listener(self.task, self._pronunciations)

    @cached_property
    def homophones(self) -> dict[str, set[str]]:
        return homophones_in(self.task, self.channels, self.task.slots)

    @cached_property
    def phrasebook(self) -> Phrasebook:
        return Phrasebook(self.task, self.homophones)

    def file_text(self) -> str:
        """Return the text that `save` writes."""
        values = (value for slot in self.task.slots.values() if slot.needs_values for value in slot.values)
        texts = (text for value in values for text in (value.value, *value.synonyms))
        self._pronunciations = {
            text: transcription(text, self.task.language, self._pronunciations) for text in texts
        }
        return policy_json(
            PolicyParts(self.task, self.channels, self.strategy, self._pronunciations, None, self.lineage)
        )

    def save(self, path: str | Path) -> None:
        """Write the policy to a file. A failure raises `OSError` and leaves any earlier file whole."""
        write_text(Path(path), self.file_text())


def policy_for(task: TaskSource) -> Policy:
    """Return a policy that needs no training, ready for its first call.

    `task` is a path, a bundled example's name, a dict of what a task file would hold, or a `Task`.
    Raises `InputError` if it cannot be read or is not valid.
    """
    with collector_paused():
        task = as_task(task)
        # Only the task is hashed, so that a saved call still resumes under a release with another scorer.
        fingerprint = fingerprint_of(task.model_dump_json(exclude_defaults=True, exclude=NOT_STORED).encode())
        return Policy(task, predict_channels(task), ready_made_strategy(), fingerprint=fingerprint).prepare()


def as_policy(policy: Policy | str | Path) -> Policy:
    return policy if isinstance(policy, Policy) else load_policy(policy)


def load_policy(path: str | Path) -> Policy:
    """Read a policy file, or the `policy.json` in a folder, and return the policy ready for its first call.

    A task's file or name gives `policy_for` that task.
    Raises `InputError` if the file is missing, damaged or from a newer release, or if it lists no values.
    """
    if names_a_task(path):
        return policy_for(path)
    path = policy_path(path)
    with collector_paused():
        policy = Policy(*read_policy(path))
        if not policy.task.has_values:
            raise InputError(_NO_VALUES, path)
        return policy.prepare()
