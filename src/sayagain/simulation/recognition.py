"""P(o | u, a, s, n): the recognizer loses, substitutes and inserts values, and repeats itself."""

import numpy as np

from sayagain.acts import CHOOSE, GREET
from sayagain.dialog.action import Action, is_open, options_of
from sayagain.dialog.belief import Belief
from sayagain.dialog.evidence import Evidence, Heard, add_mention, clear
from sayagain.kernels import kernel, subroutine
from sayagain.models.asr import count_at_most, echo_chance, error_probability, open_prompt_odds, pick_error
from sayagain.models.digits import is_spoken_digit
from sayagain.models.tables import (
    ANSWERS,
    LIST,
    LOST,
    NEIGHBORS,
    NO,
    SPEECH,
    YES,
    Model,
    ValueModel,
    Vocabulary,
    value_of,
    vocabulary_of,
)
from sayagain.sets import NONE, SlotSet, has, size_of
from sayagain.simulation.caller import UNLISTED, Caller, Mind, Wish, switch_stream
from sayagain.simulation.digits import copied_result, tally_last_result
from sayagain.simulation.random import below, uniform


@kernel
def recognize(
    model: Model, belief: Belief, action: Action, caller: Caller, said: Evidence, heard: Evidence
) -> None:
    mind = caller.mind
    clear(heard)
    heard.turn.silent = said.turn.silent
    if said.turn.silent:
        return
    inserted = below(mind, len(model.slots)) if uniform(mind) < model.channel.inserted else NONE
    odds, listens_for = 1.0, SlotSet(-1)
    if is_open(action.act):
        odds = open_prompt_odds(model, len(model.slots) if action.act == GREET else size_of(action.asks))
    if model.channel.prompt_grammar and action.act != GREET:
        listens_for = action.asks | action.reads
    picks = action.act == CHOOSE and said.turn.answer != NO
    if picks or said.turn.answer != LOST:
        word, vocabulary = YES if picks else said.turn.answer, model.vocabularies[ANSWERS]
        wish = _begin_utterance(caller, len(model.parts) + word)
        _result(model, vocabulary, mind, wish, word, SPEECH, 1.0)
        heard.turn.answer, heard.turn.answer_score = wish.last_result, wish.last_score
        if action.act == CHOOSE and wish.last_result == YES:
            _recognize_pick(model, belief, action, caller, said, heard)
    for position in range(int(picks), said.turn.mentions):
        spoken = said.mentions[position]
        slot = model.parts[spoken.part].slot
        if slot == inserted:
            inserted = NONE
        if not has(listens_for, slot):
            continue
        vocabulary, wish = (
            vocabulary_of(model, spoken.part, spoken.method),
            _begin_utterance(caller, spoken.part),
        )
        if is_spoken_digit(model, spoken.part, spoken.method, wish.goal) and spoken.values[0] == wish.goal:
            _digit_result(model, vocabulary, caller, spoken.part, odds)
        else:
            _result(model, vocabulary, mind, wish, spoken.values[0], spoken.method, odds)
        if wish.last_result != LOST:
            mention = add_mention(heard, spoken.part, wish.last_result)
            mention.method, mention.marked, mention.scores[0] = spoken.method, spoken.marked, wish.last_score
            _add_alternatives(model, vocabulary, mind, mention, spoken.values[0])
    if (
        inserted != NONE
        and has(listens_for, inserted)
        and model.slots[inserted].type == LIST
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
def _result(
    model: Model, vocabulary: Vocabulary, mind: Mind, wish: Wish, value: int, method: int, odds: float
) -> None:
    """Set the wish's last result and score."""
    if wish.last_said != value or wish.last_method != method:
        wish.last_said, wish.last_method, wish.results = value, method, 0
    remembered = min(wish.results, vocabulary.memory)
    echo, luck = echo_chance(vocabulary, remembered), uniform(mind) if remembered else 1.0
    sound, keeps_score = UNLISTED if value == UNLISTED else value_of(model, vocabulary, value).sound, False
    if luck < remembered * echo:
        earlier = min(int(luck / echo), remembered - 1)
        wish.last_result, wish.last_score = wish.earlier[earlier], wish.earlier_scores[earlier]
        keeps_score = uniform(mind) < model.channel.score_repeat
    elif value == UNLISTED:
        wish.last_result = LOST if uniform(mind) < vocabulary.lost else _any_sound(model, vocabulary, mind)
    else:
        row, luck = value_of(model, vocabulary, value), uniform(mind)
        error = error_probability(row, mind.difficulty * odds if vocabulary.varies else 1.0)
        wish.last_result = sound
        if luck < error:
            wish.last_result = LOST if luck < error * row.lost else _substitute(model, vocabulary, mind, row)
    if wish.last_result == LOST:
        wish.last_score = np.nan
    elif not keeps_score:
        wish.last_score = _score(vocabulary, mind, wish.last_result == sound, np.inf)
    place = wish.results % vocabulary.memory
    wish.earlier[place], wish.earlier_scores[place] = wish.last_result, wish.last_score
    wish.results += 1


@subroutine
def _digit_result(model: Model, vocabulary: Vocabulary, caller: Caller, part: int, odds: float) -> None:
    mind, wish = caller.mind, caller.wishes[part]
    copied = copied_result(model, vocabulary, caller, part)
    is_last = wish.last_said == wish.goal and wish.last_method == SPEECH and wish.last_result == copied
    if copied == NONE:
        wish.last_said = NONE
        _result(model, vocabulary, mind, wish, wish.goal, SPEECH, odds)
    elif not is_last or uniform(mind) >= model.channel.score_repeat:
        wish.last_said, wish.last_method, wish.last_result = wish.goal, SPEECH, copied
        wish.last_score = np.nan if copied == LOST else _score(vocabulary, mind, copied == wish.goal, np.inf)
    tally_last_result(wish)


@kernel
def _any_sound(model: Model, vocabulary: Vocabulary, mind: Mind) -> int:
    return value_of(model, vocabulary, below(mind, vocabulary.count)).sound


@kernel
def _substitute(model: Model, vocabulary: Vocabulary, mind: Mind, row: ValueModel) -> int:
    """A value that sounds different, or LOST if there seems to be none."""
    rank = count_at_most(row.share_up_to, uniform(mind))
    if rank < NEIGHBORS:
        return row.heard_as[rank]
    for _ in range(32):
        other = _any_sound(model, vocabulary, mind)
        if other != row.sound:
            return other
    return LOST


@kernel
def _score(vocabulary: Vocabulary, mind: Mind, right: bool, at_most: float) -> float:
    """Drawn from the bins up to that of `at_most`, evenly within the bin."""
    if not vocabulary.scored:
        return np.nan
    up_to, luck = vocabulary.right_up_to if right else vocabulary.wrong_up_to, uniform(mind)
    if at_most < np.inf:
        luck *= up_to[count_at_most(vocabulary.edges, at_most)]
    bin = count_at_most(up_to, luck)
    low, high = vocabulary.bounds[bin], min(vocabulary.bounds[bin + 1], at_most)
    return low + (high - low) * (1.0 - 1e-6) * (1.0 - uniform(mind))


@kernel
def _add_alternatives(model: Model, vocabulary: Vocabulary, mind: Mind, mention: Heard, said: int) -> None:
    """The rest of the N-best list: what sounds like the first entry, and at times what was really said."""
    if vocabulary.n_best == 1:
        return
    top, truth, truth_at = value_of(model, vocabulary, mention.values[0]), NONE, NONE
    if said >= 0 and value_of(model, vocabulary, said).sound != top.sound:
        if uniform(mind) < model.channel.n_best_recall:
            truth, truth_at = value_of(model, vocabulary, said).sound, below(mind, vocabulary.n_best - 1)
    for entry in range(vocabulary.n_best - 1):
        value = truth if entry == truth_at else _substitute(model, vocabulary, mind, top)
        is_new = value != LOST and (value != truth or entry == truth_at)
        for earlier in range(1, mention.count):
            is_new &= mention.values[earlier] != value
        if is_new:
            place, score = mention.count, _score(vocabulary, mind, entry == truth_at, mention.scores[0])
            while place > 1 and mention.scores[place - 1] < score:
                mention.values[place], mention.scores[place] = (
                    mention.values[place - 1],
                    mention.scores[place - 1],
                )
                place -= 1
            mention.values[place], mention.scores[place] = value, score
            mention.count += 1


@subroutine
def _insert(model: Model, mind: Mind, heard: Evidence, part: int) -> None:
    vocabulary = vocabulary_of(model, part, SPEECH)
    mention = add_mention(heard, part, _any_sound(model, vocabulary, mind))
    mention.scores[0] = _score(vocabulary, mind, False, np.inf)
    _add_alternatives(model, vocabulary, mind, mention, NONE)


@subroutine
def _recognize_pick(
    model: Model, belief: Belief, action: Action, caller: Caller, said: Evidence, heard: Evidence
) -> None:
    """The recognizer took the reply for one of the two options."""
    mind, part = caller.mind, model.slots[action.slot].first_part
    first, second = options_of(model, belief, action)
    picked, right = first if uniform(mind) < 0.5 else second, False
    if said.turn.answer != NO:
        meant, wish = said.mentions[0].values[0], caller.wishes[part]
        other, last = (
            second if meant == first else first,
            NONE if wish.last_said == NONE else wish.last_result,
        )
        right = uniform(mind) >= pick_error(model, vocabulary_of(model, part, SPEECH), meant, other, last)
        picked = meant if right else other
    heard.turn.answer, heard.turn.answer_score = LOST, np.nan
    add_mention(heard, part, picked).scores[0] = _score(model.vocabularies[ANSWERS], mind, right, np.inf)
