"""What the agent knows in one call. Only the tracker writes here, and all of it lasts from turn to turn."""

from typing import Annotated, NamedTuple

import numpy as np

from sayagain.acts import ACTS
from sayagain.kernels import Array, Record, fill, kernel, subroutine
from sayagain.models.tables import MOST_REMEMBERED, Model
from sayagain.sets import NONE, SlotSet, bit

CANDIDATES = 80
OFFERS = 12
"""How many values of a slot the agent remembers having put to the caller."""
SAMPLE = 96
"""How many of a search's matching records are kept."""

LIKELIEST, LAST_HEARD, LAST_NOT_REFUSED = range(3)
"""Which value the agent holds for a slot. Hand-written rules and the papers' states use the last two."""


class PartBelief(Record):
    """A weight for each of a few candidates, for the other listed values together, and for none of them.

    A value's probability is its weight over `total`.
    """

    count: int
    present: int
    latest: Annotated[Array, np.uint8, 64]
    """With `present`, an index of the candidates; see `candidates.find`."""
    others_prior: float
    others_level: float
    """Each listed value that is not a candidate weighs its prior times this."""
    unlisted: float
    total: float
    best: int
    second: int
    """The positions of the two heaviest candidates."""

    held: int
    """The value that the agent would confirm or commit."""
    held_score: float
    """The score with which it was last heard. NaN if it had none, or is held only by inference."""
    held_probability: float
    offered: Annotated[Array, int, OFFERS]
    """This part of each value in the slot's ring of offers."""

    hearings: int
    """How often the part was mentioned, repeats included."""
    last_heard: int
    last_method: int
    results: int
    """How many results or losses there have been by that method. The latest are in the ring `earlier`."""
    earlier: Annotated[Array, int, MOST_REMEMBERED]
    earlier_bins: Annotated[Array, np.int8, MOST_REMEMBERED]
    earlier_clarities: Annotated[Array, np.float32, MOST_REMEMBERED]
    firm: bool
    """It has been heard with little doubt that the words were meant for this position."""
    trials: int
    """How many results were no repeat, and so say something of how hard the caller is."""
    errors: float
    """How many of the trials went wrong, as far as we can tell."""
    difficulty: float
    """The caller's difficulty, judged without this part, as the weights last allowed for it."""

    # The candidates come after the fields that every turn reads, so that those share cache lines.
    values: Annotated[Array, int, CANDIDATES]
    priors: Annotated[Array, float, CANDIDATES]
    weights: Annotated[Array, float, CANDIDATES]
    times_heard: Annotated[Array, np.int16, CANDIDATES]
    """How often each candidate was heard afresh, and not as an earlier result coming again."""
    standing: Annotated[Array, np.int8, CANDIDATES]
    """See `candidates.INFERRED`."""


class SlotBelief(Record):
    probability: float
    """The chance that the held value is right."""
    runner_up: int
    """A value that `choose` could offer beside the held one, or NONE."""
    runner_up_probability: float
    unlisted_probability: float
    score: float
    """The lowest `held_score` of its parts, or NaN."""
    piece_start: int
    piece_end: int
    """The doubtful run of parts."""
    prompts: int
    """How many prompts have been about the slot."""
    uses: Annotated[Array, np.int16, ACTS]
    """How many of those prompts were each act."""
    setbacks: int
    """How many of them got nowhere; see `manners`."""
    best_probability: float
    heard_parts: int
    """How far the slot has ever come: the highest `probability`, and the most parts heard."""
    clashes: int
    """How often its value was dropped for being another slot's."""
    nearly_matched: bool
    """Some mention of it was only a near match."""

    offers: int
    """How many values were ever put to the caller. The last OFFERS are kept, in a ring."""
    offer_weight: Annotated[Array, float, OFFERS]
    """In a slot of several parts, the factor that answers have put on the whole value."""
    offer_answer: Annotated[Array, int, OFFERS]
    offer_bin: Annotated[Array, int, OFFERS]
    offer_refusals: Annotated[Array, np.int16, OFFERS]
    """How often the caller has refused it since they last agreed to it."""
    offer_checks: Annotated[Array, np.int16, OFFERS]
    offer_read_backs: Annotated[Array, np.int16, OFFERS]
    """How often they have replied to a check of it alone, and to one with other values."""
    last_answer: int
    last_answer_bin: int


