"""Filling in the truth that live calls lack, by stochastic expectation-maximization.

Counting only confirmed values would be biased twice: the clearest are accepted with no confirmation,
and the hardest end in a transfer. So every call counts. Its goal is drawn from the tracker's belief at
its end, which a confirmation makes all but certain, and what the caller said is drawn given that goal.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from random import Random

import numpy as np

from sayagain.dialog.exchange import Mention, Move, PartValues, Reply
from sayagain.fitting.calls import YES_OR_NO, KnownCall, observe_call, values_in
from sayagain.fitting.estimation import estimate
from sayagain.fitting.following import Follower
from sayagain.fitting.naming import Naming
from sayagain.fitting.observations import Observations
from sayagain.models.tables import COUNTS, SPEECH
from sayagain.runtime.engine import Engine
from sayagain.task.parts import UNHEARD
from sayagain.task.schema import Task

UNTOLD = ("asr.inserted", "user.agrees_wrongly", "user.changes_mind", "user.unlisted")
"""Without the truth, these cannot be told from a recognizer's errors."""
CALLS_A_ROUND = 1500
_ROUNDS = 3


def settled_guesser(naming: Naming, calls: Sequence[KnownCall]) -> "Guesser":
    """One whose models have been fitted, round by round, to its own guesses."""
    guesser = Guesser(naming.task, 0)
    for round_ in range(1, _ROUNDS + 1):
        seen = Observations()
        for number, call in enumerate(calls):
            observe_call(guesser.filled(call), seen.caller(number), naming, seen, UNTOLD)
        if len(seen):
            guesser = Guesser(estimate(naming, seen, round_).task, round_)
    return guesser


class Guesser:
    def __init__(self, task: Task, seed: int) -> None:
        self._task, self._follower, self._random = task, Follower(task), Random(seed)
        self._names, self._model = self._follower.names, self._follower.model
        self._priors = np.cumsum(self._model.values["prior"])

    def filled(self, call: KnownCall) -> KnownCall:
        engine = self._follower.start()
        for turn in call.turns:
            self._follower.follow(engine, turn.move, turn.heard)
        goal = {name: self._goal(engine, name) for name in call.slots}
        prompts: Counter[str] = Counter()
        turns, given = [], set()
        for turn in call.turns:
            about = {*turn.move.asks, *turn.move.reads}
            count = min(max((prompts[name] for name in about), default=0), COUNTS - 1)
            said = self._said(turn.move, turn.heard, goal, count, set(goal) - given - about)
            turns.append(replace(turn, said=said))
            given |= {mention.slot for mention in said.mentions}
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
        first = self._follower.first_row(index)
        for _ in range(20):
            spot = (self._priors[first - 1] + self._random.random()) * (1 - 1e-12)
            value = min(int(np.searchsorted(self._priors, spot)) - first, len(self._names.values[index]) - 1)
            if value not in values:
                break
        return int(value)

    def _said(
        self, move: Move, heard: Reply, goal: Mapping[str, PartValues], prompts: int, spare: set[str]
    ) -> Reply:
        if heard.silent or heard.request:
            return heard
        if move.act in ("choose", "relax"):
            return Reply(heard.answer if move.act == "relax" else None)
        user, found = self._model.user, values_in(heard)
        wrong = {name for name, parts in move.reads.items() if parts != goal[name]}
        answer = self._answer(move, heard, wrong, prompts, bool(wrong & {slot for slot, _ in found}))
        mentions: list[Mention] = []
        for name, parts in goal.items():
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
            mentions += self._named(move, name, parts, found, chance)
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
        return False if self._is_first(objects, passes) else going_along

    def _named(
        self, move: Move, name: str, goal: PartValues, found: Mapping[tuple[str, int], Mention], chance: float
    ) -> Iterator[Mention]:
        """The mentions of the slot that the caller made, given the chance that they would name it."""
        heard = [found[name, part] for part in range(len(goal)) if (name, part) in found]
        parts: Sequence[int] = [mention.part for mention in heard]
        if self._task.slots[name].type != "list":
            parts = (move.piece or range(len(goal))) if name in move.asks and chance == 1 else parts
        elif not heard or heard[0].hypotheses[0][0] != goal[0]:
            vocabulary = self._model.vocabularies[
                self._model.parts[self._names.parts[name][0]].vocabulary[SPEECH]
            ]
            loss, error = (
                (vocabulary.lost, 1.0) if goal == (UNHEARD,) else (vocabulary.loss, vocabulary.error)
            )
            inserted = self._task.asr.inserted / len(self._task.slots)
            if_said, if_not = (error - loss, inserted) if heard else (loss, 1.0)
            parts = [0] if self._is_first(chance * (if_said + 1e-6), (1 - chance) * if_not) else []
        method = move.act if move.act in ("spell", "keypad") and name in move.asks else "speech"
        for part in parts:
            yield Mention(name, ((goal[part], None),), part, method=heard[0].method if heard else method)  # type: ignore[arg-type]

    def _is_first(self, weight: float, other: float) -> bool:
        return bool(self._random.random() * (weight + other) < weight)
