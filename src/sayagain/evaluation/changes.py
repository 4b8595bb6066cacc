"""Edits to a task that clearly help, each with its simulated gain on the same callers.

Both sides run the ready-made policy, since a trained one cannot use what its task left out. Edits are
screened on one set of callers and measured on another, so that a lucky one does not keep its luck.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, Literal

import numpy as np

from sayagain.acts import SPEECH, SPELL
from sayagain.evaluation.scores import Scores
from sayagain.evaluation.study import Study
from sayagain.kernels import Array
from sayagain.models.build import build_model
from sayagain.models.channel import Channel, spelling_channel
from sayagain.models.recognizer import Way, is_spoken, spoken_values
from sayagain.models.scores import uses_scores
from sayagain.phonetics.spelling import letters
from sayagain.policy.ready_made import ready_made_strategy
from sayagain.progress import Progress, quiet
from sayagain.simulation.calls import Models
from sayagain.simulation.simulator import Player
from sayagain.slots.slot import Slot
from sayagain.task.schema import FORM_ACTS, SEARCH_ACTS, Task
from sayagain.task.settings import with_settings

_SLOTS_TRIED = 4
_ROWS_REBUILT = 400_000
"""Each edit builds the tables again, so very long lists get fewer."""
_RUNS_TO_MEASURE = 4
_LEAST_GAIN = 0.005
"""As a share of what a success earns. A smaller gain is within what any wrong assumption could undo."""
_LONGEST_SPELLED = 5_000
"""Comparing the spellings of a longer list would take longer than the whole report may."""
_STAGE = "Trying changes to the task"


@dataclass(frozen=True)
class TaskEdit:
    kind: Literal["spell", "keypad", "scores", "actions"]
    settings: Mapping[str, Any]
    """The new value of each setting, by its dotted name."""
    slots: tuple[str, ...] = ()
    """Those that get spelling or the keypad."""


@dataclass(frozen=True)
class TaskChange(TaskEdit):
    gain: Scores = field(kw_only=True)
    """The figures with the edit minus those without it."""


def task_changes(study: Study, progress: Progress = quiet) -> list[TaskChange]:
    """Try edits to a task, and return those whose gain is clear and worth having, the best first."""
    done = 0.0

    def report(*_: object) -> None:
        progress(_STAGE, done)

    unchanged = study.player(ready_made_strategy())
    (before,) = study.results([unchanged], study.calls, "screening", report)
    edits = list(islice(_edits(study.task, before), max(_ROWS_REBUILT // len(study.world.values), 1)))
    changes = []
    for edit in edits:
        changed = _player(study, edit)
        (after,) = study.results([changed], study.calls, "screening", report)
        if after["reward"].mean() > before["reward"].mean():
            (gain,) = study.compare([changed, unchanged], _RUNS_TO_MEASURE * study.calls, report).differences
            changes.append(TaskChange(**vars(edit), gain=gain))
        done += 1 / len(edits)
    least = _LEAST_GAIN * study.task.reward.success
    helpful = (each for each in changes if each.gain.reward.low > 0 and each.gain.reward.mean >= least)
    return sorted(helpful, key=lambda each: -each.gain.reward.mean)


def _edits(task: Task, results: Array) -> Iterator[TaskEdit]:
    """Yield the edits that are worth a try. Slots come in the order of their failures in `results`."""
    if missing := [act for act in (SEARCH_ACTS if task.database else FORM_ACTS) if act not in task.acts]:
        yield TaskEdit("actions", {"actions": (*(task.actions or ()), *missing)})
    if not uses_scores(task.asr):
        yield TaskEdit("scores", {"asr.confidence": True})
    lacking = {name: slot for name, slot in task.slots.items() if _lacks_second_method(task, slot)}
    failures, names = Counter(results["trouble_slot"].tolist()), list(task.slots)
    groups = dict.fromkeys(
        _sharing_a_list(lacking, name)
        for name in sorted(lacking, key=lambda name: -failures[names.index(name)])
    )
    for group in islice(groups, _SLOTS_TRIED):
        if method := lacking[group[0]].second_method:
            yield TaskEdit(method, {f"slots.{name}.{method}": True for name in group}, group)


def _lacks_second_method(task: Task, slot: Slot) -> bool:
    """Tell whether spelling or the keypad would suit a slot, and is neither offered nor turned off."""
    method = slot.second_method
    is_unset = method is not None and getattr(slot, method) is None and not task.offers_second_method(slot)
    return is_unset and slot.suits_second_method and not slot.optional


def _sharing_a_list(slots: Mapping[str, Slot], name: str) -> tuple[str, ...]:
    own = slots[name]
    if not own.is_closed_list:
        return (name,)
    return tuple(other for other, slot in slots.items() if slot.is_closed_list and slot.values == own.values)


def _player(study: Study, edit: TaskEdit) -> Player:
    task, channels = with_settings(study.task, edit.settings), dict(study.policy.channels)
    if edit.slots and task.slots[first := edit.slots[0]].is_closed_list:
        spelled = _spelling(task, task.slots[first], channels[Way(first, 0, SPEECH)])
        channels |= {Way(name, 0, SPELL): spelled for name in edit.slots}
    model = build_model(task, channels)
    return Player(Models(model, model), ready_made_strategy().controller(task))


def _spelling(task: Task, slot: Slot, speech: Channel) -> Channel:
    values, errors = spoken_values(task, slot, slot.parts[0]), task.asr.spell
    if is_spoken(slot, SPELL):
        return speech
    if len(values) <= _LONGEST_SPELLED:
        return spelling_channel(values, errors)
    # The values that sound most alike stand in for those that are spelled most alike.
    lengths = np.array([max(len(letters(value.value)), 1) for value in values])
    return replace(
        speech,
        error=1 - (1 - errors.error_rate) ** lengths,
        lost=np.full(len(values), errors.lost),
        sound=np.arange(len(values), dtype=np.int32),
    )
