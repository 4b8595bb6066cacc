"""What logs of any kind come down to: utterances, and counts of what callers did."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from math import nan
from typing import NamedTuple

import numpy as np

from sayagain.kernels import Array
from sayagain.task.fitted import Source

NOTHING = ""
YES, NO = "yes", "no"
FIRST = -1
"""The `previous` of an utterance that has none."""


class Recognition(NamedTuple):
    """What was said and what was heard, named as `models.recognizer.spoken_values` names values."""

    slots: tuple[str, ...]
    """Those that it bears on. A yes or no has none."""
    said: str
    heard: str


class Transcribed(NamedTuple):
    """A listed value that was given in answer to a question, and the recognizer's transcripts of it."""

    caller: int
    texts: tuple[str, ...]
    """The value and its synonyms."""
    transcripts: tuple[str, ...]
    is_spelled: bool
    """The agent asked for a spelling, or the value is a code."""


@dataclass(frozen=True)
class Utterances:
    """All that was said in the logs, as arrays with an entry for each utterance."""

    results: list[Recognition]
    result: Array
    """A position in `results`."""
    score: Array
    caller: Array
    previous: Array
    """The utterance in which this caller last said the same."""
    retry: Array
    """Whether that was in the same call. Retries follow errors, so they are no fair sample of them."""
    same_breath: Array
    """Whether it is a later part of one value, in a transcript. Such parts tend to fail together."""

    @property
    def is_answer(self) -> Array:
        return np.array([not result.slots for result in self.results], bool)[self.result]

    @property
    def is_lost(self) -> Array:
        return np.array([result.heard == NOTHING for result in self.results], bool)[self.result]


class Tally:
    """How often something happened, out of the chances for it, and with which callers."""

    def __init__(self) -> None:
        self.callers, self.hits, self.tries = array("i"), array("f"), array("f")


class Observations:
    """Collects utterances and counts from the readers of logs."""

    def __init__(self) -> None:
        self.source: Source = "unlabelled speech"
        """The source of the records that are being read now."""
        self.sources: dict[str, set[Source]] = defaultdict(set)
        """The sources of each topic, which is `asr`, `asr.answers`, `slots.NAME` or a tally's name."""
        self.log_sources: set[Source] = set()
        """The sources of the log that is being read."""
        self.callers: dict[Hashable, int] = {}
        self.tallies: dict[tuple[str, int], Tally] = defaultdict(Tally)
        """By setting, and by the number of earlier prompts for a setting that depends on it."""
        self.wanted: dict[str, Counter[str]] = defaultdict(Counter)
        self.transcribed: list[Transcribed] = []
        self.clarities: dict[str, list[tuple[int, int]]] = defaultdict(list)
        """By setting: the caller and the level of clarity, for each listed value that was heard."""
        self.longest_list = 1
        self.remarks: Counter[str] = Counter()
        """What was skipped or read in some special way, and how often."""
        self.examples: dict[str, str] = {}
        self._results: dict[Recognition, int] = {}
        self._sourced: set[tuple[tuple[str, ...], Source]] = set()
        self._result, self._caller, self._previous = array("i"), array("i"), array("i")
        self._score, self._retry = array("d"), array("b")
        self._same_breath = array("b")

    def __len__(self) -> int:
        return len(self._result)

    def caller(self, name: Hashable) -> int:
        return self.callers.setdefault(name, len(self.callers))

    def callers_since(self, utterance: int) -> int:
        return len(set(self._caller[utterance:]))

    def remark(self, what: str, example: str, times: int = 1) -> None:
        self.remarks[what] += times
        self.examples.setdefault(what, example)

    def add(
        self,
        result: Recognition,
        score: float | None,
        caller: int,
        previous: int,
        retry: bool,
        same_breath: bool = False,
    ) -> int:
        """Record an utterance, and return its number."""
        self._result.append(self._results.setdefault(result, len(self._results)))
        self._score.append(nan if score is None or result.heard == NOTHING else score)
        self._caller.append(caller)
        self._previous.append(previous)
        self._retry.append(retry)
        self._same_breath.append(same_breath)
        self.log_sources.add(self.source)
        if (result.slots, self.source) not in self._sourced:
            self._sourced.add((result.slots, self.source))
            topics = ["asr", *(f"slots.{name}" for name in result.slots)] if result.slots else ["asr.answers"]
            for topic in topics:
                self.sources[topic].add(self.source)
        return len(self._result) - 1

    def count(self, name: str, caller: int, hits: float, tries: float = 1, prompts: int = 0) -> None:
        if tries > 0:
            tally = self.tallies[name, prompts]
            tally.callers.append(caller)
            tally.hits.append(hits)
            tally.tries.append(tries)
            self.sources[name].add(self.source)

    def add_clarity(self, name: str, caller: int, level: int) -> None:
        self.clarities[name].append((caller, level))
        self.sources[name].add(self.source)

    def add_transcribed(self, utterance: Transcribed) -> None:
        self.transcribed.append(utterance)
        self.sources["asr.edits"].add(self.source)

    def utterances(self) -> Utterances:
        result, score, caller = np.array(self._result), np.array(self._score), np.array(self._caller)
        retry, same_breath = np.array(self._retry, bool), np.array(self._same_breath, bool)
        return Utterances(
            list(self._results), result, score, caller, np.array(self._previous), retry, same_breath
        )
