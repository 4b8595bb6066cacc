"""Evidence from a recognizer's result for one part: an N-best list of its values, or a loss.

For a caller who names the value g, and a result r with the score c,

    P(r, c | g) = (1 − nρ) · P(r | g) · P(c | r is right or wrong) + ρ · [earlier results that were r],

where n results are remembered and each comes again with chance ρ (`asr.echo_chance`). P(r | g) is from the
table of confusions, scaled by the caller's difficulty. A caller who names nothing is heard to name a value
only by an insertion, so that chance is what each likelihood is divided by.

A near match in a transcript is a result that we cannot read for sure. The edit model gives each value v a
share s(v) of it, and the likelihood is the average of P(v, c | g) by those shares. The first value's
share is the match's clarity.

The functions that gather evidence only read the belief. `remember_result` then adds the result to it.
"""

from typing import NamedTuple

from sayagain.acts import SPEECH
from sayagain.dialog.belief import Belief, CallBelief, PartBelief
from sayagain.dialog.candidates import DISCUSSED, NAMED, find, raise_standing
from sayagain.dialog.difficulty import error_scale
from sayagain.dialog.evidence import Evidence, add_candidate, begin_evidence
from sayagain.dialog.numbered import NumberedMention, clarity_of, is_exact, is_guess
from sayagain.kernels import kernel, subroutine
from sayagain.models.asr import (
    NEVER_SURE,
    chance_right,
    echo_chance,
    repeated_score_chance,
    score_bin,
    score_chance,
    substitution_share,
)
from sayagain.models.tables import LOST, Model, Vocabulary, value_of, vocabulary_of
from sayagain.sets import NONE

FIRM = 0.85
"""A part heard with less trust may have been put in the wrong place, or be no such part at all."""
_WRITTEN_SO = 1.01
"""Among values that sound the same, the recognizer's spelling breaks a tie and does no more."""
_BELOW_THE_FIRST = 0.7
"""With no score to say more, a lower entry's ratio rises to at most this much of the first entry's."""
_SAME_CLARITY = 0.14
"""Two results with the same first value may be the same words only if their clarities are this close."""
_FEW_VALUES = 12
"""With no more values than this, a loss is weighed for each of them, and not for the candidates alone."""


class Hearing(NamedTuple):
    """What to remember of a result."""

    sound: int
    """The value that stands for its sound, or LOST."""
    bin: int
    clarity: float
    is_repeat: int
    alike: int
    """How many of the evidence's first candidates have that sound."""


@kernel
def remembered(part: PartBelief, vocabulary: Vocabulary, method: int) -> int:
    """Count the earlier results that may come again."""
    return min(part.results, vocabulary.memory) if part.last_method == method else 0


@kernel
def gather_result(
    model: Model, belief: Belief, mention: NumberedMention, prompt_odds: float, evidence: Evidence
) -> Hearing:
    """Fill in the evidence from an N-best list. `prompt_odds` is the prompt's own factor on errors."""
    part, vocabulary = belief.parts[mention.part], vocabulary_of(model, mention.part, mention.method)
    written = mention.values[0]
    sound = value_of(model, vocabulary, written).sound if mention.method == SPEECH else written
    row, bin = value_of(model, vocabulary, sound), score_bin(vocabulary, mention.scores[0])
    if_right, if_wrong = score_chance(vocabulary, bin, True), score_chance(vocabulary, bin, False)
    any_one = 1.0 / vocabulary.count
    per_insertion = 1.0 / ((model.channel.inserted / len(model.slots) + NEVER_SURE) * if_wrong * any_one)
    if_right, if_wrong = if_right * per_insertion, if_wrong * per_insertion

    clarity = clarity_of(mention)
    fresh, repeat_right, repeat_wrong = _repeats(model, part, vocabulary, mention.method, sound, bin, clarity)
    repeat_right, repeat_wrong = repeat_right * per_insertion, repeat_wrong * per_insertion
    is_repeat = _times_remembered(part, vocabulary, mention.method, sound, clarity) > 0
    # A repeat's lower entries would tell us little new.
    uses_list = mention.count > 1 and not is_repeat and not mention.is_near
    off_list = 1.0 - model.channel.n_best_recall * (1.0 - NEVER_SURE) if uses_list else 1.0

    # A goal that is none of the earlier results means that they were all errors, and so a harder caller.
    scale = error_scale(model, belief, vocabulary, 0.0) * prompt_odds
    scale_if_all_wrong = scale
    if part.trials:
        scale_if_all_wrong = error_scale(model, belief, vocabulary, part.trials - part.errors) * prompt_odds
    by_error = fresh * if_wrong * scale_if_all_wrong * off_list
    by_slip = model.user.slips * if_right * row.prior
    for_any_goal = repeat_wrong + by_slip + NEVER_SURE * if_wrong * any_one
    fresh_right = fresh * if_right * chance_right(row, scale) * (1.0 - model.user.slips)
    right = fresh_right + repeat_right + by_slip

    unlisted = fresh * if_wrong * (1.0 - vocabulary.lost) * any_one + for_any_goal
    begin_evidence(evidence, by_error * row.other_chance + for_any_goal, unlisted)
    evidence.not_meant = (1.0 - mention.trust) / mention.trust * right / clarity * any_one
    evidence.least_prior = any_one if row.prior > 0.0 and not vocabulary.shared_by_parts else 0.0
    evidence.first_repeat, evidence.other_repeat = repeat_right, repeat_wrong
    add_candidate(evidence, sound, row.prior, right)
    for rank in range(row.homophones if mention.method == SPEECH else 0):
        add_candidate(evidence, row.source[rank], row.source_prior[rank], right)
    if written != sound:
        evidence.ratios[_listed(model, vocabulary, evidence, written)] = right * _WRITTEN_SO
    alike = evidence.count
    for rank in range(row.homophones, row.sources):
        chance = row.source_chance[rank] * by_error
        if vocabulary.shared_by_parts:  # one that is nearly always misheard cannot be more so
            chance /= max(value_of(model, vocabulary, row.source[rank]).error * scale, 1.0)
        add_candidate(evidence, row.source[rank], row.source_prior[rank], chance + for_any_goal)

    relief = 0.0
    if part.trials:
        relief = 1.0 - error_scale(model, belief, vocabulary, -part.errors) * prompt_odds / scale_if_all_wrong
        _spare_earlier_results(part, evidence, alike, relief, for_any_goal)
    if uses_list:
        least = for_any_goal + (evidence.other - for_any_goal) * (1.0 - relief)
        _raise_alternatives(model, mention, evidence, least, by_slip, off_list)
    if mention.is_near:
        _raise_by_shares(model, mention, evidence, alike, fresh_right / clarity)
    return Hearing(sound, bin, clarity, int(is_repeat), alike)


