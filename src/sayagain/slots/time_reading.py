"""Times of day: "half past three", "7:05 pm", "quinze heures trente", "no, in the morning"."""

from collections.abc import Iterator
from typing import NamedTuple

from sayagain.language.meaning import UNHEARD
from sayagain.language.numerals import numbers_at, padded_numbers_at
from sayagain.language.utterance import Context, Find, Reading, Utterance, mention_of

HOUR, MINUTE = range(2)
EITHER_HALF = 0.7
"""The trust in an hour that could be morning or afternoon."""
OUT_OF_RANGE = 0.5
_NOON, _DAY = 12 * 60, 24 * 60
_DAYTIME = range(7 * 60, 19 * 60)


class _Said(NamedTuple):
    end: int
    hour: int
    minutes: int
    """After the hour, or before it if negative."""
    sure: bool
    """The words can be nothing but a time."""
    on_24_hours: bool


class Clock:
    """Settles what was said of a time, from the slot's range and step and what the call holds."""

    def __init__(self, name: str, bounds: tuple[int, int], step: int, context: Context) -> None:
        self.name, self.step = name, step
        self.earliest, self.latest = bounds
        held = context.holds(name)
        self.held_hour = int(held[HOUR] or 0) if held and held[HOUR] != UNHEARD else None

    def reading(self, *times: int) -> Reading:
        """Keep those of the times that the slot allows. They are minutes after midnight, likeliest first."""
        allowed = [time for time in times if self.earliest <= time <= self.latest]
        trust = OUT_OF_RANGE if not allowed else EITHER_HALF if len(allowed) > 1 else 1.0
        hours = (f"{time // 60:02}" for time in allowed or times[:1])
        return mention_of(self.name, HOUR, *hours, trust=trust), *self.minute(times[0] % 60)

    def minute(self, minute: int) -> Reading:
        """Read a minute only if it is on a step, since rounding would book a time that was not asked for."""
        return () if minute % self.step or minute > 59 else (mention_of(self.name, MINUTE, f"{minute:02}"),)


def find_times(said: Utterance, clock: Clock, context: Context) -> Iterator[Find]:
    """Yield each time. A bare number counts only after "at", or if the prompt was about the slot."""
    name, index, focus = clock.name, 0, context.in_focus(clock.name)
    piece = context.piece(name)
    while index < len(said):
        find = None
        after_colon = index and said.tokens[index].gap == ":"  # the minutes of something that was no time
        time = None if after_colon else _minutes_first(said, index) or _hour_first(said, index)
        numbers = padded_numbers_at(said, index)
        if piece and piece.start == MINUTE and numbers and (not time or (time.end == numbers[0].end)):
            find = Find(
                index, said.skip("minutes", numbers[0].end), readings={name: clock.minute(numbers[0].value)}
            )
        elif piece and piece.start == MINUTE and not time and (fraction := said.lookup("fraction", index)):
            find = Find(index, said.skip("past", fraction[0]), readings={name: clock.minute(fraction[1])})
        elif time:
            end, half = _half(said, time.end)
            half = half or next(filter(None, (_half(said, place)[1] for place in range(index))), None)
            sure = time.sure or end > time.end
            reading = clock.reading(*_meanings(said, time, half, clock))
            if piece and list(piece) == [HOUR] and not time.minutes:
                reading = reading[:1]
            if sure or focus or said.lexicon.grammar["at"].ends_at(said.words, index):
                # Recognizers write "seven oh five" as 7:05 wherever it stands.
                certain = sure and not context.expects_characters
                find = Find(index, end, readings={name: reading}, everyday=not sure, certain=certain)
        elif (
            focus
            and clock.held_hour is not None
            and (named := _half(said, index))[1]
            and not _has_number(said)
        ):
            hour = clock.held_hour % 12 + (12 if named[1] == "pm" else 0)
            find = Find(
                index, named[0], readings={name: (mention_of(name, HOUR, f"{hour:02}"),)}, everyday=True
            )
        if find and find.readings[name]:
            yield find
        index = find.end if find else index + 1


