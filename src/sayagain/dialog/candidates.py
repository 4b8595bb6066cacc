"""A part's short list of candidates. Its cost does not depend on how many values are listed."""

from sayagain.dialog.belief import ADDED_BY_HEARING, CANDIDATES, PartBelief
from sayagain.kernels import kernel, subroutine
from sayagain.sets import NONE, bit, has


@kernel
def find(part: PartBelief, value: int) -> int:
    """A value's position among the candidates, or NONE."""
    if not has(part.present, value & 63):
        return NONE
    for position in range(part.count):
        if part.values[position] == value:
            return position
    return NONE


@kernel
def admit(part: PartBelief, value: int, prior: float) -> int:
    """A value's position. If it is new, it takes its share of the other values' weight."""
    position = find(part, value)
    if position == NONE:
        position = part.count
        part.count += 1
        part.present |= bit(value & 63)
        part.values[position], part.priors[position] = value, prior
        part.weights[position] = prior * part.others_level
        part.others_prior -= prior
    return position


@kernel
def make_room(part: PartBelief) -> None:
    """Call before admitting what one mention can bring."""
    if part.count > CANDIDATES - ADDED_BY_HEARING:
        _drop_lightest(part)


@subroutine
def _drop_lightest(part: PartBelief) -> None:
    while part.count > CANDIDATES - ADDED_BY_HEARING:
        lightest, least = 0, 1e300
        for position in range(part.count):
            worth = (
                part.weights[position] / part.total
                + part.noted[position]
                + 3.0 * (part.values[position] == part.held)
            )
            if worth < least:
                lightest, least = position, worth
        others = part.others_prior * part.others_level + part.weights[lightest]
        part.others_prior += part.priors[lightest]
        if part.others_prior > 0.0:
            part.others_level = others / part.others_prior
        last = part.count = part.count - 1
        part.values[lightest], part.priors[lightest] = part.values[last], part.priors[last]
        part.weights[lightest] = part.weights[last]
        part.times_heard[lightest], part.noted[lightest] = part.times_heard[last], part.noted[last]
        part.weights[last], part.times_heard[last], part.noted[last] = 0.0, 0, False


@kernel
def rank(part: PartBelief) -> None:
    """Find the total weight and the two heaviest candidates."""
    if part.others_prior < 1e-12:  # rounding, once every value is a candidate
        part.others_prior = 0.0
    candidates, best, second, most, next_most = 0.0, NONE, NONE, 0.0, 0.0
    for position in range(part.count):
        weight = part.weights[position]
        candidates += weight
        if weight > most:
            best, second, most, next_most = position, best, weight, most
        elif weight > next_most:
            second, next_most = position, weight
    part.best, part.second = best, second
    part.total = candidates + part.others_prior * part.others_level + part.unlisted
    if not 1e-40 < part.total < 1e40:
        _rescale(part)


@subroutine
def _rescale(part: PartBelief) -> None:
    for position in range(part.count):
        part.weights[position] /= part.total
    part.others_level /= part.total
    part.unlisted /= part.total
    part.total = 1.0


@kernel
def probability_at(part: PartBelief, position: int) -> float:
    return 0.0 if position == NONE else part.weights[position] / part.total


@kernel
def value_at(part: PartBelief, position: int) -> int:
    return NONE if position == NONE else part.values[position]
