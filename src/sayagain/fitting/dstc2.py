"""Archives of the second Dialog State Tracking Challenge, read as streams and never unpacked."""

import json
import tarfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from sayagain.dialog.exchange import Reply
from sayagain.dialog.numbered import N_BEST
from sayagain.errors import InputError
from sayagain.fitting.calls import KnownCall, observe_call
from sayagain.fitting.naming import Naming
from sayagain.fitting.observations import Observations
from sayagain.inputs.limits import MEGABYTE
from sayagain.inputs.text import quoted
from sayagain.language.meaning import UNHEARD, Mention, Move, PartValues
from sayagain.runtime.records import TurnRecord

LARGEST_FILE = 32 * MEGABYTE
UNPACKED_BYTES = 4096 * MEGABYTE
_DONT_CARE = "dontcare"
_NOT_SHOWN = ("user.hangs_up",)
"""The logs do not tell a caller who gave up from one who was done."""

Acts = list[dict[str, Any]]


class Dstc2Call(NamedTuple):
    session: str
    caller: str
    call: KnownCall
    """What was heard is the parser's best reading. Its transcripts are the recognizer's N-best list."""
    goals: tuple[dict[str, PartValues], ...]
    """After each turn."""


class Dstc2Archive:
    def __init__(self, path: Path, naming: Naming) -> None:
        self.path, self._naming = path, naming
        self.cut_off: list[int] = []
        self._slots = tuple(name for name, slot in naming.task.slots.items() if slot.is_closed_list)
        self._calls = []
        for folder, log, label in _pairs(path):
            try:
                self._calls.append(self._call(log, label))
            except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
                raise InputError(
                    f"the call {quoted(folder)} is not in DSTC2's format ({error!r})", path
                ) from None

    def records(self) -> Iterator[Dstc2Call]:
        return iter(self._calls)

    def observe(self, calls: Iterable[Dstc2Call], seen: Observations) -> None:
        seen.source = "people"
        for each in calls:
            if each.call.goal:
                observe_call(each.call, seen.caller(("dstc2", each.caller)), self._naming, seen, _NOT_SHOWN)
            else:
                seen.remark("skipped: the caller names none of the task's slots", quoted(each.session))

    def _call(self, log: dict[str, Any], label: dict[str, Any]) -> Dstc2Call:
        turns, goals = [], list[dict[str, PartValues]]()
        for logged, labelled in zip(log["turns"], label["turns"], strict=True):
            move, live = self._move(logged["output"]["dialog-acts"]), logged["input"]["live"]
            truth = labelled["semantics"]["json"]
            mentions = (
                Mention(slot, ((value, None),)) for slot, value in self._informed(truth, move).items()
            )
            said = Reply(
                _answer(truth, move),
                mentions=tuple(mentions),
                silent=labelled["transcription"] in ("", "sil"),
            )
            turns.append(TurnRecord(move, self._heard(live, move), said))
            wanted = labelled["goal-labels"].items()
            goals.append({slot: (self._value(slot, text),) for slot, text in wanted if slot in self._slots})
        call = KnownCall(self._slots, tuple(turns), goals[-1] if goals else {})
        return Dstc2Call(str(log["session-id"]), str(log["caller-id"]), call, tuple(goals))

    def _value(self, slot: str, text: str) -> str | None:
        return (self._naming.values.parts(slot, None if text == _DONT_CARE else str(text)) or (UNHEARD,))[0]

    def _move(self, acts: Acts) -> Move:
        """Translate the system's acts into a move. Offers and other news become prompts about no slot."""
        about: dict[str, list[tuple[str, PartValues]]] = defaultdict(list)
        for act in acts:
            for slot, text in act["slots"]:
                if act["act"] == "request" and text in self._slots:
                    about["request"].append((text, ()))
                elif slot in self._slots and (value := self._value(slot, text)) != UNHEARD:
                    about[act["act"]].append((slot, (value,)))
        asks, implied = tuple(dict(about["request"][:1])), dict(about["impl-conf"][:1])
        if reads := dict(about["expl-conf"]):
            return Move("confirm" if len(reads) == 1 else "read_back", reads=reads)
        match about["select"]:
            case [(slot, first), (other, second)] if slot == other and first != second:
                return Move("choose", (slot,), options=(first, second))
        if asks:
            return (
                Move("ask_confirm", asks, implied)
                if implied and asks[0] not in implied
                else Move("ask", asks)
            )
        return Move("greet" if any(act["act"] == "welcomemsg" for act in acts) else "ground")

    def _informed(self, acts: Acts, move: Move) -> dict[str, str | None]:
        topic = next(iter((*move.asks, *move.reads)), "")
        pairs = (pair for act in acts if act["act"] == "inform" for pair in act["slots"])
        named = ((topic if slot == "this" else slot, text) for slot, text in pairs)
        return {slot: self._value(slot, text) for slot, text in named if slot in self._slots}

    def _heard(self, live: dict[str, Any], move: Move) -> Reply:
        """Return what the system heard. A value's score is the total of the readings that hold it."""
        readings = [(each["slu-hyp"], float(each["score"])) for each in live["slu-hyps"]] or [([], 0.0)]
        totals: dict[str, Any] = defaultdict(Counter)
        for acts, score in readings:
            for slot, value in self._informed(acts, move).items():
                totals[slot][value] += score
        mentions = []
        for slot, value in self._informed(readings[0][0], move).items():
            rest = [pair for pair in totals[slot].most_common() if pair[0] not in (value, UNHEARD)]
            if value != UNHEARD:
                mentions.append(Mention(slot, ((value, totals[slot][value]), *rest)[:N_BEST]))
        answer = _answer(readings[0][0], move)
        sure = (
            None
            if answer is None
            else sum(score for acts, score in readings if _answer(acts, move) == answer)
        )
        words = tuple((str(each["asr-hyp"]), float(each["score"])) for each in live["asr-hyps"])
        return Reply(answer, sure, tuple(mentions), transcripts=words)


