"""Bayes' rule for one part, given that a value was heard for it or that none was.

For a goal g, P(mention | g) = says(g) · fit(g) + (1 − says(g)) · inserted, where
fit(g) = (1 − ρ) P(heard, score, alternatives | g) + ρ [the result is the same as last time].
Where `asr.repeat_memory` is above 1, each earlier result has such a term.
"""

from typing import NamedTuple

from sayagain.dialog.belief import Belief, PartBelief, SlotBelief, difficulty
from sayagain.dialog.candidates import admit, find, make_room
from sayagain.dialog.evidence import Heard, is_guess
from sayagain.dialog.tallies import FIRM, tally
from sayagain.kernels import fill, kernel, subroutine
from sayagain.models.asr import (
    echo_chance,
    repeated_score_chance,
    score_bin,
    score_chance,
    substitution_share,
)
from sayagain.models.digits import is_spoken_digit
from sayagain.models.tables import LOST, SPEECH, Model, ValueModel, Vocabulary, value_of, vocabulary_of
from sayagain.sets import NONE

NEVER_SURE = 1e-4
"""Added to each model's chances, so that a surprise in a live call cannot rule out the truth."""
MOST_ERROR = 0.9
DENIED = 0.02
"""The factor on a value that the caller says it is not."""
_FEW_VALUES = 12


class _Fit(NamedTuple):
    """A mention's likelihood under each account of it. The candidates' own are in `PartBelief.fits`."""

    other: float
    unlisted: float
    echo_right: float
    echo_wrong: float
    """The part of a fit that is an earlier result repeated: for the value heard, and for any other."""
    inserted: float
    not_meant: float


@kernel
def error_scale(model: Model, belief: Belief, vocabulary: Vocabulary, more_errors: float) -> float:
    """How many times likelier than average an error is, for this caller."""
    if not vocabulary.varies:
        return 1.0
    most = max(MOST_ERROR / (vocabulary.error + NEVER_SURE), 1.0)
    return min(difficulty(model, belief.call, more_errors), most)


@kernel
def _chance_right(value: ValueModel, scale: float) -> float:
    return max(1.0 - value.error * scale, (1.0 - value.error) / (1.0 + scale), NEVER_SURE)


@kernel
def _times_right(part: PartBelief, position: int) -> int:
    """How many of the trials went right, if this candidate is the goal."""
    return min(part.times_heard[position], part.trials)


@kernel
def _remembered(part: PartBelief, vocabulary: Vocabulary, method: int) -> int:
    return min(part.results, vocabulary.memory) if part.last_method == method else 0


@kernel
def _remember(part: PartBelief, vocabulary: Vocabulary, method: int, result: int, bin: int) -> None:
    if part.last_method != method:
        part.results = 0
    place = part.results % vocabulary.memory
    part.earlier[place], part.earlier_bins[place] = result, bin
    part.last_heard, part.last_method, part.results = result, method, part.results + 1


