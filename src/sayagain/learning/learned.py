"""What a learner returns, and the reward by which strategies are judged along the way."""

from typing import NamedTuple

import numpy as np

from sayagain.policy.strategy import Strategy
from sayagain.simulation.simulator import Player, Simulator
from sayagain.task.schema import Task

CURVE_CALLERS = 6_000
"""For each point of a learning curve."""


class Learned(NamedTuple):
    strategy: Strategy
    curve: list[tuple[int, float]]
    """Simulated calls so far, and the mean reward then, on callers kept apart from training."""


def stake_of(task: Task) -> float:
    """Give what a good call earns over one that is given up."""
    reward = task.reward
    return max(reward.success + reward.completion - min(reward.transfer, reward.abandoned), 1e-9)


def believed_reward(simulator: Simulator, player: Player, callers: int, seed: int) -> float:
    """Give the mean reward that the tracker expects, which has far less noise than real outcomes."""
    chunks = simulator.run([player], callers, seed, stay=True)
    return float(np.concatenate([chunk.results["believed_reward"] for (chunk,) in chunks]).mean())
