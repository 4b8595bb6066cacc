"""A task's models as the tables that kernels read. `models.build` fills them."""

from typing import Annotated, NamedTuple

import numpy as np

from sayagain.acts import METHODS, SPEECH
from sayagain.inputs.fields import CLARITIES
from sayagain.inputs.limits import PARTS
from sayagain.kernels import Array, Float32, Record, kernel
from sayagain.sets import SlotSet

NEIGHBORS = 8
BINS = 12
COUNTS = 8
"""Knowledge counters stop at one less than this."""
WORD = 63
"""How many of a search's records one 64-bit word marks. The sign bit is not used."""
LOST = -2
"""What the recognizer returns for words that it did not catch."""

MOST_REMEMBERED = 12
"""How many earlier results of a part are kept. Only digits use more than `asr.repeat_memory`."""
ANSWERS = 0
"""The vocabulary of yes and no."""
YES, NO = range(2)
_NO_EXAMPLE = 1e-6
"""The prior of an open slot's value that is none of its examples, until the caller's words give it one."""


class ValueModel(Record):
    prior: float
    """Among the listed values."""
    alias_below: Float32
    alias: int
    """With `alias_below`, Walker's table for drawing from the prior in constant time."""
    odds: Float32
    """Of error, for a caller of middling difficulty."""
    error: Float32
    """Averaged over callers."""
    lost: Float32
    """The share of errors that are losses."""
    seconds: Float32
    sound: int
    """The value that the recognizer writes for this sound."""
    heard_as: Annotated[Array, int, NEIGHBORS]
    share: Annotated[Array, np.float32, NEIGHBORS]
    """Of `heard_as` in this value's substitutions."""
    share_up_to: Annotated[Array, np.float32, NEIGHBORS]
    other_share: Float32
    """The share of any one value, on top of that."""
    sources: int
    homophones: int
    source: Annotated[Array, int, NEIGHBORS]
    """The values most often heard as this one: `sources` of them, of which `homophones` come first."""
    source_prior: Annotated[Array, float, NEIGHBORS]
    source_chance: Annotated[Array, np.float32, NEIGHBORS]
    """P(this is heard | the source is said)."""
    other_chance: Float32
    """The same, averaged over every other value."""


class Vocabulary(Record):
    first: int
    """Its values are `count` rows from this one."""
    count: int
    error: float
    loss: float
    """The chance that a value is lost."""
    lost: float
    """The share of errors that are losses."""
    repeats: float
    memory: int
    """How many earlier results can be repeated."""
    shared_by_parts: bool
    """Whether a value's results are also repeated at the slot's other positions, as a number's digits are."""
    n_best: int
    clarity_up_to: Annotated[Array, float, len(CLARITIES)]
    """The running total of the shares of results that are near matches, by level of clarity."""
    varies: bool
    """Whether some callers are harder than others."""
    scored: bool
    lowest_score: float
    highest_score: float
    """Scores outside these count as absent."""
    edges: Annotated[Array, float, BINS]
    """The top of each bin, infinite from the last on."""
    bounds: Annotated[Array, float, BINS + 1]
    """Finite ends of the bins, for drawing a score."""
    score_chance: Annotated[Array, float, 2, BINS]
    """By whether the result is right, then by bin."""
    right_up_to: Annotated[Array, float, BINS]
    wrong_up_to: Annotated[Array, float, BINS]
    """Its running totals."""
    score_odds: Annotated[Array, float, BINS]
    """Right against wrong, in a bin."""
    score_odds_up_to: Annotated[Array, float, BINS]


class PartModel(Record):
    slot: int
    vocabulary: Annotated[Array, int, len(METHODS)]
    """By method."""
    blank: int
    """The value that stands past the end of a short number, or NONE."""
    states: int
    first_transition: int
    """Where its table [state, value] begins in `Model.transitions`, or NONE if any value may follow any."""


class SlotModel(Record):
    first_part: int
    end_part: int
    acts: int
    """One bit for each act that suits the slot."""
    siblings: SlotSet
    """The other slots with the same values."""
    depends_on: SlotSet
    differs_from: SlotSet
    """The slots that its `when` names, and those that may not hold its value."""
    is_open: bool
    any_value: int
    """The value that means "don't care", if there is one."""
    unlisted: float
    """The chance that a caller wants something else."""
    wrong_reward: float
    error: float
    """The chance of some error in the whole value, on a first try."""
    seconds: float
    """How long the average value takes to say."""
    second_method_error: float
    second_method_seconds: float
    """The same two for spelling or the keypad. The error is 1 if the task allows neither."""


