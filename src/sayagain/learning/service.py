"""A deployed table policy that keeps learning from its finished calls. See docs/adapting.md."""

import copy
import threading
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, ValidationError

from sayagain.errors import InputError
from sayagain.files import write_text
from sayagain.inputs.fields import Section
from sayagain.learning.adaptation import RELEARNING, Adapter, ShiftDetector
from sayagain.learning.learned import stake_of
from sayagain.learning.q_table import QTable
from sayagain.learning.replay import replay
from sayagain.learning.sarsa import sarsa
from sayagain.learning.simulated import SimulatedEpisodes
from sayagain.learning.tabular import learn
from sayagain.mdp.solve import solve
from sayagain.policy.exploration import Exploration
from sayagain.policy.file import names_a_task
from sayagain.policy.strategy import Step
from sayagain.runtime.call import Call
from sayagain.runtime.policy import Policy, load_policy
from sayagain.runtime.records import CallRecord
from sayagain.simulation.episodes import Episodes
from sayagain.simulation.simulator import Simulator, derived_seed
from sayagain.task.schema import Task

_REHEARSAL = 50_000
"""Simulated calls that give a first Q, since a policy file holds only the actions."""
Count = Annotated[int, Field(ge=0, lt=2**63)]


class _Saved(Section):
    format: Literal["sayagain-adaptation"] = "sayagain-adaptation"
    version: Literal[1] = 1
    policy: str
    has_shifted: bool
    left: Count
    detector: ShiftDetector
    cells: list[tuple[Count, Count, float, Count, Annotated[float, Field(gt=0)]]]
    """The state, action, Q, tries and weight of each pair that was tried."""


def first_visits(episodes: Episodes) -> Episodes:
    """Fold each return to a state into the step before it.

    A call keeps its action for a state. One that leads back there would otherwise be judged on the hard
    callers who keep returning, and its rivals on everyone.
    """
    if not len(episodes.state):
        return episodes
    episode = np.repeat(np.arange(len(episodes.starts) - 1), np.diff(episodes.starts))
    kept = np.sort(np.unique(episode << 32 | episodes.state, return_index=True)[1])
    rewards, starts = np.add.reduceat(episodes.reward, kept), np.searchsorted(kept, episodes.starts)
    return Episodes(episodes.state[kept], episodes.action[kept], rewards, episodes.greedy[kept], starts)


def _policy_to_adapt(source: Policy | Task | str | Path) -> Policy:
    if isinstance(source, Policy):
        return source
    return solve(source).policy if isinstance(source, Task) or names_a_task(source) else load_policy(source)


