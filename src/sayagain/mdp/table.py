"""A policy that can be deployed, as a table over what the agent sees, and its exact score."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from sayagain.errors import InputError
from sayagain.kernels import Array
from sayagain.mdp.chain import Chain, Score
from sayagain.mdp.explicit import Mdp
from sayagain.mdp.form import LEVEL_NAMES, VISIBLE_LEVELS, Action, Form
from sayagain.mdp.moves import Moves, applies, moves_of, successors
from sayagain.sets import NONE


def key_of(levels: Sequence[int]) -> int:
    return sum(level * VISIBLE_LEVELS**slot for slot, level in enumerate(levels))


@dataclass(frozen=True)
class Table:
    """A policy in which `table[key]` is the action to take. The last key, with all closed, has none."""

    actions: tuple[Action, ...]
    choice: Array
    """For each key but the last, a place in `actions`."""

    def __getitem__(self, key: int) -> Action:
        return self.actions[self.choice[key]]

    @classmethod
    def from_rule(cls, slots: int, rule: Callable[[tuple[int, ...]], Action]) -> Self:
        """Build a table by asking `rule` for an action, given each slot's level, wherever a slot is open."""
        places: dict[Action, int] = {}
        open_keys = list(product(range(VISIBLE_LEVELS), repeat=slots))[:-1]
        choice = [places.setdefault(Action(*rule(levels[::-1])), len(places)) for levels in open_keys]
        return cls(tuple(places), np.array(choice))


def score(form: Form, table: Table) -> Score:
    """Return a table's exact reward, success and turns under a form.

    Raises `InputError` if the table takes an action that the form does not allow.
    """
    moves = moves_of(form)
    return chain_of(moves, checked_choice(form, moves, table))[0].score()


def lengths(form: Form, table: Table) -> Array:
    """Return the chance that a dialog takes exactly 0, 1, 2... turns."""
    moves = moves_of(form)
    return chain_of(moves, checked_choice(form, moves, table))[0].lengths()


def checked_choice(form: Form, moves: Moves, table: Table) -> Array:
    """Return the table's choices as places in `form.actions`, refusing any that the form forbids."""
    keys = np.arange(len(moves.levels) - 1)
    if table.choice.shape != keys.shape or not np.isin(table.choice, range(len(table.actions))).all():
        raise InputError(f"a table for {len(form.slots)} slots needs {len(keys):,} choices among its actions")
    places = {action: place for place, action in enumerate(form.actions)}
    choice = np.array([places.get(action, NONE) for action in table.actions])[table.choice]
    refused = (choice == NONE) | ~applies(moves, keys, choice)
    if refused.any():
        key = int(refused.argmax())
        names = dict(enumerate(slot.name for slot in form.slots))
        act, *slots = table[key]
        about = ", ".join(names.get(slot, str(slot)) for slot in slots if slot is not None)
        raise InputError(f"{act}({about}) is not allowed when {situation(form, moves.levels[key])}")
    return choice


def situation(form: Form, levels: Sequence[int] | Array) -> str:
    """Put the slots' levels into words."""
    return ", ".join(
        f"{slot.name} is {LEVEL_NAMES[level]}" for slot, level in zip(form.slots, levels, strict=True)
    )


def chain_of(moves: Moves, choice: Array, also_from: Array | None = None) -> tuple[Chain, Array]:
    """Return the chain over the states that the choices reach from the start, and those states."""
    end = 2 * len(choice)
    reached = np.zeros(end + 2, dtype=bool)
    frontier = np.array([0]) if also_from is None else np.union1d([0], also_from)
    while len(frontier):
        reached[frontier] = True
        frontier = frontier[frontier < end]
        following = successors(moves, frontier, choice[frontier // 2])[0]
        frontier = np.unique(following[~reached[following]])
    states = np.flatnonzero(reached)
    acting = states[states < end]
    actions = choice[acting // 2]
    following, probability = successors(moves, acting, actions)
    transition = csr_array(
        (
            probability.ravel(),
            np.searchsorted(states, following.ravel()),
            np.arange(len(acting) + 1) * following.shape[1],
        ),
        shape=(len(acting), len(states)),
    )
    reward = moves.reward[actions] + transition @ final_rewards(moves, states)
    mdp = Mdp(np.arange(len(acting)), transition, reward, moves.reward[actions] < 0, states == end)
    return Chain(mdp, np.ones(len(acting))), states


def final_rewards(moves: Moves, states: Array) -> Array:
    """Return what arriving in each state pays."""
    return np.where(states // 2 == len(moves.levels) - 1, moves.final_reward[states % 2], 0.0)


def visits_by_key(moves: Moves, chain: Chain, states: Array) -> Array:
    """Return the expected visits to each open key, as [key, spoiled]."""
    visits = np.zeros(2 * len(moves.levels))
    visits[states] = chain.visits()
    return visits.reshape(-1, 2)[:-1]
