"""Weighing a value that was heard, lost or denied: gather its evidence, apply it, and remember it."""

from sayagain.dialog.attempts import weigh_attempts
from sayagain.dialog.belief import Belief, PartBelief
from sayagain.dialog.candidates import DISCUSSED, NAMED, find, make_room, raise_standing
from sayagain.dialog.evidence import Evidence, NamingChances, add_candidate, apply_evidence, begin_evidence
from sayagain.dialog.numbered import NumberedMention, clarity_of, is_guess
from sayagain.dialog.results import count_trial, gather_loss, gather_result, remember_mention, remember_result
from sayagain.kernels import kernel, subroutine
from sayagain.models.tables import Model, prior_of, vocabulary_of

_DENIED = 0.02
"""The assumed likelihood ratio for a value that the caller says it is not."""
_PLAIN_CLARITY = 0.9
"""A near match that is clearer than this counts as plainly said."""
_PLAINLY_SAID = 2.0
"""The least odds of a value that the caller names, over a commoner one that nobody has named."""
_SURELY_SAID = 0.9
"""A part that was not heard counts as a lost result if the caller was at least this likely to name it."""


@kernel
def weigh_mention(
    model: Model,
    belief: Belief,
    mention: NumberedMention,
    chances: NamingChances,
    prompt_odds: float,
    evidence: Evidence,
) -> None:
    part = belief.parts[mention.part]
    make_room(part)
    if mention.is_pooled:
        remember_mention(model, belief, mention, evidence, weigh_attempts(model, belief, mention, evidence))
        return
    hearing = gather_result(model, belief, mention, prompt_odds, evidence)
    if hearing.sound == part.held:  # unprompted, a value is said again at least as often as it is changed
        changes = chances.change_of_mind
        chances = NamingChances(max(chances.usual, changes), max(chances.if_held, changes), changes)
    apply_evidence(part, evidence, chances)
    is_plain = not is_guess(mention) and clarity_of(mention) > _PLAIN_CLARITY
    if is_plain and not vocabulary_of(model, mention.part, mention.method).shared_by_parts:
        _overrule_prior(part, find(part, mention.values[0]))
    remember_mention(model, belief, mention, evidence, hearing)


@kernel
def _overrule_prior(part: PartBelief, named: int) -> None:
    """Put a value that was plainly said ahead of those that only their priors favor."""
    weight, prior = part.weights[named], part.priors[named]
    for at in range(part.count if prior > 0.0 else 0):
        if part.weights[at] > weight and part.standing[at] != NAMED:
            # A weight over its prior is the likelihood of all that was heard, which a homophone shares.
            if _PLAINLY_SAID * part.weights[at] * prior < weight * part.priors[at]:
                part.weights[named] = max(part.weights[named], _PLAINLY_SAID * part.weights[at])


@subroutine
def weigh_loss(
    model: Model, belief: Belief, index: int, method: int, naming: float, evidence: Evidence
) -> None:
    """Weigh that nothing was heard for a part, which the caller had the chance `naming` of naming."""
    part, vocabulary = belief.parts[index], vocabulary_of(model, index, method)
    hearing = gather_loss(model, belief, index, method, evidence)
    apply_evidence(part, evidence, NamingChances(naming, naming, 0.0))
    if naming > _SURELY_SAID:
        count_trial(belief.call, part, vocabulary, hearing)
        remember_result(part, vocabulary, method, hearing)


@subroutine
def weigh_denial(model: Model, belief: Belief, mention: NumberedMention, evidence: Evidence) -> None:
    part, value, denies = belief.parts[mention.part], mention.values[0], mention.trust * clarity_of(mention)
    make_room(part)
    begin_evidence(evidence, 1.0, 1.0)
    add_candidate(evidence, value, prior_of(model, mention.part, value), _DENIED)
    apply_evidence(part, evidence, NamingChances(denies, denies, 0.0))
    raise_standing(part, value, DISCUSSED)
