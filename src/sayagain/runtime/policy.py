"""A policy, ready to take calls."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import cached_property
from pathlib import Path

import numpy as np

from sayagain.dialog.translate import Names
from sayagain.files import write_text
from sayagain.language.listener import Listener
from sayagain.language.prompts import Phrasebook
from sayagain.models.build import build_model
from sayagain.models.recognizer import Channels, Way
from sayagain.models.tables import SPEECH, Model
from sayagain.policy.decide import Controller
from sayagain.policy.file import PolicyParts, policy_json, read_policy
from sayagain.policy.strategy import Strategy
from sayagain.runtime.call import Call
from sayagain.runtime.log import CallLog
from sayagain.runtime.values import Values
from sayagain.task.schema import Task


class Policy:
    """A strategy, with the task and the confusions that its tracker goes by."""

    def __init__(self, task: Task, channels: Channels, strategy: Strategy) -> None:
        self.task, self.channels, self.strategy = task, channels, strategy
        self._latest: tuple[date, Model] | None = None

    def start(
        self,
        known: Mapping[str, str | None] | None = None,
        candidates: Mapping[str, Iterable[str]] | None = None,
        today: date | None = None,
        *,
        log: CallLog | None = None,
        speaker: str | None = None,
    ) -> Call:
        """`known` values are trusted and not asked for. `candidates` narrows a slot's list for this call.

        The call is written to `log` when it ends, under the ID `speaker`.
        """
        return Call(self, known or {}, candidates or {}, today or date.today(), log, speaker)

    def model_for(self, today: date, candidates: Mapping[str, Sequence[str]]) -> Model:
        if candidates:
            numbers = {
                name: [self.names.numbers[self.names.parts[name][0]][value] for value in values]
                for name, values in candidates.items()
            }
            return build_model(self.task, self.channels, today, numbers)
        latest = self._latest
        if latest is None or latest[0] != today:
            latest = self._latest = today, build_model(self.task, self.channels, today)
        return latest[1]

    @cached_property
    def controller(self) -> Controller:
        return self.strategy.controller(self.task)

    @cached_property
    def names(self) -> Names:
        return Names(self.task)

    @cached_property
    def values(self) -> Values:
        return Values(self.task, self.names)

    @cached_property
    def listener(self) -> Listener:
        return Listener(self.task)

    @cached_property
    def phrasebook(self) -> Phrasebook:
        homophones = {}
        for name, slot in self.task.slots.items():
            sound = self.channels[Way(name, 0, SPEECH)].sound[: len(slot.values)]
            homophones[name] = {
                slot.values[index].value for index in np.flatnonzero(np.bincount(sound)[sound] > 1)
            }
        return Phrasebook(self.task, homophones)

    def save(self, path: str | Path) -> None:
        write_text(Path(path), policy_json(PolicyParts(self.task, self.channels, self.strategy)))


def load_policy(path: str | Path) -> Policy:
    """Read a policy file, and do now all that would keep the first caller waiting."""
    policy = Policy(*read_policy(Path(path)))
    call = policy.start()
    if call.outcome is None:
        call.hear(call.prompt.text)
    return policy
