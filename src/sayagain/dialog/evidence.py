"""Evidence about one part, as candidates with likelihood ratios, and Bayes' rule for it.

A candidate g has the ratio L(g) = P(what was heard | the caller named g) / P(the same | they named nothing).
With s the chance that the caller would name the part at this prompt, each weight is multiplied by

    s · L(g) + (1 − s).

A caller may also have just changed their mind, with chance m. That adds m · prior(g) · L(g) times the old
total, where L leaves out any chance of a repeated result, since the words are new.

Nothing here knows where the ratios came from or what kind of slot the part belongs to.
"""

from typing import Annotated, NamedTuple

import numpy as np

from sayagain.dialog.belief import CANDIDATES, PartBelief
from sayagain.dialog.candidates import admit, append, find
from sayagain.kernels import Array, Record, kernel, subroutine
from sayagain.sets import NONE


class Evidence(Record):
    count: int
    present: int
    latest: Annotated[Array, np.uint8, 64]
    values: Annotated[Array, int, CANDIDATES]
    """At most MOST_NEW of them may be new to the part. What was heard, if anything, comes first."""
    priors: Annotated[Array, float, CANDIDATES]
    ratios: Annotated[Array, float, CANDIDATES]
    other: float
    """The ratio for each other listed value."""
    unlisted: float
    """The ratio for a value that is on no list."""
    not_meant: float
    """What is added to every ratio because the words may not have been meant as a value."""
    least_prior: float
    """As a new wish, the first candidate is taken to be no rarer than this, since the caller named it."""
    first_repeat: float
    other_repeat: float
    """How much of the first candidate's ratio, and of any other's, is an earlier result coming again."""


class NamingChances(NamedTuple):
    """How likely the caller was to name a part in this turn."""

    usual: float
    if_held: float
    """The same, if the agent holds the value that they want. A right value is seldom said again."""
    change_of_mind: float


@kernel
def begin_evidence(evidence: Evidence, other: float, unlisted: float) -> None:
    """Start afresh, with no candidates."""
    evidence.count, evidence.present, evidence.other, evidence.unlisted = 0, 0, other, unlisted
    evidence.not_meant = evidence.least_prior = evidence.first_repeat = evidence.other_repeat = 0.0


@kernel
def add_candidate(evidence: Evidence, value: int, prior: float, ratio: float) -> int:
    """Append a value that the evidence does not yet have, and return its place."""
    place = append(evidence, value)
    evidence.priors[place], evidence.ratios[place] = prior, ratio
    return place


@kernel
def ratio_of(evidence: Evidence, value: int) -> float:
    place = find(evidence, value)
    return evidence.other if place == NONE else evidence.ratios[place]


@subroutine
def apply_evidence(part: PartBelief, evidence: Evidence, chances: NamingChances) -> None:
    """Multiply a part's weights by their likelihoods. Call `make_room` before gathering the evidence."""
    named, if_held = chances.usual, chances.if_held
    not_meant = evidence.not_meant * max(named, if_held, chances.change_of_mind)
    unnamed = 1.0 - named + not_meant
    # All is divided by the other values' likelihood, so that their weights need not be touched.
    scale = 1.0 / (named * evidence.other + unnamed)
    for place in range(evidence.count):
        at = admit(part, evidence.values[place], evidence.priors[place])
        part.weights[at] *= (named * evidence.ratios[place] + unnamed) * scale
    part.unlisted *= (named * evidence.unlisted + unnamed) * scale
    part.total *= scale
    if if_held != named and part.held != NONE:
        ratio = ratio_of(evidence, part.held)
        likelihood = if_held * ratio + 1.0 - if_held + not_meant
        part.weights[find(part, part.held)] *= likelihood / (named * ratio + unnamed)
    if chances.change_of_mind > 0.0:
        changed = chances.change_of_mind * part.total
        for at in range(part.count):
            value = part.values[at]
            repeat = evidence.first_repeat if value == evidence.values[0] else evidence.other_repeat
            prior = max(part.priors[at], evidence.least_prior if value == evidence.values[0] else 0.0)
            part.weights[at] += changed * prior * max(ratio_of(evidence, value) - repeat, 0.0)
        part.others_level += changed * (evidence.other - evidence.other_repeat)
