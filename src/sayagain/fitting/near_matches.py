"""What near matches in transcripts show: how clear they are, and the edit model behind them."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping

import numpy as np

from sayagain.fitting.edits import counted_edits
from sayagain.fitting.ledger import Ledger, independent_worth
from sayagain.fitting.naming import Naming
from sayagain.fitting.observations import Observations, Transcribed
from sayagain.inputs.fields import CLARITIES
from sayagain.language.edit_counts import Edits, default_edits
from sayagain.language.meaning import INEXACT, UNHEARD, Mention, Move
from sayagain.language.symbols import is_code
from sayagain.slots.open import OpenSlot
from sayagain.task.schema import Task

EXACT = len(CLARITIES)
"""The level of clarity of a value that was heard exactly."""
_TOO_UNCLEAR = 0.1
"""A near match that gives no value this share counts as a loss."""
_MISLEADING = 0.8
"""A near match that misses the truth counts as a loss too, unless it gives another value this share."""
_STILL_IN_VIEW = 0.003
"""With this much of the first value's share, the truth is likelier a rival than substituted outright."""
_CLARITY_PRIOR = 2.0
"""In utterances: what the assumed clarity is worth."""
_FEWEST = 10
"""With fewer utterances than this, the edit model or a clarity is left as it was."""

Mentions = Mapping[tuple[str, int], Mention]
"""A reply's mentions, by slot and part."""


def result_behind(mention: Mention, said: str | None) -> tuple[Mention | None, int]:
    """Split a mention into the recognizer's result, or None for a loss, and the level of its clarity.

    The simulator draws a result and then blurs it. So a near match that leaves the truth in view was a right
    result, whichever value came first.
    """
    if not mention.shares:
        return mention, EXACT
    clarity, values = max(mention.shares), [value for value, _ in mention.hypotheses]
    level = int(np.abs(np.array(CLARITIES) - clarity).argmin())
    is_in_view = said in values and mention.shares[values.index(said)] >= _STILL_IN_VIEW * clarity
    if clarity < _TOO_UNCLEAR or (not is_in_view and clarity < _MISLEADING):
        return None, level
    return Mention(mention.slot, ((said if is_in_view else values[0], mention.hypotheses[0][1]),)), level


def garbled_parts(spoken: Mentions, found: Mentions, lists: Collection[str]) -> set[tuple[str, int]]:
    """Find the wrong parts of numbers and dates that are no substitutions of their own, and so count as lost.

    They were read with a doubt that the tracker already allows for, or they only follow the first error in
    a value that is mostly wrong.
    """
    both = [key for key in spoken if key in found and key[0] not in lists]
    wrong = [key for key in both if found[key].hypotheses[0][0] != spoken[key].hypotheses[0][0]]
    garbled = {key for key in wrong if found[key].trust <= INEXACT}
    for slot, parts in Counter(slot for slot, _ in spoken).items():
        own = [key for key in wrong if key[0] == slot]
        garbled.update(own[1:] if len(own) > parts / 2 else ())
    return garbled


def transcribed(
    naming: Naming, caller: int, move: Move, said: str | None, texts: tuple[str, ...]
) -> Iterator[Transcribed]:
    """Yield the utterance, if it is of a listed value, a name or a code that alone was asked for."""
    if move.act not in ("ask", "spell") or not texts or said in (None, UNHEARD) or move.about:
        return
    slot, is_spelled = naming.task.slots[move.asks[0]], move.act == "spell" or is_code(said or "")
    if isinstance(slot, OpenSlot) and slot.is_heard_as_written:
        yield Transcribed(caller, (said or "",), texts, is_spelled)
    elif slot.is_closed_list and (number := naming.number(move.asks[0], 0, said)) is not None:
        value = slot.values[number]
        yield Transcribed(caller, (value.value, *value.synonyms), texts, is_spelled)


def edits_with(task: Task, utterances: list[Transcribed]) -> Edits:
    """Add the edits in some utterances to the task's own counts."""
    if len(utterances) < _FEWEST:
        return task.asr.edits
    return task.asr.edits + counted_edits(utterances, task.lexicon, default_edits() + task.asr.edits)


def fit_near_matches(seen: Observations, ledger: Ledger) -> None:
    """Fit the edit model, and each clarity that the logs show to be anything but exact."""
    if len(seen.transcribed) >= _FEWEST:
        worth = independent_worth(np.bincount([each.caller for each in seen.transcribed]))
        ledger.note("asr.edits", edits_with(ledger.task, seen.transcribed), worth, seen.sources["asr.edits"])
    for name, heard in seen.clarities.items():
        callers, levels = np.array(heard).T
        assumed = ledger.current(name)
        if len(heard) >= _FEWEST and (assumed or (levels != EXACT).any()):
            counts, prior = np.eye(EXACT + 1)[levels].T, np.array(assumed or np.eye(EXACT + 1)[EXACT])
            ledger.enter(name, ledger.shares(callers, counts, prior, _CLARITY_PRIOR), seen.sources[name])
