"""`sayagain mcp`."""

from sayagain.cli.options import (
    CallLogOption,
    DirectoryOption,
    MaskOption,
    PolicyArgument,
    open_directory,
    open_log,
)
from sayagain.errors import InputError


def mcp(
    policy: PolicyArgument,
    directory: DirectoryOption = None,
    log: CallLogOption = None,
    mask: MaskOption = None,
) -> None:
    """Take calls as tools for a language model, over MCP on standard input and output."""
    import asyncio

    from sayagain.integrations.tools import FormTools
    from sayagain.runtime.policy import load_policy

    try:
        from sayagain.integrations.mcp import serve_tools
    except ImportError as error:
        raise InputError(str(error)) from None

    agent = load_policy(policy)
    try:
        tools = FormTools(agent, directory=open_directory(agent, directory), log=open_log(log, mask))
    except ValueError as error:
        raise InputError(str(error)) from None
    asyncio.run(serve_tools(tools))
