"""Monte Carlo, SARSA and Q(λ) on the simulator: a table over `levels` or `flags`, with a rule behind it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sayagain.evaluation.tuning import USUAL_GIVE_UP_AFTER
from sayagain.learning.learned import CURVE_CALLERS, Learned, believed_reward, stake_of
from sayagain.learning.monte_carlo import monte_carlo
from sayagain.learning.q_lambda import q_lambda
from sayagain.learning.q_table import QTable, View
from sayagain.learning.sarsa import sarsa
from sayagain.learning.simulated import SimulatedEpisodes
from sayagain.learning.tabular import Learner, LearningRun
from sayagain.models.scores import boundaries, uses_scores
from sayagain.policy.strategy import Rule, SlotRule, Strategy
from sayagain.progress import Progress, quiet
from sayagain.simulation.simulator import Simulator, derived_seed
from sayagain.task.schema import Task

TABULAR: dict[str, Callable[[float], Learner]] = {
    "q-lambda": lambda stake: q_lambda(stake=stake),
    "sarsa": lambda stake: sarsa(),
    "monte-carlo": lambda stake: monte_carlo(),
}
EPISODES = 300_000
MOST_SLOTS_FOR_LEVELS = 4
_CHECKS = 10


@dataclass(frozen=True)
class LearnedTable:
    strategy: Strategy
    """The best of the greedy policies along the curve: close Q values make them waver."""
    curve: list[tuple[int, float]]
    """Episodes so far, and the greedy policy's mean reward then, on other callers."""
    q: QTable
    first_state: int
    """The state in which every call begins, for `q.values` and `q.probabilities`."""


def view_for(task: Task) -> View:
    """Choose the task's own view or, for `state: belief`, levels for a small form and otherwise flags."""
    if task.state != "belief":
        return task.state
    return "flags" if task.database or len(task.slots) > MOST_SLOTS_FOR_LEVELS else "levels"


def plain_rule(task: Task) -> Rule:
    """Hold the last value heard, as the papers do. Accept a high score and confirm any other."""
    accept_from = boundaries(task.asr)[1] if uses_scores(task.asr) else "never"
    return Rule(
        default=SlotRule.model_validate({"accept_from": accept_from, "give_up_after": USUAL_GIVE_UP_AFTER})
    )


def learn_table(
    simulator: Simulator,
    learner: str,
    seed: int = 0,
    *,
    start: Strategy | None = None,
    episodes: int = EPISODES,
    progress: Progress = quiet,
) -> LearnedTable:
    """Learn a table by `q-lambda`, `sarsa` or `monte-carlo`, and return it with its Q and its learning curve.

    `start` is tried first in each new state, and its rule serves in states that stay unknown.
    Raises `InputError` if the task has too many slots for a table.
    """
    task = simulator.task
    start = start or Strategy(name="start", rule=plain_rule(task))
    table = QTable(task, simulator.world, view_for(task))
    source = SimulatedEpisodes(simulator, table, start, derived_seed(seed, "episodes"))
    run = LearningRun(TABULAR[learner](stake_of(task)), table.q, episodes)
    best, best_reward, curve = start, -np.inf, [(0, _mean_reward(simulator, start, seed))]
    for _ in run.batches(source):
        if run.played * _CHECKS >= len(curve) * episodes:
            progress(f"Learning a table over {table.view}", run.played / episodes)
            strategy = start.model_copy(update={"name": "learned", "table": table.greedy_table()})
            curve.append((run.played, _mean_reward(simulator, strategy, seed)))
            if curve[-1][1] >= best_reward:
                best, best_reward = strategy, curve[-1][1]
    return LearnedTable(best, curve, table, source.first_state)


def tabular_learner(name: str) -> Callable[[Simulator, Strategy, int, Progress], Learned]:
    """Wrap `learn_table` as `train` calls a learner."""

    def learn(simulator: Simulator, start: Strategy, seed: int, progress: Progress) -> Learned:
        learned = learn_table(simulator, name, seed, start=start, progress=progress)
        return Learned(learned.strategy, learned.curve)

    return learn


def _mean_reward(simulator: Simulator, strategy: Strategy, seed: int) -> float:
    return believed_reward(simulator, simulator.player(strategy), CURVE_CALLERS, derived_seed(seed, "check"))