def _has_number(said: Utterance) -> bool:
    return any(numbers_at(said, index) for index in range(len(said)))


def _half(said: Utterance, index: int) -> tuple[int, str | None]:
    """Return the end and the name of an "am" or a "pm" here. The verb in "I am" is not one."""
    for half in ("am", "pm"):
        if said.has(half, index) and said.words[max(0, index - 1) : index + 1] != ("i", "am"):
            return said.skip(half, index), half
    return index, None


def _meanings(said: Utterance, time: _Said, half: str | None, clock: Clock) -> list[int]:
    literal = (time.hour * 60 + time.minutes) % _DAY
    morning = (time.hour % 12 * 60 + time.minutes) % _DAY
    both = [morning, (morning + _NOON) % _DAY]
    if half and 1 <= time.hour <= 12:
        return [both[half == "pm"]]
    if time.on_24_hours or not 1 <= time.hour <= 12:
        return [literal]
    if not said.lexicon.twelve_hour and time.hour >= 7 and clock.earliest <= literal <= clock.latest:
        return [literal]
    return sorted(both, key=lambda one: (one // 60 != clock.held_hour, one not in _DAYTIME))


def _hour(said: Utterance, index: int) -> Iterator[_Said]:
    if named := said.lookup("hour", index):
        yield _Said(named[0], named[1], 0, sure=True, on_24_hours=True)
    for number in padded_numbers_at(said, index):
        hour, minutes = divmod(number.value, 100) if len(number.digits) in (3, 4) else (number.value, 0)
        if not number.ordinal and len(number.digits) <= 4 and hour <= 24 and minutes < 60:
            yield _Said(number.end, hour, minutes, sure=False, on_24_hours=number.digits[0] == "0")


def _minutes(said: Utterance, index: int) -> tuple[int, int] | None:
    if fraction := said.lookup("fraction", index):
        return fraction
    numbers = [number for number in padded_numbers_at(said, index) if len(number.digits) <= 2]
    if (
        numbers
        and numbers[0].value < 60
        and not numbers[0].ordinal
        and not said.lookup("month", numbers[0].end)
    ):
        return said.skip("minutes", numbers[0].end), numbers[0].value
    return None


def _minutes_first(said: Utterance, index: int) -> _Said | None:
    """Read a time such as "ten past three", "quarter to four" or the British "half three"."""
    minutes = _minutes(said, index)
    if minutes is None or not 0 < minutes[1] <= 30:
        return None
    end = max(said.skip("past", minutes[0]), said.skip("to", minutes[0]))
    hour = next(_hour(said, end), None)
    if hour is None or hour.minutes or (end == minutes[0] and said.lookup("fraction", index) != (end, 30)):
        return None
    sign = -1 if said.has("to", minutes[0]) else 1
    sure = sign > 0 or minutes[1] % 5 == 0
    return _Said(said.skip("oclock", hour.end), hour.hour, sign * minutes[1], sure, hour.on_24_hours)


def _hour_first(said: Utterance, index: int) -> _Said | None:
    hour = next(_hour(said, index), None)
    if hour is None:
        return None
    end = said.skip("oclock", hour.end)
    hour = hour._replace(end=end, sure=hour.sure or end > hour.end)
    if hour.minutes or end == len(said):
        return hour
    if said.lookup("cardinal", end) == (end + 1, 100):  # "oh nine hundred"
        return hour._replace(end=said.skip("oclock", end + 1))
    gap, after = said.tokens[end].gap, max(said.skip("plus", end), said.skip("minus", end))
    minutes = _minutes(said, after)
    if minutes is None or (said.pause_before(end) and gap != "."):
        return hour
    if not hour.sure and minutes[1] < 10 and minutes[0] == end + 1 and len(said.words[end]) != 2:
        return hour  # "three five" is no time; "three oh five" and "3:05" are
    sign = -1 if said.has("minus", end) else 1
    return hour._replace(
        end=said.skip("oclock", minutes[0]), minutes=sign * minutes[1], sure=hour.sure or gap == ":"
    )
