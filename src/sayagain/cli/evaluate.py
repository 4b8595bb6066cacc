"""`sayagain evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from sayagain.cli.options import JsonOption, PolicyOption, SeedOption, TaskArgument, WorkersOption


def evaluate(
    task: TaskArgument,
    policy: PolicyOption,
    against: Annotated[
        str | None, typer.Option(metavar="P2", help="Another, to compare on the same callers.")
    ] = None,
    dialogs: Annotated[int | None, typer.Option(min=1, help="How many calls; 100,000 by default.")] = None,
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="Save P as a policy file.")] = None,
    seed: SeedOption = 0,
    workers: WorkersOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score a policy or a rule on simulated calls."""
    from sayagain.cli.terminal import print_json, print_table, progress_bar, say
    from sayagain.evaluation.evaluate import evaluate as evaluate_policy
    from sayagain.report.figures import SCORE_HEADER, score_row

    with progress_bar() as progress:
        result = evaluate_policy(
            task, policy, against=against, dialogs=dialogs, seed=seed, workers=workers, progress=progress
        )
    if save:
        result.policy.save(save)
    if as_json:
        print_json(result.as_json())
        return
    rows = [score_row(policy, result)]
    if against and result.rival and result.difference:
        rows += [score_row(against, result.rival), score_row("difference", result.difference, signed=True)]
    print_table(SCORE_HEADER, rows)
    say(f"\n{result.dialogs:,} simulated calls, with 95% intervals.")
    say(f"One call in 20 takes over {result.duration.p95:.0f} s.")
    say("Acts a call: " + ", ".join(f"{act} {count:.2f}" for act, count in result.acts.items() if count))
