"""Comparing logged calls with what a policy's own simulation predicts.

Each figure gets a test of the difference of two means. Together they raise a false alarm 1% of the time at
most, by Bonferroni's bound, and a difference must also be large enough to matter.
"""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import NormalDist
from typing import Any, Literal

import numpy as np

from sayagain.errors import InputError
from sayagain.evaluation.scores import Estimate, mean_interval, share_interval
from sayagain.evaluation.tallies import (
    OF_A_CALL,
    OUTCOMES,
    Figure,
    figures_of,
    logged_tallies,
    simulated_tallies,
)
from sayagain.files import as_paths
from sayagain.inputs.text import quoted, tidy
from sayagain.kernels import Array
from sayagain.progress import Progress, quiet
from sayagain.runtime.log import LogReader
from sayagain.runtime.policy import Policy, as_policy
from sayagain.runtime.records import CallRecord

FEWEST_CALLS = 50
"""With fewer, a figure is shown but not tested."""
_FALSE_ALARMS = 0.01
_LEAST_CHANGE, _LEAST_SHARE_OF_PREDICTION = 0.01, 0.1
"""A difference matters from this much a call, and for a count also from this share of the prediction."""
_FEWEST_EVENTS = 10
"""The normal curve is no guide to a difference of fewer events than this."""
_MOST_HELPED = 0.02
"""If the host helped with more than this share of the calls, a figure that is better is no drift."""
_REPLIES_SHOWN, _REPLY_LENGTH = 10, 80

Verdict = Literal["worse", "better", "no worse", "as predicted", "not tested"]


@dataclass(frozen=True)
class FigureComparison:
    """One figure, as the logs have it and as the simulation predicts it."""

    figure: str
    slot: str | None
    calls: int
    """How many logged calls it is over."""
    observed: Estimate
    predicted: Estimate
    verdict: Verdict


@dataclass(frozen=True)
class Unmatched:
    text: str
    about: str
    """The slots that the prompt was about."""
    count: int


@dataclass(frozen=True)
class PolicyFigures:
    """How the calls of one of the policies in the logs went."""

    policy: str
    """Its fingerprint."""
    is_monitored: bool
    calls: int
    completed: Estimate
    transferred: Estimate
    abandoned: Estimate
    turns: Estimate


@dataclass(frozen=True)
class Monitoring:
    calls: int
    comparisons: list[FigureComparison]
    not_understood: list[Unmatched]
    """The commonest replies that were no match."""
    policies: list[PolicyFigures]
    """Empty unless the logs have the calls of more than one."""
    remarks: list[str]

    @property
    def drifted(self) -> bool:
        return any(each.verdict in ("worse", "better") for each in self.comparisons)

    def as_json(self) -> dict[str, Any]:
        return {"drifted": self.drifted} | asdict(self)


def monitor(
    policy: Policy | str | Path,
    logs: str | Path | Sequence[str | Path],
    *,
    seed: int = 0,
    progress: Progress = quiet,
) -> Monitoring:
    """Compare the calls in some call logs with a policy's prediction, and say whether they have drifted.

    Raises `InputError` if the policy or a log cannot be read, or if the logs hold no call for its task.
    """
    policy, paths, remarks = as_policy(policy), as_paths(logs), Counter[str]()
    progress("Reading logs", 0.0)
    groups = defaultdict[str, _Calls](lambda: _Calls(policy))
    for call in _calls_in(paths, remarks):
        if call.task == policy.task.name or policy.answers_for(call.fingerprint):
            groups[call.fingerprint or policy.fingerprint].add(call)
        else:
            remarks[f"left out, as calls for the task {quoted(call.task)}"] += 1
    if not groups:
        cause = f"there are no calls for the task {quoted(policy.task.name)}"
        raise InputError(cause, paths[0] if len(paths) == 1 else None)
    judged = [groups[name] for name in _to_judge(policy, groups, remarks)]
    observed = np.concatenate([group.tallies for group in judged])
    helped = sum(group.helped for group in judged)
    remarks["with known values, lists or a directory, which simulated calls lack"] += helped
    predicted = simulated_tallies(policy, seed, progress)
    unmatched = sum((group.unmatched for group in judged), Counter[tuple[str, str]]())
    by_policy = [_policy_figures(name, name == policy.fingerprint, group) for name, group in groups.items()]
    return Monitoring(
        calls=len(observed),
        comparisons=_comparisons(policy, observed, predicted, helped <= _MOST_HELPED * len(observed)),
        not_understood=[Unmatched(*key, count) for key, count in unmatched.most_common(_REPLIES_SHOWN)],
        policies=by_policy if len(by_policy) > 1 else [],
        remarks=[f"{count:,} {what}" for what, count in remarks.items() if count],
    )


