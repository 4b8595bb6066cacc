"""A host's options in one call, and the values that it has rejected.

The agent holds an option only if the caller said it or pointed at it, and so never reads one back as if they
had. Any other is put to them by name.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from sayagain.dialog.exchange import Reply, Unavailable
from sayagain.dialog.manners import MOST_REFUSALS
from sayagain.language.meaning import FAINT, INEXACT, Mention, Move, PartValues
from sayagain.language.speaking import Speaker
from sayagain.language.utterance import Reading, values_of, whole_reading
from sayagain.runtime.engine import Engine
from sayagain.runtime.scope import Scope
from sayagain.talk.picking import Pointing, bare_answer, direction_in, holding_the_words, pointing_in

NAMED_AT_ONCE = 3
"""How many options a prompt names. One more is named if it is the last."""
_MOST_WORDED = 200
"""At most this many options are put into words, to be compared with a transcript."""
_CLEAR_MATCH = 0.6
"""A weaker near match may only share a word with an option, as "Doctor Smith" does with Dr. Lind."""


class Options:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.rejected: dict[str, list[PartValues]] = {}
        self._named: dict[str, tuple[PartValues, ...]] = {}
        """The options that the agent last named for each slot."""
        self.ever_named: set[tuple[str, PartValues]] = set()
        self._refusals = Counter[tuple[str, PartValues]]()

    def left(self, slot: str) -> list[PartValues]:
        """List a slot's options that the host has not rejected, nor the caller refused twice."""
        options = (
            each for each in self.scope.options.get(slot, ()) if each not in self.rejected.get(slot, ())
        )
        return [each for each in options if self._refusals[slot, each] < MOST_REFUSALS]

    def is_available(self, slot: str, value: PartValues) -> bool:
        if value in self.rejected.get(slot, ()):
            return False
        if self._are_items(slot):
            return bool(self.scope.task.slots[slot].pieces_of(value[0]))
        return slot not in self.scope.options or value in (*self.scope.options[slot], (None,))

    def in_question(self, move: Move, empty: Sequence[str]) -> str | None:
        """Find the slot with options that a prompt is about, or for an open one the first that is `empty`."""
        about = empty if move.act == "greet" else move.asks or tuple(move.reads)
        return next((slot for slot in about if self.left(slot)), None)

    def sifted(self, reply: Reply, move: Move, slot: str | None, text: str) -> Reply:
        """Keep only the available values of a reply, and read what it points at among `slot`'s options."""
        sifted, lexicon = reply, self.scope.task.lexicon
        for name in dict.fromkeys((*self.scope.options, *self.rejected)):
            sifted = self._with_available(sifted, name, move, text)
        sifted = replace(sifted, picks=sifted.picks and any(one.slot == slot for one in sifted.mentions))
        if slot is None or reply.request not in (None, "question", "options"):
            return sifted
        if sifted.out_of_range == slot:
            sifted = replace(sifted, out_of_range="", unavailable=(Unavailable(slot),))
        own = [one for one in sifted.mentions if one.slot == slot and not one.denied]
        has_one = bool(own) and not (own[0].attempt and own[0].attempt.is_partial)
        heard = self.left(slot) if own and not has_one else move.offered or self._named.get(slot, ())
        pointing = pointing_in(text, lexicon, self.left(slot), self._in_words(slot, heard))
        is_qualified = any(not one.is_definite for one in sifted.unavailable)  # "the earliest after lunch"
        if pointing and (pointing.is_sure or not has_one) and not is_qualified:
            return self._pointed_at(pointing, slot, move)
        answer = bare_answer(text, lexicon) if text else None if reply.mentions else reply.answer
        if move.offered and answer is False and not has_one:
            return Reply(answer=False, request="options")
        if answer and len(move.offered) == 1:
            return Reply(mentions=whole_reading(slot, move.offered[0]), picks=True, answer=True)
        if len(sifted.unavailable) == 1 and len(self.left(slot)) <= _MOST_WORDED:  # "Friday", but a later one
            if alike := holding_the_words(text, lexicon, self._in_words(slot, self.left(slot))):
                return replace(sifted, unavailable=(replace(sifted.unavailable[0], nearest=_a_few(alike)),))
        return sifted

    def _pointed_at(self, pointing: Pointing, slot: str, move: Move) -> Reply:
        if pointing.option is not None:
            return Reply(mentions=whole_reading(slot, pointing.option), picks=True)
        # To want others is to refuse the one that was read out.
        answer = False if move.reads.keys() == {slot} else None
        heard = [move.reads[slot]] if slot in move.reads else move.offered or self._named.get(slot, ())
        left = self.left(slot)
        if not pointing.direction or not heard or not {*heard} <= {*left}:
            return Reply(answer, request="options")
        if pointing.direction > 0:
            beyond = left[left.index(heard[-1]) + 1 :][:NAMED_AT_ONCE]
        else:
            beyond = left[: left.index(heard[0])][-NAMED_AT_ONCE:]
        return Reply(answer, unavailable=(Unavailable(slot, tuple(beyond), is_definite=not beyond),))

    def take(self, reply: Reply, engine: Engine) -> None:
        """Have the engine take a reply, and then drop each held option that the caller did not give."""
        slots = [slot for slot in self.scope.options if not self._are_items(slot)]
        before = {slot: engine.held(slot) for slot in slots}
        move = engine.move
        if move.offered:
            self._named[move.asks[0]] = move.offered
            self.ever_named.update((move.asks[0], each) for each in move.offered)
        if reply.picks and reply.answer:  # to name a lone option is to check it
            engine.follow(Move("confirm", reads={move.asks[0]: move.offered[0]}))
        if reply.answer is False and len(move.reads) == 1:
            self._refusals.update(each for each in move.reads.items() if each[0] in slots)
        elif reply.answer is False:
            self._refusals.update((move.asks[0], each) for each in move.offered)
        engine.take(reply)
        for slot in dict.fromkeys(one.slot for one in reply.unavailable if one.is_definite):
            engine.forget(slot)
        for slot in (slot for slot in slots if slot not in engine.begun):
            own = [one for one in reply.mentions if one.slot == slot and not one.denied]
            given = tuple(one.hypotheses[0][0] for one in own) or before[slot]
            if own and engine.held(slot) != given:  # the earlier option must not blur into this one
                engine.forget(slot)
                engine.weigh_unasked(own)
            if engine.held(slot) != given or (engine.held(slot) and engine.is_refused(slot) and not own):
                engine.forget(slot)

    def reject(self, slot: str, value: PartValues, engine: Engine) -> None:
        """Drop a slot's value, and keep it and those rejected before from being held again."""
        self.rejected.setdefault(slot, []).append(value)
        engine.forget(slot, wholly=True)
        for each in self.rejected[slot]:
            engine.bar(slot, each)

    def to_name(self, slot: str, others: bool = False) -> tuple[PartValues, ...]:
        """Choose a few options: those that were last named, or `others` that follow them, or the first."""
        left = self.left(slot)
        last = tuple(each for each in self._named.get(slot, ()) if each in left)
        if len(left) > NAMED_AT_ONCE + 1 and last and not others:
            return last
        after = left[left.index(last[-1]) + 1 :] if last and len(left) > NAMED_AT_ONCE + 1 else []
        return _a_few(after or left)

    def nearest(self, slot: str, value: PartValues, direction: int = 0) -> tuple[PartValues, ...]:
        """Choose the few options nearest to a value, on one side of it if `direction` is 1 or −1."""
        kind, left = self.scope.task.slots[slot], self.left(slot)
        try:
            aim = kind.magnitude([piece or "" for piece in value])
        except ValueError:  # such as the 31st of June
            return ()
        if aim is None or (len(left) <= NAMED_AT_ONCE + 1 and not direction):
            return ()
        gaps = {each: (kind.magnitude([*map(str, each)]) or 0.0) - aim for each in left}
        wanted = [each for each in left if gaps[each] * direction > 0] or left
        return tuple(sorted(sorted(wanted, key=lambda each: abs(gaps[each]))[:NAMED_AT_ONCE], key=left.index))

    def _with_available(self, reply: Reply, slot: str, move: Move, text: str) -> Reply:
        own = [one for one in reply.mentions if one.slot == slot and not one.denied]
        own.sort(key=lambda one: one.part)
        if not own or own[0].hypotheses[0][0] is None or (own[0].attempt and own[0].attempt.is_partial):
            return reply
        value, is_meant = tuple(one.hypotheses[0][0] for one in own), min(one.trust for one in own) >= FAINT
        is_whole = [one.part for one in own] == list(range(len(self.scope.task.slots[slot].parts)))
        rest = replace(reply, mentions=tuple(one for one in reply.mentions if one not in own))
        if slot not in self.scope.options or self._are_items(slot):
            if not is_whole or self.is_available(slot, value):
                return reply
        elif len(own) == 1 and is_whole and not _is_clear(own[0]):
            return rest  # among so few values, even a guess would look like a finding
        elif is_meant and (fitting := _fitting(self.left(slot), own)):
            if is_whole:
                return replace(rest, mentions=(*rest.mentions, *_as_heard(own, fitting)))
            if len(fitting) == 1:
                return replace(rest, mentions=(*rest.mentions, *whole_reading(slot, fitting[0])), picks=True)
            return replace(rest, unavailable=(*rest.unavailable, Unavailable(slot, _a_few(fitting), False)))
        direction = direction_in(text, self.scope.task.lexicon)
        unavailable = Unavailable(slot, self.nearest(slot, value, direction) if is_whole else (), is_meant)
        # A yes or a no beside it is about the value that the caller has now given up.
        answer = None if slot in move.reads else reply.answer
        return replace(rest, answer=answer, unavailable=(*rest.unavailable, unavailable))

    def _are_items(self, slot: str) -> bool:
        """Tell whether a slot's options are items of which a caller may pick several."""
        kind = self.scope.task.slots[slot]
        return kind.is_open and kind.needs_values and slot in self.scope.options

    def _in_words(self, slot: str, options: Sequence[PartValues]) -> dict[PartValues, str]:
        kind, speaker = self.scope.task.slots[slot], Speaker(self.scope.task.lexicon)
        return {each: kind.say_in_doubt([*map(str, each)], speaker) for each in options[:_MOST_WORDED]}


