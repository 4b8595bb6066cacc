"""`sayagain init`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer


def init(
    example: Annotated[str, typer.Argument(metavar="EXAMPLE", help="A bundled example, such as trains.")],
    folder: Annotated[
        Path | None, typer.Argument(metavar="DIR", help="By default a folder with the example's name.")
    ] = None,
) -> None:
    """Copy an example to edit. No file is overwritten."""
    from sayagain.cli.terminal import say
    from sayagain.task.examples import copy_example

    task_file = copy_example(example, folder or Path(example))
    say(f"Edit {task_file}, then run: sayagain train {shlex.quote(str(task_file))} -o out")
