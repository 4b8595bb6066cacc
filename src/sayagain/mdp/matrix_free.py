"""Solving Young's model with compiled sweeps and no matrix.

`_choose` picks the best action in each key and `_follow` sweeps values under those picks; in turn
they are modified policy iteration.

The error bound. Let δ be the largest gap in eq. 3.4, c the cost of a turn and M the larger final
reward. Summing the gap along a policy shows that V is within δ·N of V*, where N is the expected
number of steps of the greedy or the optimal policy. At most n steps are free, and turns can cost
only what lies between M and the policy's value, so N ≤ (n·c + M − V) / (c − δ).
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sayagain.compiler.entry import entry
from sayagain.kernels import Array, kernel
from sayagain.mdp.explicit import IterationLimitError
from sayagain.mdp.form import CLOSED, HIGH, LOW, UNKNOWN, VISIBLE_LEVELS, Form
from sayagain.mdp.moves import Moves, follower, moves_of
from sayagain.mdp.table import Table, chain_of, final_rewards, visits_by_key
from sayagain.progress import Progress, quiet

# Both are shares of the largest value.
PRECISION = 1e-12
TIE = 1e-9

MAX_SWEEPS = 100_000
MAX_IMPROVEMENTS = 10
SUGGESTING_SWEEPS = 1000


@dataclass(frozen=True)
class FormOptimum:
    bound: float
    """The best value if the agent could see which closed slots are wrong."""
    error: float
    """How far `bound` can be from its true value."""
    table: Table


def optimize(form: Form, progress: Progress = quiet, max_sweeps: int = MAX_SWEEPS) -> FormOptimum:
    """Find the best value with wrong slots in view, and a table that does well without seeing them."""
    moves = moves_of(form)
    values = final_rewards(moves, np.arange(2 * len(moves.levels)))
    # Spoiled states lead only to each other, so they are solved first.
    gap = max(_solve_in_view(moves, values, spoiled, max_sweeps, progress) for spoiled in (1, 0))
    bound, cost = float(values[0]), -form.turn
    steps = (len(form.slots) * cost + max(form.success, form.wrong) - bound) / (cost - gap)
    return FormOptimum(bound, gap * steps, Table(form.actions, _deploy(moves, values, progress)))


def _solve_in_view(moves: Moves, values: Array, spoiled: int, max_sweeps: int, progress: Progress) -> float:
    """Bring the spoiled states, or the others, to V*. Returns the gap that remains in eq. 3.4."""
    choice = np.zeros(len(moves.levels) - 1, dtype=np.int64)
    trust = np.full(len(choice), 1.0 - spoiled)
    swept = 0
    while swept < max_sweeps:
        gap, size = _choose(moves, values, trust, 0.0, choice), abs(values).max()
        if gap <= PRECISION * size and gap < -moves.reward.min():
            return gap
        if not spoiled:
            progress("Solving", float(np.log(gap / max(size, gap)) / np.log(PRECISION)))
        # Early picks are soon replaced and may never end, so they get few sweeps.
        for _ in range(min(8 + swept, max_sweeps - swept)):
            swept += 1
            if _follow(moves, values, choice, spoiled) <= max(gap * 1e-4, PRECISION * size / 10):
                break
    raise IterationLimitError(f"the values have not settled after {max_sweeps:,} sweeps")


def _deploy(moves: Moves, values: Array, progress: Progress) -> Array:
    """Choose an action for each key: the optimum with cf read as cc, then better ones while they come.

    A key's actions are weighed by how often the policy arrives there with every closed slot right. That
    changes with the policy, so a new one is kept only if its exact reward is higher.
    """
    size = abs(values).max()
    trust = np.ones(len(moves.levels) - 1)
    closed = (moves.levels[:-1] == CLOSED).sum(axis=1)
    best, best_reward = np.zeros(0, dtype=np.int64), -np.inf
    for improvement in range(MAX_IMPROVEMENTS):
        progress("Improving the strategy", improvement / MAX_IMPROVEMENTS)
        choice = np.zeros(len(trust), dtype=np.int64)
        _choose(moves, values, trust, min(TIE * size, -moves.reward.min() / 1000), choice)
        chain, states = chain_of(moves, choice)
        reward = chain.score().reward
        if improvement and reward <= best_reward + TIE * size:
            break
        best, best_reward = choice, reward
        # These values only suggest the next policy, so it does no harm if they have not settled.
        for spoiled in (1, 0):
            for _ in range(SUGGESTING_SWEEPS):
                if _follow(moves, values, choice, spoiled) <= TIE * size / 100:
                    break
        visits = visits_by_key(moves, chain, states)
        right, either = visits[:, 0], visits.sum(axis=1)
        # A key that is never reached borrows from those with as many slots closed.
        typical = np.bincount(closed, right) / np.bincount(closed, either)
        trust = np.divide(right, either, out=typical[closed], where=either > 0)
    return best


class _Work(NamedTuple):
    """Room for `_choose_into`, each as long as there are keys."""

    best: Array
    keys: Array
    q: Array


def _choose(moves: Moves, values: Array, trust: Array, tie: float, choice: Array) -> float:
    """Fill `choice`, given for each key the chance that it is not spoiled. Returns the largest gap."""
    work = _Work(np.full(len(choice), -np.inf), np.empty(len(choice), dtype=np.uint32), np.empty(len(choice)))
    _choose_into(moves, values, trust, tie, choice, work)
    return float(abs(work.best - trust * values[:-2:2] - (1 - trust) * values[1:-2:2]).max())


@entry
def _choose_into(moves: Moves, values: Array, trust: Array, tie: float, choice: Array, work: _Work) -> None:
    """Find each key's best action move by move, since keys that share their outcomes hardly branch."""
    some_right = some_spoiled = False
    for right in trust:
        some_right |= right > 0
        some_spoiled |= right < 1
    # In a tie the earlier move stays, so what was heard is settled before something new is asked.
    for first_level, last_level in ((LOW, HIGH), (UNKNOWN, UNKNOWN)):
        for action in range(len(moves.slot)):
            for level in range(first_level, last_level + 1):
                if moves.outcomes[action, level] == 0:
                    continue
                keys = work.keys[: _list_keys(moves, action, level, work.keys)]
                q = work.q[: len(keys)]
                for place in range(len(keys)):
                    q[place] = moves.reward[action]
                for spoiled in range(1 - int(some_right), 1 + int(some_spoiled)):
                    for outcome in range(moves.outcomes[action, level]):
                        probability = moves.probability[action, level, outcome]
                        offset = follower(moves, spoiled, action, level, outcome)
                        for place in range(len(keys)):
                            value = probability * values[np.uint64(2 * np.int64(keys[place]) + offset)]
                            if some_right and some_spoiled:
                                value *= abs(spoiled - trust[keys[place]])
                            q[place] += value
                for place, key in enumerate(keys):
                    if q[place] > work.best[key] + tie:
                        work.best[key], choice[key] = q[place], action