def _a_few(options: Sequence[PartValues]) -> tuple[PartValues, ...]:
    return tuple(options if len(options) <= NAMED_AT_ONCE + 1 else options[:NAMED_AT_ONCE])


def _is_clear(mention: Mention) -> bool:
    if mention.attempt or not mention.shares:
        return mention.trust >= FAINT
    return mention.trust * mention.shares[0] >= _CLEAR_MATCH


def _fitting(options: Sequence[PartValues], mentions: Sequence[Mention]) -> list[PartValues]:
    """List the options that some mentions may be, those that are higher in their N-best lists first."""
    lists = [(one.part, values_of(one)) for one in mentions]
    fitting = [each for each in options if all(each[part] in values for part, values in lists)]
    return sorted(fitting, key=lambda each: sum(values.index(each[part]) for part, values in lists))


def _as_heard(mentions: Sequence[Mention], fitting: Sequence[PartValues]) -> Reading:
    """Reduce some mentions to the first option that fits. It needs a yes unless it was plainly said."""
    reduced = []
    for one in mentions:
        value = fitting[0][one.part]
        # The two halves of the day are one sound, so the options may settle which was meant.
        is_plain = len(fitting) == 1 and (
            one.hypotheses[0][0] == value or (len(mentions) > 1 and bool(one.shares))
        )
        kept = one.among([value])
        if one.attempt:  # its share was among all values, and not among the few options
            kept = replace(kept, shares=(max(*kept.shares, _CLEAR_MATCH),))
        elif len(mentions) > 1 or not is_plain:
            kept = replace(kept, shares=())
        reduced.append(replace(kept, trust=one.trust if is_plain else min(one.trust, INEXACT)))
    return tuple(reduced)
