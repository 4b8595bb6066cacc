"""One live call."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, partial
from typing import TYPE_CHECKING, Any, Literal

from sayagain.acts import ActName
from sayagain.dialog.exchange import Reply, Request
from sayagain.errors import ArgumentError
from sayagain.inputs import limits
from sayagain.inputs.text import quoted
from sayagain.language.meaning import UNHEARD, Move, PartValues
from sayagain.language.utterance import Context
from sayagain.runtime import reasons
from sayagain.runtime.beliefs import slot_belief
from sayagain.runtime.course import Course
from sayagain.runtime.engine import Engine
from sayagain.runtime.masking import masked
from sayagain.runtime.moves import check_move, check_value
from sayagain.runtime.parsed import Answer, Denials, NBestLists, parsed_reply
from sayagain.runtime.records import CallRecord, HostStep, Outcome, TurnRecord
from sayagain.runtime.scope import Scope
from sayagain.runtime.state import packed_state, turn_to_save
from sayagain.runtime.values import GivenValue, HostValue, as_n_best, as_transcripts
from sayagain.slots.date_completing import FIRST_YEAR, LAST_YEAR
from sayagain.talk.listener import MOST_CHARACTERS, MOST_TRANSCRIPTS

if TYPE_CHECKING:
    from sayagain.runtime.directory import Directory
    from sayagain.runtime.log import CallLog
    from sayagain.runtime.policy import Policy

Speech = str | Sequence[tuple[str | None, float | None]] | None
_OUTCOMES: dict[str, Outcome] = {"finish": "completed", "transfer": "transferred"}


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
    """The two values of a `choose`, or those of the host's options that an `ask` names."""
    expects: Literal["speech", "keypad"]


