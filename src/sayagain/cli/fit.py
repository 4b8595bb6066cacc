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
        list[Path],
        typer.Argument(
            metavar="LOG...", help="Utterance tables, call logs, transcript logs or DSTC2 archives."
        ),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="TASK2", help="The task file to write.")],
    report: Annotated[Path | None, typer.Option(metavar="FILE", help="An HTML page to write too.")] = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Fit a task's recognizer and callers to logs."""
    from sayagain.cli.terminal import print_json, progress_bar, say
    from sayagain.files import check_replaceable, check_writable, write_text
    from sayagain.fitting.fit import fit as fit_task
    from sayagain.report.fit import fit_page
    from sayagain.task.load import load_task

    if report and report.resolve() == output.resolve():
        raise InputError("the task and the report need different files", report)
    check_writable([output], inputs=logs)
    check_replaceable(output, "valid task file", load_task)
    check_writable([report] if report else [], inputs=[Path(task), *logs])
    if report and report.exists() and report.suffix.lower() not in (".html", ".htm"):
        raise InputError("this is not a page, so it was left as it is; choose another name", report)
    with progress_bar() as progress:
        result = fit_task(task, logs, seed=seed, progress=progress)
        html = fit_page(result).html() if report else ""
    result.save(output)
    if report:
        write_text(report, html)
    if as_json:
        print_json(result.as_json())
    else:
        _show(result)
        say(f"\nWrote {output}{f' and {report}' if report else ''}.")


def _show(result: "Fit") -> None:
    from sayagain.cli.terminal import print_table, say
    from sayagain.report.fit import held_out_check, input_tables, logs_used

    for line in (*logs_used(result), result.scores):
        say(line)
    for table in input_tables(result):
        say()
        print_table(table.header, table.rows)
    if result.held_out:
        opening, table = held_out_check(result.held_out)
        say(f"\n{opening}")
        print_table(table.header, table.rows)
    elif result.used:
        say("\nNo callers could be held out: that needs values from at least two.")
