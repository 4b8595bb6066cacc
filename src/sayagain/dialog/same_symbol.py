"""The factor on a number in which a digit stands twice, since its positions share their results.

A voice whose "six" is taken for "eight" has that happen wherever the six stands, and at every attempt. So
each digit of a caller's number has one Pólya urn, in which each earlier result weighs 1 and a fresh one
weighs F = (1 − ρ) / ρ. A position's own belief takes it for the only one with its digit. If earlier
positions with that digit have had N results, S of them equal to this position's i-th result r, then that
result's likelihood changes by

    (a + S) / a · (F + i) / (F + i + N),    where a = F · P(r | digit) + how often this position had r before.
"""

from sayagain.acts import SPEECH
from sayagain.dialog.belief import Belief
from sayagain.dialog.difficulty import error_scale
from sayagain.dialog.results import remembered
from sayagain.dialog.scratch import Beam
from sayagain.kernels import kernel, subroutine
from sayagain.models.asr import chance_right, substitution_share
from sayagain.models.tables import LOST, Model, Vocabulary, value_of, vocabulary_of
from sayagain.sets import bit, members

_LEAST_CHANCE = 3e-3
"""A floor on P(r | digit), so that a confusion which the model holds impossible gains no more than this."""
_LEAST_REPEATS, _MOST_REPEATS = 1e-9, 0.99
"""The bounds on ρ, which keep F finite and above 0."""


@kernel
def count_shared_results(model: Model, belief: Belief, position: int, beam: Beam) -> int:
    """Count how often each position so far has had each of this one's results, and return those that have."""
    part, vocabulary = belief.parts[position], vocabulary_of(model, position, SPEECH)
    first, own = model.slots[model.parts[position].slot].first_part, part.earlier
    results, heard_alike = remembered(part, vocabulary, SPEECH), 0
    for place in range(position - first + 1):
        other = belief.parts[first + place]
        theirs, count = other.earlier, remembered(other, vocabulary, SPEECH)
        beam.results[place] = count
        for result in range(results):
            same = 0
            for earlier in range(result if first + place == position else count):
                same += int(theirs[earlier] == own[result])
            beam.shared[place, result] = same
            heard_alike |= bit(place) if same else 0
    return heard_alike


@kernel
def note_positions(beam: Beam, length: int, number: int, symbols: int) -> None:
    """Note the positions at which each value stands in one branch."""
    for symbol in range(symbols):
        beam.positions[symbol] = 0
    for place in range(length, 0, -1):
        branch = beam.branches[place, number]
        beam.positions[branch.value] |= bit(place - 1)
        number = branch.parent


@subroutine
def same_symbol_factor(model: Model, belief: Belief, position: int, symbol: int, beam: Beam) -> float:
    """Give the factor for adding a symbol to the branch of `note_positions`."""
    if symbol == model.parts[position].blank:
        return 1.0
    vocabulary = vocabulary_of(model, position, SPEECH)
    place = position - model.slots[model.parts[position].slot].first_part
    repeats = min(max(vocabulary.repeats, _LEAST_REPEATS), _MOST_REPEATS)
    fresh, factor = (1.0 - repeats) / repeats, 1.0
    for result in range(beam.results[place]):
        same, every = 0, 0
        for other in members(beam.positions[symbol]):
            same, every = same + beam.shared[other, result], every + beam.results[other]
        factor *= (fresh + result) / (fresh + result + every)
        if same:
            chance = _fresh_chance(model, belief, vocabulary, symbol, belief.parts[position].earlier[result])
            factor *= 1.0 + same / (fresh * chance + beam.shared[place, result])
    return factor


@kernel
def _fresh_chance(model: Model, belief: Belief, vocabulary: Vocabulary, symbol: int, result: int) -> float:
    row, scale = value_of(model, vocabulary, symbol), error_scale(model, belief, vocabulary, 0.0)
    if result == symbol:
        return max(chance_right(row, scale), _LEAST_CHANCE)
    share = row.lost if result == LOST else (1.0 - row.lost) * substitution_share(row, result)
    return max(min(row.error * scale, 1.0) * share, _LEAST_CHANCE)
