"""Exact analysis of one policy, which turns a decision process into an absorbing chain.

With T the chain's matrix and r its rewards, V = r + TV (Young's eq. 3.1) and the expected visits
are d = p₀ + Tᵀd. Both are solved as sparse linear systems, since T often has no eigenbasis for
eq. 3.8. Whether a policy can go on for ever is read from T's graph, with no tolerance.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csgraph, csr_array, eye_array
from scipy.sparse.linalg import splu

from sayagain.kernels import Array
from sayagain.mdp.explicit import SUM_TOLERANCE, IterationLimitError, Mdp, distances

LENGTH_TAIL = 1e-12
"""The share of dialogs that may be longer than the end of a distribution of lengths."""


@dataclass(frozen=True)
class Score:
    """A policy's exact figures. One that may never end has reward −∞ and ∞ turns."""

    reward: float
    success: float
    turns: float
    endless: float
    """The probability of never ending."""


def solver(steps: csr_array) -> Callable[[Array], Array]:
    """Return a function from b to the x with x = b + `steps` x.

    The chain must leave every state in the end.
    """
    # With each cycle's states side by side, the factors fill in only within cycles.
    order = np.argsort(csgraph.connected_components(steps, connection="strong")[1], kind="stable")
    system = (eye_array(len(order), format="csr") - steps)[order][:, order]
    factors = splu(system.T.tocsc(), permc_spec="NATURAL", diag_pivot_thresh=0.0, relax=1, panel_size=1)

    def solve(constant: Array) -> Array:
        solution = np.empty(constant.shape)
        solution[order] = factors.solve(constant[order].astype(float), trans="T")
        return solution

    return solve


class Chain:
    """A decision process under one policy, deterministic or not.

    `policy` gives each pair of `mdp` a probability. Raises `ValueError` unless a state's sum to 1.
    """

    def __init__(self, mdp: Mdp, policy: Array) -> None:
        if policy.shape != mdp.state.shape or not (policy >= 0).all():
            raise ValueError("a policy needs a probability for each pair")
        self.mdp, self.policy = mdp, policy
        if (abs(self._expected(1.0) - ~mdp.ending) > SUM_TOLERANCE).any():
            raise ValueError("a policy's probabilities must sum to 1 in each state")
        steps = mdp.steps(policy)
        self.trapped = np.isinf(distances(steps.T, mdp.ending))
        """Whether each state has no path to an ending."""
        self.endless = np.isfinite(distances(steps.T, self.trapped))
        """Whether the policy may go on for ever from each state."""
        # Stopping at the trap leaves a chain that always ends.
        self._live_policy = policy * ~self.trapped[mdp.state]
        self._steps = mdp.steps(self._live_policy)
        self._start = (np.arange(mdp.states) == mdp.start).astype(float)

    def _expected(self, by_pair: Array | float) -> Array:
        return np.bincount(self.mdp.state, self.policy * by_pair, self.mdp.states).astype(float)

    def values(self) -> Array:
        """Return V of each state (eq. 3.1), or −∞ where the policy may never end."""
        return np.where(self.endless, -np.inf, solver(self._steps)(self._expected(self.mdp.reward)))

    def visits(self) -> Array:
        """Return the expected visits to each state. For an ending or a trap, the chance of stopping there."""
        return np.maximum(solver(self._steps.T.tocsr())(self._start), 0.0)

    def score(self) -> Score:
        """Return the exact reward, success and turns from the start."""
        visits = self.visits()
        success = min(float(visits[self.mdp.success].sum()), 1.0)
        if self.endless[self.mdp.start]:
            return Score(-np.inf, success, np.inf, float(visits[self.trapped].sum()))
        reward, turns = (
            float(visits @ self._expected(each)) for each in (self.mdp.reward, self.mdp.takes_turn)
        )
        return Score(reward, success, turns, 0.0)

    def lengths(self, max_turns: int = 200_000) -> Array:
        """Return the chance of ending after exactly 0, 1, 2... turns (eq. 3.7), which sums to 1 − `endless`.

        Raises `IterationLimitError` if dialogs are still going after `max_turns`.
        """
        mdp = self.mdp
        take_free_steps = solver(mdp.steps(self._live_policy * ~mdp.takes_turn).T.tocsr())
        turn = mdp.steps(self._live_policy * mdp.takes_turn).T
        arriving, lengths = self._start, []
        for _ in range(max_turns + 1):
            present = take_free_steps(arriving)
            lengths.append(present[mdp.ending].sum())
            arriving = turn @ present
            if arriving.sum() <= LENGTH_TAIL:
                return np.array(lengths)
        raise IterationLimitError(f"some dialogs are still going after {max_turns:,} turns")
