"""Values, and pieces of them, as text that reads well aloud."""

import re
from collections.abc import Mapping, Sequence

from sayagain.language.lexicon import lexicon_for
from sayagain.language.meaning import BLANK, UNHEARD, PartValues
from sayagain.language.wordings import PLACEHOLDER
from sayagain.slots.slot import Slot
from sayagain.wordlists import read_data


def fill(wording: str, fields: Mapping[str, object]) -> str:
    """Replace placeholders in one pass, so that braces inside a value stay text."""
    return PLACEHOLDER.sub(lambda match: str(fields[match[1]]), wording)


def label_of(name: str, slot: Slot) -> str:
    return slot.label or name.replace("_", " ")


def in_groups(characters: Sequence[str]) -> str:
    """Threes, with a four at the end where that avoids a lone digit: "4 1 7, 0 5 2 2"."""
    groups, rest = [], list(characters)
    while rest:
        size = len(rest) if len(rest) <= 4 else 4 if len(rest) == 8 else 3
        groups.append(" ".join(rest[:size]))
        rest = rest[size:]
    return ", ".join(groups)


class Speaker:
    def __init__(self, language: str) -> None:
        self._lexicon = lexicon_for(language)
        self.pieces: dict[str, str] = read_data(language, "prompts")["pieces"]
        self.date_order = "_month_first" if self._lexicon.month_first else ""

    def value(self, slot: Slot, parts: PartValues) -> str:
        """Parts that are `UNHEARD` are left out."""
        texts = [part for part in parts if part is not None]
        if len(texts) < len(parts):
            return self.pieces["any"]
        if slot.type == "list":
            return texts[0]
        if slot.type == "date":
            return self._date(*texts)
        if slot.type == "time":
            return self._time(*texts)
        if slot.type == "code" and len(groups := re.findall(r"[\w?]+", slot.join(texts))) > 1:
            return ", ".join(filter(None, (in_groups(group.replace(UNHEARD, "")) for group in groups)))
        return in_groups([text for text in texts if text not in (BLANK, UNHEARD)]) or self.pieces["blank"]

    def spelled(self, value: str) -> str:
        words = (" ".join(filter(str.isalnum, word.upper())) for word in value.split())
        return fill(self.pieces["spelled"], {"value": value, "letters": ", ".join(filter(None, words))})

    def piece(self, slot: Slot, piece: range) -> str:
        """What a run of parts is called: "the last four digits", "the year"."""
        parts = slot.parts
        if slot.type in ("date", "time"):
            return self.series([self.pieces[parts[index].name] for index in piece])
        size = "one" if len(piece) == 1 else "many"
        ranged = slot.type == "digits" and slot.lengths[0] < len(parts)
        if piece.start == 0:
            size = f"first_{size}"
        elif piece.stop == len(parts):
            size = "rest" if ranged else f"last_{size}"
        names = self._lexicon.digit_names
        fields = {
            "unit": self.pieces["digit" if slot.type == "digits" else "character"],
            "count": names[len(piece)] if len(piece) < len(names) else len(piece),
            "start": piece.start + 1,
            "end": piece.stop,
        }
        return fill(self.pieces[size], fields)

    def series(self, items: Sequence[str]) -> str:
        if len(items) < 2:
            return "".join(items)
        return f"{', '.join(items[:-1])} {self.pieces['and']} {items[-1]}"

    def _date(self, year: str, month: str, day: str) -> str:
        fields = {
            "year": year.replace(UNHEARD, ""),
            "month": "" if month == UNHEARD else self._lexicon.month_names[int(month) - 1],
            "day": self.pieces["first_day"] if day == "01" else day.replace(UNHEARD, "").lstrip("0"),
        }
        text = fill(self.pieces[f"date{self.date_order}"], fields)
        return " ".join(text.replace(" ,", " ").split()).strip(", ")

    def _time(self, hour: str, minute: str) -> str:
        if hour == UNHEARD:
            return minute
        fields = {
            "hour": (int(hour) % 12 or 12) if self._lexicon.twelve_hour else int(hour),
            "minute": minute,
            "half": self.pieces["am" if int(hour) < 12 else "pm"],
        }
        return fill(self.pieces["whole_hour" if minute in ("00", UNHEARD) else "time"], fields).strip()
