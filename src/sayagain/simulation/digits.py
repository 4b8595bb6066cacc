"""The recognizer's results for the digits of one caller's number, by the urns of `models.digits`."""

from sayagain.kernels import kernel, subroutine
from sayagain.models.digits import MOST_TALLIED, RESULTS, fresh_weight, place_in_tally, result_at
from sayagain.models.tables import Model, Vocabulary
from sayagain.models.validity import BLANK_DIGIT
from sayagain.sets import NONE
from sayagain.simulation.caller import Caller, Wish
from sayagain.simulation.random import uniform


@subroutine
def copied_result(model: Model, vocabulary: Vocabulary, caller: Caller, part: int) -> int:
    """An earlier result of this part's digit, at any position, or NONE for a fresh one."""
    layout, digit, earlier = model.slots[model.parts[part].slot], caller.wishes[part].goal, 0
    for other in range(layout.first_part, layout.end_part):
        if caller.wishes[other].goal == digit:
            earlier += caller.wishes[other].tallied
    luck = uniform(caller.mind) * (earlier + fresh_weight(vocabulary))
    for other in range(layout.first_part, layout.end_part if luck < earlier else 0):
        wish = caller.wishes[other]
        for place in range(RESULTS if wish.goal == digit and wish.tallied else 0):
            luck -= wish.tally[place]
            if luck < 0.0:
                return result_at(place)
    return NONE


@kernel
def tally_last_result(wish: Wish) -> None:
    if wish.last_result != BLANK_DIGIT and wish.tallied < MOST_TALLIED:
        for place in range(RESULTS if wish.tallied == 0 else 0):
            wish.tally[place] = 0
        wish.tally[place_in_tally(wish.last_result)] += 1
        wish.tallied += 1
