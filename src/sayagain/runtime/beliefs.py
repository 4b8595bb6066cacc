"""The tracker's belief about a slot, as values with probabilities."""

import numpy as np

from sayagain.dialog.whole_values import read_whole_value, search_whole_values
from sayagain.language.meaning import PartValues
from sayagain.runtime.engine import Engine
from sayagain.sets import has

_MOST_WHOLE_VALUES = 5


def slot_belief(engine: Engine, name: str) -> list[tuple[PartValues, float]]:
    """List a slot's values, likeliest first. What is left of 1 lies with other values, listed or not."""
    parts = engine.names.parts[name]
    if len(parts) > 1:
        chances = _whole_values(engine, engine.index(name), len(parts))
    else:
        part = engine.belief.parts[parts[0]]
        values, weights = part.values[: part.count].tolist(), part.weights[: part.count] / part.total
        chances = {(value,): weight for value, weight in zip(values, weights.tolist(), strict=True)}
    likeliest = sorted(chances, key=chances.__getitem__, reverse=True)
    return [
        (tuple(map(engine.names.value, parts, each)), chances[each])
        for each in likeliest
        if chances[each] > 0
    ]


def _whole_values(engine: Engine, index: int, parts: int) -> dict[tuple[int, ...], float]:
    """Give the held value and its likeliest rivals with their probabilities, once one is held."""
    belief, beam = engine.belief, engine.scratch.beam
    if not has(belief.call.held, index):
        return {}
    found = search_whole_values(engine.model, belief, index, belief.parts["held"], beam, True)
    masses, value = {}, np.zeros(parts, int)
    for number in range(found.number):
        read_whole_value(beam, parts, number, value)
        masses[tuple(value.tolist())] = float(beam.branches[parts, number].mass)
    first = engine.model.slots[index].first_part
    held = tuple(belief.parts["held"][first : first + parts].tolist())
    chance = float(belief.slots[index].probability)
    # The tracker's total is an estimate, so the rivals go by their odds against the held value.
    per_mass = min(chance / (masses.pop(held, 0.0) + 1e-300), (1 - chance) / (sum(masses.values()) + 1e-300))
    rivals = sorted(masses, key=masses.__getitem__, reverse=True)[: _MOST_WHOLE_VALUES - 1]
    return {held: chance} | {each: per_mass * masses[each] for each in rivals}
