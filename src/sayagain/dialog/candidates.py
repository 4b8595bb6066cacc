"""A part's short list of candidates, which makes a turn cost the same however many values are listed."""

from typing import Protocol

from sayagain.dialog.belief import CANDIDATES, PartBelief
from sayagain.kernels import Array, kernel, subroutine
from sayagain.language.meaning import MOST_SHARES
from sayagain.models.tables import NEIGHBORS
from sayagain.sets import NONE, bit, has

INFERRED, DISCUSSED, NAMED = range(3)
"""A candidate's standing: it only sounds like something heard; it was heard or answered about; or the caller
used its very words. Inferred candidates are the first to be dropped."""
MOST_NEW = NEIGHBORS + MOST_SHARES + 2
"""How many candidates one piece of evidence may bring."""


class Candidates(Protocol):
    """A record that lists some values: a part's belief, or a piece of evidence."""

    count: int
    values: Array
    present: int
    """Bit `value % 64` is set for each value that was ever listed."""
    latest: Array
    """For each such bit, where the last of its values was put. It spares most searches."""


@kernel
def find(candidates: Candidates, value: int) -> int:
    """Find a value's position among the candidates, or NONE."""
    if not has(candidates.present, value & 63):
        return NONE
    latest = int(candidates.latest[value & 63])
    if latest < candidates.count and candidates.values[latest] == value:
        return latest
    for position in range(candidates.count):
        if candidates.values[position] == value:
            return position
    return NONE


@kernel
def append(candidates: Candidates, value: int) -> int:
    """List a value that is not yet listed, and return its position."""
    position = candidates.count
    candidates.count += 1
    candidates.present |= bit(value & 63)
    candidates.values[position], candidates.latest[value & 63] = value, position
    return position


@kernel
def admit(part: PartBelief, value: int, prior: float) -> int:
    """Make a value a candidate, with its share of the other values' weight, and return its position."""
    position = find(part, value)
    if position == NONE:
        position = append(part, value)
        part.priors[position], part.weights[position] = prior, prior * part.others_level
        part.times_heard[position], part.standing[position] = 0, INFERRED
        part.others_prior -= prior
    return position


@kernel
def raise_standing(part: PartBelief, value: int, standing: int) -> None:
    """Give a candidate at least this standing."""
    position = find(part, value)
    part.standing[position] = max(part.standing[position], standing)


@kernel
def make_room(part: PartBelief) -> None:
    """Drop candidates until MOST_NEW more will fit."""
    while part.count > CANDIDATES - MOST_NEW:
        _drop_least_needed(part)


@subroutine
def _drop_least_needed(part: PartBelief) -> None:
    """Merge one candidate back into the other values. The held value goes last, and inferred ones first."""
    dropped, least = 0, 1e300
    for position in range(part.count):
        need = part.weights[position] / part.total + (part.standing[position] != INFERRED)
        if need < least and part.values[position] != part.held:
            dropped, least = position, need
    others = part.others_prior * part.others_level + part.weights[dropped]
    part.others_prior += part.priors[dropped]
    if part.others_prior > 0.0:
        part.others_level = others / part.others_prior
    last = part.count = part.count - 1
    part.values[dropped], part.priors[dropped] = part.values[last], part.priors[last]
    part.weights[dropped] = part.weights[last]
    part.times_heard[dropped], part.standing[dropped] = part.times_heard[last], part.standing[last]


@kernel
def rank(part: PartBelief) -> None:
    """Bring the total weight and the two heaviest candidates up to date."""
    if part.others_prior < 1e-12:  # rounding, once every value is a candidate
        part.others_prior = 0.0
    total, best, second, most, next_most = 0.0, NONE, NONE, 0.0, 0.0
    for position in range(part.count):
        weight = part.weights[position]
        total += weight
        if weight > most:
            best, second, most, next_most = position, best, weight, most
        elif weight > next_most:
            second, next_most = position, weight
    part.best, part.second = best, second
    part.total = total + part.others_prior * part.others_level + part.unlisted
    if not 1e-40 < part.total < 1e40:
        scale_weights(part, 1.0 / part.total)
        part.total = 1.0


@subroutine
def scale_weights(part: PartBelief, factor: float) -> None:
    for position in range(part.count):
        part.weights[position] *= factor
    part.others_level *= factor
    part.unlisted *= factor


@kernel
def probability_at(part: PartBelief, position: int) -> float:
    return 0.0 if position == NONE else part.weights[position] / part.total


@kernel
def value_at(part: PartBelief, position: int) -> int:
    return NONE if position == NONE else part.values[position]


@kernel
def times_heard(part: PartBelief, position: int) -> int:
    return 0 if position == NONE else part.times_heard[position]
