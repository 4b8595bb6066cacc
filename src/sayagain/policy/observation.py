"""What an outside learner sees: the whole call, then each slot. Every entry lies from 0 to 1."""

from collections.abc import Iterable

from sayagain.dialog.belief import Belief
from sayagain.dialog.difficulty import difficulty
from sayagain.dialog.views import CLOSED, level
from sayagain.kernels import Array, kernel
from sayagain.models.tables import Model
from sayagain.sets import has

OF_THE_CALL = ("turns", "first_turn", "difficulty", "lost_place", "queried", "matches", "no_match")
TURNS, FIRST_TURN, DIFFICULTY, LOST_PLACE, QUERIED, MATCHES, NO_MATCH = range(len(OF_THE_CALL))
OF_A_SLOT = (
    "held", "probability", "runner_up", "unlisted", "score", "level", "accepted", "confirmed", "disputed",
    "prompts", "current", "narrows_most",
)  # fmt: skip
(
    HELD, PROBABILITY, RUNNER_UP, UNLISTED, SCORE, LEVEL, ACCEPTED, CONFIRMED, DISPUTED,
    PROMPTS, CURRENT, NARROWS_MOST,
) = range(len(OF_A_SLOT))  # fmt: skip
_CALL_WIDTH, _SLOT_WIDTH = len(OF_THE_CALL), len(OF_A_SLOT)
_MOST_PROMPTS = 10


def observation_names(slots: Iterable[str]) -> tuple[str, ...]:
    return (*OF_THE_CALL, *(f"{slot}.{name}" for slot in slots for name in OF_A_SLOT))


@kernel
def _clipped(number: float) -> float:
    """Keep a number from 0 to 1. An absent score, which is NaN, gives 0."""
    return min(max(0.0, number), 1.0)


@kernel
def observe(model: Model, belief: Belief, seen: Array) -> None:
    call, is_search = belief.call, model.form.is_search
    seen[TURNS], seen[FIRST_TURN] = call.turns / model.form.max_turns, call.turns == 0
    seen[DIFFICULTY] = _clipped(1.0 - 1.0 / (1.0 + difficulty(model, call, 0.0)))
    seen[LOST_PLACE], seen[QUERIED] = call.lost_place, call.queried
    seen[MATCHES] = call.matches / (call.matches + model.form.results) if is_search else 0.0
    seen[NO_MATCH] = is_search and call.matches == 0
    for index in range(len(model.slots)):
        slot, first = belief.slots[index], _CALL_WIDTH + index * _SLOT_WIDTH
        is_held = has(call.held, index)
        seen[first + HELD], seen[first + PROBABILITY] = is_held, _clipped(slot.probability)
        seen[first + RUNNER_UP] = _clipped(slot.runner_up_probability)
        seen[first + UNLISTED] = _clipped(slot.unlisted_probability)
        seen[first + SCORE] = _clipped(slot.score) if is_held else 0.0
        seen[first + LEVEL] = level(model, belief, index, slot.score) / CLOSED
        seen[first + ACCEPTED] = has(call.accepted, index)
        seen[first + CONFIRMED] = has(call.confirmed, index)
        seen[first + DISPUTED] = has(call.disputed, index)
        seen[first + PROMPTS] = min(slot.prompts / _MOST_PROMPTS, 1.0)
        seen[first + CURRENT] = call.current == index
        seen[first + NARROWS_MOST] = is_search and call.narrows_most == index
