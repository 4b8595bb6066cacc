"""The ways that a policy takes with a slot, counted in whole calls: Young's Figure 3 for any policy."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sayagain.acts import GREET, TABLE
from sayagain.evaluation.study import Study
from sayagain.kernels import Array
from sayagain.models.scores import uses_scores
from sayagain.simulation.conversation import Conversation, converse
from sayagain.simulation.loop import ENDED
from sayagain.simulation.outcome import ABANDONED, SIMULATED_OUTCOMES, SUCCESS, TRANSFERRED, WRONG, CallResult

START, ACCEPTED, UNUSED = "start", "accepted", "unused"
"""A step is one of these, an act, `transferred` or `abandoned`."""
_SHARE_OF_A_RUN, _FEWEST_CALLS = 10, 200
_VISITS_A_SLOT = 12
"""Room for each slot of a call. Calls that find none left are not counted."""
_USUAL = (0.1, 0.9)


@dataclass(frozen=True)
class Path:
    """From one step with a slot to the next step with it."""

    source: str
    target: str
    count: int
    empty: float
    """The share of times that the slot held no value."""
    certainties: tuple[float, float] | None
    """Where it did: the range that the certainty was in, four times in five."""


@dataclass(frozen=True)
class Flow:
    calls: int
    by_score: bool
    """Certainty is the recognizer's score where the policy goes by that, else the tracker's probability."""
    certainties: dict[str, dict[tuple[str, str], list[float]]]
    """By slot and pair of steps, the certainty each time: NaN for no value, and infinite for no score."""

    def paths(self, slots: Sequence[str]) -> list[Path]:
        """List the paths of some slots together, the commonest first."""
        pooled: dict[tuple[str, str], list[float]] = defaultdict(list)
        for slot in slots:
            for steps, certainties in self.certainties[slot].items():
                pooled[steps] += certainties
        paths = []
        for (source, target), certainties in pooled.items():
            held = [each for each in certainties if not np.isnan(each)]
            known = [each for each in held if each < np.inf]
            usual = tuple(np.quantile(known, _USUAL).tolist()) if known else None
            paths.append(Path(source, target, len(certainties), 1 - len(held) / len(certainties), usual))
        return sorted(paths, key=lambda path: -path.count)


class Sample(NamedTuple):
    kind: str
    """`typical`, `long`, or how it failed."""
    conversation: Conversation


def count_paths(study: Study) -> Flow:
    """Follow some calls, and note each step that the policy takes with each slot."""
    calls, names = max(study.calls // _SHARE_OF_A_RUN, _FEWEST_CALLS), list(study.task.slots)
    by_score = study.policy.strategy.rule.holds != "likeliest" and uses_scores(study.task.asr)
    room = (calls * _VISITS_A_SLOT + study.task.turn_limit) * len(names)
    chunk = study.simulator.play(study.player(), calls, visits=room, seed=study.seed)
    calls = int((chunk.visits["act"] == ENDED).sum()) // len(names)
    visits = chunk.visits[chunk.visits["call"] < calls]
    certainties = np.nan_to_num(visits["score" if by_score else "probability"], nan=np.inf, posinf=np.inf)
    certainties[~visits["is_held"]] = np.nan
    flow = Flow(calls, by_score, {name: defaultdict(list) for name in names})
    last: dict[tuple[int, int], str] = {}
    for (call, slot, act, is_asked, *_), certainty in zip(visits.tolist(), certainties.tolist(), strict=True):
        step = _last_step(chunk.results[call], slot, certainty) if act == ENDED else _step(act, is_asked)
        if step and act != GREET:
            flow.certainties[names[slot]][last.get((call, slot), START), step].append(certainty)
        last[call, slot] = step
    return flow


def sample_calls(study: Study, results: Array) -> list[Sample]:
    """Pick two successes and a call of each failure, chosen by length alone. `results` are the policy's."""
    kinds = {
        "typical": (SUCCESS, 0.5),
        "long": (SUCCESS, 0.9),
        "wrong": (WRONG, 0.5),
        "abandoned": (ABANDONED, 0.5),
        "transferred": (TRANSFERRED, 0.5),
    }
    chosen: dict[int, str] = {}
    for kind, (outcome, quantile) in kinds.items():
        if len(numbers := np.flatnonzero(results["outcome"] == outcome)):
            by_length = numbers[np.argsort(results["turns"][numbers], kind="stable")]
            chosen.setdefault(int(by_length[int(quantile * len(numbers))]), kind)
    return [
        Sample(kind, converse(study.world, study.policy, study.seed, number, detailed=True))
        for number, kind in chosen.items()
    ]


def _step(act: int, is_asked: bool) -> str:
    return "ask" if is_asked and TABLE[act].asks == "others" else TABLE[act].name


def _last_step(result: CallResult, slot: int, certainty: float) -> str:
    """Name how a call ended for a slot. It is empty if the call broke off at another."""
    if result.outcome in (SUCCESS, WRONG):
        return UNUSED if np.isnan(certainty) else ACCEPTED
    return SIMULATED_OUTCOMES[result.outcome] if result.trouble_slot == slot else ""
