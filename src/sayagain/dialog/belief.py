"""What the agent knows in one call."""

from typing import Annotated, NamedTuple

import numpy as np

from sayagain.acts import ACTS
from sayagain.dialog.evidence import N_BEST
from sayagain.inputs.limits import PARTS, REPEAT_MEMORY
from sayagain.kernels import Array, Int64, Record, fill, kernel
from sayagain.models.digits import RESULTS
from sayagain.models.tables import NEIGHBORS, Model
from sayagain.sets import NONE, SlotSet

ADDED_BY_HEARING = NEIGHBORS + N_BEST + 2
CANDIDATES = ADDED_BY_HEARING + 17
OFFERS = 12
"""How many values of a slot the agent remembers having put to the caller."""
SAMPLE = 96
"""How many matching records are kept."""
MATCH_WORDS = 32

LIKELIEST, LAST_HEARD, LAST_NOT_REFUSED = range(3)
"""Which value the agent holds for a slot. Hand-written rules and the papers' states use the last two."""


class PartBelief(Record):
    """Weights, proportional to probability, for a few candidates, the other listed values, and none.

    Past the `count`, `weights`, `times_heard` and `noted` are zero.
    """

    count: int
    present: Int64
    """Bit `value % 64` is set for each candidate, which spares most searches."""
    others_prior: float
    others_level: float
    """Each other listed value weighs its prior times this."""
    unlisted: float
    total: float
    best: int
    second: int
    """Positions among the candidates."""

    proposed: int
    """Scratch: the value to hold next."""
    held: int
    """The value that the agent would confirm or commit."""
    held_score: float
    held_probability: float
    runner_up: int
    offered: Annotated[Array, int, OFFERS]
    hearings: int
    last_heard: int
    last_method: int
    results: int
    """By that method. As many as the vocabulary's `memory` are kept, in a ring."""
    earlier: Annotated[Array, int, REPEAT_MEMORY]
    earlier_bins: Annotated[Array, np.int8, REPEAT_MEMORY]
    mentioned_at: int
    """The turn."""
    trials: int
    errors: float
    """How many of the trials went wrong, as far as we can tell."""
    difficulty: float
    """The caller's, by the rest of the call, when the weights last allowed for it."""

    # The candidates come after the fields that every turn reads, so that those share cache lines.
    values: Annotated[Array, int, CANDIDATES]
    priors: Annotated[Array, float, CANDIDATES]
    weights: Annotated[Array, float, CANDIDATES]
    fits: Annotated[Array, float, CANDIDATES]
    """Scratch: the likelihood of the current mention."""
    times_heard: Annotated[Array, np.int16, CANDIDATES]
    """Repeats aside."""
    noted: Annotated[Array, np.int8, CANDIDATES]
    """Heard or answered about, so not to be forgotten."""

    # For a slot of several parts.
    firm: bool
    tallied: int
    tally: Annotated[Array, np.int8, RESULTS]
    """See `tallies`."""
    trying: int
    weight_before: float
    best_after: float
    total_after: float
    """Scratch, for the search in `combinations`."""


class SlotBelief(Record):
    probability: float
    """That the held value is right."""
    runner_up_probability: float
    unlisted_probability: float
    score: float
    """The recognizer's, for the held value; NaN if it has none."""
    prompts: int
    piece_start: int
    piece_end: int
    """The doubtful run of parts."""
    has_rival: bool
    """There is a runner-up, and the caller was heard to say it or the best."""
    uses: Annotated[Array, np.int16, ACTS]

    offers: int
    """Ever made. The last OFFERS are kept, in a ring."""
    offer_weight: Annotated[Array, float, OFFERS]
    """For a slot of several parts, the factor that answers have put on the whole combination."""
    offer_answer: Annotated[Array, int, OFFERS]
    offer_bin: Annotated[Array, int, OFFERS]
    offer_refused: Annotated[Array, np.int8, OFFERS]
    last_answer: int
    last_answer_bin: int

    # Scratch for the current turn.
    offer: int
    """Where the value read out is remembered."""
    mentioned_parts: int
    says: float
    says_if_held: float
    """The chance that the caller named the value, were it another than the held one, or that one."""
    answer_if_right: float
    answer_if_wrong: float
    unsaid_ratio: float
    right_so_far: float


