"""How often simulated callers are found in a directory, taken for somebody else, or let in as strangers.

Each caller is a person of the task's `identify.file`, and a stranger is one who was left out of the
directory. Dates, numbers and listed values go through the simulated recognizer as usual. For a name or
another open value, the recognizer only decides whether there is an error, and the slot's kind draws it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from random import Random

from sayagain.dialog.exchange import Reply
from sayagain.errors import InputError
from sayagain.evaluation.scores import Estimate, mean_interval, share_interval
from sayagain.language.meaning import Mention
from sayagain.models.tables import Model
from sayagain.progress import Progress, quiet
from sayagain.runtime.call import Call
from sayagain.runtime.directory import Directory, rows_of
from sayagain.runtime.policy import Policy
from sayagain.simulation.caller import UNLISTED
from sayagain.simulation.conversation import SimulatedCaller
from sayagain.slots.open import OpenSlot
from sayagain.task.schema import Task

CALLS = 200
"""How many calls come from people on file. As many again come from strangers."""
_SAMPLED = 5_000

Person = Mapping[str, Sequence[str]]
"""The pieces of each slot's value."""


@dataclass(frozen=True)
class IdentityRates:
    people: int
    calls: int
    found: Estimate
    wrong_matches: Estimate
    turns: Estimate
    """These three are of callers who are on file. The turns end once one is found, or given up on."""
    strangers_let_in: Estimate


class Crowd:
    """A task's people: a directory of most of them, and some of those in it and out of it to phone."""

    def __init__(self, task: Task, seed: int) -> None:
        """Raises `InputError` if the task's file of people cannot be read, or has too few whole rows."""
        assert task.identify and task.identify.file
        self._task, self._rng = task, Random(seed)
        columns = [task.identify.id_column, *task.identify.match]
        rows = list(rows_of(task.identify.file, columns, task.language))
        sample = self._rng.sample(rows, min(len(rows), _SAMPLED))
        self.people = self._whole(sample, columns)
        if len(self.people) < 2:
            cause = (
                "at least two people need a valid value for every slot in `match`, to simulate their calls"
            )
            raise InputError(cause, Path(task.identify.file))
        self.strangers = list(self.people)[: min(CALLS, max(len(self.people) // 3, 1))]
        self.members = list(self.people)[len(self.strangers) :]
        absent, self.size = set(self.strangers), len(rows)
        self.directory = Directory(
            task, (dict(zip(columns, row, strict=True)) for row in rows if row[0] not in absent)
        )

    def _whole(self, rows: list[list[str]], columns: list[str]) -> dict[str, Person]:
        """Read the rows that have a valid value in every column."""
        people: dict[str, dict[str, Sequence[str]]] = {row[0]: {} for row in rows}
        for position, name in enumerate(columns[1:], 1):
            slot, cells = self._task.slots[name], [row[position] for row in rows]
            for row, key in zip(rows, slot.keys_of(cells), strict=True):
                pieces = key and (slot.pieces_of(row[position]) or slot.pieces_of(key))
                if pieces and slot.is_valid(pieces, date.today()):
                    people[row[0]][name] = pieces
        return {id_: person for id_, person in people.items() if len(person) == len(columns) - 1}


def identity_rates(
    policy: Policy, world: Model, crowd: Crowd, seed: int, progress: Progress = quiet
) -> IdentityRates:
    """Have people on file and strangers phone, until each is identified or given up on."""
    found = wrong = let_in = 0
    turns = []
    for number in range(CALLS):
        progress("Identifying callers", number / CALLS)
        member, stranger = (each[number % len(each)] for each in (crowd.members, crowd.strangers))
        call = _phone(policy, world, crowd, member, seed, 2 * number)
        found, wrong = found + (call.identity == member), wrong + (call.identity not in (None, member))
        turns.append(int(call.engine.belief.call.turns))
        let_in += _phone(policy, world, crowd, stranger, seed, 2 * number + 1).identity is not None
    return IdentityRates(
        people=crowd.size,
        calls=CALLS,
        found=share_interval(found, CALLS),
        wrong_matches=share_interval(wrong, CALLS),
        turns=mean_interval(sum(turns), sum(each**2 for each in turns), CALLS),
        strangers_let_in=share_interval(let_in, CALLS),
    )


def _phone(policy: Policy, world: Model, crowd: Crowd, id_: str, seed: int, number: int) -> Call:
    call = Call(policy, date.today(), identifies=True, directory=crowd.directory)
    caller, person, names = SimulatedCaller(world, call, seed, number), crowd.people[id_], policy.names
    caller.truth.mind.stays = True
    for name, pieces in person.items():
        for part, piece in zip(names.parts[name], pieces, strict=True):
            wish = caller.truth.wishes[part]
            if not names.is_open(part) and wish.goal != UNLISTED:
                wish.goal = names.numbers[part][piece]

    def as_the_person(mention: Mention) -> Mention:
        """Put real values in the place of an open slot's examples."""
        if not isinstance(slot := policy.task.slots[mention.slot], OpenSlot):
            return mention
        own = person[mention.slot][0]
        texts = {}
        for example, score in mention.hypotheses:
            is_right = example == caller.goal[mention.slot]
            texts[own if is_right else slot.mishearing(own, Random(f"{number} {example}"))] = score
        return replace(mention, hypotheses=tuple(texts.items()), shares=())

    while call.outcome is None and call.course.is_asking_who_it_is:
        caller.speak()
        heard: Reply = caller.recognized()
        mentions = (as_the_person(mention) for mention in heard.mentions if mention.slot in person)
        call.take(call.understand_values(replace(heard, mentions=tuple(mentions))))
    return call