@kernel
def _times_remembered(
    part: PartBelief, vocabulary: Vocabulary, method: int, result: int, clarity: float
) -> int:
    times = 0
    for earlier in range(remembered(part, vocabulary, method)):
        times += int(_is_same_result(part, earlier, result, clarity))
    return times


@kernel
def _is_same_result(part: PartBelief, earlier: int, result: int, clarity: float) -> bool:
    return part.earlier[earlier] == result and abs(part.earlier_clarities[earlier] - clarity) <= _SAME_CLARITY


@kernel
def _repeats(
    model: Model, part: PartBelief, vocabulary: Vocabulary, method: int, sound: int, bin: int, clarity: float
) -> tuple[float, float, float]:
    """Give the chance of a fresh result, and that of this one as a repeat, if right and if wrong."""
    count = remembered(part, vocabulary, method)
    echo, if_right, if_wrong = echo_chance(vocabulary, count), 0.0, 0.0
    for earlier in range(count):
        if _is_same_result(part, earlier, sound, clarity):
            right, wrong = score_chance(vocabulary, bin, True), score_chance(vocabulary, bin, False)
            if vocabulary.shared_by_parts:  # on real digits, a repeat's score says nothing new
                right = wrong = (right + wrong) / 2.0
            else:
                right = repeated_score_chance(model, right, bin, part.earlier_bins[earlier])
                wrong = repeated_score_chance(model, wrong, bin, part.earlier_bins[earlier])
            if_right, if_wrong = if_right + echo * right, if_wrong + echo * wrong
    return 1.0 - count * echo, if_right, if_wrong


@kernel
def _listed(model: Model, vocabulary: Vocabulary, evidence: Evidence, value: int) -> int:
    """Find a value's place in the evidence, adding it with the other values' ratio if it has none."""
    place = find(evidence, value)
    if place == NONE:
        place = add_candidate(evidence, value, value_of(model, vocabulary, value).prior, evidence.other)
    return place


@kernel
def _spare_earlier_results(
    part: PartBelief, evidence: Evidence, alike: int, relief: float, for_any_goal: float
) -> None:
    """Lower the ratios of values heard before: if one is the goal, the caller errs less than we supposed.

    `relief` is the share of the errors that goes if every earlier result was right.
    """
    for at in range(part.count):
        if part.times_heard[at]:
            place = find(evidence, part.values[at])
            if place == NONE:
                place = add_candidate(evidence, part.values[at], part.priors[at], evidence.other)
            if place >= alike:
                spared = relief * min(part.times_heard[at], part.trials) / part.trials
                evidence.ratios[place] -= spared * (evidence.ratios[place] - for_any_goal)