@kernel
def hear(
    model: Model, belief: Belief, slot: SlotBelief, mention: Heard, new_goal: float, open_odds: float
) -> None:
    """`new_goal` is the chance that the caller has just changed their mind and is naming the new value."""
    part, vocabulary = belief.parts[mention.part], vocabulary_of(model, mention.part, mention.method)
    make_room(part)
    written = mention.values[0]
    heard = value_of(model, vocabulary, written).sound if mention.method == SPEECH else written
    row, bin = value_of(model, vocabulary, heard), score_bin(vocabulary, mention.scores[0])
    scale, any_one = error_scale(model, belief, vocabulary, 0.0) * open_odds, 1.0 / vocabulary.count
    if_right, if_wrong = score_chance(vocabulary, bin, True), score_chance(vocabulary, bin, False)

    remembered = _remembered(part, vocabulary, mention.method)
    echo = echo_chance(vocabulary, remembered)
    fresh, echo_right, echo_wrong, repeated = 1.0 - remembered * echo, 0.0, 0.0, False
    for earlier in range(remembered):
        if part.earlier[earlier] == heard:
            repeated = True
            echo_right += echo * repeated_score_chance(model, if_right, bin, part.earlier_bins[earlier])
            echo_wrong += echo * repeated_score_chance(model, if_wrong, bin, part.earlier_bins[earlier])
    is_digit = is_spoken_digit(model, mention.part, mention.method, heard)
    if is_digit and mention.trust >= FIRM:
        new_goal *= part.tallied == 0  # `pieces` tells a new number from the whole reply
        fresh, copied = tally(part, vocabulary, heard)
        repeated = copied > 0.0
        echo_right = echo_wrong = copied * (if_right + if_wrong) / 2.0  # its score says nothing new
    # A repeat's alternatives would mostly tell us what the last ones did.
    uses_list = mention.count > 1 and not repeated
    off_list = 1.0 - model.channel.n_best_recall * (1.0 - NEVER_SURE) if uses_list else 1.0
    by_error, spared = fresh * if_wrong * scale * off_list, 0.0
    if part.trials:  # they all went wrong if the goal is not yet heard, and each that gave it spares an error
        most = error_scale(model, belief, vocabulary, part.trials - part.errors) * open_odds
        least = error_scale(model, belief, vocabulary, -part.errors) * open_odds
        by_error, spared = by_error * most / scale, by_error * (most - least) / (scale * part.trials)
    by_slip = model.user.slips * if_right * row.prior
    whatever_the_goal = echo_wrong + by_slip + NEVER_SURE * if_wrong * any_one
    right_fit = fresh * if_right * _chance_right(row, scale) * (1.0 - model.user.slips) + echo_right + by_slip
    other_fit = by_error * row.other_chance + whatever_the_goal

    fill(part.fits, other_fit)
    for position in range(part.count):
        part.fits[position] -= spared * _times_right(part, position) * row.other_chance
    at = admit(part, heard, row.prior)
    part.fits[at], part.noted[at] = right_fit, True
    part.times_heard[at] += not repeated
    for rank in range(row.sources):
        at = admit(part, row.source[rank], row.source_prior[rank])
        if rank >= row.homophones:
            chance = row.source_chance[rank] * (by_error - spared * _times_right(part, at))
            if is_digit:  # one that is nearly always misheard cannot be more so
                chance /= max(value_of(model, vocabulary, row.source[rank]).error * scale, 1.0)
            part.fits[at] = chance + whatever_the_goal
        elif mention.method == SPEECH:
            part.fits[at] = right_fit
            part.times_heard[at] += not repeated
    if written != heard:  # the recognizer's spelling breaks a tie, and no more
        at = admit(part, written, value_of(model, vocabulary, written).prior)
        part.fits[at], part.noted[at] = right_fit * 1.01, True
    if uses_list:
        least_fit = other_fit - spared * part.trials * row.other_chance
        _raise_alternatives(model, part, mention, heard, least_fit, by_slip, off_list)

    fit = _Fit(
        other=other_fit,
        unlisted=fresh * if_wrong * (1.0 - vocabulary.lost) * any_one + whatever_the_goal,
        echo_right=echo_right,
        echo_wrong=echo_wrong,
        inserted=(model.channel.inserted / len(model.slots) + NEVER_SURE) * if_wrong * any_one,
        not_meant=(1.0 - mention.trust) / mention.trust * right_fit * any_one,
    )
    _reweigh(part, slot, heard, new_goal, fit)

    part.hearings += 1
    if not is_guess(mention):
        _remember(part, vocabulary, mention.method, heard, bin)
    if not repeated and vocabulary.varies:
        part.trials += 1
        belief.call.usual_errors += vocabulary.error


