"""One reply from the readings of each transcript in an N-best list."""

from collections.abc import Sequence
from dataclasses import replace

from sayagain.dialog.exchange import Reply
from sayagain.dialog.numbered import N_BEST
from sayagain.language.meaning import Mention
from sayagain.language.utterance import values_of

ONLY_LOWER_DOWN = 0.5
"""The trust in a value for a slot that the best transcript does not mention."""


def merged(replies: Sequence[tuple[Reply, float | None]]) -> Reply:
    """Merge the replies. Answers, denials and requests come from the best; the others only add values."""
    (best, best_score), *lower = replies
    mentions = [_scored(mention, best_score) for mention in best.mentions]
    for reply, score in lower:
        known = {mention.slot for mention in mentions}
        for mention in (_scored(one, score) for one in reply.mentions if not one.denied):
            same = [place for place, other in enumerate(mentions) if _same_part(other, mention)]
            if len(same) == 1:
                mentions[same[0]] = _extended(mentions[same[0]], mention, mentions)
            elif mention.slot not in known and not best.answer and best.request is None:
                mentions.append(replace(mention, trust=mention.trust * ONLY_LOWER_DOWN))
    return replace(best, mentions=tuple(mentions), answer_score=None if best.answer is None else best_score)


def _scored(mention: Mention, score: float | None) -> Mention:
    return replace(mention, hypotheses=tuple((value, score) for value in values_of(mention)))


def _same_part(first: Mention, second: Mention) -> bool:
    return (first.slot, first.part, first.denied) == (second.slot, second.part, second.denied)


def _extended(mention: Mention, lower: Mention, others: list[Mention]) -> Mention:
    refused = [other.hypotheses[0][0] for other in others if other.denied and other.slot == mention.slot]
    new = tuple(pair for pair in lower.hypotheses if pair[0] not in (*values_of(mention), *refused))
    hypotheses, trust = mention.hypotheses + new, max(mention.trust, lower.trust * ONLY_LOWER_DOWN)
    if trust > mention.trust:  # a clear value lower down beats a faint guess at the top
        rest = tuple(pair for pair in hypotheses if pair[0] != lower.hypotheses[0][0])
        hypotheses = lower.hypotheses[:1] + rest
    return replace(mention, hypotheses=hypotheses[:N_BEST], trust=trust)
