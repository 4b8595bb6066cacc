"""A policy as an HTTP service. The client keeps each call's sealed state, so a restart loses no call."""

import weakref
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI, Response
from fastapi.exceptions import RequestValidationError
from prometheus_client import CONTENT_TYPE_LATEST

from sayagain.dialog.exchange import Reply
from sayagain.integrations.guards import Guard, checked_token, malformed
from sayagain.integrations.messages import (
    Health,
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
from sayagain.integrations.metrics import Metrics
from sayagain.integrations.serving import Arm, Arms, Upkeep
from sayagain.integrations.signing import Signer
from sayagain.runtime.call import Call
from sayagain.runtime.directory import Directory
from sayagain.runtime.log import CallLog
from sayagain.runtime.policy import Policy

_REFUSALS = {
    400: "The state was altered, or is another server's or another policy's",
    401: "The token is missing or wrong",
    409: "The call is over",
    413: "The body is too large",
    422: "A field is malformed, or names a slot or value that the task lacks",
}


def create_app(
    policy: Policy | str | Path,
    *,
    against: Policy | str | Path | None = None,
    share: float = 0.5,
    directory: Directory | str | Path | None = None,
    log: CallLog | None = None,
    secret: str | None = None,
    token: str | None = None,
) -> FastAPI:
    """Return the FastAPI app for a policy, or for the file of a policy or a task.

    `against` is a second policy, which takes `share` of the calls. Callers are looked up in `directory`, and
    finished calls go to `log`. While the app runs, a file that is replaced is loaded again. Servers with the
    same policy and `secret` can take turns in one call. With a `token`, clients must send it.

    Raises `InputError` for a bad file, secret or token, and `ValueError` if the log masks an unknown slot, or
    the task needs a directory and has none.
    """
    if not 0 <= share <= 1:
        raise ValueError("the second policy's share of the calls must be from 0 to 1")
    token, signer, metrics = checked_token(token), Signer(secret), Metrics(log)
    sources = {"a": policy} | ({} if against is None else {"b": against})
    arms = Arms({name: Arm(source, directory, log) for name, source in sources.items()}, share)
    upkeep = Upkeep(arms, log, metrics)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        upkeep.start()
        yield
        upkeep.stop()

    app = FastAPI(
        title="sayagain",
        version="1",
        description="Start a call. Until it has an outcome, say its prompt and send the reply and the state.",
        redoc_url=None,
        responses={code: {"description": text, "model": Refusal} for code, text in _REFUSALS.items()},
        lifespan=lifespan,
    )
    app.state.arms = arms
    weakref.finalize(app, upkeep.stop)
    app.add_middleware(Guard, token=token, metrics=metrics)
    app.add_exception_handler(RequestValidationError, malformed)

    def resume(message: InCall) -> tuple[str, Call]:
        saved = signer.unseal(message.state)
        arm, takes_over = arms.for_saved(saved["policy"], saved.get("places", []))
        policy, directory = arms.by_name[arm].agent
        return arm, policy.resume(saved, directory=directory, log=log, take_over=takes_over)

    def go_on(message: InCall, step: Callable[[Call], Reply | None]) -> Progress:
        arm, call = resume(message)
        return progress(arm, call, None if call.ended_on_resuming else step(call))

    def progress(arm: str, call: Call, reply: Reply | None = None) -> Progress:
        upkeep.start()  # an app that is mounted in another has no lifespan
        metrics.count(arm, call, reply)
        saved = call.save(keep_unmatched=log is not None and not call.policy.masked_slots(log))
        return Progress(
            state=signer.seal(saved | {"places": arms.places(arm)}),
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
            id=call.id,
            arm=arm,
        )

    @app.post("/start")
    def start(message: Start | None = None) -> Progress:
        """Begin a call."""
        arm = arms.draw((message := message or Start()).speaker)
        policy, directory = arms.by_name[arm].agent
        call = policy.start(**dict(message), directory=directory, log=log)
        metrics.started.labels(arm).inc()
        return progress(arm, call)

    @app.post("/hear")
    def hear(message: Speech) -> Progress:
        """Spend a turn on what the recognizer returned."""
        return go_on(message, lambda call: call.hear(message.text, message.confidence))

    @app.post("/understand")
    def understand(message: Speech) -> Understanding:
        """See whether speech answers the prompt, without spending a turn."""
        if (call := resume(message)[1]).ended_on_resuming:
            return Understanding(kind="understood", request=None)  # so that `/hear` gives the closing words
        reply = call.understand(message.text, message.confidence)
        return Understanding(kind=reply.kind, request=reply.request)

    @app.post("/hear_values")
    def hear_values(message: Parsed) -> Progress:
        """Spend a turn on what your own parser found."""
        found = {key: value for key, value in message if key != "state"}
        return go_on(message, lambda call: call.hear_values(**found))

    @app.post("/press")
    def press(message: Keys) -> Progress:
        """Spend a turn on key presses."""
        return go_on(message, lambda call: call.press(message.keys))

    @app.post("/offer")
    def offer(message: Offer) -> Progress:
        """Make some values the only ones for a slot. The prompt changes only if it must."""
        return go_on(message, lambda call: call.offer(message.slot, message.values))

    @app.post("/reject")
    def reject(message: Rejection) -> Progress:
        """Refuse the value that a slot holds, and go back for another, even in a completed call."""
        return go_on(message, lambda call: call.reject(message.slot, message.say))

    @app.post("/hang_up")
    def hang_up(message: InCall) -> Progress:
        """The caller left."""
        return go_on(message, Call.hang_up)

    @app.get("/health")
    async def health() -> Health:
        """What is being served, and whether anything needs seeing to."""
        first, *second = (arm.agent.policy for arm in arms.by_name.values())
        problems = {
            "bad_file": any(arm.fault for arm in arms.by_name.values()),
            "log_unwritable": bool(log and log.waiting),
        }
        return Health.model_validate(
            {
                "task": first.task.name,
                "policy": first.fingerprint,
                "against": second[0].fingerprint if second else None,
                "problems": [name for name, is_so in problems.items() if is_so],
            }
        )

    @app.get("/metrics", response_class=Response)
    async def prometheus_metrics() -> Response:
        """Counts of calls, turns and faults, for Prometheus."""
        return Response(metrics.text(), media_type=CONTENT_TYPE_LATEST)

    return app