class Call:
    """Made by `Policy.start` or `Policy.resume`. One call belongs to one thread at a time."""

    def __init__(
        self,
        policy: "Policy",
        today: date,
        known: Mapping[str, object] = {},
        candidates: Mapping[str, Iterable[object]] = {},
        options: Mapping[str, Iterable[object]] = {},
        speaker: str | None = None,
        identifies: bool = False,
        directory: "Directory | None" = None,
    ) -> None:
        if not FIRST_YEAR <= today.year <= LAST_YEAR:
            raise ArgumentError(f"today must be from {FIRST_YEAR} to {LAST_YEAR}, not {today}")
        self.policy, self.today, self.speaker = policy, today, speaker
        self.outcome: Outcome | None = None
        self.log: CallLog | None = None
        self.reopened, self.id = False, ""  # as in `CallRecord`
        self.ended_on_resuming = False
        """It was open when it was saved, and an edit of the task has left it no way to go on."""
        self._turns: list[tuple[TurnRecord, Callable[[], str]]] = []
        """Each turn, with a function that returns its prompt's text, which a resumed call seldom needs."""
        self._host_steps: list[HostStep] = []
        listed = {name: policy.values.candidates(name, values) for name, values in candidates.items()}
        offered = {name: policy.values.options(name, values) for name, values in options.items()}
        self._candidates = {name: values for name, values in listed.items() if name not in known}
        self._first_options = self._options = {
            name: texts for name, texts in offered.items() if name not in known
        }
        scope = self._scope_with(self._options)
        self.engine = Engine(scope.task, scope.model, policy.controller, scope.names.for_one_call())
        self.course = Course(scope, self.engine)
        self._known = {name: self._know(name, value) for name, value in known.items()}
        if alike := self.engine.alike_slots():
            raise ArgumentError(f"the slots {' and '.join(map(quoted, alike))} may not hold the same value")
        if identifies:
            from sayagain.runtime.identifying import Identification  # Most tasks need no reader of tables.

            self.course.identification = Identification(scope, self.engine, directory)
        self.course.begin()
        self._moved()

    @property
    def move(self) -> Move:
        """What the prompt asks for and reads out, part by part."""
        return self.engine.move

    @property
    def replies(self) -> int:
        """How many replies it has taken."""
        return len(self._turns)

    @property
    def reason(self) -> str:
        """Why it chose this prompt, or ended."""
        return self.course.reason

    @property
    def prompt(self) -> Prompt:
        """What to say next. Once the call is over, its closing words."""
        move, text = self.move, self._scope.values.shown
        return Prompt(
            text=self._wording(),
            act=move.act,
            asks=move.asks,
            confirms={name: text(name, parts) for name, parts in move.reads.items()},
            options=tuple(text(move.asks[0], parts) for parts in move.options or move.offered),
            expects="keypad" if move.act == "keypad" else "speech",
        )

    def understand(self, text: Speech, confidence: float | None = None) -> Reply:
        """Return what `hear` would take from a transcript or an N-best list, without spending a turn."""
        self._check_open()
        spoken = as_transcripts(text, confidence)
        return self._read(self._scope.listener.understand(spoken, self._context()), spoken)

    def hear(self, text: Speech, confidence: float | None = None) -> Reply:
        """Spend a turn on a transcript with its `confidence`, or on an N-best list of (text, score).

        Returns the reply as it was understood. None or empty text is silence. Raises `CallEnded` once the
        call is over, as every input does, and `TypeError` for anything but text or such a list.
        """
        return self.take(self.understand(text, confidence))

    def hear_values(
        self,
        values: NBestLists | None = None,
        answer: Answer = None,
        *,
        denied: Denials | None = None,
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
        reply = parsed_reply(self._scope.values, values or {}, answer, denied or {}, request, trust or {})
        if reply.refuses(self.move.reads) and reply.answer is not False:
            reply = replace(reply, answer=False, answer_score=None)
        return self.take(self.understand_values(reply))

    def understand_values(self, parsed: Reply) -> Reply:
        """Return what `hear_values` would take from a reply that is already in the task's own values."""
        return self._read(self._scope.listener.pooled(parsed, self._context()))

    def understand_keys(self, keys: str) -> Reply:
        """Return what `press` would take from key presses, without spending a turn."""
        self._check_open()
        if not isinstance(keys, str):
            raise TypeError(f"give keys as text, which keeps leading zeros, not as {type(keys).__name__}")
        typed = [(text, None) for text, _ in as_n_best(keys) if text]
        return self._read(self._scope.listener.read_keys(keys, self._context()), typed)

    def press(self, keys: str) -> Reply:
        """Spend a turn on key presses, and return the reply. Raises `TypeError` unless they are text."""
        return self.take(self.understand_keys(keys))

    def take(self, reply: Reply) -> Reply:
        """Spend a turn on a reply from `understand`, and return it."""
        self._check_open()
        self._turns.append((TurnRecord(self.move, reply, reason=self.reason), self._wording))
        self.course.take(reply)
        self._moved(reply, "abandoned" if reply.request == "cancel" else None)
        return reply

    def offer(self, slot: str, values: Iterable[GivenValue]) -> None:
        """Make some values the only ones for a slot, in place of any earlier options.

        The prompt changes only if it must, as when the caller has given a value that is not among them. That
        reopens a completed call. Raises `ValueError` for an unknown or known slot, or a value of another
        kind.
        """
        self._check_host_step()
        texts = self.policy.values.options(slot, values)
        if slot in self.engine.names.slots_in(self.engine.belief.call.known):
            raise ArgumentError(f"the slot {quoted(slot)} is known; `reject` its value first")
        scope = self._scope_with(self._options | {slot: texts})
        self._options = self._options | {slot: texts}
        has_moved = self.course.offer(scope, slot)
        self._note_host_step(HostStep(len(self._turns), "offer", slot, texts), has_moved)

    def reject(self, slot: str, say: str | None = None) -> None:
        """Refuse the value that a slot holds, and go back for another. This reopens a completed call.

        `say` leads the next prompt. Raises `ValueError` for an unknown slot, or one that holds no value.
        """
        self._check_host_step()
        self.policy.values.check_slot(slot)
        if (held := self.engine.held(slot)) is None:
            raise ArgumentError(f"the slot {quoted(slot)} holds no value to reject")
        if len(say := str(say or "").strip()) > limits.PROMPT_LENGTH:
            raise ArgumentError(f"`say` is longer than the limit of {limits.PROMPT_LENGTH:,} characters")
        step = HostStep(len(self._turns), "reject", slot, (self._scope.values.text(slot, held),), say)
        self.course.reject(slot, held, say)
        self._note_host_step(step, has_moved=True)

    def follow(self, move: Move) -> None:
        """Put a recorded move in place of the policy's own, which a changed tracker may make differently.

        Raises `LookupError` or `ValueError` if the task has no such move.
        """
        if move != self.move:
            check_move(move, self._scope.task, self.today)
            self.course.follow(move)
            self._moved(self._turns[-1][0].heard if self._turns else None)

    def hang_up(self) -> None:
        """End the call as abandoned, and log it."""
        self._check_open()
        self.course.reason = reasons.HUNG_UP
        self._end("abandoned")

    @property
    def values(self) -> dict[str, HostValue]:
        """Every slot once completed; otherwise only confirmed and known ones, so that no guess is booked."""
        found = {name: self._scope.values.result(name, self._held(name)) for name in self._settled()}
        form = self.engine.model.form
        expected = form.required | form.conditional if self.outcome == "completed" else 0
        return dict.fromkeys(self.engine.names.slots_in(expected)) | found

    @property
    def identity(self) -> str | None:
        """The caller's ID in the directory, once it is established, and unless they then go against it."""
        return self.course.identification.id if self.course.identification else None

    @property
    def changes(self) -> dict[str, HostValue]:
        """For each known value that the caller has objected to, what they last gave in its place, or None."""
        known, values = self.engine.names.slots_in(self.engine.belief.call.known), self._scope.values
        texts = {name: text for turn, _ in self._turns for name, text in turn.heard.changes.items()}
        return {
            name: text and values.result(name, values.parts(name, text) or (None,))
            for name, text in texts.items()
            if name in known and name in self._known
        }

    @property
    def beliefs(self) -> dict[str, list[tuple[HostValue, float]]]:
        """Each slot's candidates with their probabilities, likeliest first."""
        text, is_available = self._scope.values.shown, self.course.options.is_available
        return {
            name: [
                (text(name, parts), chance)
                for parts, chance in slot_belief(self.engine, name)
                if is_available(name, parts)
            ]
            for name in self.engine.names.slots
        }

    @property
    def records(self) -> list[dict[str, str]]:
        """Every record that a completed search matches, in the database's order. Otherwise none."""
        if self.outcome != "completed":
            return []
        wishes = {name: value for name in self._settled() if (value := self._held(name)[0]) is not None}
        return [dict(record) for record in self.policy.matching(wishes) if self._scope.allows(record)]

    def save(self, keep_unmatched: bool = False) -> dict[str, Any]:
        """Return the call so far, for `json.dumps` and `Policy.resume`.

        It holds the values that were heard and read out, masked or not, and the words that gave a name or
        the like. It holds no transcript, but with `keep_unmatched` the best of each reply that was no match.
        """
        record = self._record(tuple(turn_to_save(turn, keep_unmatched) for turn, _ in self._turns), "")
        record = replace(record, ids=self.policy.values.ids_given(record))
        return packed_state(record, self.policy.fingerprint)

    def record(self) -> CallRecord:
        """Return the finished call as a log holds it, masked. Raises `ValueError` if it is not over."""
        record = replace(self.unmasked_record(), fingerprint=self.policy.fingerprint)
        return masked(record, self.policy.masked_slots(self.log))

    def unmasked_record(self) -> CallRecord:
        """Return the finished call with every value in it. Raises `ValueError` if it is not over."""
        if self.outcome is None:
            raise ValueError("the call is not over")
        return self._record(
            tuple(replace(turn, prompt=wording()) for turn, wording in self._turns), self.reason
        )

    @property
    def _scope(self) -> Scope:
        return self.course.scope

    def _scope_with(self, options: Mapping[str, tuple[str, ...]]) -> Scope:
        candidates = tuple(each for each in self._candidates.items() if each[0] not in options)
        return self.policy.scope_for(self.today, candidates, tuple(options.items()))

    def _record(self, turns: tuple[TurnRecord, ...], reason: str) -> CallRecord:
        call, names = self.engine.belief.call, self.engine.names
        values = {name: self._scope.values.text(name, self._held(name)) for name in self._settled()}
        return CallRecord(
            task=self.policy.task.name,
            policy=self.policy.strategy.name,
            today=self.today,
            outcome=self.outcome,
            turns=turns,
            last_move=self.move,
            reason=reason,
            values=values,
            confirmed=names.slots_in(call.confirmed & call.held & ~call.known),
            known=tuple(name for name in names.slots if name in self._known),
            candidates=self._candidates,
            speaker=self.speaker,
            id=self.id,
            reopened=self.reopened,
            options=self._first_options,
            host_steps=tuple(self._host_steps),
            overruled={name: text for name, text in self._known.items() if values.get(name, UNHEARD) != text},
            identifies=self.course.identification is not None,
            identified=tuple(self.course.identification.findings) if self.course.identification else (),
        )

    def _know(self, name: str, value: object) -> str | None:
        parts = self.policy.values.given(name, value)
        check_value(self.policy.task, name, parts, self.today)
        self.engine.take_as_known(name, parts)
        return self.policy.values.text(name, parts)

    def _moved(self, previous: Reply | None = None, outcome: Outcome | None = None) -> None:
        """Prepare the prompt for the course's new move, and end the call if that move is its last."""
        call = self.engine.belief.call
        known = {name: self._held(name) for name in self.engine.names.slots_in(call.known & call.held)}
        words = partial(
            self._scope.phrasebook.prompt, self.move, previous, self.today, known, self.course.notice
        )
        self._wording, self.outcome = cache(words), None
        if outcome := outcome or _OUTCOMES.get(self.move.act):
            self._end(outcome)

    def _note_host_step(self, step: HostStep, has_moved: bool) -> None:
        self._host_steps.append(replace(step, reopens=has_moved and self.outcome == "completed"))
        if has_moved:
            self._moved()

    def _end(self, outcome: Outcome) -> None:
        self.outcome = outcome
        if self.log:
            self.log.write(self.record())

    def _check_open(self) -> None:
        if self.outcome is not None:
            raise CallEnded(f"the call is over: it was {self.outcome}")

    def _check_host_step(self) -> None:
        if self.outcome != "completed":
            self._check_open()
        if len(self._host_steps) >= limits.HOST_STEPS:
            raise ArgumentError(
                f"more offers and rejections than the limit of {limits.HOST_STEPS} in one call"
            )

    def _context(self) -> Context:
        held = {
            name: parts for name in self.engine.names.slots if set(parts := self._held(name)) != {UNHEARD}
        }
        scope, attempts = self._scope, self.engine.attempts
        return Context(
            self.move, held, self.today, scope.lists, attempts=attempts, with_options=scope.options.keys()
        )

    def _read(self, reply: Reply, transcripts: Sequence[tuple[str, float | None]] = ()) -> Reply:
        kept = tuple((text[:MOST_CHARACTERS], score) for text, score in transcripts[:MOST_TRANSCRIPTS])
        kept = () if self.move.is_withdrawn else kept  # a removed slot may have been sensitive
        return replace(self.course.sifted(reply, kept[0][0] if kept else "", self._context), transcripts=kept)

    def _held(self, name: str) -> PartValues:
        return self.engine.names.held(self.engine.belief, name)

    def _settled(self) -> tuple[str, ...]:
        if self.outcome == "completed":
            return tuple(self.move.reads)
        return self.engine.names.slots_in(self.engine.belief.call.confirmed & self.engine.belief.call.held)
