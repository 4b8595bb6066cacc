"""The single changes to a policy that gain most (Young, section 7: improving an existing strategy).

Taking action a in key s, and nothing else new, gains Σ d'(s)·(Q(s, a) − V(s)), where d' counts visits
under the changed policy. With N[x, s] the old policy's expected visits to s from x, the formula of
Sherman and Morrison gives d'(s) = d(s) / (N[s, s] − Σₓ T(x, a, s)·N[x, s]). So every gain is exact,
and no changed policy has to be solved.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from sayagain.errors import InputError
from sayagain.kernels import Array
from sayagain.mdp.chain import solver
from sayagain.mdp.form import CLOSED, Action, Form
from sayagain.mdp.matrix_free import TIE
from sayagain.mdp.moves import Moves, applies, moves_of, successors
from sayagain.mdp.table import Table, chain_of, checked_choice, final_rewards, situation, visits_by_key

_COLUMNS_AT_ONCE = 256


@dataclass(frozen=True)
class TableChange:
    levels: tuple[int, ...]
    """Each slot's level where the change applies."""
    old: Action
    new: Action
    gain: float
    """In expected reward, if this change alone is made. Gains do not add up."""


def best_changes(form: Form, table: Table, count: int = 10) -> list[TableChange]:
    """Find the `count` single changes to a table that gain most under a form.

    Returns them with their exact gains, largest first, and no more than one for each key. Raises
    `InputError` if the table takes an action that the form does not allow, or may never end.
    """
    moves = moves_of(form)
    choice = checked_choice(form, moves, table)
    chain, states = chain_of(moves, choice)
    if chain.trapped.any():
        place = situation(form, moves.levels[states[chain.trapped][-1] // 2])
        raise InputError(f"the strategy never ends once {place}")
    visits = visits_by_key(moves, chain, states)
    everywhere, states = chain_of(moves, choice, also_from=np.arange(2 * len(choice)))
    values = everywhere.values() + final_rewards(moves, states)

    keys, actions, gains = _gains_at_old_visits(moves, values, visits)
    gains *= _visit_ratios(moves, choice, everywhere.endless[::2], keys, actions)
    ranked = np.argsort(-gains, kind="stable")
    best_of_each_key = ranked[np.sort(np.unique(keys[ranked], return_index=True)[1])]
    return [
        TableChange(
            tuple(moves.levels[keys[at]].tolist()),
            table[keys[at]],
            form.actions[actions[at]],
            float(gains[at]),
        )
        for at in best_of_each_key[:count]
    ]


def _gains_at_old_visits(moves: Moves, values: Array, visits: Array) -> tuple[Array, Array, Array]:
    """Return the keys and actions that gain at all, and Σ d(s)·(Q(s, a) − V(s)) for each."""
    reached = np.flatnonzero(visits.sum(axis=1))
    rounding = TIE * abs(values[2 * reached]).max()
    found = []
    for action in range(len(moves.slot)):
        keys = reached[applies(moves, reached, np.full(len(reached), action))]
        actions, gains = np.full(len(keys), action), np.zeros(len(keys))
        for spoiled in (0, 1):
            following, probability = successors(moves, 2 * keys + spoiled, actions)
            q = moves.reward[action] + (probability * values[following]).sum(axis=1)
            with np.errstate(invalid="ignore"):  # no visits to an endless state give NaN, which is dropped
                gains += visits[keys, spoiled] * (q - values[2 * keys + spoiled])
        gaining = gains > rounding * visits[keys].sum(axis=1)
        found.append((keys[gaining], actions[gaining], gains[gaining]))
    keys, actions, gains = map(np.concatenate, zip(*found, strict=True))
    return keys, actions, gains


def _visit_ratios(moves: Moves, choice: Array, endless: Array, keys: Array, actions: Array) -> Array:
    """Return d'(s) / d(s) for each change.

    A dialog returns to s only through its *block*: the keys with the same slots closed.
    """
    blocks = (moves.levels == CLOSED) @ 2 ** np.arange(moves.levels.shape[1])
    ratios = np.empty(len(keys))
    for block in np.unique(blocks[keys]):
        members = np.flatnonzero((blocks == block) & ~endless)
        visits_to = solver(_steps_among(moves, members, members, choice[members]))
        changes = np.flatnonzero(blocks[keys] == block)
        targets, columns = np.unique(np.searchsorted(members, keys[changes]), return_inverse=True)
        for first in range(0, len(targets), _COLUMNS_AT_ONCE):
            old_visits = visits_to(
                np.arange(len(members))[:, None] == targets[first : first + _COLUMNS_AT_ONCE]
            )
            now = columns // _COLUMNS_AT_ONCE == first // _COLUMNS_AT_ONCE
            batch, column = changes[now], columns[now] - first
            steps = _steps_among(moves, members, keys[batch], actions[batch]).tocoo()
            returns = np.bincount(
                steps.row, steps.data * old_visits[steps.col, column[steps.row]], len(batch)
            )
            ratios[batch] = 1 / (old_visits[targets[columns[now]], column] - returns)
    return ratios


def _steps_among(moves: Moves, members: Array, keys: Array, actions: Array) -> csr_array:
    """Return the chance of arriving at each of `members`, for each key and action."""
    following, probability = successors(moves, 2 * keys, actions)
    rows, outcomes = np.nonzero(np.isin(following // 2, members) & (probability > 0))
    columns = np.searchsorted(members, following[rows, outcomes] // 2)
    return csr_array((probability[rows, outcomes], (rows, columns)), shape=(len(keys), len(members)))
