"""Running the tracker over a logged call, whose prompts some other policy chose."""

from sayagain import acts
from sayagain.dialog.action import Action
from sayagain.dialog.belief import PartBelief
from sayagain.dialog.candidates import admit, make_room, rank
from sayagain.dialog.exchange import Reply
from sayagain.dialog.translate import Names
from sayagain.language.meaning import Move, PartValues
from sayagain.models.build import build_model
from sayagain.models.tables import KEYPAD, SPEECH, SPELL
from sayagain.policy.strategy import Rule, Strategy
from sayagain.runtime.engine import Engine
from sayagain.sets import NONE
from sayagain.task.schema import Task

_ABOUT_NO_ONE_SLOT = ("greet", "ask_open", "read_back", "ground")


def _admit(part: PartBelief, value: int, prior: float) -> None:
    make_room(part)
    admit(part, value, prior)
    rank(part)


class Follower:
    def __init__(self, task: Task) -> None:
        self.names, self.model = Names(task), build_model(task)
        self._controller = Strategy(name="follower", rule=Rule(holds="likeliest")).controller(task)

    def start(self) -> Engine:
        return Engine(self.model, self._controller)

    def follow(self, engine: Engine, move: Move, heard: Reply) -> None:
        """The move and the reply must be in the task's own slots and values."""
        slots = self.names.slots
        asks, reads = ([slots.index(name) for name in names] for names in (move.asks, move.reads))
        for name, parts in move.reads.items():
            self._put(engine, name, parts, "held")
        for field, parts in zip(("held", "runner_up"), move.options, strict=False):
            self._put(engine, move.asks[0], parts, field)
        act = acts.NAMES.index(move.act)
        if move.piece:
            act, slot, first = acts.ASK_PIECE, engine.belief.slots[asks[0]], self.names.parts[move.asks[0]][0]
            slot.piece_start, slot.piece_end = first + move.piece.start, first + move.piece.stop
        engine.action = Action.new(
            act=act,
            slot=NONE if move.act in _ABOUT_NO_ONE_SLOT else (reads or asks)[0],
            asks=sum(1 << slot for slot in set(asks)),
            reads=sum(1 << slot for slot in reads),
            method={"spell": SPELL, "keypad": KEYPAD}.get(move.act, SPEECH),
        )
        engine.update(self.names.evidence(self.model, heard))

    def first_row(self, part: int) -> int:
        """Where the part's values begin among the model's."""
        return int(self.model.vocabularies[self.model.parts[part].vocabulary[SPEECH]].first)

    def _put(self, engine: Engine, name: str, parts: PartValues, field: str) -> None:
        """Have the tracker hold what was really read out."""
        for index, value in zip(self.names.parts[name], parts, strict=True):
            part, number = engine.belief.parts[index], self.names.numbers[index][value]
            if part[field] != number:
                _admit(part, number, float(self.model.values[self.first_row(index) + number].prior))
                part[field] = number
        engine.belief.call.held |= 1 << self.names.slots.index(name)
