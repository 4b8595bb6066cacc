"""`sayagain serve`."""

from typing import Annotated

import typer

from sayagain.cli.options import CallLogOption, DirectoryOption, MaskOption, PolicyArgument


def serve(
    policy: PolicyArgument,
    host: Annotated[str, typer.Option(help="The address to listen on. There is no login.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    directory: DirectoryOption = None,
    log: CallLogOption = None,
    mask: MaskOption = None,
) -> None:
    """Take calls over HTTP."""
    import socket

    from sayagain.cli.options import open_directory, open_log
    from sayagain.cli.terminal import say
    from sayagain.errors import InputError
    from sayagain.extras import missing_extra
    from sayagain.runtime.policy import load_policy

    try:
        import uvicorn

        from sayagain.integrations.http import create_app
    except ImportError:
        raise InputError(missing_extra("serving", "serve")) from None

    agent = load_policy(policy)
    try:
        app = create_app(agent, directory=open_directory(agent, directory), log=open_log(log, mask))
    except ValueError as error:
        raise InputError(str(error)) from None
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error.strerror}") from None
    # Without this, the body of each reply on a kept connection waits for the client to acknowledge its head.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address = f"[{host}]" if ":" in host else host
    say(
        f"Serving {agent.task.name}. The API is described at http://{address}:{listener.getsockname()[1]}/docs"
    )
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
