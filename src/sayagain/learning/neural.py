"""The default learner: policy iteration by rollouts, with a neural state mapping.

Each round plays calls with the current policy. At some decisions it copies the call, tries every act
with the same caller and the same luck, and plays on. The scorer is then fitted to what the acts led to,
and becomes the policy. Rollouts happen in training only.
"""

import numpy as np

from sayagain.acts import ACTS
from sayagain.kernels import Array
from sayagain.learning.learned import CURVE_CALLERS, Learned, believed_reward
from sayagain.learning.network import Trainer
from sayagain.learning.q_table import stake_of
from sayagain.policy.strategy import Network, Rule, Strategy
from sayagain.progress import Progress, quiet
from sayagain.simulation.simulator import Player, Simulator, derived_seed

HIDDEN_LAYERS = 1
_ROUNDS_KEPT = 4
"""Older trials followed a worse policy, but there are more of them."""
_TRIALS = (8_000, 8_000, 8_000, 12_000, 16_000, 24_000, 32_000, 32_000)
"""By round. The first rounds' gains are large, so few trials show them."""
_CHUNKS = 16
_STEPS = 300
_RATE = 0.02
_SOFTNESS = (1.0, 0.15)
"""In hundredths of what a call is worth, in the first round and the last."""
_WANDERING = 0.05
_REAL_OUTCOMES = 0.1
"""The rest of a trial's reward is the tracker's expectation, which has far less noise."""


def learn_scorer(simulator: Simulator, start: Strategy, seed: int, progress: Progress = quiet) -> Learned:
    trainer = Trainer(HIDDEN_LAYERS, np.random.default_rng(derived_seed(seed, "weights")))
    worth = stake_of(simulator.task)
    player = simulator.player(start)
    curve, played = [(0, _mean_reward(simulator, player, seed))], 0
    kept: list[tuple[Array, Array, Array]] = []
    for round_, softness in enumerate(np.geomspace(*_SOFTNESS, len(_TRIALS))):
        progress("Learning", sum(_TRIALS[:round_]) / sum(_TRIALS))
        trials = _trials(simulator, player, _TRIALS[round_], derived_seed(seed, "trials", round_))
        if len(trials):
            allowed = trials["acts"][:, None] >> np.arange(ACTS) & 1 == 1
            rewards = _REAL_OUTCOMES * trials["rewards"] + (1 - _REAL_OUTCOMES) * trials["believed_rewards"]
            kept = [
                *kept[1 - _ROUNDS_KEPT :],
                (trials["features"], allowed, rewards * np.float32(100 / worth)),
            ]
            features, allowed, advantages = map(np.concatenate, zip(*kept, strict=True))
            trainer.fit(features, allowed, advantages, _STEPS, _RATE, softness)
            played += int(allowed[-len(trials) :].sum())
        strategy = Strategy(
            name="learned", rule=Rule(holds="likeliest"), network=Network.from_layers(trainer.layers)
        )
        player = simulator.player(strategy)
        curve.append((played, _mean_reward(simulator, player, seed)))
    return Learned(strategy, curve)


def _trials(simulator: Simulator, player: Player, count: int, seed: int) -> Array:
    """About two a call, since trials of one call tell much the same story."""
    wanted = round(count * simulator.thrift**1.5) // _CHUNKS  # their rollouts are longer too
    branching = min(1.5 / len(simulator.task.slots), 1.0)
    chunks = simulator.map(
        lambda chunk: (
            simulator.play(
                player,
                wanted // 2,
                wanted,
                seed=seed,
                first=chunk * wanted,
                state=derived_seed(seed, chunk),
                branching=branching,
                wandering=_WANDERING,
            ).trials
        ),
        range(_CHUNKS),
    )
    return np.concatenate(list(chunks))


def _mean_reward(simulator: Simulator, player: Player, seed: int) -> float:
    callers = round(CURVE_CALLERS * simulator.thrift)
    return believed_reward(simulator, player, callers, derived_seed(seed, "check"))
