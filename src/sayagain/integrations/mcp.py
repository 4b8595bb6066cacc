"""A policy's tools as a Model Context Protocol server on standard input and output."""

import asyncio
import json
import signal
from importlib.metadata import version
from typing import Any

from sayagain.extras import missing_extra
from sayagain.integrations.tools import FormTools

try:
    from mcp import types
    from mcp.server.lowlevel import Server
    from mcp.server.stdio import stdio_server
except ImportError as error:
    raise ImportError(missing_extra("the MCP server", "mcp")) from error


async def serve_tools(tools: FormTools) -> None:
    """Answer a client until it closes standard input or a signal comes, and then hang up any open calls."""

    async def list_tools(context: Any, request: Any) -> types.ListToolsResult:
        listed = [
            types.Tool(name=each["name"], description=each["description"], input_schema=each["parameters"])
            for each in tools.schemas
        ]
        return types.ListToolsResult(tools=listed)

    async def call_tool(context: Any, request: types.CallToolRequestParams) -> types.CallToolResult:
        result = tools.run(request.name, request.arguments)
        text = types.TextContent(type="text", text=json.dumps(result, ensure_ascii=False))
        return types.CallToolResult(content=[text], structured_content=result, is_error="error" in result)

    def stop(number: int) -> None:
        tools.close()
        # The thread that waits on standard input cannot be cancelled, so the signal is left to end it.
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    loop = asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, frame: loop.call_soon_threadsafe(stop, number))
    server = Server("sayagain", version=version("sayagain"), on_list_tools=list_tools, on_call_tool=call_tool)
    try:
        async with stdio_server() as (requests, responses):
            await server.run(requests, responses, server.create_initialization_options())
    finally:
        tools.close()