@kernel
def _reweigh(part: PartBelief, slot: SlotBelief, heard: int, new_goal: float, fit: _Fit) -> None:
    says, says_if_held = slot.says, slot.says_if_held
    if heard == part.held:  # unprompted, it is said again at least as often as it is changed
        says, says_if_held = max(says, new_goal), max(says_if_held, new_goal)
    not_meant = fit.not_meant * max(says, says_if_held, new_goal)
    unsaid, held = (1.0 - says) * fit.inserted + not_meant, find(part, part.held)
    if held != NONE:
        if_held = says_if_held * part.fits[held] + (1.0 - says_if_held) * fit.inserted + not_meant
        part.weights[held] *= if_held / (says * part.fits[held] + unsaid)
    for at in range(part.count):
        part.weights[at] *= says * part.fits[at] + unsaid
    part.others_level *= says * fit.other + unsaid
    part.unlisted *= says * fit.unlisted + unsaid
    if new_goal > 0.0:  # which is new words, so cannot repeat the old ones' result
        for at in range(part.count):
            echoed = fit.echo_right if part.values[at] == heard else fit.echo_wrong
            part.weights[at] += new_goal * part.total * part.priors[at] * max(part.fits[at] - echoed, 0.0)
        part.others_level += new_goal * part.total * (fit.other - fit.echo_wrong)


@kernel
def _raise_alternatives(
    model: Model,
    part: PartBelief,
    mention: Heard,
    heard: int,
    least_fit: float,
    by_slip: float,
    off_list: float,
) -> None:
    """A value lower in the list gains by how unlikely it was to be there by sounding like the first."""
    vocabulary = vocabulary_of(model, mention.part, mention.method)
    row, top_bin = value_of(model, vocabulary, heard), score_bin(vocabulary, mention.scores[0])
    least_share = NEVER_SURE / vocabulary.count
    for entry in range(1, mention.count):
        value = mention.values[entry]
        alternative = value_of(model, vocabulary, value)
        if alternative.sound == row.sound:
            continue
        by_chance = min(
            (mention.count - 1) * (substitution_share(row, alternative.sound) + least_share),
            1.0,
        )
        gain = (1.0 - off_list) / (off_list * by_chance)
        bin = min(score_bin(vocabulary, mention.scores[entry]), top_bin)
        if bin != NONE:  # its score is drawn from the bins up to the first's
            gain *= vocabulary.score_odds[bin] / vocabulary.score_odds_up_to[top_bin]
        at = admit(part, value, alternative.prior)
        # A model that holds this confusion impossible has just been shown otherwise.
        part.fits[at] = (max(part.fits[at], least_fit) - by_slip) * (1.0 + gain) + by_slip


@subroutine
def hear_nothing(model: Model, belief: Belief, index: int, method: int, says: float) -> None:
    """The part was asked for and no value came: evidence for values that are often lost, and for none."""
    part, vocabulary = belief.parts[index], vocabulary_of(model, index, method)
    if vocabulary.count <= _FEW_VALUES:
        make_room(part)
        for value in range(vocabulary.count):
            admit(part, value, value_of(model, vocabulary, value).prior)
    remembered, repeated = _remembered(part, vocabulary, method), 0
    for earlier in range(remembered):
        repeated += part.earlier[earlier] == LOST
    echo = echo_chance(vocabulary, remembered)
    fresh, anyway = says * (1.0 - remembered * echo), 1.0 - says + says * echo * repeated + NEVER_SURE
    if is_spoken_digit(model, index, method, LOST):
        fresh, copied = tally(part, vocabulary, LOST)
        repeated, anyway = int(copied > 0.0), copied + NEVER_SURE
    scale = error_scale(model, belief, vocabulary, 0.0)
    for position in range(part.count):
        row = value_of(model, vocabulary, part.values[position])
        part.weights[position] *= fresh * min(row.error * scale, 1.0) * row.lost + anyway
    part.others_level *= fresh * vocabulary.loss * scale + anyway
    part.unlisted *= fresh * max(vocabulary.lost, vocabulary.loss * scale) + anyway
    if says > 0.9:
        _remember(part, vocabulary, method, LOST, NONE)
        if not repeated and vocabulary.varies:
            part.trials += 1
            belief.call.usual_errors += vocabulary.error


@subroutine
def hear_denial(model: Model, part: PartBelief, mention: Heard) -> None:
    make_room(part)
    value = mention.values[0]
    at = admit(part, value, value_of(model, vocabulary_of(model, mention.part, SPEECH), value).prior)
    part.weights[at] *= 1.0 - mention.trust * (1.0 - DENIED)
    part.noted[at] = True
