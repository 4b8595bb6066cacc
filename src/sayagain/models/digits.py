"""How one caller's digits repeat their results, which the simulator draws from and the tracker weighs by.

A voice whose "six" is taken for "eight" has that happen wherever the six stands, and at every attempt.
So each digit of a number has a Pólya urn: a fresh result weighs 1 − ρ, and each earlier result of that
digit weighs ρ. The second try then repeats the first with chance ρ, as any other value does, and ten
hearings of "eight" are worth little more than three.
"""

from sayagain.kernels import kernel
from sayagain.models.tables import DIGITS, LOST, SPEECH, Model, Vocabulary
from sayagain.models.validity import BLANK_DIGIT

RESULTS = BLANK_DIGIT + 1
"""A tally counts each digit, and then losses."""
MOST_TALLIED = 30
_MOST_REPEATS = 0.99


@kernel
def is_spoken_digit(model: Model, part: int, method: int, value: int) -> bool:
    """`value` may be LOST."""
    return model.slots[model.parts[part].slot].type == DIGITS and method == SPEECH and value != BLANK_DIGIT


@kernel
def place_in_tally(result: int) -> int:
    return RESULTS - 1 if result == LOST else result


@kernel
def result_at(place: int) -> int:
    return LOST if place == RESULTS - 1 else place


@kernel
def fresh_weight(vocabulary: Vocabulary) -> float:
    """That of a fresh result, where each earlier one weighs 1."""
    repeats = min(max(vocabulary.repeats, 1e-9), _MOST_REPEATS)
    return (1.0 - repeats) / repeats
