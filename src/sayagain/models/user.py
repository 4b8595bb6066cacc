"""Reading the caller's Bayesian network (Pietquin and Dutoit, section V)."""

from sayagain.kernels import Array, kernel
from sayagain.models.tables import COUNTS, Model

MISREADS_WHEN_LOST = 0.5
"""The share of prompts that a caller who has lost their place takes to be about another slot."""


@kernel
def at_count(table: Array, prompts: int) -> float:
    """Give a table's entry for a slot that has been the subject of this many prompts."""
    return table[min(prompts, COUNTS - 1)]


@kernel
def misreading_chance(model: Model, refers_back: bool, lost_place: float) -> float:
    """Give the chance that the caller takes a prompt to be about another slot (eq. 6, 7 and 27)."""
    ambiguity = model.channel.ambiguity if refers_back else 0.0
    return 1.0 - (1.0 - ambiguity) * (1.0 - model.channel.misheard) * (1.0 - MISREADS_WHEN_LOST * lost_place)
