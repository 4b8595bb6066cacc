"""Listed values in the words that nothing else explains: some of a value's words, or a near match."""

from collections.abc import Sequence
from itertools import accumulate
from math import exp, inf, log

from sayagain.language.lists import TIED, Listed
from sayagain.language.meaning import FAINT, INEXACT
from sayagain.language.utterance import Context, Cue, Find, Reading, Utterance
from sayagain.language.vocabulary import Near

RIVAL_MARGIN = 4.0
"""The log odds by which a rival may trail the best match."""
MOST_SPANS, LONGEST_SPAN, LONGEST_GUESS, LONGEST_TEXT = 3, 4, 6, 60
"""How many runs of words are matched against a list, and their limits in words and in characters."""

# What the prompt and the rest of the utterance add to the log odds that some words are a value.
ALONE, CUED, BESIDE_OTHERS, INVITED, UNASKED = 1.0, -1.0, -2.0, -3.0, -5.0
PER_STRAY, EVERYDAY = -1.5, -1.5
HOPELESS = -5.0
"""Words that start lower than this are not matched."""

Span = tuple[int, int]


def find_inexact(said: Utterance, lists: Sequence[Listed], context: Context, cues: list[Cue]) -> list[Find]:
    """Return the listed values that the unexplained words hold in part or nearly match, best first."""
    spans, scored = _spans(said), []
    for listed in lists if spans else ():
        settings = _settings(said, spans, listed, context, cues)
        hopeful = [span for span in spans if settings[span] >= HOPELESS][:MOST_SPANS]
        for span in hopeful:
            setting, nearest = settings[span], listed.vocabulary.near(_text(said, *span), listed.preferred)
            words = said.lexicon.standard(said.words[slice(*span)])
            holding = listed.vocabulary.holding(words)
            if holding and setting >= BESIDE_OTHERS and not all(said.carries[slice(*span)]):
                # "Manchester" for Manchester Piccadilly, unless the words are nearly all of another value.
                log_odds = len("".join(words)) / 2 + setting
                readings = listed.equals(holding, INEXACT / (1 + exp(-log_odds)))
                scored.append((log_odds, Find(*span, readings=readings)))
            trust = _trust(nearest, setting) if nearest else 0.0
            is_whole_answer = setting == ALONE + spans[span]
            if (
                is_whole_answer
                and trust < TIED
                and (same := listed.vocabulary.pronounced_as(_text(said, *span)))
            ):
                # "Time" for Thyme: the recognizer's spelling is no evidence against the value.
                scored.append((log(TIED / (1 - TIED)), Find(*span, readings=listed.equals(same, TIED))))
            elif trust >= FAINT:
                readings = listed.readings(_rivals(nearest), trust)
                scored.append((nearest[0].log_odds + setting, Find(*span, readings=readings)))
    return [find for _, find in sorted(scored, key=lambda pair: -pair[0])]


def prefer_longer(said: Utterance, lists: Sequence[Listed]) -> None:
    """Replace a value by a longer one that the words around it nearly spell: "Kentish Town Wet"."""
    for find in said.finds("value")[:MOST_SPANS]:
        strays = [index for index in range(find.start - 2, find.end + 2) if said.is_stray(index)]
        start, end = min([find.start, *strays]), max([find.end, *(index + 1 for index in strays)])
        inside = [owner for owner in said.owners[start:end] if owner]
        if not strays or any(owner.role == "value" and owner is not find for owner in inside):
            continue
        for listed in lists:
            if listed.slots[0] not in find.readings:
                continue
            words = said.lexicon.standard(said.words[find.start : find.end])
            longer = listed.vocabulary.holding(words)
            nearest = listed.vocabulary.near(_text(said, start, end), listed.preferred) if longer else []
            if nearest and nearest[0].value in longer and (trust := _trust(nearest, BESIDE_OTHERS)) > 0.5:
                said.replace(Find(start, end, readings=listed.readings(_rivals(nearest), trust)))
                break


def guess(said: Utterance, lists: Sequence[Listed], context: Context) -> Reading:
    """Guess the value nearest to a short reply that made no sense: "Yankee" may come back as "Thank you"."""
    slot = context.move.asks[0] if len(context.move.asks) == 1 else ""
    listed = next((listed for listed in lists if slot in listed.slots), None)
    if listed is None or said.finds("unsure", "restart", "any", "value"):
        return ()
    spoken = [index for index in range(len(said)) if said.role(index) != "filler"] or range(len(said))
    if not 0 < len(spoken) <= LONGEST_GUESS or len(text := _text(said, 0, len(said))) > LONGEST_TEXT:
        return ()
    texts = dict.fromkeys([text, _text(said, spoken[0], spoken[-1] + 1)])
    options = [nearest for one in texts if (nearest := listed.vocabulary.near(one, listed.preferred))]
    if not options:
        return ()
    nearest = max(options, key=lambda one: one[0].log_odds)
    trust = min(max(_trust(nearest, ALONE), FAINT / 50), FAINT / 2)
    return listed.readings(_rivals(nearest), trust)[slot]


def _trust(nearest: list[Near], setting: float) -> float:
    best = nearest[0].log_odds
    other_talk = exp(min(50, -best - setting))
    return INEXACT / (other_talk + sum(exp(near.log_odds - best) for near in nearest))


def _rivals(nearest: list[Near]) -> list[int]:
    return [near.value for near in nearest if near.log_odds >= nearest[0].log_odds - RIVAL_MARGIN]


def _settings(
    said: Utterance, spans: dict[Span, float], listed: Listed, context: Context, cues: list[Cue]
) -> dict[Span, float]:
    asked = any(slot in context.move.asks for slot in listed.slots)
    spoken = [index for index in range(len(said)) if said.role(index) != "filler"]
    cues = [cue for cue in cues if not cue.slots.isdisjoint(listed.slots)]
    if any(map(context.in_focus, listed.slots)):
        usual = BESIDE_OTHERS if asked or not said.finds("yes", "agree") else UNASKED
    else:
        usual = INVITED if any(map(context.invites, listed.slots)) else UNASKED

    def setting(start: int, end: int) -> float:
        if start <= spoken[0] and spoken[-1] < end and (asked or usual == INVITED):
            return ALONE if asked else CUED
        if any(start <= cue.start < end for cue in cues):
            return -inf
        named = any(cue.names and (cue.start == end or 0 < start - cue.end <= 2) for cue in cues)
        return CUED if named or any(cue.end == start for cue in cues) else usual

    return {span: setting(*span) + doubt for span, doubt in spans.items()}


def _spans(said: Utterance) -> dict[Span, float]:
    """Return the runs of unexplained words that are worth matching, the most promising first.

    With each comes the log odds that it loses for being everyday words, or for leaving others unexplained.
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
    doubts, promise = {}, {}
    for start, end in spans:
        words = said.words[start:end]
        doubt = PER_STRAY * (
            before[-1] - before[end] + before[start]
        ) + EVERYDAY * said.lexicon.common.issuperset(words)
        if CUED + doubt >= HOPELESS and sum(map(len, words)) <= LONGEST_TEXT:
            doubts[start, end] = doubt
            # Rare words are likelier to be a misheard name than everyday ones.
            promise[start, end] = sum(-1 if word in said.lexicon.common else len(word) for word in words)
    return {span: doubts[span] for span in sorted(doubts, key=lambda span: -promise[span])}


def _text(said: Utterance, start: int, end: int) -> str:
    return " ".join(token.written.lower() for token in said.tokens[start:end]).replace("' ", "'")
