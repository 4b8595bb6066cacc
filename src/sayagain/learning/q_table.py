"""Q over a task's actions and one of the papers' views. A state gets a row when it is first met."""

from typing import Literal, NamedTuple

import numpy as np

from sayagain.acts import ASK_CONFIRM, FINISH, GROUND, READ_BACK, RELAX
from sayagain.dialog.views import FIRST_TURN, FLAG_COUNT, LEVEL_COUNT, MOST_SLOTS
from sayagain.errors import InputError
from sayagain.kernels import Array, Record, kernel
from sayagain.learning.learned import stake_of
from sayagain.models.tables import Model
from sayagain.policy.actions import steps_of
from sayagain.policy.strategy import StateTable, Step, numbered_steps
from sayagain.sets import NONE, SlotSet, bit, has
from sayagain.simulation.random import mix
from sayagain.task.schema import Task

View = Literal["levels", "flags"]

_MOST_CELLS = 2**23
_OVERFLOW = 0
"""The row that states share once the table is full. A policy leaves them to its rule."""
TRUSTED_TRIES = 20
"""An action tried less often than this has not earned a place in a policy."""


class Header(Record):
    used: int
    slots: int
    grades: int
    """How many grades the view has for a slot. The top one is settled."""
    handicap: float
    """How far below the best tried action an untried one starts."""


class Rows(NamedTuple):
    q: Array
    tries: Array
    states: Array
    """Each row's state."""
    places: Array
    """A hash table of rows; NONE where it is empty."""
    header: Header
    steps: Array


def check_fits(task: Task) -> None:
    if len(task.slots) > MOST_SLOTS:
        raise InputError(
            f"a table holds at most {MOST_SLOTS} slots, and this task has {len(task.slots)}; "
            "use the neural learner"
        )


class QTable:
    """The Q of each action in each state that has been met, and how often it was tried.

    It has no column for `accept`: a value is accepted by being left alone until the finish. Accepting
    would only hide how doubtful the value was, which misleads a learner that bootstraps.
    """

    def __init__(self, task: Task, model: Model, view: View) -> None:
        slots, steps = len(task.slots), tuple(step for step in steps_of(task, model) if step.act != "accept")
        check_fits(task)
        self.slots, self.steps, self.view = tuple(task.slots), steps, view
        grades, phases = (LEVEL_COUNT, 1) if view == "levels" else (FLAG_COUNT, FIRST_TURN + 1)
        possible = grades**slots * phases
        count = min(possible + 1, _MOST_CELLS // len(steps))
        self.q = np.full((count, len(steps)), -np.inf)
        self.rows = Rows(
            self.q,
            np.zeros(self.q.shape, np.int64),
            np.full(count, NONE, np.int64),
            np.full(2 * count, NONE, np.int64),
            Header.new(used=_OVERFLOW + 1, slots=slots, grades=grades, handicap=stake_of(task) / 20),
            numbered_steps(task, steps),
        )

    def values(self, state: int) -> dict[Step, float]:
        """Return Q for the actions that were tried in a state."""
        return {
            self.steps[column]: float(self.q[row, column])
            for row in np.flatnonzero(self.rows.states == state)
            for column in np.flatnonzero(self.rows.tries[row])
        }

    def probabilities(self, state: int, temperature: float) -> dict[Step, float]:
        """Return the softmax of a state's `values`."""
        values = self.values(state)
        weights = np.exp((np.array(list(values.values())) - max(values.values(), default=0.0)) / temperature)
        return dict(zip(values, (weights / weights.sum()).tolist(), strict=True))

    def note_try(self, state: int, column: int) -> int:
        """Count a try of an action that was chosen elsewhere, and return the state's row."""
        row = row_of(self.rows, state)
        open_row(self.rows, row, np.arange(len(self.steps)) == column, column)
        self.rows.tries[row, column] += 1
        return row

    def drawn(self, temperature: float, random: np.random.Generator) -> tuple[Array, Array]:
        """Return the known states, rising, with a column for each: by softmax, or at 0 the greedy one."""
        states, values = self._tried(1 if temperature else TRUSTED_TRIES)
        return states, (values + temperature * random.gumbel(size=values.shape)).argmax(axis=1)

    def greedy_table(self) -> StateTable:
        """Make a table of the best well-tried action in each state that has one."""
        states, values = self._tried(TRUSTED_TRIES)
        return StateTable(
            state=self.view,
            slots=self.slots,
            steps=self.steps,
            states=tuple(states.tolist()),
            taken=tuple(values.argmax(axis=1).tolist()),
        )

    def _tried(self, times: int) -> tuple[Array, Array]:
        """Return the states with an action tried so often, and their Q, with −∞ for the other actions."""
        known = _OVERFLOW + 1 + np.argsort(self.rows.states[_OVERFLOW + 1 : self.rows.header.used])
        values = np.where(self.rows.tries[known] >= times, self.q[known], -np.inf)
        kept = np.isfinite(values).any(axis=1)
        return self.rows.states[known[kept]], values[kept]


@kernel
def row_of(rows: Rows, state: int) -> int:
    """Find a state's row, giving it the next free one if it is new."""
    place = np.int64(mix(state, 0) >> np.uint64(1)) % len(rows.places)
    while rows.places[place] != NONE:
        if rows.states[rows.places[place]] == state:
            return rows.places[place]
        place = (place + 1) % len(rows.places)
    row = rows.header.used
    if row == len(rows.states):
        return _OVERFLOW
    rows.places[place], rows.states[row], rows.header.used = row, state, row + 1
    return row


@kernel
def narrow(rows: Rows, state: int, allowed: Array, advised: int) -> bool:
    """Strike out actions that go over what the view shows as settled: a table would repeat them for ever.

    Returns False if the call cannot end without one, as for `must_confirm`. That step is the rule's.
    """
    grades, settled, doubtful, may_finish = rows.header.grades, SlotSet(0), False, False
    for slot in range(rows.header.slots):
        state, grade = state // grades, state % grades
        if grade == grades - 1:
            settled |= bit(slot)
        doubtful |= 0 < grade < grades - 1
    for action in range(len(allowed)):
        act, slot = rows.steps[action].act, rows.steps[action].slot
        may_finish |= act == FINISH and allowed[action]
        if act == READ_BACK or act == GROUND:
            allowed[action] &= doubtful
        elif slot != NONE and act != RELAX and not (act == ASK_CONFIRM and grades == FLAG_COUNT):
            allowed[action] &= not has(settled, slot)
    return may_finish or advised == NONE or allowed[advised]


@kernel
def open_row(rows: Rows, row: int, allowed: Array, advised: int) -> None:
    """Give untried actions a Q: the best tried one's, less a handicap unless they are advised."""
    best = -np.inf
    for action in range(len(allowed)):
        if rows.tries[row, action]:
            best = max(best, rows.q[row, action])
    if best == -np.inf:
        best = 0.0
    for action in range(len(allowed)):
        if allowed[action] and rows.tries[row, action] == 0:
            rows.q[row, action] = best if action == advised else best - rows.header.handicap
