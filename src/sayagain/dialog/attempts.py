"""Evidence from all of a caller's attempts at an open slot, as the slot's kind has weighed them.

The kind gives each likely value v a share s(v), which already allows for the prior and for every attempt. So
s takes the place of the prior, and a value's weight stays

    s(v) · (the factors that answers to checks have put on v).

The shares suppose that the transcripts bear some likeness to what was said. The chance that they do not is
the slot's rate of substitutions, and it goes to the other values.
"""

from sayagain.dialog.belief import Belief, PartBelief
from sayagain.dialog.candidates import admit, find, times_heard
from sayagain.dialog.evidence import Evidence, add_candidate, begin_evidence
from sayagain.dialog.numbered import NumberedMention
from sayagain.dialog.results import Hearing
from sayagain.kernels import kernel, subroutine
from sayagain.models.asr import NEVER_SURE, score_bin, score_chance
from sayagain.models.tables import Model, vocabulary_of
from sayagain.sets import NONE

_OUT_OF_VIEW = 1e-7
"""The share that is left to an earlier candidate once the attempts no longer support it."""
_MISSED_AGAIN = 0.4
"""The assumed chance that one more attempt misses a value that the recognizer can get."""
_MOST_MISSES = 20
"""No more attempts than this are counted, so that a value which is heard at last still has a chance."""
_LEAST_REPEATS = 0.1
"""The least chance that a wrong result comes again, whatever the task says."""


@subroutine
def weigh_attempts(model: Model, belief: Belief, mention: NumberedMention, evidence: Evidence) -> Hearing:
    """Put a pooled mention's shares in place of the part's priors. Call `make_room` first."""
    part, vocabulary = belief.parts[mention.part], vocabulary_of(model, mention.part, mention.method)
    first, bin = mention.values[0], score_bin(vocabulary, mention.scores[0])
    is_repeat = times_heard(part, find(part, first)) > 0
    odds_wrong = (vocabulary.error - vocabulary.loss) * (
        max(vocabulary.repeats, _LEAST_REPEATS) if is_repeat else 1.0
    )
    odds_wrong *= score_chance(vocabulary, bin, False) / score_chance(vocabulary, bin, True)
    believed = 1.0 / (1.0 + odds_wrong + NEVER_SURE)

    begin_evidence(evidence, _OUT_OF_VIEW, _OUT_OF_VIEW)
    rest = 1.0
    for entry in range(mention.count):
        share = believed * mention.shares[entry]
        add_candidate(evidence, mention.values[entry], share, share)
        admit(part, mention.values[entry], share)
        rest -= share
    _swap_priors(part, evidence)

    never_heard = model.slots[model.parts[mention.part].slot].unlisted
    never_heard /= never_heard + _MISSED_AGAIN ** min(part.hearings + 1, _MOST_MISSES)
    rest = max(rest, NEVER_SURE)
    part.others_prior, part.unlisted = rest * (1.0 - never_heard), rest * never_heard * part.others_level
    return Hearing(first, bin, mention.shares[0], int(is_repeat), 1)


@kernel
def _swap_priors(part: PartBelief, shares: Evidence) -> None:
    """Give each candidate its share as a prior, and keep what its weight had gained or lost besides."""
    is_contradicted = part.held != shares.values[0]
    for at in range(part.count):
        place, factor = find(shares, part.values[at]), part.weights[at] / part.priors[at]
        if is_contradicted:  # a caller who gives another value takes back their yes
            factor = min(factor, part.others_level)
        part.priors[at] = _OUT_OF_VIEW if place == NONE else shares.priors[place]
        part.weights[at] = part.priors[at] * factor
