"""The simulated caller: the truth, which the tracker and the policy never see."""

from typing import Annotated, NamedTuple

import numpy as np

from sayagain.dialog.belief import Belief
from sayagain.kernels import Array, Record, kernel
from sayagain.models.tables import MOST_REMEMBERED, Model
from sayagain.sets import SlotSet, has
from sayagain.simulation.random import Stream, far_along

UNLISTED = -3
"""The goal of a caller who wants something that is not on the list."""


class Mind(Stream):
    key: np.uint64
    difficulty: float
    """Multiplies the odds of every error."""
    given: SlotSet
    applying: SlotSet
    skips: SlotSet
    """The slots whose `when` their wishes meet, and those that they decline to give."""
    firm: SlotSet
    """In a search, the wishes that the caller will not give up."""
    lost_place: bool
    stays: bool
    """Never hangs up. The rest of the call is weighted by the chance of staying, which averages the same
    with less noise."""
    # Of the current turn.
    prompts_before: int
    misread_as: int
    """The slot that the prompt was wrongly taken to be about, or NONE."""
    hang_up_chance: float
    hung_up: bool
    corrected: bool
    seconds: float


class Knowledge(Record):
    """Of one slot. The last row is for prompts about no one slot."""

    prompts: int
    """Pietquin and Dutoit's knowledge counter."""
    turns: int


class Wish(Record):
    """One part's goal, and what became of it when last said. The last two rows are for yes and no."""

    goal: int
    times_said: int
    last_said: int
    last_method: int
    last_result: int
    last_score: float
    last_clarity: float
    results: int
    """Of the same words. As many as the vocabulary's `memory` are kept, in a ring."""
    earlier: Annotated[Array, int, MOST_REMEMBERED]
    earlier_scores: Annotated[Array, float, MOST_REMEMBERED]
    earlier_clarities: Annotated[Array, np.float32, MOST_REMEMBERED]


class Caller(NamedTuple):
    mind: Mind
    knowledge: Array
    wishes: Array


@kernel
def switch_stream(mind: Mind, purpose: int, occasion: int) -> None:
    """Move to the random stream of one question or utterance.

    Two policies then meet the same luck wherever they do the same thing, which sharpens every comparison.
    """
    mind.state = far_along(mind.key, (purpose << 16) + occasion)


@kernel
def is_right(model: Model, belief: Belief, caller: Caller, slot: int) -> bool:
    """Tell whether the agent holds what the caller wants."""
    for part in range(model.slots[slot].first_part, model.slots[slot].end_part):
        if belief.parts[part].held != caller.wishes[part].goal:
            return False
    return not has(caller.mind.skips, slot)
