"""Words that would stop a call or rule a value out, but that are this task's own business.

A line that takes cancellations must not hang up on "cancel", nor may one that asks about allergies take
"allergic to penicillin" for a refusal.
"""

from collections.abc import Iterable

from sayagain.language.lexicon import Lexicon, Words
from sayagain.task.schema import Task

_SHORTEST_STEM = 5
"""A word's stem is the word without its last two letters, but at least this long."""


class Errands:
    asked_about: frozenset[str]
    """The words for ruling a value out that the task's own labels and questions use."""

    def __init__(self, task: Task, lexicon: Lexicon) -> None:
        wordings = [*task.prompts.values()]
        for name, slot in task.slots.items():
            wordings += [name, slot.label_for(name), slot.ask or "", *slot.prompts.values()]
        texts = [text for each in wordings for text in ([each] if isinstance(each, str) else each)]
        asked = " " + " ".join(lexicon.words(" ".join(texts)))
        against = (words for name in ("excluding", "unsuitable") for words in lexicon.grammar[name].meanings)
        self.asked_about = frozenset(_used(against, asked, lexicon))

        values = (value for slot in task.slots.values() for value in slot.values)
        listed = " ".join(text for value in values for text in (value.value, *value.synonyms)).lower()
        self._errands = _used(lexicon.grammar["errand"].meanings, f"{asked} {listed}", lexicon)

    def include(self, words: Words) -> bool:
        """Tell whether words that would cancel the call may be the caller's errand."""
        return not self._errands.isdisjoint(words)


def _used(phrases: Iterable[Words], text: str, lexicon: Lexicon) -> set[str]:
    """Return the phrases' words that a text holds in any form, as "allergies" is one of "allergic"."""
    words = {word for phrase in phrases for word in phrase} - lexicon.carriers
    return {word for word in words if f" {word[: max(_SHORTEST_STEM, len(word) - 2)]}" in text}
