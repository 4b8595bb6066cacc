"""A model with one thing changed. These edit tables, which is far quicker than predicting them again."""

import numpy as np

from sayagain.acts import SPEECH
from sayagain.kernels import Array
from sayagain.models.tables import Model
from sayagain.models.vocabulary import middling_odds


def with_error_odds(world: Model, factor: float) -> Model:
    """Multiply every spoken value's odds of error by a factor, as a change of `asr.error_rate` does.

    Yes and no, spelling and the keypad stay as they are.
    """
    world = world._replace(values=world.values.copy())
    for vocabulary in np.unique(world.parts["vocabulary"][:, SPEECH]):
        rows = _rows(world, vocabulary)
        error = rows["error"].astype(float)
        error = error * factor / (1 - error + error * factor)
        rows["error"], rows["odds"] = error, middling_odds(error, world.channel.caller_spread)
    return world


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


def _rows(model: Model, vocabulary: int) -> Array:
    first, count = model.vocabularies["first"][vocabulary], model.vocabularies["count"][vocabulary]
    return model.values[first : first + count]
