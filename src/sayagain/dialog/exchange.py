"""A caller's turn in the task's own names and values, as the tracker takes it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from sayagain.language.meaning import FAINT, Mention, PartValues

Request = Literal["repeat", "person", "wait", "question", "options", "skip", "restart", "cancel"]


@dataclass(frozen=True)
class Unavailable:
    """A wish that the host's options do not meet as it stands."""

    slot: str
    nearest: tuple[PartValues, ...] = ()
    """The options to name in its place, if any are nearer than others."""
    is_definite: bool = True
    """False for one such as "in the afternoon", which is not refused but narrowed."""


@dataclass(frozen=True)
class Reply:
    """All that the agent took from one turn of the caller's.

    Fitted task files know a logged call by a digest of its repr, so a new field needs `repr=False`.
    """

    answer: bool | None = None
    """Yes or no. After a `choose`, no is "neither"."""
    answer_score: float | None = None
    mentions: tuple[Mention, ...] = ()
    request: Request | None = None
    silent: bool = False
    transcripts: tuple[tuple[str, float | None], ...] = field(default=(), compare=False)
    """The words or keys that it was read from, with their scores, best first."""
    restates: bool = field(default=False, repr=False)
    """The caller said what was read out again, in place of a yes or no."""
    out_of_range: str = field(default="", repr=False)
    """The slot for which the caller gave a value outside its range, if they did."""
    unavailable: tuple[Unavailable, ...] = field(default=(), repr=False)
    """What the caller wanted that is none of the host's options, or that the host has rejected."""
    picks: bool = field(default=False, repr=False)
    """The caller pointed at one of those options without saying it."""
    changes: Mapping[str, str | None] = field(default_factory=dict, repr=False, hash=False)
    """For each known value that the caller objects to, what they gave in its place, or None."""

    @property
    def is_only_a_request(self) -> bool:
        """Tell whether it is something like "say that again", which says nothing about any value."""
        return bool(self.request) and self.answer is None and not (self.mentions or self.unavailable)

    @property
    def ends_the_call(self) -> bool:
        return self.request in ("person", "cancel")

    def refuses(self, values: Mapping[str, PartValues]) -> dict[str, PartValues]:
        """Return those of some slots' values that it denies in every part, with nothing in their place."""
        denied = {(one.slot, one.part, one.hypotheses[0][0]) for one in self.mentions if one.denied}
        replaced = {one.slot for one in self.mentions if not one.denied}
        return {
            slot: parts
            for slot, parts in values.items()
            if slot not in replaced and all((slot, *part) in denied for part in enumerate(parts))
        }

    @property
    def kind(self) -> Literal["understood", "no_match", "silence"]:
        """Tell what became of the input. A question alone is no match, so that the host can answer it."""
        if self.silent:
            return "silence"
        has_value = self.changes or self.unavailable or any(one.trust >= FAINT for one in self.mentions)
        has_request = self.request not in (None, "question")
        return "understood" if has_value or has_request or self.answer is not None else "no_match"
