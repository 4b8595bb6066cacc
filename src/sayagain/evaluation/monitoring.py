"""Comparing logged calls with what a policy's own simulation predicts.

Each figure gets a test of the difference of two means. Together they raise a false alarm 1% of the time at
most, by Bonferroni's bound, and a difference must also be large enough to matter.
"""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import NormalDist
from typing import Any, Literal

import numpy as np

from sayagain.errors import InputError
from sayagain.evaluation.scores import Estimate, mean_interval, share_interval
from sayagain.evaluation.tallies import OF_A_CALL, Figure, figures_of, logged_tallies, simulated_tallies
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
_REPLIES_SHOWN, _REPLY_LENGTH = 10, 80


@dataclass(frozen=True)
class Comparison:
    figure: str
    slot: str | None
    calls: int
    """How many logged calls it is over."""
    observed: Estimate
    predicted: Estimate
    verdict: Literal["worse", "better", "as predicted", "not tested"]


@dataclass(frozen=True)
class Unmatched:
    text: str
    about: str
    """The slots that the prompt was about."""
    count: int


@dataclass(frozen=True)
class Arm:
    """The calls of one of the policies in the logs."""

    policy: str
    """Its fingerprint, or `this` for the monitored policy and those that it was updated from."""
    calls: int
    completed: Estimate
    transferred: Estimate
    abandoned: Estimate
    turns: Estimate


@dataclass(frozen=True)
class Monitoring:
    calls: int
    comparisons: list[Comparison]
    not_understood: list[Unmatched]
    """The commonest replies that were no match."""
    policies: list[Arm]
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
    policy, remarks = as_policy(policy), Counter[str]()
    paths = [Path(log) for log in ([logs] if isinstance(logs, str | Path) else logs)]
    progress("Reading logs", 0.0)
    groups = defaultdict[str, _Calls](lambda: _Calls(policy))
    for call in _calls_in(paths, remarks):
        is_own = not call.fingerprint or policy.answers_for(call.fingerprint)
        if call.task == policy.task.name or (is_own and call.fingerprint):
            groups["this" if is_own else call.fingerprint].add(call)
        else:
            remarks[f"left out, as calls for the task {quoted(call.task)}"] += 1
    if not groups:
        cause = f"there are no calls for the task {quoted(policy.task.name)}"
        raise InputError(cause, paths[0] if len(paths) == 1 else None)
    judged = [groups["this"]] if "this" in groups else list(groups.values())
    others = sum(group.count for name, group in groups.items() if name != "this")
    remarks["by another policy, and " + ("left out" if "this" in groups else "compared all the same")] += (
        others
    )
    observed, is_usual = (
        np.concatenate(each) for each in zip(*(one.tables() for one in judged), strict=True)
    )
    remarks["not tested for outcome or length, since the host gave values, lists or a directory"] += int(
        (~is_usual[:, 0]).sum()
    )
    predicted, figures = simulated_tallies(policy, seed, progress), figures_of(policy.task)
    threshold = NormalDist().inv_cdf(1 - _FALSE_ALARMS / len(figures) / 2)
    unmatched = sum((group.unmatched for group in judged), Counter[tuple[str, str]]())
    return Monitoring(
        calls=len(observed),
        comparisons=[
            _compared(figure, observed[:, column], is_usual[:, column], predicted[:, column], threshold)
            for column, figure in enumerate(figures)
        ],
        not_understood=[Unmatched(*key, count) for key, count in unmatched.most_common(_REPLIES_SHOWN)],
        policies=[_arm(name, group) for name, group in groups.items()] if len(groups) > 1 else [],
        remarks=[f"{count:,} {what}" for what, count in remarks.items() if count],
    )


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
        self._task, self._figures = policy.task, figures_of(policy.task)
        self._hides_words = bool(policy.task.sensitive_slots)  # an older log may still have them
        self._tallies, self._usual = array("f"), array("b")
        self.count, self.unmatched = 0, Counter[tuple[str, str]]()

    def add(self, call: CallRecord) -> None:
        self.count += 1
        self._tallies.extend(logged_tallies(call, list(self._task.slots)))
        # Simulated callers have none of these.
        shaped = {*call.known, *call.candidates, *call.options, *(step.slot for step in call.host_steps)}
        shaped.update(self._task.identify.match if call.identifies and self._task.identify else ())
        self._usual.extend(
            figure.slot not in shaped if figure.slot else not shaped for figure in self._figures
        )
        for turn in call.turns:
            if turn.heard.kind == "no_match" and turn.heard.transcripts and not self._hides_words:
                words = tidy(turn.heard.transcripts[0][0]).casefold().strip(".,!? ")[:_REPLY_LENGTH]
                self.unmatched[words, ", ".join(turn.move.asks or turn.move.reads) or turn.move.act] += 1

    def tables(self) -> tuple[Array, Array]:
        """Return the tallies, and whether each is of the kind that is simulated, as [call, figure]."""
        return np.reshape(self._tallies, (self.count, -1)), np.reshape(self._usual, (self.count, -1)) > 0


def _estimate(name: str, counts: Array) -> Estimate:
    total = float(counts.sum(dtype=float))
    if name in OF_A_CALL[:-1]:
        return share_interval(total, len(counts))
    mean = mean_interval(total, float(np.square(counts, dtype=float).sum()), len(counts))
    return Estimate(mean.mean, max(mean.low, 0.0), mean.high)


def _compared(
    figure: Figure, counts: Array, is_usual: Array, expected: Array, threshold: float
) -> Comparison:
    is_tested = is_usual.sum() >= FEWEST_CALLS
    counts = counts[is_usual] if is_tested else counts
    observed, predicted = _estimate(figure.name, counts), _estimate(figure.name, expected)
    change = observed.mean - predicted.mean
    # The larger variance, since a rare event's is too small on whichever side has fewer of them.
    variance = max(float(counts.var()), float(expected.var()))
    least = max(
        threshold * math.sqrt(variance * (1 / len(counts) + 1 / len(expected))),
        _LEAST_CHANGE,
        _LEAST_SHARE_OF_PREDICTION * predicted.mean * (figure.name not in OF_A_CALL[:-1]),
        _FEWEST_EVENTS / len(counts),
    )
    is_worse = (change < 0) == (figure.name == "completed")
    verdict: Any = "as predicted" if abs(change) < least else "worse" if is_worse else "better"
    return Comparison(*figure, len(counts), observed, predicted, verdict if is_tested else "not tested")


def _arm(name: str, group: _Calls) -> Arm:
    tallies = group.tables()[0]
    return Arm(name, group.count, *(_estimate(each, tallies[:, at]) for at, each in enumerate(OF_A_CALL)))
