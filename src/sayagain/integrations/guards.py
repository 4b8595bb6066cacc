"""What stands before a server's routes: a token, a limit on size, and refusals that repeat no input."""

import hmac
import json
import logging
import os
import time
import traceback
from typing import Any

from fastapi import HTTPException, Request, Response
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sayagain.errors import ArgumentError, InputError
from sayagain.inputs.problems import Problem
from sayagain.integrations.messages import fault_in
from sayagain.integrations.metrics import Metrics
from sayagain.integrations.signing import SHORTEST_SECRET
from sayagain.runtime.call import CallEnded
from sayagain.runtime.state import StateError

LARGEST_BODY = 1024 * 1024
TOKEN_VARIABLE = "SAYAGAIN_TOKEN"
_STATUSES = (StateError, 400), (CallEnded, 409), (ArgumentError, 422), (InputError, 422), (Problem, 422)
"""The errors that are worded for the client. Any other, even a `ValueError`, is the server's own fault."""


def checked_token(token: str | None) -> str:
    """Return the token that clients must send: the one given, else the environment's, else none."""
    token = (token or os.environ.get(TOKEN_VARIABLE, "")).strip()
    if token and not (len(token) >= SHORTEST_SECRET and token.isascii() and token.isprintable()):
        raise InputError(
            f"the token ({TOKEN_VARIABLE}) must have at least {SHORTEST_SECRET} ASCII characters"
        )
    return token


def refusal(status: int, detail: str) -> Response:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    return Response(json.dumps({"detail": detail}), status, headers, media_type="application/json")


def malformed(request: Request, error: Any) -> Response:
    """Refuse a malformed body. FastAPI's own response repeats the input, and fails on a NaN in it."""
    return refusal(422, fault_in(error))


class Guard:
    """Middleware that checks a request's token and size, counts and times it, and answers any error."""

    def __init__(self, app: ASGIApp, token: str, metrics: Metrics) -> None:
        self.app, self._token, self._metrics = app, token, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        size, started = 0, time.perf_counter()

        async def limited() -> Message:
            """Count the bytes as they come, since a client need not declare a length."""
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > LARGEST_BODY:
                raise HTTPException(413, f"the body is larger than the limit of {LARGEST_BODY:,} bytes")
            return message

        async def counted(message: Message) -> None:
            if message["type"] == "http.response.start" and message["status"] >= 400:
                self._metrics.refusals.labels(message["status"]).inc()
            await send(message)

        if not self._may_enter(scope):
            return await refusal(401, "send the token as `Authorization: Bearer ...`")(
                scope, receive, counted
            )
        try:
            await self.app(scope, limited, counted)
        except Exception as error:
            await _refusal_for(error)(scope, receive, counted)
        if scope["method"] == "POST":
            self._metrics.seconds.observe(time.perf_counter() - started)

    def _may_enter(self, scope: Scope) -> bool:
        if not self._token or scope["path"].removeprefix(scope.get("root_path", "")) == "/health":
            return True
        scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and hmac.compare_digest(
            given.strip().encode(), self._token.encode()
        )


def _refusal_for(error: Exception) -> Response:
    for kind, status in _STATUSES:
        if isinstance(error, kind):
            return refusal(status, str(error))
    # Only where it happened, since its message may quote a caller.
    place = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("sayagain").error("A request failed with %s at\n%s", type(error).__name__, place)
    return refusal(500, "the server failed; the state that was sent is still good")
