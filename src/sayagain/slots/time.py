"""A time of day, written 14:30."""

import re
from collections.abc import Hashable, Iterator, Sequence
from datetime import date
from functools import cached_property
from typing import Any

from pydantic import Field

from sayagain.inputs.fields import Name
from sayagain.inputs.listed import Value
from sayagain.inputs.problems import Problem
from sayagain.inputs.text import quoted
from sayagain.language.lexicon import Lexicon, Words
from sayagain.language.meaning import UNHEARD
from sayagain.language.speaking import Speaker, fill
from sayagain.language.utterance import Context, Find, Reading, Utterance
from sayagain.slots.layouts import padded_pieces, rewritten, two_digits
from sayagain.slots.part import Part
from sayagain.slots.slot import Slot
from sayagain.slots.time_reading import HOUR, MINUTE, Clock, find_times

_LAYOUTS = ("%H:%M:%S", "%I:%M %p", "%I:%M:%S %p")
_TIME = re.compile(r"([01]?[0-9]|2[0-3]):[0-5][0-9]")


class TimeSlot(Slot):
    range: tuple[Name, Name] | None = None
    """Time: the earliest and the latest."""
    step: int = Field(default=1, ge=1, le=60)
    """Time: callers' times fall on multiples of this many minutes."""

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        hours, minutes = two_digits(range(24)), two_digits(range(0, 60, self.step))
        return Part(hours, "hour"), Part(minutes, "minute", plural=True)

    @cached_property
    def bounds(self) -> tuple[int, int]:
        """The earliest and the latest time, in minutes after midnight."""
        ends = map(self.split, self.range or ("00:00", "23:59"))
        earliest, latest = (60 * int(hour) + int(minute) for hour, minute in ends)
        return earliest, latest

    def check_keys(self) -> None:
        for position, end in enumerate(self.range or ()):
            if not _TIME.fullmatch(end.strip()):
                raise Problem(f"{quoted(end)} is not a time from 00:00 to 23:59", "range", position)
        if 60 % self.step:
            raise Problem("the step must divide an hour, as 5, 15 and 30 do", "step")
        earliest, latest = self.bounds
        if earliest > latest:
            raise Problem("give the earliest time first; a range cannot cross midnight", "range")
        if latest - latest % self.step < earliest:
            raise Problem(f"no multiple of {self.step} minutes is in this range", "range")

    def follow(self, state: Any, position: int, piece: str, today: date) -> Hashable | None:
        """Allow the times in range. After the hour, the state is that hour's allowed minutes."""
        if position == HOUR:
            earliest, latest = (end - 60 * int(piece) for end in self.bounds)
            return range(max(earliest, 0), min(latest + 1, 60))
        return () if int(piece) in state else None

    def join(self, pieces: Sequence[str]) -> str:
        return ":".join(pieces)

    def split(self, text: str) -> list[str]:
        return padded_pieces(text)

    def meanings(self, text: str) -> list[str]:
        return rewritten(text, _LAYOUTS, "%H:%M")

    def admitting(self, texts: Sequence[str], today: date) -> Slot:
        """Take every minute of the day, so that any other time is heard whole and the nearest is named."""
        return self.model_copy(update={"step": 1, "range": None})

    def magnitude(self, pieces: Sequence[str]) -> float | None:
        return 60 * int(pieces[HOUR]) + int(pieces[MINUTE])

    def spoken(self, part: Part, lexicon: Lexicon) -> tuple[Value, ...]:
        return tuple(Value(value=str(int(piece))) for piece in part.values)

    def say(self, pieces: Sequence[str], speaker: Speaker) -> str:
        hour, minute = pieces
        if hour == UNHEARD:
            return minute
        day_parts = speaker.lexicon.prompts["day_parts"]
        fields = {
            "hour": (int(hour) % 12 or 12) if speaker.lexicon.twelve_hour else int(hour),
            "minute": minute,
            "half": day_parts[max((start for start in day_parts if int(start) <= int(hour)), key=int)],
        }
        return fill(speaker.pieces["whole_hour" if minute in ("00", UNHEARD) else "time"], fields).strip()

    def say_range(self, speaker: Speaker, today: date) -> tuple[str, str]:
        earliest, latest = (
            self.say([f"{part:02}" for part in divmod(end, 60)], speaker) for end in self.bounds
        )
        return earliest, latest

    def without_range(self) -> Slot | None:
        return self.model_copy(update={"range": None}) if self.range else None

    def keys_format(self, speaker: Speaker) -> str:
        return speaker.pieces["keys_time"]

    def nouns(self, name: str, lexicon: Lexicon) -> list[Words]:
        return [*super().nouns(name, lexicon), *lexicon.grammar["time_noun"].meanings]

    def find(self, said: Utterance, name: str, context: Context) -> Iterator[Find]:
        return find_times(said, Clock(name, self.bounds, self.step, context), context)

    def read_keys(self, keys: str, name: str, context: Context, lexicon: Lexicon) -> Reading:
        """Read the 24-hour clock. With no leading zero, 9 or 930 may also be in the afternoon."""
        clock, asked = Clock(name, self.bounds, self.step, context), list(context.piece(name) or ())
        if asked == [MINUTE] and len(keys) <= 2:
            return clock.minute(int(keys))
        hour, minute = divmod(int(keys), 100) if len(keys) > 2 else (int(keys), 0)
        if len(keys) > 4 or hour > 23 or minute > 59:
            return ()
        time = hour * 60 + minute
        reading = clock.reading(time, time + 12 * 60) if len(keys) % 2 and hour else clock.reading(time)
        return reading[:1] if asked == [HOUR] and len(keys) <= 2 else reading
