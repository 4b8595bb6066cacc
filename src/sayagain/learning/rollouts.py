"""Trying every act at some decisions of simulated calls, to learn what each is worth.

A call is copied at a decision, and each copy takes one act and plays on with the same caller and the same
luck. This happens in training only.
"""

import math

import numpy as np

from sayagain.acts import ACTS
from sayagain.learning.learned import SAFETY_MARGIN, stake_of
from sayagain.learning.network import Lessons
from sayagain.policy.features import turn_cost
from sayagain.simulation.simulator import Player, Simulator

_WANDERING = 0.05
"""The share of decisions that are made at random."""
_REAL_OUTCOMES = 0.1
"""The real outcome's share in a trial's reward. The rest is the tracker's expectation, with less noise."""
_REAL_OUTCOMES_IF_MISTAKEN = 0.35
"""Where the agent's model is wrong, so is that expectation, and more noise is worth bearing."""


def lessons_from(simulator: Simulator, player: Player, count: int, seed: int) -> Lessons:
    """Play calls on this thread until about `count` decisions have been tried, at about two a call."""
    branching = min(1.5 / len(simulator.task.slots), 1.0)
    trials = simulator.play(
        player, count // 2, count, seed=seed, state=seed, branching=branching, wandering=_WANDERING
    ).trials
    real = _REAL_OUTCOMES if player.models.world is player.models.agent else _REAL_OUTCOMES_IF_MISTAKEN
    rewards = real * trials["rewards"] + (1 - real) * trials["believed_rewards"]
    rewards -= SAFETY_MARGIN * trials["believed_losses"]
    # Rewards get a common scale across tasks: the geometric mean of a turn's cost and a hundredth of the
    # stake. Under the default rewards the two are equal.
    hundredth = stake_of(simulator.task) / 100
    unit = math.sqrt(hundredth * max(turn_cost(simulator.world), hundredth / 5))
    allowed = trials["acts"][:, None] >> np.arange(ACTS) & 1 == 1
    return Lessons(trials["features"], allowed, rewards / np.float32(unit))
