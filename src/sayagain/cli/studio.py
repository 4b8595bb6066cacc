"""`sayagain studio`."""

from typing import Annotated

import typer


def studio(
    task: Annotated[
        str,
        typer.Argument(metavar="[TASK]", help="A task file, or an example, which is copied here to edit."),
    ] = "clinic",
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
    port: Annotated[int, typer.Option(min=0, max=65535, help="By default a free one.")] = 0,
) -> None:
    """Edit, try and train a task on a page in the browser."""
    import threading
    import webbrowser
    from contextlib import suppress
    from pathlib import Path

    from sayagain.cli.terminal import say
    from sayagain.inputs import limits
    from sayagain.inputs.text import check_file
    from sayagain.studio.server import StudioServer
    from sayagain.task.examples import copy_example, examples
    from sayagain.task.load import task_path

    path = task_path(task)
    if task in examples() and path.parent == examples()[task]:
        path = copy_example(task, Path(task))
        say(f"Copied the example to {path}")
    check_file(path, limits.TASK_BYTES)
    with StudioServer(path, port) as server, suppress(KeyboardInterrupt):
        say(f"The studio for {path} is at {server.address}")
        say("Press Ctrl-C to stop it.")
        if browser:  # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
        server.serve_forever()
