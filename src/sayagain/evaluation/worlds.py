"""A model with one thing changed. These edit tables, which is far quicker than predicting them again."""

import numpy as np

from sayagain.acts import SPEECH
from sayagain.kernels import Array
from sayagain.models.tables import Model
from sayagain.models.vocabulary import middling_odds


def with_error_odds(world: Model, factor: float, slot: int | None = None) -> Model:
    """Multiply every spoken value's odds of error by a factor, as a change of `asr.error_rate` does.

    Yes and no, spelling and the keypad stay as they are.
    """
    world = world._replace(values=world.values.copy()) if slot is None else _with_own_values(world, slot)
    parts = world.parts if slot is None else world.parts[world.parts["slot"] == slot]
    for vocabulary in np.unique(parts["vocabulary"][:, SPEECH]):
        rows = _rows(world, vocabulary)
        error = rows["error"].astype(float)
        error = error * factor / (1 - error + error * factor)
        rows["error"], rows["odds"] = error, middling_odds(error, world.channel.caller_spread)
    return world


def wanting(world: Model, slot: int, value: int) -> Model:
    """Return a form's world in which every caller wants this value of a list."""
    world = _with_own_values(with_full_lists(world, slot), slot)
    rows = list_rows(world, slot)
    rows["alias_below"], rows["alias"] = 0.0, value
    return world


def with_full_lists(world: Model, slot: int | None = None) -> Model:
    """Return a world in which no caller wants a value that this slot's list lacks, or any list."""
    slots = world.slots.copy()
    slots["unlisted"][~slots["is_open"] if slot is None else slot] = 0.0
    return world._replace(slots=slots)


def with_stakes(agent: Model, factor: float) -> Model:
    """Multiply the gap in reward between a success and a wrong value by a factor."""
    slots, success = agent.slots.copy(), agent.reward.success
    slots["wrong_reward"] = success - factor * (success - slots["wrong_reward"])
    return agent._replace(slots=slots)


def misheard(world: Model) -> float:
    """Return the chance of some error in a spoken value on a first try, averaged over slots."""
    right = np.ones(len(world.slots))
    for part in world.parts:
        rows = _rows(world, part["vocabulary"][SPEECH])
        right[part["slot"]] *= 1 - rows["prior"] @ rows["error"]
    return float(1 - right.mean())


def list_rows(model: Model, slot: int) -> Array:
    """Return the spoken values of a slot's first part."""
    return _rows(model, model.parts["vocabulary"][model.slots["first_part"][slot], SPEECH])


def _rows(model: Model, vocabulary: int) -> Array:
    first, count = model.vocabularies["first"][vocabulary], model.vocabularies["count"][vocabulary]
    return model.values[first : first + count]


def _with_own_values(model: Model, slot: int) -> Model:
    """Copy a slot's spoken vocabularies, so that an edit leaves alone the slots that shared them."""
    parts = model.parts.copy()
    own = parts["slot"] == slot
    shared, position = np.unique(parts["vocabulary"][own, SPEECH], return_inverse=True)
    parts["vocabulary"][own, SPEECH] = len(model.vocabularies) + position
    copies = model.vocabularies[shared]
    copies["first"] = len(model.values) + np.cumsum(copies["count"]) - copies["count"]
    values = [model.values, *(_rows(model, vocabulary) for vocabulary in shared)]
    return model._replace(
        parts=parts,
        vocabularies=np.concatenate([model.vocabularies, copies], dtype=copies.dtype),
        values=np.concatenate(values, dtype=model.values.dtype),
    )
