"""Changes that a designer could make, each with its simulated gain on the same callers.

Nothing is trained again. A policy goes by the tracker's beliefs, so it runs as it is with other names or
another recognizer. It cannot use an act that it never learned, so a new act is tried on `tuned-belief`.
"""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from typing import Literal

import numpy as np

from sayagain.acts import SPEECH, SPELL
from sayagain.evaluation.rule_settings import with_slot_setting
from sayagain.evaluation.scores import Estimate, mean_interval, share_interval
from sayagain.evaluation.study import Study
from sayagain.evaluation.trouble import HardValue, easy_error
from sayagain.evaluation.worlds import list_rows, wanting, with_error_odds, with_full_lists
from sayagain.kernels import Array
from sayagain.models.build import build_model
from sayagain.models.channel import Channel, spelling_channel
from sayagain.models.recognizer import Way, spoken_values
from sayagain.phonetics.spelling import letters
from sayagain.policy.controller import Controller
from sayagain.policy.strategy import Rule, Strategy
from sayagain.sets import NONE
from sayagain.simulation.calls import Models
from sayagain.simulation.outcome import SUCCESS
from sayagain.simulation.simulator import Player
from sayagain.task.schema import Task
from sayagain.task.settings import with_settings

_SWITCH_AFTER = (1, 2, 3)
"""Never from the start, which would look free in a task that counts turns and not seconds."""
_LONGEST_SPELLED = 5_000
"""Comparing the spellings of a longer list would take longer than the whole report may."""


@dataclass(frozen=True)
class Gain:
    """What a change gains: the figures with it minus those without it, averaged over all calls."""

    reward: Estimate
    success: Estimate
    seconds: Estimate


@dataclass(frozen=True)
class TaskChange:
    kind: Literal["spell", "keypad", "halve errors", "complete lists"]
    slot: str | None
    gain: Gain
    after: int = 0
    """How many prompts about the slot come before spelling or the keypad."""


@dataclass(frozen=True)
class Renaming:
    value: HardValue
    wanted: float
    """The share of callers who want it."""
    failed: Estimate
    """The share of all calls that fail at it."""
    gain: Gain


def slot_changes(study: Study, slots: Sequence[str], belief_rule: Rule, results: Array) -> list[TaskChange]:
    """Try changes to each of these slots and to all lists, and return them with the best first.

    `results` are the policy's own, without any change.
    """
    changes, before = [], results[: study.calls]
    if study.world.slots["unlisted"][~study.world.slots["is_open"]].any():
        (after,) = study.results([study.player(world=with_full_lists(study.world))], study.calls)
        changes.append(TaskChange("complete lists", None, _gain(before, after)))
    methods = _OtherMethods(study, belief_rule)
    for name in slots:
        change = methods.change(name)
        if change is None or change.gain.reward.low <= 0:
            better = with_error_odds(study.world, 0.5, list(study.task.slots).index(name))
            (after,) = study.results([study.player(world=better)], study.calls)
            changes.append(TaskChange("halve errors", name, _gain(before, after)))
        changes += [change] if change else []
    return sorted(changes, key=lambda change: -change.gain.reward.mean)


def renaming(study: Study, value: HardValue) -> Renaming:
    """Measure the gain from giving a value a name that sounds like no other.

    Few callers want any one value of a long list, so in a form only they are simulated, and the result is
    scaled by their share. In a search, wishes come from records together, so all callers are.
    """
    index, channels = list(study.task.slots).index(value.slot), study.policy.channels
    old = channels[Way(value.slot, 0, SPEECH)]
    new = _renamed(old, value.number)
    renamed = build_model(study.task, {way: new if each is old else each for way, each in channels.items()})
    wanted = float(list_rows(study.world, index)["prior"][value.number])
    wanted *= 1 - float(study.world.slots["unlisted"][index])
    worlds, share, calls = [study.world, renamed], 1.0, study.calls // 2
    if study.task.database is None:
        worlds, share, calls = [wanting(each, index, value.number) for each in worlds], wanted, calls // 2
    before, after = study.results(
        [study.player(world=worlds[0]), study.player(world=worlds[1], agent=renamed)], calls
    )
    failed = (before["trouble_slot"] == index) & (before["trouble_goal"] == value.number)
    rate = Estimate(*(share * each for each in astuple(share_interval(float(failed.sum()), calls))))
    return Renaming(value, wanted, rate, _gain(before, after, share))


def _renamed(channel: Channel, value: int) -> Channel:
    """Return the channel with one value made distinct.

    Others that were heard as it err as often as before, but toward any value.
    """
    error, heard_as, share, sound = (
        each.copy() for each in (channel.error, channel.heard_as, channel.share, channel.sound)
    )
    if sound[value] == value:
        alike = np.setdiff1d(np.flatnonzero(sound == value), value)
        heir = alike[0] if len(alike) else NONE
        sound[alike], heard_as[heard_as == value] = heir, heir
    sound[value], heard_as[value], error[value] = value, NONE, min(error[value], easy_error(error))
    share[heard_as == NONE] = 0.0
    return replace(channel, error=error, heard_as=heard_as, share=share, sound=sound)


class _OtherMethods:
    """Tries spelling or the keypad for one slot of a task that does not allow it."""

    def __init__(self, study: Study, rule: Rule) -> None:
        self.study, self.rule = study, rule
        self.spelled: dict[int, Channel] = {}
        self.before: Array | None = None

    def change(self, name: str) -> TaskChange | None:
        study, slot = self.study, self.study.task.slots[name]
        kind = slot.second_method
        if kind is None or study.task.offers_second_method(slot) or slot.optional:
            return None
        if getattr(slot, kind) is False or not slot.suits_second_method:
            return None
        task = with_settings(study.task, {f"slots.{name}.{kind}": True})
        channels = dict(study.policy.channels)
        if slot.is_closed_list:
            speech = channels[Way(name, 0, SPEECH)]
            if id(speech) not in self.spelled:
                self.spelled[id(speech)] = _spelling(task, name, speech)
            channels[Way(name, 0, SPELL)] = self.spelled[id(speech)]
        model = build_model(task, channels)
        players = [
            Player(Models(model, model), self._switching(task, name, after)) for after in _SWITCH_AFTER
        ]
        best = study.best(players, study.calls // 4)
        if self.before is None:
            (self.before,) = study.results([study.player(Strategy(name="", rule=self.rule))], study.calls)
        (after,) = study.results([players[best]], study.calls)
        return TaskChange(kind, name, _gain(self.before, after), _SWITCH_AFTER[best])

    def _switching(self, task: Task, name: str, after: int) -> Controller:
        rule = with_slot_setting(self.rule, [name], "switch_after", after)
        return Strategy(name="", rule=rule).controller(task)


def _spelling(task: Task, name: str, speech: Channel) -> Channel:
    slot, errors = task.slots[name], task.asr.spell
    values = spoken_values(task, slot, slot.parts[0])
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


def _gain(before: Array, after: Array, share: float = 1.0) -> Gain:
    saved = (after["outcome"] == SUCCESS).astype(float) - (before["outcome"] == SUCCESS)
    reward, seconds = (after[name] - before[name] for name in ("reward", "seconds"))
    return Gain(_mean(share * reward), _mean(share * saved), _mean(share * seconds))


def _mean(figures: Array) -> Estimate:
    return mean_interval(float(figures.sum()), float(figures @ figures), len(figures))
