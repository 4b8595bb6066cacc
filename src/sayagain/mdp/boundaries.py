"""Where to cut scores into low, medium and high, and what having scores is worth (Young, section 7)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement

import numpy as np

from sayagain.errors import InputError
from sayagain.kernels import Array
from sayagain.mdp.form import HELD, Form, FormSlot
from sayagain.mdp.matrix_free import TIE, optimize
from sayagain.mdp.table import score
from sayagain.progress import Progress, quiet

MAX_BINS = 32
EXHAUSTIVE_SLOTS = 4
"""A larger form tries every cut on its two halves, and only the best few on the whole."""
FINALISTS = 3

Cuts = tuple[int, int]
"""The first bin of medium, and the first of high."""


@dataclass(frozen=True)
class Boundaries:
    cuts: Cuts
    form: Form
    """The form with the statistics that these cuts give."""
    reward: float
    reward_without_scores: float
    """The best reward with every result at one level."""

    @property
    def worth(self) -> float:
        return self.reward - self.reward_without_scores


def best_boundaries(form: Form, joints: Sequence[Array], progress: Progress = quiet) -> Boundaries:
    """Find the cuts, shared by all slots, that give the deployable policy its highest reward.

    Each slot's joint is [bin, (right, wrong)], as probabilities or counts, with scores rising. It replaces
    the slot's P(l|a) and P(err|l). How often a confirmation is misheard does not depend on the cuts, and
    stays as `form` has it.

    Returns the cuts, the form that they give, and its reward with and without scores. Raises `InputError`
    unless every slot has such a table, over the same bins and at most 32 of them.
    """
    joints = _checked(form, joints)
    bins = len(joints[0])
    one_level = bins, bins
    # Low may also receive refused values, so it keeps at least one bin to give them an error rate.
    candidates = [cuts for cuts in combinations_with_replacement(range(1, bins + 1), 2) if cuts != one_level]

    def reward(cuts: Cuts, part: slice = slice(None)) -> float:
        whole = with_cuts(form, joints, cuts)
        solved = replace(whole, slots=whole.slots[part])
        return score(solved, optimize(solved).table).reward

    if len(form.slots) > EXHAUSTIVE_SLOTS:
        middle, screened = len(form.slots) // 2, {}
        for number, cuts in enumerate(candidates):
            progress("Screening boundaries", number / len(candidates))
            screened[cuts] = reward(cuts, slice(middle)) + reward(cuts, slice(middle, None))
        candidates = sorted(screened, key=screened.__getitem__, reverse=True)[:FINALISTS]

    plain = reward(one_level)
    best, best_reward = one_level, plain
    for number, cuts in enumerate(candidates):
        progress("Choosing boundaries", number / len(candidates))
        if (tried := reward(cuts)) > best_reward + TIE * abs(best_reward):
            best, best_reward = cuts, tried
    return Boundaries(best, with_cuts(form, joints, best), best_reward, plain)


def with_cuts(form: Form, joints: Sequence[Array], cuts: Cuts) -> Form:
    """Return the form with each slot's levels taken from its joint."""
    return replace(form, slots=tuple(cut(*each, cuts) for each in zip(form.slots, joints, strict=True)))


def cut(slot: FormSlot, joint: Array, cuts: Sequence[float]) -> FormSlot:
    """Return a slot with its levels taken from its joint.

    A cut may fall inside a bin, over which scores are taken to spread evenly.
    """
    below = np.vstack([[0.0, 0.0], joint.cumsum(axis=0)]) / joint.sum()
    ends = [0, *cuts, len(joint)]
    right, wrong = (np.diff(np.interp(ends, np.arange(len(below)), column)) for column in below.T)
    share, error = right + wrong, np.full(len(HELD), wrong.sum())
    for level in np.flatnonzero(share):  # one that never occurs takes the error rate of the one below
        error[level:] = wrong[level] / share[level]
    shares = tuple(share.tolist())
    return replace(slot, error=tuple(error.tolist()), ask=shares, ask_again=shares, ask_confirm=shares)


def _checked(form: Form, joints: Sequence[Array]) -> list[Array]:
    arrays = [np.asarray(joint, dtype=float) for joint in joints]
    if len(arrays) != len(form.slots) or any(joint.shape != (len(arrays[0]), 2) for joint in arrays):
        raise InputError("each slot needs a table of right and wrong results, over the same bins of score")
    if len(arrays[0]) > MAX_BINS:
        raise InputError(f"scores have {len(arrays[0])} bins, and the limit is {MAX_BINS}")
    if not all((joint >= 0).all() and 0 < joint.sum() < np.inf for joint in arrays):
        raise InputError("a slot's right and wrong results must be probabilities or counts, not all 0")
    return arrays
