"""`sayagain serve`."""

from typing import Annotated

import typer

from sayagain.cli.options import CallLogOption, DirectoryOption, MaskOption, PolicyArgument, open_log
from sayagain.errors import InputError

_SECONDS_TO_FINISH = 2
"""How long requests in progress may go on once the server is told to stop. Clients can retry the rest."""


def serve(
    policy: PolicyArgument,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Any but loopback needs SAYAGAIN_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    against: Annotated[
        str | None, typer.Option(metavar="POLICY2", help="A second policy, for an A/B test.")
    ] = None,
    share: Annotated[float, typer.Option(min=0, max=1, help="The second policy's share of the calls.")] = 0.5,
    directory: DirectoryOption = None,
    log: CallLogOption = None,
    mask: MaskOption = None,
) -> None:
    """Take calls over HTTP. A policy or directory that is replaced is loaded again."""
    import ipaddress
    import logging
    import socket
    from asyncio import CancelledError

    from sayagain.cli.terminal import say
    from sayagain.extras import missing_extra

    try:
        import uvicorn

        from sayagain.integrations.guards import TOKEN_VARIABLE, checked_token
        from sayagain.integrations.http import create_app
    except ImportError:
        raise InputError(missing_extra("serving", "serve")) from None

    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        address = str(socket.getaddrinfo(host or "0.0.0.0", port, family)[0][4][0])
    except (OSError, UnicodeError):
        raise InputError(f"cannot listen on {host}: there is no such address") from None
    if not checked_token(None) and not ipaddress.ip_address(address).is_loopback:
        raise InputError(
            f"to listen on {address}, which others may reach, set {TOKEN_VARIABLE} for clients to send"
        )
    try:
        app = create_app(policy, against=against, share=share, directory=directory, log=open_log(log, mask))
    except ValueError as error:
        raise InputError(str(error)) from None
    try:
        listener = socket.create_server((address, port), family=family)
    except OSError as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error.strerror}") from None
    # Without this, the body of each reply on a kept connection waits for the client to acknowledge its head.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    name, shown = app.state.arms.by_name["a"].agent.policy.task.name, f"[{host}]" if ":" in host else host
    say(f"Serving {name}. The API is described at http://{shown}:{listener.getsockname()[1]}/docs")
    settings = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=_SECONDS_TO_FINISH)
    # Stopping would otherwise print a traceback for each stalled client.
    logging.getLogger("uvicorn.error").addFilter(lambda entry: CancelledError not in (entry.exc_info or ()))
    uvicorn.Server(settings).run([listener])
