"""A line on which each simulated caller is one logged speaker, and is heard as that speaker really was."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from math import isnan
from pathlib import Path
from random import Random

from sayagain.acts import SPEECH
from sayagain.dialog.exchange import Reply
from sayagain.errors import InputError
from sayagain.files import as_paths
from sayagain.fitting.logs import open_log, read_log
from sayagain.fitting.naming import Naming, answer_name
from sayagain.fitting.observations import NOTHING, YES, Observations
from sayagain.language.meaning import Mention
from sayagain.simulation.conversation import CastingLine, SimulatedCaller
from sayagain.task.load import as_task
from sayagain.task.schema import Task

Words = tuple[str | None, str]
"""A slot, or None for an answer, and what was said."""
ScoredResult = tuple[str, float | None]
"""What was heard, and its score."""


class Replay(CastingLine):
    """A speaker's results for some words are used once each in a call. Then other speakers' stand in."""

    def __init__(self, task: Task | str | Path, logs: str | Path | Sequence[str | Path]) -> None:
        self._naming, seen = Naming(as_task(task)), Observations()
        paths = as_paths(logs)
        for path in paths:
            read_log(open_log(path, self._naming), seen, ())
        utterances = seen.utterances()
        self._own: dict[int, dict[Words, tuple[list[ScoredResult], list[ScoredResult]]]] = defaultdict(dict)
        """By speaker: first tries, and retries."""
        self._pooled: dict[Words, list[ScoredResult]] = defaultdict(list)
        columns = (utterances.result, utterances.score, utterances.caller, utterances.retry)
        for kind, score, speaker, retry in zip(*(each.tolist() for each in columns), strict=True):
            slots, said, heard = utterances.results[kind]
            for slot in slots or (None,):
                outcome = heard, None if isnan(score) else score
                self._own[speaker].setdefault((slot, said), ([], []))[retry].append(outcome)
                if not retry:
                    self._pooled[slot, said].append(outcome)
        self.speakers = [speaker for speaker, own in self._own.items() if any(slot for slot, _ in own)]
        if not self.speakers:
            raise InputError("no value of the task is said in it, so there is nothing to replay", paths[0])
        self._numbers = {
            name: [{value.value: number for number, value in enumerate(part)} for part in parts]
            for name, parts in self._naming.spoken.items()
        }
        self._logged = {name: [said for slot, said in self._pooled if slot == name] for name in self._numbers}
        self.replayed = self.simulated = 0
        """Utterances so far. Those that no log holds go through the simulated recognizer."""

    @property
    def share(self) -> float:
        """The share of the utterances so far that were logged results, and not simulated ones."""
        return self.replayed / max(self.replayed + self.simulated, 1)

    def cast(self, caller: SimulatedCaller) -> None:
        """Pick the speaker. The caller wants values that this speaker said, where there are any."""
        self._seed = f"{caller.seed} {caller.number}"
        random, world = Random(self._seed), caller.world
        self._speaker = self._own[random.choice(self.speakers)]
        self._upcoming: dict[tuple[int, Words], Iterator[ScoredResult]] = {}
        for name, slot in self._naming.task.slots.items():
            logged = [said for of, said in self._speaker if of == name] or self._logged[name]
            if slot.is_closed_list and logged:
                part, numbers = self._naming.names.parts[name][0], self._numbers[name][0]
                first = world.vocabularies[world.parts[part].vocabulary[SPEECH]].first
                choices = [numbers[said] for said in logged]
                wish = caller.truth.wishes[part]
                if wish.goal not in choices:
                    wish.goal = random.choices(choices, world.values["prior"][first:][choices].tolist())[0]

    def __call__(self, caller: SimulatedCaller, said: Reply) -> Reply:
        if said.silent:
            return said
        simulated, reply, mentions = caller.recognized(), said, []
        if said.answer is not None:
            reply = simulated
            if outcome := self._next(0, (None, answer_name(said.answer))):
                reply = Reply(None if outcome[0] == NOTHING else outcome[0] == YES, outcome[1])
        for mention in said.mentions:
            slot, part = mention.slot, mention.part
            name = self._naming.name(slot, part, mention.hypotheses[0][0])
            if name == NOTHING and not self._naming.task.slots[slot].is_closed_list:
                mentions.append(mention)  # the blank after a short number
            elif outcome := self._next(part, (slot, name if mention.method == "speech" else NOTHING)):
                mentions += self._heard(mention, *outcome)
            else:
                mentions += [each for each in simulated.mentions if (each.slot, each.part) == (slot, part)]
        return replace(reply, mentions=tuple(mentions))

    def _heard(self, mention: Mention, heard: str, score: float | None) -> Iterator[Mention]:
        if (number := self._numbers[mention.slot][mention.part].get(heard)) is not None:
            value = self._naming.names.value(self._naming.names.parts[mention.slot][mention.part], number)
            yield replace(mention, hypotheses=((value, score),))

    def _next(self, part: int, words: Words) -> ScoredResult | None:
        if words not in self._pooled:
            self.simulated += 1
            return None
        if (part, words) not in self._upcoming:
            # A stream for each word, so that two policies meet the same luck.
            random, pooled = Random(f"{self._seed} {part} {words}"), self._pooled[words]
            first_tries, retries = self._speaker.get(words, ([], []))
            own = random.sample(first_tries, min(len(first_tries), self._naming.task.turn_limit))
            self._upcoming[part, words] = chain(own, retries, iter(lambda: random.choice(pooled), None))
        self.replayed += 1
        return next(self._upcoming[part, words])
