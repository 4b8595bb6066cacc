"""The results of an unfinished run, kept beside its output so that it can go on."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from sayagain.speech.recognizer import Hypothesis

VERSION = 1


class Journal:
    """One JSON line for each utterance, under a hash of all that its result depends on."""

    def __init__(self, output: Path) -> None:
        self.path = output.with_name(f"{output.name}.unfinished")
        self.results: dict[str, list[Hypothesis]] = {}
        for line in self.path.read_bytes().splitlines() if self.path.exists() else ():
            try:
                entry = json.loads(line)
                if entry["version"] == VERSION:
                    self.results[entry["key"]] = [(text, score) for text, score in entry["heard"]]
            except (ValueError, KeyError, TypeError):
                continue  # A line that was cut off is heard again.

    def add(self, key: str, n_best: list[Hypothesis]) -> None:
        self.results[key] = n_best
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a", encoding="utf-8") as file:
            file.write("\n" + json.dumps({"version": VERSION, "key": key, "heard": n_best}))

    def finish(self) -> None:
        self.path.unlink(missing_ok=True)


def key_of(inputs: Iterable[object]) -> str:
    return hashlib.sha256(repr(tuple(inputs)).encode()).hexdigest()[:32]