def _to_judge(policy: Policy, groups: Mapping[str, "_Calls"], remarks: Counter[str]) -> list[str]:
    """Choose the fingerprints whose calls are compared with the prediction.

    That is the policy's own. If its calls are too few, the policies that it was updated from are added, and
    if none of those has any calls, all are taken.
    """
    names = [name for name in groups if name == policy.fingerprint and groups[name].count >= FEWEST_CALLS]
    names = names or [name for name in groups if policy.answers_for(name)] or list(groups)
    for name, group in groups.items():
        if name != policy.fingerprint:
            fate = "judged too" if name in names else "left out"
            remarks[f"by another policy, and {fate}"] += group.count
    return names


def _calls_in(paths: Sequence[Path], remarks: Counter[str]) -> Iterator[CallRecord]:
    """Yield each call once, although logs that were rotated or copied may overlap. Later logs win."""
    met: set[str] = set()
    for path in reversed(list(dict.fromkeys(path.resolve() for path in paths))):
        for call in (reader := LogReader(path)):
            if call.id not in met:
                met.update(filter(None, [call.id]))
                yield call
        remarks["passed over, as lines that are cut off"] += len(reader.cut_off)


class _Calls:
    """The tallies of some logged calls."""

    def __init__(self, policy: Policy) -> None:
        self._slots, self._tallies = list(policy.task.slots), array("f")
        self._hides_words = bool(policy.task.sensitive_slots)  # an older log may still have them
        self.count, self.unmatched = 0, Counter[tuple[str, str]]()
        self.helped = 0
        """How many had known values, lists or a directory from the host."""

    @property
    def tallies(self) -> Array:
        return np.reshape(self._tallies, (self.count, -1))

    def add(self, call: CallRecord) -> None:
        self.count += 1
        self.helped += any((call.known, call.candidates, call.options, call.host_steps, call.identifies))
        self._tallies.extend(logged_tallies(call, self._slots))
        for turn in () if self._hides_words else call.turns:
            about = ", ".join(turn.move.asks or turn.move.reads)  # a greeting can have any answer
            if about and turn.heard.kind == "no_match" and turn.heard.transcripts:
                words = tidy(turn.heard.transcripts[0][0]).casefold().strip(".,!? ")[:_REPLY_LENGTH]
                self.unmatched[words, about] += 1


def _comparisons(
    policy: Policy, observed: Array, predicted: Array, is_comparable: bool
) -> list[FigureComparison]:
    figures, compared = figures_of(policy.task), []
    threshold = NormalDist().inv_cdf(1 - _FALSE_ALARMS / len(figures) / 2)
    for column, figure in enumerate(figures):
        counts, expected = observed[:, column], predicted[:, column]
        if figure.slot:  # only over the calls in which it came up
            prompts = figures.index(Figure("prompts", figure.slot))
            counts, expected = counts[observed[:, prompts] > 0], expected[predicted[:, prompts] > 0]
        if len(counts) and len(expected):
            compared.append(_compared(figure, counts, expected, threshold))
    # Calls look better than they are where the host has done some of the work, or where they break off.
    if is_comparable and not any(each.figure in OUTCOMES and each.verdict == "worse" for each in compared):
        return compared
    return [replace(each, verdict="no worse") if each.verdict == "better" else each for each in compared]


def _compared(figure: Figure, counts: Array, expected: Array, threshold: float) -> FigureComparison:
    observed, predicted = _estimate(figure.name, counts), _estimate(figure.name, expected)
    change = observed.mean - predicted.mean
    # The larger variance, since a rare event's is too small on whichever side has fewer of them.
    variance = max(float(counts.var()), float(expected.var()))
    least = max(
        threshold * math.sqrt(variance * (1 / len(counts) + 1 / len(expected))),
        _LEAST_CHANGE,
        _LEAST_SHARE_OF_PREDICTION * predicted.mean * (figure.name not in OUTCOMES),
        _FEWEST_EVENTS / len(counts),
    )
    verdict: Verdict = "worse" if (change < 0) == (figure.name == "completed") else "better"
    if min(len(counts), len(expected)) < FEWEST_CALLS:
        verdict = "not tested"
    elif abs(change) < least:
        verdict = "as predicted"
    return FigureComparison(*figure, len(counts), observed, predicted, verdict)


def _estimate(name: str, counts: Array) -> Estimate:
    total = float(counts.sum(dtype=float))
    if name in OUTCOMES:
        return share_interval(total, len(counts))
    mean = mean_interval(total, float(np.square(counts, dtype=float).sum()), len(counts))
    return Estimate(mean.mean, max(mean.low, 0.0), mean.high)


def _policy_figures(name: str, is_monitored: bool, group: _Calls) -> PolicyFigures:
    estimates = {each: _estimate(each, group.tallies[:, at]) for at, each in enumerate(OF_A_CALL)}
    return PolicyFigures(name, is_monitored, group.count, **estimates)
