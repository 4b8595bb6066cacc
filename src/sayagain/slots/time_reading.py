"""Finding times of day, and settling their half of the day from the other words, the range and the call."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, product

from sayagain.language.meaning import FAINT, INEXACT, UNHEARD
from sayagain.language.utterance import Context, Find, Reading, Utterance, doubted, mention_of
from sayagain.slots.time_naming import SpokenTime, half_at, minutes_at, time_at, times_in

HOUR, MINUTE = range(2)
EITHER_HALF = (0.7, 0.3)
"""The shares of the likelier hour and the other, where it could be morning or afternoon."""
OUT_OF_RANGE = 0.5
"""The trust in an hour that the slot's range does not allow."""
ANY_HOUR = 0.9 * FAINT
"""The trust in the usual hour for "in the evening". This guess keeps the half for the answer to come."""
_NEAR_HOURS = 3
"""On the 24-hour clock, "eight" may be 20:00 only if the held hour is this near to that."""
_DAWN = 6 * 60
"""A time "at night" that is earlier than this on the clock's face is after midnight."""
_NOON, _DAY = 12 * 60, 24 * 60
_DAYTIME = range(7 * 60, 19 * 60)


class Clock:
    """Settles what was said of a time, from the slot's range and step and what the call holds."""

    def __init__(self, name: str, bounds: tuple[int, int], step: int, context: Context) -> None:
        self.name, self.step = name, step
        self.earliest, self.latest = bounds
        held = context.holds(name)
        self.held_hour = int(held[HOUR] or 0) if held and held[HOUR] != UNHEARD else None
        self.lacks_minutes = self.held_hour is not None and held[MINUTE] == UNHEARD

    def reading(self, *times: int) -> Reading:
        """Keep those of the times that the slot allows. They are minutes after midnight, likeliest first."""
        allowed = [time for time in times if self.earliest <= time <= self.latest]
        hours = (f"{time // 60:02}" for time in allowed or times[:1])
        hour = mention_of(self.name, HOUR, *hours, trust=1.0 if allowed else OUT_OF_RANGE)
        if len(hour.hypotheses) == len(EITHER_HALF):
            hour = replace(hour, shares=EITHER_HALF)
        return hour, *self.minute(times[0] % 60)

    def minute(self, minute: int) -> Reading:
        """Read a minute only if it is on a step, since rounding would book a time that was not asked for."""
        return () if minute % self.step or minute > 59 else (mention_of(self.name, MINUTE, f"{minute:02}"),)


def find_times(said: Utterance, clock: Clock, context: Context) -> Iterator[Find]:
    """Yield each time. A bare number counts only after "at", or if the prompt was about the slot."""
    name, focus, piece = clock.name, context.in_focus(clock.name), context.piece(clock.name)
    asked = bool(piece and piece.start == MINUTE)
    wants_minutes = asked or (clock.lacks_minutes and name in context.move.asks)
    if wants_minutes and (find := _minutes_alone(said, clock)):
        if asked or (find.readings and not said.follows("at", find.start)):
            yield find
            return
    times = dict(times_in(said))
    spoken = {index for start, time in times.items() for index in range(start, time.end)}
    halves = [
        (index, *half) for index in range(len(said)) if index not in spoken and (half := half_at(said, index))
    ]
    if not times and halves and focus and (find := _half_alone(said, halves, clock)):
        yield find
    elsewhere = next((half for start, _, half in halves if not _is_negated(said, start)), None)
    for start, _, corrected in halves:  # "eight in the morning, no, evening"
        earlier = [place for place in times if place < start]
        if earlier and max(times) < start and _corrects(said, start) and not _is_negated(said, start):
            times[earlier[-1]] = times[earlier[-1]]._replace(half=corrected, trust=INEXACT)
    meanings = {start: _meanings(said, time, time.half or elsewhere, clock) for start, time in times.items()}
    spans = _settle_spans(said, times, meanings)
    plain = {
        start for start, time in times.items() if time.sure or start in spans or said.follows("at", start)
    }
    for start, time in times.items():
        expected = focus or (
            context.invites(name) and (time.end - start > 1 or bool(elsewhere) or said.has("on", time.end))
        )
        if start not in plain and not (expected and (not plain or _corrects(said, start))):
            continue
        # One end of a span is not yet a time that the caller has chosen.
        reading = doubted(
            clock.reading(*meanings[start]), min(time.trust, INEXACT if start in spans else 1.0)
        )
        if piece and list(piece) == [HOUR] and not time.minutes:
            reading = reading[:1]
        sure = time.sure or start in spans or (start in plain) + focus + bool(elsewhere) > 1
        sure |= start in plain and said.has("one", start)  # the "una" of "a la una" is no article
        # Recognizers write "seven oh five" as 7:05 wherever it stands.
        certain = time.sure and not context.expects_characters
        yield Find(start, time.end, readings={name: reading}, everyday=not sure, certain=certain)
        yield from (Find(first, end, "surplus") for first, end, _ in halves)  # a date may claim "tonight"


