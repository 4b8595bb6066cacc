"""One live call."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import TYPE_CHECKING, Literal

import numpy as np

from sayagain.dialog.exchange import Move, Reply
from sayagain.language.listener import Context
from sayagain.models.acts import FINISH, TRANSFER
from sayagain.models.validity import is_valid
from sayagain.runtime.engine import Engine
from sayagain.runtime.log import CallLog
from sayagain.runtime.reasons import explain
from sayagain.runtime.records import LoggedCall, LoggedTurn, Outcome
from sayagain.runtime.values import Score, as_score, best_first
from sayagain.task.parts import UNHEARD
from sayagain.task.schema import ActName
from sayagain.task.text import quoted

if TYPE_CHECKING:
    from sayagain.runtime.policy import Policy

Speech = str | Sequence[tuple[str | None, float | None]] | None
_OUTCOMES: dict[int, Outcome] = {FINISH: "completed", TRANSFER: "transferred"}


class CallEnded(RuntimeError):
    """Input came after the call was over."""


@dataclass(frozen=True)
class Prompt:
    text: str
    act: ActName
    asks: tuple[str, ...]
    confirms: dict[str, str | None]
    """The values read to the caller."""
    options: tuple[str | None, ...]
    """The two values of a `choose`."""
    expects: Literal["speech", "keypad"]


class Call:
    """Made by `Policy.start`. One call belongs to one thread at a time."""

    def __init__(
        self,
        policy: "Policy",
        known: Mapping[str, str | None],
        candidates: Mapping[str, Iterable[str]],
        today: date,
        log: CallLog | None,
        speaker: str | None,
    ) -> None:
        self.policy, self.today, self._log, self._speaker = policy, today, log, speaker
        for name in log.mask if log else ():
            policy.values.check_slot(name)
        self._turns: list[LoggedTurn] = []
        self.outcome: Outcome | None = None
        self._candidates = {
            name: [str(self._listed(name, text)[0]) for text in texts] for name, texts in candidates.items()
        }
        self.engine = Engine(policy.model_for(today, self._candidates), policy.controller)
        for name, text in known.items():
            self._know(name, text)
        self._previous: Reply | None = None
        self._decide()

    def _listed(self, name: str, text: str | None) -> tuple[str | None, ...]:
        self.policy.values.check_slot(name)
        parts = self.policy.values.parts(name, text if text is None else str(text))
        if parts is None or (UNHEARD in parts and self.policy.task.slots[name].type != "list"):
            raise ValueError(f"{quoted(str(text))} is not a value of the slot {quoted(name)}")
        return parts

    def _know(self, name: str, text: str | None) -> None:
        names, parts = self.policy.names, self._listed(name, text)
        slot, numbers = (
            names.slots.index(name),
            [names.numbers[part][each] for part, each in zip(names.parts[name], parts, strict=True)],
        )
        if not is_valid(self.engine.model.slots[slot], np.array(numbers)):
            raise ValueError(f"{quoted(str(text))} is not a valid value of the slot {quoted(name)}")
        self.engine.know(slot, numbers)

    def _decide(self) -> None:
        self.passed = self.engine.decide()
        self.move: Move = self.policy.names.move(self.engine.belief, self.engine.action)
        self.reason = explain(self.engine, self.policy.names, self.move, self.passed)
        if self.engine.action.act in _OUTCOMES:
            self._end(_OUTCOMES[self.engine.action.act])

    def _end(self, outcome: Outcome) -> None:
        self.outcome = outcome
        if self._log:
            self._log.write(self.record())

    def record(self) -> LoggedCall:
        """The finished call, as a log holds it."""
        assert self.outcome is not None
        names, call, prompt = self.policy.names, self.engine.belief.call, self.policy.phrasebook.prompt
        before = [None, *(turn.heard for turn in self._turns)]
        return LoggedCall(
            task=self.policy.task.name,
            policy=self.policy.strategy.name,
            today=self.today,
            outcome=self.outcome,
            turns=tuple(
                replace(turn, prompt=prompt(turn.move, previous))
                for turn, previous in zip(self._turns, before, strict=False)
            ),
            last_move=self.move,
            reason=self.reason,
            values={
                name: self.policy.values.text(name, names.held(self.engine.belief, name))
                for name in names.slots_in(call.held if self.outcome == "completed" else call.confirmed)
            },
            confirmed=names.slots_in(call.confirmed & ~call.known),
            known=names.slots_in(call.known),
            speaker=self._speaker,
        )

    @property
    def prompt(self) -> Prompt:
        """What to say next. Once the call is over, its closing words."""
        move, text = self.move, self.policy.values.text
        return Prompt(
            text=self.policy.phrasebook.prompt(move, self._previous),
            act=move.act,
            asks=move.asks,
            confirms={name: text(name, parts) for name, parts in move.reads.items()},
            options=tuple(text(move.asks[0], parts) for parts in move.options),
            expects="keypad" if move.act == "keypad" else "speech",
        )

    def understand(self, text: Speech, confidence: float | None = None) -> Reply:
        """What `hear` would take from a transcript or an N-best list, without spending a turn."""
        self._check_open()
        n_best = [(text, confidence)] if text is None or isinstance(text, str) else text
        spoken = best_first((words, score) for words, score in n_best if words and words.strip())
        return self.policy.listener.understand(
            [(words, as_score(score)) for words, score in spoken], self._context()
        )

    def hear(self, text: Speech, confidence: float | None = None) -> Reply:
        """Spend a turn on a transcript, or on an N-best list of (text, score)."""
        return self.take(self.understand(text, confidence))

    def hear_values(
        self,
        values: Mapping[str, Iterable[tuple[str | None, Score]]],
        answer: tuple[str, float | None] | None = None,
    ) -> Reply:
        """Spend a turn on what the host's own parser found."""
        self._check_open()
        word, score = answer or (None, None)
        if word is not None and word.lower() not in ("yes", "no"):
            raise ValueError(f'an answer is "yes" or "no", not {quoted(word)}')
        mentions = [
            mention
            for name, n_best in values.items()
            for mention in self.policy.values.mentions(name, n_best)
        ]
        return self.take(
            Reply(None if word is None else word.lower() == "yes", as_score(score), tuple(mentions))
        )

    def press(self, keys: str) -> Reply:
        """Spend a turn on key presses."""
        self._check_open()
        return self.take(self.policy.listener.read_keys(keys, self._context()))

    def take(self, reply: Reply) -> Reply:
        """Spend a turn on a reply that is already understood."""
        self._check_open()
        self.engine.update(self.policy.names.evidence(self.engine.model, reply))
        self._previous = reply
        self._turns.append(LoggedTurn(self.move, reply, reason=self.reason))
        self._decide()
        return reply

    def hang_up(self) -> None:
        self._check_open()
        self.reason = "The caller hung up."
        self._end("abandoned")

    def _check_open(self) -> None:
        if self.outcome is not None:
            raise CallEnded(f"the call is over: it was {self.outcome}")

    def _context(self) -> Context:
        held = {name: self.policy.names.held(self.engine.belief, name) for name in self.policy.names.slots}
        return Context(
            self.move,
            {name: parts for name, parts in held.items() if set(parts) != {UNHEARD}},
            self.today,
            self._candidates,
        )

    @property
    def values(self) -> dict[str, str | None]:
        """Every slot once completed; otherwise only confirmed and known ones, so that no guess is booked."""
        names, belief = self.policy.names, self.engine.belief
        sure = names.slots_in(belief.call.held if self.outcome == "completed" else belief.call.confirmed)
        found = {name: self.policy.values.result(name, names.held(belief, name)) for name in sure}
        if self.outcome == "completed" and self.policy.task.database:
            return dict.fromkeys(names.slots_in(self.engine.model.form.required)) | found
        return found

    @property
    def beliefs(self) -> dict[str, list[tuple[str | None, float]]]:
        """Each slot's candidates with their probabilities, likeliest first."""
        names, belief, found = self.policy.names, self.engine.belief, {}
        for name, slot in zip(names.slots, belief.slots, strict=True):
            if self.policy.task.slots[name].type == "list":
                index = names.parts[name][0]
                part = belief.parts[index]
                entries = [
                    (names.value(index, part.values[at]), float(part.weights[at] / part.total))
                    for at in range(part.count)
                ]
            else:
                entries = [(self.policy.values.text(name, names.held(belief, name)), float(slot.probability))]
            found[name] = sorted((entry for entry in entries if entry[1] > 0), key=lambda entry: -entry[1])
        return found
