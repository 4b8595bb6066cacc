"""Listed values in the words that nothing else explains, as the edit model weighs them."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from math import exp, inf
from typing import NamedTuple

from sayagain.language.edits import LONGEST
from sayagain.language.lists import Listed
from sayagain.language.meaning import FAINT
from sayagain.language.spelling import spelled_runs
from sayagain.language.symbols import heard_in, looks_spelled
from sayagain.language.utterance import Context, Cue, Find, Reading, Utterance
from sayagain.language.vocabulary import Nearest

MOST_SPANS, LONGEST_SPAN, LONGEST_GUESS, LONGEST_TEXT = 3, 4, 6, 60
"""How many runs of words are matched against a list, and their limits in words and in characters."""

# The log odds, before the edit model, that some words are a value, by the prompt and the rest of the reply.
# They were set so that real callers' talk of other things is seldom taken for a value.
ALONE = -1.2
"""They are the whole reply to the slot's question."""
CUED = -2.5
"""A cue points at them, or they are the whole reply to an open prompt."""
BESIDE_OTHERS = -3.5
"""The prompt named the slot, and the reply has other words too."""
INVITED = -4.5
"""The prompt was open to any slot, or it read this one out and got a yes."""
UNASKED = -6.5
PER_STRAY, EVERYDAY = -1.5, -1.5
"""Added for each other word that is left unexplained, and if all the words are everyday ones."""
HOPELESS = -7.0
"""Words that start lower than this are not matched."""
PER_EXPLAINED_LETTER = -0.4
"""For taking words that have another meaning, such as the "yes" that a spelled S became, into a value."""
_PER_LOG_RATIO = 0.4
"""Other talk is more like a value than chance symbols are, so the edit model's ratio counts for less."""
_HOMOPHONE = 1.0
"""The least log odds for a whole answer that is pronounced as a value is, such as "time" for Thyme."""
_MOST_TRUST = 0.999
_GUESS_TRUST = (FAINT / 2, FAINT * 0.9)
"""The least and the most trust in a guess. Both are below FAINT, so that the reply is still no match."""

_Span = tuple[int, int]
"""The start and the end of some words."""


class _Match(NamedTuple):
    span: _Span
    listed: Listed
    nearest: Nearest
    log_odds: float

    @property
    def trust(self) -> float:
        return min(1 / (1 + exp(min(-self.log_odds, 50))), _MOST_TRUST)

    def find(self, trust: float | None = None) -> Find:
        return Find(*self.span, readings=self.listed.resembles(self.nearest, trust or self.trust))


class NearMatcher:
    """Matches the runs of one transcript's words against lists."""

    def __init__(self, said: Utterance, lists: Sequence[Listed], context: Context) -> None:
        self._said, self._lists, self._context = said, lists, context
        self._nearest: dict[tuple[_Span, tuple[str, ...]], Nearest] = {}

    def finds(self, cues: list[Cue], most_spans: int = MOST_SPANS) -> list[Find]:
        """Return the near matches, best first. A whole answer takes its words from any other finds."""
        said, matches = self._said, list[_Match]()
        self._prefer_longer()
        wholes, spans = list(self._whole_answers()), _spans(said)
        for listed in self._lists:
            spelled = self._spelled_spans(listed)
            own = spelled | {span: odds for span, odds in spans.items() if span not in spelled}
            odds = _prior_odds(said, own, listed, self._context, cues) if own else {}
            hopeful = [span for span in own if odds[span] >= HOPELESS]
            room = most_spans - sum(whole.listed is listed for whole in wholes)
            matches += [self._match(span, listed, odds[span]) for span in hopeful[:room]]
        matches = sorted((*matches, *wholes), key=lambda match: -match.log_odds)
        finds = [match.find() for match in matches if match.trust >= FAINT]
        if finds and matches[0] in wholes:
            said.replace(finds[0])
        return finds

    def guess(self) -> Reading:
        """Guess at a short reply to a question that made no sense: "Yankee" may come back as "Thank you"."""
        said, listed = self._said, self._asked_for()
        spoken = _spoken(said) or range(len(said))
        if listed is None or not spoken or said.finds("unsure", "restart", "any", "value"):
            return ()
        if len(spoken) > LONGEST_GUESS and not looks_spelled(said):
            return ()
        spans = dict.fromkeys([(0, len(said)), (spoken[0], spoken[-1] + 1)])
        best = max((self._match(span, listed, ALONE) for span in spans), key=lambda match: match.log_odds)
        least, most = _GUESS_TRUST
        return best.find(min(max(best.trust, least), most)).readings[self._context.move.asks[0]]

    def _asked_for(self) -> Listed | None:
        asks = self._context.move.asks
        return next((listed for listed in self._lists if len(asks) == 1 and asks[0] in listed.slots), None)

    def _whole_answers(self) -> Iterator[_Match]:
        """Match all of the reply to a question, since a garbled value breaks into words of every kind."""
        said, listed = self._said, self._asked_for()
        if listed is None or not 1 < len(said) <= LONGEST:
            return
        is_spelling = looks_spelled(said)
        values = [find for find in said.finds("value") if not find.everyday]
        if values and (not is_spelling or sum(find.end - find.start for find in values) > len(said) / 2):
            return
        is_negated = said.role(0) == "negation"  # "not Patel"
        if is_spelling or (said.strays() and not is_negated and len(said) <= LONGEST_GUESS):
            explained = (
                word for index, word in enumerate(said.words) if said.role(index) not in (None, "filler")
            )
            yield self._match((0, len(said)), listed, ALONE + PER_EXPLAINED_LETTER * sum(map(len, explained)))

    def _spelled_spans(self, listed: Listed) -> dict[_Span, float]:
        """Return the spellings that gave no value letter for letter."""
        said, is_invited = self._said, any(map(self._context.invites, listed.slots))
        runs = spelled_runs(said, self._context, listed.vocabulary.spells_digits) if is_invited else ()
        spans = ((run[0].start, run[-1].end) for run in runs)
        return {span: 0.0 for span in spans if not any(map(said.role, range(*span)))}

    def _prefer_longer(self) -> None:
        """Replace a value by a longer one that the words around it nearly spell: "Kentish Town Wet"."""
        said = self._said
        for find in said.finds("value")[:MOST_SPANS]:
            around = range(find.start - 2, find.end + 2)
            strays = [index for index in around if said.is_stray(index) and not said.has("framing", index)]
            start, end = min([find.start, *strays]), max([find.end, *(index + 1 for index in strays)])
            inside = [owner for owner in said.owners[start:end] if owner]
            if not strays or any(owner.role == "value" and owner is not find for owner in inside):
                continue
            words = said.lexicon.standard(said.words[find.start : find.end])
            for listed in self._lists:
                if listed.slots[0] in find.readings and (longer := listed.vocabulary.holding(words)):
                    match = self._match((start, end), listed, BESIDE_OTHERS)
                    if match.nearest.values[0] in longer and match.trust * match.nearest.shares[0] > 0.5:
                        said.replace(match.find())
                        break

    def _match(self, span: _Span, listed: Listed, prior_odds: float) -> _Match:
        if (key := (span, listed.slots)) not in self._nearest:
            heard = heard_in(self._said, *span, listed.vocabulary.edit_model.stand_ins)
            self._nearest[key] = listed.vocabulary.near(heard, listed.preferred)
        nearest = self._nearest[key]
        log_odds = prior_odds + _PER_LOG_RATIO * nearest.log_ratio
        if nearest.sounds_the_same and prior_odds >= ALONE + EVERYDAY:
            log_odds = max(log_odds, _HOMOPHONE)
        return _Match(span, listed, nearest, log_odds)


