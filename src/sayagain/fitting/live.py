"""Filling in the truth that live calls lack, by stochastic expectation-maximization.

Counting only confirmed values would be biased twice: the clearest are accepted with no confirmation,
and the hardest end in a transfer. So every call counts. Its goal is drawn from the tracker's belief at
its end, which a confirmation makes all but certain, and what the caller said is drawn given that goal.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from random import Random
from typing import Literal, NamedTuple

import numpy as np

from sayagain.acts import SPEECH
from sayagain.dialog.belief import Belief
from sayagain.dialog.difficulty import error_scale
from sayagain.dialog.exchange import Reply
from sayagain.dialog.translate import Names
from sayagain.fitting.calls import YES_OR_NO, KnownCall, observe_call, values_in
from sayagain.fitting.estimation import estimate
from sayagain.fitting.naming import Naming
from sayagain.fitting.observations import Observations
from sayagain.language.meaning import UNHEARD, Mention, Move, PartValues
from sayagain.models.build import build_model
from sayagain.models.tables import COUNTS, vocabulary_of
from sayagain.policy.strategy import Rule, Strategy
from sayagain.runtime.engine import Engine
from sayagain.runtime.records import TurnRecord
from sayagain.task.schema import Task

NOT_SHOWN = ("asr.inserted", "user.agrees_wrongly", "user.changes_mind", "user.unlisted")
"""Settings that live calls do not fit. Without the truth, these cannot be told from a recognizer's errors."""
CALLS_A_ROUND = 1000
"""The most calls that each round of guessing and fitting goes through."""
_ROUNDS = 5
_DRAWS_OF_OTHERS = 20
"""Tries at drawing a value that the belief does not list, after which the last one will do."""
_METHODS: dict[str, Literal["speech", "spell", "keypad"]] = {"spell": "spell", "keypad": "keypad"}

Hearing = PartValues
"""What was heard for a list's slot."""
_LOST: Hearing = ()


class _Ahead(NamedTuple):
    """What is heard of a slot later in the call."""

    result: Hearing | None = None
    """The next result for a value that was surely spoken."""
    bare_refusals: int = 0
    """The noes with no value before that result. Each may have come with a correction that was lost."""


class _Situation(NamedTuple):
    """What bears on the caller's words in one turn."""

    goal: Mapping[str, PartValues]
    prompts: int
    """How many earlier prompts were about the turn's slots."""
    spare: set[str]
    """The slots that the caller might volunteer."""
    last: Mapping[str, Hearing]
    following: Mapping[str, _Ahead]
    belief: Belief
    """At the call's end, when it best knows how hard the caller is."""


def settled_guesser(naming: Naming, calls: Sequence[KnownCall]) -> "Guesser":
    """Return a guesser whose models have been fitted, round by round, to its own guesses."""
    guesser = Guesser(naming.task, 0)
    for round_ in range(1, _ROUNDS + 1):
        seen = Observations()
        for number, call in enumerate(calls):
            observe_call(guesser.filled(call), seen.caller(number), naming, seen, NOT_SHOWN)
        if len(seen):
            guesser = Guesser(estimate(naming, seen, round_).task, round_)
    return guesser


