"""What the analyses of one policy share: callers that nothing was trained on, and a budget of calls."""

from collections.abc import Sequence

import numpy as np

from sayagain.evaluation.evaluate import Comparison, compare
from sayagain.kernels import Array
from sayagain.models.tables import Model
from sayagain.policy.strategy import Strategy
from sayagain.progress import Progress, quiet
from sayagain.runtime.policy import Policy
from sayagain.simulation.calls import Models
from sayagain.simulation.simulator import Player, Simulator, derived_seed

POLICY = "learned"
"""What a trained policy is called among the rules."""
_TURNS_A_RUN = 60_000
"""A budget in turns and not in seconds, so that one seed always gives one report."""
_SEARCH_TURN = 2
"""A search's turn counts as this many, since it looks through the records."""
_FEWEST_CALLS, _MOST_CALLS = 500, 20_000


class Study:
    """Runs a policy and its variants on one set of callers."""

    def __init__(
        self, policy: Policy, mean_turns: float, seed: int, workers: int | None = None, name: str = POLICY
    ) -> None:
        self.name = name
        """What the policy is called among the rules."""
        self.policy, self.task = policy, policy.task
        self.simulator = Simulator(policy.task, policy.channels, workers)
        self.simulator.worlds = []  # changes are made to the one fitted world, so compare them with that
        self.world = self.simulator.world
        self.seed = derived_seed(seed, "study")
        work = max(mean_turns, 1) * (_SEARCH_TURN if self.task.database else 1)
        self.calls = int(np.clip(round(_TURNS_A_RUN / work, -2), _FEWEST_CALLS, _MOST_CALLS))
        """How many calls one run can afford."""

    def player(
        self, strategy: Strategy | None = None, *, world: Model | None = None, agent: Model | None = None
    ) -> Player:
        """Return a player: by default the policy, in the world that it was made for."""
        controller = strategy.controller(self.task) if strategy else self.policy.controller
        return Player(Models(world or self.world, agent or self.world), controller)

    def results(
        self, players: Sequence[Player], calls: int, purpose: str = "", progress: Progress = quiet
    ) -> list[Array]:
        """Return each player's results with the same callers. A `purpose` has callers of its own."""
        groups = []
        for group in self.simulator.run(
            players, calls, derived_seed(self.seed, purpose) if purpose else self.seed
        ):
            groups.append([chunk.results for chunk in group])
            progress("Simulating calls", min(len(groups) * self.simulator.chunk_size / calls, 1.0))
        return [np.concatenate(own) for own in zip(*groups, strict=True)]

    def compare(self, players: Sequence[Player], calls: int, progress: Progress = quiet) -> Comparison:
        return compare(self.simulator.run(players, calls, self.seed), calls, progress)