def _spoken(said: Utterance) -> list[int]:
    return [index for index in range(len(said)) if said.role(index) != "filler"]


def _prior_odds(
    said: Utterance, spans: dict[_Span, float], listed: Listed, context: Context, cues: list[Cue]
) -> dict[_Span, float]:
    """Give each span's log odds of being a value of this list: its own, plus those from prompt and cues."""
    asked = any(slot in context.move.asks for slot in listed.slots)
    spoken = _spoken(said)
    cues = [cue for cue in cues if not cue.slots.isdisjoint(listed.slots)]
    if any(map(context.in_focus, listed.slots)):
        usual = BESIDE_OTHERS if asked or not said.finds("yes", "agree") else INVITED
    else:
        usual = INVITED if any(map(context.invites, listed.slots)) else UNASKED

    def by_prompt(start: int, end: int) -> float:
        if start <= spoken[0] and spoken[-1] < end and (asked or usual == INVITED):
            return ALONE if asked else CUED
        if any(start <= cue.start < end for cue in cues):
            return -inf
        named = any(cue.names and (cue.start == end or 0 < start - cue.end <= 2) for cue in cues)
        return CUED if named or any(cue.end == start for cue in cues) else usual

    return {span: by_prompt(*span) + own for span, own in spans.items()}


def _spans(said: Utterance) -> dict[_Span, float]:
    """Return the runs of unexplained words that are worth matching, the most promising first.

    With each come its own log odds, which are lower for everyday words and for others left unexplained.
    """
    is_stray = list(map(said.is_stray, range(len(said))))
    before = [0, *accumulate(is_stray)]
    only_fillers = all(said.role(index) in (None, "filler") for index in range(len(said)))
    spans = []
    for first, stop in said.free_runs():
        strays = [index for index in range(first, stop) if is_stray[index]]
        if stop - first <= LONGEST_SPAN and (strays or only_fillers):
            spans.append((first, stop))
        spans += [
            (start, last + 1)
            for start in strays
            for last in range(start, min(start + LONGEST_SPAN, stop))
            if is_stray[last]
        ]
    odds, promise = {}, {}
    for start, end in spans:
        words = said.words[start:end]
        other_strays = before[-1] - before[end] + before[start]
        own = PER_STRAY * other_strays + EVERYDAY * said.lexicon.common.issuperset(words)
        if CUED + own >= HOPELESS and sum(map(len, words)) <= LONGEST_TEXT:
            odds[start, end] = own
            # Rare words are likelier to be a misheard name than everyday ones.
            promise[start, end] = sum(-1 if word in said.lexicon.common else len(word) for word in words)
    return {span: odds[span] for span in sorted(odds, key=lambda span: -promise[span])}
