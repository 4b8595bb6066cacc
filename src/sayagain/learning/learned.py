"""What a learner returns, and the reward by which strategies are judged along the way."""

from typing import NamedTuple

import numpy as np

from sayagain.policy.strategy import Strategy
from sayagain.simulation.simulator import Player, Simulator
from sayagain.task.schema import Task

CURVE_CALLERS = 6_000
"""For each point of a learning curve."""
SAFETY_MARGIN = 0.5
"""The scorer learns as if wrong values were this much likelier than the tracker expects.

On recordings of speakers that a fit had not met, they were likelier by about a third. Near the best
policy, too much caution costs little, and too little lets wrong values through.
"""


class Learned(NamedTuple):
    strategy: Strategy
    curve: list[tuple[int, float]]
    """Simulated calls so far, and the mean reward then, on callers kept apart from training."""


def stake_of(task: Task) -> float:
    """Give what a good call earns over one that is given up."""
    reward = task.reward
    return max(reward.success + reward.completion - min(reward.transfer, reward.abandoned), 1e-9)


def believed_reward(
    simulator: Simulator, player: Player, callers: int, seed: int, margin: float = 0.0
) -> float:
    """Give the mean reward that the tracker expects, which has far less noise than real outcomes.

    The loss that it expects from wrong values counts 1 + `margin` times.
    """
    results = np.concatenate(
        [chunk.results for (chunk,) in simulator.run([player], callers, seed, stay=True)]
    )
    return float((results["believed_reward"] - margin * results["believed_loss"]).mean())
