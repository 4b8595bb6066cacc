"""Rebuilds the ready-made scorer: `python -m sayagain.learning.pretraining`, or `make scorer`.

It is the neural learner's policy iteration over many random tasks at once. In some of them the agent's
model of the callers and the recognizer is wrong, so that the scorer learns not to trust it blindly.
"""

import sys
from collections import deque

import numpy as np

from sayagain.acts import ACTS
from sayagain.evaluation.tuning import starting_rule
from sayagain.files import write_text
from sayagain.learning.network import Lessons, Trainer
from sayagain.learning.practice import mistaken_world, practice_task
from sayagain.learning.rollouts import lessons_from
from sayagain.models.build import build_model
from sayagain.policy.features import FEATURES
from sayagain.policy.ready_made import NETWORK_FILE, scoring_by
from sayagain.policy.strategy import Network, Strategy
from sayagain.progress import Progress, quiet
from sayagain.simulation.calls import Models
from sayagain.simulation.simulator import Player, Simulator, derived_seed

TASKS = 900
"""They are `practice_task`'s first seeds, so later seeds give tasks that the scorer has never met."""
_MISTAKEN_EVERY = 3
_SEED = 1
"""Seeds differ on near ties, such as whether to greet on `pharmacy`, so run the tests after a rebuild."""
_HIDDEN_UNITS = 32
_TRIALS = (100, 100, 100, 150, 200, 200, 300, 400, 500, 700, 900, 1000, 1000)
"""For each task, by round. The first rounds' gains are large, so few trials show them."""
_ROUNDS_KEPT = 4
_PASSES, _RATE, _SOFTNESS = 8, 0.01, (1.0, 0.15)


def pretrained_network(tasks: int = TASKS, progress: Progress = quiet) -> Network:
    """Train a scorer on the first of the practice tasks."""
    practice = []
    for number in range(tasks):
        progress("Drawing tasks", number / tasks)
        simulator = Simulator(task := practice_task(number))
        is_mistaken = number % _MISTAKEN_EVERY == 0
        world = build_model(mistaken_world(task, number)) if is_mistaken else simulator.world
        practice.append((simulator, Models(world, simulator.world)))

    rng = np.random.default_rng(_SEED)
    trainer, kept = Trainer(_untrained_network(rng), rng), deque[Lessons](maxlen=_ROUNDS_KEPT)
    for round_, softness in enumerate(np.geomspace(*_SOFTNESS, len(_TRIALS))):
        progress("Learning", sum(_TRIALS[:round_]) / sum(_TRIALS))
        kept.append(_round_of_trials(practice, trainer.network() if round_ else None, round_))
        lessons = Lessons.joined(kept)
        trainer.fit(lessons, max(_PASSES * len(lessons.features) // 1000, 1000), _RATE, softness)
    return trainer.network()


def _round_of_trials(
    practice: list[tuple[Simulator, Models]], network: Network | None, round_: int
) -> Lessons:
    """Try acts in every task, following a network or, before there is one, a rule."""

    def in_one_task(number: int) -> Lessons:
        simulator, models = practice[number]
        task = simulator.task
        strategy = scoring_by(network, "") if network else Strategy(name="", rule=starting_rule(task))
        player, seed = Player(models, strategy.controller(task)), derived_seed(number, "practice", round_)
        return lessons_from(simulator, player, _TRIALS[round_], seed)

    return Lessons.joined(list(practice[0][0].map(in_one_task, range(len(practice)))))


def _untrained_network(rng: np.random.Generator) -> Network:
    hidden = rng.normal(0, len(FEATURES) ** -0.5, (_HIDDEN_UNITS, len(FEATURES)))
    weights, biases = [hidden, np.zeros((ACTS, _HIDDEN_UNITS))], [np.full(_HIDDEN_UNITS, 0.1), np.zeros(ACTS)]
    return Network.from_arrays(weights, biases)


if __name__ == "__main__":
    network = pretrained_network(
        progress=lambda stage, done: print(f"\r{stage}: {done:.0%}     ", end="", file=sys.stderr)
    )
    write_text(NETWORK_FILE, network.model_dump_json() + "\n")
    print(f"\nWrote {NETWORK_FILE}", file=sys.stderr)
