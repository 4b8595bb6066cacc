"""`sayagain fit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sayagain.cli.options import JsonOption, SeedOption, TaskArgument
from sayagain.errors import InputError

if TYPE_CHECKING:
    from sayagain.fitting.fit import Fit


def fit(
    task: TaskArgument,
    logs: Annotated[
        list[Path], typer.Argument(metavar="LOG...", help="Utterance tables, call logs or DSTC2 archives.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="TASK2", help="The task file to write.")],
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Fit a task's recognizer and callers to logs."""
    from sayagain.cli.terminal import print_json, progress_bar, say
    from sayagain.fitting.fit import fit as fit_task

    if output.exists() and any(log.exists() and output.samefile(log) for log in logs):
        raise InputError("this is one of the logs; write the task to another file", output)
    with progress_bar() as progress:
        result = fit_task(task, logs, seed=seed, progress=progress)
    result.save(output)
    if as_json:
        print_json(result.as_json())
    else:
        _show(result)
        say(f"\nWrote {output}.")


def _show(result: "Fit") -> None:
    from sayagain.cli.terminal import print_table, say

    for log in result.used:
        origin = f" ({' and '.join(log.sources)})" if log.sources else ""
        say(f"Used {log.name}: {log.utterances:,} utterances by {log.callers:,} callers{origin}.")
    for remark in result.skipped:
        say(f"{remark}.")
    say(result.scores)
    for title, measured in (("Measured", True), ("Still assumed", False)):
        say()
        rows = [(each.name, each.value, each.source) for each in result.inputs if each.measured == measured]
        print_table((title, "Value", "From"), rows)
    if held_out := result.held_out:
        say(f"\nOn callers held out in turn, whose error rate was {held_out.error_rate:.1%}:")
        forecasts = [
            (
                name,
                f"{each.error_rate:.1%}",
                f"{each.bits:.2f}",
                "" if each.top_three is None else f"{each.top_three:.0%}",
            )
            for name, each in (("Before", held_out.before), ("Fitted", held_out.after))
        ]
        print_table(("", "Predicted error", "Bits of surprise", "Wrong value in top 3"), forecasts)
    elif result.used:
        say("\nNo callers could be held out: that needs values from at least two.")
