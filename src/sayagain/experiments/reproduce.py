"""Rerunning the papers' experiments."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from sayagain.errors import InputError
from sayagain.experiments import young
from sayagain.experiments.computers import Computers, computers
from sayagain.experiments.findings import Finding
from sayagain.experiments.recognition import Clusters, Recognizers, clusters, read_utterances, recognizers
from sayagain.experiments.tickets import Tickets, tickets
from sayagain.inputs.text import quoted, suggestion
from sayagain.progress import Progress, quiet

ExperimentResult = (
    Clusters | Recognizers | Computers | Tickets | young.Figure3 | young.Figure4 | young.Adaptation
)
PAPERS = {
    "pietquin-dutoit": ("clusters", "recognizers", "computers", "tickets"),
    "young": ("strategies", "learning", "adaptation"),
}
EXPERIMENTS = tuple(name for names in PAPERS.values() for name in names)


@dataclass(frozen=True)
class Reproduction:
    results: dict[str, ExperimentResult]
    seed: int

    @property
    def findings(self) -> list[Finding]:
        return [finding for result in self.results.values() for finding in result.findings]


def reproduce(
    experiment: str | None = None,
    *,
    seed: int = 0,
    recognizer_data: str | Path | None = None,
    language: str = "en-us",
    progress: Progress = quiet,
) -> Reproduction:
    """Rerun the papers' experiments, and return their results with a verdict on each finding.

    `experiment` names one experiment or one paper; by default all run. `recognizer_data` is a folder of
    utterance tables in `language`, for the experiment `recognizers`.

    Raises `InputError` for an unknown experiment, or for tables that cannot be read or are not needed.
    """
    names = EXPERIMENTS if experiment is None else PAPERS.get(experiment.lower(), (experiment.lower(),))
    if names[0] not in EXPERIMENTS:
        hint = suggestion(names[0], [*PAPERS, *EXPERIMENTS], "experiments")
        raise InputError(f"there is no experiment {quoted(experiment)}; {hint}")
    if recognizer_data is not None and "recognizers" not in names:
        raise InputError("only the experiment 'recognizers' reads utterance tables", recognizer_data)
    utterances = {} if recognizer_data is None else read_utterances(Path(recognizer_data), language)
    runners: dict[str, Callable[[], ExperimentResult]] = {
        "clusters": clusters,
        "recognizers": lambda: recognizers(utterances, language),
        "computers": lambda: computers(seed),
        "tickets": lambda: tickets(seed),
        "strategies": young.figure_3,
        "learning": lambda: young.figure_4(seed),
        "adaptation": lambda: young.adaptation(seed),
    }
    results = {}
    for done, name in enumerate(names):
        progress(f"Running {name}", done / len(names))
        results[name] = runners[name]()
    return Reproduction(results, seed)
