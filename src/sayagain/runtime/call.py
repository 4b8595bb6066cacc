"""One live call."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import TYPE_CHECKING, Any, Literal, get_args

from sayagain.acts import ASK_PIECE, CHOOSE, FINISH, RELAX, TABLE, ActName, act_named
from sayagain.dialog.action import Action
from sayagain.dialog.allowed import has_turns_left
from sayagain.dialog.exchange import Reply, Request
from sayagain.inputs import limits
from sayagain.inputs.text import quoted
from sayagain.language.meaning import UNHEARD, Move, PartValues
from sayagain.language.utterance import Context
from sayagain.runtime import reasons
from sayagain.runtime.beliefs import slot_belief
from sayagain.runtime.engine import Engine
from sayagain.runtime.log import CallLog
from sayagain.runtime.narrowing import Narrowing
from sayagain.runtime.records import CallRecord, Outcome, TurnRecord
from sayagain.runtime.state import packed_state
from sayagain.runtime.values import GivenValue, HostValue, Score, as_n_best, as_score, as_transcripts
from sayagain.talk.listener import MOST_CHARACTERS, MOST_TRANSCRIPTS

if TYPE_CHECKING:
    from sayagain.runtime.policy import Policy

Speech = str | Sequence[tuple[str | None, float | None]] | None
_OUTCOMES: dict[str, Outcome] = {"finish": "completed", "transfer": "transferred"}
_SOME = range(1, limits.SLOTS + 1)
_SLOTS_ASKED = {"nothing": [0], "anything": [0], "slot": [1], "piece": [1], "others": _SOME}
_SLOTS_READ = {"nothing": [0], "slot": [1], "heard": _SOME, "all": _SOME}


class CallEnded(RuntimeError):
    """Input came after the call was over."""


@dataclass(frozen=True)
class Prompt:
    text: str
    act: ActName
    asks: tuple[str, ...]
    confirms: dict[str, HostValue]
    """The values read to the caller."""
    options: tuple[HostValue, ...]
    """The two values of a `choose`."""
    expects: Literal["speech", "keypad"]


class Call:
    """Made by `Policy.start` or `Policy.resume`. One call belongs to one thread at a time."""

    passed: Sequence[Action]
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
    ) -> None:
        self.policy, self.today, self.speaker = policy, today, speaker
        self.outcome: Outcome | None = None
        self.log: CallLog | None = None
        self.reopened = False
        self._turns: list[TurnRecord] = []
        listed = {name: policy.values.candidates(name, values) for name, values in candidates.items()}
        self._candidates = {name: values for name, values in listed.items() if name not in known}
        self._narrowing = Narrowing(policy, self._candidates, today)
        self.names = self._narrowing.names
        self.engine = Engine(self._narrowing.model, policy.controller, self.names)
        for name, value in known.items():
            self._know(name, value)
        self._decide()

    @property
    def move(self) -> Move:
        """What the prompt asks for and reads out, part by part."""
        return self.engine.move

    @property
    def prompt(self) -> Prompt:
        """What to say next. Once the call is over, its closing words."""
        move, text = self.move, self.policy.values.shown
        return Prompt(
            text=self._words(move, self._turns[-1].heard if self._turns else None),
            act=move.act,
            asks=move.asks,
            confirms={name: text(name, parts) for name, parts in move.reads.items()},
            options=tuple(text(move.asks[0], parts) for parts in move.options),
            expects="keypad" if move.act == "keypad" else "speech",
        )

    def understand(self, text: Speech, confidence: float | None = None) -> Reply:
        """Return what `hear` would take from a transcript or an N-best list, without spending a turn."""
        self._check_open()
        spoken = as_transcripts(text, confidence)
        return self._read(self.policy.listener.understand(spoken, self._context()), spoken)

    def hear(self, text: Speech, confidence: float | None = None) -> Reply:
        """Spend a turn on a transcript with its `confidence`, or on an N-best list of (text, score).

        Returns the reply as it was understood. None or empty text is silence. Raises `CallEnded` once the
        call is over, as every input does, and `TypeError` for anything but text or such a list.
        """
        return self.take(self.understand(text, confidence))

    def hear_values(
        self,
        values: Mapping[str, Iterable[tuple[GivenValue, Score]]] | None = None,
        answer: tuple[str, float | None] | str | None = None,
        *,
        denied: Mapping[str, Iterable[str | None]] | None = None,
        request: Request | None = None,
        trust: Mapping[str, float] | None = None,
    ) -> Reply:
        """Spend a turn on what the host's own parser found, and return it as a reply.

        `values` has an N-best list of (value, score) for each slot, and `answer` is "yes" or "no", with or
        without a score. `denied` has the values that the caller ruled out, and `request` is as in a reply.
        `trust` is, for a slot, the chance that the words were meant as its value; the default is 1.
        Raises `ValueError` for another answer or request, a trust outside 0 to 1, or an unknown slot.
        """
        self._check_open()
        word, score = (answer, None) if answer is None or isinstance(answer, str) else answer
        if word is not None and (word := str(word).strip().lower()) not in ("yes", "no"):
            raise ValueError(f'an answer is "yes" or "no", not {quoted(word)}')
        if request is not None and request not in get_args(Request):
            raise ValueError(f"a request is one of {', '.join(get_args(Request))}, not {quoted(request)}")
        mentions = self.policy.values.parsed(values or {}, denied or {}, trust or {})
        reply = Reply(None if word is None else word == "yes", as_score(score), mentions, request)
        if reply.refuses(self.move.reads) and reply.answer is not False:
            reply = replace(reply, answer=False, answer_score=None)
        return self.take(self._read(self.policy.listener.pooled(reply, self._context())))

    def understand_keys(self, keys: str) -> Reply:
        """Return what `press` would take from key presses, without spending a turn."""
        self._check_open()
        if not isinstance(keys, str):
            raise TypeError(f"give keys as text, which keeps leading zeros, not as {type(keys).__name__}")
        typed = [(text, None) for text, _ in as_n_best(keys) if text]
        return self._read(self.policy.listener.read_keys(keys, self._context()), typed)

    def press(self, keys: str) -> Reply:
        """Spend a turn on key presses, and return the reply. Raises `TypeError` unless they are text."""
        return self.take(self.understand_keys(keys))

    def take(self, reply: Reply) -> Reply:
        """Spend a turn on a reply from `understand`, and return it."""
        self._check_open()
        self.engine.take(reply)
        self._turns.append(TurnRecord(self.move, reply, reason=self.reason))
        if reply.request == "person":
            self.engine.follow(Move("transfer"))
            self._moved([], reasons.ASKED_FOR_A_PERSON)
        elif reply.request == "cancel":
            self.passed, self.reason = [], reasons.CANCELLED
            self._end("abandoned")
        elif reply.is_only_a_request and has_turns_left(self.engine.model, self.engine.belief):
            self._moved([], reasons.PUT_AGAIN[str(reply.request)])
        else:
            self._decide()
        return reply

    def follow(self, move: Move) -> None:
        """Put a recorded move in place of the policy's own, which a changed tracker may make differently.

        Raises `LookupError` or `ValueError` if the task has no such move.
        """
        if move != self.move:
            self._check_shape(move)
            for name, value in move.reads.items():
                self._check_valid(name, value)
            self.engine.follow(move)
            self._moved([], reasons.AS_SAVED)

    def hang_up(self) -> None:
        """End the call as abandoned, and log it."""
        self._check_open()
        self.reason = reasons.HUNG_UP
        self._end("abandoned")

    @property
    def values(self) -> dict[str, HostValue]:
        """Every slot once completed; otherwise only confirmed and known ones, so that no guess is booked."""
        found = {name: self.policy.values.result(name, self._held(name)) for name in self._settled()}
        if self.outcome == "completed" and self.policy.task.database:
            return dict.fromkeys(self.names.slots_in(self.engine.model.form.required)) | found
        return found

    @property
    def beliefs(self) -> dict[str, list[tuple[HostValue, float]]]:
        """Each slot's candidates with their probabilities, likeliest first."""
        text = self.policy.values.shown
        return {
            name: [(text(name, parts), chance) for parts, chance in slot_belief(self.engine, name)]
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
        """Return the call so far, for `json.dumps` and `Policy.resume`.

        It holds the values that were heard and read out, masked or not, and none of the caller's words.
        """
        turns = tuple(TurnRecord(turn.move, replace(turn.heard, transcripts=())) for turn in self._turns)
        return packed_state(self._record(turns, ""), self.policy.fingerprint)

    def record(self) -> CallRecord:
        """Return the finished call as a log holds it. Raises `ValueError` if it is not over."""
        if self.outcome is None:
            raise ValueError("the call is not over")
        before = [None, *(turn.heard for turn in self._turns)]
        turns = (
            replace(turn, prompt=self._words(turn.move, previous))
            for turn, previous in zip(self._turns, before, strict=False)
        )
        return self._record(tuple(turns), self.reason)

    def _record(self, turns: tuple[TurnRecord, ...], reason: str) -> CallRecord:
        call = self.engine.belief.call
        return CallRecord(
            task=self.policy.task.name,
            policy=self.policy.strategy.name,
            today=self.today,
            outcome=self.outcome,
            turns=turns,
            last_move=self.move,
            reason=reason,
            values=self._texts(self._settled()),
            confirmed=self.names.slots_in(call.confirmed & ~call.known),
            known=self.names.slots_in(call.known),
            candidates=self._candidates,
            speaker=self.speaker,
            reopened=self.reopened,
        )

    def _words(self, move: Move, previous: Reply | None) -> str:
        known = {name: self._held(name) for name in self.names.slots_in(self.engine.belief.call.known)}
        return self.policy.phrasebook.prompt(move, previous, self.today, known)

    def _know(self, name: str, value: object) -> None:
        parts = self.policy.values.given(name, value)
        self._check_valid(name, parts)
        self.engine.take_as_known(name, parts)

    def _check_shape(self, move: Move) -> None:
        """Refuse a move that does not ask, read out and offer what its act's row says."""
        number, task = act_named(move.act, move.piece is not None), self.policy.task
        act, needed = TABLE[number], 0 if task.database else self.engine.model.form.required
        if not (
            (act.takes_turn or move.act in _OUTCOMES)
            and len(move.asks) in _SLOTS_ASKED[act.asks]
            and len(move.reads) in _SLOTS_READ[act.reads]
            and len(move.options) == 2 * (number == CHOOSE)
            and (move.piece is None or (number == ASK_PIECE and move.piece.start >= 0))
            and (number != RELAX or all(task.allows_any(task.slots[name]) for name in move.reads))
            and (number != FINISH or {*self.names.slots_in(needed)} <= move.reads.keys())
            and move.attempt >= 0
        ):
            raise ValueError(f"the move does not suit the act {move.act}")

    def _check_valid(self, name: str, parts: PartValues) -> None:
        slot = self.policy.task.slots[name]
        if not slot.is_closed_list and not slot.is_valid([part or "" for part in parts], self.today):
            text = self.policy.values.text(name, parts)
            raise ValueError(f"{quoted(text)} is not a valid value of the slot {quoted(name)}")

    def _decide(self) -> None:
        passed = self.engine.decide()
        self._moved(passed, reasons.explain(self.engine, passed))

    def _moved(self, passed: Sequence[Action], reason: str) -> None:
        self.passed, self.reason, self.outcome = passed, reason, None
        if self.move.act in _OUTCOMES:
            self._end(_OUTCOMES[self.move.act])

    def _end(self, outcome: Outcome) -> None:
        self.outcome = outcome
        if self.log:
            self.log.write(self.record())

    def _check_open(self) -> None:
        if self.outcome is not None:
            raise CallEnded(f"the call is over: it was {self.outcome}")

    def _context(self) -> Context:
        held = {name: parts for name in self.names.slots if set(parts := self._held(name)) != {UNHEARD}}
        return Context(self.move, held, self.today, self._candidates, attempts=self.engine.attempts)

    def _read(self, reply: Reply, transcripts: Sequence[tuple[str, float | None]] = ()) -> Reply:
        kept = tuple((text[:MOST_CHARACTERS], score) for text, score in transcripts[:MOST_TRANSCRIPTS])
        return replace(self._narrowing.reply(reply, self.move), transcripts=kept)

    def _held(self, name: str) -> tuple[str | None, ...]:
        return self.names.held(self.engine.belief, name)

    def _settled(self) -> tuple[str, ...]:
        if self.outcome == "completed":
            return tuple(self.move.reads)
        return self.names.slots_in(self.engine.belief.call.confirmed)

    def _texts(self, slots: Iterable[str]) -> dict[str, str | None]:
        return {name: self.policy.values.text(name, self._held(name)) for name in slots}
