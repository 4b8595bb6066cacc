"""Counting the prompts that could not be placed, and giving examples that hold no caller's data."""

from collections import defaultdict
from collections.abc import Hashable, Iterable

from sayagain.fitting.giveaways import digits_in, gives_away
from sayagain.fitting.naming import Naming
from sayagain.inputs import limits
from sayagain.inputs.text import listed

UNPLACED = "skipped: a turn's prompt could not be placed"
_MOST_SHOWN = 5
_FEWEST_CALLERS = 3
"""A question that was put to so many is the agent's own wording, and not about one of them."""


class Unplaced:
    def __init__(self, naming: Naming) -> None:
        self._naming, self._first_place = naming, ""
        self._callers: dict[str, set[Hashable]] = defaultdict(set)
        self.count = 0

    def add(self, prompt: str, caller: Hashable, values: Iterable[str], place: str) -> None:
        """Count a prompt. `values` are the caller's own, and a question that has one is never shown."""
        self.count += 1
        self._first_place = self._first_place or place
        question = _last_question(prompt[-limits.PROMPT_LENGTH :])
        if question and not gives_away(question, values, self._naming.task.lexicon):
            self._callers[question].add(caller)

    def example(self) -> str:
        """Give the commonest questions that may be shown, or else the place of the first prompt."""
        common = [question for question, callers in self._callers.items() if len(callers) >= _FEWEST_CALLERS]
        common.sort(key=lambda question: -len(self._callers[question]))
        return (
            listed([each for each in common if not self._has_a_value(each)][:_MOST_SHOWN])
            or self._first_place
        )

    def _has_a_value(self, question: str) -> bool:
        task = self._naming.task
        said, _ = self._naming.exact_words(question)
        return len(digits_in(question, task.lexicon)) > 1 or any(
            not task.sensitive_slots.isdisjoint(find.readings) for find in said.finds("value")
        )


def _last_question(prompt: str) -> str:
    """Leave out what leads up to the question, which is where an agent thanks the caller by name."""
    before, mark, after = prompt.rpartition("?")
    text = before + mark or after
    for end in ("? ", "! ", ". "):
        text = text.rpartition(end)[2]
    return text.strip()
