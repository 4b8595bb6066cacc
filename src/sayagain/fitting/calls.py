"""Observing a call whose truth is known: the inverse of `simulation.utterance` and `recognition`."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial

from sayagain.dialog.exchange import Reply
from sayagain.fitting.naming import Naming, answer_name
from sayagain.fitting.near_matches import garbled_parts, result_behind, transcribed
from sayagain.fitting.observations import FIRST, NOTHING, Observations, Recognition
from sayagain.fitting.stand_ins import StandIns
from sayagain.language.meaning import FAINT, UNHEARD, Mention, Move, PartValues
from sayagain.language.utterance import values_of
from sayagain.phonetics.spelling import letters
from sayagain.runtime.records import TurnRecord

YES_OR_NO = ("confirm", "read_back")
_MANY_ASKS = 3
"""An open slot's value counts as never heard only after this many questions."""


@dataclass(frozen=True)
class KnownCall:
    """A call in the task's own slots and values."""

    slots: tuple[str, ...]
    """Those that it can tell about. Its turns touch no others."""
    turns: tuple[TurnRecord, ...]
    goal: Mapping[str, PartValues]
    """What the caller wanted in the end, where that is known."""
    hung_up_at: Move | None = None
    originals: Mapping[str, str] = field(default_factory=dict)
    """For open slots, the caller's own value. The turns and the goal have a stand-in for it."""

    def with_stand_ins(self, naming: Naming, final: Mapping[str, str | None] = {}) -> "KnownCall":
        """Return the call with examples for its open slots' values. `final` serves for an unknown goal."""
        slots = naming.task.slots
        truths = {
            name: (self.goal[name][0] if name in self.goal else final.get(name)) or ""
            for name in self.slots
            if slots[name].is_open
        }
        if not truths:
            return self
        stand_ins = StandIns(slots, truths, naming.listener)
        return KnownCall(
            self.slots,
            tuple(map(stand_ins.turn, self.turns)),
            stand_ins.values(self.goal),
            self.hung_up_at and stand_ins.move(self.hung_up_at),
            {name: truth for name, truth in truths.items() if name in self.goal},
        )


def values_in(reply: Reply) -> dict[tuple[str, int], Mention]:
    """Return the mentions that offer a value, by slot and part, without denials and faint guesses."""
    return {
        (each.slot, each.part): each
        for each in reversed(reply.mentions)
        if not each.denied and each.trust >= FAINT
    }


def observe_call(
    call: KnownCall, caller: int, naming: Naming, seen: Observations, not_shown: Collection[str] = ()
) -> None:
    """Add what a call shows to `seen`. `not_shown` names the settings that this kind of call cannot fit."""
    observer = _Observer(call, caller, naming, seen, not_shown)
    observer.goals()
    for turn in call.turns:
        assert turn.said is not None
        observer.turn(turn.move, turn.said, turn.heard)
    if call.hung_up_at:
        observer.count("user.hangs_up", True, prompts=observer.prompts_before(call.hung_up_at))


