"""A policy as tools for a language model, which hands over a form and gets checked values back."""

import secrets
import threading
from collections import OrderedDict
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, Field, ValidationError, model_validator

from sayagain.dialog.exchange import Reply
from sayagain.errors import ArgumentError, InputError
from sayagain.inputs.problems import Problem
from sayagain.inputs.text import suggestion
from sayagain.integrations.messages import Message, fault_in
from sayagain.runtime.call import Call, CallEnded
from sayagain.runtime.directory import Directory
from sayagain.runtime.log import CallLog
from sayagain.runtime.policy import Policy, as_policy
from sayagain.runtime.values import GivenValue

MOST_CALLS = 1_000
"""Beyond so many, the call that has been idle longest is hung up and forgotten."""
MOST_RECORDS = 50
"""The most of a search's results that a model is shown."""
_AFTER_EACH = """
    Say the result's `prompt` to the caller word for word. While `outcome` is null, pass their next reply to
    `hear`. Use `values` only once `outcome` is `completed`. After `transferred`, the caller needs a person.
"""


class _Arguments(Message):
    """A tool's arguments. The docstrings of each subclass and its fields are what the model reads."""

    model_config = ConfigDict(coerce_numbers_to_str=True)


class _InCall(_Arguments):
    call: str
    """From the result of `start`."""

    def apply(self, call: Call) -> Reply | None:
        raise NotImplementedError


class _Start(_Arguments):
    """Begin a form that collects {labels} from the caller, and checks them against mishearing.

    Do not ask for these yourself. {after_each} If the caller has already said any of them, pass those words
    to `hear` first, unchanged.
    """

    known: dict[str, GivenValue] = Field(default={})
    """Values from your own records, by slot, which are trusted and not asked for. Never put anything here
    that the caller said."""
    options: dict[str, list[GivenValue]] = Field(default={})
    """For a slot, the only values that are available in this call, such as free times."""
    today: date | None = None
    """The caller's date, as 2030-03-14, if it may not be the server's."""

    @model_validator(mode="before")
    @classmethod
    def _drop_blanks(cls, given: Any) -> Any:
        return _without_blanks(given)


class _Hear(_InCall):
    """Pass on the caller's reply: their words unchanged, exactly as you heard or read them.

    Do not correct, complete, translate or summarize them, even if they seem wrong or off the subject, and
    never answer for the caller. {after_each} If `request` is `question`, answer the question before you say
    `prompt`.
    """

    text: str
    """The caller's own words, unchanged. Empty if they said nothing."""

    def apply(self, call: Call) -> Reply:
        return call.hear(self.text)


class _Press(_InCall):
    """Pass on keys that the caller pressed, unchanged, in place of a spoken reply. {after_each}"""

    model_config = ConfigDict(coerce_numbers_to_str=False)  # a number has lost its leading zeros

    keys: str
    """Such as 0417#."""

    def apply(self, call: Call) -> Reply:
        return call.press(self.keys)


class _Offer(_InCall):
    """Make some values the only ones available for a slot, such as the free times once the day is known."""

    slot: str
    """The slot's name."""
    values: list[GivenValue]
    """Dates as 2030-03-14, and times as 14:30."""

    def apply(self, call: Call) -> None:
        call.offer(self.slot, self.values)


class _Reject(_InCall):
    """Refuse a slot's value because you cannot provide it, and go back for another, even once completed.

    {after_each}
    """

    slot: str
    """The slot's name."""
    say: str | None = None
    """Why, in a sentence for the caller."""

    def apply(self, call: Call) -> None:
        call.reject(self.slot, self.say)


class _HangUp(_InCall):
    """End a form that has no outcome yet, because the caller has left."""

    def apply(self, call: Call) -> None:
        call.hang_up()


_TOOLS: dict[str, type[_Start | _InCall]] = {
    "start": _Start,
    "hear": _Hear,
    "press": _Press,
    "offer": _Offer,
    "reject": _Reject,
    "hang_up": _HangUp,
}


