"""Room for the tracker's working. Nothing here means anything after the turn, so calls can share it."""

from typing import NamedTuple

import numpy as np

from sayagain.dialog.belief import OFFERS
from sayagain.dialog.evidence import Evidence
from sayagain.dialog.numbered import NumberedMention, NumberedReply, ReplyHead
from sayagain.inputs.limits import PARTS
from sayagain.kernels import Array, Record
from sayagain.models.tables import MOST_REMEMBERED, Model
from sayagain.sets import SlotSet

BEAM = 10
"""How many beginnings of a whole value are followed, besides those of the offered and the proposed ones."""


class TurnNotes(Record):
    mentioned: SlotSet
    denied: SlotSet
    contradicted: SlotSet
    """The slots for which a value was named, was denied, and was at odds with the held one."""
    answer_bin: int
    answer_if_yes: float
    answer_if_no: float
    """The bin of the answer's score, and the answer's likelihood for each word on a first try."""


class SlotNotes(Record):
    named_parts: int
    """A bit for each position that the reply gives a value for."""
    naming: float
    naming_if_held: float
    """See `NamingChances`."""
    offer: int
    """Where the value that was read out is remembered."""
    answer_if_right: float
    answer_if_wrong: float
    """The answer's likelihood, if the value read out is right, and if it is wrong."""
    naming_ratio: float
    """The likelihood ratio of right to wrong, from whether the caller named a value at all."""
    right_so_far: float
    """The chance that the value read out is right, given all but the answer."""


class Branch(Record):
    """The beginning of a whole value: one more part after its parent, which is a branch of the row above."""

    parent: int
    value: int
    state: int
    weight: float
    mass: float
    """The weight of all the valid whole values that begin so."""
    followed: int
    """A bit for each offer that begins so, and after those one for the proposed value."""


class Beam(NamedTuple):
    branches: Array
    """[position, branch]"""
    completions: Array
    """[position, state] The chance that the parts from this position on complete a valid value."""
    chances: Array
    """[value] The probabilities of one part's values."""
    positions: Array
    """[value] A bit for each position of one branch that has this value."""
    results: Array
    """[position] How many results each position remembers."""
    shared: Array
    """[position, result] How often each position has had each of the current one's results before."""


class Scratch(NamedTuple):
    reply: NumberedReply
    """The caller's reply, with each mention given to a slot."""
    turn: TurnNotes
    slots: Array
    evidence: Evidence
    proposed: Array
    """[part] The value to hold next."""
    beam: Beam


def new_scratch(model: Model) -> Scratch:
    in_runs = (model.slots["end_part"] - model.slots["first_part"] > 1)[model.parts["slot"]]
    values = model.vocabularies["count"][model.parts["vocabulary"][in_runs]].max(initial=0)
    beam = Beam(
        branches=Branch.zeros(PARTS + 1, BEAM + OFFERS + 1),
        completions=np.zeros((PARTS + 1, model.parts["states"].max())),
        chances=np.zeros(values),
        positions=np.zeros(values, np.int64),
        results=np.zeros(PARTS, np.int64),
        shared=np.zeros((PARTS, MOST_REMEMBERED), np.int64),
    )
    # Each mention may be added again for a second slot.
    reply = NumberedReply(ReplyHead.new(), NumberedMention.zeros(4 * len(model.parts) + 2))
    slots, proposed = SlotNotes.zeros(len(model.slots)), np.zeros(len(model.parts), np.int32)
    return Scratch(reply, TurnNotes.new(), slots, Evidence.new(), proposed, beam)
