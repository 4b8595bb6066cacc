"""A model that differs from another in a few slots, made without building the others again."""

from collections.abc import Collection
from datetime import date

import numpy as np

from sayagain.models.build import build_model
from sayagain.models.recognizer import Channels
from sayagain.models.tables import ANSWERS, Model
from sayagain.sets import NONE
from sayagain.task.schema import Task

_OF_THE_WHOLE_TASK = ("first_part", "end_part", "siblings", "depends_on", "differs_from", "unlisted")


def rebuilt(base: Model, task: Task, channels: Channels, today: date, names: Collection[str]) -> Model:
    """Return `base` with the named slots as `task`, `channels` and `today` now have them."""
    changed = {name: slot for name, slot in task.slots.items() if name in names}
    fresh = build_model(task.model_copy(update={"slots": changed}), channels, today)
    slots, parts = base.slots.copy(), base.parts.copy()
    for name, slot in zip(changed, fresh.slots, strict=True):
        index = list(task.slots).index(name)
        old = base.slots[index]
        slots[index] = slot
        for field in _OF_THE_WHOLE_TASK:
            slots[field][index] = old[field]
        own = parts[old.first_part : old.end_part]
        own[:] = fresh.parts[slot.first_part : slot.end_part]
        own["slot"] = index
        own["vocabulary"] += len(base.vocabularies)
        own["first_transition"][own["first_transition"] != NONE] += len(base.transitions)

    # Keep only the vocabularies still in use, so that a narrowed list's long form is not copied.
    used = np.union1d([ANSWERS], parts["vocabulary"])
    parts["vocabulary"] = np.searchsorted(used, parts["vocabulary"])
    sources = [(model, row) for model in (base, fresh) for row in model.vocabularies]
    kept = [sources[position] for position in used]
    vocabularies = np.array([row for _, row in kept], base.vocabularies.dtype)
    vocabularies["first"] = np.cumsum(vocabularies["count"]) - vocabularies["count"]
    # As bytes, since NumPy copies records field by field.
    rows = [model.values[row.first : row.first + row.count].view(np.uint8) for model, row in kept]
    values = np.concatenate(rows).view(base.values.dtype)
    return base._replace(
        slots=slots,
        parts=parts,
        vocabularies=vocabularies,
        values=values,
        transitions=np.concatenate([base.transitions, fresh.transitions]),
        transitions_up_to=np.concatenate([base.transitions_up_to, fresh.transitions_up_to]),
    )
