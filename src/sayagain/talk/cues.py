"""Words that point at a slot: "from Leeds", "first class", "the destination is York"."""

from collections.abc import Collection

from sayagain.language.lexicon import Lexicon, Phrases, Words
from sayagain.language.utterance import Cue, Find, Utterance
from sayagain.slots.slot import Slot

_REACH = 5
"""The most words between a cue and its value."""


class Cues:
    def __init__(self, slots: dict[str, Slot], lexicon: Lexicon) -> None:
        pointing: dict[Words, set[str]] = {}
        for name, slot in slots.items():
            texts = (slot.label_for(name), name, *slot.cue_words(name, lexicon))
            for words in (*map(lexicon.words, texts), *slot.nouns(name, lexicon)):
                pointing.setdefault(words, set()).add(name)
        # "The processor" is the slot called that, though "processor speed" holds the word too.
        for words, names in pointing.items():
            called = {name for name in names if lexicon.words(slots[name].label_for(name)) == words}
            pointing[words] = called or names
        self._labels = {lexicon.words(slot.label_for(name)) for name, slot in slots.items()}
        self._prepositions = {lexicon.words(cue) for cues in lexicon.default_cues.values() for cue in cues}
        self.words = frozenset(word for words in pointing for word in words)
        self._phrases = Phrases((words, frozenset(names)) for words, names in pointing.items())

    def within(self, said: Utterance) -> list[Cue]:
        """Return the cues among the words that nothing has claimed."""
        cues, index = [], 0
        while index < len(said):
            found = self._phrases.all_at(said.words, index)
            end, slots = next(
                (one for one in found if not any(said.owners[index : one[0]])), (index + 1, None)
            )
            if slots:
                words = said.words[index:end]
                is_label = words in self._labels and words not in self._prepositions
                cues.append(Cue(index, end, slots, is_label or not said.lexicon.carriers.issuperset(words)))
            index = end
        return cues


def pointed_at(said: Utterance, finds: list[Find], cues: list[Cue]) -> list[frozenset[str]]:
    """Return, for each find, the slots that its cue allows, or none. Each cue serves one find."""
    free, pointed = list(cues), []
    for find, following in zip(finds, [*finds[1:], None], strict=False):
        before = [cue for cue in free if cue.end <= find.start and _reaches(said, cue.end, find.start)]
        after = [
            cue for cue in free if cue.names and cue.start >= find.end and _reaches(said, find.end, cue.start)
        ]
        after = [cue for cue in after if not said.pause_before(find.end)]
        if following:
            # A noun between two values belongs to the second if it can, unless it touches the first.
            after = [cue for cue in after if cue.start == find.end or not _introduces(said, cue, following)]
        ordered = [*sorted(before, key=lambda cue: (cue.names, cue.start), reverse=True), *after]
        pointed.append(_narrowed(find.readings, ordered, free))
    return pointed


def _introduces(said: Utterance, cue: Cue, find: Find) -> bool:
    return not cue.slots.isdisjoint(find.readings) and _reaches(said, cue.end, find.start)


def _narrowed(slots: Collection[str], ordered: list[Cue], free: list[Cue]) -> frozenset[str]:
    allowed: frozenset[str] = frozenset()
    for cue in ordered:
        if (both := cue.slots.intersection(allowed or slots)) and len(allowed) != 1:
            allowed = both
            free.remove(cue)
    return allowed


def _reaches(said: Utterance, start: int, end: int) -> bool:
    """Tell whether only a few small words lie between two places."""
    between = range(start, end)
    passable = (None, "filler", "negation", "wrong", "correction")
    return len(between) <= _REACH and all(
        said.role(index) in passable and not said.is_stray(index) for index in between
    )