def _half_alone(said: Utterance, halves: list[tuple[int, int, str]], clock: Clock) -> Find | None:
    """Read "in the evening" as the half of the day for the hour that is held, or for the one to come."""
    start, end, half = next((one for one in halves if not _is_negated(said, one[0])), halves[0])
    negated, usual = _is_negated(said, start), said.lookup("usual_hour", start)
    if clock.held_hour == 12 and said.has("until_one", start):
        half = "midday"
    if clock.held_hour is not None:
        time = (_in_half(clock.held_hour * 60, half) + _NOON * negated) % _DAY
        if negated and said.has("negating", end):
            end = said.skip("negating", end)
        elif negated:
            while not ((role := said.phrase_at(start)) and role[1] == "negation"):
                start -= 1
        reading: Reading = (mention_of(clock.name, HOUR, f"{time // 60:02}"),)
    elif usual and not negated and clock.earliest <= usual[1] * 60 <= clock.latest:
        reading = doubted(clock.reading(usual[1] * 60), ANY_HOUR)
    else:
        return None
    return Find(start, end, readings={clock.name: reading}, everyday=True)


def _role_before(said: Utterance, index: int) -> set[str]:
    """Return the roles of the phrases that begin in the three words before this one."""
    found = (said.phrase_at(place) for place in range(max(index - 3, 0), index))
    return {role[1] for role in found if role}


def _corrects(said: Utterance, index: int) -> bool:
    return not _role_before(said, index).isdisjoint(("no", "correction", "negation", "alternative"))


def _is_negated(said: Utterance, index: int) -> bool:
    """Tell whether the half of the day here is refused: "not in the morning", "por la mañana no"."""
    end = (half_at(said, index) or (index,))[0]
    if said.has("negating", end) and not said.pause_before(end):
        return True
    return "negation" in _role_before(said, index) and not said.pause_before(index)


def _minutes_alone(said: Utterance, clock: Clock) -> Find | None:
    """Read the answer to a question about the minutes, unless it gives a whole time."""
    for index in range(len(said)):
        time, minutes = time_at(said, index), minutes_at(said, index)
        if time and (not minutes or time.end > minutes[0] or half_at(said, time.end)):
            return None
        if minutes and not said.has("to", minutes[0]):
            reading = clock.minute(minutes[1])
            end = said.skip("past", minutes[0])
            return (
                Find(index, end, readings={clock.name: reading}) if reading else Find(index, end, "surplus")
            )
    return None


def _settle_spans(said: Utterance, times: dict[int, SpokenTime], meanings: dict[int, list[int]]) -> set[int]:
    """Narrow the meanings of linked times by each other, and return where the ends of spans start.

    The 2 of "2 to 4 pm" is in the afternoon, and the 11 of "11 to 1 pm" in the morning. So is the 4 of
    "3 pm, sorry, 4" in the afternoon, though that is no span.
    """
    spans: set[int] = set()
    for first, second in pairwise(times):
        end = times[first].end
        dashed = second == end and said.tokens[second].gap.strip() in ("-", "–")
        if dashed or end < second == said.skip("span_link", end):
            spans |= {first, second}
            pairs = list(product(meanings[first], meanings[second]))
            shortest = min((stop - start) % _DAY or _DAY for start, stop in pairs)
            pairs = [(start, stop) for start, stop in pairs if ((stop - start) % _DAY or _DAY) == shortest]
            meanings[first], meanings[second] = map(list, zip(*pairs, strict=True))
        elif len(meanings[first]) == 1 and _corrects(said, second):
            meanings[second].sort(key=lambda time: abs(time - meanings[first][0]))
    return spans


def _in_half(time: int, half: str) -> int:
    """Move a time on the clock's face, in minutes, into a half of the day."""
    time %= _NOON
    return time + _NOON * (half == "pm" or half == ("night" if time >= _DAWN else "midday"))


def _meanings(said: Utterance, time: SpokenTime, half: str | None, clock: Clock) -> list[int]:
    """Return the minutes after midnight that the words may mean, likeliest first."""
    literal = (time.hour * 60 + time.minutes) % _DAY
    if half and time.hour <= 12 and (time.half or not time.on_24_hours):
        if time.hour == 12 and half == "am" and said.has_anywhere("until_one"):
            return [literal, literal - _NOON] if time.minutes >= 0 else [literal]  # "las doce de la mañana"
        # "Twelve am" is an hour's name, but "in the morning" tells when "quarter to twelve" is.
        if time.hour == 12 and time.minutes < 0 and not said.follows("am_or_pm", time.end):
            return [_in_half(_NOON + time.minutes, half)]
        if not (time.hour == 0 and half != "pm"):
            return [(_in_half(time.hour * 60, half) + time.minutes) % _DAY]
    if time.on_24_hours or not 1 <= time.hour <= 12:
        return [literal]
    held = clock.held_hour
    if not said.lexicon.twelve_hour and time.hour >= 7 and clock.earliest <= literal <= clock.latest:
        if held is None or abs(time.hour + 12 - held) > _NEAR_HOURS:
            return [literal]
    both = [(_in_half(time.hour * 60, each) + time.minutes) % _DAY for each in ("am", "pm")]
    if held is not None:  # a correction seldom moves far
        return sorted(both, key=lambda one: abs(one // 60 - held))
    return sorted(both, key=lambda one: one not in _DAYTIME)
