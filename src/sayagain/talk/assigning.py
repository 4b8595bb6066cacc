"""From the values found to mentions: which slot each is for, whether it is denied, how far to trust it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from sayagain.language.lists import MOST_HYPOTHESES
from sayagain.language.meaning import BLANK, INEXACT, UNHEARD, Mention
from sayagain.language.utterance import Context, Cue, Find, Utterance, doubted, mention_of, values_of
from sayagain.talk.clauses import Clause, clause_at, clauses_of, unaccounted
from sayagain.talk.cues import pointed_at
from sayagain.talk.ruling_out import Stance, stances_in

UNDECIDED = 0.5
"""The trust in the first of two values that the caller gave for one slot."""
BOUND = 0.05
"""The trust in the "3 pm" of "after 3 pm". It is assumed, and must stay below `FAINT`."""
HEDGED = 0.85
"""The trust in a value that the caller is unsure of. It is assumed, and must stay below `INEXACT`."""


@dataclass
class Claim:
    """A value that was found, with the slots that its cues allow and the one that it is given to."""

    find: Find
    cued: frozenset[str]
    stance: Stance
    slot: str = ""
    marked: bool = True

    @property
    def denied(self) -> bool:
        return self.stance == "denied"

    @property
    def options(self) -> list[str]:
        return [slot for slot in self.find.readings if slot in self.cued or not self.cued]

    def equals(self, slot: str, parts: tuple[str | None, ...]) -> bool:
        reading = self.find.readings[slot]
        return all(one.part < len(parts) and parts[one.part] == one.hypotheses[0][0] for one in reading)


def mentions_in(said: Utterance, cues: list[Cue], context: Context, answer: bool | None) -> list[Mention]:
    """Return the values that the caller offers or denies, each with its slot and its trust."""
    finds, clauses = said.finds("value"), clauses_of(said)
    found = zip(finds, pointed_at(said, finds, cues), stances_in(said, clauses, cues, context), strict=True)
    claims = [Claim(*each) for each in found]
    excepted = {slot for claim in claims if claim.stance in ("denied", "bound") for slot in claim.options}
    bounds = [claim for claim in claims if claim.stance == "bound"]
    claims = [claim for claim in claims if claim.stance not in ("mentioned", "bound")]
    claims = list(_without_retracted(said, claims, context))
    _give_slots(said, claims, context, answer)
    merged: dict[tuple[object, ...], Mention] = {}
    for claim in (claim for claim in claims if not _is_a_stray_piece(said, claim, context)):
        reading = doubted(claim.find.readings[claim.slot], _plausibility(said, clauses, claim, context))
        # "Don't care" needs a slot that the prompt or a cue names, and is not meant by "any day but Friday".
        named = claim.marked and (claim.cued or context.in_focus(claim.slot))
        if reading[0].hypotheses[0][0] is None and (claim.slot in excepted or not named):
            continue
        for mention in filter(lambda one: one.trust > 0, reading):
            mention = replace(mention, denied=claim.denied, marked=claim.marked)
            stays_apart = claim.denied or not claim.marked or claim.slot in context.several
            key = mention.slot, mention.part, claim.find.start if stays_apart else None
            merged[key] = _combined(merged[key], mention) if key in merged else mention
    return list(merged.values()) or _near_a_bound(bounds, context)


def _near_a_bound(bounds: list[Claim], context: Context) -> list[Mention]:
    """Return a faint guess from "after 3 pm", since the value wanted likely shares parts with its bound."""
    if len(bounds) != 1 or len(context.move.asks) != 1 or context.move.asks[0] in context.held:
        return []
    reading = bounds[0].find.readings.get(context.move.asks[0], ())
    return list(doubted(reading, BOUND)) if len(reading) > 1 else []


def _without_retracted(said: Utterance, claims: list[Claim], context: Context) -> Iterator[Claim]:
    """Drop or deny values taken back.

    "Dalton? No, Bolton" denies Dalton; "Leeds, sorry, York" drops Leeds.
    """
    for claim, following in zip(claims, [*claims[1:], None], strict=False):
        between = {
            said.role(index)
            for index in range(claim.find.end, following.find.start if following else len(said))
        }
        reads = context.move.reads
        echoes = any(slot in reads and claim.equals(slot, reads[slot]) for slot in claim.options)
        rivals = following and not following.denied and set(claim.options) & set(following.options)
        if (
            following
            and rivals
            and any(claim.find.readings[slot] == following.find.readings[slot] for slot in rivals)
        ):
            rivals = None
        # After a question about one slot, an echo and then another value can only be a correction.
        replaced = following and rivals and not following.cued and len(reads) == 1 and not context.move.asks
        if echoes and (
            ("no" in between and (rivals or not following)) or (replaced and not said.finds("yes", "agree"))
        ):
            claim.stance = "denied"
        elif following and rivals and between & {"no", "correction"} and not claim.denied:
            held = {slot for slot in rivals if claim.equals(slot, context.held.get(slot, ()))}
            following.cued = following.cued or claim.cued or frozenset(held)
            parts = {one.part for slot in rivals for one in following.find.readings[slot]}
            kept = {
                slot: tuple(one for one in reading if one.part not in parts)
                for slot, reading in claim.find.readings.items()
                if slot in rivals
            }
            if not all(kept.values()):
                continue
            claim.find.readings = kept
        yield claim


def _give_slots(said: Utterance, claims: list[Claim], context: Context, answer: bool | None) -> None:
    move = context.move
    for claim in claims:
        known = {**context.held, **move.reads}
        holding = [slot for slot in claim.options if slot in known and claim.equals(slot, known[slot])]
        read = [slot for slot in holding if slot in move.reads]
        if len(claim.options) == 1:
            claim.slot = claim.options[0]
        elif claim.denied and len(read or holding) == 1:
            claim.slot = (read or holding)[0]
        elif len(read) == 1 and not move.asks:
            claim.slot = read[0]
    for place, claim in enumerate(claims):
        if claim.slot:
            continue
        earlier = claims[place - 1] if place else None
        if earlier and earlier.slot in claim.options and _goes_with(said, earlier, claim):
            claim.slot, claim.marked = earlier.slot, earlier.marked
            continue
        taken = {other.slot for other in claims if not other.denied and not claim.denied}
        free = [slot for slot in claim.options if slot not in taken] or claim.options
        refused = [other.slot for other in claims if other.denied and other.marked and other.slot in free]
        asked, read = ([slot for slot in free if slot in slots] for slots in (move.asks, move.reads))
        likely = refused[:1] or (read or asked if answer is False else asked or read) or _fullest(claim, free)
        claim.slot = likely[0]
        # "Yes, Leeds" may restate the origin just read or answer the question about the destination.
        restates = bool(answer) and any(claim.equals(slot, move.reads[slot]) for slot in read)
        claim.marked = len(likely) == 1 and not (restates and asked)
        if len(free) < len(claim.options) and any(not other.marked for other in claims[:place]):
            claim.marked = False


def _fullest(claim: Claim, slots: list[str]) -> list[str]:
    """Keep the slots for which the words are a value from its start: "May 3rd" is no whole date of birth."""
    return [slot for slot in slots if claim.find.readings[slot][0].part == 0] or slots


def _is_a_stray_piece(said: Utterance, claim: Claim, context: Context) -> bool:
    """Tell whether the words are a piece of a value that nothing points at, when another was asked for."""
    if claim.cued or context.invites(claim.slot) or said.finds("no", "wrong", "correction"):
        return False
    parts = {one.part for one in claim.find.readings[claim.slot]}
    held = context.held.get(claim.slot, ())
    is_piece = 0 not in parts or (len(parts) < len(held) and UNHEARD not in held and BLANK not in held)
    return bool(context.move.asks) and is_piece


def _goes_with(said: Utterance, earlier: Claim, claim: Claim) -> bool:
    """Tell whether two values are for one slot: "Leeds or York", "Reid, R E I D", "Leeds, Leeds"."""
    readings = [one.find.readings[earlier.slot] for one in (earlier, claim)]
    if {one.part for one in readings[0]}.isdisjoint(one.part for one in readings[1]):
        return True
    first, second = (reading[0] for reading in readings)
    between = [said.role(index) for index in range(earlier.find.end, claim.find.start)]
    alike = not set(values_of(first)).isdisjoint(values_of(second))
    return "alternative" in between or alike or (second.method == "spell" and first.method != "spell")


def _plausibility(said: Utterance, clauses: list[Clause], claim: Claim, context: Context) -> float:
    """Return the chance that the words were offered as this slot's value, judging by what surrounds them.

    It is above `INEXACT`, and so may need no yes, only if every word outside a question is accounted for.
    It falls with more stray words, with everyday words, and where no prompt or cue points at the slot.
    """
    find, own = claim.find, clause_at(clauses, claim.find.start)
    bearing = [one for one in clauses if one is own or one.mood == "statement" or find.everyday]
    harmless = ("framing",) if own.mood == "statement" else ("framing", "availability")
    strays = sum(len(unaccounted(said, clause.words, *harmless)) for clause in bearing)
    expected = bool(claim.cued) or context.invites(claim.slot)
    echoed = said.text.rstrip().endswith("?") and find.end == len(said) and claim.slot in context.move.reads
    stalls = any(wait.start > find.start for wait in said.finds("wait", "restart"))
    wavers = said.finds("unsure", "cancel", "skip") or claim.stance == "doubtful"
    hedged = HEDGED if echoed or stalls or wavers else 1.0
    if not find.everyday:
        if _may_be_a_longer_name(said, find):
            return INEXACT if claim.cued else 0.8 if expected else 0.5
        if not strays:
            # Many digits that nobody asked for may be the number that was asked for, misheard.
            unasked_digits = not expected and len(find.readings[claim.slot]) > 3
            return 0.7 if unasked_digits else hedged
        return hedged * (INEXACT if claim.cued or (expected and strays <= 3) else 0.8 if expected else 0.7)
    small_word = all(said.carries[find.start : find.end])
    is_number = said.lookup("cardinal", find.start) or said.words[find.start].isdigit()
    if small_word or is_number or said.words[find.start : find.end] in said.lexicon.roles.meanings:
        strays = said.strays()  # "a table for two" is no hour, nor "okay, a table" a listed yes
    strays += said.role(find.start - 1) == "agree" and not said.pause_before(find.start)  # "a good deal"
    if (
        small_word
        and any(said.role(index) is None for index in range(find.end, len(said)))
        and not claim.cued
    ):
        # The "I" of "I want B", and the "one" of "one to Leeds".
        others = [
            other for other in said.finds("value") if other is not find and claim.slot in other.readings
        ]
        return 0.0 if others or strays or not expected else 0.7
    if not strays:
        company = len(said.finds("value")) > 1 and not small_word
        return hedged * (1.0 if expected else 0.95 if company else 0.0 if small_word else 0.7)
    if claim.cued:
        return 0.9 if strays <= 2 else 0.6
    if not small_word and any(not other.everyday for other in said.finds("value")):
        return 0.7  # another value shows that the speech is about the task
    if context.in_focus(claim.slot) or (expected and not small_word):
        return 0.5 if strays <= 2 else 0.25 if strays <= 5 else 0.0
    return 0.25 if strays == 1 and not small_word else 0.0


def _may_be_a_longer_name(said: Utterance, find: Find) -> bool:
    """Tell whether a neighboring word may belong to the name: New York is not York."""
    capitalized = said.tokens[find.start].written.istitle()
    for word, gap in ((find.start - 1, find.start), (find.end, find.end)):
        if said.is_stray(word) and not said.pause_before(gap) and not said.has("framing", word):
            rare = said.words[word] not in said.lexicon.common
            if said.has("name_part", word) or (
                rare and not (capitalized and said.tokens[word].written.islower())
            ):
                return True
    return False


def _combined(first: Mention, second: Mention) -> Mention:
    """Merge two mentions of one part. A spelled one wins; otherwise the values of both are kept."""
    if first.attempt and second.attempt and first.hypotheses[0] != second.hypotheses[0]:
        weights = tuple(
            one.trust * weight for one in (first, second) if one.attempt for weight in one.attempt.weights
        )
        attempt = replace(first.attempt, texts=first.attempt.texts + second.attempt.texts, weights=weights)
        return replace(first, attempt=attempt, trust=min(max(first.trust, second.trust), INEXACT))
    if (first.method == "spell") != (second.method == "spell"):
        spelled, spoken = (first, second) if first.method == "spell" else (second, first)
        if not spelled.shares:
            return spelled
        # A spelling of a part of the value only picks among those that were said, if it fits any.
        if fitting := set(values_of(spoken)) & set(values_of(spelled)):
            return spoken.among(fitting)
        return spelled if spelled.trust * spelled.shares[0] > UNDECIDED else spoken
    better, other = (second, first) if second.trust > first.trust else (first, second)
    if better.hypotheses[0] == other.hypotheses[0] or other.trust < better.trust / 2:
        return better
    values = dict.fromkeys([better.hypotheses[0][0], *values_of(other), *values_of(better)])
    trust = better.trust * (UNDECIDED if other.trust >= better.trust else 0.9)
    return replace(
        better, hypotheses=mention_of("", 0, *values).hypotheses[:MOST_HYPOTHESES], trust=trust, shares=()
    )
