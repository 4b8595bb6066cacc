"""The policies that a server runs, with their directory, kept up to date with their files."""

import hashlib
import logging
import random
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sayagain.errors import InputError
from sayagain.integrations.metrics import Metrics
from sayagain.policy.file import names_a_task, policy_path
from sayagain.runtime.directory import Directory
from sayagain.runtime.log import CallLog
from sayagain.runtime.policy import Policy, load_policy
from sayagain.task.load import task_path

_SECONDS_BETWEEN_LOOKS = 0.5
_Stamp = tuple[int, ...] | None
"""What changes when a file does. It is None for one that is missing."""


class Agent(NamedTuple):
    policy: Policy
    directory: Directory | None


class Arm:
    """One policy in service, with its directory. Either may be given as a file, which `refresh` follows."""

    def __init__(
        self, policy: Policy | str | Path, directory: Directory | str | Path | None, log: CallLog | None
    ) -> None:
        """Raises `InputError` for a bad file, and `ValueError` if the three do not suit each other."""
        self._policy, self._directory, self._log = policy, directory, log
        self._file = None if isinstance(policy, Policy) else _file_of(policy).absolute()
        self.place = hashlib.sha256(bytes(self._file)).hexdigest()[:12] if self._file else ""
        """A hash of the file's path, kept in each call's state. A new policy there takes over the call."""
        self.fault = ""
        """Why the files as they now stand are not in use."""
        self._policy_stamp = _stamp(self._file)
        first = policy if isinstance(policy, Policy) else load_policy(policy)
        self._people = self._people_for(first)
        """The directory's file, if it has one."""
        self._people_stamp = _stamp(self._people)
        self.agent = self._checked(first, first.directory(self._people) if self._people else None)
        self._tried = self._last_seen = self._policy_stamp, self._people_stamp

    def refresh(self) -> bool | None:
        """Load any file that has changed and then stood still.

        Returns whether that worked, or None if there was nothing to load.
        """
        stamps, last_seen = (_stamp(self._file), _stamp(self._people)), self._last_seen
        self._last_seen = stamps
        if stamps == self._tried or stamps != last_seen:  # it may still be being written
            return None
        self._tried, faults = stamps, []
        # A bad policy does not hold up a good directory, nor a bad directory a good policy.
        for load in (self._load_policy, self._load_people):
            try:
                load()
            except (ValueError, OSError) as error:
                faults.append(str(error))
            except Exception as error:  # Its message may quote a row.
                faults.append(f"A replaced file could not be loaded, for a {type(error).__name__}")
        self.fault = "; ".join(dict.fromkeys(faults))
        if faults:
            logging.getLogger("sayagain").warning("%s. The one before stays in use.", self.fault)
        return not faults

    def _load_policy(self) -> None:
        if (stamp := _stamp(self._file)) == self._policy_stamp or isinstance(self._policy, Policy):
            return
        policy, (before, directory) = load_policy(self._policy), self.agent
        people, people_stamp = self._people_for(policy), self._people_stamp
        if people != self._people or _index_settings(policy) != _index_settings(before):
            people_stamp, directory = _stamp(people), _indexed(policy, people) if people else None
        self.agent = self._checked(policy, directory)
        self._policy_stamp, self._people, self._people_stamp = stamp, people, people_stamp

    def _load_people(self) -> None:
        if self._people and (stamp := _stamp(self._people)) != self._people_stamp:
            directory = _indexed(self.agent.policy, self._people)
            self.agent, self._people_stamp = self.agent._replace(directory=directory), stamp

    def _people_for(self, policy: Policy) -> Path | None:
        own = policy.task.identify.file if policy.task.identify else None
        people = own if self._directory is None else self._directory
        return Path(people) if isinstance(people, str | Path) else None

    def _checked(self, policy: Policy, directory: Directory | None) -> Agent:
        directory = self._directory if isinstance(self._directory, Directory) else directory
        policy.check_mask(self._log)
        policy.check_directory(directory)
        return Agent(policy, directory)


@dataclass(frozen=True)
class Arms:
    """A policy `a`, and perhaps a `b` that takes a share of the calls."""

    by_name: dict[str, Arm]
    share: float

    def draw(self, speaker: str | None) -> str:
        """Choose the arm for a new call. One speaker always gets the same."""
        digest = hashlib.sha256(speaker.encode(errors="replace")).digest() if speaker else random.randbytes(4)
        return "b" if "b" in self.by_name and int.from_bytes(digest[:4]) < self.share * 2**32 else "a"

    def for_saved(self, fingerprint: str, places: list[str]) -> tuple[str, bool]:
        """Find the arm for a call in progress, and whether it takes the call over from another policy.

        `places` are those of the server that saved it, with that of the call's own arm first. The call goes
        to the arm that is still at that place, else to its policy wherever that now is, else to the other arm
        of an A/B test that has ended.
        """
        own_place = [name for name, arm in self.by_name.items() if arm.place in places[:1]]
        own_policy = [
            name for name, arm in self.by_name.items() if arm.agent.policy.fingerprint == fingerprint
        ]
        updated = [name for name, arm in self.by_name.items() if arm.agent.policy.answers_for(fingerprint)]
        other_place = [name for name, arm in self.by_name.items() if arm.place in places]
        name = next(iter(own_place + own_policy + updated + other_place), "a")
        return name, name in other_place

    def places(self, first: str) -> list[str]:
        """List the `place` of each arm that has a file, beginning with the arm named `first`."""
        names = sorted(self.by_name, key=lambda name: name != first)
        return [self.by_name[name].place for name in names if self.by_name[name].place]


class Upkeep:
    """A thread that loads replaced files, and writes the calls that a log has had to keep."""

    def __init__(self, arms: Arms, log: CallLog | None, metrics: Metrics) -> None:
        self._arms, self._log, self._metrics = arms, log, metrics
        self._thread, self._has_stopped, self._lock = threading.Thread(), threading.Event(), threading.Lock()

    def start(self) -> None:
        """Start the thread, unless it is running."""
        with self._lock:
            self._has_stopped.clear()
            if not self._thread.is_alive():
                self._thread = threading.Thread(target=self._run, daemon=True)
                self._thread.start()

    def stop(self) -> None:
        self._has_stopped.set()
        if self._log:
            self._log.close()

    def _run(self) -> None:
        while not self._has_stopped.wait(_SECONDS_BETWEEN_LOOKS):
            for arm in self._arms.by_name.values():
                if (has_worked := arm.refresh()) is not None:
                    self._metrics.reloads.labels("loaded" if has_worked else "refused").inc()
            if self._log:
                self._log.flush()


def _file_of(policy: str | Path) -> Path:
    return task_path(policy) if names_a_task(policy) else policy_path(policy)


def _stamp(path: Path | None) -> _Stamp:
    try:
        status = path.stat() if path else None
    except OSError:
        return None
    return status and (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def _indexed(policy: Policy, people: Path) -> Directory:
    """Index a directory that replaces another. One with nobody in it is taken for an export that failed."""
    if not len(directory := policy.directory(people)):
        raise InputError("there is nobody in it", people)
    return directory


def _index_settings(policy: Policy) -> object:
    """Give all of a task that a directory's index depends on."""
    task = policy.task
    return task.identify and (
        task.language,
        task.identify.model_dump(),
        [task.slots[name].model_dump() for name in task.identify.match],
    )
