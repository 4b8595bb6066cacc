"""`sayagain monitor`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from sayagain.cli.options import JsonOption, PolicyArgument, SeedOption


def monitor(
    policy: PolicyArgument,
    logs: Annotated[list[Path], typer.Argument(metavar="LOG...", help="Call logs, oldest first.")],
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Compare logged calls with what the policy predicts."""
    from sayagain.cli.terminal import print_json, print_table, progress_bar, say
    from sayagain.evaluation.monitoring import monitor as monitor_calls
    from sayagain.report.monitoring import METHOD, drift_tables, drift_verdict

    with progress_bar() as progress:
        result = monitor_calls(policy, logs, seed=seed, progress=progress)
    refit = shlex.join(["sayagain", "fit", policy, *map(str, logs), "-o", "fitted.yaml"])
    if as_json:
        print_json(result.as_json() | {"refit": refit})
        return
    verdict = drift_verdict(result)
    say(f"{verdict.headline} {verdict.text}".strip(), "bold")
    for remark in result.remarks:
        say(f"  {remark}.")
    for table in drift_tables(result):
        say()
        print_table(table.header, table.rows)
    say(f"\n{METHOD}")
    say(f"To refit:\n  {refit}\n  sayagain train fitted.yaml -o refitted")
