"""The factor on a number in which a digit stands twice, since its positions share their results.

Each position's own belief takes it for the only one with its digit. Given the earlier positions that
have the same digit, its results are likelier if they are those positions' too, and less likely if not.
"""

from sayagain.dialog.belief import Belief
from sayagain.dialog.hearing import error_scale
from sayagain.dialog.tallies import times_tallied
from sayagain.kernels import kernel, subroutine
from sayagain.models.asr import substitution_share
from sayagain.models.digits import RESULTS, fresh_weight, result_at
from sayagain.models.tables import LOST, SPEECH, Model, Vocabulary, value_of, vocabulary_of
from sayagain.models.validity import BLANK_DIGIT

_LEAST_CHANCE = 3e-3


@kernel
def same_digit_factor(model: Model, belief: Belief, first: int, position: int) -> float:
    """For one position of the combination in the scratch array, whose slot starts at part `first`."""
    values, earlier = belief.call.combination, 0
    digit = values[position - first]
    if belief.parts[position].tallied == 0 or digit == BLANK_DIGIT:
        return 1.0
    for other in range(first, position):
        if values[other - first] == digit:
            earlier += belief.parts[other].tallied
    return _given_earlier(model, belief, first, position, earlier) if earlier else 1.0


@subroutine
def _given_earlier(model: Model, belief: Belief, first: int, position: int, earlier: int) -> float:
    part, values = belief.parts[position], belief.call.combination
    vocabulary, digit, factor = vocabulary_of(model, position, SPEECH), values[position - first], 1.0
    fresh = fresh_weight(vocabulary)
    for place in range(RESULTS):
        shared = 0
        for other in range(first, position if part.tally[place] else first):
            if values[other - first] == digit:
                shared += times_tallied(belief.parts[other], place)
        if shared:
            alone = fresh * _fresh_chance(model, belief, vocabulary, digit, result_at(place))
            for before in range(part.tally[place]):
                factor *= (alone + before + shared) / (alone + before)
    for before in range(part.tallied):
        factor *= (fresh + before) / (fresh + before + earlier)
    return factor


@kernel
def _fresh_chance(model: Model, belief: Belief, vocabulary: Vocabulary, digit: int, result: int) -> float:
    row, scale = value_of(model, vocabulary, digit), error_scale(model, belief, vocabulary, 0.0)
    if result == digit:
        return max(1.0 - row.error * scale, (1.0 - row.error) / (1.0 + scale), _LEAST_CHANCE)
    share = row.lost if result == LOST else (1.0 - row.lost) * substitution_share(row, result)
    return max(min(row.error * scale, 1.0) * share, _LEAST_CHANCE)
