"""The ways that a policy takes with a slot, counted in whole calls: Young's Figure 3 for any policy."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sayagain.dialog.exchange import Reply
from sayagain.evaluation.study import Study
from sayagain.kernels import Array
from sayagain.language.meaning import Move
from sayagain.models.scores import uses_scores
from sayagain.runtime.call import Call
from sayagain.simulation.conversation import Conversation, SimulatedCaller, converse
from sayagain.simulation.outcome import ABANDONED, SUCCESS, TRANSFERRED, WRONG

START, ACCEPTED, UNUSED = "start", "accepted", "unused"
"""A step is one of these, an act, `transferred` or `abandoned`."""
_SHARE_OF_A_RUN = 40
"""These calls run in Python, far slower than the rest."""
_FEWEST_CALLS = 40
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
        """For some slots together, the commonest first."""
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


class _Decision(NamedTuple):
    move: Move
    certainties: list[float]


def count_paths(study: Study) -> Flow:
    calls = max(study.calls // _SHARE_OF_A_RUN, _FEWEST_CALLS)
    by_score = study.policy.strategy.rule.holds != "likeliest" and uses_scores(study.task.asr)
    flow = Flow(calls, by_score, {name: defaultdict(list) for name in study.task.slots})
    for number in range(calls):
        conversation, decisions = _watched(study, number, by_score)
        for index, name in enumerate(study.task.slots):
            for (source, _), (target, certainty) in pairwise(_steps(conversation, decisions, index, name)):
                flow.certainties[name][source, target].append(certainty)
    return flow


def sample_calls(study: Study, results: Array) -> list[Sample]:
    """Two successes and a call of each failure, chosen by length alone. `results` are the policy's."""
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


def _watched(study: Study, number: int, by_score: bool) -> tuple[Conversation, list[_Decision]]:
    decisions = []

    def line(caller: SimulatedCaller, said: Reply) -> Reply:
        decisions.append(_decision(caller.call, by_score))
        return caller.recognized()

    conversation = converse(study.world, study.policy, study.seed, number, line)
    return conversation, [*decisions, _decision(conversation.caller.call, by_score)]


def _decision(call: Call, by_score: bool) -> _Decision:
    belief = call.engine.belief
    held, figures = int(belief.call.held), belief.slots["score" if by_score else "probability"]
    figures = np.where(np.isnan(figures), np.inf, figures).tolist()
    return _Decision(call.move, [each if held >> index & 1 else np.nan for index, each in enumerate(figures)])


def _steps(
    conversation: Conversation, decisions: list[_Decision], index: int, name: str
) -> Iterator[tuple[str, float]]:
    """Each with the certainty that led to it. A call that broke off at another slot has no last step."""
    yield "greet" if decisions[0].move.act == "greet" else START, np.nan
    for move, certainties in decisions:
        if name in move.asks:
            yield "ask" if move.act in ("ask_confirm", "ask_open") else move.act, certainties[index]
        elif name in move.reads and move.act != "finish":
            yield move.act, certainties[index]
    last = decisions[-1].certainties[index]
    if conversation.result.outcome in (SUCCESS, WRONG):
        yield UNUSED if np.isnan(last) else ACCEPTED, last
    elif conversation.result.trouble_slot == index:
        yield conversation.outcome, last