class _Observer:
    """Goes through one call, and counts what each turn shows of the caller and the recognizer."""

    def __init__(
        self, call: KnownCall, caller: int, naming: Naming, seen: Observations, not_shown: Collection[str]
    ) -> None:
        self.call, self.caller, self.naming, self.seen, self.not_shown = call, caller, naming, seen, not_shown
        self.task = naming.task
        self.lists = [name for name in call.slots if self.task.slots[name].is_closed_list]
        self.open = [name for name in call.slots if self.task.slots[name].is_open]
        self.goal = dict(call.goal)
        for turn in reversed(call.turns):  # what they first asked for, in case they changed their mind
            self.goal |= dict(self._listed(turn.said or Reply()))
        self.prompts: Counter[str] = Counter()
        self.given: set[str] = set()
        self.last: dict[Hashable, tuple[str, int]] = {}
        self.last_spelled: dict[str, str] = {}

    def count(self, name: str, hits: float, tries: float = 1, prompts: int = 0) -> None:
        if name not in self.not_shown:
            self.seen.count(name, self.caller, hits, tries, prompts)

    def prompts_before(self, move: Move) -> int:
        return max((self.prompts[name] for name in (*move.asks, *move.reads)), default=0)

    def goals(self) -> None:
        wishes = {name: self.goal[name][0] for name in self.lists if name in self.goal}
        if wishes:
            self.count("user.unlisted", UNHEARD in wishes.values())
        for name, value in wishes.items():
            if self.task.allows_any(self.task.slots[name]):
                self.count("user.dont_care", value is None)
            if value not in (None, UNHEARD):
                self.seen.wanted[name][str(value)] += 1
        for name in self.call.originals:
            self._never_heard(name)

    def _never_heard(self, name: str) -> None:
        """Count whether an open slot was asked for many times, and its value was never a hypothesis."""
        asked = [turn for turn in self.call.turns if name in turn.move.asks and not turn.heard.silent]
        (wanted,) = self.call.goal[name]
        mentions = [one for turn in self.call.turns for one in turn.heard.mentions if one.slot == name]
        is_missed = all(wanted not in values_of(mention) for mention in mentions)
        self.count(f"slots.{name}.never_heard", is_missed and len(asked) >= _MANY_ASKS, bool(asked))

    def turn(self, move: Move, said: Reply, heard: Reply) -> None:
        prompts = self.prompts_before(move)
        self.prompts.update({*move.asks, *move.reads})
        self.count("user.hangs_up", False, prompts=prompts)
        self.count("user.silent", said.silent, prompts=prompts)
        if said.silent or said.request:
            return
        named, now = {slot for slot, _ in values_in(said)}, dict(self._listed(said))
        changed = {name for name in self.given & now.keys() if now[name] != self.goal[name]}
        if move.asks or move.reads:  # what follows a search's results is a new wish, which is not simulated
            self.count("user.changes_mind", len(changed), len(self.given.intersection(self.lists)))
        self.goal |= now
        if move.act == "relax":
            self._relaxing(move, said)
        elif move.act != "choose":
            if move.reads:
                self._reading(move, said, named, prompts)
            if said.answer is not False:
                self._question(move, named)
        self.given |= named
        if move.act != "choose":  # a pick is often no value's name
            self._recognition(move, said, heard)

    def _listed(self, reply: Reply) -> Iterator[tuple[str, PartValues]]:
        for (slot, _), mention in values_in(reply).items():
            if slot in self.lists:
                yield slot, (mention.hypotheses[0][0],)

    def _question(self, move: Move, named: set[str]) -> None:
        if move.act == "greet":
            cared_for = {name for name in self.call.slots if self.goal.get(name, (None,)) != (None,)}
            self.count("user.gives_after_greeting", len(named & cared_for), len(cared_for))
        elif move.asks:
            if move.act == "ask_open":
                self.count("user.gives_when_open", len(named.intersection(move.asks)), len(move.asks))
            spare = set(self.call.slots) - {*self.given, *move.asks, *move.reads}
            if spare and (move.act == "ask_open" or not named.isdisjoint(move.asks)):
                self.count("user.volunteers", bool(named & spare))

    def _reading(self, move: Move, said: Reply, named: set[str], prompts: int) -> None:
        if not move.reads.keys() <= self.goal.keys():
            return
        count = partial(self.count, prompts=prompts)
        wrong = {name for name, parts in move.reads.items() if parts != self.goal[name]}
        if not wrong:
            if move.act == "confirm":
                count("user.restates", not named.isdisjoint(move.reads))
            return
        objects = said.answer is False or bool(wrong & named)
        if move.act in YES_OR_NO:
            count("user.agrees_wrongly", bool(said.answer) and not objects)
        else:
            count("user.catches_implicit", objects)
        if objects:
            count("user.corrects", len(wrong & named), len(wrong))

    def _relaxing(self, move: Move, said: Reply) -> None:
        for name, parts in move.reads.items():
            if parts == self.goal.get(name):
                self.count("user.relaxes", bool(said.answer))
            if said.answer:
                self.goal[name] = (None,)

    def _recognition(self, move: Move, said: Reply, heard: Reply) -> None:
        if said.answer is not None:
            result = Recognition((), answer_name(said.answer), answer_name(heard.answer))
            self._add(said.answer, result, heard.answer_score)
        listened_for = self.call.slots
        if self.task.asr.grammar == "prompt" and move.act != "greet":
            listened_for = (*move.asks, *move.reads)
        spoken, found = values_in(said), values_in(heard)
        garbled = garbled_parts(spoken, found, self.lists + self.open) if heard.transcripts else ()
        found = {key: mention for key, mention in found.items() if key not in garbled}
        texts = tuple(text for text, _ in heard.transcripts)
        for (slot, part), mention in spoken.items():
            value = mention.hypotheses[0][0]
            if (
                self.naming.name(slot, part, value) == NOTHING
                or mention.method == "keypad"
                or slot not in listened_for
            ):
                continue
            own = self.call.originals.get(slot) if slot in self.open else value
            for utterance in (
                transcribed(self.naming, self.caller, move, own, texts) if slot in move.asks else ()
            ):
                self.seen.add_transcribed(utterance)
            if move.act != "spell" or slot not in move.asks or slot in self.naming.codes:
                self._spoken(
                    slot, part, value, found.get((slot, part)), bool(texts) and (slot, part - 1) in spoken
                )
            elif slot in self.lists + self.open:
                self._spelled(slot, str(value), found.get((slot, part)))
        # The simulator picks any slot for an insertion, and makes none if that slot was named.
        free = [name for name in self.lists if name in listened_for and (name, 0) not in spoken]
        self.count("asr.inserted", sum((name, 0) in found for name in free), len(free) / len(self.task.slots))

    def _spoken(
        self, slot: str, part: int, value: str | None, mention: Mention | None, same_breath: bool
    ) -> None:
        has_clarity = slot in self.lists + self.open
        result = self._result(f"slots.{slot}.clarity", value, mention) if has_clarity else mention
        name, n_best = self.naming.name(slot, part, value), result.hypotheses if result else ()
        names = [self.naming.name(slot, part, each) for each, _ in n_best] or [NOTHING]
        self._add(
            (slot, part), Recognition((slot,), name, names[0]), n_best[0][1] if n_best else None, same_breath
        )
        self.seen.longest_list = max(self.seen.longest_list, len(n_best))
        if mention and not mention.shares and names[0] == name:
            self.count("asr.n_best_filled", len(names) > 1)
        elif mention and not mention.shares:
            self.count("asr.n_best_recall", name in names)

    def _spelled(self, slot: str, value: str, mention: Mention | None) -> None:
        result = self._result("asr.spell.clarity", value, mention)
        heard, length = result.hypotheses[0][0] if result else NOTHING, max(len(letters(value)), 1)
        if (before := self.last_spelled.get(slot)) is None:
            # The rate is for a letter. One wrong letter spoils the value, on average half way through.
            self.count("asr.spell.error_rate", heard != value, length if heard == value else (length + 1) / 2)
            self.count("asr.spell.lost", heard == NOTHING, heard != value)
        elif before not in (value, NOTHING):  # only a wrong value seldom comes twice by chance
            self.count("asr.spell.repeat", heard == before)
        self.last_spelled[slot] = str(heard)

    def _result(self, clarity: str, value: str | None, mention: Mention | None) -> Mention | None:
        """Count a listed value's clarity under a setting, and return the recognizer's result behind it."""
        if mention is None:
            return None
        result, level = result_behind(mention, value)
        if result:
            self.seen.add_clarity(clarity, self.caller, level)
        return result

    def _add(
        self, words: Hashable, result: Recognition, score: float | None, same_breath: bool = False
    ) -> None:
        last_said, previous = self.last.get(words, (None, FIRST))
        retry = last_said == result.said
        number = self.seen.add(result, score, self.caller, previous if retry else FIRST, retry, same_breath)
        self.last[words] = result.said, number
