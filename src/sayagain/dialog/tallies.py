"""What each position of a number has been heard as. `models.digits` says why the whole history matters."""

from sayagain.dialog.belief import PartBelief
from sayagain.kernels import kernel, subroutine
from sayagain.models.digits import MOST_TALLIED, RESULTS, fresh_weight, place_in_tally
from sayagain.models.tables import Vocabulary

FIRM = 0.85
"""A part heard with less trust may have been put in the wrong place, or be no such part at all."""


@subroutine
def tally(part: PartBelief, vocabulary: Vocabulary, result: int) -> tuple[float, float]:
    """Count a result. Returns the chance of a fresh result, and that of a copy which is this one."""
    for place in range(RESULTS if part.tallied == 0 else 0):
        part.tally[place] = 0
    fresh, place = fresh_weight(vocabulary), place_in_tally(result)
    chances = fresh / (fresh + part.tallied), part.tally[place] / (fresh + part.tallied)
    if part.tallied < MOST_TALLIED:
        part.tally[place] += 1
        part.tallied += 1
    return chances


@kernel
def times_tallied(part: PartBelief, place: int) -> int:
    return part.tally[place] if part.tallied else 0
