"""Converting between the kernels' numbers and a task's own names, for actions and for replies."""

import math
from collections.abc import Collection, Sequence
from copy import copy

import numpy as np

from sayagain.acts import ASK, ASK_PIECE, CHOOSE, METHODS, TABLE, act_named
from sayagain.dialog.action import Action
from sayagain.dialog.belief import Belief
from sayagain.dialog.exchange import Reply, Request
from sayagain.dialog.numbered import N_BEST, NumberedReply, add_mention, new_reply
from sayagain.kernels import Array
from sayagain.language.meaning import MOST_SHARES, UNHEARD, Mention, Move, PartValues
from sayagain.models.tables import LOST, NO, YES, Model
from sayagain.sets import NONE, members, set_of
from sayagain.task.schema import Task

_LEAST_TRUST, _LEAST_SHARE = 1e-6, 1e-9


class Names:
    """The names of a task's slots and values. Parts are numbered across the whole task."""

    def __init__(self, task: Task) -> None:
        self.slots = list(task.slots)
        self.parts: dict[str, range] = {}
        self.values: list[Sequence[str | None]] = []
        for name, slot in task.slots.items():
            parts, any_value = slot.parts, (None,) * task.allows_any(slot)
            self.parts[name] = range(len(self.values), len(self.values) + len(parts))
            self.values += [part.values + any_value for part in parts]
        self.numbers = [{value: number for number, value in enumerate(values)} for values in self.values]
        self.owners = [name for name, parts in self.parts.items() for _ in parts]
        self._open = {self.parts[name][0] for name, slot in task.slots.items() if slot.is_open}

    def is_open(self, part: int) -> bool:
        return part in self._open

    def for_one_call(self) -> "Names":
        """Return a copy that can number the values of open slots as they are heard."""
        own = copy(self)
        own.values = [list(each) if part in self._open else each for part, each in enumerate(self.values)]
        own.numbers = [dict(each) if part in self._open else each for part, each in enumerate(self.numbers)]
        return own

    def with_slots(self, task: Task, names: Collection[str]) -> "Names":
        """Return a copy in which the named slots have the values that another task gives them."""
        own = copy(self)
        own.values, own.numbers = list(self.values), list(self.numbers)
        for name in names:
            slot = task.slots[name]
            for position, part in zip(self.parts[name], slot.parts, strict=True):
                values = own.values[position] = part.values + (None,) * task.allows_any(slot)
                own.numbers[position] = {value: number for number, value in enumerate(values)}
        return own

    def number(self, part: int, piece: str | None) -> int:
        """Give a piece's number, or raise `KeyError`. In one call, an open slot's new value gets the next."""
        values, numbers = self.values[part], self.numbers[part]
        if piece not in numbers and piece not in (None, UNHEARD) and isinstance(values, list):
            numbers[piece] = len(values)
            values.append(piece)
        return numbers[piece]

    def slots_in(self, slots: int) -> tuple[str, ...]:
        return tuple(self.slots[index] for index in members(slots))

    def value(self, part: int, number: int) -> str | None:
        return UNHEARD if number < 0 else self.values[part][number]

    def numbered(self, slot: str, value: PartValues) -> Array:
        """Give the number of each part of a value, which must be whole and the slot's own."""
        return np.array(
            [self.number(part, piece) for part, piece in zip(self.parts[slot], value, strict=True)]
        )

    def held(self, belief: Belief, slot: str) -> PartValues:
        return tuple(self.value(part, belief.parts[part].held) for part in self.parts[slot])

    def move(self, belief: Belief, action: Action) -> Move:
        """Name an action, with the values that it reads out. Call it before the tracker's update."""
        options: tuple[PartValues, ...] = ()
        piece, attempt = None, 0
        if about := self.slots_in(action.asks | action.reads):
            slot = belief.slots[self.slots.index(about[0]) if action.slot == NONE else action.slot]
            attempt, first = int(slot.uses[action.act]), self.parts[about[0]][0]
        if action.act == CHOOSE:
            options = (self.value(first, action.first_option),), (self.value(first, action.second_option),)
        elif action.act == ASK_PIECE:
            piece = range(action.piece_start - first, action.piece_end - first)
        reads = {name: self.held(belief, name) for name in self.slots_in(action.reads)}
        begun = self.held(belief, about[0]) if action.act in (ASK, ASK_PIECE) else ()
        if UNHEARD not in begun or set(begun) == {UNHEARD}:
            begun = ()
        return Move(TABLE[action.act].name, self.slots_in(action.asks), reads, options, piece, attempt, begun)

    def action(self, move: Move) -> Action:
        """Number a move. Raises `LookupError` or `ValueError` if it is not one of the task's."""
        act = act_named(move.act, move.piece is not None)
        asks, reads = ([self.slots.index(name) for name in names] for names in (move.asks, move.reads))
        action = Action.new(act=act, slot=NONE, asks=set_of(asks), reads=set_of(reads))
        if TABLE[act].has_slot:
            action.slot = (reads if TABLE[act].reads == "slot" else asks)[0]
        if act == CHOOSE:
            options = (self.numbered(move.asks[0], option)[0] for option in move.options)
            action.first_option, action.second_option = options
        elif move.piece is not None:
            parts = self.parts[move.asks[0]]
            action.piece_start, action.piece_end = parts[move.piece[0]], parts[move.piece[-1]] + 1
        return action

    def numbered_reply(self, model: Model, reply: Reply) -> NumberedReply:
        """Number a reply. Every value in it must be one of its part's."""
        numbered = new_reply(model)
        numbered.head.silent, numbered.head.restates = reply.silent, reply.restates
        numbered.head.skips = reply.request == "skip"
        if reply.answer is not None:
            numbered.head.answer = YES if reply.answer else NO
            numbered.head.answer_score = _number(reply.answer_score)
        for mention in reply.mentions[: len(numbered.mentions)]:
            hypotheses = mention.hypotheses[: MOST_SHARES if mention.shares else N_BEST]
            part = self.parts[mention.slot][mention.part]
            row = add_mention(numbered, part, self.number(part, hypotheses[0][0]))
            row.method, row.marked, row.denied = METHODS.index(mention.method), mention.marked, mention.denied
            row.trust, row.count = min(max(mention.trust, _LEAST_TRUST), 1.0), len(hypotheses)
            row.values[: row.count] = [self.number(part, value) for value, _ in hypotheses]
            row.scores[: row.count] = [_number(score) for _, score in hypotheses]
            if mention.shares:
                row.is_pooled = mention.attempt is not None
                row.is_near = True
                row.shares[: row.count] = np.clip(mention.shares[: row.count], _LEAST_SHARE, 1)
        return numbered

    def reply(self, numbered: NumberedReply) -> Reply:
        """Name a simulated reply. A caller's unlisted value comes out as UNHEARD."""
        head, mentions = numbered.head, []
        for row in numbered.mentions[: head.count]:
            slot, entries = self.owners[row.part], zip(row.values[: row.count], row.scores, strict=False)
            hypotheses = tuple((self.value(row.part, value), _score(score)) for value, score in entries)
            position = int(row.part) - self.parts[slot][0]
            shares = tuple(row.shares[: row.count].tolist()) if row.is_near else ()
            mentions.append(
                Mention(
                    slot, hypotheses, position, bool(row.marked), method=METHODS[row.method], shares=shares
                )
            )
        answer = None if head.answer == LOST else bool(head.answer == YES)
        request: Request | None = "skip" if head.skips else None
        return Reply(answer, _score(head.answer_score), tuple(mentions), request, bool(head.silent))


def _number(score: float | None) -> float:
    return math.nan if score is None else score


def _score(number: float) -> float | None:
    return None if math.isnan(number) else float(number)
