"""Solve Young's model without a matrix, beside building a SciPy matrix and iterating on it.

python benchmarks/solve.py
"""

import resource
import sys
import time

import numpy as np

from sayagain.experiments.young import paper_form
from sayagain.mdp.matrix import explicit_model
from sayagain.mdp.solve import solve_form

REPEATS = 3


def with_matrix(form):
    """Eq. 4.1 until no value moves by 1e-6: a looser stop than `solve` has, and no policy."""
    mdp = explicit_model(form)[0]
    acting = np.flatnonzero(~mdp.ending)
    firsts = mdp.first_pair[acting]
    values = np.zeros(mdp.states)
    while True:
        best = np.maximum.reduceat(mdp.q(values), firsts)
        change = abs(best - values[acting]).max()
        values[acting] = best
        if change <= 1e-6:
            return values[mdp.start]


def without_matrix(form):
    """All of `solve`: the bound, the deployable policy, its score, its lengths and its words."""
    return solve_form(form).bound


def timed(function, form):
    started = time.process_time()
    return function(form), time.process_time() - started


def main():
    without_matrix(paper_form("good", 2))  # compiles
    for recognizer in ("good", "degraded"):
        _, seconds = timed(without_matrix, paper_form(recognizer, 8))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        print(f"8 slots, {recognizer}: {seconds:.1f} s, peak memory so far {peak / 1e6:.0f} MB")
    for recognizer in ("near_perfect", "good", "degraded"):
        form = paper_form(recognizer, 7)
        runs = np.array([(*timed(without_matrix, form), *timed(with_matrix, form)) for _ in range(REPEATS)])
        bound, ours, matrix_bound, theirs = np.median(runs, axis=0)
        print(
            f"7 slots, {recognizer}: solve {ours:.2f} s, matrix {theirs:.2f} s, "
            f"{theirs / ours:.1f} times faster; bounds {bound:.6f} and {matrix_bound:.6f}"
        )


if __name__ == "__main__":
    main()
