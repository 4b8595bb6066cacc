"""Which values are heard as which, for the few that cost the most."""

from collections.abc import Sequence

import numpy as np

from sayagain.acts import SPEECH
from sayagain.kernels import Array
from sayagain.models.channel import Channel
from sayagain.models.recognizer import Channels, Way, spoken_values
from sayagain.models.tables import Model
from sayagain.report.figures import series
from sayagain.report.page import Block, Details, Matrix, Note
from sayagain.sets import NONE
from sayagain.task.schema import Task

MOST_VALUES = 10
HOW_TO_READ = "The chance, in percent, that a row's value is heard as the one with the column's letter."
CORNER = "said ↓  heard as →"


def confusion_blocks(task: Task, channels: Channels, world: Model, slots: Sequence[str]) -> list[Block]:
    """Draw a map for each list, in the order of `slots`. Slots that share a list share a map."""
    lists: dict[int, tuple[list[str], list[str], Channel, Array]] = {}
    for name in slots:
        slot, first = task.slots[name], world.slots["first_part"][list(task.slots).index(name)]
        for position, part in enumerate(() if slot.is_open else slot.parts):  # examples are heard all alike
            channel = channels[Way(name, position, SPEECH)]
            if id(channel) not in lists:
                texts = [value.value for value in spoken_values(task, slot, part)]
                start = world.vocabularies["first"][world.parts["vocabulary"][first + position, SPEECH]]
                lists[id(channel)] = [], texts, channel, world.values["prior"][start:][: len(channel.error)]
            title = f"{name} ({part.name})" if part.name else name
            if title not in (titles := lists[id(channel)][0]):
                titles.append(title)
    blocks: list[Block] = []
    for titles, texts, channel, prior in lists.values():
        if matrix := _matrix(texts, channel, prior):
            size = f"{len(matrix.names)} of {len(texts):,}" if len(matrix.names) < len(texts) else len(texts)
            summary = f"{series(titles)}: {size} values"
            blocks.append(Details(summary, [matrix], is_open=not blocks))
    if not blocks:
        return ["No value is heard as another."]
    return [
        HOW_TO_READ,
        *blocks,
        Note(
            "A long list shows the pairs that are confused most often, allowing for how often each is wanted."
        ),
    ]


def _matrix(texts: Sequence[str], channel: Channel, prior: Array) -> Matrix | None:
    """Tabulate a list's commonest confusions. Values that sound the same are heard as their leader."""
    values = np.arange(len(prior))
    substituted = channel.error * (1 - channel.lost)
    spread = np.maximum(1 - channel.share.sum(axis=1), 0) / max(len(np.unique(channel.sound)) - 1, 1)
    heard = np.column_stack([np.where(channel.sound == values, NONE, channel.sound), channel.heard_as])
    chances = np.column_stack([1 - channel.error, substituted[:, None] * (channel.share + spread[:, None])])
    chances[(heard == NONE) | (heard >= len(texts))] = 0.0
    weights = (prior[:, None] * chances)[: len(texts)].ravel()
    chosen: dict[int, None] = {}
    for place in np.argsort(-weights, kind="stable")[: MOST_VALUES**2].tolist():
        said, rank = divmod(place, heard.shape[1])
        if weights[place] > 0 and len(both := chosen | {said: None, heard[said, rank]: None}) <= MOST_VALUES:
            chosen = both
    if not chosen:
        return None

    def chance(said: int, other: int) -> float:
        if (named := heard[said] == other).any():
            return float(chances[said, named].sum())
        return float(substituted[said] * spread[said]) if said != other == channel.sound[other] else 0.0

    shown = list(range(len(texts)) if len(texts) <= MOST_VALUES else chosen)
    return Matrix(
        CORNER, [texts[each] for each in shown], [[chance(said, other) for other in shown] for said in shown]
    )
