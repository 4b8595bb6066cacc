"""The default learner: policy iteration by rollouts, starting from the ready-made scorer.

Each round tries every act at some of the current policy's decisions, fits the scorer to what the acts led
to, and makes that the policy. The best round is kept, which may be the start.
"""

from functools import partial

import numpy as np

from sayagain.learning.learned import CURVE_CALLERS, SAFETY_MARGIN, Learned, believed_reward
from sayagain.learning.network import Lessons, Trainer
from sayagain.learning.rollouts import lessons_from
from sayagain.policy.ready_made import ready_made_network, scoring_by
from sayagain.policy.strategy import Strategy
from sayagain.progress import Progress, quiet
from sayagain.simulation.simulator import Simulator, derived_seed

ROUNDS = 3
_TRIALS, _CHUNKS = 16_000, 16
"""A round's trials, and the jobs that they are shared among."""
_SHARE_WITH_PARTS = 0.25
"""Numbers and dates take several times as long to track, so a task with any gets this share of the calls."""
_STEPS, _RATE, _SOFTNESS = 200, 0.004, 0.2


def learn_scorer(simulator: Simulator, start: Strategy, seed: int, progress: Progress = quiet) -> Learned:
    """Fit the scorer to one task. The first round follows `start`, which may be a rule."""
    network = start.network or ready_made_network()
    trainer = Trainer(network, np.random.default_rng(derived_seed(seed, "weights")))

    share = _SHARE_WITH_PARTS if len(simulator.world.parts) > len(simulator.world.slots) else 1.0
    trials, callers = round(share * _TRIALS / _CHUNKS), round(share * CURVE_CALLERS)

    def reward_of(strategy: Strategy) -> float:
        player = simulator.player(strategy)
        return believed_reward(simulator, player, callers, derived_seed(seed, "check"), SAFETY_MARGIN)

    best, strategy = scoring_by(network, "learned"), start
    best_reward, lessons = reward_of(best), list[Lessons]()
    curve = [(0, best_reward if start.network else reward_of(start))]
    for round_ in range(ROUNDS):
        progress("Learning", round_ / ROUNDS)
        seeds = (derived_seed(seed, "trials", round_, chunk) for chunk in range(_CHUNKS))
        lessons += simulator.map(partial(lessons_from, simulator, simulator.player(strategy), trials), seeds)
        so_far = Lessons.joined(lessons)
        trainer.fit(so_far, _STEPS, _RATE, _SOFTNESS)
        strategy = scoring_by(trainer.network(), "learned")
        curve.append((int(so_far.allowed.sum()), reward := reward_of(strategy)))
        if reward > best_reward:
            best, best_reward = strategy, reward
    return Learned(best, curve)
