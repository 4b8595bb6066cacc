"""Evidence, the tracker's only input. Simulation, text, replay and audio all produce it."""

from typing import Annotated, NamedTuple

import numpy as np

from sayagain.kernels import Array, Record, kernel
from sayagain.language.meaning import FAINT
from sayagain.models.tables import LOST, SPEECH, Model

N_BEST = 5


class Heard(Record):
    """One mention of a part's value."""

    part: int
    method: int
    marked: bool
    """If not, the part may as well be that of any slot with the same values."""
    denied: bool
    runner_up: bool
    """Understanding judged another slot likelier."""
    trust: float
    slot_confidence: float
    """CL_NLU."""
    count: int
    values: Annotated[Array, int, N_BEST]
    scores: Annotated[Array, float, N_BEST]
    """NaN where there is none."""


class Turn(Record):
    silent: bool
    answer: int
    """YES, NO or LOST."""
    answer_score: float
    mentions: int


class Evidence(NamedTuple):
    turn: Turn
    mentions: Array


def mention_capacity(model: Model) -> int:
    """Room to affirm and deny each part, for two slots each."""
    return 4 * len(model.parts) + 2


def new_evidence(model: Model) -> Evidence:
    return Evidence(Turn.new(answer=LOST, answer_score=np.nan), Heard.zeros(mention_capacity(model)))


@kernel
def is_guess(mention: Heard) -> bool:
    """Worth weighing, but no ground for saying that the caller named this value for this slot."""
    return mention.runner_up or mention.trust < FAINT * mention.slot_confidence


@kernel
def clear(evidence: Evidence) -> None:
    turn = evidence.turn
    turn.silent, turn.answer, turn.answer_score, turn.mentions = False, LOST, np.nan, 0


@kernel
def add_mention(evidence: Evidence, part: int, value: int) -> Heard:
    """Append a plain mention of one value, for the caller to adjust."""
    mention = evidence.mentions[evidence.turn.mentions]
    evidence.turn.mentions += 1
    mention.part, mention.method, mention.count = part, SPEECH, 1
    mention.marked, mention.denied, mention.runner_up = True, False, False
    mention.trust, mention.slot_confidence = 1.0, 1.0
    mention.values[0], mention.scores[0] = value, np.nan
    return mention
