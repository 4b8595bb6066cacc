"""`sayagain sweep`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from sayagain.cli.options import JsonOption, SeedOption, TaskArgument, WorkersOption


def sweep(
    task: TaskArgument,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="KEY=A,B", help="A key of the task file and its values. May be repeated."
        ),
    ] = None,
    learner: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A learner, or a rule or policy to score only. May be repeated."),
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, max=10_000, help="How many, counting up from --seed.")] = 1,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="Where to write, and resume from.")
    ] = Path("sweep"),
    dialogs: Annotated[int, typer.Option(min=1, max=10**10, help="Calls that score each run.")] = 100_000,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler, in place of local cores.")
    ] = None,
    seed: SeedOption = 0,
    workers: WorkersOption = None,
    as_json: JsonOption = False,
) -> None:
    """Train and score over a grid of settings. Writes DIR/results.csv and DIR/report.html."""
    from sayagain.cli.terminal import print_json, print_table, progress_bar, say
    from sayagain.experiments import sweep as sweeps
    from sayagain.experiments.grid import parse_settings
    from sayagain.files import check_writable, write_text
    from sayagain.report.sweep_page import method, sweep_page, sweep_table

    grid = parse_settings(settings or [])
    names = [name for text in learner or [] for name in ([text] if Path(text).exists() else text.split(","))]
    check_writable([output / sweeps.TABLE, output / sweeps.PAGE])
    with sweeps.cluster(cluster) if cluster else nullcontext() as executor, progress_bar() as progress:
        result = sweeps.sweep(
            task, output, grid, learners=names, seeds=range(seed, seed + seeds), dialogs=dialogs,
            executor=executor, workers=workers, progress=progress,
        )  # fmt: skip
    write_text(output / sweeps.PAGE, sweep_page(result).html())
    if as_json:
        runs = [
            {"settings": run.settings, "learner": run.learner, "seed": run.seed} | run.scores.as_json()
            for run in result.runs
        ]
        print_json({"dialogs": result.dialogs, "resumed": result.resumed, "runs": runs})
        return
    table = sweep_table(result)
    print_table(table.header, table.rows)
    say(f"\n{method(result)}" + (f" {result.resumed:,} runs were already done." if result.resumed else ""))
    say(f"Wrote {output / sweeps.TABLE} and {output / sweeps.PAGE}.")
