"""The recognizer's probabilities, which the simulator draws from and the tracker weighs by."""

from sayagain.kernels import Array, kernel
from sayagain.models.tables import (
    ANSWERS,
    LOST,
    NEIGHBORS,
    NO,
    YES,
    Model,
    ValueModel,
    Vocabulary,
    sound_of,
    value_of,
)
from sayagain.sets import NONE

NEVER_SURE = 1e-4
"""This is added to the model's chances, so that a surprise in a live call cannot rule out the truth."""
_MOST_FALSE_NOES = 0.05
"""Answers count as reliable if a yes is heard as a no less often than this."""
MOST_ERROR = 0.9
"""However hard a caller seems, their errors are not taken to be likelier than this."""


@kernel
def error_probability(value: ValueModel, difficulty: float) -> float:
    """Give the chance that a value is lost or substituted. The caller's difficulty scales its odds."""
    odds = value.odds * difficulty
    return odds / (1.0 + odds)


@kernel
def chance_right(value: ValueModel, scale: float) -> float:
    """Give the chance that a value is heard right, where errors are `scale` times the average."""
    # The second term takes over for a very hard caller, for whom the first would fall below 0.
    return max(1.0 - value.error * scale, (1.0 - value.error) / (1.0 + scale), NEVER_SURE)


@kernel
def answer_chance(model: Model, said: int, result: int, scale: float) -> float:
    """Give P(the recognizer's result | the caller said yes, or no) on a first try, leaving out the score."""
    word = value_of(model, model.vocabularies[ANSWERS], said)
    error = min(word.error * scale, max(word.error, MOST_ERROR))
    if result == said:
        return 1.0 - error + NEVER_SURE
    return error * (word.lost if result == LOST else 1.0 - word.lost) + NEVER_SURE


@kernel
def are_answers_reliable(model: Model) -> bool:
    """Tell whether yes and no are heard well enough for the agent to insist on one."""
    return answer_chance(model, YES, NO, 1.0) < _MOST_FALSE_NOES


@kernel
def substitution_share(said: ValueModel, heard: int) -> float:
    """Give the share of one value's substitutions in which it is heard as another."""
    share = 0.0
    for rank in range(NEIGHBORS):
        share += said.share[rank] * (said.heard_as[rank] == heard)
    return said.other_share + share


@kernel
def count_at_most(rising: Array, limit: float) -> int:
    """Count the entries that are at most `limit`, which is where it would stand among them."""
    count = 0
    for position in range(len(rising)):
        count += int(rising[position] <= limit)
    return count


@kernel
def is_score(vocabulary: Vocabulary, score: float) -> bool:
    """Tell whether a score can be used. NaN, which stands for no score, cannot."""
    return vocabulary.scored and vocabulary.lowest_score <= score <= vocabulary.highest_score


@kernel
def score_bin(vocabulary: Vocabulary, score: float) -> int:
    return count_at_most(vocabulary.edges, score) if is_score(vocabulary, score) else NONE


@kernel
def score_chance(vocabulary: Vocabulary, bin: int, right: bool) -> float:
    return 1.0 if bin == NONE else vocabulary.score_chance[int(right), bin]


@kernel
def echo_chance(vocabulary: Vocabulary, remembered: int) -> float:
    """Give the chance that the same words give a particular one of their earlier results, by Pólya's urn."""
    if remembered <= 1:
        return vocabulary.repeats
    return vocabulary.repeats / (1.0 + (remembered - 1) * vocabulary.repeats)


@kernel
def repeated_score_chance(model: Model, fresh_chance: float, bin: int, last_bin: int) -> float:
    """Give the chance of a repeated result's score, which either keeps its bin or is drawn again."""
    if bin == NONE or last_bin == NONE:
        return fresh_chance
    return model.channel.score_repeat * (bin == last_bin) + (1.0 - model.channel.score_repeat) * fresh_chance


@kernel
def pick_error(model: Model, vocabulary: Vocabulary, picked: int, other: int, last_heard: int) -> float:
    """Give the chance that a caller who picks one of two values is taken to pick the other."""
    answer = value_of(model, model.vocabularies[ANSWERS], YES)
    by_ordinal = answer.error * (1.0 - answer.lost)
    value, other_sound = value_of(model, vocabulary, picked), sound_of(model, vocabulary, other)
    if sound_of(model, vocabulary, picked) == other_sound:
        return by_ordinal
    fresh = value.error * (1.0 - value.lost) * substitution_share(value, other_sound)
    by_name = (1.0 - vocabulary.repeats) * fresh + vocabulary.repeats * (last_heard == other_sound)
    return (1.0 - model.user.picks_by_name) * by_ordinal + model.user.picks_by_name * by_name
