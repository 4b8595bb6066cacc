"""Reading and writing policy.json: a strategy, with the task and the confusions that its tracker goes by.

The file needs no other. Version 1 wrote arrays as lists of numbers. Version 2 writes their bytes in
base64 and adds the pronunciations of the listed values, so that a long list loads quickly.
"""

import hashlib
import json
import warnings
from base64 import b64decode, b64encode
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from sayagain.acts import METHODS, Method
from sayagain.errors import InputError
from sayagain.inputs import limits
from sayagain.inputs.document import read_document
from sayagain.inputs.fields import Section
from sayagain.inputs.problems import Problem, under, validated
from sayagain.inputs.text import quoted
from sayagain.models.channel import Channel
from sayagain.models.recognizer import Channels, Way, methods_for
from sayagain.models.tables import NEIGHBORS
from sayagain.phonetics.pronounce import LONGEST, NO_TRANSCRIPTIONS, SYMBOLS, Transcriptions
from sayagain.policy.ready_made import READY_MADE
from sayagain.policy.strategy import Strategy
from sayagain.sets import NONE
from sayagain.task.examples import TASK_FILE, examples
from sayagain.task.schema import Task
from sayagain.wordlists import built_in

FORMAT, VERSION = "sayagain-policy", 2
LARGEST = 512 * limits.MEGABYTE
_OPENING_BYTES = 200
_LEARNED = ("learned", "adapted")

Chances = str | Annotated[list[float], Field(fail_fast=True)]
Indices = str | Annotated[list[Annotated[int, Field(ge=NONE, le=limits.VALUES)]], Field(fail_fast=True)]
_ARRAYS = {"error": "<f8", "lost": "<f8", "heard_as": "<i4", "share": "<f8", "sound": "<i4"}
"""How each array of a `Channel` is stored."""


class Lineage(Section):
    """The policies that this one was updated from, whose saved calls it resumes."""

    replaces: tuple[str, ...] = ()
    """Their fingerprints, oldest first."""
    numbering: str = ""
    """The text of the last of them, if that was of version 1, whose saved calls give values by number."""


class PolicyParts(NamedTuple):
    task: Task
    channels: Channels
    """Empty if the task lists no values, as one for `solve` need not."""
    strategy: Strategy
    pronunciations: Transcriptions = NO_TRANSCRIPTIONS
    fingerprint: str | None = None
    """The `fingerprint_of` the file that these were read from."""
    lineage: Lineage = Lineage.with_defaults()
    version: int = VERSION


class _StoredChannel(Section):
    """The fields of `Channel`, with rows laid end to end."""

    used_by: list[tuple[str, int, Method]]
    error: Chances
    lost: Chances
    heard_as: Indices
    share: Chances
    sound: Indices
    closeness: float = Field(ge=0, le=1)

    def channel(self) -> Channel:
        """Decode and check the arrays."""
        error, lost, heard_as, share, sound = map(self._array, _ARRAYS)
        size = len(error)
        if not len(lost) == len(sound) == size or not len(heard_as) == len(share) == size * NEIGHBORS:
            raise Problem("its arrays differ in length")
        if not all(_within(chances, 0, 1) for chances in (error, lost, share)):
            raise Problem("each chance must be at least 0 and at most 1")
        if not (
            _within(heard_as, NONE, size - 1)
            and _within(sound, 0, size - 1)
            and (sound[sound] == sound).all()
        ):
            raise Problem("it names a value that is not in the list")
        heard_as, share = heard_as.reshape(size, NEIGHBORS), share.reshape(size, NEIGHBORS)
        if (share.sum(axis=1) > 1.001).any() or share[heard_as == NONE].any():
            raise Problem("a value's shares are above 1, or go to no value")
        return Channel(error, lost, heard_as, share, sound, self.closeness)

    def _array(self, name: str) -> np.ndarray:
        stored, dtype = getattr(self, name), np.dtype(_ARRAYS[name])
        try:
            numbers = (
                np.frombuffer(b64decode(stored, validate=True), dtype) if isinstance(stored, str) else stored
            )
        except ValueError:
            raise Problem("expected an array in base64", name) from None
        return np.array(numbers, dtype.type)


def _within(numbers: np.ndarray, lowest: int, highest: int) -> bool:
    return bool(((lowest <= numbers) & (numbers <= highest)).all())


class _StoredPolicy(Section):
    format: str
    version: int
    strategy: Strategy
    task: Task
    channels: list[_StoredChannel]
    pronunciations: dict[str, str] = Field(default={})
    lineage: Lineage = Lineage.with_defaults()


def fingerprint_of(content: bytes) -> str:
    """Name a policy file by its bytes. Saved calls and adaptive states are tied to this name."""
    return hashlib.sha256(content).hexdigest()[:24]


NOT_STORED: dict[str, Any] = {"identify": {"file"}}
"""The keys of a task that a policy file leaves out: the path of the file of people to identify."""