class CallBelief(Record):
    holding: int
    """LIKELIEST, LAST_HEARD or LAST_NOT_REFUSED."""
    costly: SlotSet
    """The slots whose wrong value costs so much that they may be checked again after one yes."""
    turns: int
    misses: int
    """Replies in a row with nothing understood, where silence counts twice; see `Task.max_misses`."""
    required: SlotSet
    """The slots that the call needs now: those that are not optional, skipped or ruled out by `when`."""
    skipped: SlotSet
    held: SlotSet
    """The slots for which the agent holds a whole value."""
    dormant: SlotSet
    """There is a whole value, but it is not held, since the slot's `when` is not met."""
    clashed: SlotSet
    """The last reply gave these slots one value, which `distinct` forbids."""
    stalled: SlotSet
    """The slot has had all its setbacks."""
    known: SlotSet
    """The host gave the value."""
    accepted: SlotSet
    confirmed: SlotSet
    """The caller said yes to the held value, and nothing since has put that in doubt."""
    agreed: SlotSet
    """The confirmed slots whose yes was clear, and that may not be checked again."""
    has_agreed_to_all: bool
    """The last reply was a clear yes to a read-back."""
    disputed: SlotSet
    """The caller said no to the held value, alone or among others, and that is not yet explained."""
    guessed: SlotSet
    """The held value was not plainly said, or was refused, so it needs a yes however likely it is."""
    unsaid: SlotSet
    """The guessed slots whose held value was never heard at all."""
    unanswered: bool
    """The last prompt asked for a yes or no, and nothing was heard. That must not pass for a yes."""
    referred: SlotSet
    """The slot was prompted for or heard at least once."""
    current: int
    """The slot that the last prompt was about."""
    heard_score: float
    """The mean score of the last reply, which is CL of eq. 28."""
    errors: float
    usual_errors: float
    """The errors so far, and how many an average caller would have had."""
    lost_place: float
    """The chance that the caller has lost track of the dialog."""

    matches: int
    """How many of a search's records match the held values. The first `sampled` are in `sample`."""
    sampled: int
    sample: Annotated[Array, int, SAMPLE]
    matches_stale: bool
    queried: bool
    relaxed: SlotSet
    """The caller has been asked to give up this wish."""
    narrows_most: int
    """The empty slot that best tells the matches apart."""


class Belief(NamedTuple):
    call: CallBelief
    slots: Array
    parts: Array


def new_belief(model: Model) -> Belief:
    return Belief(CallBelief.new(), SlotBelief.zeros(len(model.slots)), PartBelief.zeros(len(model.parts)))


@kernel
def reset_to_prior(model: Model, belief: Belief, holding: int) -> None:
    """Forget everything, as at the start of a call."""
    call = belief.call
    call.holding, call.turns, call.misses, call.current, call.unanswered = holding, 0, 0, NONE, False
    call.required, call.has_agreed_to_all = model.form.required, False
    call.referred = call.clashed = 0
    call.heard_score = call.errors = call.usual_errors = call.lost_place = 0.0
    call.matches = call.sampled = 0
    for index in range(len(model.slots)):
        forget_slot(model, belief, index)


@kernel
def forget_slot(model: Model, belief: Belief, index: int) -> None:
    """Forget all about one slot, as if it had never come up."""
    call, slot, others = belief.call, belief.slots[index], ~bit(index)
    call.skipped &= others
    call.stalled &= others
    call.relaxed &= others
    slot.prompts = slot.offers = slot.setbacks = slot.heard_parts = slot.clashes = 0
    slot.best_probability, slot.last_answer, slot.last_answer_bin = 0.0, NONE, NONE
    fill(slot.uses, 0)
    forget_value(model, belief, index)


@subroutine
def forget_value(model: Model, belief: Belief, index: int) -> None:
    """Forget what was heard for a slot, but not what the agent has asked and offered."""
    call, slot, layout, others = belief.call, belief.slots[index], model.slots[index], ~bit(index)
    withdraw_agreement(belief, index)
    call.held &= others
    call.dormant &= others
    call.known &= others
    call.disputed &= others
    call.guessed &= others
    call.unsaid &= others
    slot.probability, slot.runner_up_probability, slot.unlisted_probability = 0.0, 0.0, layout.unlisted
    slot.score, slot.nearly_matched, slot.runner_up = np.nan, False, NONE
    slot.piece_start, slot.piece_end = layout.first_part, layout.end_part
    for position in range(layout.first_part, layout.end_part):
        part = belief.parts[position]
        part.count = part.present = part.hearings = part.results = part.trials = 0
        part.best = part.second = part.held = part.last_heard = part.last_method = NONE
        part.others_prior = part.total = part.difficulty = 1.0
        part.others_level, part.unlisted = 1.0 - layout.unlisted, layout.unlisted
        part.held_score, part.held_probability, part.errors, part.firm = np.nan, 0.0, 0.0, False


@kernel
def withdraw_agreement(belief: Belief, index: int) -> None:
    """Undo all that rested on a slot's value, now that it holds another."""
    call = belief.call
    call.confirmed &= ~bit(index)
    call.agreed &= ~bit(index)
    call.accepted &= ~bit(index)
    call.matches_stale, call.queried = True, False
