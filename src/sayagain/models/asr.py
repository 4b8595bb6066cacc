"""The recognizer's probabilities, which the simulator draws from and the tracker weighs by."""

from sayagain.kernels import Array, kernel
from sayagain.models.tables import ANSWERS, NEIGHBORS, YES, Model, ValueModel, Vocabulary, value_of
from sayagain.sets import NONE


@kernel
def error_probability(value: ValueModel, difficulty: float) -> float:
    """Chance that a value is lost or substituted. Difficulty scales odds, so this stays below 1."""
    odds = value.odds * difficulty
    return odds / (1.0 + odds)


@kernel
def substitution_share(said: ValueModel, heard: int) -> float:
    """Of the substitutions of one value, the share that give another."""
    for rank in range(NEIGHBORS):
        if said.heard_as[rank] == heard:
            return said.other_share + said.share[rank]
    return said.other_share


@kernel
def count_at_most(rising: Array, limit: float) -> int:
    """Count the entries that are at most `limit`, which is where it would stand among them."""
    count = 0
    for position in range(len(rising)):
        count += int(rising[position] <= limit)
    return count


@kernel
def is_score(vocabulary: Vocabulary, score: float) -> bool:
    """False for NaN, which stands for no score."""
    return vocabulary.scored and vocabulary.lowest_score <= score <= vocabulary.highest_score


@kernel
def score_bin(vocabulary: Vocabulary, score: float) -> int:
    return count_at_most(vocabulary.edges, score) if is_score(vocabulary, score) else NONE


@kernel
def score_chance(vocabulary: Vocabulary, bin: int, right: bool) -> float:
    return 1.0 if bin == NONE else vocabulary.score_chance[int(right), bin]


@kernel
def echo_chance(vocabulary: Vocabulary, remembered: int) -> float:
    """The chance that the same words give a particular one of their earlier results: Pólya's urn."""
    if remembered <= 1:
        return vocabulary.repeats
    return vocabulary.repeats / (1.0 + (remembered - 1) * vocabulary.repeats)


@kernel
def repeated_score_chance(model: Model, fresh_chance: float, bin: int, last_bin: int) -> float:
    """A repeated result either keeps its score's bin or draws the score again."""
    if bin == NONE or last_bin == NONE:
        return fresh_chance
    return model.channel.score_repeat * (bin == last_bin) + (1.0 - model.channel.score_repeat) * fresh_chance


@kernel
def open_prompt_odds(model: Model, slots_listened_for: int) -> float:
    """Eq. 11: a grammar for the prompt does worse the more slots it has to cover."""
    return (
        float(slots_listened_for) ** 0.5 if model.channel.prompt_grammar and slots_listened_for > 1 else 1.0
    )


@kernel
def pick_error(model: Model, vocabulary: Vocabulary, picked: int, other: int, last_heard: int) -> float:
    """The chance that a caller who picks one of two values is taken to pick the other."""
    answer = value_of(model, model.vocabularies[ANSWERS], YES)
    by_ordinal = answer.error * (1.0 - answer.lost)
    value, other_sound = value_of(model, vocabulary, picked), value_of(model, vocabulary, other).sound
    if value.sound == other_sound:
        return by_ordinal
    fresh = value.error * (1.0 - value.lost) * substitution_share(value, other_sound)
    by_name = (1.0 - vocabulary.repeats) * fresh + vocabulary.repeats * (last_heard == other_sound)
    return (1.0 - model.user.picks_by_name) * by_ordinal + model.user.picks_by_name * by_name
