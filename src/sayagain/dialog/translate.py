"""Between the kernels' numbers and a task's own names: actions to moves, and replies to and from evidence."""

import math
from collections.abc import Sequence

from sayagain import acts
from sayagain.dialog.action import Action
from sayagain.dialog.belief import Belief
from sayagain.dialog.evidence import N_BEST, Evidence, add_mention, new_evidence
from sayagain.dialog.exchange import Reply
from sayagain.language.meaning import UNHEARD, Mention, Move, PartValues
from sayagain.models.tables import LOST, METHODS, NO, YES, Model
from sayagain.sets import NONE
from sayagain.task.schema import Task

_LEAST_TRUST = 1e-6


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

    def slots_in(self, members: int) -> tuple[str, ...]:
        return tuple(name for index, name in enumerate(self.slots) if members >> index & 1)

    def value(self, part: int, number: int) -> str | None:
        return UNHEARD if number < 0 else self.values[part][number]

    def held(self, belief: Belief, slot: str) -> PartValues:
        return tuple(self.value(part, belief.parts[part].held) for part in self.parts[slot])

    def move(self, belief: Belief, action: Action) -> Move:
        """Call it before the tracker's update."""
        options: tuple[PartValues, ...] = ()
        piece, attempt = None, 0
        if about := self.slots_in(action.asks | action.reads):
            slot = belief.slots[self.slots.index(about[0]) if action.slot == NONE else action.slot]
            attempt = int(slot.uses[action.act])
        if action.act == acts.CHOOSE:
            part = self.parts[about[0]][0]
            options = tuple(
                (self.value(part, each),) for each in (belief.parts[part].held, belief.parts[part].runner_up)
            )
        elif action.act == acts.ASK_PIECE:
            first = self.parts[about[0]][0]
            piece = range(slot.piece_start - first, slot.piece_end - first)
        reads = {name: self.held(belief, name) for name in self.slots_in(action.reads)}
        return Move(acts.NAMES[action.act], self.slots_in(action.asks), reads, options, piece, attempt)

    def evidence(self, model: Model, reply: Reply) -> Evidence:
        """Every value in the reply must be one of its part's."""
        evidence = new_evidence(model)
        evidence.turn.silent = reply.silent
        if reply.answer is not None:
            evidence.turn.answer, evidence.turn.answer_score = (
                YES if reply.answer else NO,
                _number(reply.answer_score),
            )
        for mention in reply.mentions[: len(evidence.mentions) // 2]:
            part, hypotheses = self.parts[mention.slot][mention.part], mention.hypotheses[:N_BEST]
            heard = add_mention(evidence, part, 0)
            heard.method, heard.marked, heard.denied = (
                METHODS.index(mention.method),
                mention.marked,
                mention.denied,
            )
            heard.trust, heard.count = min(max(mention.trust, _LEAST_TRUST), 1.0), len(hypotheses)
            heard.values[: heard.count] = [self.numbers[part][value] for value, _ in hypotheses]
            heard.scores[: heard.count] = [_number(score) for _, score in hypotheses]
        return evidence

    def reply(self, evidence: Evidence) -> Reply:
        """A simulated caller's unlisted value comes out as UNHEARD."""
        turn, mentions = evidence.turn, []
        for heard in evidence.mentions[: turn.mentions]:
            slot = self.owners[heard.part]
            entries = zip(heard.values[: heard.count], heard.scores, strict=False)
            mentions.append(
                Mention(
                    slot,
                    tuple((self.value(heard.part, value), _score(score)) for value, score in entries),
                    part=int(heard.part) - self.parts[slot][0],
                    marked=bool(heard.marked),
                    method=METHODS[heard.method],
                )
            )
        answer = None if turn.answer == LOST else bool(turn.answer == YES)
        return Reply(answer, _score(turn.answer_score), tuple(mentions), silent=bool(turn.silent))


def _number(score: float | None) -> float:
    return math.nan if score is None else score


def _score(number: float) -> float | None:
    return None if math.isnan(number) else float(number)