@kernel
def _raise_alternatives(
    model: Model, mention: NumberedMention, evidence: Evidence, least: float, by_slip: float, off_list: float
) -> None:
    """Raise each lower entry by how unlikely it was to be listed just for sounding like the first."""
    vocabulary = vocabulary_of(model, mention.part, mention.method)
    row, top_bin = value_of(model, vocabulary, evidence.values[0]), score_bin(vocabulary, mention.scores[0])
    for entry in range(1, mention.count):
        sound = value_of(model, vocabulary, mention.values[entry]).sound
        if sound == row.sound:
            continue
        share = substitution_share(row, sound) + NEVER_SURE / vocabulary.count
        by_sound = min((mention.count - 1) * share, 1.0) * max(model.channel.n_best_filled, NEVER_SURE)
        gain = (1.0 - off_list) / (off_list * by_sound)
        bin = min(score_bin(vocabulary, mention.scores[entry]), top_bin)
        if bin != NONE:  # its score is drawn from the bins up to the first's
            gain *= vocabulary.score_odds[bin] / vocabulary.score_odds_up_to[top_bin]
        place = _listed(model, vocabulary, evidence, mention.values[entry])
        # A model that holds this confusion impossible has just been shown otherwise.
        before = max(evidence.ratios[place], least)
        raised = (before - by_slip) * (1.0 + gain) + by_slip
        if bin == NONE:
            raised = max(min(raised, _BELOW_THE_FIRST * evidence.ratios[0]), before)
        evidence.ratios[place] = raised


@subroutine
def _raise_by_shares(
    model: Model, mention: NumberedMention, evidence: Evidence, alike: int, if_said: float
) -> None:
    """Add to each value's ratio the chance that the words are that value's. `if_said` is for a share of 1."""
    vocabulary, rest = vocabulary_of(model, mention.part, mention.method), 1.0
    for entry in range(mention.count):
        rest -= mention.shares[entry]
        _listed(model, vocabulary, evidence, mention.values[entry])
    each_other = if_said * max(rest, 0.0) / max(vocabulary.count - mention.count, 1)
    evidence.other += each_other
    evidence.unlisted += if_said * max(rest, 0.0) / vocabulary.count
    for place in range(alike, evidence.count):
        evidence.ratios[place] += each_other
    for entry in range(1, mention.count):
        place = find(evidence, mention.values[entry])
        if place >= alike:
            evidence.ratios[place] += if_said * mention.shares[entry] - each_other


@subroutine
def gather_loss(model: Model, belief: Belief, index: int, method: int, evidence: Evidence) -> Hearing:
    """Fill in the evidence from a part that was not heard. It favors values that are often lost."""
    part, vocabulary = belief.parts[index], vocabulary_of(model, index, method)
    count = remembered(part, vocabulary, method)
    times = _times_remembered(part, vocabulary, method, LOST, 1.0)
    echo, scale = echo_chance(vocabulary, count), error_scale(model, belief, vocabulary, 0.0)
    fresh, for_any_goal, loss = 1.0 - count * echo, echo * times + NEVER_SURE, vocabulary.loss * scale
    begin_evidence(evidence, fresh * loss + for_any_goal, fresh * max(vocabulary.lost, loss) + for_any_goal)
    # An open slot's listed values are only the simulator's examples, which no caller must be offered.
    is_short = vocabulary.count <= _FEW_VALUES and not model.slots[model.parts[index].slot].is_open
    for each in range(vocabulary.count if is_short else part.count):
        value = each if is_short else part.values[each]
        row = value_of(model, vocabulary, value)
        add_candidate(
            evidence, value, row.prior, fresh * min(row.error * scale, 1.0) * row.lost + for_any_goal
        )
    return Hearing(LOST, NONE, 1.0, int(times > 0), 0)


@kernel
def remember_mention(
    model: Model, belief: Belief, mention: NumberedMention, evidence: Evidence, hearing: Hearing
) -> None:
    """Note what was heard, once its evidence has been applied."""
    part, vocabulary = belief.parts[mention.part], vocabulary_of(model, mention.part, mention.method)
    part.hearings += 1
    raise_standing(part, hearing.sound, DISCUSSED)
    raise_standing(part, mention.values[0], NAMED if is_exact(mention) else DISCUSSED)
    for place in range(0 if hearing.is_repeat else hearing.alike):
        part.times_heard[find(part, evidence.values[place])] += 1
    count_trial(belief.call, part, vocabulary, hearing)
    # A digit that may belong elsewhere must not be taken for what this position is heard as.
    if not is_guess(mention) and (mention.trust >= FIRM or not vocabulary.shared_by_parts):
        remember_result(part, vocabulary, mention.method, hearing)


@kernel
def count_trial(call: CallBelief, part: PartBelief, vocabulary: Vocabulary, hearing: Hearing) -> None:
    """Count a fresh result toward the estimate of the caller's difficulty."""
    if vocabulary.varies and not hearing.is_repeat:
        part.trials += 1
        call.usual_errors += vocabulary.error


@kernel
def remember_result(part: PartBelief, vocabulary: Vocabulary, method: int, hearing: Hearing) -> None:
    """Add a result to those that may come again."""
    if part.last_method != method:
        part.results = 0
    place = part.results % vocabulary.memory
    part.earlier[place], part.earlier_bins[place] = hearing.sound, hearing.bin
    part.earlier_clarities[place] = hearing.clarity
    part.last_heard, part.last_method, part.results = hearing.sound, method, part.results + 1
