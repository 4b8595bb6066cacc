"""One live call."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from sayagain.acts import FINISH, TRANSFER, ActName
from sayagain.dialog.action import Action
from sayagain.dialog.belief import LIKELIEST
from sayagain.dialog.exchange import Reply
from sayagain.inputs.text import quoted
from sayagain.language.lists import INEXACT
from sayagain.language.meaning import UNHEARD, Move
from sayagain.language.utterance import Context
from sayagain.models.validity import is_valid
from sayagain.runtime import reasons
from sayagain.runtime.beliefs import slot_belief
from sayagain.runtime.engine import Engine, Step
from sayagain.runtime.log import CallLog
from sayagain.runtime.narrowing import Narrowing
from sayagain.runtime.records import LoggedCall, LoggedTurn, Outcome
from sayagain.runtime.state import State, pack, state_json
from sayagain.runtime.values import Score, as_n_best, as_score
from sayagain.sets import NONE
from sayagain.talk.listener import MOST_CHARACTERS, MOST_TRANSCRIPTS

if TYPE_CHECKING:
    from sayagain.runtime.policy import Policy

Speech = str | Sequence[tuple[str | None, float | None]] | None
_OUTCOMES: dict[int, Outcome] = {FINISH: "completed", TRANSFER: "transferred"}


def is_only_a_request(reply: Reply) -> bool:
    """Such as "say that again", which tells nothing about any value."""
    return bool(reply.request) and reply.answer is None and not reply.mentions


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
    """Made by `Policy.start` or `Policy.resume`. One call belongs to one thread at a time."""

    move: Move
    passed: list[Action]
    """The actions that took no turn on the way to the move."""
    reason: str
    """Why it chose this prompt, or ended."""

    def __init__(
        self,
        policy: "Policy",
        known: Mapping[str, object],
        candidates: Mapping[str, Iterable[object]],
        today: date,
        speaker: str | None,
        script: Iterable[Step] = (),
    ) -> None:
        self.policy, self.today, self.speaker = policy, today, speaker
        self.outcome: Outcome | None = None
        self.log: CallLog | None = None
        self._turns: list[LoggedTurn] = []
        self._exact: set[tuple[str, str | None]] = set()
        self._doubted: set[str] = set()
        listed = {name: policy.values.candidates(name, values) for name, values in candidates.items()}
        self._candidates = {name: values for name, values in listed.items() if name not in known}
        self._narrowing = Narrowing(policy, self._candidates, today)
        self.names = self._narrowing.names
        self.engine = Engine(self._narrowing.model, policy.controller, script)
        for name, value in known.items():
            self._know(name, value)
        self._decide()

    @property
    def prompt(self) -> Prompt:
        """What to say next. Once the call is over, its closing words."""
        move, text = self.move, self.policy.values.text
        return Prompt(
            text=self.policy.phrasebook.prompt(move, self._turns[-1].heard if self._turns else None),
            act=move.act,
            asks=move.asks,
            confirms={name: text(name, parts) for name, parts in move.reads.items()},
            options=tuple(text(move.asks[0], parts) for parts in move.options),
            expects="keypad" if move.act == "keypad" else "speech",
        )

    def understand(self, text: Speech, confidence: float | None = None) -> Reply:
        """What `hear` would take from a transcript or an N-best list, without spending a turn."""
        self._check_open()
        spoken = [(words, as_score(score)) for words, score in as_n_best(text, confidence) if words]
        return self._read(self.policy.listener.understand(spoken, self._context()), spoken)

    def hear(self, text: Speech, confidence: float | None = None) -> Reply:
        """Spend a turn on a transcript, or on an N-best list of (text, score)."""
        return self.take(self.understand(text, confidence))

    def hear_values(
        self,
        values: Mapping[str, Iterable[tuple[str | None, Score]]] | None = None,
        answer: tuple[str, float | None] | str | None = None,
    ) -> Reply:
        """Spend a turn on what the host's own parser found."""
        self._check_open()
        word, score = (answer, None) if answer is None or isinstance(answer, str) else answer
        if word is not None and (word := str(word).strip().lower()) not in ("yes", "no"):
            raise ValueError(f'an answer is "yes" or "no", not {quoted(word)}')
        mentions = tuple(
            mention
            for name, n_best in (values or {}).items()
            for mention in self.policy.values.mentions(name, n_best)
        )
        return self.take(
            self._read(Reply(None if word is None else word == "yes", as_score(score), mentions))
        )

    def understand_keys(self, keys: str) -> Reply:
        """What `press` would take from key presses, without spending a turn."""
        self._check_open()
        if not isinstance(keys, str):
            raise TypeError(f"give keys as text, which keeps leading zeros, not as {type(keys).__name__}")
        typed = [(text, None) for text, _ in as_n_best(keys) if text]
        return self._read(self.policy.listener.read_keys(keys, self._context()), typed)

    def press(self, keys: str) -> Reply:
        """Spend a turn on key presses."""
        return self.take(self.understand_keys(keys))

    def take(self, reply: Reply) -> Reply:
        """Spend a turn on a reply from `understand`."""
        self._check_open()
        evidence = self.names.evidence(self.engine.model, reply)
        self._turns.append(LoggedTurn(self.move, reply, reason=self.reason))
        for mention in reply.mentions:
            if mention.trust > INEXACT and not mention.denied:
                self._exact.add((mention.slot, mention.hypotheses[0][0]))
            elif not mention.denied and self.policy.task.slots[mention.slot].is_closed_list:
                self._doubted.add(mention.slot)
        only_a_request = is_only_a_request(reply)
        if not only_a_request:
            self.engine.update(evidence)
        may_repeat = only_a_request and self.engine.pass_turn()
        if reply.request == "person":
            self.engine.impose(Step(TRANSFER, NONE, 0))
            self.passed, self.move, self.reason = [], Move("transfer"), reasons.ASKED_FOR_A_PERSON
            self._end("transferred")
        elif may_repeat:
            self.passed, self.reason = [], reasons.ASKED_TO_REPEAT
        else:
            self._decide()
        return reply

    def hang_up(self) -> None:
        self._check_open()
        self.reason = reasons.HUNG_UP
        self._end("abandoned")

    @property
    def values(self) -> dict[str, str | None]:
        """Every slot once completed; otherwise only confirmed and known ones, so that no guess is booked."""
        found = {name: self.policy.values.result(name, self._held(name)) for name in self._settled()}
        if self.outcome == "completed" and self.policy.task.database:
            return dict.fromkeys(self.names.slots_in(self.engine.model.form.required)) | found
        return found

    @property
    def beliefs(self) -> dict[str, list[tuple[str | None, float]]]:
        """Each slot's candidates with their probabilities, likeliest first."""
        text = self.policy.values.text
        return {
            name: [
                (text(name, parts), chance) for parts, chance in slot_belief(self.engine, self.names, name)
            ]
            for name in self.names.slots
        }

    @property
    def records(self) -> list[dict[str, str]]:
        """Every record that a completed search matches, in the database's order. Otherwise none."""
        if self.outcome != "completed":
            return []
        wishes = {name: value for name in self._settled() if (value := self._held(name)[0]) is not None}
        return [dict(record) for record in self.policy.matching(wishes) if self._narrowing.allows(record)]

    def save(self) -> dict[str, Any]:
        """The state, for `json.dumps` and `Policy.resume`. It holds the values heard, masked or not."""
        names = self.policy.names
        candidates = {
            name: np.diff(
                [names.numbers[names.parts[name][0]][value] for value in values], prepend=0
            ).tolist()
            for name, values in self._candidates.items()
        }
        state = State(
            today=self.today,
            speaker=self.speaker,
            known=self._texts(self.names.slots_in(self.engine.belief.call.known)),
            candidates=candidates,
            steps=self.engine.steps,
            replies=[pack(turn.heard, self.names) for turn in self._turns],
            hung_up=self.outcome == "abandoned",
        )
        return state_json(state, self.policy.fingerprint)

    def record(self) -> LoggedCall:
        """The finished call, as a log holds it."""
        if self.outcome is None:
            raise ValueError("the call is not over")
        call, prompt = self.engine.belief.call, self.policy.phrasebook.prompt
        before = [None, *(turn.heard for turn in self._turns)]
        return LoggedCall(
            task=self.policy.task.name,
            policy=self.policy.strategy.name,
            today=self.today,
            outcome=self.outcome,
            turns=tuple(
                LoggedTurn(turn.move, turn.heard, prompt=prompt(turn.move, previous), reason=turn.reason)
                for turn, previous in zip(self._turns, before, strict=False)
            ),
            last_move=self.move,
            reason=self.reason,
            values=self._texts(self._settled()),
            confirmed=self.names.slots_in(call.confirmed & ~call.known),
            known=self.names.slots_in(call.known),
            candidates=self._candidates,
            speaker=self.speaker,
        )

    def _know(self, name: str, value: object) -> None:
        names, parts = self.names, self.policy.values.given(name, value)
        slot = names.slots.index(name)
        numbers = [names.numbers[part][each] for part, each in zip(names.parts[name], parts, strict=True)]
        if not is_valid(self.engine.model.slots[slot], np.array(numbers)):
            raise ValueError(f"{quoted(value)} is not a valid value of the slot {quoted(name)}")
        self.engine.know(slot, numbers)

    def _decide(self) -> None:
        self.passed = self.engine.decide(self._guessed())
        self.move = self.names.move(self.engine.belief, self.engine.action)
        self.reason = reasons.explain(self.engine, self.names, self.move, self.passed)
        if self.engine.action.act in _OUTCOMES:
            self._end(_OUTCOMES[self.engine.action.act])

    def _guessed(self) -> int:
        """The listed values held on near matches and guesses alone. Policies never meet those in training."""
        if (
            not self._doubted
            or self.engine.belief.call.holding != LIKELIEST
            or "confirm" not in self.policy.task.acts
        ):
            return 0
        return int(self.engine.belief.call.held) & sum(
            1 << self.names.slots.index(name)
            for name in self._doubted
            if (name, self._held(name)[0]) not in self._exact
        )

    def _end(self, outcome: Outcome) -> None:
        self.outcome = outcome
        if self.log:
            self.log.write(self.record())

    def _check_open(self) -> None:
        if self.outcome is not None:
            raise CallEnded(f"the call is over: it was {self.outcome}")

    def _context(self) -> Context:
        held = {name: parts for name in self.names.slots if set(parts := self._held(name)) != {UNHEARD}}
        return Context(self.move, held, self.today, self._candidates)

    def _read(self, reply: Reply, transcripts: Sequence[tuple[str, float | None]] = ()) -> Reply:
        kept = tuple((text[:MOST_CHARACTERS], score) for text, score in transcripts[:MOST_TRANSCRIPTS])
        return replace(self._narrowing.reply(reply, self.move), transcripts=kept)

    def _held(self, name: str) -> tuple[str | None, ...]:
        return self.names.held(self.engine.belief, name)

    def _settled(self) -> tuple[str, ...]:
        call = self.engine.belief.call
        return self.names.slots_in(call.held if self.outcome == "completed" else call.confirmed)

    def _texts(self, slots: Iterable[str]) -> dict[str, str | None]:
        return {name: self.policy.values.text(name, self._held(name)) for name in slots}
