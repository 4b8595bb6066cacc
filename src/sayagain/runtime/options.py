"""A host's options in one call, and the values that it has rejected.

The agent holds an option only if the caller said it or pointed at it, and so never reads one back as if they
had. Any other is put to them by name.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

from sayagain.dialog.exchange import Reply
from sayagain.language.meaning import FAINT, INEXACT, Mention, Move, PartValues
from sayagain.language.speaking import Speaker
from sayagain.language.utterance import Reading, mention_of, values_of, whole_reading
from sayagain.runtime.engine import Engine
from sayagain.runtime.scope import Scope
from sayagain.talk.picking import pointing_in

NAMED_AT_ONCE = 3
"""One more is named if it is the last."""


class Options:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.rejected: dict[str, list[PartValues]] = {}
        self._named: dict[str, tuple[PartValues, ...]] = {}
        """The options that the agent last named for each slot."""

    def left(self, slot: str) -> list[PartValues]:
        """List a slot's options that have not been rejected."""
        return [each for each in self.scope.options.get(slot, ()) if each not in self.rejected.get(slot, ())]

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

    def sifted(self, reply: Reply, move: Move, slot: str | None, text: str = "") -> Reply:
        """Keep only the available values of a reply, and read what it points at among `slot`'s options."""
        sifted = reply
        for name in (*self.scope.options, *self.rejected):
            sifted = self._with_available(sifted, name, move)
        if slot is None or reply.request not in (None, "question", "options") or self._are_items(slot):
            return sifted
        if sifted.out_of_range == slot:
            sifted = replace(sifted, out_of_range="", unavailable=(mention_of(slot, 0, None),))
        has_one = any(one.slot == slot and not one.denied for one in sifted.mentions)
        named = {each: self._words(slot, each) for each in move.offered or self._named.get(slot, ())}
        pointing = pointing_in(text, self.scope.task.lexicon, self.left(slot), named)
        if pointing and (pointing.is_sure or not has_one):
            if pointing.option is None:
                return Reply(request="options")
            return Reply(mentions=whole_reading(slot, pointing.option), picks=True)
        if move.offered and not (sifted.mentions or sifted.unavailable):
            if reply.answer and len(move.offered) == 1:
                return Reply(mentions=whole_reading(slot, move.offered[0]))
            if reply.answer is False:
                return Reply(request="options")
        return sifted

    def take(self, reply: Reply, engine: Engine) -> None:
        """Have the engine take a reply, and then drop each held option that the caller did not give."""
        slots = [slot for slot in self.scope.options if not self._are_items(slot)]
        before = {slot: engine.held(slot) for slot in slots}
        if engine.move.offered:
            self._named[engine.move.asks[0]] = engine.move.offered
        engine.take(reply)
        for slot in dict.fromkeys(one.slot for one in reply.unavailable if one.trust >= FAINT):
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
        """Drop a slot's value, and see that neither it nor those rejected before are held again."""
        self.rejected.setdefault(slot, []).append(value)
        engine.forget(slot, wholly=True)
        for each in self.rejected[slot]:
            engine.bar(slot, each)

    def to_name(
        self, slot: str, wanted: Collection[Mention] = (), others: bool = False
    ) -> tuple[PartValues, ...]:
        """Choose a few options: the nearest to what was `wanted`, or `others` than the last, or the first."""
        left, last = self.left(slot), self._named.get(slot, ())
        if len(left) <= NAMED_AT_ONCE + 1:
            return tuple(left)
        if nearest := self._nearest(slot, [one for one in wanted if one.slot == slot]):
            return tuple(sorted(nearest[:NAMED_AT_ONCE], key=left.index))
        if not (last := tuple(each for each in last if each in left)) or not others:
            return last or tuple(left[:NAMED_AT_ONCE])
        after = left[left.index(last[-1]) + 1 :] or left
        return tuple(after if len(after) <= NAMED_AT_ONCE + 1 else after[:NAMED_AT_ONCE])

    def _nearest(self, slot: str, wanted: Sequence[Mention]) -> list[PartValues]:
        kind, left = self.scope.task.slots[slot], self.left(slot)
        if len(wanted) < len(kind.parts):
            return _fitting(left, wanted) if wanted else []
        try:
            aim = kind.magnitude([one.hypotheses[0][0] or "" for one in wanted])
        except ValueError:  # such as the 31st of June
            return []
        if aim is None:
            return []
        return sorted(left, key=lambda each: abs((kind.magnitude([*map(str, each)]) or 0.0) - aim))

    def _with_available(self, reply: Reply, slot: str, move: Move) -> Reply:
        own = sorted(
            (one for one in reply.mentions if one.slot == slot and not one.denied), key=lambda one: one.part
        )
        if not own or self._are_items(slot) or own[0].hypotheses[0][0] is None:
            return reply
        rest = tuple(one for one in reply.mentions if one not in own)
        is_whole = len({one.part for one in own}) == len(self.scope.task.slots[slot].parts)
        if slot not in self.scope.options:
            if not is_whole or self.is_available(slot, tuple(one.hypotheses[0][0] for one in own)):
                return reply
        elif own[0].attempt and own[0].attempt.is_partial:
            return reply
        elif min(one.trust for one in own) >= FAINT and (fitting := _fitting(self.left(slot), own)):
            if is_whole:
                return replace(reply, mentions=(*rest, *_as_heard(own, fitting[0], len(fitting) == 1)))
            if len(fitting) == 1:
                return replace(reply, mentions=(*rest, *whole_reading(slot, fitting[0])), picks=True)
            return replace(
                reply, mentions=rest, unavailable=tuple(replace(one, trust=FAINT / 2) for one in own)
            )
        elif min(one.trust for one in own) < FAINT and not (is_whole and len(own) > 1):
            return replace(reply, mentions=rest)
        # A yes or a no beside it is about the value that the caller has now given up.
        answer = None if slot in move.reads else reply.answer
        unavailable = tuple(replace(one, attempt=None) for one in own)
        return replace(reply, answer=answer, mentions=rest, unavailable=(*reply.unavailable, *unavailable))

    def _are_items(self, slot: str) -> bool:
        """Tell whether a slot's options are items of which a caller may pick several."""
        kind = self.scope.task.slots[slot]
        return kind.is_open and kind.needs_values and slot in self.scope.options

    def _words(self, slot: str, option: PartValues) -> str:
        task = self.scope.task
        return task.slots[slot].say_in_doubt([*map(str, option)], Speaker(task.lexicon))


def _fitting(options: Sequence[PartValues], mentions: Sequence[Mention]) -> list[PartValues]:
    """List the options that some mentions may be, those that are higher in their N-best lists first."""
    lists = [(one.part, values_of(one)) for one in mentions]
    fitting = [each for each in options if all(each[part] in values for part, values in lists)]
    return sorted(fitting, key=lambda each: sum(values.index(each[part]) for part, values in lists))


def _as_heard(mentions: Sequence[Mention], option: PartValues, is_the_only: bool) -> Reading:
    """Reduce some mentions to one option. It needs a yes unless the words are plainly that one."""
    reduced = []
    for one in mentions:
        value = option[one.part]
        # The two halves of the day are one sound, so the options may settle which was meant.
        is_plain = is_the_only and (one.hypotheses[0][0] == value or (len(mentions) > 1 and bool(one.shares)))
        kept = one.among([value])
        if len(mentions) > 1 or not is_plain:
            kept = replace(kept, shares=(), attempt=None)
        reduced.append(replace(kept, trust=one.trust if is_plain else min(one.trust, INEXACT)))
    return tuple(reduced)
