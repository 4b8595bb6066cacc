"""P(o | u, a, s, n): the recognizer loses, substitutes and inserts values, and repeats itself."""

import numpy as np

from sayagain.acts import CHOOSE, GREET, SPEECH
from sayagain.dialog.action import Action, open_prompt_odds
from sayagain.dialog.numbered import NumberedMention, NumberedReply, add_mention, clear
from sayagain.inputs.fields import CLARITIES
from sayagain.kernels import kernel, subroutine
from sayagain.models.asr import count_at_most, echo_chance, error_probability, pick_error
from sayagain.models.tables import (
    ANSWERS,
    LOST,
    NEIGHBORS,
    NO,
    YES,
    Model,
    ValueModel,
    Vocabulary,
    has_parts,
    value_of,
    vocabulary_of,
)
from sayagain.sets import NONE, SlotSet, has
from sayagain.simulation.caller import UNLISTED, Caller, Mind, Wish, switch_stream
from sayagain.simulation.random import below, uniform

_RIVALS, _RIVALS_SHARE = 3, 0.25
"""A simulated near match has this many rivals, each with this much of what the first value leaves."""
_MOST_DRAWS = 32
"""How often a substitute is drawn before the list is taken to have only one sound."""


@kernel
def recognize(
    model: Model, action: Action, caller: Caller, said: NumberedReply, heard: NumberedReply
) -> None:
    mind = caller.mind
    clear(heard)
    heard.head.silent = said.head.silent
    if said.head.skips:  # a request to skip is lost as often as a yes or a no
        heard.head.skips = uniform(mind) >= model.vocabularies[ANSWERS].loss
    if said.head.silent or said.head.skips:
        return
    inserted = below(mind, len(model.slots)) if uniform(mind) < model.channel.inserted else NONE
    odds, listens_for = open_prompt_odds(model, action), SlotSet(-1)
    if model.channel.prompt_grammar and action.act != GREET:
        listens_for = action.asks | action.reads
    picks = action.act == CHOOSE and said.head.answer != NO
    if picks or said.head.answer != LOST:
        word, vocabulary = YES if picks else said.head.answer, model.vocabularies[ANSWERS]
        wish = _begin_utterance(caller, len(model.parts) + word)
        _draw_result(model, vocabulary, caller, len(model.parts) + word, word, SPEECH, 1.0)
        heard.head.answer, heard.head.answer_score = wish.last_result, wish.last_score
        if action.act == CHOOSE and wish.last_result == YES:
            _recognize_pick(model, action, caller, said, heard)
    for position in range(int(picks), said.head.count):
        spoken = said.mentions[position]
        slot = model.parts[spoken.part].slot
        if slot == inserted:
            inserted = NONE
        if not has(listens_for, slot):
            continue
        vocabulary = vocabulary_of(model, spoken.part, spoken.method)
        wish = _begin_utterance(caller, spoken.part)
        _draw_result(model, vocabulary, caller, spoken.part, spoken.values[0], spoken.method, odds)
        if wish.last_result != LOST:
            mention = add_mention(heard, spoken.part, wish.last_result)
            mention.method, mention.marked, mention.scores[0] = spoken.method, spoken.marked, wish.last_score
            if wish.last_clarity < 1.0:
                _add_shares(model, vocabulary, mind, mention, spoken.values[0], wish.last_clarity)
            else:
                _add_alternatives(model, vocabulary, mind, mention, spoken.values[0])
    if (
        inserted != NONE
        and has(listens_for, inserted)
        and not has_parts(model.slots[inserted])
        and action.act != CHOOSE
    ):
        _insert(model, mind, heard, model.slots[inserted].first_part)


@kernel
def _begin_utterance(caller: Caller, row: int) -> Wish:
    wish = caller.wishes[row]
    switch_stream(caller.mind, len(caller.knowledge) + 1 + row, wish.times_said)
    wish.times_said += 1
    return wish