def _answer(acts: Acts, move: Move) -> bool | None:
    """Return the caller's yes or no, which counts only if a value was read out."""
    names = {act["act"] for act in acts} if move.reads else set()
    return False if "negate" in names else True if "affirm" in names else None


def _pairs(path: Path) -> Iterator[tuple[str, Any, Any]]:
    """Yield each call's folder, log and labels."""
    waiting: dict[str, dict[str, Any]] = defaultdict(dict)
    unpacked, found = 0, False
    try:
        with tarfile.open(path, "r|*") as archive:
            for member in archive:
                name, unpacked = PurePosixPath(member.name), unpacked + member.size + tarfile.BLOCKSIZE
                if unpacked > UNPACKED_BYTES:
                    raise InputError(
                        f"it unpacks to more than the limit of {UNPACKED_BYTES // MEGABYTE} MB", path
                    )
                if name.name not in ("log.json", "label.json") or not member.isfile():
                    continue
                files = waiting[folder := str(name.parent)]
                files[name.stem] = _parsed(archive, member, path)
                if len(files) == 2:
                    del waiting[folder]
                    found = True
                    yield folder, files["log"], files["label"]
    except (tarfile.TarError, EOFError, zlib.error) as error:
        raise InputError(f"this is not a whole tar archive ({error})", path) from None
    if not found:
        raise InputError("no folder in it has both log.json and label.json, as DSTC2's calls do", path)


def _parsed(archive: tarfile.TarFile, member: tarfile.TarInfo, path: Path) -> Any:
    if member.size > LARGEST_FILE:
        raise InputError(
            f"{quoted(member.name)} is larger than the limit of {LARGEST_FILE // MEGABYTE} MB", path
        )
    file = archive.extractfile(member)
    assert file is not None
    try:
        return json.load(file)
    except (ValueError, RecursionError):
        raise InputError(f"{quoted(member.name)} is not JSON", path) from None
