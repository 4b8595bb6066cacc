"""The worlds that a fitted task might really be in: one for each stored draw of its settings."""

from dataclasses import replace

import numpy as np

from sayagain.acts import SPEECH
from sayagain.models.build import build_model
from sayagain.models.channel import Channel
from sayagain.models.levels import Level, shifted
from sayagain.models.numerics import expit, logit
from sayagain.models.recognizer import Channels, Way
from sayagain.models.tables import Model
from sayagain.task.fitted import DRAWS
from sayagain.task.schema import Task
from sayagain.task.settings import measurements, setting, with_settings

_VALUES_IN_ALL, _FEWEST = 500_000, 6
"""Long lists get fewer worlds, to save memory."""


def drawn_worlds(task: Task, channels: Channels, values: int) -> list[Model]:
    """Build a world for each draw, or none if the task was not fitted. Each holds so many `values`."""
    draws = {name: each.draws for name, each in measurements(task).items() if len(each.draws) == DRAWS}
    count = min(max(_VALUES_IN_ALL // values, _FEWEST), DRAWS) if draws else 0
    tasks = (with_settings(task, {name: own[draw] for name, own in draws.items()}) for draw in range(count))
    return [build_model(drawn, _moved(channels, task, drawn)) for drawn in tasks]


def _moved(channels: Channels, task: Task, drawn: Task) -> Channels:
    """Move each slot's errors and losses as far as the draw moved its settings, or else the recognizer's."""
    moved: dict[Way, Channel] = dict(channels)
    made: dict[tuple[int, float, float], Channel] = {}
    for way, channel in channels.items():
        if way.method == SPEECH:
            error, lost = (_change(task, drawn, way.slot, key) for key in ("error_rate", "lost"))
            if (key := (id(channel), error, lost)) not in made:
                level = Level(channel.error)
                shift = level.shift_for(expit(logit(level.rate_at(0.0)) + error))
                made[key] = replace(shifted(channel, shift), lost=expit(logit(channel.lost) + lost))
            moved[way] = made[key]
    return moved


def _change(task: Task, drawn: Task, slot: str, key: str) -> float:
    """Give how far the draw moved a slot's setting, in log odds."""
    name = f"asr.{key}" if getattr(task.slots[slot], key) is None else f"slots.{slot}.{key}"
    before, after = logit(np.clip([setting(task, name), setting(drawn, name)], 1e-6, 1 - 1e-6))
    return float(after - before)
