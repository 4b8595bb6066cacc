"""Word-level simulation (Young, section 6): callers speak sentences, which the agent has to understand."""

from dataclasses import dataclass, replace
from random import Random

from sayagain.dialog.exchange import Reply
from sayagain.language.meaning import UNHEARD, Mention
from sayagain.simulation.conversation import SimulatedCaller
from sayagain.talk.sentences import caller_sentence, unlisted_value


@dataclass(frozen=True)
class WordLine:
    """A `Line` that puts each reply into words."""

    errors: bool = True
    """Whether the simulated recognizer comes first. Without it there are no scores either."""

    def __call__(self, caller: SimulatedCaller, said: Reply) -> Reply:
        call = caller.call
        reply = caller.recognized() if self.errors else with_unlisted_named(caller, said)
        keyed = tuple(mention for mention in reply.mentions if mention.method == "keypad")
        reply = Reply(mentions=keyed) if keyed else reply  # nobody speaks while keying
        wording = f"{caller.seed} {caller.number} {call.engine.belief.call.turns}"
        # A near match's rivals are the reader's own doubts, and no transcripts.
        ranks = range(max((len(each.hypotheses) for each in reply.mentions if not each.shares), default=1))
        n_best = [
            (caller_sentence(call.policy.task, call.move, entry, Random(wording)), _score(entry))
            for entry in (_at_rank(reply, rank) for rank in ranks)
        ]
        if keyed:
            return call.understand_keys(n_best[0][0])
        return call.understand(n_best)


def with_unlisted_named(caller: SimulatedCaller, said: Reply) -> Reply:
    """Put a name that is on no list in the place of each unlisted value, so that it can be spoken."""

    def named(mention: Mention) -> Mention:
        if mention.hypotheses[0][0] != UNHEARD:
            return mention
        name = unlisted_value(caller.call.policy.task, Random(f"{caller.seed} {caller.number}"))
        return replace(mention, hypotheses=((name, None),))

    return replace(said, mentions=tuple(map(named, said.mentions)))


def _at_rank(reply: Reply, rank: int) -> Reply:
    """Return one entry of the N-best list. A value with fewer alternatives stays at its last."""
    return replace(
        reply,
        mentions=tuple(
            replace(each, hypotheses=each.hypotheses[: 1 if each.shares else rank + 1][-1:], shares=())
            for each in reply.mentions
        ),
    )


def _score(entry: Reply) -> float | None:
    """Give a transcript's one score, which is that of its weakest word."""
    scores = [entry.answer_score, *(mention.hypotheses[0][1] for mention in entry.mentions)]
    return min((score for score in scores if score is not None), default=None)
