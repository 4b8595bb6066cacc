"""Observing a call whose truth is known: the inverse of `simulation.utterance` and `recognition`."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from sayagain.dialog.exchange import Reply
from sayagain.fitting.naming import Naming, answer_name
from sayagain.fitting.observations import FIRST, NOTHING, Observations, Recognition
from sayagain.language.meaning import FAINT, UNHEARD, Mention, Move, PartValues
from sayagain.runtime.records import TurnRecord

YES_OR_NO = ("confirm", "read_back")


@dataclass(frozen=True)
class KnownCall:
    """A call in the task's own slots and values."""

    slots: tuple[str, ...]
    """Those that it can tell about. Its turns touch no others."""
    turns: tuple[TurnRecord, ...]
    goal: Mapping[str, PartValues]
    """What the caller wanted in the end, where that is known."""
    hung_up_at: Move | None = None


def values_in(reply: Reply) -> dict[tuple[str, int], Mention]:
    """Return the mentions that offer a value, by slot and part, without denials and faint guesses."""
    return {
        (each.slot, each.part): each
        for each in reversed(reply.mentions)
        if not each.denied and each.trust >= FAINT
    }


def observe_call(
    call: KnownCall, caller: int, naming: Naming, seen: Observations, untold: Collection[str] = ()
) -> None:
    """Add what a call shows to `seen`. `untold` names the settings that this kind of call cannot show."""
    watch = _Watch(call, caller, naming, seen, untold)
    watch.goals()
    for turn in call.turns:
        assert turn.said is not None
        watch.turn(turn.move, turn.said, turn.heard)
    if call.hung_up_at:
        watch.count("user.hangs_up", True, prompts=watch.prompts_before(call.hung_up_at))


class _Watch:
    def __init__(
        self, call: KnownCall, caller: int, naming: Naming, seen: Observations, untold: Collection[str]
    ) -> None:
        self.call, self.caller, self.naming, self.seen, self.untold = call, caller, naming, seen, untold
        self.task = naming.task
        self.lists = [name for name in call.slots if self.task.slots[name].is_closed_list]
        self.goal = dict(call.goal)
        for turn in reversed(call.turns):  # what they first asked for, in case they changed their mind
            self.goal |= dict(self._listed(turn.said or Reply()))
        self.prompts: Counter[str] = Counter()
        self.given: set[str] = set()
        self.last: dict[Hashable, tuple[str, int]] = {}

    def count(self, name: str, hits: float, tries: float = 1, prompts: int = 0) -> None:
        if name not in self.untold:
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
        for (slot, part), mention in spoken.items():
            name = self.naming.name(slot, part, mention.hypotheses[0][0])
            if name == NOTHING or mention.method != "speech" or slot not in listened_for:
                continue
            n_best = found[slot, part].hypotheses if (slot, part) in found else ()
            names = [self.naming.name(slot, part, value) for value, _ in n_best] or [NOTHING]
            self._add((slot, part), Recognition((slot,), name, names[0]), n_best[0][1] if n_best else None)
            self.seen.longest_list = max(self.seen.longest_list, len(n_best))
            if names[0] not in (name, NOTHING):
                self.count("asr.n_best_recall", name in names)
        # The simulator picks any slot for an insertion, and makes none if that slot was named.
        free = [name for name in self.lists if name in listened_for and (name, 0) not in spoken]
        self.count("asr.inserted", sum((name, 0) in found for name in free), len(free) / len(self.task.slots))

    def _add(self, words: Hashable, result: Recognition, score: float | None) -> None:
        last_said, previous = self.last.get(words, (None, FIRST))
        retry = last_said == result.said
        number = self.seen.add(result, score, self.caller, previous if retry else FIRST, retry)
        self.last[words] = result.said, number