@kernel
def _draw_result(
    model: Model, vocabulary: Vocabulary, caller: Caller, part: int, value: int, method: int, odds: float
) -> None:
    """Draw the result of saying a value, and its score, into the part's wish. It may be a repeat."""
    mind, wish, first, end = caller.mind, caller.wishes[part], part, part + 1
    if wish.last_said != value or wish.last_method != method:
        wish.last_said, wish.last_method, wish.results = value, method, 0
    if vocabulary.shared_by_parts and value != model.parts[part].blank:
        first = model.slots[model.parts[part].slot].first_part
        end = model.slots[model.parts[part].slot].end_part
    remembered = 0
    for other in range(first, end):
        remembered += _results_of(caller.wishes[other], vocabulary, value, method)
    echo, luck = echo_chance(vocabulary, remembered), uniform(mind) if remembered else 1.0
    sound, keeps_score = UNLISTED if value == UNLISTED else value_of(model, vocabulary, value).sound, False
    if luck < remembered * echo:
        earlier = min(int(luck / echo), remembered - 1)
        while earlier >= _results_of(caller.wishes[first], vocabulary, value, method):
            earlier, first = earlier - _results_of(caller.wishes[first], vocabulary, value, method), first + 1
        wish.last_result = caller.wishes[first].earlier[earlier]
        wish.last_score = caller.wishes[first].earlier_scores[earlier]
        wish.last_clarity = caller.wishes[first].earlier_clarities[earlier]
        keeps_score = uniform(mind) < model.channel.score_repeat and first == part
    elif value == UNLISTED:
        wish.last_result = LOST if uniform(mind) < vocabulary.lost else _any_sound(model, vocabulary, mind)
        _draw_clarity(model, vocabulary, mind, wish)
    else:
        row, luck = value_of(model, vocabulary, value), uniform(mind)
        error = error_probability(row, mind.difficulty * odds if vocabulary.varies else 1.0)
        wish.last_result = sound
        if luck < error:
            wish.last_result = LOST if luck < error * row.lost else _substitute(model, vocabulary, mind, row)
        _draw_clarity(model, vocabulary, mind, wish)
    if wish.last_result == LOST:
        wish.last_score = np.nan
    elif not keeps_score:
        wish.last_score = _draw_score(vocabulary, mind, wish.last_result == sound, np.inf)
    place = wish.results % vocabulary.memory
    wish.earlier[place], wish.earlier_scores[place] = wish.last_result, wish.last_score
    wish.earlier_clarities[place] = wish.last_clarity
    wish.results += 1


@kernel
def _draw_clarity(model: Model, vocabulary: Vocabulary, mind: Mind, wish: Wish) -> None:
    """Draw how clear a fresh result's words are. Unclear ones may put another value first."""
    wish.last_clarity = 1.0
    if vocabulary.clarity_up_to[-1] > 0.0 and wish.last_result != LOST:
        level = count_at_most(vocabulary.clarity_up_to, uniform(mind))
        if level < len(CLARITIES):
            wish.last_clarity = CLARITIES[level]
            if uniform(mind) >= wish.last_clarity:
                wish.last_result = _substitute(
                    model, vocabulary, mind, value_of(model, vocabulary, wish.last_result)
                )


@kernel
def _results_of(wish: Wish, vocabulary: Vocabulary, value: int, method: int) -> int:
    """Count the results that a part remembers of saying this value in this way."""
    return (
        min(wish.results, vocabulary.memory) if wish.last_said == value and wish.last_method == method else 0
    )


@kernel
def _any_sound(model: Model, vocabulary: Vocabulary, mind: Mind) -> int:
    return value_of(model, vocabulary, below(mind, vocabulary.count)).sound


@kernel
def _substitute(model: Model, vocabulary: Vocabulary, mind: Mind, row: ValueModel) -> int:
    """Draw a value that sounds different, or LOST if there seems to be none."""
    rank = count_at_most(row.share_up_to, uniform(mind))
    if rank < NEIGHBORS:
        return row.heard_as[rank]
    for _ in range(_MOST_DRAWS):
        other = _any_sound(model, vocabulary, mind)
        if other != row.sound:
            return other
    return LOST


@kernel
def _draw_score(vocabulary: Vocabulary, mind: Mind, right: bool, at_most: float) -> float:
    """Draw a score from the bins up to that of `at_most`, evenly within the bin."""
    if not vocabulary.scored:
        return np.nan
    up_to, luck = vocabulary.right_up_to if right else vocabulary.wrong_up_to, uniform(mind)
    if at_most < np.inf:
        luck *= up_to[count_at_most(vocabulary.edges, at_most)]
    bin = count_at_most(up_to, luck)
    low, high = vocabulary.bounds[bin], min(vocabulary.bounds[bin + 1], at_most)
    return low + (high - low) * (1.0 - 1e-6) * (1.0 - uniform(mind))


