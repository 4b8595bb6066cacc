"""The task's folder, which is all that the studio reads and writes."""

import hashlib
import os
import threading
from collections.abc import Collection, Iterator
from itertools import count
from pathlib import Path
from typing import Any

from sayagain.errors import InputError
from sayagain.files import write_text
from sayagain.inputs import limits
from sayagain.inputs.document import Document, document_from, read_document
from sayagain.inputs.problems import Keys
from sayagain.inputs.text import quoted, read_text, with_newlines
from sayagain.task.editing import as_keys, item_at
from sayagain.task.load import task_in
from sayagain.task.schema import Task
from sayagain.wordlists import WordLists

_MOST_LISTED = 200


class ChangedElsewhere(InputError):
    """The task file is no longer as it was when the page read it."""


class TaskFolder:
    def __init__(self, task_file: Path) -> None:
        self.root = task_file.parent.resolve()
        self.task_file = self.root / task_file.name
        self._saving, self._named = threading.Lock(), frozenset[str]()

    def path(self, name: str) -> Path:
        """Return the path of a file in the folder. Raises `InputError` if it, or a link to it, leads out."""
        if "\0" in name or not Path(os.path.realpath(self.root / name)).is_relative_to(self.root):
            raise InputError(
                f"{quoted(name)} is outside the task's folder; copy it in to use it in the studio"
            )
        return self.root / name

    def names(self, suffixes: Collection[str]) -> list[str]:
        """List the files of some kinds, in the folder and in the folders directly under it."""
        found = (path for pattern in ("[!.]*", "[!.]*/[!.]*") for path in self.root.glob(pattern))
        own = (path for path in found if path.suffix.lower() in suffixes and path.is_file())
        inside = (path for path in own if path.resolve().is_relative_to(self.root))
        return sorted(path.relative_to(self.root).as_posix() for path in inside)[:_MOST_LISTED]

    def add(self, name: str, content: bytes) -> tuple[Path, bool]:
        """Store a file under this name, or under a numbered one if that is taken. Tell if it is new."""
        given = self.path(name)
        for number in count(1):
            path = given if number == 1 else self.path(f"{given.stem}-{number}{given.suffix}")
            if not os.path.lexists(path):
                with path.open("xb") as file:
                    file.write(content)
                return path, True
            if path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content:
                break
        return path, False

    def revision(self) -> str:
        """Return a hash of the task file. It is empty if the file is gone."""
        return hashlib.sha256(self.task_file.read_bytes()).hexdigest() if self.task_file.is_file() else ""

    def stamps(self) -> dict[str, str]:
        """Return when each file that a draft has named was last changed."""
        paths = {name: self.root / name for name in self._named}
        return {name: str(path.stat().st_mtime_ns) if path.is_file() else "" for name, path in paths.items()}

    def read(self) -> str:
        """Return the task file's text with a browser's line ends, even if it is not valid."""
        try:
            text = read_document(self.task_file).text
        except InputError:
            text = read_text(self.task_file, limits.TASK_BYTES)
        return with_newlines(text)

    def save(self, text: str, revision: str) -> str:
        """Replace the task file if it is still at this revision, and return the new one."""
        with self._saving:
            if (now := self.revision()) not in (revision, ""):
                raise ChangedElsewhere("it was changed elsewhere, so nothing was saved", self.task_file.name)
            if now and b"\r\n" in self.task_file.read_bytes():
                text = text.replace("\n", "\r\n")
            write_text(self.task_file, text)
            return hashlib.sha256(text.encode()).hexdigest()

    def draft(self, text: str) -> Document:
        """Parse the text that the page holds, as if it were saved."""
        if len(text) > limits.TASK_BYTES:
            raise InputError(
                f"the task is larger than the limit of {limits.TASK_BYTES // limits.MEGABYTE} MB"
            )
        return document_from(self.task_file, text)

    def task(self, draft: Document) -> Task:
        """Load a draft, unless it names a file outside the folder."""
        for keys, name in _named_files(draft.data):
            try:
                self.path(name)
            except InputError as outside:
                raise draft.error(outside.cause, keys) from None
            self._named |= {name}
        return task_in(draft, needs_values=True)


def _named_files(data: Any) -> Iterator[tuple[Keys, str]]:
    places: list[Keys] = [("slots", name, "values", "file") for name in as_keys(item_at(data, ("slots",)))]
    for keys in (*places, ("database", "file"), ("identify", "file")):
        if isinstance(name := item_at(data, keys), str):
            yield keys, name
    if isinstance(folder := item_at(data, ("word_lists",)), str):
        yield from ((("word_lists",), f"{folder}/{name}.toml") for name in WordLists.model_fields)
