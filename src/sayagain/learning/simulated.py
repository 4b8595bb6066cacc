"""The simulator as a source of episodes over `levels` or `flags`.

Some calls are always in progress, so an episode may span an update of Q. A finish is paid what the
tracker expects of it, which has the real outcome's mean and far less noise.
"""

from typing import NamedTuple

import numpy as np

from sayagain.compiler.entry import entry
from sayagain.kernels import Array, kernel
from sayagain.learning.q_table import QTable, Rows, narrow, open_row, row_of
from sayagain.policy.exploration import Exploration, explore
from sayagain.policy.strategy import Strategy
from sayagain.simulation.episodes import Episodes
from sayagain.simulation.random import Stream, mix, uniform
from sayagain.simulation.simulator import Simulator
from sayagain.simulation.stepping import BEGIN, WAIT, Board, Stepper

_CALLS_AT_ONCE = 400


class Counters(Stream):
    seed: int
    live: bool
    begun: int
    finished: int
    turn_limit: int
    """There the rule ends the call. A view cannot see the limit, so these forced and mostly hopeless
    endings would teach that finishing is bad."""


class Underway(NamedTuple):
    """The steps so far of each call in progress, as [call, step]."""

    state: Array
    action: Array
    reward: Array
    greedy: Array
    lengths: Array


class SimulatedEpisodes:
    """A source for `table.q`. Until it knows better, it prefers what `start` would do.

    With `live`, it knows only what a deployed agent would: real outcomes, and one draw a call for each state.
    """

    def __init__(
        self, simulator: Simulator, table: QTable, start: Strategy, seed: int, live: bool = False
    ) -> None:
        self.table, self.seed = table, seed
        self._stepper = Stepper(
            simulator, start, table.steps, _CALLS_AT_ONCE, table.view, observes=False, advises=True
        )
        shape = _CALLS_AT_ONCE, 2 * (simulator.task.turn_limit + 1)  # a query may come before each turn
        kinds = np.int32, np.int32, np.float64, np.bool_
        state, action, reward, greedy = (np.zeros(shape, kind) for kind in kinds)
        self._underway = Underway(state, action, reward, greedy, np.zeros(_CALLS_AT_ONCE, np.int64))
        self._counters = Counters.new(
            state=mix(seed, 0),
            seed=seed,
            live=live,
            begun=_CALLS_AT_ONCE,
            turn_limit=simulator.task.turn_limit,
        )
        self._stepper.step(seed)
        self.first_state = int(self._stepper.board.states[0])

    def __call__(self, q: Array, exploration: Exploration, count: int, first_episode_number: int) -> Episodes:
        if q is not self.table.q:
            raise ValueError("this source plays by its own table's Q")
        stepper, room = self._stepper, count * self._underway.state.shape[1]
        state, action, reward, greedy = (np.empty(room, each.dtype) for each in self._underway[:-1])
        done = Episodes(state, action, reward, greedy, np.zeros(count + 1, np.int64))
        self._counters.finished = 0
        while self._counters.finished < count:
            stepper.step(self.seed)
            _choose(
                stepper.board, stepper.calls.results, self.table.rows, exploration, self._counters,
                self._underway, done,
            )  # fmt: skip
        end = done.starts[-1]
        return Episodes(state[:end], action[:end], reward[:end], greedy[:end], done.starts)


@entry
def _choose(
    board: Board,
    results: Array,
    rows: Rows,
    exploration: Exploration,
    counters: Counters,
    underway: Underway,
    done: Episodes,
) -> None:
    """Note what each call's last action earned, and put its next one on the board."""
    for call in range(len(board.actions)):
        step = underway.lengths[call]
        if step:
            underway.reward[call, step - 1] += board.rewards[call]
            board.rewards[call] = 0.0
        if not board.ended[call] and (
            results[call].turns == counters.turn_limit
            or not narrow(rows, board.states[call], board.masks[call], board.advice[call])
        ):
            board.actions[call] = board.advice[call]
        elif not board.ended[call]:
            row = row_of(rows, board.states[call])
            open_row(rows, row, board.masks[call], board.advice[call])
            if counters.live:
                counters.state = mix(mix(mix(counters.seed, 0), board.callers[call]), row)
            action, greedy = explore(rows.q[row], board.masks[call], exploration, uniform(counters))
            underway.state[call, step], underway.action[call, step] = row, action
            underway.greedy[call, step], underway.reward[call, step] = greedy, 0.0
            board.actions[call], underway.lengths[call] = action, step + 1
        elif counters.finished + 1 < len(done.starts):
            if not counters.live:
                underway.reward[call, step - 1] += results[call].believed_reward - results[call].reward
            _hand_over(underway, call, done, counters.finished)
            board.actions[call], board.callers[call] = BEGIN, counters.begun
            counters.finished += 1
            counters.begun += 1
        else:
            board.actions[call] = WAIT
    if counters.finished + 1 == len(done.starts):
        for step in range(done.starts[-1]):
            rows.tries[done.state[step], done.action[step]] += 1


@kernel
def _hand_over(underway: Underway, call: int, done: Episodes, episode: int) -> None:
    first = done.starts[episode]
    for step in range(underway.lengths[call]):
        done.state[first + step] = underway.state[call, step]
        done.action[first + step] = underway.action[call, step]
        done.reward[first + step] = underway.reward[call, step]
        done.greedy[first + step] = underway.greedy[call, step]
    done.starts[episode + 1], underway.lengths[call] = first + underway.lengths[call], 0
