"""`sayagain train`."""

from dataclasses import asdict
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING, Annotated

import typer

from sayagain.cli.options import JsonOption, SeedOption, TaskArgument, WorkersOption

if TYPE_CHECKING:
    from sayagain.learning.train import Training

_COLUMNS = 80
_SHOWN = ("policy", "reward", "success", "wrong", "turns")
"""As many as fit; the report has the rest."""


def train(
    task: TaskArgument,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Where to write.")] = Path(
        "out"
    ),
    learner: Annotated[
        str | None,
        typer.Option(
            help="neural, q-lambda, sarsa or monte-carlo. By default neural; q-lambda if the task's "
            "state is levels or flags."
        ),
    ] = None,
    start: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="RULES", help="Start from the rule in use, and list what to change in it."
        ),
    ] = None,
    max_wrong: Annotated[
        str | None,
        typer.Option(metavar="SHARE", help="The most calls that may end with a wrong value, such as 0.5%."),
    ] = None,
    seed: SeedOption = 0,
    workers: WorkersOption = None,
    as_json: JsonOption = False,
) -> None:
    """Learn when to ask, confirm or accept. Writes DIR/policy.json and DIR/report.html."""
    from sayagain.cli.terminal import print_json, progress_bar
    from sayagain.files import check_writable
    from sayagain.learning.train import train as train_policy
    from sayagain.report.output import policy_and_report, write_results
    from sayagain.report.training import training_page
    from sayagain.report.verdict import all_scores

    check_writable(policy_and_report(output))
    with progress_bar() as progress:
        training = train_policy(
            task,
            learner=learner,
            start=start,
            max_wrong=max_wrong,
            seed=seed,
            workers=workers,
            progress=progress,
        )
        write_results(output, training.policy, training_page(training, workers, progress))
    if as_json:
        figures: dict[str, object] = {name: each.as_json() for name, each in all_scores(training).items()}
        if training.set_aside is not None:
            figures["set_aside"] = training.set_aside.scores.as_json()
        if training.changes is not None:
            figures["changes"] = [each.as_json() for each in training.changes]
        if training.identification is not None:
            figures["identification"] = asdict(training.identification)
        print_json(figures)
    else:
        show(training, *policy_and_report(output))


def show(training: "Training", policy_file: Path, report_file: Path) -> None:
    from sayagain.cli.terminal import print_table, say
    from sayagain.fitting.provenance import inputs
    from sayagain.report.figures import SCORE_HEADER, score_rows, series
    from sayagain.report.identification import IDENTITY_HEADER, identity_note, identity_rows
    from sayagain.report.improvements import CHANGES_HEADER, change_rows, changes_lead
    from sayagain.report.inputs import basis
    from sayagain.report.verdict import labeled_scores, verdict

    columns = [SCORE_HEADER.index(title) for title in _SHOWN]
    print_table(_SHOWN, [[row[column] for column in columns] for row in score_rows(labeled_scores(training))])
    say(f"\nThe same {training.dialogs:,} simulated callers for each, with 95% intervals.\n")
    decision = verdict(training)
    say(f"{decision.headline}.", "bold")
    say(fill(decision.text, _COLUMNS))
    if training.changes is not None:
        say("\n" + fill(changes_lead(training.changes), _COLUMNS))
    if training.changes:
        print_table(CHANGES_HEADER, change_rows(training.changes))
    if note := identity_note(training):
        say("")
        if training.identification:
            print_table(IDENTITY_HEADER, identity_rows(training.identification))
        say(fill(note, _COLUMNS))
    listed = inputs(training.policy.task)
    say("\n" + fill(basis(listed), _COLUMNS))
    for title, measured in (("Measured", True), ("Assumed", False)):
        if names := [f"{each.name} ({each.value})" for each in listed if each.measured == measured]:
            say(fill(f"{title}: {series(names, 5)}.", _COLUMNS))
    say(f"\nWrote {policy_file}\nWrote {report_file}")