def policy_json(parts: PolicyParts) -> str:
    """Return the text of a policy file, which is the same for the same parts."""
    stored: dict[int, dict[str, Any]] = {}
    for way, channel in parts.channels.items():
        if id(channel) not in stored:
            arrays = {
                name: b64encode(getattr(channel, name).astype(dtype).tobytes()).decode()
                for name, dtype in _ARRAYS.items()
            }
            stored[id(channel)] = {"used_by": [], **arrays, "closeness": channel.closeness}
        stored[id(channel)]["used_by"].append([way.slot, way.part, METHODS[way.method]])
    sections = {
        "format": FORMAT,
        "version": VERSION,
        "strategy": parts.strategy.model_dump(mode="json", exclude_none=True),
        # Defaults are written out, so that a later release's defaults cannot change this policy.
        "task": parts.task.model_dump(mode="json", exclude={"slots": True, **NOT_STORED})
        | parts.task.model_dump(mode="json", include={"slots"}, exclude_defaults=True),
        # Tables go by the slots' order, which a tool that sorts keys would change.
        "slot_order": list(parts.task.slots),
        "channels": list(stored.values()),
        "pronunciations": dict(parts.pronunciations),
    }
    if parts.lineage.replaces:
        sections["lineage"] = parts.lineage.model_dump(exclude_defaults=True)
    lines = (
        f"{json.dumps(key)}: {json.dumps(value, separators=(',', ':'), allow_nan=False)}"
        for key, value in sections.items()
    )
    return "{\n" + ",\n".join(lines) + "\n}\n"


def policy_path(path: str | Path) -> Path:
    """Return the file meant by a path, which may be that of a folder with `policy.json` in it."""
    return Path(path, "policy.json") if Path(path).is_dir() else Path(path)


def is_policy_file(path: Path) -> bool:
    """Tell whether a file begins as a policy file does. The rest is not checked."""
    return f'"{FORMAT}"'.encode() in _opening(path)


def names_a_task(path: str | Path) -> bool:
    """Tell whether what was given in place of a policy is a task, and not a policy file or a rule file."""
    path = Path(path)
    if path.is_dir() or not path.exists():
        is_task = (path / TASK_FILE).is_file() or str(path) in examples()
        return is_task and not policy_path(path).exists()
    try:
        # A policy file may be very long, so it is told by its opening and not parsed.
        data = None if is_policy_file(path) else read_document(path).data
    except OSError:
        return False
    except InputError:  # the task's own fault is the one to name
        return path.suffix.lower() in (".yaml", ".yml") or b"slots" in _opening(path)
    if not isinstance(data, dict) or "slots" not in data:
        return False
    slots = data["slots"].values() if isinstance(data["slots"], dict) else ()
    has_values = any(isinstance(keys, dict) and keys.keys() & {"values", "type"} for keys in slots)
    return has_values or len(data.keys() & Task.model_fields.keys()) > 1


def _opening(path: Path) -> bytes:
    """Return the first bytes of an ordinary file, and none for anything else."""
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(_OPENING_BYTES)


def read_policy(path: Path) -> PolicyParts:
    """Read a policy file of any version so far, and check all of it. Raises `InputError`."""
    try:
        if path.stat().st_size > LARGEST:
            raise InputError(f"larger than the limit of {LARGEST // limits.MEGABYTE} MB for a policy", path)
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", path) from None
    return parse_policy(content, path)


def parse_policy(content: bytes, path: Path) -> PolicyParts:
    """Check the bytes of a policy file, and return its parts. `path` is for messages."""
    try:
        data = json.loads(content)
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
        if version not in range(1, VERSION + 1):
            raise Problem(f"expected a number from 1 to {VERSION}", "version")
        stored = validated(_StoredPolicy, _with_word_lists(_with_slots_in_order(data), path))
        stored.strategy.controller(stored.task)
        _check_is_whole(stored.strategy)
        _check_pronunciations(stored.pronunciations)
        with under("channels"):
            channels = _channels(stored)
        fingerprint = fingerprint_of(content)
        return PolicyParts(
            stored.task,
            channels,
            stored.strategy,
            stored.pronunciations,
            fingerprint,
            stored.lineage,
            stored.version,
        )
    except (Problem, InputError) as problem:
        raise InputError(f"damaged: {problem}", path) from None


def _with_slots_in_order(data: dict[str, Any]) -> dict[str, Any]:
    order, task = data.pop("slot_order", None), data.get("task")
    if order is not None and isinstance(task, dict) and isinstance(slots := task.get("slots"), dict):
        if not isinstance(order, list) or sorted(order, key=str) != sorted(slots):
            raise Problem("expected each of the task's slots once", "slot_order")
        task["slots"] = {name: slots[name] for name in order}
    return data


def _with_word_lists(data: dict[str, Any], path: Path) -> dict[str, Any]:
    """Give a policy from before `word_lists` the English ones that it was made with, and say so."""
    task = data.get("task")
    if isinstance(task, dict) and "word_lists" not in task and not built_in(str(task.get("language", "en"))):
        task["word_lists"] = "en"
        warnings.warn(
            f"{path} speaks and understands English, since there are no word lists for its language; "
            "set `word_lists` in the task and train again",
            stacklevel=2,
        )
    return data


def _check_is_whole(strategy: Strategy) -> None:
    """Refuse a policy that has lost what it learned, and would go by a bare rule under the same name."""
    if strategy.name in (*_LEARNED, READY_MADE) and strategy.network is None and strategy.table is None:
        raise Problem(f"it is called {quoted(strategy.name)}, but has no network and no table", "strategy")


def _check_pronunciations(known: Transcriptions) -> None:
    if max(map(len, known.values()), default=0) > LONGEST * (1 + max(map(len, SYMBOLS))):
        raise Problem(f"one has more phonemes than the limit of {LONGEST}", "pronunciations")
    if unknown := set(" ".join(known.values()).split()) - SYMBOLS:
        raise Problem(f"{quoted(min(unknown))} is not a phoneme", "pronunciations")


def _channels(stored: _StoredPolicy) -> Channels:
    """Decode the channels. Each must fit its part exactly, since compiled kernels check no bounds."""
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
