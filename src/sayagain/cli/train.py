"""`sayagain train`."""

from pathlib import Path
from typing import Annotated

import typer

from sayagain.cli.options import JsonOption, SeedOption, TaskArgument, WorkersOption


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
    seed: SeedOption = 0,
    workers: WorkersOption = None,
    as_json: JsonOption = False,
) -> None:
    """Learn when to ask, confirm or accept. Writes DIR/policy.json and DIR/report.html."""
    from sayagain.cli.terminal import print_json, print_table, progress_bar, say
    from sayagain.learning.train import train as train_policy
    from sayagain.policy.file import PolicyParts, policy_json
    from sayagain.report.figures import SCORE_HEADER, score_rows
    from sayagain.report.output import check_writable, write_together
    from sayagain.report.training import training_page

    policy_file, report_file = output / "policy.json", output / "report.html"
    check_writable([policy_file, report_file])
    with progress_bar() as progress:
        training = train_policy(task, learner=learner, seed=seed, workers=workers, progress=progress)
    policy = training.policy
    stored = policy_json(PolicyParts(policy.task, policy.channels, policy.strategy))
    write_together({policy_file: stored, report_file: training_page(training).html()})
    scores = {"learned": training.scores} | {name: each.scores for name, each in training.baselines.items()}
    if as_json:
        print_json({name: each.as_json() for name, each in scores.items()})
        return
    print_table(SCORE_HEADER, score_rows(scores))
    say(f"\n{training.dialogs:,} simulated calls each, with 95% intervals.")