@kernel
def _list_keys(moves: Moves, action: int, level: int, keys: Array) -> int:
    """Fill `keys` with those in which the move applies, in rising order, and count them."""
    keys[0] = level * VISIBLE_LEVELS ** moves.slot[action]
    count = 1
    for slot in range(moves.levels.shape[1]):
        if slot != moves.slot[action] and slot != moves.other[action]:
            for free_level in range(1, VISIBLE_LEVELS):
                copy, shift = keys[free_level * count :], free_level * VISIBLE_LEVELS**slot
                for place in range(count):
                    copy[place] = keys[place] + shift
            count *= VISIBLE_LEVELS
    return count


@entry
def _follow(moves: Moves, values: Array, choice: Array, spoiled: int) -> float:
    """Sweep eq. 3.1 once in place, from the end of the dialog back, and return the largest change."""
    largest = 0.0
    for key in range(len(choice) - 1, -1, -1):
        state, action = 2 * key + spoiled, choice[key]
        level = moves.levels[key, moves.slot[action]]
        change = moves.reward[action] - values[state]
        for outcome in range(moves.outcomes[action, level]):
            following = np.uint64(follower(moves, state, action, level, outcome))
            change += moves.probability[action, level, outcome] * values[following]
        # Summing a move's repeats at once saves the sweeps that they would take.
        values[state] += change * moves.tries[action, level]
        largest = max(largest, abs(change))
    return largest