class FormTools:
    """Give a model the `schemas`, and pass each of its function calls to `run`. Threads can share it."""

    def __init__(
        self, policy: Policy | str | Path, *, directory: Directory | None = None, log: CallLog | None = None
    ) -> None:
        """Raises `ValueError` if the log masks an unknown slot, or a directory is needed and missing."""
        self.policy, self._directory, self._log = as_policy(policy), directory, log
        self.policy.check_mask(log)
        self.policy.check_directory(directory)
        # Kept here, since a model would miscopy a saved call.
        self._calls, self._lock = OrderedDict[str, Call](), threading.Lock()

    @property
    def schemas(self) -> list[dict[str, Any]]:
        """Each tool's `name`, `description` and `parameters`, the last as JSON Schema."""
        slots = list(self.policy.task.slots)
        labels = ", ".join(slot.label or name for name, slot in self.policy.task.slots.items())
        text, texts = {"type": "string"}, {"type": "array", "items": {"type": "string"}}
        # Spelled out without unions or open objects, which some models' APIs refuse.
        shapes: dict[str, dict[str, Any]] = {
            "known": {"type": "object", "properties": dict.fromkeys(slots, text)},
            "options": {"type": "object", "properties": dict.fromkeys(slots, texts)},
            "slot": text | {"enum": slots},
            "values": texts,
        }
        return [
            {
                "name": name,
                "description": _on_one_line(
                    (tool.__doc__ or "").format(labels=labels, after_each=_AFTER_EACH)
                ),
                "parameters": {
                    "type": "object",
                    "properties": {
                        key: shapes.get(key, text) | {"description": _on_one_line(field.description or "")}
                        for key, field in tool.model_fields.items()
                    },
                    "required": [key for key, field in tool.model_fields.items() if field.is_required()],
                },
            }
            for name, tool in _TOOLS.items()
        ]

    def run(self, name: str, arguments: Mapping[str, Any] | str | None = None) -> dict[str, Any]:
        """Run a tool with a model's arguments, or their JSON text, and return the result for the model.

        A mistake gives only an `error`, which says what was wrong, and leaves the call as it was.
        """
        if name not in _TOOLS:
            return {"error": f"there is no such tool; {suggestion(name, _TOOLS, 'tools')}"}
        tool = _TOOLS[name]
        try:
            is_text = isinstance(arguments, str) and arguments.strip()
            given = (
                tool.model_validate_json(str(arguments)) if is_text else tool.model_validate(arguments or {})
            )
            with self._lock:
                return self._start(given) if isinstance(given, _Start) else self._go_on(given)
        except ValidationError as error:
            return {"error": fault_in(error)}
        except (ArgumentError, InputError, Problem, CallEnded) as error:
            return {"error": str(error)}

    def call(self, handle: str) -> Call:
        """Return the call that a result's `call` stands for. Raises `KeyError` if there is none."""
        return self._calls[handle]

    def close(self) -> None:
        """Hang up and forget every call, so that the log has them all."""
        with self._lock:
            self._forget_all_but(0)
        if self._log:
            self._log.close()

    def _start(self, given: _Start) -> dict[str, Any]:
        call = self.policy.start(**dict(given), directory=self._directory, log=self._log)
        self._calls[handle := secrets.token_hex(6)] = call
        self._forget_all_but(MOST_CALLS)
        return _result(handle, call)

    def _go_on(self, given: _InCall) -> dict[str, Any]:
        if given.call not in self._calls:
            raise ArgumentError(
                "there is no such call; give the `call` that `start` returned, or start again"
            )
        self._calls.move_to_end(given.call)
        call = self._calls[given.call]
        return _result(given.call, call, given.apply(call))

    def _forget_all_but(self, most: int) -> None:
        while len(self._calls) > most:
            if (call := self._calls.popitem(last=False)[1]).outcome is None:
                call.hang_up()


def _without_blanks(given: Any) -> Any:
    """Leave out what is null or empty, since some models fill in every key."""
    if not isinstance(given, dict):
        return given
    return {key: _without_blanks(item) for key, item in given.items() if item not in (None, "", [])}


def _on_one_line(text: str) -> str:
    return " ".join(text.split())


def _result(handle: str, call: Call, reply: Reply | None = None) -> dict[str, Any]:
    always = {"call": handle, "prompt": call.prompt.text, "outcome": call.outcome, "values": call.values}
    if_any = {
        "request": reply and reply.request,
        "identity": call.identity,
        "changes": call.changes,
        "records": call.records[:MOST_RECORDS],
    }
    return always | {key: value for key, value in if_any.items() if value}