class CallBelief(Record):
    holding: int
    penalty: float
    """What the strategy adds to the cost of a wrong call."""
    turns: int
    misses: int
    """In a row; see `Task.max_misses`."""
    held: SlotSet
    known: SlotSet
    accepted: SlotSet
    confirmed: SlotSet
    """The caller said yes to the held value, and nothing since has put that in doubt."""
    disputed: SlotSet
    """The caller said no to the held value, alone or among others, and that is not yet explained."""
    unanswered: bool
    """The last prompt asked for a yes or no, and nothing was heard. That must not pass for a yes."""
    referred: SlotSet
    """Prompted for or heard at least once."""
    current: int
    """The slot that the last prompt was chiefly about."""
    mentioned: SlotSet
    contradicted: SlotSet
    """In the last turn: named at all, and named with another value than the held one."""
    answer_bin: int
    answer_if_yes: float
    answer_if_no: float
    """Of the last turn's answer: its score's bin, and its likelihood for each word on a first try."""
    heard_score: float
    """CL of eq. 28 for the last turn."""
    errors: float
    usual_errors: float
    """Errors so far, and what an average caller would have had."""
    lost_place: float
    """The chance that the caller has lost track of the dialog."""

    matches: int
    sampled: int
    matches_stale: bool
    queried: bool
    relaxed: SlotSet
    """Already offered for relaxing."""
    narrows_most: int
    """The empty slot that best tells the matches apart."""
    sample: Annotated[Array, int, SAMPLE]
    match_bits: Annotated[Array, np.int64, MATCH_WORDS]
    combination: Annotated[Array, int, PARTS]
    """These two are scratch."""


class Belief(NamedTuple):
    call: CallBelief
    slots: Array
    parts: Array


def new_belief(model: Model) -> Belief:
    return Belief(CallBelief.new(), SlotBelief.zeros(len(model.slots)), PartBelief.zeros(len(model.parts)))


@kernel
def forget_part(part: PartBelief, unlisted: float) -> None:
    """Back to the prior."""
    part.count, part.present, part.best, part.second = 0, 0, NONE, NONE
    part.others_prior, part.others_level, part.unlisted, part.total = 1.0, 1.0 - unlisted, unlisted, 1.0
    part.held, part.held_score, part.held_probability, part.runner_up = NONE, np.nan, 0.0, NONE
    part.hearings, part.last_heard, part.last_method, part.results = 0, NONE, NONE, 0
    part.mentioned_at, part.trials, part.errors, part.difficulty = NONE, 0, 0.0, 1.0
    part.firm, part.tallied = False, 0
    fill(part.weights, 0.0)
    fill(part.times_heard, 0)
    fill(part.noted, False)


@kernel
def forget_all(model: Model, belief: Belief, holding: int) -> None:
    call = belief.call
    call.holding, call.turns, call.current, call.unanswered = holding, 0, NONE, False
    call.held, call.known, call.accepted, call.confirmed, call.disputed = 0, 0, 0, 0, 0
    call.misses = 0
    call.referred, call.mentioned, call.contradicted, call.relaxed = 0, 0, 0, 0
    call.heard_score, call.errors, call.usual_errors, call.lost_place = 0.0, 0.0, 0.0, 0.0
    call.matches, call.sampled, call.matches_stale, call.queried = 0, 0, True, False
    for index in range(len(model.slots)):
        slot, layout = belief.slots[index], model.slots[index]
        slot.probability, slot.runner_up_probability, slot.unlisted_probability = 0.0, 0.0, layout.unlisted
        slot.score, slot.prompts, slot.offers, slot.last_answer, slot.last_answer_bin = (
            np.nan,
            0,
            0,
            NONE,
            NONE,
        )
        slot.piece_start, slot.piece_end = layout.first_part, layout.end_part
        slot.has_rival = False
        fill(slot.uses, 0)
        for part in range(layout.first_part, layout.end_part):
            forget_part(belief.parts[part], layout.unlisted)


@kernel
def difficulty(model: Model, call: CallBelief, more_errors: float) -> float:
    """This caller's error rate over the average caller's: the mean of a gamma posterior.

    A goal that would mean `more_errors` so far than we expect makes the next error likelier too.
    """
    steadiness = model.channel.steadiness
    return (steadiness + call.errors + more_errors) / (steadiness + call.usual_errors)