class AdaptivePolicy:
    """Start calls with `start`, and pass each to `learn` once its outcome is known. Threads can share it.

    `policy` is a policy with a table, or its file. A task, its file or an example's name is solved first,
    since the ready-made policy has no table to adapt. Until rewards shift, calls get the policy exactly as
    it is. `state` is a file from `save`.
    """

    def __init__(
        self,
        policy: Policy | Task | str | Path,
        state: str | Path | None = None,
        *,
        calls: int = RELEARNING,
        seed: int = 0,
    ) -> None:
        policy = _policy_to_adapt(policy)
        task, table = policy.task, policy.strategy.table
        if table is None or task.database or not task.has_values:
            raise InputError("only a table for a form with values adapts, from `solve` or a tabular learner")
        simulator = Simulator(task, policy.channels)
        self.original, self._lock, self._random = policy, threading.Lock(), np.random.default_rng(seed)
        self.table = QTable(task, simulator.world, table.state)
        self.adapter, self._has_shifted = Adapter(self.table.q, stake_of(task), calls), False
        self._columns = {step: column for column, step in enumerate(self.table.steps)}
        if state is not None:
            self._restore(Path(state))
        else:
            source = SimulatedEpisodes(
                simulator, self.table, policy.strategy, derived_seed(seed, "rehearsal")
            )
            learn(replace(sarsa(), first=Exploration(epsilon=0.1)), source, self.table.q, _REHEARSAL)

    @property
    def relearning(self) -> bool:
        return self.adapter.relearning

    @property
    def policy(self) -> Policy:
        """Return the best that is known now, as an ordinary policy to evaluate or save."""
        with self._lock:
            if not self._has_shifted:
                return self.original
            update = {"name": "adapted", "table": self.table.greedy_table()}
        return Policy(
            self.original.task, self.original.channels, self.original.strategy.model_copy(update=update)
        )

    def start(self, *arguments: Any, **keys: Any) -> Call:
        """Start a call, as `Policy.start` does. While it relearns, each gets a table drawn by softmax."""
        serving = self.original
        with self._lock:
            if self._has_shifted:
                states, taken = self.table.drawn(self.adapter.exploration.temperature, self._random)
                serving = copy.copy(self.original)  # with the word lists and models that it has built
                serving.controller = serving.controller._replace(
                    states=states, steps=self.table.rows.steps[taken]
                )
        return serving.start(*arguments, **keys)

    def learn(self, call: Call | CallRecord, success: bool | None = None) -> None:
        """Learn from a finished call.

        `success` says whether a completed call had every value right. A logged call may say so itself.
        """
        if isinstance(call, Call) and call.outcome is None:
            raise ValueError("the call is not over")
        steps = replay(self.original, call.unmasked_record() if isinstance(call, Call) else call, success)
        with self._lock:
            self.take(self._episode(steps))

    def take(self, episodes: Episodes) -> None:
        """Learn from episodes over `table`, as a simulator supplies them."""
        self.adapter.learn(first_visits(episodes))
        self._has_shifted |= self.adapter.relearning

    def relearn(self) -> None:
        """Start relearning now, as after a known change of recognizer."""
        with self._lock:
            self.adapter.relearn()
            self._has_shifted = True

    def _episode(self, steps: list[tuple[int, Step, float]]) -> Episodes:
        """Make one episode. A step that has no column is left out, and its reward goes to the one before."""
        cells, rewards = [], []
        for state, step, reward in steps:
            if step in self._columns:
                cells.append((self.table.note_try(state, self._columns[step]), self._columns[step]))
                rewards.append(reward)
            elif rewards:
                rewards[-1] += reward
        rows, columns = np.array(cells, np.int32).reshape(-1, 2).T.copy()
        return Episodes(
            rows, columns, np.array(rewards, float), np.ones(len(rows), bool), np.array([0, len(rows)])
        )

    def save(self, path: str | Path) -> None:
        with self._lock:
            rows, adapter = self.table.rows, self.adapter
            row, column = np.nonzero(rows.tries * (rows.states >= 0)[:, None])
            figures = (each[row, column] for each in (rows.q, rows.tries, adapter.weights))
            cells = zip(*(each.tolist() for each in (rows.states[row], column, *figures)), strict=True)
            saved = _Saved(
                policy=self.original.fingerprint,
                has_shifted=self._has_shifted,
                left=adapter.left,
                detector=adapter.detector,
                cells=list(cells),
            ).model_dump_json()
        write_text(Path(path), saved)

    def _restore(self, path: Path) -> None:
        try:
            saved = _Saved.model_validate_json(path.read_bytes())
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror}", path) from None
        except ValidationError:
            raise InputError("damaged, from a newer sayagain, or not a saved adaptation", path) from None
        if saved.policy != self.original.fingerprint or any(
            cell[1] >= len(self._columns) for cell in saved.cells
        ):
            raise InputError("this was saved for another policy", path)
        rows, adapter = self.table.rows, self.adapter
        for state, column, *figures in saved.cells:
            cell = self.table.note_try(state, column), column
            rows.q[cell], rows.tries[cell], adapter.weights[cell] = figures
        adapter.left, adapter.detector = min(saved.left, adapter.episodes), saved.detector
        self._has_shifted = saved.has_shifted
