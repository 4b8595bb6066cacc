"""Which of a task's values are heard as which, for the few that cost the most."""

from collections.abc import Hashable, Sequence
from datetime import date
from functools import cached_property

import numpy as np

from sayagain.acts import SPEECH
from sayagain.inputs.listed import Value
from sayagain.kernels import Array
from sayagain.models.channel import Channel, speech_channel
from sayagain.models.recognizer import Channels, Way, spoken_values
from sayagain.models.tables import Model
from sayagain.phonetics.synonyms import nearest_names
from sayagain.report.figures import series
from sayagain.report.page import Block, Details, Matrix, Note, Table
from sayagain.sets import NONE
from sayagain.slots.slot import Slot
from sayagain.task.schema import Task

MOST_VALUES = 10
HOW_TO_READ = "The chance, in percent, that a row's value is heard as the one with the column's letter."
CORNER = "said ↓  heard as →"
_PAIRS_OF_AN_OWN_LIST, _MOST_PAIRS = 4, 10
_SYNONYMS_SHOWN = 3


def confusion_blocks(task: Task, channels: Channels, world: Model, slots: Sequence[str]) -> list[Block]:
    """List the worst confusions, and draw a map for each list. Lists come in the order of `slots`."""
    lists = [each for each in _lists(task, channels, world, slots) if each.commonest]
    if not lists:
        return ["No listed value is heard as another."]
    # A designer can change a list's values, but not the months or the digits.
    lists.sort(key=lambda each: not each.is_own)
    room = max(_MOST_PAIRS // len(lists), 1)
    pairs = [
        _pair_row(each, said, heard, task.language)
        for each in lists
        for said, heard in each.worst_pairs(max(room, _PAIRS_OF_AN_OWN_LIST * each.is_own))
    ]
    return [
        Table(("slot", "said", "heard as", "chance"), pairs[:_MOST_PAIRS]),
        Note(
            "The pairs that are confused most often in each list, allowing for how often a value is wanted."
        ),
        Details("A map of each list", [HOW_TO_READ, *(_map(each) for each in lists)]),
    ]


def called(value: Value, name: Value) -> str:
    """Write the name by which a value was confused, and the value too if that is a synonym."""
    return value.value if name.value == value.value else f"{name.value} (for {value.value})"


def all_names(value: Value) -> str:
    return " / ".join((value.value, *value.synonyms[:_SYNONYMS_SHOWN]))


class _HeardList:
    """A list and its confusions. Values that sound the same are heard as their leader."""

    def __init__(
        self, values: Sequence[Value], channel: Channel, prior: Array, slot: Slot, position: int
    ) -> None:
        self.values, self.channel, self.prior = values, channel, prior
        self.is_own, self._part = slot.needs_values, "" if slot.is_open else slot.parts[position].name
        self.slots: dict[str, None] = {}
        """The names of those that share it."""
        substituted = channel.error * (1 - channel.lost)
        spread = np.maximum(1 - channel.share.sum(axis=1), 0) / max(len(np.unique(channel.sound)) - 1, 1)
        leader = np.where(channel.sound == np.arange(len(prior)), NONE, channel.sound)
        self._stray, self._heard = substituted * spread, np.column_stack([leader, channel.heard_as])
        named = substituted[:, None] * (channel.share + spread[:, None])
        self._chances = np.column_stack([1 - channel.error, named])
        self._chances[(self._heard == NONE) | (self._heard >= len(values))] = 0.0
        excluded = _out_of_range(slot, position)
        self._chances[list(excluded)] = self._chances[np.isin(self._heard, excluded)] = 0.0

    @property
    def title(self) -> str:
        return series(list(self.slots), 3) + f" ({self._part})" * bool(self._part)

    @cached_property
    def commonest(self) -> list[tuple[int, int]]:
        """Pairs of what was said and what was heard, by how often they happen."""
        weights = (self.prior[:, None] * self._chances)[: len(self.values)].ravel()
        order = np.argsort(-weights, kind="stable")[: MOST_VALUES**2]
        said, rank = np.divmod(order[weights[order] > 0], self._heard.shape[1])
        return list(zip(said.tolist(), self._heard[said, rank].tolist(), strict=True))

    def worst_pairs(self, count: int) -> list[tuple[int, int]]:
        """Return the commonest pairs, each only in its worse direction."""
        pairs: dict[frozenset[int], tuple[int, int]] = {}
        for pair in self.commonest:
            pairs.setdefault(frozenset(pair), pair)
        return list(pairs.values())[:count]

    def chance(self, said: int, other: int) -> float:
        if (named := self._heard[said] == other).any():
            return float(self._chances[said, named].sum())
        return float(self._stray[said]) if said != other == self.channel.sound[other] else 0.0


def _lists(task: Task, channels: Channels, world: Model, slots: Sequence[str]) -> list[_HeardList]:
    lists: dict[Hashable, _HeardList] = {}
    for name in slots:
        slot, first = task.slots[name], world.slots["first_part"][list(task.slots).index(name)]
        if slot.is_open and slot.needs_values:  # a list from which callers pick several values
            own = speech_channel(
                slot.values, task.language, task.asr, error_rate=slot.error_rate, lost=slot.lost
            )
            lists[name] = _HeardList(
                slot.values, own, np.array([each.weight for each in slot.values]), slot, 0
            )
            lists[name].slots[name] = None
        for position in range(0 if slot.is_open else len(slot.parts)):  # examples are heard all alike
            channel = channels[Way(name, position, SPEECH)]
            if (key := (id(channel), _out_of_range(slot, position))) not in lists:
                start = world.vocabularies["first"][world.parts["vocabulary"][first + position, SPEECH]]
                prior = world.values["prior"][start:][: len(channel.error)]
                lists[key] = _HeardList(
                    spoken_values(task, slot, slot.parts[position]), channel, prior, slot, position
                )
            lists[key].slots[name] = None
    return list(lists.values())


def _out_of_range(slot: Slot, position: int) -> tuple[int, ...]:
    """Find the years or hours that a slot's range rules out. Later parts depend on what came before."""
    pieces = slot.parts[0].values if position == 0 and slot.without_range() else ()
    return tuple(at for at, piece in enumerate(pieces) if slot.follow((), 0, piece, date.today()) is None)


def _pair_row(listed: _HeardList, said: int, heard: int, language: str) -> tuple[str, ...]:
    pair, title = (listed.values[said], listed.values[heard]), listed.title
    if listed.channel.sound[said] == heard:
        return title, pair[0].value, pair[1].value, "same sound"
    return title, *map(called, pair, nearest_names(*pair, language)), f"{listed.chance(said, heard):.1%}"


def _map(listed: _HeardList) -> Details:
    chosen: dict[int, None] = {}
    for pair in listed.commonest:
        if len(both := chosen | dict.fromkeys(pair)) <= MOST_VALUES:
            chosen = both
    count = len(listed.values)
    shown = list(range(count) if count <= MOST_VALUES else chosen)
    chances = [[listed.chance(said, other) for other in shown] for said in shown]
    size = f"{len(shown)} of {count:,}" if len(shown) < count else count
    matrix = Matrix(CORNER, [all_names(listed.values[each]) for each in shown], chances)
    return Details(f"{listed.title}: {size} values", [matrix])
