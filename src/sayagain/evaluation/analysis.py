"""All that the report says of a policy beyond its scores."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from sayagain.evaluation.changes import TaskChange, task_changes
from sayagain.evaluation.paths import Flow, Sample, count_paths, sample_calls
from sayagain.evaluation.sensitivity import Recognizer, Setting, by_recognizer, by_stakes, by_threshold
from sayagain.evaluation.study import Study
from sayagain.evaluation.trouble import SlotTrouble, slot_troubles
from sayagain.policy.strategy import Strategy
from sayagain.progress import Progress, quiet

_RUNS_FOR_TROUBLE = 3
_STAGE = "Analyzing the policy"


@dataclass(frozen=True)
class Analysis:
    calls: int
    """How many calls the shares by slot and the policy's lengths come from."""
    flow: Flow
    slots: list[SlotTrouble]
    changes: list[TaskChange]
    stakes: list[Setting]
    thresholds: dict[str, list[Setting]]
    recognizers: list[Recognizer]
    lengths: dict[str, list[float]]
    """For the policy and the best rule, the share of calls that take exactly 0, 1, 2... turns."""
    samples: list[Sample]


def analyze(
    study: Study, rules: Mapping[str, Strategy], best_rule: str, progress: Progress = quiet
) -> Analysis:
    """Simulate the further calls that a report needs, and return what they show.

    `study` holds the policy and its callers. `rules` are the built-in ones as tuned for the task, by name,
    and `best_rule` names the one that the policy is chiefly compared with.
    """
    progress(_STAGE, 0.0)
    rivals = {name: rules[name] for name in (best_rule, "tuned-bands") if name != study.name}
    (results,) = study.results([study.player()], _RUNS_FOR_TROUBLE * study.calls)
    changes = task_changes(study, lambda _, done: progress(_STAGE, 0.4 * done))
    progress(_STAGE, 0.4)
    stakes = by_stakes(study)
    varied = ["tuned-bands"] if stakes else ["tuned-belief", "tuned-bands"]
    thresholds = {name: by_threshold(study, rules[name].rule) for name in varied}
    progress(_STAGE, 0.6)
    recognizers = by_recognizer(study, rivals)
    (theirs,) = study.results([study.player(rules[best_rule])], study.calls)
    lengths = {
        name: (np.bincount(each["turns"]) / len(each)).tolist()
        for name, each in ((study.name, results), (best_rule, theirs))
    }
    progress(_STAGE, 0.9)
    return Analysis(
        calls=len(results),
        flow=count_paths(study),
        slots=slot_troubles(study, results),
        changes=changes,
        stakes=stakes,
        thresholds=thresholds,
        recognizers=recognizers,
        lengths=lengths,
        samples=sample_calls(study, results),
    )
