"""policy.json: a strategy with the task and confusions that its tracker goes by. It needs no other file."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from sayagain.errors import InputError
from sayagain.inputs import limits
from sayagain.inputs.fields import Section
from sayagain.inputs.problems import Problem, under, validated
from sayagain.models.channel import Channel
from sayagain.models.recognizer import Channels, Way, methods_for
from sayagain.models.tables import METHODS, NEIGHBORS
from sayagain.policy.strategy import Strategy
from sayagain.sets import NONE
from sayagain.task.schema import Task

FORMAT, VERSION = "sayagain-policy", 1
LARGEST = 512 * limits.MEGABYTE

Chances = Annotated[list[Annotated[float, Field(ge=0, le=1)]], Field(fail_fast=True)]
Positions = Annotated[list[Annotated[int, Field(ge=NONE, le=limits.VALUES)]], Field(fail_fast=True)]


class PolicyParts(NamedTuple):
    task: Task
    channels: Channels
    """Empty if the task lists no values, as one for `solve` need not."""
    strategy: Strategy


class _StoredChannel(Section):
    """The fields of `Channel`, with rows laid end to end."""

    used_by: list[tuple[str, int, Literal["speech", "spell", "keypad"]]]
    error: Chances
    lost: Chances
    heard_as: Positions
    share: Chances
    sound: Positions
    closeness: float = Field(ge=0, le=1)

    def channel(self) -> Channel:
        size = len(self.error)
        if (
            not len(self.lost) == len(self.sound) == size
            or not len(self.heard_as) == len(self.share) == size * NEIGHBORS
        ):
            raise Problem("its arrays differ in length")
        heard_as, sound = (
            np.array(self.heard_as, np.int32).reshape(size, NEIGHBORS),
            np.array(self.sound, np.int32),
        )
        share = np.array(self.share).reshape(size, NEIGHBORS)
        if (
            (heard_as >= size).any()
            or (sound >= size).any()
            or (sound < 0).any()
            or (sound[sound] != sound).any()
        ):
            raise Problem("it names a value that is not in the list")
        if (share.sum(axis=1) > 1.001).any() or share[heard_as == NONE].any():
            raise Problem("a value's shares are above 1, or go to no value")
        return Channel(np.array(self.error), np.array(self.lost), heard_as, share, sound, self.closeness)


class _StoredPolicy(Section):
    format: str
    version: int
    strategy: Strategy
    task: Task
    channels: list[_StoredChannel]


def policy_json(parts: PolicyParts) -> str:
    stored: dict[int, dict[str, Any]] = {}
    for way, channel in parts.channels.items():
        if id(channel) not in stored:
            arrays = {
                name: getattr(channel, name).ravel().tolist()
                for name in ("error", "lost", "heard_as", "share", "sound")
            }
            stored[id(channel)] = {"used_by": [], **arrays, "closeness": channel.closeness}
        stored[id(channel)]["used_by"].append([way.slot, way.part, METHODS[way.method]])
    sections = {
        "format": FORMAT,
        "version": VERSION,
        "strategy": parts.strategy.model_dump(mode="json", exclude_none=True),
        # Defaults are written out, so that a later release's defaults cannot change this policy.
        "task": parts.task.model_dump(mode="json", exclude={"slots"})
        | parts.task.model_dump(mode="json", include={"slots"}, exclude_defaults=True),
        # Tables go by the slots' order, which a tool that sorts keys would change.
        "slot_order": list(parts.task.slots),
        "channels": list(stored.values()),
    }
    lines = (
        f"{json.dumps(key)}: {json.dumps(value, separators=(',', ':'), allow_nan=False)}"
        for key, value in sections.items()
    )
    return "{\n" + ",\n".join(lines) + "\n}\n"


def read_policy(path: Path) -> PolicyParts:
    try:
        if path.stat().st_size > LARGEST:
            raise InputError(f"larger than the limit of {LARGEST // limits.MEGABYTE} MB for a policy", path)
        data = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", path) from None
    except json.JSONDecodeError as error:
        raise InputError(f"damaged, or not a policy file: {error.msg}", path, error.lineno) from None
    except (ValueError, RecursionError):
        raise InputError("damaged, or not a policy file: it is not JSON text", path) from None
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise InputError(f'not a policy file: it lacks "format": "{FORMAT}"', path)
    if isinstance(version := data.get("version"), int) and version > VERSION:
        raise InputError(
            f"written by a newer sayagain (version {version}; this one reads {VERSION}); upgrade to use it",
            path,
        )
    try:
        if version != VERSION:
            raise Problem(f"expected {VERSION}", "version")
        stored = validated(_StoredPolicy, _with_slots_in_order(data))
        stored.strategy.controller(stored.task)
        with under("channels"):
            return PolicyParts(stored.task, _channels(stored), stored.strategy)
    except (Problem, InputError) as problem:
        raise InputError(f"damaged: {problem}", path) from None


def _with_slots_in_order(data: dict[str, Any]) -> dict[str, Any]:
    order, task = data.pop("slot_order", None), data.get("task")
    if order is not None and isinstance(task, dict) and isinstance(slots := task.get("slots"), dict):
        if not isinstance(order, list) or sorted(order, key=str) != sorted(slots):
            raise Problem("expected each of the task's slots once", "slot_order")
        task["slots"] = {name: slots[name] for name in order}
    return data


def _channels(stored: _StoredPolicy) -> Channels:
    """Kernels check no bounds, so each channel must fit its part exactly."""
    task = stored.task
    channels: dict[Way, Channel] = {}
    for position, each in enumerate(stored.channels):
        with under(position):
            channel = each.channel()
        channels |= {Way(slot, part, METHODS.index(method)): channel for slot, part, method in each.used_by}
    sizes = {
        Way(name, index, method): len(part.values) + task.allows_any(slot)
        for name, slot in task.slots.items()
        for index, part in enumerate(slot.parts)
        for method in methods_for(task, slot)
    }
    if task.has_values and {way: len(channel.error) for way, channel in channels.items()} != sizes:
        raise Problem("they do not match the task's slots and values")
    return channels if task.has_values else {}
