"""Young's model as a source of episodes. Rows of Q are keys, so a learner never sees cf."""

import numpy as np

from sayagain.compiler.entry import entry
from sayagain.kernels import Array, kernel
from sayagain.mdp.form import UNKNOWN, Form
from sayagain.mdp.moves import Moves, applies, follower, moves_of
from sayagain.mdp.table import Table, chain_of
from sayagain.policy.exploration import Exploration, explore
from sayagain.simulation.episodes import Episodes
from sayagain.simulation.random import Stream, mix, uniform


class FormSampler:
    """Plays episodes of a form. Columns of Q are places in `form.actions`.

    An episode that is cut off at its limit of steps ends as wrong.
    """

    def __init__(self, form: Form, seed: int, steps_per_slot: int = 16) -> None:
        if steps_per_slot < 2:
            raise ValueError("a slot takes at least two steps")
        self.form, self.seed, self.max_steps = form, seed, steps_per_slot * len(form.slots)
        self._moves = moves_of(form)
        keys, actions = np.arange(len(self._moves.levels) - 1), np.arange(len(form.actions))
        self.allowed = np.ascontiguousarray(applies(self._moves, keys[:, None], actions))

    def new_q(self) -> Array:
        """Return a Q table that expects the best of every action, so that each gets tried."""
        return np.where(self.allowed, float(max(self.form.success, self.form.wrong)), -np.inf)

    def greedy_table(self, q: Array) -> Table:
        """Take the best action in each key, but do not ask again where that would never end."""
        asks = np.array([action.act == "ask" for action in self.form.actions])
        q = q.copy()
        while True:
            choice = q.argmax(axis=1)
            chain, states = chain_of(self._moves, choice)
            keys = states[chain.trapped] // 2
            held = self._moves.levels[keys, self._moves.slot[choice[keys]]] != UNKNOWN
            keys = keys[held & asks[choice[keys]]]
            if not len(keys):
                return Table(self.form.actions, choice)
            q[keys, choice[keys]] = -np.inf

    def __call__(self, q: Array, exploration: Exploration, count: int, first_episode_number: int) -> Episodes:
        if q.shape != self.allowed.shape:
            raise ValueError(f"this form needs a Q table of shape {self.allowed.shape}, not {q.shape}")
        room = count * self.max_steps
        episodes = Episodes(
            state=np.empty(room, dtype=np.int32),
            action=np.empty(room, dtype=np.int32),
            reward=np.empty(room),
            greedy=np.empty(room, dtype=bool),
            starts=np.zeros(count + 1, dtype=np.int64),
        )
        _play(
            self._moves, q, self.allowed, exploration, Stream.new(), self.seed, first_episode_number, episodes
        )
        state, action, reward, greedy = (steps[: episodes.starts[-1]] for steps in episodes[:-1])
        return Episodes(state, action, reward, greedy, episodes.starts)


@kernel
def _sample(moves: Moves, state: int, action: int, draw: float) -> int:
    level = moves.levels[state // 2, moves.slot[action]]
    outcome = 0
    while outcome + 1 < moves.outcomes[action, level] and draw >= moves.probability[action, level, outcome]:
        draw -= moves.probability[action, level, outcome]
        outcome += 1
    return follower(moves, state, action, level, outcome)


@entry
def _play(
    moves: Moves,
    q: Array,
    allowed: Array,
    exploration: Exploration,
    stream: Stream,
    seed: int,
    first_number: int,
    episodes: Episodes,
) -> None:
    count = len(episodes.starts) - 1
    step = 0
    for episode in range(count):
        stream.state = mix(seed, first_number + episode)
        state, cut_off = 0, step + len(episodes.state) // count
        while state // 2 < len(q) and step < cut_off:
            key = state // 2
            action, greedy = explore(q[key], allowed[key], exploration, uniform(stream))
            episodes.state[step], episodes.action[step] = key, action
            episodes.reward[step], episodes.greedy[step] = moves.reward[action], greedy
            state = _sample(moves, state, action, uniform(stream))
            step += 1
        spoiled = state != 2 * len(q)
        episodes.reward[step - 1] += moves.final_reward[int(spoiled)]
        episodes.starts[episode + 1] = step