class Guesser:
    """Draws what callers wanted and said, given what was heard and the task's models."""

    def __init__(self, task: Task, seed: int) -> None:
        self._task, self._names, self._model, self._random = (
            task,
            Names(task),
            build_model(task),
            Random(seed),
        )
        self._controller = Strategy(name="", rule=Rule(holds="likeliest")).controller(task)
        self._priors = np.cumsum(self._model.values["prior"])

    def filled(self, call: KnownCall) -> KnownCall:
        """Fill in what the caller said, and any goal that the call lacks."""
        engine = Engine(self._task, self._model, self._controller, self._names)
        for turn in call.turns:
            engine.follow(turn.move)
            engine.take(turn.heard)
        goal = {name: call.goal.get(name) or self._goal(engine, name) for name in call.slots}
        prompts: Counter[str] = Counter()
        turns, given, last = [], set[str](), dict[str, Hearing]()
        for turn, following in zip(call.turns, _following(call), strict=True):
            about = {*turn.move.asks, *turn.move.reads}
            count = min(max((prompts[name] for name in about), default=0), COUNTS - 1)
            spare = set(goal) - given - about
            said = self._said(turn, _Situation(goal, count, spare, last, following, engine.belief))
            turns.append(replace(turn, said=said))
            given |= {mention.slot for mention in said.mentions}
            last |= {mention.slot: _outcome(turn, mention.slot) for mention in said.mentions}
            prompts.update(about)
        return replace(call, turns=tuple(turns), goal=goal)

    def _goal(self, engine: Engine, name: str) -> PartValues:
        index, parts = self._names.slots.index(name), self._names.parts[name]
        if len(parts) > 1 and self._random.random() < engine.belief.slots[index].probability:
            return self._names.held(engine.belief, name)
        return tuple(self._names.value(part, self._draw(engine, part)) for part in parts)

    def _draw(self, engine: Engine, index: int) -> int:
        part = engine.belief.parts[index]
        values, weights = part.values[: part.count].tolist(), part.weights[: part.count].tolist()
        others, unlisted = -2, -1
        weights += [part.others_prior * part.others_level, part.unlisted]
        (value,) = self._random.choices([*values, others, unlisted], weights)
        if value != others:
            return int(value)
        first = int(vocabulary_of(self._model, index, SPEECH).first)
        for _ in range(_DRAWS_OF_OTHERS):
            spot = (self._priors[first - 1] + self._random.random()) * (1 - 1e-12)
            value = min(int(np.searchsorted(self._priors, spot)) - first, len(self._names.values[index]) - 1)
            if value not in values:
                break
        return int(value)

    def _said(self, turn: TurnRecord, situation: _Situation) -> Reply:
        move, heard, goal, prompts, spare = (
            turn.move,
            turn.heard,
            situation.goal,
            situation.prompts,
            situation.spare,
        )
        if heard.silent or heard.request:
            return heard
        if move.act in ("choose", "relax"):
            return Reply(heard.answer if move.act == "relax" else None)
        user, found = self._model.user, values_in(heard)
        wrong = {name for name, parts in move.reads.items() if parts != goal[name]}
        answer = self._answer(move, heard, wrong, prompts, bool(wrong & {slot for slot, _ in found}))
        mentions: list[Mention] = []
        for name in goal:
            if name in move.reads:
                restates = user.restates[prompts] * (move.act == "confirm" and not wrong)
                chance = user.corrects[prompts] if name in wrong and answer is False else restates
            elif move.act == "greet":
                chance = user.gives_after_greeting
            elif answer is False or not move.asks:
                chance = 0.0
            elif name in move.asks:
                chance = user.gives_when_open if move.act == "ask_open" else 1.0
            else:
                chance = user.volunteers / len(spare) if name in spare else 0.0
            mentions += self._named(move, name, found, chance, situation)
        return Reply(answer, mentions=tuple(mentions))

    def _answer(
        self, move: Move, heard: Reply, wrong: set[str], prompts: int, corrected: bool
    ) -> bool | None:
        user, answers, explicit = self._model.user, self._task.asr.answers, move.act in YES_OR_NO
        going_along = True if explicit else None
        if not wrong or corrected:
            return False if wrong else going_along
        yes, no = answers.said_yes, answers.said_no
        if_no = {True: no.flipped, None: no.lost, False: 1 - no.flipped - no.lost}[heard.answer]
        if_yes = {False: yes.flipped, None: yes.lost, True: 1 - yes.flipped - yes.lost}[heard.answer]
        lets_pass = user.agrees_wrongly[prompts] if explicit else 1 - user.catches_implicit[prompts]
        objects = (1 - lets_pass) * if_no * (1 - user.corrects[prompts] * (1 - self._task.asr.error_rate))
        passes = lets_pass * (if_yes if explicit else heard.answer is None)
        return False if self._draws_first(objects, passes) else going_along

    def _named(
        self,
        move: Move,
        name: str,
        found: Mapping[tuple[str, int], Mention],
        chance: float,
        situation: _Situation,
    ) -> Iterator[Mention]:
        """Draw the mentions of the slot that the caller made, given the chance that they would name it."""
        goal = situation.goal[name]
        heard = [found[name, part] for part in range(len(goal)) if (name, part) in found]
        parts: Sequence[int] = [mention.part for mention in heard]
        if not self._task.slots[name].is_closed_list:
            parts = (move.piece or range(len(goal))) if name in move.asks and chance == 1 else parts
        elif (outcome := (heard[0].hypotheses[0][0],) if heard else _LOST) != goal:
            if_not = self._task.asr.inserted / len(self._task.slots) if heard else 1.0
            parts = [0] * self._draws_first(
                chance * self._chance_if_said(name, outcome, situation), (1 - chance) * if_not
            )
        method = _METHODS.get(move.act, "speech") if name in move.asks else "speech"
        for part in parts:
            yield Mention(name, ((goal[part], None),), part, method=heard[0].method if heard else method)

    def _chance_if_said(self, name: str, outcome: Hearing, situation: _Situation) -> float:
        """Return the chance of this error had the value been said, given the results before and after."""
        model = self._model
        vocabulary = model.vocabularies[model.parts[self._names.parts[name][0]].vocabulary[SPEECH]]
        scale = float(error_scale(model, situation.belief, vocabulary, 0.0))
        loss, error = float(vocabulary.loss) * scale, float(vocabulary.error) * scale
        if situation.goal[name] == (UNHEARD,):
            loss, error = float(vocabulary.lost), 1.0

        def chance(result: Hearing, before: Hearing | None) -> float:
            fresh = loss if result == _LOST else 1 - error if result == situation.goal[name] else error - loss
            repeat = 0 if before is None else self._task.asr.repeat
            return (1 - repeat) * fresh + repeat * (result == before) + 1e-6

        last, ahead = situation.last.get(name), situation.following.get(name, _Ahead())
        corrects = float(model.user.corrects[situation.prompts])
        later = {
            each: 1 if ahead.result is None else chance(ahead.result, each) for each in (outcome, last, _LOST)
        }
        for _ in range(min(ahead.bare_refusals, COUNTS)):
            later = {
                each: (1 - corrects) * unsaid + corrects * chance(_LOST, each) * later[_LOST]
                for each, unsaid in later.items()
            }
        return chance(outcome, last) * later[outcome] / later[last]

    def _draws_first(self, weight: float, other: float) -> bool:
        """Draw one of two things by their weights, and tell whether it was the first."""
        return bool(self._random.random() * (weight + other) < weight)


def _outcome(turn: TurnRecord, name: str) -> Hearing:
    mention = values_in(turn.heard).get((name, 0))
    return _LOST if mention is None else (mention.hypotheses[0][0],)


def _following(call: KnownCall) -> list[dict[str, _Ahead]]:
    """Return, for each turn and slot, what is heard of the slot after that turn."""
    upcoming: list[dict[str, _Ahead]] = [{}]
    for turn in call.turns[:0:-1]:
        asked = (
            turn.move.act in ("ask", "ask_confirm") and not turn.heard.silent and turn.heard.answer is None
        )
        spoken = [*(slot for slot, _ in values_in(turn.heard)), *turn.move.asks * asked]
        ahead = dict(upcoming[-1])
        for name in turn.move.reads if turn.heard.answer is False and len(turn.move.reads) == 1 else ():
            result, bare_refusals = ahead.get(name, _Ahead())
            ahead[name] = _Ahead(result, bare_refusals + 1)
        upcoming.append(ahead | {name: _Ahead(_outcome(turn, name)) for name in spoken})
    return upcoming[: len(call.turns)][::-1]
