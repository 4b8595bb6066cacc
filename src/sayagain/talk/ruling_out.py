"""Values that a caller names without wanting them: ruled out, asked about, or only a bound."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from sayagain.language.utterance import Context, Cue, Find, Utterance
from sayagain.talk.clauses import Clause, clause_at, unaccounted
from sayagain.talk.wishes import follows, is_a_wish

Stance = Literal["wanted", "doubtful", "bound", "mentioned", "denied"]
"""A `doubtful` value stands near a negation or a limit that may apply to it. A `mentioned` one is neither
wanted nor refused."""

_REACH = 8
"""The most words between a negation and the value that it applies to."""
_SHORTLY = 5
"""How many words before any other word a negation may stand."""


class _Negator(NamedTuple):
    """A run of words that can rule a value out."""

    start: int
    end: int
    forward: bool = True
    """It can apply to a value after it: "not Friday"."""
    backward: bool = False
    """It can apply to a value before it: "Friday I can't"."""
    is_verdict: bool = False
    """It prefers the value before it: "Friday doesn't work"."""


def stances_in(said: Utterance, clauses: list[Clause], cues: list[Cue], context: Context) -> list[Stance]:
    """Return how the caller stands to each value found, in the order of `said.finds("value")`."""
    values = said.finds("value")
    stances: dict[int, Stance] = {}

    def take(find: Find, stance: Stance, step: int) -> None:
        for one in _series(said, values, find, step):
            stances[one.start] = stance

    for negator in _negators(said, cues, context) if values else ():
        clause = clause_at(clauses, negator.start)
        after = _value_after(said, negator.end) if negator.forward else None
        before = _value_before(said, negator.start, not context.move.reads) if negator.backward else None
        is_close = before is not None and before.start in clause.words
        if before and (negator.is_verdict or _ends_clause(said, negator.end)) and (is_close or not after):
            take(before, "denied", -1)
        elif after:
            is_plain = not unaccounted(said, range(negator.end, after.start), "framing", "suits")
            take(after, "denied" if is_plain else "mentioned", 1)
            # The time in "I can't do Friday at three" may be ruled out too.
            for find in clause.finds(said, "value"):
                if find.start > after.start and said.has("attaching", find.start - 1):
                    stances.setdefault(find.start, "mentioned")
        elif said.role(negator.end) not in ("yes", "agree") and negator.forward:
            for find in clause.finds(said, "value"):
                stances.setdefault(find.start, "doubtful")
    is_open = not context.move.asks and not context.move.reads
    for find in values:
        clause = clause_at(clauses, find.start)
        if clause.mood == "inquiry" and is_open and context.preferences.issuperset(find.readings):
            stances.setdefault(find.start, "doubtful")
        elif clause.mood == "inquiry":
            is_asked_for = not find.readings.keys().isdisjoint(context.move.asks)
            guesses = (
                said.skip("guessing", clause.words.start) == find.start and find.end == clause.words.stop
            )
            stances[find.start] = "doubtful" if is_asked_for and guesses else "mentioned"  # "is it York?"
        elif _is_in_a_question(said, find, clause, context):
            stances.setdefault(find.start, "mentioned")
        elif follows(said, "bound", find) or (follows(said, "between", find) and len(find.readings) == 1):
            take(find, "bound", 1)
            for earlier in values:  # "the weekend after the 15th" is not this weekend
                is_bounded = earlier.end < find.start <= said.skip("bound", earlier.end) + 1
                if is_bounded and said.has("bound", earlier.end) and earlier.readings.keys() & find.readings:
                    stances[earlier.start] = "mentioned"
        elif not is_a_wish(said, find, clauses, cues):
            stances.setdefault(find.start, "doubtful")
    return [stances.get(find.start, "wanted") for find in values]


def _is_in_a_question(said: Utterance, find: Find, clause: Clause, context: Context) -> bool:
    """Tell whether a value only adds to a question about something else: "Is there parking in York?".

    A first date or time is mostly wanted all the same, as in "Do you have a terrace table on Friday?".
    """
    if (
        clause.mood != "proposal"
        or not said.has("proposing", clause.words.start)
        or clause.has(said, "change")
    ):
        return False
    is_wanted = (len(reading) > 1 and slot not in context.held for slot, reading in find.readings.items())
    if any(is_wanted) or context.preferences.issuperset(find.readings):
        return False
    return bool(unaccounted(said, range(clause.words.start, find.start), "framing", "availability"))


def is_negated(said: Utterance, start: int) -> bool:
    """Tell whether a negation comes shortly before a word, with no pause or other meaning between."""
    for index in range(start - 1, max(-1, start - _SHORTLY - 1), -1):
        if said.pause_before(index + 1) or said.role(index) not in (None, "filler", "negation"):
            return False
        if said.role(index) == "negation":
            return True
    return False


def _negators(said: Utterance, cues: list[Cue], context: Context) -> Iterator[_Negator]:
    for find in said.finds("negation"):
        judged = _skip_carriers(said, find.end)
        is_verdict = said.has("suits", judged) or said.role(judged) == "agree"
        if not said.has("unsuitable", judged):  # "I'm not busy on Friday"
            backward = not said.has("excluding", find.start)
            yield _Negator(find.start, find.end, backward=backward, is_verdict=is_verdict)
    for find in said.finds("aside"):
        if said.has("dismissing", find.start):
            yield _Negator(find.start, find.end, backward=True)
    for find in said.finds("wrong"):
        if said.role(find.start - 1) is None and not is_negated(said, find.start):
            backward = not said.pause_before(find.start)
            yield _Negator(find.start, find.end, forward=False, backward=backward, is_verdict=True)
    for find in said.finds("neither", "no"):
        if find.role == "neither" or _is_determiner(said, find, context):
            yield _Negator(find.start, find.end)
        elif find.end == len(said) and not (context.move.reads or context.move.options):  # "Friday is a no"
            yield _Negator(find.start, find.end, forward=False, backward=True)
    for index in range(len(said)):
        if said.role(index) == "value":
            continue
        if (end := said.skip("unsuitable", index)) > index and not all(said.carries[index:end]):
            if not is_negated(said, index):
                yield _Negator(index, end, backward=True, is_verdict=True)
        elif (end := said.skip("excluding", index)) > index and not all(said.carries[index:end]):
            if said.role(index) in (None, "cancel", "skip") and not is_negated(said, index):
                yield _Negator(index, end, backward=not said.pause_before(index))
        elif said.has("excepting", index) and _makes_an_exception(said, index, cues):
            yield _Negator(index, index + 1)


def _is_determiner(said: Utterance, no: Find, context: Context) -> bool:
    """Tell whether a no is that of "no warfarin", and not an answer or a correction before the value."""
    value = said.owners[no.end] if not said.pause_before(no.end) else None
    if value is None or value.role != "value":
        return False
    if context.several.issuperset(value.readings):  # "ham, no onions"
        return True
    if not said.pause_before(no.start) and said.has("having", no.start - 1):
        return True
    move, is_first = context.move, value is said.finds("value")[0]
    return is_first and not (move.reads or move.options) and context.held.keys().isdisjoint(value.readings)


def _makes_an_exception(said: Utterance, but: int, cues: list[Cue]) -> bool:
    """Tell whether a "but" is that of "any day but Friday", unlike "any day but first class"."""
    starts = [index for index in range(max(0, but - 6), but) if said.has("universal", index)]
    value = _value_after(said, but + 1)
    if not starts or value is None or said.role(starts[-1]) == "agree":
        return False
    about = [cue.slots for cue in cues if cue.names and starts[-1] < cue.start < but]
    return all(not slots.isdisjoint(value.readings) for slots in about)


def _value_after(said: Utterance, start: int) -> Find | None:
    """Return the value that a negation which ends here reaches, if it reaches one."""
    for index in range(start, min(start + _REACH + 1, len(said))):
        owner = said.owners[index]
        if said.pause_before(index) and not said.has("title", index - 1):
            return None
        if owner and owner.role == "value":
            return owner
        if said.has("resuming", index):
            return None
        if said.has("subject", index) and not said.has("opinion", index - 1):
            return None
        if owner is None or owner.role == "filler" or said.has("managing", owner.start):
            continue
        # "Not good on Friday" goes on, and "not right York" does not.
        if not (
            owner.role == "agree" and said.has("suits", owner.start) and said.has("attaching", owner.end)
        ):
            return None
    return None


def _value_before(said: Utterance, end: int, across_pauses: bool) -> Find | None:
    """Return the value that is the subject of the words from `end` on, if there is one."""
    for index in range(end - 1, max(-1, end - _REACH), -1):
        owner = said.owners[index]
        if said.pause_before(index + 1) and not across_pauses:
            return None
        if owner and owner.role == "value":
            return None if owner.indirect else owner
        if owner and owner.role == "agree" and owner.end == end:  # "Lyon ne me convient pas"
            continue
        is_harmless = not said.is_stray(index) or said.has("framing", index) or said.has("suits", index)
        if said.role(index) not in (None, "filler", "no") or not is_harmless or said.has("condition", index):
            return None
    return None


def _skip_carriers(said: Utterance, index: int) -> int:
    while not said.pause_before(index) and said.role(index) in (None, "filler") and not said.is_stray(index):
        if said.has("suits", index) or said.has("resuming", index) or said.has("subject", index):
            break
        index += 1
    return index


def _ends_clause(said: Utterance, index: int) -> bool:
    """Tell whether nothing of substance follows, as after the negation of "Friday I can't make it"."""
    index = _skip_carriers(said, said.skip("managing", index))
    return said.pause_before(index) or said.has("resuming", index) or said.has("subject", index)


def _series(said: Utterance, values: list[Find], first: Find, step: int) -> list[Find]:
    """Return a value with those joined to it in one direction: "Monday, Tuesday or Friday"."""
    onward = values[values.index(first) :: step]
    joined = 1
    for count, (one, other) in enumerate(pairwise(onward), 2):
        gap = range(min(one.end, other.end), max(one.start, other.start))
        is_linked = any(said.has("coordinating", index) for index in gap)
        if one.readings.keys().isdisjoint(other.readings) or len(gap) > (3 if is_linked else 0):
            break
        if any(said.has("subject", index) or said.is_stray(index) for index in gap):
            break
        if is_linked and not (count == 2 and said.pause_before(gap.start)):
            joined = count
    # In "not Leeds, York or Perth" the last two may well be what is wanted.
    return onward[:joined]
