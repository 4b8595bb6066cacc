"""The tracker's belief about a slot, as values with probabilities."""

from heapq import nlargest

import numpy as np

from sayagain.dialog.belief import OFFERS
from sayagain.dialog.combinations import combination_weight
from sayagain.dialog.translate import Names
from sayagain.kernels import Array
from sayagain.language.meaning import PartValues
from sayagain.models.tables import LIST
from sayagain.models.validity import is_valid
from sayagain.runtime.engine import Engine

MOST_COMBINATIONS = 5
_BEAM = 40
"""Room for the combinations that a check digit rules out."""

Numbers = tuple[int, ...]


def slot_belief(engine: Engine, names: Names, name: str) -> list[tuple[PartValues, float]]:
    """Likeliest first. What is left of 1 lies with other values, or with none that is listed."""
    index, parts = names.slots.index(name), names.parts[name]
    entries: list[tuple[Numbers, float]]
    if engine.model.slots[index].type == LIST:
        entries = [((value,), chance) for value, chance in _part_belief(engine.belief.parts[parts[0]])]
    else:
        entries = _combinations(engine, index, parts)
    return [
        (tuple(map(names.value, parts, numbers)), chance)
        for numbers, chance in sorted(entries, key=lambda entry: -entry[1])
        if chance > 0
    ]


def _part_belief(part: Array) -> list[tuple[int, float]]:
    count = part["count"]
    return list(
        zip(part["values"][:count].tolist(), (part["weights"][:count] / part["total"]).tolist(), strict=True)
    )


def _combinations(engine: Engine, index: int, numbers: range) -> list[tuple[Numbers, float]]:
    """None until a whole value is held. The others stand to it as in the tracker's own search."""
    slot, parts = engine.belief.slots[index], engine.belief.parts[numbers.start : numbers.stop]
    if not engine.belief.call.held >> index & 1:
        return []
    chances = [dict(_part_belief(part)) for part in parts]
    beam: list[tuple[float, Numbers]] = [(1.0, ())]
    for options in chances:
        beam = nlargest(
            _BEAM,
            (
                (so_far * chance, (*start, value))
                for so_far, start in beam
                for value, chance in options.items()
            ),
        )
    answered = {
        tuple(parts["offered"][:, offer].tolist()): float(slot.offer_weight[offer])
        for offer in range(min(slot.offers, OFFERS))
    }

    def weight(values: Numbers) -> float:
        engine.belief.call.combination[: len(values)] = values
        return float(combination_weight(engine.model, engine.belief, index)) * answered.get(values, 1.0)

    held, chance = tuple(parts["held"].tolist()), float(slot.probability)
    others = {values for _, values in beam if is_valid(engine.model.slots[index], np.array(values))}
    rivals = nlargest(
        MOST_COMBINATIONS - 1, ((weight(values), values) for values in {*others, *answered} - {held})
    )
    scale = min(chance / max(weight(held), 1e-300), (1 - chance) / max(sum(own for own, _ in rivals), 1e-300))
    return [(held, chance), *((values, own * scale) for own, values in rivals)]
