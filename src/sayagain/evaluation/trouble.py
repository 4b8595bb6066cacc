"""Where calls go wrong, by slot."""

from dataclasses import dataclass

import numpy as np

from sayagain.evaluation.scores import Estimate, share_interval
from sayagain.evaluation.study import Study
from sayagain.kernels import Array
from sayagain.simulation.caller import UNLISTED
from sayagain.simulation.outcome import ABANDONED, TRANSFERRED, WRONG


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
