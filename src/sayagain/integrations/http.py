"""A policy as an HTTP service. The client keeps each call's signed state, so a restart loses no call."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sayagain.dialog.exchange import Reply
from sayagain.integrations.messages import (
    InCall,
    Keys,
    Offer,
    Parsed,
    Progress,
    Refusal,
    Rejection,
    Speech,
    Start,
    Understanding,
)
from sayagain.integrations.signing import Signer
from sayagain.runtime.call import Call, CallEnded
from sayagain.runtime.directory import Directory
from sayagain.runtime.log import CallLog
from sayagain.runtime.policy import Policy, as_policy
from sayagain.runtime.state import StateError

LARGEST_BODY = 1024 * 1024
_REFUSALS = {
    400: "The state was altered, or is another server's or another policy's",
    409: "The call is over",
    413: "The body is too large",
    422: "A field is malformed, or names a slot or value that the task lacks",
}


def create_app(
    policy: Policy | str | Path,
    *,
    directory: Directory | None = None,
    log: CallLog | None = None,
    secret: str | None = None,
) -> FastAPI:
    """Return the FastAPI app for a policy, or for the file of a policy or a task.

    Servers with the same policy and `secret` can take turns in one call. Callers are looked up in
    `directory`, and finished calls go to `log`. Raises `InputError` for a bad file or secret, and
    `ValueError` if the log masks an unknown slot, or the task needs a directory and has none.
    """
    policy = as_policy(policy)
    policy.check_mask(log)
    policy.check_directory(directory)
    signer = Signer(secret)
    app = FastAPI(
        title="sayagain",
        version="1",
        description="Start a call. Until it has an outcome, say its prompt and send the reply and the state.",
        redoc_url=None,
        responses={code: {"description": text, "model": Refusal} for code, text in _REFUSALS.items()},
    )
    app.add_middleware(_BodyLimit)
    app.add_exception_handler(RequestValidationError, _malformed)
    for error, code in ((StateError, 400), (CallEnded, 409), (ValueError, 422)):
        app.add_exception_handler(error, _refusing(code))

    def resume(message: InCall) -> Call:
        return policy.resume(signer.unseal(message.state), directory=directory, log=log)

    def progress(call: Call, reply: Reply | None = None) -> Progress:
        return Progress(
            state=signer.seal(call.save()),
            prompt=call.prompt,
            outcome=call.outcome,
            kind=reply.kind if reply else None,
            request=reply.request if reply else None,
            reason=call.reason,
            values=call.values,
            identity=call.identity,
            changes=call.changes,
            beliefs=call.beliefs,
            records=call.records,
        )

    @app.post("/start")
    def start(message: Start | None = None) -> Progress:
        """Begin a call."""
        return progress(policy.start(**dict(message or Start()), directory=directory, log=log))

    @app.post("/hear")
    def hear(message: Speech) -> Progress:
        """Spend a turn on what the recognizer returned."""
        call = resume(message)
        return progress(call, call.hear(message.text, message.confidence))

    @app.post("/understand")
    def understand(message: Speech) -> Understanding:
        """See whether speech answers the prompt, without spending a turn."""
        reply = resume(message).understand(message.text, message.confidence)
        return Understanding(kind=reply.kind, request=reply.request)

    @app.post("/hear_values")
    def hear_values(message: Parsed) -> Progress:
        """Spend a turn on what your own parser found."""
        call = resume(message)
        reply = call.hear_values(
            message.values,
            message.answer,
            denied=message.denied,
            request=message.request,
            trust=message.trust,
        )
        return progress(call, reply)

    @app.post("/press")
    def press(message: Keys) -> Progress:
        """Spend a turn on key presses."""
        call = resume(message)
        return progress(call, call.press(message.keys))

    @app.post("/offer")
    def offer(message: Offer) -> Progress:
        """Make some values the only ones for a slot. The prompt changes only if it must."""
        call = resume(message)
        call.offer(message.slot, message.values)
        return progress(call)

    @app.post("/reject")
    def reject(message: Rejection) -> Progress:
        """Refuse the value that a slot holds, and go back for another, even in a completed call."""
        call = resume(message)
        call.reject(message.slot, message.say)
        return progress(call)

    @app.post("/hang_up")
    def hang_up(message: InCall) -> Progress:
        """The caller left."""
        call = resume(message)
        call.hang_up()
        return progress(call)

    @app.get("/health")
    def health() -> dict[str, str]:
        """The task's name and the policy's fingerprint."""
        return {"task": policy.task.name, "policy": policy.fingerprint}

    return app


def _refusal(code: int, detail: str) -> Response:
    return Response(json.dumps({"detail": detail}), code, media_type="application/json")


def _refusing(code: int) -> Callable[[Request, Exception], Response]:
    return lambda request, error: _refusal(code, str(error))


def _malformed(request: Request, error: Any) -> Response:
    """FastAPI's own response repeats the input, and fails on a NaN in it."""
    first = error.errors()[0]
    return _refusal(422, f"{'.'.join(map(str, first['loc']))[:200]}: {first['msg']}")


class _BodyLimit:
    """Counts the bytes as they come, since a client need not declare a length."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        size = 0

        async def counted() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > LARGEST_BODY:
                raise HTTPException(413, f"the body is larger than the limit of {LARGEST_BODY:,} bytes")
            return message

        await self.app(scope, counted, send)
