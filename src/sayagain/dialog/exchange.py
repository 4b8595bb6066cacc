"""A caller's turn in the task's own names and values, as the tracker takes it."""

from dataclasses import dataclass, field
from typing import Literal

from sayagain.language.meaning import FAINT, Mention


@dataclass(frozen=True)
class Reply:
    """All that the agent took from one turn of the caller's."""

    answer: bool | None = None
    """Yes or no. After a `choose`, no is "neither"."""
    answer_score: float | None = None
    mentions: tuple[Mention, ...] = ()
    request: Literal["repeat", "person"] | None = None
    silent: bool = False
    transcripts: tuple[tuple[str, float | None], ...] = field(default=(), compare=False)
    """The words or keys that it was read from, with their scores, best first."""

    @property
    def is_only_a_request(self) -> bool:
        """Tell whether it is something like "say that again", which says nothing about any value."""
        return bool(self.request) and self.answer is None and not self.mentions

    @property
    def kind(self) -> Literal["understood", "no_match", "silence"]:
        if self.silent:
            return "silence"
        has_value = any(mention.trust >= FAINT for mention in self.mentions)
        return "understood" if has_value or self.request or self.answer is not None else "no_match"
