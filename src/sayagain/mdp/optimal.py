"""The best policy that ends, by value iteration (Young's eq. 4.1) or policy iteration.

Without a discount, a small change between sweeps says nothing of the error. So both methods stop on
a certificate: a policy π that ends, evaluated exactly, on which no action improves. Then Vπ ≥ r + TVπ
for every action; applying that along any policy μ that ends gives Vπ ≥ Vμ, so Vπ = V*. The error of
value iteration is its distance from Vπ. Improvements below `ROUNDING` of the largest value count as
none, so π is exactly optimal for rewards that differ from the given ones by at most that much.

Both start from a policy that ends and change an action only for a strict gain. A loop that appears
must then pay on every round, which is how an unbounded problem is recognized.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from sayagain.kernels import Array
from sayagain.mdp.chain import Chain
from sayagain.mdp.explicit import EndlessError, IterationLimitError, Mdp, distances

ROUNDING = 1e-12


@dataclass(frozen=True)
class Optimum:
    values: Array
    q: Array
    """Q of each pair."""
    policy: Array
    error: float
    """How far any of `values` or `q` can be from V* or Q*, rounding aside."""


def value_iteration(mdp: Mdp, tolerance: float = 1e-9, max_sweeps: int = 100_000) -> Optimum:
    """Find V*, Q* and the best policy that ends, to within `tolerance`, by sweeps of eq. 4.1.

    Raises `EndlessError` if no best policy ends, and `IterationLimitError` after `max_sweeps`.
    """
    pairs = _ending_pairs(mdp)
    previous = _evaluate(mdp, pairs)
    for count, (values, chosen) in enumerate(islice(sweeps(mdp, previous, pairs), max_sweeps), 1):
        # An exact evaluation is dear, so it is tried only when it may succeed, or to notice a loop.
        if abs(values - previous).max() <= tolerance or count.bit_count() == 1:
            exact = _evaluate(mdp, chosen)
            error = float(abs(exact - values).max())
            if error <= tolerance and (_improve(mdp, mdp.q(exact), chosen) == chosen).all():
                return Optimum(values, mdp.q(values), mdp.deterministic(chosen), error)
        previous = values
    raise IterationLimitError(f"value iteration is not within {tolerance:g} after {max_sweeps:,} sweeps")


def sweeps(mdp: Mdp, values: Array, pairs: Array) -> Iterator[tuple[Array, Array]]:
    """Apply eq. 4.1 without end, and yield the values and each state's best pair after every sweep."""
    while True:
        q = mdp.q(values)
        pairs = _improve(mdp, q, pairs)
        values = np.zeros(mdp.states)
        values[~mdp.ending] = q[pairs]
        yield values, pairs


def policy_iteration(mdp: Mdp, max_rounds: int = 1000) -> Optimum:
    """Find V*, Q* and the best policy that ends, by evaluating and improving a policy in turn.

    Raises `EndlessError` if no best policy ends, and `IterationLimitError` after `max_rounds`.
    """
    pairs = _ending_pairs(mdp)
    for _ in range(max_rounds):
        values = _evaluate(mdp, pairs)
        q = mdp.q(values)
        better = _improve(mdp, q, pairs)
        if (better == pairs).all():
            return Optimum(values, q, mdp.deterministic(pairs), 0.0)
        pairs = better
    raise IterationLimitError(f"policy iteration still improves after {max_rounds:,} rounds")


def _improve(mdp: Mdp, q: Array, pairs: Array) -> Array:
    best = mdp.best_pairs(q)
    return np.where(q[best] > q[pairs] + ROUNDING * abs(q[pairs]).max(initial=0.0), best, pairs)


def _evaluate(mdp: Mdp, pairs: Array) -> Array:
    chain = Chain(mdp, mdp.deterministic(pairs))
    if chain.trapped.any():
        raise EndlessError(f"from state {chain.trapped.argmax()}, going on for ever pays without limit")
    return chain.values()


def _ending_pairs(mdp: Mdp) -> Array:
    """Return a policy that ends: in each state, the action likeliest to come nearer to an ending."""
    distance = distances(mdp.steps(np.ones(len(mdp.state))).T, mdp.ending)
    if np.isinf(distance).any():
        raise EndlessError(f"no policy ends from state {np.isinf(distance).argmax()}")
    entries = mdp.transition.tocoo()
    nearer = distance[entries.col] < distance[mdp.state[entries.row]]
    return mdp.best_pairs(np.bincount(entries.row, entries.data * nearer, len(mdp.state)))
