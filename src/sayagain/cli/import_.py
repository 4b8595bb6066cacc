"""`sayagain import`."""

from pathlib import Path
from typing import Annotated

import typer

from sayagain.cli.options import JsonOption, TaskArgument


def import_(
    task: TaskArgument,
    exports: Annotated[
        list[Path], typer.Argument(metavar="EXPORT...", help="Files of JSON or JSON Lines, or their folders.")
    ],
    truth: Annotated[
        Path, typer.Option(metavar="TABLE", help="A row for each call, with its ID and its final values.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="LOG", help="The log to write.")],
    platform: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="NAME",
            help="livekit, pipecat, vapi or retell. By default a file's shape tells.",
        ),
    ] = None,
    id_column: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The table's column of IDs, if not call_id or the like."),
    ] = None,
    sheet: Annotated[
        str | None,
        typer.Option("--sheet", "--table", metavar="NAME", help="Which sheet or table, if several would do."),
    ] = None,
    timezone: Annotated[
        str | None,
        typer.Option(metavar="ZONE", help="The callers', such as America/Chicago. By default UTC."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Turn LiveKit, Pipecat, Vapi or Retell calls into a log for fit."""
    from sayagain.cli.terminal import print_json, progress_bar, say
    from sayagain.files import check_writable
    from sayagain.fitting.importing import import_calls
    from sayagain.inputs.text import count_of

    check_writable([output], inputs=[Path(task)])
    with progress_bar() as progress:
        result = import_calls(
            task,
            exports,
            truth,
            output,
            platform=platform,
            id_column=id_column,
            sheet=sheet,
            timezone=timezone,
            progress=progress,
        )
    if as_json:
        print_json(result.as_json())
        return
    for remark in result.skipped:
        say(str(remark))
    calls, turns = result.calls, result.turns
    say(f"Wrote {output}: {count_of(calls, 'call')} with {count_of(turns, 'turn')}.")
