"""Finding out which value is meant, when a caller gives a name that several share.

The bare name is no evidence for any one of them, so the tracker never gets it. The reply carries it as an
`Unavailable` wish that lists them, which a saved call keeps, and the agent asks for the detail.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from sayagain.dialog.exchange import Reply, Unavailable
from sayagain.inputs.listed import Value
from sayagain.language.lists import TIED
from sayagain.language.meaning import FAINT, INEXACT, Mention, Move, PartValues
from sayagain.language.utterance import Context, mention_of
from sayagain.runtime.engine import Engine
from sayagain.runtime.options import Options
from sayagain.talk.namesakes import MOST_NAMED, offered_namesakes, wants_the_other
from sayagain.talk.picking import bare_answer, pointing_in

_CLEAR = 0.5
"""A name that is less likely than this to have been meant is left to the policy, which checks it."""
_AS_LIKELY = 0.3
"""A near match leaves a namesake in the running if it has this much of the first one's share."""
_MOST_QUESTIONS = 2
"""After these the name itself may have been misheard, so the slot is asked for afresh."""


class TellingApart:
    def __init__(self, options: Options, engine: Engine) -> None:
        self._options, self._engine = options, engine
        self.undecided: dict[str, tuple[PartValues, ...]] = {}
        """For each slot whose value is known only by a shared name, the values that it may be."""
        self._questions: dict[str, int] = {}

    def sifted(self, reply: Reply, text: str, context: Callable[[], Context]) -> Reply:
        """Settle each shared name in a reply by what the agent has read out, or else turn it into a wish."""
        move = self._engine.move
        offered = offered_namesakes(self._engine.task.slots, move)
        if offered and reply.request in (None, "question"):
            if answer := self._answer(reply, text, move, offered):
                return answer
        known = self._engine.names.slots_in(self._engine.belief.call.known)
        if text and not reply.answer:
            reply = self._with_the_other(reply, text, context)
        shared = [
            (one, rivals) for one in reply.mentions if one.slot not in known and (rivals := self._rivals(one))
        ]
        for mention, rivals in shared:
            reply = self._without_detail(reply, mention, tuple((each.value,) for each in rivals))
        return reply

    def take(self, reply: Reply) -> Reply:
        """Note what a reply leaves undecided, once the engine has taken it. Return it without such wishes."""
        engine, move = self._engine, self._engine.move
        if offered_namesakes(engine.task.slots, move) and not reply.is_only_a_request:
            self._questions[move.asks[0]] = self._questions.get(move.asks[0], 0) + 1
            if reply.answer is False or self._questions[move.asks[0]] >= _MOST_QUESTIONS:
                self.undecided.pop(move.asks[0], None)
                if not reply.mentions:  # The tracker took these turns for values that were lost.
                    engine.forget(move.asks[0])
        if reply.request == "restart":
            self.undecided.clear()
        wishes = [each for each in reply.unavailable if self._is_about_namesakes(each)]
        for wish in wishes:
            if (wish.slot,) != move.asks or wish.nearest != move.offered:
                engine.count_as_understood()
            engine.forget(wish.slot)
            self.undecided[wish.slot], self._questions[wish.slot] = wish.nearest, 0
        skipped = engine.names.slots_in(engine.belief.call.skipped)
        given = {one.slot for one in reply.mentions if one.trust >= FAINT and not one.denied}
        for slot in list(self.undecided):
            if slot in skipped or (slot in given and engine.held(slot)):
                del self.undecided[slot]
            elif engine.held(slot):  # It is only a guess at words that were not understood.
                engine.forget(slot)
        return replace(reply, unavailable=tuple(each for each in reply.unavailable if each not in wishes))

    def _is_about_namesakes(self, wish: Unavailable) -> bool:
        question = Move("ask", (wish.slot,), offered=wish.nearest)
        return not wish.is_definite and bool(offered_namesakes(self._engine.task.slots, question))

    def _answer(self, reply: Reply, text: str, move: Move, offered: Sequence[Value]) -> Reply | None:
        """Read an answer to the question that gives no value: "the second one", "not that", "neither"."""
        lexicon, slot = self._engine.task.lexicon, move.asks[0]
        if text and bare_answer(text, lexicon) is False:
            return Reply(answer=False)
        denied = {(one.hypotheses[0][0],) for one in reply.mentions if one.denied and one.slot == slot}
        if denied and denied < {*move.offered} and all(one.denied for one in reply.mentions):
            left = tuple(each for each in move.offered if each not in denied)
            if len(left) > 1:
                return Reply(unavailable=(Unavailable(slot, left, is_definite=False),))
            return Reply(mentions=(mention_of(slot, 0, *left[0], trust=INEXACT),))
        if not text or len(offered) > MOST_NAMED or any(one.trust > INEXACT for one in reply.mentions):
            return None
        named = dict(zip(move.offered, (each.detail or "" for each in offered), strict=True))
        pointing = pointing_in(text, lexicon, move.offered, named)
        if pointing is None or pointing.option is None:
            return None
        return Reply(mentions=(mention_of(slot, 0, *pointing.option, trust=INEXACT),))

    def _with_the_other(self, reply: Reply, text: str, context: Callable[[], Context]) -> Reply:
        """Read "the other one", after a namesake was read out, as a no with the name that they share."""
        scope, groups = self._options.scope, dict[str, list[str]]()
        for slot, read in self._engine.move.reads.items():
            group = [each.value for each in scope.task.slots[slot].namesakes_of(read[0])]
            if any((each,) != read and self._options.is_available(slot, (each,)) for each in group):
                groups[slot] = group
        if not groups or not wants_the_other(scope.listener.exact_words(text, context())[0]):
            return reply
        given = [one for one in reply.mentions if not one.denied and one.trust >= FAINT]
        if any(one.hypotheses[0][0] in groups.get(one.slot, ()) and self._rivals(one) for one in given):
            return replace(reply, answer=False, restates=False)
        if len(groups) > 1 or any(one.slot in self._engine.move.reads for one in given):
            return reply
        ((slot, group),) = groups.items()
        others = (one for one in reply.mentions if one.slot != slot)
        return replace(reply, answer=False, mentions=(*others, mention_of(slot, 0, *group, trust=TIED)))

    def _rivals(self, mention: Mention) -> list[Value]:
        """List the available values that a mention may as well be, if it gave only their shared name."""
        scope, (first, score) = self._options.scope, mention.hypotheses[0]
        group = scope.task.slots[mention.slot].namesakes_of(first)
        names = {each.value for each in group}
        if mention.shares:
            pairs = zip(mention.hypotheses, mention.shares, strict=True)
            shares = [share for (value, _), share in pairs if value in names]
            is_tied = len(shares) > 1 and max(shares[1:]) >= _AS_LIKELY * shares[0]
            is_tied &= mention.trust * sum(shares) >= _CLEAR
        else:
            scores = [own for value, own in mention.hypotheses[1:] if value in names]
            is_tied = score in scores or (bool(scores) and mention.trust <= TIED)
            is_tied &= mention.trust >= _CLEAR * TIED
        return [each for each in group if is_tied and self._options.is_available(mention.slot, (each.value,))]

    def _without_detail(self, reply: Reply, mention: Mention, rivals: tuple[PartValues, ...]) -> Reply:
        slot, read = mention.slot, self._engine.move.reads.get(mention.slot)
        held = read or self._engine.held(slot)
        if held in rivals and (mention.denied or not (read and reply.answer is False)):
            # "Yes, Newton" and "not Newton" are about the one that the agent has.
            return _settled(reply, mention, held[0], mention.trust)
        if mention.denied:
            return reply
        if len(rivals := tuple(each for each in rivals if each != held)) == 1:
            return _settled(reply, mention, rivals[0][0], INEXACT)
        return replace(
            reply,
            answer=None if read else reply.answer,  # It is about the value that the caller has now given up.
            mentions=tuple(one for one in reply.mentions if one != mention),
            unavailable=(*reply.unavailable, Unavailable(slot, rivals, is_definite=False)),
        )


def _settled(reply: Reply, mention: Mention, value: str | None, trust: float) -> Reply:
    """Put one value in the place of a mention's hypotheses."""
    own = replace(mention, hypotheses=((value, mention.hypotheses[0][1]),), shares=(), trust=trust)
    return replace(reply, mentions=tuple(own if one == mention else one for one in reply.mentions))
