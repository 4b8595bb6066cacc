"""A task's values as they stand in a prompt: alone, with their labels, or several in one sentence."""

from collections import Counter
from collections.abc import Collection, Mapping

from sayagain.language.meaning import UNHEARD, PartValues
from sayagain.language.speaking import Speaker, fill
from sayagain.language.wordings import PLACEHOLDER, PLACEHOLDERS
from sayagain.task.schema import Task
from sayagain.wordlists import items_of


class ValueWriter:
    def __init__(self, task: Task, homophones: Mapping[str, Collection[str]]) -> None:
        self._slots, self._speaker, self._prompts = task.slots, Speaker(task.lexicon), task.lexicon.prompts
        self._homophones = {name: frozenset(values) for name, values in homophones.items()}
        self._tables = {name: slot.wordings(name) for name, slot in task.slots.items()}
        self._counts = Counter(self._tables.values())

    def label(self, name: str) -> str:
        """Give what prompts call a slot. Where that is its name, words such as ID get their capitals."""
        slot, acronyms = self._slots[name], items_of(self._speaker.pieces["acronyms"])
        words = (
            word.upper() if word.upper() in acronyms else word for word in slot.label_for(name).split(" ")
        )
        return slot.label or " ".join(words)

    def is_alone_of_its_kind(self, name: str) -> bool:
        return self._counts[self._tables[name]] == 1

    def speaks_for_itself(self, name: str) -> bool:
        """Tell whether a slot's label says no more than its kind does, as "day" does for the only date."""
        plain = self._prompts["plain"].get(self._tables[name], {})
        words = self._speaker.lexicon.words
        plain_labels = map(words, plain.get("labels", ()))
        return self.is_alone_of_its_kind(name) and words(self.label(name)) in plain_labels

    def one(self, name: str, parts: PartValues, piece: range | None = None, in_doubt: bool = False) -> str:
        """Word a value, or just one piece of it."""
        slot = self._slots[name]
        if piece and len(parts) == len(piece):
            parts = (UNHEARD,) * piece.start + parts + (UNHEARD,) * (len(slot.parts) - piece.stop)
        elif piece:
            parts = tuple(part if index in piece else UNHEARD for index, part in enumerate(parts))
        pieces = [part for part in parts if part is not None]
        if len(pieces) < len(parts):
            return self._speaker.pieces["any"]
        text = (slot.say_in_doubt if in_doubt else slot.say)(pieces, self._speaker)
        return self._speaker.spelled(text) if parts[0] in self._homophones.get(name, ()) else text

    def labelled(self, name: str, parts: PartValues, in_doubt: bool = False) -> str:
        """Word a value so as to show which slot it is for: "from Leeds", "York for the destination"."""
        slot, pieces = self._slots[name], self._speaker.pieces
        fields = {"label": self.label(name), "value": self.one(name, parts, None, in_doubt)}
        cue = next(iter(slot.cue_words(name, slot.lexicon)), "")
        if None not in parts and not slot.cues and slot.lexicon.words(cue) and cue in slot.lexicon.carriers:
            return fill(pieces["cued"], fields | {"cue": cue})
        section = self._prompts["plain" if self.speaks_for_itself(name) else "kinds"]
        by_kind = section.get(self._tables[name], {})
        return fill(by_kind.get("labelled", pieces["labelled"]), fields)

    def several(self, values: Mapping[str, PartValues], doubted: Collection[str]) -> str:
        """Word some values as a series. A plain date and time go together: "Friday, March 12th at 3 PM"."""
        texts = {name: self.labelled(name, parts, name in doubted) for name, parts in values.items()}
        plain = {self._tables[name]: name for name in values if self.speaks_for_itself(name)}
        if {"date", "time"} <= plain.keys():
            day, time = plain["date"], plain["time"]
            fields = {"date": texts[day], "time": self.one(time, values[time], None, time in doubted)}
            texts[day] = fill(self._speaker.pieces["date_and_time"], fields)
            del texts[time]
        return self._speaker.series(list(texts.values()))

    def in_wording(
        self,
        wording: str,
        act: str,
        reads: Mapping[str, PartValues],
        known: Mapping[str, PartValues],
        doubted: Collection[str],
        fields: Mapping[str, str],
    ) -> tuple[str, dict[str, str]]:
        """Return the wording to use for several values, and what fills it.

        A task's own wording may name slots. If one of those has no value yet, the language's wording is used.
        Values that it leaves out are said first, since a yes will count for them too.
        """
        placeholders, held = PLACEHOLDER.findall(wording), {**known, **reads}
        named = [name for name in placeholders if name not in PLACEHOLDERS.get(act, ())]
        has_no_others = named and "values" in placeholders and reads.keys() <= {*named}
        if has_no_others or not held.keys() >= {*named}:
            wording, named = self._prompts["acts"][act][0], []
        filling = {name: self.one(name, held[name], None, name in doubted) for name in named}
        rest = {name: parts for name, parts in reads.items() if name not in named}
        if named and rest and "values" not in placeholders and act != "finish":
            wording = f"{self._prompts['wordings']['other_values'][0]} {wording}"
        return wording, {**fields, **filling, "values": self.several(rest, doubted)}
