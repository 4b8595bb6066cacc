"""Where calls go wrong, by slot and by value."""

from dataclasses import dataclass

import numpy as np

from sayagain.acts import SPEECH
from sayagain.evaluation.scores import Estimate, share_interval
from sayagain.evaluation.study import Study
from sayagain.evaluation.worlds import list_rows
from sayagain.kernels import Array
from sayagain.sets import NONE
from sayagain.simulation.caller import UNLISTED
from sayagain.simulation.outcome import ABANDONED, TRANSFERRED, WRONG

_PREDICTION_WORTH = 3.0
"""In failed calls. Most values of a long list fail once or never, so counts alone would rank luck."""
_CLEARLY_EASIER = 0.9
_EASY = 0.1
"""The quantile of a list's error rates that a good new name is taken to reach."""


@dataclass(frozen=True)
class SlotTrouble:
    """The shares of all calls that fail at one slot.

    A failed call counts at its costliest wrong slot, or where it broke off.
    """

    slot: str
    misheard: float
    """The chance of some error in the value, on a first try."""
    failed: Estimate
    wrong: float
    transferred: float
    abandoned: float
    unlisted: float
    """Failed with a caller who wanted something that is not on the list."""


@dataclass(frozen=True)
class HardValue:
    slot: str
    number: int
    value: str
    rival: str | None
    """A value that sounds the same, or else the one that it is most often heard as."""
    is_homophone: bool


def slot_troubles(study: Study, results: Array) -> list[SlotTrouble]:
    """Count the failed calls by slot, and return the worst slot first."""
    troubles = []
    for index, name in enumerate(study.task.slots):
        failed = results[results["trouble_slot"] == index]
        counts = [np.sum(failed["outcome"] == outcome) for outcome in (WRONG, TRANSFERRED, ABANDONED)]
        counts.append(np.sum(failed["trouble_goal"] == UNLISTED))
        troubles.append(
            SlotTrouble(
                name,
                float(study.world.slots["error"][index]),
                share_interval(len(failed), len(results)),
                *(float(count) / len(results) for count in counts),
            )
        )
    return sorted(troubles, key=lambda trouble: -trouble.failed.mean)


def hard_values(study: Study, results: Array, count: int) -> list[HardValue]:
    """Find the values whose sound costs the most calls. A pair, or a shared list's value, comes once.

    Slots get places in proportion to their failures, or a short list's common values would take them all.
    """
    ranked = []
    for index, (name, slot) in enumerate(study.task.slots.items()):
        if slot.is_closed_list:
            goals = results["trouble_goal"][results["trouble_slot"] == index]
            failures = _avoidable_failures(list_rows(study.world, index), goals[goals >= 0])[
                : len(slot.values)
            ]
            worst = np.argsort(-failures, kind="stable")[: 2 * count]
            ranked += [
                (len(goals) / place, index, name, int(each))
                for place, each in enumerate(worst[failures[worst] > 0], 1)
            ]
    found: list[HardValue] = []
    named: set[tuple[int, str | None]] = set()
    for _, index, name, number in sorted(ranked, key=lambda entry: -entry[0]):
        vocabulary = study.world.parts["vocabulary"][study.world.slots["first_part"][index], SPEECH]
        value = _described(study, index, name, number)
        if (vocabulary, value.value) not in named:
            named |= {(vocabulary, value.value), (vocabulary, value.rival)}
            found.append(value)
        if len(found) == count:
            break
    return found


def easy_error(errors: Array) -> float:
    """Return the error rate that a good new name in a list is taken to reach."""
    return float(np.quantile(errors, _EASY))


def _avoidable_failures(rows: Array, goals: Array) -> Array:
    """Estimate how many of each value's failures an easy name would avoid.

    Its count is first shrunk toward what its sound predicts.
    """
    prior, sound = rows["prior"], rows["sound"]
    recognized = (1 - rows["error"]) * prior / np.bincount(sound, prior, len(rows))[sound]
    misheard = np.maximum(1 - recognized, 1e-9)
    predicted = len(goals) * prior * misheard / (prior @ misheard)
    counted = np.bincount(goals, minlength=len(rows))
    failures = predicted * (counted + _PREDICTION_WORTH) / (predicted + _PREDICTION_WORTH)
    return failures * np.maximum(_CLEARLY_EASIER - easy_error(rows["error"]) / misheard, 0.0)


def _described(study: Study, index: int, name: str, number: int) -> HardValue:
    values, rows = study.task.slots[name].values, list_rows(study.world, index)
    alike = [other for other in np.flatnonzero(rows["sound"] == rows["sound"][number]) if other != number]
    rivals = [other for other in (*alike, *rows["heard_as"][number]) if NONE < other < len(values)]
    return HardValue(
        name, number, values[number].value, values[rivals[0]].value if rivals else None, bool(alike)
    )