@kernel
def _add_alternatives(
    model: Model, vocabulary: Vocabulary, mind: Mind, mention: NumberedMention, said: int
) -> None:
    """Add the rest of the N-best list: what sounds like the first entry, and at times the truth."""
    if vocabulary.n_best == 1:
        return
    top, truth, truth_at = value_of(model, vocabulary, mention.values[0]), NONE, NONE
    if said >= 0 and value_of(model, vocabulary, said).sound != top.sound:
        if uniform(mind) < model.channel.n_best_recall:
            truth, truth_at = value_of(model, vocabulary, said).sound, below(mind, vocabulary.n_best - 1)
    is_filled = model.channel.n_best_filled == 1.0 or uniform(mind) < model.channel.n_best_filled
    for entry in range(vocabulary.n_best - 1):
        value = (
            truth if entry == truth_at else _substitute(model, vocabulary, mind, top) if is_filled else LOST
        )
        is_new = value != LOST and (value != truth or entry == truth_at)
        for earlier in range(1, mention.count):
            is_new &= mention.values[earlier] != value
        if is_new:
            place, score = mention.count, _draw_score(vocabulary, mind, entry == truth_at, mention.scores[0])
            while place > 1 and mention.scores[place - 1] < score:
                mention.values[place] = mention.values[place - 1]
                mention.scores[place] = mention.scores[place - 1]
                place -= 1
            mention.values[place], mention.scores[place] = value, score
            mention.count += 1


@subroutine
def _add_shares(
    model: Model, vocabulary: Vocabulary, mind: Mind, mention: NumberedMention, said: int, clarity: float
) -> None:
    """Make a mention a near match, with rivals that are the truth as often as their shares say."""
    top, truth, truth_at = value_of(model, vocabulary, mention.values[0]), NONE, NONE
    mention.is_near, mention.shares[0] = True, clarity
    if said >= 0 and value_of(model, vocabulary, said).sound != top.sound:
        substituted = vocabulary.error - vocabulary.loss
        if uniform(mind) * (1.0 - clarity + clarity * substituted) < 1.0 - clarity:  # else no rival is right
            truth, truth_at = said, int(uniform(mind) / _RIVALS_SHARE)
    for entry in range(_RIVALS):
        value = truth if entry == truth_at else _substitute(model, vocabulary, mind, top)
        is_new = value != LOST and (value != truth or entry == truth_at)
        for earlier in range(1, mention.count):
            is_new &= mention.values[earlier] != value
        if is_new:
            place, mention.count = mention.count, mention.count + 1
            mention.values[place], mention.scores[place] = value, np.nan
            mention.shares[place] = (1.0 - clarity) * _RIVALS_SHARE


@subroutine
def _insert(model: Model, mind: Mind, heard: NumberedReply, part: int) -> None:
    vocabulary = vocabulary_of(model, part, SPEECH)
    mention = add_mention(heard, part, _any_sound(model, vocabulary, mind))
    mention.scores[0] = _draw_score(vocabulary, mind, False, np.inf)
    _add_alternatives(model, vocabulary, mind, mention, NONE)


@subroutine
def _recognize_pick(
    model: Model, action: Action, caller: Caller, said: NumberedReply, heard: NumberedReply
) -> None:
    """Draw which of a choice's two options the recognizer takes the reply for."""
    mind, part = caller.mind, model.slots[action.slot].first_part
    first, second = action.first_option, action.second_option
    picked, right = first if uniform(mind) < 0.5 else second, False
    if said.head.answer != NO:
        meant, wish = said.mentions[0].values[0], caller.wishes[part]
        other = second if meant == first else first
        last = NONE if wish.last_said == NONE else wish.last_result
        right = uniform(mind) >= pick_error(model, vocabulary_of(model, part, SPEECH), meant, other, last)
        picked = meant if right else other
    heard.head.answer, heard.head.answer_score = LOST, np.nan
    add_mention(heard, part, picked).scores[0] = _draw_score(model.vocabularies[ANSWERS], mind, right, np.inf)
