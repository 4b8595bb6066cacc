"""Running many calls on several threads. Results depend on the seed alone, not on the threads."""

import hashlib
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Semaphore
from typing import Any, NamedTuple, TypeVar

import numpy as np

from sayagain.kernels import Array
from sayagain.models.build import build_model
from sayagain.models.recognizer import Channels, predict_channels
from sayagain.policy.controller import Controller
from sayagain.policy.strategy import Strategy
from sayagain.progress import Progress, quiet
from sayagain.simulation.calls import Models, new_calls
from sayagain.simulation.loop import Batch, Outputs, Trial, Visit, run_calls
from sayagain.simulation.outcome import CallResult
from sayagain.simulation.worlds import drawn_worlds
from sayagain.task.schema import Task

Job = TypeVar("Job")
Done = TypeVar("Done")

_PARTS_A_CHUNK = 40_000
"""A chunk takes some hundredths of a second, so Ctrl-C and progress bars need not wait."""


class Player(NamedTuple):
    """A strategy, ready to take simulated calls."""

    models: Models
    controller: Controller


class Chunk(NamedTuple):
    results: Array
    acts: Array
    trials: Array
    worlds: Array | None = None
    """For a fitted task, the drawn world in which each call took place."""
    visits: Array = Visit.zeros(0)


def derived_seed(seed: int, *purpose: object) -> int:
    """Derive a seed for training or tuning, whose callers no evaluation with a user's seed will meet."""
    return int.from_bytes(hashlib.sha256(repr((seed, *purpose)).encode()).digest()[:8]) >> 1


class Simulator:
    """A task's callers and recognizer."""

    def __init__(self, task: Task, channels: Channels | None = None, workers: int | None = None) -> None:
        self.task, self.channels = task, channels or predict_channels(task)
        self.world = build_model(task, self.channels)
        self.worlds = drawn_worlds(task, self.channels, len(self.world.values))
        """What a fitted task's world may really be. Callers come from these; the agent knows only `world`."""
        self.workers = workers or os.cpu_count() or 1
        self._cores = Semaphore(self.workers)
        """Shared by runs that go on side by side."""
        self.chunk_size = max(_PARTS_A_CHUNK // max(len(self.world.parts), 4), 100)

    def player(self, strategy: Strategy) -> Player:
        """Make a player whose tracker has the same models as the world."""
        return Player(Models(self.world, self.world), strategy.controller(self.task))

    def play(
        self, player: Player, count: int, trials: int = 0, visits: int = 0, **batch_fields: Any
    ) -> Chunk:
        """Play one chunk of calls on this thread, with room for so many trials or visits.

        `batch_fields` are those of `loop.Batch`, such as `seed` and `first`.
        """
        if not self.worlds or player.models.world is not self.world:
            return self._play(player, count, trials, visits, batch_fields)
        players = [player._replace(models=Models(world, player.models.agent)) for world in self.worlds]
        first = batch_fields.get("first", 0)
        if trials or visits:
            world = derived_seed(batch_fields.get("seed", 0), first) % len(players)
            return self._play(players[world], count, trials, visits, batch_fields)
        worlds = np.arange(count) * len(players) // count
        chunks = [
            self._play(players[world], size, 0, 0, batch_fields | {"first": first + start})
            for world, start, size in zip(
                *np.unique(worlds, return_index=True, return_counts=True), strict=True
            )
        ]
        results = np.concatenate([chunk.results for chunk in chunks], dtype=chunks[0].results.dtype)
        return Chunk(results, np.sum([chunk.acts for chunk in chunks], axis=0), chunks[0].trials, worlds)

    def _play(
        self, player: Player, count: int, trials: int, visits: int, batch_fields: dict[str, Any]
    ) -> Chunk:
        batch = Batch.new(**batch_fields)
        outputs = Outputs(CallResult.zeros(count), Trial.zeros(trials), Visit.zeros(visits))
        with self._cores:
            run_calls(*player, new_calls(self.world, 2), batch, outputs)
        return Chunk(
            outputs.results, batch.acts, outputs.trials[: batch.trials], visits=outputs.visits[: batch.visits]
        )

    def run(
        self, players: Sequence[Player], dialogs: int, seed: int, first: int = 0, stay: bool = False
    ) -> Iterator[list[Chunk]]:
        """Yield, for each chunk of callers in order, every player's results with them."""
        end = first + dialogs
        jobs = ((start, player) for start in range(first, end, self.chunk_size) for player in players)
        chunks = self.map(
            lambda job: self.play(
                job[1], min(self.chunk_size, end - job[0]), seed=seed, first=job[0], callers_stay=stay
            ),
            jobs,
        )
        for chunk in chunks:
            yield [chunk, *(next(chunks) for _ in players[1:])]

    def map(self, work: Callable[[Job], Done], jobs: Iterable[Job]) -> Iterator[Done]:
        """Do jobs on the threads and yield their results in order, keeping only a few jobs ahead."""
        with ThreadPoolExecutor(self.workers) as pool:
            running: deque[Future[Done]] = deque()
            for job in jobs:
                running.append(pool.submit(work, job))
                if len(running) > 2 * self.workers:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()

    def warm_up(self, progress: Progress = quiet) -> None:
        """Load or compile the loop, so that timings leave that out."""
        progress("Loading the simulator (the first run compiles it)", 0.0)
        self.play(self.player(Strategy(name="warm-up")), 1)
