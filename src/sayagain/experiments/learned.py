"""Pietquin and Dutoit's set-up for learning (section IX): Q(λ) over flags, run on several seeds."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sayagain.acts import ASK, ASK_OPEN
from sayagain.evaluation.evaluate import compare
from sayagain.evaluation.scores import Scores
from sayagain.experiments.findings import run_seeds
from sayagain.kernels import Array
from sayagain.learning.tables import learn_table
from sayagain.policy.strategy import Step
from sayagain.simulation.simulator import Player, Simulator
from sayagain.task.load import load_task

DIALOGS = 10_000
"""For scoring each learned strategy, as in the paper."""
RUNS = 15
"""Seeds end on unlike strategies, and with five the verdicts turn on which ones were drawn."""
EPISODES = 80_000
_WATCHED = 500
ACTS = {
    "greet": ("greet",),
    "constQ": ("ask",),
    "openQ": ("ask_open",),
    "expC": ("confirm",),
    "allC": ("read_back",),
    "rel": ("relax",),
    "dbQ": ("query",),
    "close": ("finish", "transfer"),
}
"""Our acts under the paper's names. Closing with a value missing is a transfer here."""


class SeedRun(NamedTuple):
    scores: Scores
    first_values: dict[Step, float]
    """Q in the initial state."""
    slots_asked: float
    """How many different slots a dialog asks for."""


@dataclass(frozen=True)
class LearnedSetting:
    """One task file's learned strategies. Each figure is an array with an entry for each seed."""

    errors: dict[str, float]
    """Each slot's error rate."""
    runs: list[SeedRun]

    def count(self, act: str) -> Array:
        return np.array([sum(run.scores.acts[name] for name in ACTS[act]) for run in self.runs])

    @property
    def length(self) -> Array:
        """N, which counts every action."""
        return np.sum([self.count(act) for act in ACTS], axis=0)

    @property
    def completion(self) -> Array:
        """TC, as a share."""
        return np.array([run.scores.completion.mean for run in self.runs])

    def first_chances(self, steps: list[Step]) -> Array:
        """Return the softmax among first actions as [step, seed], at a temperature of one action's cost."""
        values = np.array([[run.first_values[step] for run in self.runs] for step in steps])
        weights = np.exp(values - values.max(axis=0))
        return weights / weights.sum(axis=0)


def learn_setting(task_file: Path, seed: int) -> LearnedSetting:
    """Learn a strategy for a task file on each of several seeds.

    With the same `seed`, every setting has the same seeds, so their figures can be compared in pairs.
    """
    simulator = Simulator(load_task(task_file), workers=1)
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(partial(_run, simulator), run_seeds(seed, RUNS)))
    return LearnedSetting(
        dict(zip(simulator.task.slots, simulator.world.slots["error"].tolist(), strict=True)), runs
    )


def _run(simulator: Simulator, seed: int) -> SeedRun:
    learned = learn_table(simulator, "q-lambda", seed, episodes=EPISODES)
    player = simulator.player(learned.strategy)
    scores = compare(simulator.run([player], DIALOGS, seed), DIALOGS).scores[0]
    return SeedRun(scores, learned.q.values(learned.first_state), _slots_asked(simulator, player, seed))


def _slots_asked(simulator: Simulator, player: Player, seed: int) -> float:
    """Give the mean number of slots that a dialog asks for."""
    room = _WATCHED * len(simulator.task.slots) * (simulator.task.turn_limit + 1)
    visits = simulator.play(player, _WATCHED, visits=room, seed=seed).visits
    questions = visits[np.isin(visits["act"], (ASK, ASK_OPEN))]
    return len(set(zip(questions["call"].tolist(), questions["slot"].tolist(), strict=True))) / _WATCHED