class UserModel(Record):
    """The fields of `schema.User`; arrays go by the slot's knowledge counter."""

    gives_after_greeting: float
    gives_when_open: float
    volunteers: float
    silent: Annotated[Array, float, COUNTS]
    corrects: Annotated[Array, float, COUNTS]
    restates: Annotated[Array, float, COUNTS]
    agrees_wrongly: Annotated[Array, float, COUNTS]
    catches_implicit: Annotated[Array, float, COUNTS]
    hangs_up: Annotated[Array, float, COUNTS]
    skips: float
    dont_care: float
    relaxes: float
    changes_mind: float
    picks_by_name: float
    slips: float
    loses_place: float


class ChannelModel(Record):
    """What lies between agent and caller, whatever the vocabulary: `schema.Asr`, `Nlu` and `Nlg`."""

    inserted: float
    score_repeat: float
    n_best_recall: float
    n_best_filled: float
    caller_spread: float
    steadiness: float
    """How many errors' worth of evidence it takes to move our estimate of a caller's difficulty."""
    prompt_grammar: bool
    low_below: float
    high_from: float
    """The scores between low, medium and high."""
    unmarked: float
    nlu_confidence: bool
    ambiguity: float
    misheard: float
    seconds_per_turn: float


class RewardModel(Record):
    """The fields of `schema.Reward`. The cost of a wrong value is with its slot."""

    success: float
    transfer: float
    abandoned: float
    turn: float
    second: float
    correction: float
    query: float
    spell: float
    keypad: float
    completion: float
    confidence: float
    action: float


class FormModel(Record):
    """What is to be collected, and within which limits."""

    required: SlotSet
    """Every slot that is not optional. `CallBelief.required` has those that a call needs now."""
    conditional: SlotSet
    skippable: SlotSet
    distinct: SlotSet
    in_order: bool
    must_confirm: SlotSet
    needs_value: SlotSet
    """The slots of a search for which "don't care" will not do, since they must be confirmed."""
    asked_alone: SlotSet
    """The slots that take a yes or no, which would be unclear after a prompt with anything else in it."""
    acts: int
    """One bit for each act that the task allows."""
    max_turns: int
    max_misses: int
    max_setbacks: int
    is_search: bool
    results: int
    no_match: float


class Condition(Record):
    """A value of the slot `on` that `slot` is collected for. There is a row for each such value."""

    slot: int
    on: int
    values: Annotated[Array, int, PARTS]


class Holders(Record):
    """The records that hold one value of one slot."""

    start: int
    number: int
    """They are this many entries of `RecordIndex.lists`, from `start`."""
    bit_row: int
    """NONE for a rare value."""


class RecordIndex(NamedTuple):
    first_value: Array
    """For each slot, where its values begin among the `holders`."""
    holders: Array
    lists: Array
    bits: Array
    """[row, word] A bit for each record."""


class Model(NamedTuple):
    form: FormModel
    user: UserModel
    channel: ChannelModel
    reward: RewardModel
    slots: Array
    parts: Array
    vocabularies: Array
    values: Array
    transitions: Array
    """The automata of `slots.valid`: the state that a value leads to, or NONE for no valid one."""
    transitions_up_to: Array
    """For drawing a valid value: the running total of the chances of a state's transitions."""
    records: Array
    """[record, slot] A search's values, NONE for an empty cell, in a fixed random order."""
    record_index: RecordIndex
    conditions: Array
    labels: Array
    """For `distinct`: where each part's labels begin, and then for each value a number for its text."""


@kernel
def vocabulary_of(model: Model, part: int, method: int) -> Vocabulary:
    return model.vocabularies[model.parts[part].vocabulary[method]]


@kernel
def value_of(model: Model, vocabulary: Vocabulary, value: int) -> ValueModel:
    """Find a value's row. An open slot's values that are none of its examples share the last one's."""
    return model.values[vocabulary.first + min(value, vocabulary.count - 1)]


@kernel
def prior_of(model: Model, part: int, value: int) -> float:
    vocabulary = vocabulary_of(model, part, SPEECH)
    return value_of(model, vocabulary, value).prior if value < vocabulary.count else _NO_EXAMPLE


@kernel
def sound_of(model: Model, vocabulary: Vocabulary, value: int) -> int:
    """Give the value that the recognizer writes for this one's sound."""
    return value_of(model, vocabulary, value).sound if value < vocabulary.count else value


@kernel
def label_of(model: Model, part: int, value: int) -> int:
    """Give a number that a value shares with those of other slots that are written the same, or NONE."""
    return model.labels[model.labels[part] + value]


@kernel
def has_parts(slot: SlotModel) -> bool:
    """Tell whether a slot has several parts."""
    return slot.end_part - slot.first_part > 1


@kernel
def parts_sound_alike(model: Model, slot: int) -> bool:
    return vocabulary_of(model, model.slots[slot].first_part, SPEECH).shared_by_parts


@kernel
def transitions_from(model: Model, part: int, state: int) -> int:
    """Find where a state's row begins in the model's transitions."""
    return model.parts[part].first_transition + state * vocabulary_of(model, part, SPEECH).count
